//! What a refresh of the Capacity Scheduler keeps, and the settings and limits that a plan compares.

use yarn_model::{
    Capacity, CapacityEntry, Cluster, CollectMap, Configuration, MEMORY, NO_LABEL, Origin, Policy, Queue,
    QueueConfiguration, QueueId, QueueSettings, Resources, Setting, SettingSource, VCORES,
};

use super::queue_am_limit::queue_am_limit;
use crate::configuration_rules::{LeafLimits, PreemptionBounds};
use crate::container_request::ContainerRequest;
use crate::interface::Scenario;
use crate::setting_text::{SettingList, number};

pub fn keep_on_refresh(running: &Cluster, proposed: &mut Configuration) {
    // The calculator is loaded only at the start.
    if running.settings.calculator.is_some() {
        proposed.settings.calculator = running.configuration.settings.calculator.clone();
    }
    let stopped = running.queues.iter().map(|queue| (&queue.path, queue.stopped)).collect_map();
    for queue in &mut proposed.queues {
        let has_no_state = queue.settings.stopped.value().is_none();
        if has_no_state && running.rules.inherits_stopped_state && stopped.get(&queue.path) == Some(&true) {
            queue.settings.stopped = Setting::inferred(true);
        }
    }
}

/// Only the queues that the scheduler has created stay. Older releases do not mark those.
pub fn outlasts_refresh(running: &Cluster, id: QueueId, parent: &QueueConfiguration) -> bool {
    let queue = &running.queues[id];
    let is_managed = parent.auto_creation.as_ref().is_some_and(|creation| creation.managed);
    let is_reservation = queue.name().starts_with("reservation_") || queue.path.ends_with("-default");
    queue.origin != Origin::Configured || is_managed || is_reservation
}

/// A managed parent gives each leaf the template's capacity or nothing.
pub fn refresh_created_queue(running: &Cluster, id: QueueId, parent: &Queue, settings: &mut QueueSettings) {
    if parent.auto_creation.as_ref().is_none_or(|creation| !creation.managed) {
        return;
    }
    for (name, partition) in &mut settings.partitions {
        match partition.capacity.value() {
            // An older release takes the amount for 0%. A refresh then measures the leaf's maximum against the cluster.
            Some(Capacity::Absolute(_)) if !running.rules.has_absolute_templates => {
                let percent = partition.maximum.value().map_or(100.0, |maximum| match maximum {
                    Capacity::Percent(percent) => *percent,
                    _ => 100.0,
                });
                let of_parent = f64::from(parent.share(name).maximum_fraction).max(1e-6);
                partition.capacity = Setting::inferred(Capacity::Percent(0.0));
                partition.maximum = Setting::inferred(Capacity::Percent(percent / of_parent));
            }
            Some(Capacity::Absolute(amount)) => {
                let fraction =
                    amount[MEMORY] as f64 / parent.share(name).guarantee.unwrap_or_default()[MEMORY].max(1) as f64;
                if !gets_capacity(running, id, name, fraction) {
                    partition.capacity = Setting::inferred(Capacity::Absolute(Resources::NONE));
                }
            }
            Some(Capacity::Percent(percent)) if !gets_capacity(running, id, name, percent / 100.0) => {
                partition.capacity = Setting::inferred(Capacity::Percent(0.0));
            }
            _ => {}
        }
    }
}

/// A refresh takes the capacity of empty leaves away. Busy leaves keep theirs, and those without one get it in the
/// order of their applications, as long as the parent has the template's `fraction` left.
fn gets_capacity(running: &Cluster, id: QueueId, partition: &str, fraction: f64) -> bool {
    let has_capacity = |leaf: QueueId| running.queues[leaf].share(partition).guarantee_fraction > 0.0;
    let queue = &running.queues[id];
    if queue.apps() == 0 || has_capacity(id) {
        return queue.apps() > 0;
    }
    let first_app = |leaf: QueueId| running.apps.iter().position(|app| app.queue == leaf).unwrap_or(usize::MAX);
    let own_turn = first_app(id);
    let siblings = queue.parent.map_or(&[][..], |parent| &running.queues[parent].children);
    let busy = siblings.iter().copied().filter(|&leaf| running.queues[leaf].apps() > 0);
    let earlier = busy.filter(|&leaf| has_capacity(leaf) || first_app(leaf) < own_turn).count();
    (earlier + 1) as f64 * fraction <= 1.0 + 1e-4
}

/// Older releases activate applications in the middle of a refresh, when each leaf's limit is the whole cluster.
pub fn am_limit_during_refresh(scenario: &Scenario, leaf: QueueId) -> Option<Resources> {
    let fraction = scenario.cluster.queues[leaf].share(NO_LABEL).am_fraction?;
    let limit = scenario.calculator.scale_up(scenario.total(NO_LABEL), fraction);
    scenario.cluster.rules.activates_during_refresh.then_some(limit)
}

