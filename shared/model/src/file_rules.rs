//! The ways in which Hadoop releases differ in the scheduler files that they accept.

/// The behaviour of one release. Features that also change scheduling are in `ReleaseRules`.
#[derive(Clone, Copy, Debug, Default)]
pub struct FileRules {
    /// A leaf queue has an `ordering-policy`.
    pub has_app_ordering: bool,
    /// A parent queue has an `ordering-policy`, and its children have priorities.
    pub has_queue_ordering: bool,
    pub has_lifetimes: bool,
    /// The capacities for a label are added up only if the cluster has that label.
    pub sums_only_existing_labels: bool,
    /// `yarn rmadmin -refreshNodes` takes `-g TIMEOUT -server`.
    pub tracks_graceful_decommissioning: bool,
    pub has_workflow_priorities: bool,
    pub has_multi_node_policies: bool,
    /// A refresh can remove a stopped queue, and turn a leaf into a parent or back.
    pub removes_queues: bool,
    /// The file that removes a queue may also be the one that stops it.
    pub stops_and_removes_at_once: bool,
    /// The file that gives a leaf children may also be the one that stops it.
    pub stops_and_splits_at_once: bool,
    /// A queue with child queues may not have `type="parent"`.
    pub fair_refuses_marked_parent: bool,
    pub fair_has_percentages: bool,
    /// FIFO cannot be the default policy, and a parent's policy restricts those of its children.
    pub fair_checks_policies: bool,
    /// An amount may be written as `memory-mb=1024, vcores=1`.
    pub fair_has_named_resources: bool,
    pub fair_refuses_parent_am_share: bool,
    /// An amount must match as a whole. Older releases search the text for the numbers.
    pub fair_parses_amounts_strictly: bool,
    /// Most placement rules may have a parent rule, and `nestedUserQueue` can be the last rule.
    pub fair_has_parent_rules: bool,
    pub fair_refuses_doctype: bool,
}
