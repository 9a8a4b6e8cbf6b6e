//! Builds a cluster from a configuration, nodes and load.
//!
//! This is the only place where a `Cluster` is made. A fix, added nodes, an idle cluster and a queue that does not exist
//! yet are all other arguments to [`resolve`].

use std::sync::Arc;

use rustc_hash::FxHashMap;
use yarn_model::{
    App, AutoCreation, Cluster, CollectMap, Configuration, Correction, DerivedSize, DerivedValue, Load, NodeSet, Queue,
    QueueId, QueueLoad, Settings,
};

use super::registry::rules_of;

/// Returns the cluster that has this configuration, these nodes and this load. The load of a queue that the
/// configuration does not have is dropped.
///
/// The search for fixes calls this many times, so it takes time linear in the size of its arguments.
pub fn resolve(configuration: Arc<Configuration>, nodes: NodeSet, load: Load) -> Cluster {
    let ids: FxHashMap<&str, QueueId> =
        configuration.queues.iter().enumerate().map(|(id, queue)| (queue.path.as_str(), id)).collect();
    let mut queues = queue_tree(&configuration);
    let apps = place_load(&mut queues, &ids, load.queues, load.apps);
    let totals = nodes.totals();
    let mut cluster = Cluster {
        configuration: configuration.clone(),
        scheduler: configuration.scheduler,
        rules: configuration.rules,
        settings: common_settings(&configuration),
        types: configuration.types.clone(),
        labels: configuration.labels.clone(),
        placement: configuration.placement.clone(),
        queues,
        queue_ids: Arc::default(),
        node_groups: nodes.groups,
        draining: nodes.draining,
        hides_nodes: nodes.is_incomplete,
        apps,
        apps_complete: !load.hides_apps,
        reservations: load.reservations,
        has_skipped_values: load.has_skipped_values,
        corrections: load.corrections.clone(),
    };
    rules_of(configuration.scheduler).derive(&configuration, &totals, &mut cluster);

    for correction in load.corrections.iter() {
        let Some(&id) = ids.get(correction.queue.as_str()) else { continue };
        let queue = &mut cluster.queues[id];
        if current_value(queue, &correction.derived) == correction.derived {
            set_value(queue, &correction.reported);
        }
    }
    cluster
}

/// Resolves a running cluster. `reported` has, for each queue of the configuration, the derived values that the
/// scheduler shows. Where one differs from ours, the scheduler's is used, and a `Correction` records that.
pub fn resolve_running(
    configuration: Configuration,
    nodes: NodeSet,
    load: Load,
    reported: &[Vec<DerivedValue>],
) -> Cluster {
    let load = Load { corrections: Arc::default(), ..load };
    let mut cluster = resolve(Arc::new(configuration), nodes, load);
    let mut corrections = Vec::new();
    for (queue, values) in cluster.queues.iter_mut().zip(reported) {
        for value in values {
            let derived = current_value(queue, value);
            if derived != *value {
                set_value(queue, value);
                corrections.push(Correction { queue: queue.path.clone(), derived, reported: value.clone() });
            }
        }
    }
    cluster.corrections = corrections.into();
    cluster
}

/// Resolves a running cluster again after more of its configuration has become known. The queues must be the same.
/// Nothing has changed on the cluster, so the values that the scheduler has reported stay.
pub fn resolve_with_knowledge(cluster: &Cluster, configuration: Configuration) -> Cluster {
    let reported: Vec<_> = cluster.queues.iter().map(derived_values).collect();
    resolve_running(configuration, cluster.nodes(), cluster.load(), &reported)
}

fn queue_tree(configuration: &Configuration) -> Vec<Queue> {
    let mut queues: Vec<Queue> = Vec::with_capacity(configuration.queues.len());
    for (id, queue) in configuration.queues.iter().enumerate() {
        if let Some(parent) = queue.parent {
            queues[parent].children.push(id);
        }
        let auto_creation = queue.auto_creation.as_ref().map(|creation| AutoCreation {
            managed: creation.managed,
            max_children: creation.max_children.get(),
            max_depth: creation.max_depth.get(),
        });
        queues.push(Queue {
            path: queue.path.clone(),
            parent: queue.parent,
            is_leaf: queue.is_leaf,
            origin: queue.origin,
            acl: queue.settings.acl.value().cloned(),
            auto_creation,
            ..Queue::default()
        });
    }
    queues
}

