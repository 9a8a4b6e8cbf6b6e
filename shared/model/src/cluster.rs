//! A resolved cluster: everything that the scheduler model reads.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use rustc_hash::FxHashMap;

use super::acl::Enforcement;
use super::app::App;
use super::caller::Caller;
use super::configuration::Configuration;
use super::estimate::Estimate;
use super::load::{Correction, Load, PartitionLoad, QueueLoad};
use super::node::{NodeGroup, NodeSet, Reservation};
use super::partition::{Label, NO_LABEL, is_same_partition};
use super::placement::Placement;
use super::queue::{Queue, QueueId, Share};
use super::release_rules::ReleaseRules;
use super::resources::{ResourceTypes, Resources};
use super::scheduler_kind::{Calculator, CalculatorSource, SchedulerKind};
use super::submission::Submissions;
use crate::CollectMap;

/// The result of `resolve(configuration, nodes, load)`.
///
/// Usage and applications may be changed in place. To change a setting or the nodes, resolve again.
#[derive(Clone, Debug)]
pub struct Cluster {
    /// The configuration that it was resolved from. Its queues have the same positions as `queues`.
    pub configuration: Arc<Configuration>,
    pub scheduler: SchedulerKind,
    pub rules: ReleaseRules,
    pub settings: Settings,
    pub types: ResourceTypes,
    pub labels: Vec<Label>,
    pub placement: Placement,
    pub queues: Vec<Queue>,
    /// The queues by path. `queue_at` fills it on first use.
    pub queue_ids: Arc<OnceLock<FxHashMap<String, QueueId>>>,

    pub node_groups: Vec<NodeGroup>,
    /// By partition, what still runs on decommissioning nodes.
    pub draining: BTreeMap<String, Resources>,
    /// Whether the cluster may have more nodes than were listed.
    pub hides_nodes: bool,

    /// In order of submission.
    pub apps: Vec<App>,
    /// Whether the caller can see every application and its requests.
    pub apps_complete: bool,
    pub reservations: Vec<Reservation>,
    /// Whether a value that could change an answer was left out of a reply.
    pub has_skipped_values: bool,
    pub corrections: Arc<[Correction]>,
}

/// The values of `ClusterSettings` that are in effect.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The minimum allocation.
    pub minimum: Estimate<Resources>,
    /// The configured maximum allocation. The largest node may limit containers further.
    pub maximum: Estimate<Resources>,
    /// The step to which the Fair Scheduler rounds requests up.
    pub increment: Estimate<Resources>,
    pub calculator: Option<(Calculator, CalculatorSource)>,
    pub labels_enabled: bool,
    /// The node label of an AM that does not name one.
    pub am_label: Option<String>,
    /// Whether AMs may run on idle nodes of non-exclusive partitions.
    pub ams_borrow: bool,
    /// Whether an application keeps a reserved node, and does not give it up for a container on another node.
    pub keeps_reservations: bool,
    pub preemption: bool,
    pub acls: Enforcement,
    /// Whether the ResourceManager may know other groups than this host does.
    pub has_own_groups: bool,
    /// The Capacity Scheduler's limit on all applications together.
    pub max_apps: Option<u64>,
    /// Whether the scheduler's own file or store was read.
    pub file_read: bool,
    /// Whether `maxAMShare` is a guess. The oldest Fair Scheduler shows no AM limit to infer it from.
    pub hides_am_shares: bool,
    pub user_max_running: BTreeMap<String, u64>,
    pub default_user_max_running: Option<u64>,
}

impl Cluster {
    /// Returns the nodes, as an argument for `resolve`.
    pub fn nodes(&self) -> NodeSet {
        NodeSet { groups: self.node_groups.clone(), draining: self.draining.clone(), is_incomplete: self.hides_nodes }
    }

    /// Returns the usage and the applications, as an argument for `resolve`.
    pub fn load(&self) -> Load {
        Load {
            queues: self.queues.iter().map(queue_load).collect(),
            apps: self.apps.clone(),
            hides_apps: !self.apps_complete,
            reservations: self.reservations.clone(),
            has_skipped_values: self.has_skipped_values,
            corrections: self.corrections.clone(),
        }
    }

    pub fn submissions(&self) -> &Submissions {
        &self.configuration.submissions
    }

    pub fn apps_in_all_queues(&self) -> u64 {
        self.queues.iter().map(Queue::apps).sum()
    }

