//! The events that are used, and what each adds to an application. All other events are skipped without parsing.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use memchr::memmem::Finder;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use yarn_client::rest::usage::ExecutorMetrics;
use yarn_sizing::sources::spark::{Application, Executor, parse_version, used_setting};
use yarn_sizing::{Coverage, Kill};

pub const LOG_START: &[u8] = b"SparkListenerLogStart";
/// Words in the names of the RDDs and SQL operators that run their work in another process.
const EXTERNAL_OPERATORS: [&str; 7] =
    ["Python", "InPandas", "InArrow", "PipedRDD", "ScriptTransformation", "RRDD", "InR"];
const MAX_EXECUTOR_ID_BYTES: usize = 32;

/// An application while its log is being read.
#[derive(Default)]
pub struct Replay {
    pub application: Application,
    pub has_environment: bool,
    pub has_ended: bool,
    /// The time at which the latest job ended, and whether it failed.
    last_job: (u64, bool),
    exit_code: i64,
    started_tasks: u64,
    last_task_id: u64,
}

/// Returns the name of a line's event. Spark writes it as the first member.
pub fn event_name(line: &[u8]) -> Option<&[u8]> {
    let mut rest = line;
    for token in [b"{".as_slice(), b"\"Event\"", b":", b"\""] {
        rest = rest.trim_ascii_start().strip_prefix(token)?;
    }
    Some(&rest[..memchr::memchr(b'"', rest)?])
}

/// Applies one line. It returns None if the line cannot be parsed.
type Handler = fn(&mut Replay, &[u8]) -> Option<()>;

pub fn handler(event_name: &[u8]) -> Option<Handler> {
    Some(match event_name.strip_prefix(b"SparkListener")? {
        b"LogStart" => apply::<LogStart>,
        b"EnvironmentUpdate" => apply::<EnvironmentUpdate>,
        b"ApplicationStart" => apply::<ApplicationStart>,
        b"ApplicationEnd" => apply::<ApplicationEnd>,
        b"ExecutorAdded" => apply::<ExecutorAdded>,
        b"ExecutorRemoved" => apply::<ExecutorRemoved>,
        b"StageSubmitted" => apply::<StageSubmitted>,
        b"TaskStart" => count_task,
        b"TaskEnd" => end_task,
        b"JobEnd" => apply::<JobEnd>,
        b"StageExecutorMetrics" | b"ExecutorMetricsUpdate" => apply::<Metrics>,
        _ => return None,
    })
}

trait Event: DeserializeOwned {
    fn apply(self, replay: &mut Replay);
}

fn apply<E: Event>(replay: &mut Replay, line: &[u8]) -> Option<()> {
    // Spark 2 writes in the driver's own encoding.
    let event: E =
        serde_json::from_slice(line).or_else(|_| serde_json::from_str(&String::from_utf8_lossy(line))).ok()?;
    event.apply(replay);
    Some(())
}

fn count_task(replay: &mut Replay, line: &[u8]) -> Option<()> {
    replay.started_tasks += 1;
    line.ends_with(b"}").then_some(())
}

fn end_task(replay: &mut Replay, line: &[u8]) -> Option<()> {
    // No operator's name shows a Python data source of Spark 4, but the names of its tasks' metrics do.
    static PYTHON_METRIC: LazyLock<Finder> = LazyLock::new(|| Finder::new(" Python workers\""));
    if PYTHON_METRIC.find(line).is_some() {
        replay.application.has_external_tasks = Some(true);
    }
    apply::<TaskEnd>(replay, without_accumulables(line).as_deref().unwrap_or(line))
}

