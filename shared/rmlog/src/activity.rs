//! A histogram over time, whose buckets become wider as the log gets longer.

use std::collections::BTreeMap;

use super::time::{HOUR, LogTime, MINUTE, SECOND};

const MAX_BUCKETS: i64 = 60;
/// The bucket widths. Each is a multiple of the one before. After the last one, the width doubles.
const STEPS: [i64; 16] = [
    100,
    200,
    SECOND,
    2 * SECOND,
    10 * SECOND,
    20 * SECOND,
    MINUTE,
    2 * MINUTE,
    10 * MINUTE,
    30 * MINUTE,
    HOUR,
    3 * HOUR,
    6 * HOUR,
    12 * HOUR,
    24 * HOUR,
    48 * HOUR,
];

pub struct Activity {
    /// The width of a bucket, in milliseconds.
    pub step: i64,
    /// The count of each bucket, by its start.
    buckets: BTreeMap<i64, u64>,
    /// The bucket that is being filled is kept outside the map, which saves a lookup for each line.
    current_start: i64,
    current_count: u64,
}

impl Default for Activity {
    fn default() -> Self {
        Self { step: STEPS[0], buckets: BTreeMap::new(), current_start: 0, current_count: 0 }
    }
}

impl Activity {
    #[inline]
    pub fn add(&mut self, time: LogTime) {
        if !(self.current_start..self.current_start + self.step).contains(&time.0) {
            self.store_current();
            if self.buckets.len() as i64 > MAX_BUCKETS {
                self.widen_buckets(time, time);
            }
            self.current_start = time.0 - time.0.rem_euclid(self.step);
        }
        self.current_count += 1;
    }

    fn store_current(&mut self) {
        if self.current_count > 0 {
            *self.buckets.entry(self.current_start).or_default() += self.current_count;
            self.current_count = 0;
        }
    }

    /// Widens the buckets until `MAX_BUCKETS` of them cover all counts and both given times.
    fn widen_buckets(&mut self, first: LogTime, last: LogTime) {
        let first = self.buckets.keys().next().map_or(first.0, |&start| start.min(first.0));
        let last = self.buckets.keys().next_back().map_or(last.0, |&start| start.max(last.0));
        while last.div_euclid(self.step) - first.div_euclid(self.step) >= MAX_BUCKETS {
            self.step = STEPS.into_iter().find(|&step| step > self.step).unwrap_or(self.step * 2);
        }
        for (start, count) in std::mem::take(&mut self.buckets) {
            *self.buckets.entry(start - start.rem_euclid(self.step)).or_default() += count;
        }
    }

    /// Returns the start of the first bucket, and the counts. The step depends only on `first` and `last`, so two
    /// series for the same interval line up.
    pub fn series(&mut self, first: LogTime, last: LogTime) -> (LogTime, Vec<u64>) {
        self.store_current();
        self.widen_buckets(first, last);
        let first_start = first.0 - first.0.rem_euclid(self.step);
        let starts = (first_start..=last.0).step_by(self.step as usize);
        let counts = starts.map(|start| self.buckets.get(&start).copied().unwrap_or(0));
        (LogTime(first_start), counts.collect())
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(128))]

        #[test]
        fn every_time_lands_in_its_bucket(times in prop::collection::vec(0..100_000_i64, 1..200), scale in 1..50_000_i64) {
            let times: Vec<_> = times.iter().map(|time| LogTime(1_700_000_000_000 + time * scale)).collect();
            let first = *times.iter().min().unwrap();
            let last = *times.iter().max().unwrap();
            let mut activity = Activity::default();
            for &time in &times {
                activity.add(time);
            }
            let (start, counts) = activity.series(first, last);

            let mut idle = Activity::default();
            let mut expected = vec![0; idle.series(first, last).1.len()];
            for &time in &times {
                expected[((time - start) / idle.step) as usize] += 1;
            }
            prop_assert!(counts.len() as i64 <= MAX_BUCKETS);
            prop_assert_eq!(counts, expected);
        }
    }
}
