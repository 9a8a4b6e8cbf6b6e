//! Rounds the memory of a request as the scheduler does.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Rounding {
    pub minimum_mb: i64,
    pub step_mb: i64,
    /// The largest container that the cluster grants.
    pub maximum_mb: i64,
}

impl Rounding {
    /// For an answer without a cluster.
    pub const NONE: Self = Self { minimum_mb: 1, step_mb: 1, maximum_mb: i32::MAX as i64 };

    /// Returns what the scheduler allocates. It does not round beyond the maximum.
    pub fn allocated(&self, requested_mb: i64) -> i64 {
        round_up(requested_mb.max(self.minimum_mb), self.step_mb).min(self.maximum_mb.max(requested_mb))
    }
}

pub fn round_up(mb: i64, step: i64) -> i64 {
    let step = step.max(1);
    (mb + step - 1) / step * step
}
