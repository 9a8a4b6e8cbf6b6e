//! The input of the report's part about a cluster.

use std::collections::BTreeSet;

use yarn_model::{NodeGroup, Snapshot};
use yarn_scheduler::plan::{AccessLoss, Effect, MovedJobs};

/// What the change would do to a cluster.
pub struct ClusterResult<'a> {
    pub snapshot: &'a Snapshot,
    pub effect: Effect,
    /// Positions in the snapshot's nodes.
    pub drained: BTreeSet<usize>,
    pub added: Option<NodeGroup>,
    pub access: Vec<AccessLoss>,
    pub moved: Vec<MovedJobs>,
    pub is_bundle: bool,
}
