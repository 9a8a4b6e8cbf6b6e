//! The values that the search tries for each setting, and how the chosen value is written.

use std::ops::RangeInclusive;

use yarn_model::{Cluster, NO_LABEL, ROOT};

use super::fix::Property;
use crate::config_change::{ConfigChange, Subject, max_allocation_name, raised_maximum};
use crate::registry::{rules_of, scheduler_of};
use crate::running_apps;

/// Returns the values to try, from the smallest change to the largest. Returns `None` if the setting cannot be raised.
pub fn candidates(change: &ConfigChange, cluster: &Cluster, subject: &Subject) -> Option<RangeInclusive<u64>> {
    let queues = &cluster.queues;
    // The first whole number of units above the current value.
    let next = |current: f32, units: f32| (current * units + 1.001) as u64;
    let all_apps = queues.iter().map(|queue| queue.apps()).sum::<u64>().max(cluster.apps.len() as u64);
    let values = match *change {
        ConfigChange::UserLimitFactor(id) => next(queues[id].user_limit_factor?, 10.0)..=10_000,
        ConfigChange::UserLimitPercent(id) => next(queues[id].user_limit_percent, 1.0)..=100,
        ConfigChange::MaxPercent { queue, ref partition } => {
            let own = queues[queue].share(partition).maximum_fraction;
            let of_parent = queues[queues[queue].parent?].share(partition).maximum_fraction;
            if own <= 0.0 || of_parent <= 0.0 {
                return None;
            }
            next(own / of_parent, 100.0)..=100
        }
        ConfigChange::MaxAmount { queue, .. } => {
            let total = cluster.total(NO_LABEL);
            let maximum = queues[queue].share(NO_LABEL).maximum?;
            if queue == ROOT || maximum.each_max(total) == maximum {
                return None;
            }
            let containers = total.zip(subject.size, |total, size| if size > 0 { total / size } else { 0 });
            1..=containers.values().iter().copied().max().unwrap_or(0) as u64
        }
        ConfigChange::AmPercent { queue, ref partition } => {
            next(queues[queue].share(partition).am_fraction.unwrap_or(0.0).min(1.0), 100.0)..=100
        }
        ConfigChange::AmShare(id) => {
            next(queues[id].fair.am_share.map_or(0.0, |share| share.worst).min(1.0), 100.0)..=100
        }
        ConfigChange::MaxRunning(id) => {
            queues[id].max_running? + 1..=running_apps::runnable(cluster, id) + all_apps + 1
        }
        ConfigChange::UserMaxRunning => {
            let running = running_apps::running_apps_of(scheduler_of(cluster.scheduler), cluster, subject.user);
            running.max(1)..=running + all_apps + 1
        }
        ConfigChange::MaxApps(Some(id)) => queues[id].max_apps? + 1..=1_000_000,
        ConfigChange::MaxApps(None) => cluster.settings.max_apps? + 1..=1_000_000,
        ConfigChange::AmShareOff(_) | ConfigChange::Start(_) | ConfigChange::MaxAllocation { .. } => 0..=0,
    };
    if values.is_empty() { None } else { Some(values) }
}

/// Returns the property that makes the change. Returns `None` if the scheduler has no such setting.
pub fn property(change: &ConfigChange, value: u64, cluster: &Cluster, subject: &Subject) -> Option<Property> {
    let rules = rules_of(cluster.scheduler);
    let value = match *change {
        ConfigChange::UserLimitFactor(_) => (value as f64 / 10.0).to_string(),
        ConfigChange::AmPercent { .. } | ConfigChange::AmShare(_) => (value as f64 / 100.0).to_string(),
        ConfigChange::AmShareOff(_) => "-1.0".to_owned(),
        ConfigChange::Start(_) => "RUNNING".to_owned(),
        ConfigChange::MaxAllocation { amount, .. } => amount.to_string(),
        ConfigChange::MaxAmount { queue, ceiling } => {
            rules.format_amount(&cluster.types, raised_maximum(cluster, subject, queue, ceiling, value))
        }
        ConfigChange::UserLimitPercent(_)
        | ConfigChange::MaxPercent { .. }
        | ConfigChange::MaxRunning(_)
        | ConfigChange::UserMaxRunning
        | ConfigChange::MaxApps(_) => value.to_string(),
    };
    if let ConfigChange::MaxAllocation { queue: None, resource, .. } = *change {
        let property = format!("yarn.scheduler.{}", max_allocation_name(resource));
        return Some(Property { file: "yarn-site.xml", property, value });
    }
    let file = scheduler_of(cluster.scheduler).config_file()?;
    Some(Property { file, property: rules.property_name(cluster, subject, change)?, value })
}