pub fn leaf_limits(scenario: &Scenario, leaf: QueueId, partition: &str) -> LeafLimits {
    let queue = &scenario.cluster.queues[leaf];
    let guarantee = scenario.guarantee(leaf, partition);
    let maximum = scenario.maximum(leaf, partition).each_min(scenario.total(partition));
    let is_uncapped = guarantee.is_none() && scenario.cluster.rules.uncaps_empty_guarantee;
    let user = match queue.user_limit_factor.filter(|_| !is_uncapped) {
        Some(factor) => guarantee.scale(factor.into()).each_min(maximum),
        None => maximum,
    };
    let am = ContainerRequest::new(leaf, "", partition, Resources::NONE);
    LeafLimits { am: queue.share(partition).am_fraction.map(|_| queue_am_limit(scenario, &am)), user: Some(user) }
}

/// The policy leaves a queue alone once it is only a little above its guarantee.
pub fn preemption_bounds(scenario: &Scenario, leaf: QueueId, partition: &str, ideal_mb: i64) -> PreemptionBounds {
    const DEFAULT_IGNORED_OVER_CAPACITY: f64 = 0.1;
    let ignored = scenario.cluster.configuration.settings.ignored_over_capacity.get();
    let tolerated = scenario.guarantee(leaf, partition).scale(1.0 + ignored.unwrap_or(DEFAULT_IGNORED_OVER_CAPACITY));
    PreemptionBounds { claimed_mb: ideal_mb, kept_mb: ideal_mb.max(tolerated[MEMORY]) }
}

pub fn settings_in_effect(cluster: &Cluster, id: QueueId) -> Vec<(String, String)> {
    let queue = &cluster.queues[id];
    let own = &cluster.configuration.queues[id].settings;
    let mut list = SettingList::default();
    for (partition, share) in &queue.shares {
        let prefix = if partition == NO_LABEL { String::new() } else { format!("accessible-node-labels.{partition}.") };
        let written = own.partition(partition);
        if queue.parent.is_some() || partition != NO_LABEL {
            list.add(format!("{prefix}capacity"), written.capacity.value().map_or("0".to_owned(), capacity_text));
        }
        list.add(format!("{prefix}maximum-capacity"), written.maximum.value().map_or("100".to_owned(), capacity_text));
        if let Some(fraction) = share.am_fraction.filter(|_| queue.is_leaf) {
            list.add(format!("{prefix}maximum-am-resource-percent"), number(fraction));
        }
    }
    list.add("state", if queue.stopped { "STOPPED" } else { "RUNNING" });
    list.add_names("accessible-node-labels", &queue.labels);
    list.add_if_known("max-parallel-apps", &own.max_running, queue.max_running);
    if !queue.is_leaf {
        list.add_if_known("priority", &own.priority, Some(queue.priority));
        return list.into_vec();
    }
    list.add("user-limit-factor", number(queue.user_limit_factor.unwrap_or(-1.0)));
    list.add("minimum-user-limit-percent", number(queue.user_limit_percent));
    list.add_if_known("priority", &own.priority, Some(queue.priority));
    list.add_if_known("default-application-priority", &own.default_app_priority, Some(queue.default_app_priority));
    list.add_if_known("default-node-label-expression", &own.default_label, queue.default_label.as_ref());
    list.add_if_known("ordering-policy", &own.policy, Some(if queue.policy == Policy::Fifo { "fifo" } else { "fair" }));
    // Unless it is set, the scheduler derives it from the capacity.
    if matches!(own.max_apps.source(), Some(SettingSource::File | SettingSource::Rest | SettingSource::Store)) {
        list.add_if_known("maximum-applications", &own.max_apps, queue.max_apps);
    }
    if cluster.settings.preemption {
        list.add("disable_preemption", !queue.preemptable);
    }
    if !own.max_allocation.is_unknown() && cluster.settings.maximum.worst == cluster.settings.maximum.best {
        let largest = queue.max_allocation.unwrap_or(cluster.settings.maximum.likely);
        list.add("maximum-allocation-mb", largest[MEMORY]);
        list.add("maximum-allocation-vcores", largest[VCORES]);
    }
    for (user, &weight) in &queue.user_weights {
        list.add(format!("user-settings.{user}.weight"), number(weight));
    }
    list.into_vec()
}

fn capacity_text(capacity: &Capacity) -> String {
    let [memory, vcores] = [MEMORY, VCORES].map(|resource| capacity.entry(resource));
    let text = |entry, percent_sign| match entry {
        CapacityEntry::Percent(percent) => format!("{}{percent_sign}", number(percent as f32)),
        CapacityEntry::Weight(weight) => format!("{}w", number(weight as f32)),
        CapacityEntry::Absolute(amount) => amount.to_string(),
    };
    if memory == vcores && !matches!(memory, CapacityEntry::Absolute(1..)) {
        return text(memory, "");
    }
    format!("[memory={},vcores={}]", text(memory, "%"), text(vcores, "%"))
}
