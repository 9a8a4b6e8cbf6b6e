//! The limits and findings that do not belong to one scheduler. Each file has one limit's ID, rule, wording and test.

pub mod am_not_registered;
pub mod common;
pub mod node_lost;
pub mod node_unhealthy;
pub mod nodes_fragmented;
pub mod nodes_full;
pub mod nodes_reserved;
pub mod nodes_stranded;
pub mod nodes_too_small;
pub mod queue_acl_denied;
pub mod queue_am_leak;
pub mod queue_am_limit;
pub mod queue_ambiguous;
pub mod queue_deadlock;
pub mod queue_max_applications;
pub mod queue_max_capacity;
pub mod queue_max_running;
pub mod queue_no_nodes;
pub mod queue_not_leaf;
pub mod queue_placement_rejected;
pub mod queue_starved;
pub mod queue_stopped;
pub mod queue_unknown;
pub mod request_invalid_label;
pub mod request_over_maximum;
pub mod request_unknown_resource;
pub mod unexplained;
pub mod user_max_running;

use super::interface::LimitDefinition;

/// The rules of one step of scheduling run in this order.
pub const SHARED_LIMITS: &[LimitDefinition] = &[
    // Placement
    queue_unknown::DEFINITION,
    queue_ambiguous::DEFINITION,
    queue_not_leaf::DEFINITION,
    queue_placement_rejected::DEFINITION,
    // Submission
    queue_acl_denied::DEFINITION,
    queue_max_applications::DEFINITION,
    queue_stopped::DEFINITION,
    request_unknown_resource::DEFINITION,
    request_over_maximum::DEFINITION,
    request_invalid_label::DEFINITION,
    // Activation
    user_max_running::DEFINITION,
    queue_max_running::DEFINITION,
    queue_am_limit::DEFINITION,
    // Containers
    queue_max_capacity::DEFINITION,
    queue_no_nodes::DEFINITION,
    nodes_too_small::DEFINITION,
    nodes_reserved::DEFINITION,
    nodes_fragmented::DEFINITION,
    nodes_full::DEFINITION,
    // Findings about an existing application or the cluster
    am_not_registered::DEFINITION,
    unexplained::DEFINITION,
    queue_am_leak::DEFINITION,
    queue_deadlock::DEFINITION,
    queue_starved::DEFINITION,
    nodes_stranded::DEFINITION,
    node_unhealthy::DEFINITION,
    node_lost::DEFINITION,
];