    /// Returns whether the caller's groups are those that the ResourceManager would find.
    pub fn knows_groups_of(&self, caller: &Caller) -> bool {
        caller.groups.is_some() && (caller.groups_from_cluster || !self.settings.has_own_groups)
    }

    /// Returns whether a queue is named after a user who has had an application in it.
    pub fn is_user_queue(&self, id: QueueId) -> bool {
        let queue = &self.queues[id];
        let user = queue.name().replace("_dot_", ".");
        self.submissions().latest_in(&user, &queue.path).is_some()
    }

    /// Returns the queue and its ancestors, from the queue up to the root.
    pub fn path_to_root(&self, queue: QueueId) -> impl Iterator<Item = QueueId> + '_ {
        std::iter::successors(Some(queue), |&id| self.queues[id].parent)
    }

    /// Returns the calculator, or Hadoop's default if it is not known.
    pub fn calculator(&self) -> Calculator {
        self.settings.calculator.map(|(calculator, _)| calculator).unwrap_or_default()
    }

    /// Returns whether `queue` is `ancestor` or lies below it.
    pub fn is_within(&self, queue: QueueId, ancestor: QueueId) -> bool {
        self.path_to_root(queue).any(|id| id == ancestor)
    }

    pub fn leaves(&self) -> impl Iterator<Item = QueueId> + '_ {
        (0..self.queues.len()).filter(|&id| self.queues[id].is_leaf)
    }

    pub fn queue_at(&self, path: &str) -> Option<QueueId> {
        let by_path = || self.queues.iter().enumerate().rev().map(|(id, queue)| (queue.path.clone(), id)).collect();
        self.queue_ids.get_or_init(by_path).get(path).copied()
    }

    /// Returns, for each queue, the positions of the applications in it and below it.
    pub fn apps_by_queue(&self) -> Vec<Vec<usize>> {
        let mut by_queue = vec![Vec::new(); self.queues.len()];
        for (position, app) in self.apps.iter().enumerate() {
            self.path_to_root(app.queue).for_each(|queue| by_queue[queue].push(position));
        }
        by_queue
    }

    /// Returns the applications at these positions.
    pub fn apps_at<'a>(&'a self, positions: &'a [usize]) -> impl Iterator<Item = &'a App> + Clone {
        positions.iter().map(|&position| &self.apps[position])
    }

    /// Adds a reservation. Reservations of one size share an entry, so that the list stays short.
    pub fn reserve(&mut self, added: Reservation) {
        let is_alike = |other: &&mut Reservation| other.size == added.size && other.partition == added.partition;
        match self.reservations.iter_mut().find(is_alike) {
            Some(alike) => alike.nodes = alike.nodes.saturating_add(added.nodes),
            None => self.reservations.push(added),
        }
    }

    /// Returns the labels of the usable nodes, if there are such nodes and none is in the default partition.
    pub fn labels_if_every_node_has_one(&self) -> Option<Vec<String>> {
        let labels: BTreeSet<_> = self.node_groups.iter().map(|group| group.partition.clone()).collect();
        (!labels.is_empty() && !labels.contains(NO_LABEL)).then(|| labels.into_iter().collect())
    }

    pub fn node_groups_in<'a>(&'a self, partition: &'a str) -> impl Iterator<Item = &'a NodeGroup> {
        self.node_groups.iter().filter(move |group| is_same_partition(&group.partition, partition))
    }

    pub fn total(&self, partition: &str) -> Resources {
        let usable: Resources = self.node_groups_in(partition).map(|group| group.total.times(group.nodes)).sum();
        usable + self.draining.get(partition).copied().unwrap_or_default()
    }

    pub fn free(&self, partition: &str) -> Resources {
        self.node_groups_in(partition).map(|group| group.free.non_negative().times(group.nodes)).sum()
    }
}

fn queue_load(queue: &Queue) -> QueueLoad {
    QueueLoad {
        path: queue.path.clone(),
        active_apps: queue.active_apps,
        pending_apps: queue.pending_apps,
        held_apps: queue.held_apps,
        users: queue.users.clone(),
        partitions: queue.shares.iter().map(|(name, share)| (name.clone(), partition_load(share))).collect_map(),
        fair_share: queue.fair.share,
    }
}

fn partition_load(share: &Share) -> PartitionLoad {
    PartitionLoad {
        used: share.used,
        reserved: share.reserved,
        pending: share.pending,
        am_used: share.am_used,
        am_limit: share.am_limit,
        user_am_limit: share.user_am_limit,
    }
}
