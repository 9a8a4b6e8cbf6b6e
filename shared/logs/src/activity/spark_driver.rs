//! Reads from the end of a Spark driver's log which tasks are running. This serves when Spark's web UI cannot be read.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::time::Duration;

use regex_lite::{Captures, Regex};
use yarn_model::progress::{RunningTask, TaskDurations, TaskGroup, Work};
use yarn_model::{ContainerId, Order};
use yarn_rmlog::{LogTime, time_of_line};

/// These loggers also write while the driver does nothing, whenever its JVM collects garbage.
const HOUSEKEEPING_LOGGERS: [&str; 2] = ["BlockManagerInfo: Removed ", "ContextCleaner: "];
const STREAMING_LOGGERS: [&str; 4] =
    ["MicroBatchExecution: ", "ContinuousExecution: ", "StreamExecution: ", "JobScheduler: "];

/// Spark 3.1 changed `(TID 7, host, executor 1` to `(TID 7) (host, executor 1`.
static STARTED: LazyLock<Regex> =
    LazyLock::new(|| regex(r"Starting task (\S+) in stage (\S+) \(TID (\d+)(?:, |\) \()([^,]+), executor (\w+)"));
static FINISHED: LazyLock<Regex> =
    LazyLock::new(|| regex(r"Finished task \S+ in stage (\S+) \(TID (\d+)\) in (\d+) ms .*\((\d+)/(\d+)\)"));
static LOST: LazyLock<Regex> = LazyLock::new(|| regex(r"Lost task \S+ in stage (\S+) \(TID (\d+)"));
static ADDED: LazyLock<Regex> = LazyLock::new(|| regex(r"Adding task set (\S+) with (\d+) tasks"));
static REMOVED: LazyLock<Regex> = LazyLock::new(|| regex(r"Removed TaskSet ([\d.]+),"));
static LAUNCHED: LazyLock<Regex> =
    LazyLock::new(|| regex(r"Launching container (container_\w+) on host \S+ for executor with ID (\w+)"));

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are constant")
}

#[derive(Default)]
pub struct DriverLog {
    /// The task sets that have not been removed, by their stage and attempt, such as `3.0`.
    stages: BTreeMap<String, Stage>,
    containers: BTreeMap<String, ContainerId>,
    last_stage_end: Option<LogTime>,
    last_line: Option<LogTime>,
    last_line_of_work: Option<LogTime>,
    pub is_streaming: bool,
}

#[derive(Default)]
struct Stage {
    added: Option<LogTime>,
    total: Option<u64>,
    finished: u64,
    durations: Vec<Duration>,
    /// By task ID.
    running: BTreeMap<String, StartedTask>,
}

struct StartedTask {
    name: String,
    started: LogTime,
    host: String,
    executor: String,
}

impl DriverLog {
    pub fn parse(text: &str) -> Self {
        let mut log = Self::default();
        for line in text.lines() {
            let Some(time) = time_of_line(line.as_bytes()) else { continue };
            log.last_line = Some(time);
            if !HOUSEKEEPING_LOGGERS.iter().any(|logger| line.contains(logger)) {
                log.last_line_of_work = Some(time);
            }
            log.is_streaming |= STREAMING_LOGGERS.iter().any(|logger| line.contains(logger));
            log.read_line(line, time);
        }
        log
    }

    fn read_line(&mut self, line: &str, time: LogTime) {
        // The pattern runs only from its first words, because it is slow.
        let find = |words: &str, pattern: &Regex| -> Option<Captures> { pattern.captures(&line[line.find(words)?..]) };
        if let Some(found) = find("Starting task ", &STARTED) {
            let [name, host, executor] = [1, 4, 5].map(|group| found[group].to_owned());
            self.stage(&found[2])
                .running
                .insert(found[3].to_owned(), StartedTask { name, started: time, host, executor });
        } else if let Some(found) = find("Finished task ", &FINISHED) {
            let stage = self.stage(&found[1]);
            stage.running.remove(&found[2]);
            stage.durations.extend(found[3].parse().map(Duration::from_millis));
            stage.finished = found[4].parse().unwrap_or(0);
            stage.total = found[5].parse().ok();
        } else if let Some(found) = find("Lost task ", &LOST) {
            if let Some(stage) = self.stages.get_mut(&found[1]) {
                stage.running.remove(&found[2]);
            }
        } else if let Some(found) = find("Adding task set ", &ADDED) {
            *self.stage(&found[1]) = Stage { added: Some(time), total: found[2].parse().ok(), ..Stage::default() };
        } else if let Some(found) = find("Removed TaskSet ", &REMOVED) {
            self.stages.remove(&found[1]);
            self.last_stage_end = Some(time);
        } else if let Some(found) = find("Launching container ", &LAUNCHED) {
            self.containers.extend(ContainerId::parse(&found[1]).map(|id| (found[2].to_owned(), id)));
        }
    }

    fn stage(&mut self, id: &str) -> &mut Stage {
        self.stages.entry(id.to_owned()).or_default()
    }

    /// Returns for how long the end of the log has had only housekeeping.
    pub fn housekeeping_time(&self) -> Duration {
        self.last_line_of_work.map(|time| self.before_last_line(time)).unwrap_or_default()
    }

    /// Differences between the log's own times do not depend on its time zone.
    fn before_last_line(&self, time: LogTime) -> Duration {
        Duration::from_millis((self.last_line.unwrap_or(time) - time).max(0) as u64)
    }

    /// `quiet` is the time since the last line. Returns `None` if the log does not show what Spark is doing.
    pub fn work(&self, quiet: Duration) -> Option<Work> {
        let elapsed = |time| self.before_last_line(time) + quiet;
        let mut groups = Vec::new();
        for (id, stage) in &self.stages {
            // Its tasks may have started before the part of the log that was read.
            if stage.added.is_none() && stage.running.is_empty() {
                return None;
            }
            let to_running = |task: &StartedTask| RunningTask {
                name: task.name.clone(),
                elapsed: elapsed(task.started),
                host: Some(task.host.clone()),
                container: self.containers.get(&task.executor).copied(),
            };
            let mut running: Vec<_> = stage.running.values().map(to_running).collect();
            running.order_by_key(|task| Reverse(task.elapsed));
            groups.push(TaskGroup {
                name: format!("stage {}", id.split('.').next().unwrap_or(id)),
                total: stage.total,
                finished: stage.finished,
                durations: TaskDurations::of(stage.durations.clone()),
                running_count: running.len() as u64,
                running,
                age: stage.added.map(elapsed),
                percent_done: None,
            });
        }
        let idle = if groups.is_empty() { Some(elapsed(self.last_stage_end?)) } else { None };
        Some(Work { groups, idle, executors: None, is_streaming: self.is_streaming })
    }
}
