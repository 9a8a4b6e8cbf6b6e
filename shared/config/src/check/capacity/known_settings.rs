//! The settings that Apache's Capacity Scheduler has, with their types.

use yarn_model::ReleaseRules;

#[derive(Clone, Copy, PartialEq)]
pub enum ValueType {
    Integer,
    Long,
    Float,
    Boolean,
    /// Any text, or a value that another check reads.
    Text,
}

#[derive(Clone, Copy)]
pub struct KnownSetting {
    /// A `*` stands for a user, a label, a policy or the rest of the name.
    pub pattern: &'static str,
    pub value: ValueType,
    pub is_for_leaves: bool,
    pub is_supported: fn(&ReleaseRules) -> bool,
}

impl KnownSetting {
    const fn new(pattern: &'static str, value: ValueType) -> Self {
        Self { pattern, value, is_for_leaves: false, is_supported: |_| true }
    }

    const fn for_leaves(self) -> Self {
        Self { is_for_leaves: true, ..self }
    }

    const fn only_if(self, is_supported: fn(&ReleaseRules) -> bool) -> Self {
        Self { is_supported, ..self }
    }

    fn matches(&self, name: &str) -> bool {
        match self.pattern.split_once('*') {
            Some((start, end)) => {
                name.strip_prefix(start).is_some_and(|rest| rest.len() > end.len() && rest.ends_with(end))
            }
            None => name == self.pattern,
        }
    }

    /// Returns the pattern with its `*` replaced by the part of `name` in that place.
    pub fn spelled_like(&self, name: &str) -> String {
        let position = self.pattern.split('.').position(|part| part == "*");
        let part = position.and_then(|position| name.split('.').nth(position));
        self.pattern.replace('*', part.unwrap_or("NAME"))
    }
}

