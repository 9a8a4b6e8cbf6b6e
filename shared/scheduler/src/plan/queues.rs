//! Compares each queue's limits and settings before and after a change.

use std::collections::{BTreeMap, BTreeSet};

use yarn_model::{Cluster, MEMORY, NO_LABEL, QueueId, Resources, VCORES};

use super::serve::{Settled, likely_scenario};
use crate::interface::Scenario;
use crate::registry::rules_of;
use crate::resolve::resolve;

/// A queue's limits in one partition.
#[derive(Clone, Copy)]
pub struct Limits {
    /// The capacity, or the Fair Scheduler's `minResources`.
    pub guarantee: Resources,
    /// What the queue gets if all queues are busy: the guarantee, or the Fair Scheduler's steady fair share.
    pub share: Resources,
    pub maximum: Resources,
    pub am_limit: Option<Resources>,
    pub user_limit: Option<Resources>,
}

pub struct PartitionChange {
    pub partition: String,
    /// `None` if the queue does not exist.
    pub before: Option<Limits>,
    pub after: Option<Limits>,
    pub used: Resources,
    /// How much more preemption takes than without the change.
    pub preempted: Resources,
}

pub struct SettingChange {
    pub name: String,
    pub before: String,
    pub after: String,
}

pub struct QueueChange {
    pub path: String,
    pub is_leaf: bool,
    /// The default partition is first.
    pub partitions: Vec<PartitionChange>,
    pub settings: Vec<SettingChange>,
}

impl Limits {
    /// The scheduler's own numbers have passed through single precision, so tiny differences are no change.
    pub fn differ(before: Resources, after: Resources) -> bool {
        let gap = |resource: usize| (before[resource] - after[resource]).abs();
        gap(MEMORY) > 2 + before[MEMORY] / 2000
            || (VCORES..before.values().len()).any(|one| gap(one) > before[one] / 2000)
    }

    fn of(scenario: &Scenario, id: QueueId, partition: &str) -> Self {
        let cluster = scenario.cluster;
        let queue = &cluster.queues[id];
        let total = scenario.total(partition);
        let own = queue.share(partition);
        let guarantee = own.guarantee.unwrap_or_else(|| total.scale(own.guarantee_fraction.into()));
        let maximum = own.maximum.unwrap_or_else(|| total.scale(own.maximum_fraction.into()));
        let mut limits = Self {
            guarantee,
            share: guarantee.each_max(queue.fair.steady_share),
            maximum: maximum.each_min(total),
            am_limit: None,
            user_limit: None,
        };
        if queue.is_leaf {
            let within = rules_of(cluster.scheduler).leaf_limits(scenario, id, partition);
            limits.am_limit = within.am;
            limits.user_limit = within.user;
        }
        limits
    }
}

impl PartitionChange {
    pub fn has_changed(&self) -> bool {
        let Some((before, after)) = self.before.zip(self.after) else { return true };
        let optional = [before.am_limit.zip(after.am_limit), before.user_limit.zip(after.user_limit)];
        let pairs = [(before.guarantee, after.guarantee), (before.share, after.share), (before.maximum, after.maximum)];
        pairs.into_iter().chain(optional.into_iter().flatten()).any(|(before, after)| Limits::differ(before, after))
    }
}

/// `refreshed` has the new settings and the old nodes, and `after` has the new nodes too.
pub fn compare(before: &Cluster, refreshed: Option<&Cluster>, after: &Cluster) -> Vec<QueueChange> {
    let [old, new] = [before, after].map(with_computed_limits);
    let [old, new] = [likely_scenario(&old), likely_scenario(&new)];
    let mut ids = BTreeMap::<Vec<&str>, [Option<QueueId>; 2]>::new();
    for (side, cluster) in [before, after].into_iter().enumerate() {
        for (id, queue) in cluster.queues.iter().enumerate() {
            ids.entry(queue.path.split('.').collect()).or_default()[side] = Some(id);
        }
    }
    let change = |(parts, [old_id, new_id]): (Vec<&str>, [Option<QueueId>; 2])| {
        let old_queue = old_id.map(|id| &before.queues[id]);
        let new_queue = new_id.map(|id| &after.queues[id]);
        let named = [old_queue, new_queue].into_iter().flatten().flat_map(|queue| queue.shares.keys());
        let names: BTreeSet<_> = named.map(String::as_str).chain([NO_LABEL]).collect();
        let partition = |name: &str| PartitionChange {
            partition: name.to_owned(),
            before: old_id.map(|id| Limits::of(&old, id, name)),
            after: new_id.map(|id| Limits::of(&new, id, name)),
            used: old_queue.map_or(Resources::NONE, |queue| queue.share(name).used),
            preempted: Resources::NONE,
        };
        let mut change = QueueChange {
            path: parts.join("."),
            is_leaf: new_queue.or(old_queue).is_some_and(|queue| queue.is_leaf),
            partitions: names.into_iter().map(partition).collect(),
            settings: Vec::new(),
        };
        if let (Some(refreshed), Some(old_id), Some(new_id)) = (refreshed, old_id, new_id) {
            change.settings = changed_settings(before, old_id, refreshed, new_id);
            // The REST API shows some capacities in another form than the file has.
            if !change.partitions.iter().any(PartitionChange::has_changed) {
                change
                    .settings
                    .retain(|setting| !setting.name.ends_with("capacity") && !setting.name.ends_with("Resources"));
            }
        }
        change
    };
    ids.into_iter().map(change).collect()
}

/// The AM limits that the scheduler reports may be out of date, so both sides are computed in the same way.
fn with_computed_limits(cluster: &Cluster) -> Cluster {
    let mut load = cluster.load();
    load.apps.clear();
    load.forget_am_limits();
    load.forget_fair_shares();
    resolve(cluster.configuration.clone(), cluster.nodes(), load)
}

fn changed_settings(before: &Cluster, old_id: QueueId, after: &Cluster, new_id: QueueId) -> Vec<SettingChange> {
    let rules = rules_of(before.scheduler);
    let mut old: BTreeMap<_, _> = rules.settings_in_effect(before, old_id).into_iter().collect();
    let change = |(name, after): (String, String)| {
        let before = old.remove(&name).filter(|before| *before != after)?;
        Some(SettingChange { name, before, after })
    };
    rules.settings_in_effect(after, new_id).into_iter().filter_map(change).collect()
}

pub fn add_preemption(queues: &mut [QueueChange], without_change: &Settled, with_change: &Settled) {
    for queue in queues {
        for change in &mut queue.partitions {
            let taken = |settled: &Settled| -> Resources {
                let here = settled.preempted.iter().filter(|victim| {
                    settled.cluster.queues[victim.queue].path == queue.path && victim.partition == change.partition
                });
                here.map(|victim| victim.size.times(victim.containers)).sum()
            };
            change.preempted = (taken(with_change) - taken(without_change)).non_negative();
        }
    }
}
