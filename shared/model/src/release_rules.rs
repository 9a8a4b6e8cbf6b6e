//! The ways in which Hadoop releases schedule differently.

use super::file_rules::FileRules;

/// The behaviour of one release. The default is that of the oldest.
#[derive(Clone, Copy, Debug, Default)]
pub struct ReleaseRules {
    /// A vendor has built it, and may have added the features of any later release.
    pub is_vendor_build: bool,
    /// Which scheduler files it accepts.
    pub file: FileRules,
    /// In the middle of a refresh, the Capacity Scheduler activates applications against a larger AM limit.
    pub activates_during_refresh: bool,
    /// An application that is allowed one attempt fails even if its AM was lost through no fault of its own.
    pub counts_lost_single_attempt: bool,
    /// The REST API shows each queue's share of labelled partitions.
    pub shows_partitions: bool,
    /// The Capacity Scheduler keeps guarantees and maximums as amounts. Older releases keep only fractions.
    pub keeps_effective_resources: bool,
    /// The Capacity Scheduler can leave its legacy queue mode, and mix percentages, weights and amounts.
    pub has_capacity_vectors: bool,
    /// The user limit grows by the minimum allocation, and divides the usage of the active users. Older releases grow
    /// it by the size of the request, and divide the queue's capacity.
    pub user_limit_by_usage: bool,
    /// The Capacity Scheduler multiplies a user's limit by that user's weight.
    pub has_user_weights: bool,
    /// In a queue without a guarantee, a user may use up to the queue's maximum.
    pub uncaps_empty_guarantee: bool,
    /// AM limits are checked for each resource, and not by dominant share.
    pub am_limit_per_resource: bool,
    /// Queue limits are checked for each resource, and a blocked sibling queue withholds its headroom.
    pub queue_limit_per_resource: bool,
    /// A leaf's own maximum is not rounded down to the minimum allocation.
    pub exact_leaf_maximum: bool,
    /// A request blocks later ones if any resource has too little headroom, and not only the dominant one.
    pub blocks_per_resource: bool,
    /// An application may give up a reservation for a container on another node in a labelled partition too.
    pub trades_on_labels: bool,
    /// The Capacity Scheduler accepts a queue's full path at submission.
    pub takes_full_paths: bool,
    /// The scheduler has limits on running applications.
    pub limits_running_apps: bool,
    /// The REST API shows the queues' limits on running applications.
    pub shows_running_limits: bool,
    /// The leaf of a managed parent accepts an application that names it, if a mapping gives the same queue.
    pub maps_named_leaf: bool,
    /// The leaf of a managed parent ignores the limits on the number of applications.
    pub managed_leaves_uncounted: bool,
    /// A queue's default `maximum-applications` follows its largest share of any partition, not only of the default one.
    pub max_apps_from_any_partition: bool,
    /// A queue that has no `state` of its own is stopped if its parent is.
    pub inherits_stopped_state: bool,
    /// The scheduler's defaults for all queues also apply to the leaves of a managed parent.
    pub managed_leaves_use_defaults: bool,
    /// The leaves of a managed parent have Hadoop's default maximum allocation, whatever the cluster's is.
    pub managed_leaves_have_default_maximum: bool,
    /// The template of a managed parent may give its capacity as an amount.
    pub has_absolute_templates: bool,
    /// `user-limit-factor` and `minimum-user-limit-percent` can be set once for all queues.
    pub has_global_user_limits: bool,
    /// Queue mappings run on the rule engine that also reads JSON rules.
    pub has_mapping_rules: bool,
    /// A mapping to a queue that does not exist is ignored, and does not fail the submission.
    pub drops_failed_mappings: bool,
    /// The ResourceManager has settings for the default node label of AMs.
    pub has_default_am_label: bool,
    /// A queue's own maximum allocation is enforced, and not only announced.
    pub enforces_queue_max_allocation: bool,
    /// A queue inherits its parent's maximum allocation.
    pub inherits_max_allocation: bool,
    /// `refreshQueues` picks up a larger maximum allocation.
    pub refreshes_max_allocation: bool,
    /// The Capacity Scheduler checks queue ACLs only if `yarn.acl.enable` is true. The Fair Scheduler always does.
    pub acls_have_a_switch: bool,
    /// The Fair Scheduler checks a maximum with the new container included, and rounds the AM limit up.
    pub fair_tests_ahead: bool,
    /// The Fair Scheduler may count a worker as an AM, and never subtract it again (YARN-3415).
    pub leaks_am_share: bool,
    /// The Fair Scheduler rejects a request for a resource whose maximum in the queue is zero.
    pub fair_refuses_zero_maximum: bool,
    /// The Fair Scheduler has `maxContainerAllocation`.
    pub fair_has_max_allocation: bool,
    /// The Fair Scheduler has `maxChildResources`.
    pub fair_has_child_maximum: bool,
    /// With multi-node placement, one reservation can keep the scheduler from allocating anything.
    pub reservation_stalls_many_nodes: bool,
    /// The Fair Scheduler creates `root.default` only if it is declared or used.
    pub fair_omits_default_queue: bool,
}
