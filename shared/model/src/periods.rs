//! Periods of time that may overlap.

use crate::Order;

/// Returns the most periods that include the same instant. Each is a start and a later end, and excludes its end.
pub fn most_overlapping<Time: Ord>(periods: impl IntoIterator<Item = (Time, Time)>) -> u64 {
    let mut changes: Vec<_> = periods.into_iter().flat_map(|(start, end)| [(start, 1), (end, -1)]).collect();
    // At the same instant, an end sorts before a start.
    changes.order();
    let mut count = 0_i64;
    let mut most = 0;
    for (_, change) in changes {
        count += change;
        most = most.max(count);
    }
    most as u64
}
