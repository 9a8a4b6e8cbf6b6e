//! Nodes: one by one for reports, and in groups of equal nodes for arithmetic.

use std::collections::BTreeMap;
use std::fmt;

use super::node_id::NodeId;
use super::partition::is_same_partition;
use super::resources::Resources;

#[derive(Clone, Debug)]
pub struct Node {
    pub id: NodeId,
    pub rack: String,
    pub state: NodeState,
    /// The NodeManager's health report.
    pub health: String,
    pub partition: String,
    pub containers: u64,
    pub total: Resources,
    /// Vcores become negative if the scheduler does not count them.
    pub free: Resources,
    /// The resident memory of its containers. `None` if the NodeManager does not report it.
    pub resident_mb: Option<i64>,
}

impl Node {
    /// Returns whether a resource name, as in a request or a blacklist, is this node's rack, ID or host.
    pub fn is_at(&self, resource_name: &str) -> bool {
        self.rack == resource_name || self.id.matches(resource_name)
    }

    /// Returns whether the scheduler places containers on this node.
    pub fn is_usable(&self) -> bool {
        self.state == NodeState::Running
    }
}

/// The state of a node in the ResourceManager.
#[derive(Clone, Debug, PartialEq, Eq, serde::Deserialize)]
#[serde(from = "String")]
pub enum NodeState {
    New,
    Running,
    Unhealthy,
    Decommissioning,
    Decommissioned,
    Lost,
    Rebooted,
    Shutdown,
    /// A state that a vendor or a later release has added.
    Other(String),
}

impl NodeState {
    /// Returns the name that Hadoop uses, such as `RUNNING`.
    pub fn as_str(&self) -> &str {
        match self {
            Self::New => "NEW",
            Self::Running => "RUNNING",
            Self::Unhealthy => "UNHEALTHY",
            Self::Decommissioning => "DECOMMISSIONING",
            Self::Decommissioned => "DECOMMISSIONED",
            Self::Lost => "LOST",
            Self::Rebooted => "REBOOTED",
            Self::Shutdown => "SHUTDOWN",
            Self::Other(name) => name,
        }
    }
}

impl From<String> for NodeState {
    fn from(name: String) -> Self {
        match name.as_str() {
            "NEW" => Self::New,
            "RUNNING" => Self::Running,
            "UNHEALTHY" => Self::Unhealthy,
            "DECOMMISSIONING" => Self::Decommissioning,
            "DECOMMISSIONED" => Self::Decommissioned,
            "LOST" => Self::Lost,
            "REBOOTED" => Self::Rebooted,
            "SHUTDOWN" => Self::Shutdown,
            _ => Self::Other(name),
        }
    }
}

impl fmt::Display for NodeState {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(self.as_str())
    }
}

/// Usable nodes that have the same partition, size and free resources.
#[derive(Clone, Debug, PartialEq)]
pub struct NodeGroup {
    pub partition: String,
    /// The size of one node.
    pub total: Resources,
    /// The free resources of one node.
    pub free: Resources,
    pub nodes: u64,
}

impl NodeGroup {
    /// Groups the usable nodes.
    pub fn group<'a>(nodes: impl IntoIterator<Item = &'a Node>) -> Vec<NodeGroup> {
        let mut counts = BTreeMap::new();
        for node in nodes.into_iter().filter(|node| node.is_usable()) {
            // glibc compares two empty strings very slowly.
            let label = Some(&node.partition).filter(|label| !label.is_empty());
            *counts.entry((label, node.total, node.free)).or_default() += 1;
        }
        counts
            .into_iter()
            .map(|((label, total, free), nodes)| NodeGroup {
                partition: label.cloned().unwrap_or_default(),
                total,
                free,
                nodes,
            })
            .collect()
    }
}

/// Nodes that are reserved for containers of one size. The ResourceManager does not say which nodes they are.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Reservation {
    pub partition: String,
    pub size: Resources,
    pub nodes: u64,
}

/// The second argument of `resolve`: the nodes that the scheduler can use.
#[derive(Clone, Debug, Default)]
pub struct NodeSet {
    pub groups: Vec<NodeGroup>,
    /// By partition, what still runs on decommissioning nodes. It counts towards the partition's total until it ends.
    pub draining: BTreeMap<String, Resources>,
    /// Whether the cluster may have more nodes than these.
    pub is_incomplete: bool,
}

impl NodeSet {
    pub fn new(nodes: &[Node]) -> Self {
        let mut draining = BTreeMap::new();
        for node in nodes.iter().filter(|node| node.state == NodeState::Decommissioning) {
            *draining.entry(node.partition.clone()).or_default() += node.total - node.free;
        }
        Self { groups: NodeGroup::group(nodes), draining, is_incomplete: false }
    }

    /// Returns the total resources of each partition that has any nodes.
    pub fn totals(&self) -> BTreeMap<String, Resources> {
        let mut totals = self.draining.clone();
        // Most neighbouring groups differ only in what is free.
        let is_alike = |one: &NodeGroup, next: &NodeGroup| {
            one.total == next.total && is_same_partition(&one.partition, &next.partition)
        };
        for groups in self.groups.chunk_by(is_alike) {
            let nodes = groups.iter().map(|group| group.nodes).sum();
            *totals.entry(groups[0].partition.clone()).or_default() += groups[0].total.times(nodes);
        }
        totals
    }
}
