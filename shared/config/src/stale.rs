//! Compares a scheduler's file with the running cluster, in every value that the REST API also shows.

use std::sync::Arc;

use yarn_model::{
    Acl, Cluster, Configuration, Load, MEMORY, Queue, QueueConfiguration, QueueSettings, Resources, Share, VCORES,
};
use yarn_scheduler::resolve;

/// A setting that the file and the cluster disagree on.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Difference {
    Guarantee,
    Maximum,
    AmPercent,
    State,
    Acl,
    Labels,
    DefaultLabel,
    MaxAllocation,
    Preemption,
    Priority,
    AppPriority,
    Policy,
    MaxApps,
    MaxRunning,
    UserLimitPercent,
    UserLimitFactor,
    UserWeight,
}

/// Returns the path of the first queue that differs, and how. `merge_file` fills in the unknown settings from the file.
///
/// Both sides are resolved by the same code, so defaults, inheritance and rounding cannot cause a difference.
pub fn first_difference(
    running: &Cluster,
    is_declared: impl Fn(&QueueConfiguration) -> bool,
    merge_file: impl Fn(&mut Configuration),
) -> Option<(String, Difference)> {
    let from_rest = Configuration::clone(&running.configuration);
    let declared: Vec<_> = (0..from_rest.queues.len()).filter(|&id| is_declared(&from_rest.queues[id])).collect();
    let mut from_file = from_rest.clone();
    for &id in &declared {
        from_file.queues[id].settings = QueueSettings::default();
    }
    let [shown, written] = [from_rest, from_file].map(|mut configuration| {
        merge_file(&mut configuration);
        resolve(Arc::new(configuration), running.nodes(), Load::default())
    });
    declared.into_iter().find_map(|id| {
        let queue = &shown.queues[id];
        Some((queue.path.clone(), difference(&shown, queue, &written.queues[id])?))
    })
}

fn difference(cluster: &Cluster, shown: &Queue, written: &Queue) -> Option<Difference> {
    let in_any_partition = |differs: fn(&Share, &Share) -> bool| {
        shown.shares.iter().any(|(partition, share)| differs(share, written.share(partition)))
    };
    let is_leaf = shown.is_leaf;
    let weights_differ = shown.user_weights.iter().any(|(user, &weight)| weight != written.user_weight(user));
    let differences = [
        (Difference::Guarantee, in_any_partition(guarantees_differ)),
        (Difference::Maximum, in_any_partition(maximums_differ)),
        (Difference::AmPercent, is_leaf && in_any_partition(am_percents_differ)),
        (Difference::State, shown.stopped != written.stopped),
        (Difference::Acl, shown.acl.as_ref().map(members) != written.acl.as_ref().map(members)),
        (
            Difference::Labels,
            cluster.labels.iter().any(|label| shown.may_use(&label.name) != written.may_use(&label.name)),
        ),
        (Difference::DefaultLabel, is_leaf && shown.default_label != written.default_label),
        (Difference::MaxAllocation, is_leaf && max_allocations_differ(cluster, shown, written)),
        (Difference::Preemption, is_leaf && cluster.settings.preemption && shown.preemptable != written.preemptable),
        (Difference::Priority, shown.priority != written.priority),
        (Difference::AppPriority, is_leaf && shown.default_app_priority != written.default_app_priority),
        (Difference::Policy, is_leaf && shown.policy != written.policy),
        (Difference::MaxRunning, shown.max_running != written.max_running),
        (Difference::UserLimitPercent, is_leaf && shown.user_limit_percent != written.user_limit_percent),
        (Difference::UserLimitFactor, is_leaf && shown.user_limit_factor != written.user_limit_factor),
        (Difference::UserWeight, weights_differ),
        (Difference::MaxApps, is_leaf && max_apps_differ(shown, written)),
    ];
    differences.into_iter().find(|&(_, differs)| differs).map(|(difference, _)| difference)
}

fn guarantees_differ(shown: &Share, written: &Share) -> bool {
    fractions_differ(shown.guarantee_fraction, written.guarantee_fraction)
        || amounts_differ(shown.guarantee, written.guarantee)
}

fn maximums_differ(shown: &Share, written: &Share) -> bool {
    fractions_differ(shown.maximum_fraction, written.maximum_fraction) || amounts_differ(shown.maximum, written.maximum)
}

fn am_percents_differ(shown: &Share, written: &Share) -> bool {
    shown.am_fraction.zip(written.am_fraction).is_some_and(|(shown, written)| fractions_differ(shown, written))
}

/// The reply has passed through single precision.
fn fractions_differ(shown: f32, written: f32) -> bool {
    (shown - written).abs() > 1e-4
}

fn amounts_differ(shown: Option<Resources>, written: Option<Resources>) -> bool {
    let Some((shown, written)) = shown.zip(written) else { return false };
    let differs = |resource: usize| (shown[resource] - written[resource]).abs() > 1 + shown[resource] / 10_000;
    differs(MEMORY) || differs(VCORES)
}

/// The reply may be capped by the largest node, and the cluster's maximum may be only an estimate.
fn max_allocations_differ(cluster: &Cluster, shown: &Queue, written: &Queue) -> bool {
    let of_cluster = cluster.settings.maximum;
    let largest_node = cluster.node_groups.iter().map(|group| group.total).reduce(Resources::each_max);
    let Some(largest_node) = largest_node else { return false };
    let in_effect = |queue: &Queue| Some(queue.max_allocation.unwrap_or(of_cluster.likely).each_min(largest_node));
    of_cluster.worst == of_cluster.best && amounts_differ(in_effect(shown), in_effect(written))
}

/// The scheduler derives the limit from a fraction that changes with the nodes, and does not always update it.
fn max_apps_differ(shown: &Queue, written: &Queue) -> bool {
    let Some((shown, written)) = shown.max_apps.zip(written.max_apps) else { return false };
    shown > 0 && written > 0 && shown.abs_diff(written) > 1 + shown / 100
}

/// Returns who is admitted, in a form that does not depend on the order of the names.
fn members(acl: &Acl) -> Option<[std::collections::BTreeSet<&String>; 2]> {
    (!acl.everyone).then(|| [acl.users.iter().collect(), acl.groups.iter().collect()])
}
