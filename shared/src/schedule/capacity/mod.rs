//! The Capacity Scheduler's limits.

mod am_limit;
mod maximum;
mod user_limit;

use super::limit::Limit;
use super::view::{Claim, View};

pub use am_limit::am_limits;

pub fn limits(view: &View, claim: &Claim, room: u64) -> Vec<Limit> {
    let mut limits = vec![user_limit::limit(view, claim)];
    // A borrower may use the whole partition, whatever its queue's share of it.
    if !claim.borrowed {
        limits.extend(maximum::limits(view, claim, room));
    }
    limits
}