/// They are over half of a task's event and are not used. A search passes them much faster than the parser does.
fn without_accumulables(line: &[u8]) -> Option<Vec<u8>> {
    static START: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#","Accumulables":["#));
    static END: LazyLock<Finder> = LazyLock::new(|| Finder::new(r#"},"Task Executor Metrics":{"#));
    let (before, rest) = line.split_at(START.find(line)?);
    Some([before, &rest[END.find(rest)?..]].concat())
}

impl Replay {
    fn executor(&mut self, mut id: String) -> &mut Executor {
        id.truncate(id.floor_char_boundary(MAX_EXECUTOR_ID_BYTES));
        id.shrink_to_fit();
        self.application.executors.entry(id).or_default()
    }

    fn note_time(&mut self, time: u64) {
        self.application.last_seen = self.application.last_seen.max(time);
    }

    /// Tasks are numbered without gaps. A driver that cannot keep up drops events, and leaves no mark in the log.
    pub fn lacks_tasks(&self) -> bool {
        (1..=self.last_task_id).contains(&self.started_tasks)
    }

    /// Returns the coverage of a log that was read whole.
    pub fn coverage(&self) -> Coverage {
        let (_, has_last_job_failed) = self.last_job;
        if has_last_job_failed || self.exit_code != 0 { Coverage::Failed } else { Coverage::Complete }
    }
}

#[derive(Deserialize)]
struct LogStart {
    #[serde(rename = "Spark Version")]
    version: String,
}

impl Event for LogStart {
    fn apply(self, replay: &mut Replay) {
        replay.application.version = parse_version(&self.version);
    }
}

#[derive(Deserialize)]
struct EnvironmentUpdate {
    #[serde(rename = "Spark Properties")]
    spark: BTreeMap<String, String>,
    #[serde(rename = "Hadoop Properties", default)]
    hadoop: BTreeMap<String, String>,
}

impl Event for EnvironmentUpdate {
    fn apply(self, replay: &mut Replay) {
        // Spark repeats the event after a file is added. By then the program may have changed settings to no effect.
        if !std::mem::replace(&mut replay.has_environment, true) {
            let settings = self.hadoop.iter().chain(&self.spark);
            replay.application.settings = settings.filter_map(|(name, value)| used_setting(name, value)).collect();
        }
    }
}

#[derive(Deserialize)]
struct ApplicationStart {
    #[serde(rename = "App ID", default)]
    id: String,
    #[serde(rename = "App Name")]
    name: String,
    #[serde(rename = "User")]
    user: String,
    #[serde(rename = "Timestamp")]
    time: u64,
}

impl Event for ApplicationStart {
    fn apply(self, replay: &mut Replay) {
        replay.note_time(self.time);
        let application = &mut replay.application;
        application.id = self.id;
        application.name = self.name;
        application.user = self.user;
        application.started = Some(self.time);
    }
}

#[derive(Deserialize)]
struct ApplicationEnd {
    #[serde(rename = "Timestamp")]
    time: u64,
    /// Since Spark 4.
    #[serde(rename = "ExitCode")]
    exit_code: Option<i64>,
}

impl Event for ApplicationEnd {
    fn apply(self, replay: &mut Replay) {
        replay.note_time(self.time);
        replay.has_ended = true;
        replay.exit_code = self.exit_code.unwrap_or(0);
    }
}

#[derive(Deserialize)]
struct ExecutorAdded {
    #[serde(rename = "Executor ID")]
    id: String,
    #[serde(rename = "Timestamp")]
    time: u64,
    #[serde(rename = "Executor Info")]
    info: ExecutorInfo,
}

#[derive(Deserialize)]
struct ExecutorInfo {
    #[serde(rename = "Resource Profile Id", default)]
    profile: i64,
}

impl Event for ExecutorAdded {
    fn apply(self, replay: &mut Replay) {
        replay.note_time(self.time);
        let executor = replay.executor(self.id);
        executor.added = Some(self.time);
        executor.has_other_profile = self.info.profile != 0;
    }
}

#[derive(Deserialize)]
struct ExecutorRemoved {
    #[serde(rename = "Executor ID")]
    id: String,
    #[serde(rename = "Timestamp")]
    time: u64,
    #[serde(rename = "Removed Reason")]
    reason: Option<String>,
}

impl Event for ExecutorRemoved {
    fn apply(self, replay: &mut Replay) {
        replay.note_time(self.time);
        let executor = replay.executor(self.id);
        executor.removed.get_or_insert(self.time);
        executor.kill = executor.kill.max(self.reason.as_deref().and_then(Kill::find));
    }
}

#[derive(Deserialize)]
struct StageSubmitted {
    #[serde(rename = "Stage Info")]
    stage: StageInfo,
}

#[derive(Deserialize)]
struct StageInfo {
    #[serde(rename = "RDD Info")]
    rdds: Vec<RddInfo>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "PascalCase")]
struct RddInfo {
    name: String,
    /// It names the SQL operator that made the RDD.
    scope: String,
    callsite: String,
}

impl Event for StageSubmitted {
    fn apply(self, replay: &mut Replay) {
        let is_external = |rdd: &RddInfo| {
            // A program may rename a PythonRDD, but its input still comes from one of these calls.
            let feeds_python = rdd.callsite.contains("PythonRDD.scala") || rdd.callsite.starts_with("javaToPython");
            feeds_python || EXTERNAL_OPERATORS.iter().any(|word| rdd.name.contains(word) || rdd.scope.contains(word))
        };
        *replay.application.has_external_tasks.get_or_insert(false) |= self.stage.rdds.iter().any(is_external);
    }
}

#[derive(Deserialize)]
struct TaskEnd {
    #[serde(rename = "Task End Reason")]
    reason: TaskEndReason,
    #[serde(rename = "Task Info")]
    info: TaskInfo,
    #[serde(rename = "Task Executor Metrics", default)]
    peaks: ExecutorMetrics,
    #[serde(rename = "Task Metrics", default)]
    metrics: TaskMetrics,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TaskEndReason {
    #[serde(rename = "Full Stack Trace")]
    stack_trace: Option<String>,
    #[serde(rename = "Loss Reason")]
    loss_reason: Option<String>,
}

#[derive(Deserialize)]
struct TaskInfo {
    #[serde(rename = "Task ID")]
    id: u64,
    #[serde(rename = "Executor ID")]
    executor: String,
    #[serde(rename = "Launch Time")]
    launched: u64,
    #[serde(rename = "Finish Time")]
    finished: u64,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TaskMetrics {
    #[serde(rename = "Executor Run Time")]
    run_ms: i64,
    #[serde(rename = "Executor CPU Time")]
    cpu_ns: i64,
    #[serde(rename = "JVM GC Time")]
    gc_ms: i64,
    #[serde(rename = "Peak Execution Memory")]
    execution_peak: i64,
    #[serde(rename = "Memory Bytes Spilled")]
    memory_spilled: i64,
    #[serde(rename = "Disk Bytes Spilled")]
    disk_spilled: i64,
}

impl Event for TaskEnd {
    fn apply(self, replay: &mut Replay) {
        replay.note_time(self.info.finished);
        replay.last_task_id = replay.last_task_id.max(self.info.id);
        let totals = &mut replay.application.tasks;
        totals.run_ms += self.metrics.run_ms as f64;
        totals.cpu_ms += self.metrics.cpu_ns as f64 / 1e6;
        totals.gc_ms += self.metrics.gc_ms as f64;
        totals.has_spilled |= self.metrics.memory_spilled > 0 || self.metrics.disk_spilled > 0;
        totals.execution_peak = totals.execution_peak.max(self.metrics.execution_peak);

        let executor = replay.executor(self.info.executor);
        executor.tasks += 1;
        executor.task_ms += self.info.finished.saturating_sub(self.info.launched) as f64;
        executor.peaks.merge(&self.peaks.peaks());
        let error = self.reason.stack_trace.or(self.reason.loss_reason);
        executor.kill = executor.kill.max(error.as_deref().and_then(Kill::find));
    }
}

#[derive(Deserialize)]
struct JobEnd {
    #[serde(rename = "Completion Time", default)]
    time: u64,
    #[serde(rename = "Job Result")]
    result: JobResult,
}

#[derive(Deserialize)]
struct JobResult {
    #[serde(rename = "Result")]
    result: String,
}

impl Event for JobEnd {
    fn apply(self, replay: &mut Replay) {
        replay.last_job = replay.last_job.max((self.time, self.result.result != "JobSucceeded"));
    }
}

/// The peaks of one stage, or those that came with a heartbeat.
#[derive(Deserialize)]
struct Metrics {
    #[serde(rename = "Executor ID")]
    executor: String,
    #[serde(rename = "Executor Metrics", default)]
    peaks: ExecutorMetrics,
    #[serde(rename = "Executor Metrics Updated", default)]
    updates: Vec<MetricsUpdate>,
}

#[derive(Deserialize)]
struct MetricsUpdate {
    #[serde(rename = "Executor Metrics")]
    peaks: ExecutorMetrics,
}

impl Event for Metrics {
    fn apply(self, replay: &mut Replay) {
        let executor = replay.executor(self.executor);
        for metrics in self.updates.iter().map(|update| update.peaks).chain([self.peaks]) {
            executor.peaks.merge(&metrics.peaks());
        }
    }
}
