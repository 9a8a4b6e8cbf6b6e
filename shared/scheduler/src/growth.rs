//! Finds how many more nodes a job needs.

use std::collections::BTreeMap;

use yarn_model::{Cluster, MEMORY, Node, NodeGroup, NodeState, Resources, UNLIMITED};

use super::changes;
use super::job::Job;
use super::limit::LimitId;
use super::predict::{Prediction, predict};
use super::search::first_true;

/// More nodes than any cluster can add.
const MAX_NODES: u64 = 1 << 32;

#[derive(Clone, Debug)]
pub struct Growth {
    /// How many nodes to add to the workers' partition.
    pub nodes: u64,
    /// The size of each of them.
    pub node: Resources,
    /// False if the partition has never had a node. The maximum allocation is then used as the node's size.
    pub node_known: bool,
    /// How many nodes to add for the AM, if it runs in another partition that has no space.
    pub am_nodes: u64,
}

/// Returns the fewest empty nodes with which the job is certain to fit or, if no number is certain, likely to fit.
pub fn nodes_needed(cluster: &Cluster, nodes: &[Node], job: &Job, now: &Prediction) -> Option<Growth> {
    let likely = &now.likely;
    let job = &Job { stops_at_count: true, ..job.clone() };
    let worker_node = NodeSize::typical(cluster, nodes, &likely.partition, likely.worker);
    let predict_with = |cluster: &Cluster, count| predict(&worker_node.added_to(cluster, count), job);

    let mut am_nodes = 0;
    let mut base = cluster.clone();
    if likely.am_partition != likely.partition {
        let am_node = NodeSize::typical(cluster, nodes, &likely.am_partition, likely.am);
        let am_starts = |count| predict_with(&am_node.added_to(cluster, count), MAX_NODES).workers.expected > 0;
        am_nodes = first_true(0, MAX_NODES, am_starts)?;
        base = am_node.added_to(cluster, am_nodes);
    }

    let unlimited = predict_with(&base, MAX_NODES);
    let can_be_certain = unlimited.has_room;
    let is_enough = |prediction: &Prediction| {
        if can_be_certain { prediction.has_room } else { prediction.workers.expected >= job.count.max(1) }
    };
    if !is_enough(&unlimited) || (!can_be_certain && is_enough(now)) {
        return None;
    }
    let fewest = if am_nodes == 0 { 1 } else { 0 };
    let count = first_true(fewest, MAX_NODES, |count| is_enough(&predict_with(&base, count)))?;
    Some(Growth { nodes: count, node: worker_node.size, node_known: worker_node.is_known, am_nodes })
}

/// Returns whether the job's partition has no node, or the job would fit if its unhealthy and lost nodes came back.
pub fn needs_missing_nodes(idle_cluster: &Cluster, nodes: &[Node], job: &Job, idle: &Prediction) -> bool {
    if idle.likely.binding_limits().any(|limit| limit.id == LimitId::QUEUE_NO_NODES) {
        return true;
    }
    let partition = &idle.likely.partition;
    let is_missing = |node: &&Node| matches!(node.state, NodeState::Unhealthy | NodeState::Lost);
    let missing = nodes.iter().filter(|node| node.partition == *partition).filter(is_missing).count() as u64;
    if missing == 0 {
        return false;
    }
    let node = NodeSize::typical(idle_cluster, nodes, partition, idle.likely.worker);
    predict(&node.added_to(idle_cluster, missing), job).has_room
}

/// The kind of node that would be added to a partition.
struct NodeSize<'a> {
    partition: &'a str,
    size: Resources,
    is_known: bool,
}

impl<'a> NodeSize<'a> {
    /// Returns the partition's most common node on which `container` fits. Nodes that have left count too.
    fn typical(cluster: &Cluster, nodes: &[Node], partition: &'a str, container: Resources) -> Self {
        let mut counts = BTreeMap::<Resources, u64>::new();
        for node in nodes.iter().filter(|node| node.partition == partition && node.total[MEMORY] > 0) {
            *counts.entry(node.total).or_default() += 1;
        }
        let is_large_enough = |size: &Resources| size.each_max(container) == *size;
        if let Some((size, _)) = counts.into_iter().max_by_key(|(size, count)| (is_large_enough(size), *count)) {
            return Self { partition, size, is_known: true };
        }
        let maximum_allocation = cluster.settings.maximum.likely;
        let size = maximum_allocation.zip(container, |maximum, own| if maximum < UNLIMITED { maximum } else { own });
        Self { partition, size, is_known: false }
    }

    fn added_to(&self, cluster: &Cluster, nodes: u64) -> Cluster {
        let group = NodeGroup { partition: self.partition.to_owned(), total: self.size, free: self.size, nodes };
        changes::with_added_nodes(cluster, group)
    }
}
