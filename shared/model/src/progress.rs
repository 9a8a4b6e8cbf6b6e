//! What a running Spark or MapReduce application is working on.

use std::time::Duration;

use super::container_id::ContainerId;
use crate::Order;

#[derive(Clone, Debug, Default)]
pub struct Work {
    /// Spark's active stages, or the current phase of a MapReduce job.
    pub groups: Vec<TaskGroup>,
    /// For how long Spark has run no job. It is `None` while one runs.
    pub idle: Option<Duration>,
    pub executors: Option<u64>,
    pub is_streaming: bool,
}

/// Tasks that do the same work on different data.
#[derive(Clone, Debug, Default)]
pub struct TaskGroup {
    /// Such as "stage 3" or "the map phase".
    pub name: String,
    pub total: Option<u64>,
    pub finished: u64,
    /// How long the finished tasks took.
    pub durations: Option<TaskDurations>,
    /// The running tasks, the oldest first. Of very many, only some are listed.
    pub running: Vec<RunningTask>,
    pub running_count: u64,
    /// The time since it was submitted.
    pub age: Option<Duration>,
    /// MapReduce's own estimate, which includes the running tasks.
    pub percent_done: Option<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct TaskDurations {
    pub median: Duration,
    pub longest: Duration,
}

#[derive(Clone, Debug, Default)]
pub struct RunningTask {
    /// As the framework's logs name it.
    pub name: String,
    pub elapsed: Duration,
    pub host: Option<String>,
    pub container: Option<ContainerId>,
}

impl TaskDurations {
    pub fn of(mut durations: Vec<Duration>) -> Option<Self> {
        durations.order();
        Some(Self { longest: *durations.last()?, median: durations[durations.len() / 2] })
    }
}
