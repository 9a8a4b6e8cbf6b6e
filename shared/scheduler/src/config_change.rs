//! The settings that a fix may change.
//!
//! The search for fixes works with whole numbers, so each change has a `value` in a unit of its own.

use yarn_model::{Capacity, Cluster, Configuration, Estimate, MEMORY, NO_LABEL, QueueId, Resources, Setting, VCORES};

use super::limit::{Figures, Limit, LimitId};

/// The job or application that a fix is for.
pub struct Subject<'a> {
    pub user: &'a str,
    pub leaf: Option<QueueId>,
    /// The largest container that it requests.
    pub size: Resources,
}

#[derive(Clone, Debug, PartialEq)]
pub enum ConfigChange {
    /// `user-limit-factor`, in tenths.
    UserLimitFactor(QueueId),
    /// `minimum-user-limit-percent`.
    UserLimitPercent(QueueId),
    /// `maximum-capacity`, in percent of the parent's maximum.
    MaxPercent { queue: QueueId, partition: String },
    /// A maximum that is written as an amount. The value is how many more of the subject's containers it allows.
    MaxAmount { queue: QueueId, ceiling: Resources },
    /// `maximum-am-resource-percent`, in hundredths.
    AmPercent { queue: QueueId, partition: String },
    /// `maxAMShare`, in hundredths.
    AmShare(QueueId),
    /// A `maxAMShare` of -1.
    AmShareOff(QueueId),
    /// A queue's limit on running applications.
    MaxRunning(QueueId),
    /// The user's limit on running applications.
    UserMaxRunning,
    /// `maximum-applications` of a queue, or of the cluster.
    MaxApps(Option<QueueId>),
    /// The state RUNNING.
    Start(QueueId),
    /// The maximum allocation of one resource, for a queue or for the cluster.
    MaxAllocation { queue: Option<QueueId>, resource: usize, amount: i64 },
}

impl ConfigChange {
    /// Returns the change that lifts a maximum allocation, if `refreshQueues` can apply one. `leaf` is the queue whose
    /// own maximum allocation may be changed.
    pub fn for_max_allocation(cluster: &Cluster, limit: &Limit, leaf: Option<QueueId>) -> Option<Self> {
        let Figures { resource: Some(resource), needed: Some(needed), .. } = limit.figures() else { return None };
        if limit.id != LimitId::REQUEST_OVER_MAXIMUM || resource > VCORES || limit.exceeds_largest_node() {
            return None;
        }
        let step = cluster.settings.minimum.likely[resource].max(1);
        let amount = (needed + step - 1) / step * step;
        let of_cluster = cluster.settings.maximum;
        if leaf.is_some() && needed <= of_cluster.worst[resource] {
            return Some(Self::MaxAllocation { queue: leaf, resource, amount });
        }
        let can_refresh = cluster.rules.refreshes_max_allocation && needed > of_cluster.best[resource];
        can_refresh.then_some(Self::MaxAllocation { queue: None, resource, amount })
    }

    /// Sets the setting to `value` in a copy of the cluster's configuration.
    pub fn set_in(&self, configuration: &mut Configuration, cluster: &Cluster, subject: &Subject, value: u64) {
        let queues = &mut configuration.queues;
        let hundredths = value as f32 / 100.0;
        match *self {
            Self::UserLimitFactor(id) => queues[id].settings.user_limit_factor = Setting::changed(value as f32 / 10.0),
            Self::UserLimitPercent(id) => queues[id].settings.user_limit_percent = Setting::changed(value as f32),
            Self::MaxPercent { queue, ref partition } => {
                queues[queue].settings.partition_mut(partition).maximum =
                    Setting::changed(Capacity::Percent(value as f64));
            }
            Self::MaxAmount { queue, ceiling } => {
                let amount = raised_maximum(cluster, subject, queue, ceiling, value);
                queues[queue].settings.partition_mut(NO_LABEL).maximum = Setting::changed(Capacity::Absolute(amount));
            }
            Self::AmPercent { queue, ref partition } => {
                queues[queue].settings.partition_mut(partition).am_fraction = Setting::changed(hundredths);
            }
            Self::AmShare(id) => queues[id].settings.am_share = Setting::changed(Estimate::exact(hundredths)),
            Self::AmShareOff(id) => queues[id].settings.am_share = Setting::changed(Estimate::exact(f32::INFINITY)),
            Self::MaxRunning(id) => queues[id].settings.max_running = Setting::changed(Some(value)),
            Self::UserMaxRunning => {
                configuration.settings.user_max_running.insert(subject.user.to_owned(), Setting::changed(value));
            }
            Self::MaxApps(Some(id)) => queues[id].settings.max_apps = Setting::changed(Some(value)),
            Self::MaxApps(None) => configuration.settings.max_apps = Setting::changed(value),
            Self::Start(id) => queues[id].settings.stopped = Setting::changed(false),
            Self::MaxAllocation { queue: Some(id), resource, amount } => {
                let setting = &mut queues[id].settings.max_allocation;
                *setting = Setting::changed(setting.get().unwrap_or(Resources::UNLIMITED).with(resource, amount));
            }
            Self::MaxAllocation { queue: None, resource, amount } => {
                let setting = &mut configuration.settings.maximum_allocation;
                let old = setting.get().unwrap_or_default().likely;
                *setting = Setting::changed(Estimate::exact(old.with(resource, amount)));
            }
        }
    }
}

/// Returns a queue's maximum, raised so that `containers` more containers fit. No resource is lowered.
pub fn raised_maximum(
    cluster: &Cluster,
    subject: &Subject,
    queue: QueueId,
    ceiling: Resources,
    containers: u64,
) -> Resources {
    let share = cluster.queues[queue].share(NO_LABEL);
    let needed = share.used + subject.size.times(containers);
    needed.each_min(ceiling).each_max(share.maximum.unwrap_or(Resources::UNLIMITED))
}

/// Returns the last part of the name of a maximum allocation property.
pub fn max_allocation_name(resource: usize) -> &'static str {
    if resource == MEMORY { "maximum-allocation-mb" } else { "maximum-allocation-vcores" }
}