/// Moves each queue's load into the queue with the same path, and returns the applications with their new queue IDs.
fn place_load(
    queues: &mut [Queue],
    ids: &FxHashMap<&str, QueueId>,
    loads: Vec<QueueLoad>,
    mut apps: Vec<App>,
) -> Vec<App> {
    let new_ids: Vec<_> = loads.iter().map(|load| ids.get(load.path.as_str()).copied()).collect();
    for (load, id) in loads.into_iter().zip(&new_ids) {
        let Some(id) = *id else { continue };
        let queue = &mut queues[id];
        queue.active_apps = load.active_apps;
        queue.pending_apps = load.pending_apps;
        queue.held_apps = load.held_apps;
        queue.users = load.users;
        queue.fair.share = load.fair_share;
        for (partition, usage) in load.partitions {
            let share = queue.shares.entry(partition).or_default();
            share.used = usage.used;
            share.reserved = usage.reserved;
            share.pending = usage.pending;
            share.am_used = usage.am_used;
            share.am_limit = usage.am_limit;
            share.user_am_limit = usage.user_am_limit;
        }
    }
    apps.retain_mut(|app| {
        let Some(id) = new_ids[app.queue] else { return false };
        app.queue = id;
        true
    });
    apps
}

/// Returns the settings that mean the same under every scheduler.
fn common_settings(configuration: &Configuration) -> Settings {
    let settings = &configuration.settings;
    let labels_enabled = settings.labels_enabled.is_on();
    let user_limits = settings.user_max_running.iter();
    Settings {
        minimum: settings.minimum_allocation.get().unwrap_or_default(),
        maximum: settings.maximum_allocation.get().unwrap_or_default(),
        increment: settings.increment_allocation.get().unwrap_or_default(),
        labels_enabled,
        am_label: if labels_enabled { settings.am_label.value().cloned() } else { None },
        ams_borrow: settings.ams_borrow.is_on(),
        preemption: settings.preemption.is_on(),
        has_own_groups: settings.has_own_groups.is_on(),
        file_read: configuration.file_read,
        user_max_running: user_limits.filter_map(|(user, limit)| Some((user.clone(), limit.get()?))).collect_map(),
        default_user_max_running: settings.default_user_max_running.get().flatten(),
        ..Settings::default()
    }
}

/// Returns all of a queue's values of the kinds that a scheduler reports.
pub fn derived_values(queue: &Queue) -> Vec<DerivedValue> {
    let mut values = vec![
        DerivedValue::MaxAppsPerUser(queue.max_apps_per_user),
        DerivedValue::SteadyFairShare(queue.fair.steady_share),
    ];
    for partition in queue.shares.keys() {
        values.push(guarantee(queue, partition));
        values.push(maximum(queue, partition));
    }
    values
}

/// Returns the queue's value of the same kind as `like`.
pub fn current_value(queue: &Queue, like: &DerivedValue) -> DerivedValue {
    match like {
        DerivedValue::Guarantee { partition, .. } => guarantee(queue, partition),
        DerivedValue::Maximum { partition, .. } => maximum(queue, partition),
        DerivedValue::MaxAppsPerUser(_) => DerivedValue::MaxAppsPerUser(queue.max_apps_per_user),
        DerivedValue::SteadyFairShare(_) => DerivedValue::SteadyFairShare(queue.fair.steady_share),
    }
}

fn guarantee(queue: &Queue, partition: &str) -> DerivedValue {
    let share = queue.share(partition);
    let size = DerivedSize::new(share.guarantee, share.guarantee_fraction * 100.0);
    DerivedValue::Guarantee { partition: partition.to_owned(), size }
}

fn maximum(queue: &Queue, partition: &str) -> DerivedValue {
    let share = queue.share(partition);
    let size = DerivedSize::new(share.maximum, share.maximum_fraction * 100.0);
    DerivedValue::Maximum { partition: partition.to_owned(), size }
}

fn set_value(queue: &mut Queue, value: &DerivedValue) {
    let set_size = |size: DerivedSize, amount: &mut Option<_>, fraction: &mut f32| match size {
        DerivedSize::Amount(reported) => *amount = Some(reported),
        DerivedSize::Percent(percent) => {
            *amount = None;
            *fraction = percent / 100.0;
        }
    };
    match value {
        DerivedValue::Guarantee { partition, size } => {
            let share = queue.share_mut(partition);
            set_size(*size, &mut share.guarantee, &mut share.guarantee_fraction);
        }
        DerivedValue::Maximum { partition, size } => {
            let share = queue.share_mut(partition);
            set_size(*size, &mut share.maximum, &mut share.maximum_fraction);
        }
        DerivedValue::MaxAppsPerUser(limit) => queue.max_apps_per_user = *limit,
        DerivedValue::SteadyFairShare(share) => queue.fair.steady_share = *share,
    }
}
