//! The FIFO Scheduler: one queue, served in order of submission, and limited only by the nodes.

mod configuration;

pub use configuration::FifoRules;
use yarn_model::{Cluster, QueueId, ROOT};

use super::destination::Placement;
use super::interface::{LimitDefinition, QueueUsage, Scenario, Scheduler};
use super::job::Job;

pub struct FifoScheduler;

impl Scheduler for FifoScheduler {
    fn limits(&self) -> &'static [LimitDefinition] {
        &[]
    }

    fn place(&self, cluster: &Cluster, _job: &Job) -> Placement {
        Placement::in_queue(cluster.leaves().next().unwrap_or(ROOT))
    }

    fn queue_usage(&self, scenario: &Scenario, _queue: QueueId, partition: &str) -> QueueUsage {
        let total = scenario.total(partition);
        QueueUsage { used: total - scenario.cluster.free(partition), guarantee: total, maximum: total }
    }

    fn config_file(&self) -> Option<&'static str> {
        None
    }

    fn debug_log_file(&self) -> &'static str {
        "yarn-scheduler-debug.log"
    }

    fn shows_pending_resources(&self, _cluster: &Cluster) -> bool {
        false
    }
}
