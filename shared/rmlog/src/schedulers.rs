//! How each scheduler is recognized in a log, and what it logs.

use yarn_model::SchedulerKind;

pub struct SchedulerLogging {
    pub kind: SchedulerKind,
    class_name: &'static str,
    /// Whether it proposes each allocation before it commits it.
    pub makes_proposals: bool,
    /// Whether the INFO level shows the limits that block applications, and the node of each container.
    pub logs_limits_and_nodes_at_info: bool,
}

static SCHEDULERS: [SchedulerLogging; 3] = [
    SchedulerLogging {
        kind: SchedulerKind::Capacity,
        class_name: "CapacityScheduler",
        makes_proposals: true,
        logs_limits_and_nodes_at_info: true,
    },
    SchedulerLogging {
        kind: SchedulerKind::Fair,
        class_name: "FairScheduler",
        makes_proposals: false,
        logs_limits_and_nodes_at_info: false,
    },
    SchedulerLogging {
        kind: SchedulerKind::Fifo,
        class_name: "FifoScheduler",
        makes_proposals: false,
        logs_limits_and_nodes_at_info: true,
    },
];

/// Returns the scheduler if the logger is a scheduler's main class.
pub fn scheduler_of(logger: &[u8]) -> Option<&'static SchedulerLogging> {
    SCHEDULERS.iter().find(|scheduler| logger.ends_with(scheduler.class_name.as_bytes()))
}
