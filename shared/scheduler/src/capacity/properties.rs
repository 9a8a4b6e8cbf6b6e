//! Which of the Capacity Scheduler's properties lift which limit, and their names.

use yarn_model::{Capacity, Cluster, NO_LABEL, Origin, QueueId};

use crate::config_change::{ConfigChange, Subject, max_allocation_name};
use crate::limit::{Limit, LimitId};

pub fn changes_for(cluster: &Cluster, subject: &Subject, limit: &Limit) -> Vec<ConfigChange> {
    if limit.is_hidden() {
        return Vec::new();
    }
    if let Some(change) = ConfigChange::for_max_allocation(cluster, limit, subject.leaf) {
        return vec![change];
    }
    if limit.id == LimitId::USER_MAX_RUNNING {
        return vec![ConfigChange::UserMaxRunning];
    }
    if limit.id == LimitId::QUEUE_MAX_APPLICATIONS && limit.queue.is_none() {
        return vec![ConfigChange::MaxApps(None)];
    }
    let Some(queue) = limit.queue.as_deref().and_then(|path| cluster.queue_at(path)) else { return Vec::new() };
    // A created queue follows a template, which all its siblings share.
    if cluster.queues[queue].origin != Origin::Configured {
        return Vec::new();
    }
    let maximum = |queue| maximum_change(cluster, queue, &limit.partition);
    let am_percent = ConfigChange::AmPercent { queue, partition: limit.partition.clone() };
    match limit.id {
        LimitId::USER_LIMIT => {
            vec![ConfigChange::UserLimitFactor(queue), ConfigChange::UserLimitPercent(queue), maximum(queue)]
        }
        LimitId::QUEUE_MAX_CAPACITY => cluster.path_to_root(queue).map(maximum).collect(),
        LimitId::QUEUE_AM_LIMIT => vec![am_percent],
        LimitId::USER_AM_LIMIT => vec![am_percent, ConfigChange::UserLimitFactor(queue)],
        // A limit whose value is hidden may belong to any ancestor or to the user, so raising one proves nothing.
        LimitId::QUEUE_MAX_RUNNING if limit.figures().limit.is_some() => vec![ConfigChange::MaxRunning(queue)],
        LimitId::QUEUE_MAX_APPLICATIONS => vec![ConfigChange::MaxApps(Some(queue))],
        LimitId::QUEUE_STOPPED => vec![ConfigChange::Start(queue)],
        _ => Vec::new(),
    }
}

/// Returns the change that raises a maximum in the form in which it is configured.
fn maximum_change(cluster: &Cluster, queue: QueueId, partition: &str) -> ConfigChange {
    let configured = cluster.configuration.queues[queue].settings.partition(partition).maximum.value();
    if partition != NO_LABEL || !matches!(configured, Some(Capacity::Absolute(_))) {
        return ConfigChange::MaxPercent { queue, partition: partition.to_owned() };
    }
    let of_parent = cluster.queues[queue].parent.and_then(|parent| cluster.queues[parent].share(NO_LABEL).maximum);
    ConfigChange::MaxAmount { queue, ceiling: of_parent.unwrap_or_else(|| cluster.total(NO_LABEL)) }
}

pub fn property_name(cluster: &Cluster, subject: &Subject, change: &ConfigChange) -> Option<String> {
    let of_partition = |queue: &QueueId, partition: &str, name: &str| {
        let path = &cluster.queues[*queue].path;
        match partition {
            NO_LABEL => format!("{path}.{name}"),
            label => format!("{path}.accessible-node-labels.{label}.{name}"),
        }
    };
    let of_queue = |queue: &QueueId, name: &str| of_partition(queue, NO_LABEL, name);
    let name = match change {
        ConfigChange::UserLimitFactor(queue) => of_queue(queue, "user-limit-factor"),
        ConfigChange::UserLimitPercent(queue) => of_queue(queue, "minimum-user-limit-percent"),
        ConfigChange::MaxPercent { queue, partition } => of_partition(queue, partition, "maximum-capacity"),
        ConfigChange::MaxAmount { queue, .. } => of_queue(queue, "maximum-capacity"),
        ConfigChange::AmPercent { queue, partition } => of_partition(queue, partition, "maximum-am-resource-percent"),
        ConfigChange::MaxRunning(queue) => of_queue(queue, "max-parallel-apps"),
        ConfigChange::UserMaxRunning => format!("user.{}.max-parallel-apps", subject.user),
        ConfigChange::MaxApps(Some(queue)) => of_queue(queue, "maximum-applications"),
        ConfigChange::MaxApps(None) => "maximum-applications".to_owned(),
        ConfigChange::Start(queue) => of_queue(queue, "state"),
        ConfigChange::MaxAllocation { queue, resource, .. } => {
            of_queue(queue.as_ref()?, max_allocation_name(*resource))
        }
        ConfigChange::AmShare(_) | ConfigChange::AmShareOff(_) => return None,
    };
    Some(format!("yarn.scheduler.capacity.{name}"))
}
