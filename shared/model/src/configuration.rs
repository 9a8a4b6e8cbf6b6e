//! Everything that an administrator has configured, merged from the REST API, the scheduler's file and the defaults.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::estimate::Estimate;
use super::partition::Label;
use super::placement::Placement;
use super::queue::QueueId;
use super::queue_configuration::{QueueConfiguration, QueueSettings};
use super::release_rules::ReleaseRules;
use super::resources::{ResourceTypes, Resources};
use super::scheduler_kind::{Calculator, SchedulerKind};
use super::setting::Setting;
use super::submission::Submissions;

/// The first argument of `resolve`. It has settings only, and nothing that depends on the nodes or the applications.
#[derive(Clone, Debug, Default)]
pub struct Configuration {
    pub scheduler: SchedulerKind,
    pub rules: ReleaseRules,
    pub types: ResourceTypes,
    pub labels: Vec<Label>,
    pub placement: Placement,
    pub settings: ClusterSettings,
    /// The values for queues that do not set their own, such as `queueMaxAppsDefault`.
    pub queue_defaults: QueueSettings,
    /// The root is first, and every parent comes before its children.
    pub queues: Vec<QueueConfiguration>,
    /// Whether the scheduler's own file or store was read.
    pub file_read: bool,
    /// What earlier applications show of the settings that are unknown.
    pub submissions: Arc<Submissions>,
}

/// The settings that do not belong to a queue.
#[derive(Clone, Debug, Default)]
pub struct ClusterSettings {
    pub minimum_allocation: Setting<Estimate<Resources>>,
    pub maximum_allocation: Setting<Estimate<Resources>>,
    /// The step to which the Fair Scheduler rounds requests up.
    pub increment_allocation: Setting<Estimate<Resources>>,
    pub calculator: Setting<Calculator>,
    /// The Capacity Scheduler's `legacy-queue-mode.enabled`.
    pub legacy_queue_mode: Setting<bool>,
    pub labels_enabled: Setting<bool>,
    /// The node label of an AM that does not name one.
    pub am_label: Setting<String>,
    /// Whether AMs may run on idle nodes of non-exclusive partitions.
    pub ams_borrow: Setting<bool>,
    /// `reservations-continue-look-all-nodes`.
    pub continues_looking: Setting<bool>,
    /// `multi-node-placement-enabled`.
    pub places_on_many_nodes: Setting<bool>,
    /// Whether the open requests suggest that multi-node placement has stalled.
    pub looks_stalled: bool,
    pub preemption: Setting<bool>,
    /// `intra-queue-preemption.enabled`.
    pub preempts_within_queues: Setting<bool>,
    /// `max_ignored_over_capacity`: by which fraction a queue may exceed its guarantee without being preempted.
    pub ignored_over_capacity: Setting<f64>,
    /// `yarn.cluster.max-application-priority`.
    pub max_app_priority: Setting<i64>,
    /// `yarn.acl.enable`.
    pub acls_enabled: Setting<bool>,
    /// Whether a plugin such as Ranger checks submissions in place of the queues' ACLs.
    pub has_external_authorizer: Setting<bool>,
    /// Whether the ResourceManager looks groups up outside its host's accounts, for example in LDAP.
    pub has_own_groups: Setting<bool>,
    /// The Capacity Scheduler's `maximum-applications` for the whole cluster.
    pub max_apps: Setting<u64>,
    /// The limits on running applications of single users.
    pub user_max_running: BTreeMap<String, Setting<u64>>,
    /// The limit on running applications of every other user. `None` is no limit.
    pub default_user_max_running: Setting<Option<u64>>,
}

impl Configuration {
    pub fn add_queue(&mut self, queue: QueueConfiguration) -> QueueId {
        self.queues.push(queue);
        self.queues.len() - 1
    }
}
