//! The Capacity Scheduler.

mod blocking_requests;
mod capacities;
mod capacity_vectors;
mod configuration;
mod derive;
mod infer;
mod maximum_capacity;
mod multi_node;
mod new_queue;
mod own_reservations;
mod placement;
mod preemption;
mod properties;
mod queue_am_limit;
mod queue_tree;
mod refresh_effect;
mod user_am_limit;
mod user_limit;

pub use configuration::CapacityRules;
pub use queue_am_limit::queue_am_limit;
use yarn_model::format::{decimal, memory};
use yarn_model::{Cluster, Queue, QueueId};

use super::destination::Placement;
use super::interface::{LimitDefinition, QueueUsage, Scenario, Scheduler};
use super::job::Job;

/// The maximum comes after the user limit, because its rule also uses the result of that.
const LIMITS: &[LimitDefinition] = &[
    queue_am_limit::DEFINITION,
    user_am_limit::DEFINITION,
    user_limit::DEFINITION,
    maximum_capacity::DEFINITION,
    multi_node::DEFINITION,
];

pub struct CapacityScheduler;

impl Scheduler for CapacityScheduler {
    fn limits(&self) -> &'static [LimitDefinition] {
        LIMITS
    }

    fn place(&self, cluster: &Cluster, job: &Job) -> Placement {
        placement::place(cluster, job)
    }

    fn queue_usage(&self, scenario: &Scenario, queue: QueueId, partition: &str) -> QueueUsage {
        QueueUsage {
            used: scenario.used(queue, partition),
            guarantee: scenario.guarantee(queue, partition).each_min(scenario.total(partition)),
            maximum: scenario.maximum(queue, partition),
        }
    }

    fn config_file(&self) -> Option<&'static str> {
        Some("capacity-scheduler.xml")
    }

    fn debug_log_file(&self) -> &'static str {
        "yarn-capacity-scheduler-debug.log"
    }

    fn describe_queue_usage(&self, used_mb: i64, guarantee_mb: i64, _maximum_mb: i64) -> Option<String> {
        Some(format!("The queue uses {} and is guaranteed {}.", memory(used_mb), memory(guarantee_mb)))
    }

    fn queue_settings(&self, queue: &Queue, partition: &str) -> Vec<(&'static str, Option<String>)> {
        let number = |value: f32| decimal(value.into());
        vec![
            ("user-limit-factor", Some(number(queue.user_limit_factor.unwrap_or(-1.0)))),
            ("minimum-user-limit-percent", Some(number(queue.user_limit_percent))),
            ("maximum-am-resource-percent", queue.share(partition).am_fraction.map(number)),
            ("maximum-applications", queue.max_apps.map(|limit| limit.to_string())),
            ("max-parallel-apps", queue.max_running.map(|limit| limit.to_string())),
            ("default-node-label-expression", queue.default_label.clone()),
        ]
    }

    fn may_hide_max_allocation(&self, cluster: &Cluster) -> bool {
        cluster.rules.enforces_queue_max_allocation
    }

    fn records_activities(&self) -> bool {
        true
    }

    fn supports_partitions(&self) -> bool {
        true
    }

    fn charges_am_at_activation(&self) -> bool {
        true
    }

    fn shows_queue_users(&self) -> bool {
        true
    }

    fn counts_reservations_as_used(&self) -> bool {
        true
    }

    fn skips_full_nodes(&self) -> bool {
        true
    }

    fn has_acl_templates(&self) -> bool {
        true
    }

    fn preemptable_mb(&self, scenario: &Scenario, victim: QueueId, leaf: QueueId, partition: &str) -> i64 {
        preemption::preemptable_mb(scenario, victim, leaf, partition)
    }
}
