//! The cluster after it has loaded another file.

use std::collections::BTreeMap;
use std::sync::Arc;

use yarn_model::{Cluster, Configuration, Load, NO_LABEL, Origin, QueueConfiguration, QueueId};

use super::serve::likely_scenario;
use crate::changes;
use crate::registry::rules_of;
use crate::resolve::resolve;

/// `proposed` is the configuration that the file alone gives.
pub fn refreshed(running: &Cluster, mut proposed: Configuration) -> Cluster {
    keep_site_settings(&running.configuration, &mut proposed);
    rules_of(running.scheduler).keep_on_refresh(running, &mut proposed);
    // The settings of a created queue follow from its parent, so the levels of the tree are added one by one.
    while add_created_queues(running, &mut proposed) {}
    let mut cluster = changes::refreshed(running, proposed);
    activate_during_refresh(&mut cluster);
    cluster
}

fn activate_during_refresh(cluster: &mut Cluster) {
    let scenario = likely_scenario(cluster);
    let rules = rules_of(cluster.scheduler);
    let limits =
        cluster.leaves().filter_map(|leaf| Some((leaf, Some(rules.am_limit_during_refresh(&scenario, leaf)?))));
    let mut limits: Vec<_> = limits.collect();
    if limits.is_empty() {
        return;
    }
    let mut swap_limits = |cluster: &mut Cluster| {
        for (leaf, limit) in &mut limits {
            std::mem::swap(&mut cluster.queues[*leaf].share_mut(NO_LABEL).am_limit, limit);
        }
    };
    swap_limits(cluster);
    changes::activate_waiting_apps(cluster, |_| false);
    swap_limits(cluster);
}

/// The snapshot knows these better than `/conf` alone does, and the scheduler's file does not change them.
fn keep_site_settings(running: &Configuration, proposed: &mut Configuration) {
    let settings = &mut proposed.settings;
    settings.minimum_allocation = running.settings.minimum_allocation.clone();
    settings.maximum_allocation = running.settings.maximum_allocation.clone();
    settings.increment_allocation = running.settings.increment_allocation.clone();
    if running.settings.preemption.is_on() {
        settings.preemption = running.settings.preemption.clone();
    }
}

/// Adds the running queues that outlast a refresh without being in the file, and whose parents are already in
/// `proposed`. Returns whether there was any.
fn add_created_queues(running: &Cluster, proposed: &mut Configuration) -> bool {
    let rules = rules_of(running.scheduler);
    let ids: BTreeMap<_, _> = proposed.queues.iter().enumerate().map(|(id, queue)| (queue.path.clone(), id)).collect();
    let parent_if_kept = |id: QueueId| {
        let queue = &running.queues[id];
        let parent = *ids.get(&running.queues[queue.parent?].path)?;
        let is_kept = !ids.contains_key(&queue.path)
            && !proposed.queues[parent].is_leaf
            && rules.outlasts_refresh(running, id, &proposed.queues[parent]);
        is_kept.then_some((id, parent))
    };
    let kept: Vec<_> = (0..running.queues.len()).filter_map(parent_if_kept).collect();
    if kept.is_empty() {
        return false;
    }

    let cluster = resolve(Arc::new(proposed.clone()), running.nodes(), Load::default());
    for (id, parent) in kept {
        let queue = &running.queues[id];
        let is_declared = |&ancestor: &QueueId| cluster.queues[ancestor].origin == Origin::Configured;
        let creator = cluster.path_to_root(parent).find(is_declared).unwrap_or(parent);
        let mut settings = rules.new_queue(&cluster, creator, parent, queue.is_leaf).settings;
        rules.refresh_created_queue(running, id, &cluster.queues[parent], &mut settings);
        settings.acl = running.configuration.queues[id].settings.acl.clone();
        let is_managed = cluster.queues[parent].auto_creation.as_ref().is_some_and(|creation| creation.managed);
        proposed.add_queue(QueueConfiguration {
            path: queue.path.clone(),
            parent: Some(parent),
            is_leaf: queue.is_leaf,
            origin: if is_managed { Origin::Mapped } else { Origin::Dynamic },
            settings,
            auto_creation: running.configuration.queues[id].auto_creation.clone(),
        });
    }
    true
}
