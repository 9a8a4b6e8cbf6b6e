//! A cluster at one moment: what was read, by whom, and what could not be read.

use std::time::SystemTime;

use super::caller::Caller;
use super::cluster::Cluster;
use super::node::{Node, NodeGroup};
use super::resources::Resources;
use super::skipped::Skipped;

#[derive(Clone, Debug)]
pub struct Snapshot {
    /// The ResourceManager's address or the recording's name, for display.
    pub origin: String,
    /// The Hadoop version, for display.
    pub release: String,
    /// The ResourceManager's start time, as it appears in application IDs.
    pub cluster_id: u64,
    pub taken: SystemTime,
    pub caller: Caller,
    pub cluster: Cluster,
    /// Every node, usable or not.
    pub nodes: Vec<Node>,
    /// The positions in `nodes` of the nodes that are not usable.
    pub unusable: Vec<usize>,
    pub file: FileUse,
    /// Whether the scheduler keeps its configuration in a store, so that its file is not in use.
    pub has_scheduler_store: bool,
    pub gaps: Vec<Gap>,
}

impl Snapshot {
    /// Marks the nodes on these hosts as full. They still count towards the queues' shares.
    pub fn fill_nodes_at(&mut self, hosts: &[String]) {
        if hosts.is_empty() {
            return;
        }
        for node in &mut self.nodes {
            if hosts.iter().any(|host| node.is_at(host)) {
                node.free = Resources::NONE;
            }
        }
        self.cluster.node_groups = NodeGroup::group(&self.nodes);
    }
}

/// Whether the scheduler's own configuration file was used.
#[derive(Clone, Debug, PartialEq)]
pub enum FileUse {
    Absent,
    Used {
        path: String,
    },
    /// The scheduler keeps its configuration in a store, which was read.
    Store,
    Ignored {
        path: String,
        reason: String,
    },
}

/// Something that is missing from a snapshot, or that makes it less reliable.
#[derive(Clone, Debug, PartialEq)]
pub enum Gap {
    /// The ResourceManager's configuration cannot be read.
    Configuration { reason: String },
    /// Some or all applications are hidden from the caller.
    Apps { reason: Option<String> },
    /// `/metrics` cannot be read, and this release counts reserved containers nowhere else.
    Reservations { reason: String },
    /// The cluster's totals cannot be read, so the list of nodes is not checked against them.
    Metrics { reason: String },
    /// The list of node labels cannot be read.
    Labels { reason: String },
    /// Neither `/scheduler-overview` nor `/conf` can be read.
    Overview { reason: String },
    /// The blacklists of this number of applications cannot be read.
    Blacklists { apps: usize, reason: String },
    /// These values of the replies were left out.
    Skipped(Vec<Skipped>),
    /// The list has fewer nodes than the cluster's metrics count.
    Nodes { listed: u64, counted: u64 },
    /// Another ResourceManager became active while the snapshot was taken, and may not know every node and request yet.
    Failover,
    /// The model has not been tested with this Hadoop release.
    UntestedRelease,
    /// The cluster has more resource types than the model supports.
    ResourceTypes { dropped: Vec<String> },
}
