//! Searches over numbers of containers, at a cost that does not grow with the answer.

use super::calculator::UNBOUNDED;

/// Rounding can make a limit refuse one container and allow a later one, so this many are tested one by one.
const LINEAR_STEPS: u64 = 16;

/// Returns how many containers in a row pass `may_allocate`, whose argument is the number already allocated.
///
/// The result is at most `wanted + 1`, which is enough to distinguish "exactly enough" from "more than enough".
pub fn count_allocations(wanted: u64, may_allocate: impl Fn(u64) -> bool) -> u64 {
    let maximum = (wanted + 1).min(UNBOUNDED);
    let linear_end = maximum.min(LINEAR_STEPS);
    let is_refused = |allocated| !may_allocate(allocated);
    if let Some(count) = (0..linear_end).find(|&allocated| is_refused(allocated)) {
        return count;
    }
    first_true(linear_end, maximum, is_refused).unwrap_or(maximum)
}

/// Returns the smallest number from `start` to `end` that passes `test`. Every larger number must pass too.
pub fn first_true(start: u64, end: u64, test: impl Fn(u64) -> bool) -> Option<u64> {
    let mut low = start;
    let mut high = start;
    while !test(high) {
        if high >= end {
            return None;
        }
        low = high + 1;
        high = (high * 2 + 1).min(end);
    }
    while low < high {
        let middle = low + (high - low) / 2;
        if test(middle) {
            high = middle;
        } else {
            low = middle + 1;
        }
    }
    Some(high)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(200))]

        #[test]
        fn searches_agree_with_counting(threshold in 0..100_000_u64, start in 0..50_u64) {
            prop_assert_eq!(count_allocations(1 << 30, |allocated| allocated < threshold), threshold);
            prop_assert_eq!(count_allocations(start, |allocated| allocated < threshold), threshold.min(start + 1));
            let counted = (start..=50_000).find(|&number| number >= threshold);
            prop_assert_eq!(first_true(start, 50_000, |number| number >= threshold), counted);
        }
    }
}
