//! `/metrics`: the cluster's totals.

use serde::Deserialize;
use yarn_model::{Gap, MEMORY, Node, Resources};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    pub cluster_metrics: Totals,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Totals {
    #[serde(rename = "reservedMB")]
    pub reserved_mb: i64,
    pub reserved_virtual_cores: i64,
    pub containers_reserved: i64,
    #[serde(default)]
    apps_running: i64,
    #[serde(default)]
    apps_pending: i64,
    #[serde(default)]
    active_nodes: i64,
    #[serde(default, rename = "totalMB")]
    total_mb: i64,
}

impl Metrics {
    /// Returns the number of applications that have not ended.
    pub fn unfinished_apps(&self) -> i64 {
        self.cluster_metrics.apps_running.saturating_add(self.cluster_metrics.apps_pending)
    }

    /// Returns a gap if the metrics count more nodes than were listed. A total may drift in a ResourceManager that has
    /// run for a long time, so both the count and the memory must be 5% higher.
    pub fn unlisted_nodes(&self, nodes: &[Node]) -> Option<Gap> {
        let totals = &self.cluster_metrics;
        let usable = || nodes.iter().filter(|node| node.is_usable());
        let listed = usable().count() as i64;
        let memory = usable().map(|node| node.total).sum::<Resources>()[MEMORY];
        let exceeds = |total: i64, part: i64| total > part + part / 20;
        (exceeds(totals.active_nodes, listed) && exceeds(totals.total_mb, memory))
            .then_some(Gap::Nodes { listed: listed as u64, counted: totals.active_nodes as u64 })
    }
}
