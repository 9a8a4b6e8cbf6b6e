//! A resolved queue of any scheduler: the settings in effect, the limits derived from them, and its usage.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use super::acl::Acl;
use super::estimate::Estimate;
use super::partition::of_partition;
use super::resources::Resources;

/// A position in `Cluster::queues`. Parents come before their children.
pub type QueueId = usize;
pub const ROOT: QueueId = 0;

#[derive(Clone, Debug, Default)]
pub struct Queue {
    pub path: String,
    pub parent: Option<QueueId>,
    pub children: Vec<QueueId>,
    pub is_leaf: bool,
    pub stopped: bool,
    /// `None` if it is not known.
    pub acl: Option<Acl>,
    pub origin: Origin,
    /// The node labels that it may use. `*` stands for all labels.
    pub labels: Vec<String>,
    pub default_label: Option<String>,
    /// By partition.
    pub shares: BTreeMap<String, Share>,
    /// The largest container. `None` if only the cluster's maximum allocation is known to apply.
    pub max_allocation: Option<Resources>,
    pub preemptable: bool,
    /// Among siblings, the queue with the higher priority is served first.
    pub priority: i64,
    /// The priority of an application that sets none.
    pub default_app_priority: i64,
    /// How the queue orders its applications or its child queues.
    pub policy: Policy,
    pub auto_creation: Option<AutoCreation>,

    /// The applications that have passed the AM limit. Only leaves count applications.
    pub active_apps: u64,
    /// The applications that wait for their AM.
    pub pending_apps: u64,
    /// The applications that are known to wait because of a limit on running applications.
    pub held_apps: u64,
    pub max_apps: Option<u64>,
    pub max_apps_per_user: Option<u64>,
    pub max_running: Option<u64>,

    pub users: Vec<QueueUser>,
    /// The configured weights, which also cover users who have no application now.
    pub user_weights: BTreeMap<String, f32>,
    pub user_limit_percent: f32,
    /// `None` is no limit, which is configured as -1.
    pub user_limit_factor: Option<f32>,
    pub fair: FairQueue,
}

/// How a queue came to exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Origin {
    #[default]
    Configured,
    /// It was created on first use.
    Dynamic,
    /// It was created on first use under a managed parent, and accepts only applications that a mapping sends there.
    Mapped,
    /// It does not exist yet, and the job would create it. `settings_known` is false if its template is hidden.
    Planned { settings_known: bool },
}

/// An ordering policy or scheduling policy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Policy {
    #[default]
    Fifo,
    /// By memory in use. On a parent queue of the Capacity Scheduler it stands for `priority-utilization`.
    Fair,
    /// By dominant resource.
    Drf,
}

/// A queue's limits and usage in one partition.
#[derive(Clone, Debug, Default)]
pub struct Share {
    /// The fractions of the partition's total. They are single precision because the scheduler's are.
    pub guarantee_fraction: f32,
    pub maximum_fraction: f32,
    /// The amounts. They are `None` on releases that compute them from the fractions each time.
    pub guarantee: Option<Resources>,
    pub maximum: Option<Resources>,
    /// `maximum-am-resource-percent`. `None` if it is not known.
    pub am_fraction: Option<f32>,

    /// Under the Capacity Scheduler this includes `reserved`.
    pub used: Resources,
    pub reserved: Resources,
    pub pending: Resources,
    pub am_used: Resources,
    /// The AM limit that the scheduler last computed, which may be out of date. If it is `None`, the limit follows
    /// from the settings.
    pub am_limit: Option<Resources>,
    /// The AM limit per user, on releases that report one for all users.
    pub user_am_limit: Option<Resources>,
}

#[derive(Clone, Debug, Default)]
pub struct QueueUser {
    pub name: String,
    pub weight: f32,
    /// Whether the user has an activated application that still requests containers. Hadoop calls this an active user.
    pub asking: bool,
    pub active_apps: u64,
    pub pending_apps: u64,
    /// By partition.
    pub used: BTreeMap<String, Resources>,
    pub am_used: BTreeMap<String, Resources>,
}

/// The parts of a queue that only the Fair Scheduler has.
#[derive(Clone, Debug, Default)]
pub struct FairQueue {
    /// The steady fair share: its share if every queue had applications.
    pub steady_share: Resources,
    /// The instantaneous fair share, as last reported. `None` if it has to be computed again.
    pub share: Option<Resources>,
    pub weight: Option<Estimate<f64>>,
    /// `maxAMShare`. It is infinite if the check is turned off.
    pub am_share: Option<Estimate<f32>>,
    /// Whether the queue preempts others when it is starved. `None` without the allocation file.
    pub preempts: Option<bool>,
}

/// How a parent queue creates child queues on first use.
#[derive(Clone, Debug)]
pub struct AutoCreation {
    /// Whether it is a managed parent, which creates only leaves, and only for applications that a mapping sends there.
    pub managed: bool,
    pub max_children: Option<u64>,
    /// How many levels of queues it creates. `None` if that is not known or not set.
    pub max_depth: Option<usize>,
}

/// A queue's share of a partition that it is not configured for.
static NO_SHARE: LazyLock<Share> = LazyLock::new(Share::default);

impl Queue {
    /// Returns the last part of the path.
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    pub fn share(&self, partition: &str) -> &Share {
        of_partition(&self.shares, partition).unwrap_or(&NO_SHARE)
    }

    pub fn share_mut(&mut self, partition: &str) -> &mut Share {
        self.shares.entry(partition.to_owned()).or_default()
    }

    pub fn user(&self, name: &str) -> Option<&QueueUser> {
        self.users.iter().find(|user| user.name == name)
    }

    pub fn user_weight(&self, name: &str) -> f32 {
        match self.user(name) {
            Some(user) => user.weight,
            None => self.user_weights.get(name).copied().unwrap_or(1.0),
        }
    }

    /// Returns whether the queue may use nodes with this label.
    pub fn may_use(&self, label: &str) -> bool {
        label.is_empty() || self.labels.iter().any(|own| own == "*" || own == label)
    }

    /// Returns the number of applications in a leaf queue.
    pub fn apps(&self) -> u64 {
        self.active_apps + self.pending_apps + self.held_apps
    }
}

impl QueueUser {
    pub fn used(&self, partition: &str) -> Resources {
        of_partition(&self.used, partition).copied().unwrap_or_default()
    }

    pub fn am_used(&self, partition: &str) -> Resources {
        of_partition(&self.am_used, partition).copied().unwrap_or_default()
    }
}
