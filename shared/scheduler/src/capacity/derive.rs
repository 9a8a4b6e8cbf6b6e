//! Derives the Capacity Scheduler's settings in effect: defaults, inheritance and the limits on applications.

use std::collections::BTreeMap;

use yarn_model::{
    Calculator, CalculatorSource, Cluster, Configuration, Enforcement, NO_LABEL, Policy, Queue, QueueId, QueueSettings,
    Resources, Setting, SettingSource, Settings,
};

use super::capacities;
use super::queue_am_limit::DEFAULT_AM_PERCENT;
use crate::configuration_rules::{acl_enforcement, max_allocation};

const DEFAULT_MAX_APPS: u64 = 10_000;
const DEFAULT_MAX_CREATED_QUEUES: u64 = 1000;

pub fn derive(configuration: &Configuration, totals: &BTreeMap<String, Resources>, cluster: &mut Cluster) {
    derive_cluster_settings(configuration, &mut cluster.settings);
    capacities::derive(configuration, totals, cluster);
    for id in 0..cluster.queues.len() {
        let (earlier, later) = cluster.queues.split_at_mut(id);
        let queue = &mut later[0];
        let parent = queue.parent.map(|parent| &earlier[parent]);
        inherit_settings(configuration, &cluster.settings, id, queue, parent);
        derive_leaf_settings(configuration, &configuration.queues[id].settings, queue);
        if queue.is_leaf {
            queue.max_apps = max_apps(configuration, id, queue, cluster.settings.max_apps);
            queue.max_apps_per_user = queue.max_apps.map(|limit| max_apps_per_user(queue, limit));
        }
    }
}

fn derive_cluster_settings(configuration: &Configuration, resolved: &mut Settings) {
    let settings = &configuration.settings;
    let source = match settings.calculator.source() {
        Some(SettingSource::Flag) => CalculatorSource::Flag,
        Some(SettingSource::Inferred) => CalculatorSource::Inferred,
        _ => CalculatorSource::File,
    };
    resolved.calculator = settings.calculator.known_or_default(Calculator::Memory).map(|kind| (kind, source));
    resolved.max_apps = settings.max_apps.known_or_default(DEFAULT_MAX_APPS);
    resolved.keeps_reservations = settings.continues_looking.get() == Some(false);

    resolved.acls = acl_enforcement(settings);
    if configuration.rules.acls_have_a_switch && !settings.acls_enabled.is_on() {
        let is_in_doubt =
            matches!(settings.acls_enabled, Setting::Unknown | Setting::Set(_, SettingSource::ClientFile));
        if !is_in_doubt {
            resolved.acls = Enforcement::Off;
        } else if resolved.acls == Enforcement::On {
            resolved.acls = Enforcement::Unknown;
        }
    }
}

/// Sets the settings that depend on the parent queue.
fn inherit_settings(
    configuration: &Configuration,
    cluster_settings: &Settings,
    id: QueueId,
    queue: &mut Queue,
    parent: Option<&Queue>,
) {
    let own = &configuration.queues[id].settings;
    let inherited_stopped = configuration.rules.inherits_stopped_state && parent.is_some_and(|parent| parent.stopped);
    queue.stopped = own.stopped.get().unwrap_or(inherited_stopped);
    let inherited_preemptable = parent.map_or(cluster_settings.preemption, |parent| parent.preemptable);
    queue.preemptable = own.preemptable.get().unwrap_or(inherited_preemptable);

    queue.labels = match parent {
        Some(parent) => own.labels.value().unwrap_or(&parent.labels).clone(),
        None => vec!["*".to_owned()],
    };
    queue.default_label = match (own.default_label.value(), parent) {
        (Some(label), _) if !label.is_empty() => Some(label.clone()),
        (None, Some(parent)) if parent.labels.iter().all(|label| queue.labels.contains(label)) => {
            parent.default_label.clone()
        }
        _ => None,
    };

    let mut inherited_allocation = None;
    if configuration.rules.inherits_max_allocation {
        inherited_allocation = parent.and_then(|parent| parent.max_allocation);
    }
    queue.max_allocation = max_allocation(&own.max_allocation, inherited_allocation, cluster_settings.maximum.likely);

    // Priorities count only below a parent that orders its children by them.
    if parent.is_some_and(|parent| parent.policy == Policy::Fair) {
        queue.priority = own.priority.get().unwrap_or(0);
    }
    queue.policy = match own.policy.get() {
        Some(policy) => policy,
        None if !queue.is_leaf => parent.map(|parent| parent.policy).unwrap_or_default(),
        None => Policy::Fifo,
    };

    queue.user_weights = parent.map(|parent| parent.user_weights.clone()).unwrap_or_default();
    for (user, weight) in &own.user_weights {
        if let Some(weight) = weight.get() {
            queue.user_weights.insert(user.clone(), weight);
        }
    }
    if let Some(creation) = &mut queue.auto_creation {
        creation.max_children.get_or_insert(DEFAULT_MAX_CREATED_QUEUES);
    }
}

/// Sets the settings that fall back to a default for the whole scheduler.
fn derive_leaf_settings(configuration: &Configuration, own: &QueueSettings, queue: &mut Queue) {
    let defaults = &configuration.queue_defaults;
    queue.default_app_priority = own.default_app_priority.get().unwrap_or(0);
    queue.user_limit_percent = own.user_limit_percent.or(&defaults.user_limit_percent).get().unwrap_or(100.0);
    let factor = own.user_limit_factor.or(&defaults.user_limit_factor).get().unwrap_or(1.0);
    queue.user_limit_factor = (factor >= 0.0).then_some(factor);
    if configuration.rules.limits_running_apps {
        queue.max_running = own.max_running.or(&defaults.max_running).get().flatten();
    }
    let of_queue = own.partition(NO_LABEL).am_fraction.or(&defaults.partition(NO_LABEL).am_fraction);
    for (partition, share) in &mut queue.shares {
        share.am_fraction = own.partition(partition).am_fraction.or(of_queue).known_or_default(DEFAULT_AM_PERCENT);
    }
}

/// Unless it is set, a leaf's `maximum-applications` is its guaranteed part of the cluster's.
fn max_apps(configuration: &Configuration, id: QueueId, queue: &Queue, of_cluster: Option<u64>) -> Option<u64> {
    let own = &configuration.queues[id].settings;
    match own.max_apps {
        Setting::Set(limit, _) => return limit,
        Setting::Unknown => return None,
        Setting::Default => {}
    }
    let mut base = of_cluster?;
    if let Some(per_queue) = configuration.queue_defaults.max_apps.get().flatten() {
        base = base.min(per_queue);
        if !capacities::is_absolute(own) {
            return Some(base);
        }
    }
    let mut fraction = queue.share(NO_LABEL).guarantee_fraction;
    if configuration.rules.max_apps_from_any_partition {
        fraction = queue.shares.values().map(|share| share.guarantee_fraction).fold(fraction, f32::max);
    }
    Some((base as f32 * fraction) as u64)
}

fn max_apps_per_user(queue: &Queue, max_apps: u64) -> u64 {
    let Some(factor) = queue.user_limit_factor else { return max_apps };
    let limit = (max_apps as f32 * (queue.user_limit_percent / 100.0) * factor) as u64;
    limit.min(max_apps)
}
