//! The settings of one queue, for any scheduler.

use std::collections::BTreeMap;

use super::acl::Acl;
use super::capacity::Capacity;
use super::estimate::Estimate;
use super::partition::of_partition;
use super::queue::{Origin, Policy, QueueId};
use super::resources::Resources;
use super::setting::Setting;

/// A queue's place in the tree, and its settings.
#[derive(Clone, Debug, Default)]
pub struct QueueConfiguration {
    pub path: String,
    /// A position in `Configuration::queues`.
    pub parent: Option<QueueId>,
    pub is_leaf: bool,
    pub origin: Origin,
    pub settings: QueueSettings,
    pub auto_creation: Option<Box<AutoCreationSettings>>,
}

/// How a parent queue creates child queues on first use.
#[derive(Clone, Debug, Default)]
pub struct AutoCreationSettings {
    /// Whether it is a managed parent, which creates only leaves, and only for applications that a mapping sends there.
    pub managed: bool,
    pub max_children: Setting<u64>,
    /// `maximum-queue-depth`.
    pub max_depth: Setting<usize>,
    /// The settings of a new child queue. `None` if they cannot be read.
    pub template: Option<QueueSettings>,
}

/// The settings of a queue, of a template for queues, or the defaults for all queues.
#[derive(Clone, Debug, Default)]
pub struct QueueSettings {
    pub partitions: BTreeMap<String, PartitionSettings>,
    pub stopped: Setting<bool>,
    pub acl: Setting<Acl>,
    /// `accessible-node-labels`.
    pub labels: Setting<Vec<String>>,
    /// `default-node-label-expression`. The empty string is the default partition.
    pub default_label: Setting<String>,
    /// The largest container. A resource that is `UNLIMITED` here is inherited.
    pub max_allocation: Setting<Resources>,
    pub preemptable: Setting<bool>,
    pub priority: Setting<i64>,
    /// `default-application-priority`.
    pub default_app_priority: Setting<i64>,
    pub policy: Setting<Policy>,
    /// `maximum-applications`. `None` is no limit.
    pub max_apps: Setting<Option<u64>>,
    /// `max-parallel-apps` or `maxRunningApps`. `None` is no limit.
    pub max_running: Setting<Option<u64>>,

    /// `minimum-user-limit-percent`.
    pub user_limit_percent: Setting<f32>,
    /// `user-limit-factor`. -1 is no limit.
    pub user_limit_factor: Setting<f32>,
    pub user_weights: BTreeMap<String, Setting<f32>>,
    /// `allow-zero-capacity-sum`.
    pub allows_zero_sum: Setting<bool>,

    /// The Fair Scheduler's `weight`.
    pub weight: Setting<Estimate<f64>>,
    /// The Fair Scheduler's `maxAMShare`. It is infinite if the check is turned off.
    pub am_share: Setting<Estimate<f32>>,
    /// Whether one of the Fair Scheduler's preemption timeouts is set.
    pub has_preemption_timeout: Setting<bool>,
    /// Whether `fairSharePreemptionTimeout` is set, and whether `minSharePreemptionTimeout` is.
    pub has_fair_share_timeout: Setting<bool>,
    pub has_min_share_timeout: Setting<bool>,
    /// `fairSharePreemptionThreshold`.
    pub preemption_threshold: Setting<f32>,
}

/// A queue's settings for one partition.
#[derive(Clone, Debug, Default)]
pub struct PartitionSettings {
    /// `capacity` or `minResources`.
    pub capacity: Setting<Capacity>,
    /// `maximum-capacity` or `maxResources`.
    pub maximum: Setting<Capacity>,
    /// `maximum-am-resource-percent`, which is a fraction in spite of its name.
    pub am_fraction: Setting<f32>,
}

static UNKNOWN_PARTITION: PartitionSettings =
    PartitionSettings { capacity: Setting::Unknown, maximum: Setting::Unknown, am_fraction: Setting::Unknown };

impl QueueSettings {
    pub fn partition(&self, partition: &str) -> &PartitionSettings {
        of_partition(&self.partitions, partition).unwrap_or(&UNKNOWN_PARTITION)
    }

    pub fn partition_mut(&mut self, partition: &str) -> &mut PartitionSettings {
        self.partitions.entry(partition.to_owned()).or_default()
    }

    /// Takes every setting that is unknown from a less trusted source. If these settings already list the queue's
    /// partitions, the other source cannot add one.
    pub fn fill_from(&mut self, other: Self) {
        let has_partitions = !self.partitions.is_empty();
        for (name, partition) in other.partitions {
            if has_partitions && !self.partitions.contains_key(&name) {
                continue;
            }
            let own = self.partitions.entry(name).or_default();
            own.capacity.fill_from(partition.capacity);
            own.maximum.fill_from(partition.maximum);
            own.am_fraction.fill_from(partition.am_fraction);
        }
        for (user, weight) in other.user_weights {
            self.user_weights.entry(user).or_default().fill_from(weight);
        }
        self.stopped.fill_from(other.stopped);
        self.acl.fill_from(other.acl);
        self.labels.fill_from(other.labels);
        self.default_label.fill_from(other.default_label);
        self.max_allocation.fill_from(other.max_allocation);
        self.preemptable.fill_from(other.preemptable);
        self.priority.fill_from(other.priority);
        self.default_app_priority.fill_from(other.default_app_priority);
        self.allows_zero_sum.fill_from(other.allows_zero_sum);
        self.policy.fill_from(other.policy);
        self.max_apps.fill_from(other.max_apps);
        self.max_running.fill_from(other.max_running);
        self.user_limit_percent.fill_from(other.user_limit_percent);
        self.user_limit_factor.fill_from(other.user_limit_factor);
        self.weight.fill_from(other.weight);
        self.am_share.fill_from(other.am_share);
        self.has_preemption_timeout.fill_from(other.has_preemption_timeout);
        self.has_fair_share_timeout.fill_from(other.has_fair_share_timeout);
        self.has_min_share_timeout.fill_from(other.has_min_share_timeout);
        self.preemption_threshold.fill_from(other.preemption_threshold);
    }
}
