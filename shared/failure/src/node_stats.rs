//! Counts the attempts that ran and failed on each node.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::Order;

use super::attempt_result::{AttemptResult, group_by};

/// The results of the attempts on one node.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct NodeStats {
    pub node: String,
    pub attempts: usize,
    pub failed: usize,
    /// The number of different jobs that failed on the node.
    pub failed_jobs: usize,
    /// The number of failed attempts for each cause.
    pub causes: BTreeMap<&'static str, usize>,
}

impl NodeStats {
    /// Returns the failure rate with two extra successes, so that 1 of 1 does not rank above 9 of 10.
    fn smoothed_failure_rate(&self) -> f64 {
        self.failed as f64 / (self.attempts + 2) as f64
    }
}

/// Returns the counts of each node, worst first.
pub fn node_stats(attempts: &[AttemptResult]) -> Vec<NodeStats> {
    let mut nodes = Vec::new();
    for (host, on_host) in group_by(attempts, |attempt| &attempt.host) {
        let failures = || on_host.iter().copied().filter(|attempt| attempt.failed());
        let by_cause = group_by(failures(), |attempt| attempt.cause.id);
        nodes.push(NodeStats {
            node: host.clone(),
            attempts: on_host.len(),
            failed: failures().count(),
            failed_jobs: group_by(failures(), |attempt| &attempt.job).len(),
            causes: by_cause.into_iter().map(|(cause, failures)| (cause, failures.len())).collect(),
        });
    }
    nodes.order_by(|a, b| b.smoothed_failure_rate().total_cmp(&a.smoothed_failure_rate()));
    nodes
}
