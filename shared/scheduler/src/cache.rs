//! Results that the scenarios of one cluster share.
//!
//! Every queue and application asks about the same few container sizes. Going through all nodes and pending requests
//! for each of them would take time that grows with the square of the cluster's size.

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeMap;
use std::ops::Range;
use std::rc::Rc;

use yarn_model::{Calculator, Case, Cluster, NodeGroup, QueueId, Reservation, Resources, is_same_partition};

use super::limit::Limit;
use super::node_space::NodeSpace;

/// The sizes that do not depend on the cluster's load.
pub struct ClusterSize {
    pub by_partition: BTreeMap<String, Resources>,
    pub total: Resources,
    /// The largest amount of each resource that any node has.
    pub largest_node: Option<Resources>,
}

impl ClusterSize {
    pub fn of(cluster: &Cluster) -> Self {
        let mut by_partition = cluster.draining.clone();
        let mut largest_node: Option<Resources> = None;
        // Many groups differ only in what is free, so they are added in one step.
        let same_size =
            |a: &NodeGroup, b: &NodeGroup| a.total == b.total && is_same_partition(&a.partition, &b.partition);
        for groups in cluster.node_groups.chunk_by(same_size) {
            let node_size = groups[0].total;
            let nodes = groups.iter().map(|group| group.nodes).sum();
            *by_partition.entry(groups[0].partition.clone()).or_default() += node_size.times(nodes);
            largest_node = Some(largest_node.map_or(node_size, |largest| largest.each_max(node_size)));
        }
        Self { total: by_partition.values().copied().sum(), by_partition, largest_node }
    }
}

/// The results that depend on the cluster's load.
#[derive(Default)]
pub struct Cache {
    pub node_space: CacheMap<NodeSpaceKey, (NodeSpace, Option<Limit>)>,
    pub request_index: CacheMap<RequestIndexKey, RequestIndex>,
    pub app_index: OnceCell<AppIndex>,
}

/// Applications are given as positions in `Cluster::apps`, in order of submission.
pub struct AppIndex {
    /// For each queue, the applications in it and below it.
    pub by_queue: Vec<Vec<usize>>,
    pub by_user: BTreeMap<String, Vec<usize>>,
    pub running_by_user: BTreeMap<String, u64>,
    /// The applications that wait because of a limit on running applications.
    pub held: Vec<usize>,
    /// The number of listed applications that wait for their AM, including the held ones.
    pub listed_waiting: u64,
    /// The sums of the queues' own counts, which include hidden applications.
    pub counted: QueueCounts,
}

#[derive(Default)]
pub struct QueueCounts {
    pub all: u64,
    pub pending: u64,
    pub held: u64,
}

/// Everything that the packing of containers depends on, besides the nodes.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct NodeSpaceKey {
    pub partition: String,
    pub size: Resources,
    pub am: Resources,
    pub minimum_allocation: Resources,
    pub reservations: Vec<Reservation>,
    pub calculator: Calculator,
    pub reserved_nodes: Case,
    pub am_node: Case,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub struct RequestIndexKey {
    pub partition: String,
    pub minimum_allocation: Resources,
    pub calculator: Calculator,
}

/// The pending requests of one partition, grouped by leaf queue.
#[derive(Default)]
pub struct RequestIndex {
    /// The requests of each leaf queue are together, in order of submission.
    pub requests: Vec<RequestId>,
    /// The leaf queues that have requests, in the order in which they are served.
    pub leaves: Vec<LeafRequests>,
    /// The position of each of those queues in `leaves`.
    pub positions: BTreeMap<QueueId, usize>,
    /// The largest amount of each resource that any request asks for.
    pub largest: Resources,
    /// Each queue's maximum minus its usage.
    pub unused_maximum: Vec<Resources>,
    /// The number of levels of queues.
    pub depth: u64,
    /// The positions in `leaves` of those that may run out of headroom while this parent queue is nearly full.
    pub near_maximum: CacheMap<Option<QueueId>, Vec<usize>>,
}

/// An index in `Cluster::apps`, and an index in that application's `asks`.
#[derive(Clone, Copy)]
pub struct RequestId {
    pub app: usize,
    pub ask: usize,
}

pub struct LeafRequests {
    pub queue: QueueId,
    /// The leaf's part of [`RequestIndex::requests`].
    pub range: Range<usize>,
    /// The largest amount of each resource that any of its requests asks for.
    pub largest: Resources,
}

pub struct CacheMap<K, V>(RefCell<BTreeMap<K, Rc<V>>>);

impl<K, V> Default for CacheMap<K, V> {
    fn default() -> Self {
        Self(RefCell::default())
    }
}

impl<K: Ord, V> CacheMap<K, V> {
    pub fn get_or_compute(&self, key: K, compute: impl FnOnce() -> V) -> Rc<V> {
        if let Some(cached) = self.0.borrow().get(&key) {
            return cached.clone();
        }
        let value = Rc::new(compute());
        self.0.borrow_mut().insert(key, value.clone());
        value
    }
}