pub fn find(settings: &'static [KnownSetting], name: &str) -> Option<&'static KnownSetting> {
    settings.iter().find(|setting| setting.matches(name))
}

use ValueType::{Boolean, Float, Integer, Long, Text};

/// What follows a queue's path in the settings of the queues that it creates.
pub const TEMPLATES: [&str; 4] = [
    "leaf-queue-template.",
    "auto-queue-creation-v2.template.",
    "auto-queue-creation-v2.leaf-template.",
    "auto-queue-creation-v2.parent-template.",
];

/// These follow a queue's path.
pub static OF_QUEUES: &[KnownSetting] = &[
    KnownSetting::new("queues", Text),
    KnownSetting::new("capacity", Text),
    KnownSetting::new("maximum-capacity", Text),
    KnownSetting::new("state", Text),
    KnownSetting::new("acl_submit_applications", Text),
    KnownSetting::new("acl_administer_queue", Text),
    KnownSetting::new("acl_application_max_priority", Text).for_leaves().only_if(|rules| rules.file.has_queue_ordering),
    KnownSetting::new("acl_administer_reservations", Text),
    KnownSetting::new("acl_list_reservations", Text),
    KnownSetting::new("acl_submit_reservations", Text),
    KnownSetting::new("user-limit-factor", Float).for_leaves(),
    KnownSetting::new("minimum-user-limit-percent", Float).for_leaves(),
    KnownSetting::new("maximum-am-resource-percent", Float).for_leaves(),
    KnownSetting::new("maximum-applications", Integer).for_leaves(),
    KnownSetting::new("default-application-priority", Integer)
        .for_leaves()
        .only_if(|rules| rules.file.has_app_ordering),
    KnownSetting::new("max-parallel-apps", Integer).only_if(|rules| rules.limits_running_apps),
    KnownSetting::new("user-settings.*.weight", Float).only_if(|rules| rules.has_user_weights),
    KnownSetting::new("maximum-allocation-mb", Integer),
    KnownSetting::new("maximum-allocation-vcores", Integer),
    KnownSetting::new("maximum-allocation", Text).only_if(|rules| rules.keeps_effective_resources),
    KnownSetting::new("maximum-application-lifetime", Long).only_if(|rules| rules.file.has_lifetimes),
    KnownSetting::new("default-application-lifetime", Long).only_if(|rules| rules.file.has_lifetimes),
    KnownSetting::new("accessible-node-labels", Text),
    KnownSetting::new("accessible-node-labels.*.capacity", Text),
    KnownSetting::new("accessible-node-labels.*.maximum-capacity", Text),
    KnownSetting::new("accessible-node-labels.*.maximum-am-resource-percent", Float).for_leaves(),
    KnownSetting::new("default-node-label-expression", Text),
    KnownSetting::new("ordering-policy", Text).only_if(|rules| rules.file.has_app_ordering),
    KnownSetting::new("ordering-policy.fair.enable-size-based-weight", Boolean),
    KnownSetting::new("ordering-policy.*", Text),
    KnownSetting::new("priority", Integer).only_if(|rules| rules.file.has_queue_ordering),
    KnownSetting::new("disable_preemption", Boolean),
    KnownSetting::new("intra-queue-preemption.disable_preemption", Boolean),
    KnownSetting::new("allow-zero-capacity-sum", Boolean).only_if(|rules| rules.has_mapping_rules),
    KnownSetting::new("multi-node-sorting.policy", Text),
    KnownSetting::new("auto-create-child-queue.enabled", Boolean).only_if(|rules| rules.keeps_effective_resources),
    KnownSetting::new("auto-create-child-queue.max-queues", Text),
    KnownSetting::new("auto-create-child-queue.management-policy", Text),
    KnownSetting::new("auto-create-child-queue.fail-on-exceeding-parent-capacity", Boolean),
    KnownSetting::new("auto-queue-creation-v2.enabled", Boolean).only_if(|rules| rules.has_mapping_rules),
    KnownSetting::new("auto-queue-creation-v2.max-queues", Text),
    KnownSetting::new("auto-queue-creation-v2.maximum-queue-depth", Text),
    KnownSetting::new("auto-queue-creation-v2.queue-auto-removal.enable", Boolean),
    KnownSetting::new("reservable", Boolean),
    KnownSetting::new("reservation-agent", Text),
    KnownSetting::new("reservation-enforcement-window", Text),
    KnownSetting::new("reservation-move-on-expiry", Boolean),
    KnownSetting::new("reservation-planner", Text),
    KnownSetting::new("reservation-policy", Text),
    KnownSetting::new("reservation-window", Text),
    KnownSetting::new("show-reservations-as-queues", Boolean),
    KnownSetting::new("average-capacity", Text),
    KnownSetting::new("instantaneous-max-capacity", Text),
];

/// These follow the scheduler's prefix directly.
pub static OF_SCHEDULER: &[KnownSetting] = &[
    KnownSetting::new("maximum-applications", Integer),
    KnownSetting::new("global-queue-max-application", Integer),
    KnownSetting::new("maximum-am-resource-percent", Float),
    KnownSetting::new("user-limit-factor", Float).only_if(|rules| rules.has_global_user_limits),
    KnownSetting::new("minimum-user-limit-percent", Float).only_if(|rules| rules.has_global_user_limits),
    KnownSetting::new("max-parallel-apps", Integer).only_if(|rules| rules.limits_running_apps),
    KnownSetting::new("user.max-parallel-apps", Text).only_if(|rules| rules.limits_running_apps),
    KnownSetting::new("user.*.max-parallel-apps", Text).only_if(|rules| rules.limits_running_apps),
    KnownSetting::new("resource-calculator", Text),
    KnownSetting::new("legacy-queue-mode.enabled", Boolean).only_if(|rules| rules.has_capacity_vectors),
    KnownSetting::new("node-locality-delay", Integer),
    KnownSetting::new("rack-locality-additional-delay", Integer),
    KnownSetting::new("rack-locality-full-reset", Boolean),
    KnownSetting::new("queue-mappings", Text),
    KnownSetting::new("queue-mappings-override.enable", Boolean),
    KnownSetting::new("mapping-rule-format", Text).only_if(|rules| rules.has_mapping_rules),
    KnownSetting::new("mapping-rule-json", Text).only_if(|rules| rules.has_mapping_rules),
    KnownSetting::new("mapping-rule-json-file", Text).only_if(|rules| rules.has_mapping_rules),
    KnownSetting::new("workflow-priority-mappings", Text),
    KnownSetting::new("workflow-priority-mappings-override.enable", Boolean),
    KnownSetting::new("reservations-continue-look-all-nodes", Boolean),
    KnownSetting::new("skip-allocate-on-nodes-with-reserved-containers", Boolean),
    KnownSetting::new("per-node-heartbeat.multiple-assignments-enabled", Boolean),
    KnownSetting::new("per-node-heartbeat.maximum-container-assignments", Integer),
    KnownSetting::new("per-node-heartbeat.maximum-offswitch-assignments", Integer),
    KnownSetting::new("schedule-asynchronously.enable", Boolean),
    KnownSetting::new("schedule-asynchronously.maximum-threads", Text),
    KnownSetting::new("schedule-asynchronously.maximum-pending-backlogs", Text),
    KnownSetting::new("schedule-asynchronously.scheduling-interval-ms", Text),
    KnownSetting::new("multi-node-placement-enabled", Boolean),
    KnownSetting::new("multi-node-sorting.policy", Text),
    KnownSetting::new("multi-node-sorting.policy.names", Text),
    KnownSetting::new("multi-node-sorting.policy.*.class", Text),
    KnownSetting::new("multi-node-sorting.policy.*.sorting-interval.ms", Text),
    KnownSetting::new("ordering-policy.priority-utilization.underutilized-preemption.*", Text),
    KnownSetting::new("auto-queue-creation-v2.queue-expiration-time", Text),
    KnownSetting::new("auto-queue-creation-v2.maximum-queue-depth", Text),
    KnownSetting::new("queue.auto.refresh.monitoring-interval", Text),
    KnownSetting::new("application.fail-fast", Boolean),
    KnownSetting::new("lazy-preemption-enabled", Boolean),
    KnownSetting::new("user-metrics.enable", Boolean),
];
