//! Reads Spark's active stages and their tasks.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use yarn_error::Result;
use yarn_model::progress::{RunningTask, TaskDurations, TaskGroup, Work};
use yarn_model::{ContainerId, Order};

use super::proxy::Proxied;
use crate::progress::{MAX_RUNNING_TASKS, ProxiedReply};
use crate::rest::in_parallel;
use crate::rest::usage::spark::parse_time;

/// The tasks of only this many stages are read, the newest first. The others show only their counts.
const MAX_STAGES: usize = 8;
const ACTIVE_QUERIES: &str = "Active Streaming Queries";
const COMPLETED_QUERIES: &str = "Completed Streaming Queries";
const DRIVER: &str = "driver";

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireStage {
    stage_id: u64,
    attempt_id: u64,
    /// Spark 1 and early Spark 2 do not have this.
    num_tasks: Option<u64>,
    num_active_tasks: i64,
    num_complete_tasks: u64,
    submission_time: Option<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireTask {
    index: u64,
    attempt: u64,
    launch_time: String,
    executor_id: String,
    host: String,
    status: String,
}

/// The median and the maximum over the tasks that have succeeded, in milliseconds.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireSummary {
    executor_run_time: [f64; 2],
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireExecutor {
    id: String,
    add_time: Option<String>,
    /// Links to the NodeManager, which name the container.
    #[serde(default)]
    executor_logs: BTreeMap<String, String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireJob {
    job_id: u64,
    description: Option<String>,
    completion_time: Option<String>,
}

pub fn spark_work(app: &Proxied) -> Result<Work> {
    let mut stages: Vec<WireStage> = app.read(ProxiedReply::SparkActiveStages)?;
    let jobs: Vec<WireJob> = app.read(ProxiedReply::SparkJobs)?;
    let executors: Vec<WireExecutor> = app.read(ProxiedReply::SparkExecutors)?;

    stages.order_by_key(|stage| Reverse((stage.num_active_tasks > 0, stage.stage_id)));
    let (read_stages, other_stages) = stages.split_at(stages.len().min(MAX_STAGES));
    let groups = in_parallel(read_stages, |stage| read_stage(app, stage, &executors));
    let mut groups: Vec<TaskGroup> = groups.into_iter().collect::<Result<_>>()?;
    groups.extend(other_stages.iter().map(|stage| counts_of(app, stage)));

    let is_idle = stages.is_empty() && jobs.iter().all(|job| job.completion_time.is_some());
    let last_job_end = jobs.iter().filter_map(|job| parse_time(job.completion_time.as_deref()?)).max();
    let first_start = executors.iter().filter_map(|executor| parse_time(executor.add_time.as_deref()?)).min();
    let has_streaming_job = jobs.iter().max_by_key(|job| job.job_id).is_some_and(WireJob::is_streaming_batch);
    Ok(Work {
        groups,
        idle: last_job_end.or(first_start).filter(|_| is_idle).map(|time| app.elapsed_since(time)),
        executors: Some(executors.iter().filter(|executor| executor.id != DRIVER).count() as u64),
        is_streaming: if is_idle { has_active_query(app).unwrap_or(has_streaming_job) } else { has_streaming_job },
    })
}

impl WireJob {
    /// Structured Streaming and DStreams each describe the jobs of a batch in their own words.
    fn is_streaming_batch(&self) -> bool {
        let description = self.description.as_deref().unwrap_or_default();
        description.starts_with("Streaming job")
            || (description.contains("runId = ") && description.contains("batch = "))
    }
}

/// Returns `None` if the page lists no query, or if this release of Spark has no such page.
fn has_active_query(app: &Proxied) -> Option<bool> {
    let page = app.source.fetch(&app.request(ProxiedReply::SparkStreamingPage)).ok()?;
    let page = String::from_utf8_lossy(&page);
    let is_active = page.contains(ACTIVE_QUERIES);
    (is_active || page.contains(COMPLETED_QUERIES)).then_some(is_active)
}

/// Returns the headings of the streaming page. A bundle stores only these, because the rest may show a job's data.
pub fn streaming_headings(page: &[u8]) -> Vec<u8> {
    let page = String::from_utf8_lossy(page);
    let headings = [ACTIVE_QUERIES, COMPLETED_QUERIES].into_iter().filter(|heading| page.contains(heading));
    format!("<html>{}</html>", headings.collect::<Vec<_>>().join("<br>")).into_bytes()
}

fn counts_of(app: &Proxied, stage: &WireStage) -> TaskGroup {
    TaskGroup {
        name: format!("stage {}", stage.stage_id),
        total: stage.num_tasks,
        finished: stage.num_complete_tasks,
        running_count: stage.num_active_tasks.max(0) as u64,
        age: stage.submission_time.as_deref().and_then(parse_time).map(|time| app.elapsed_since(time)),
        ..TaskGroup::default()
    }
}

fn read_stage(app: &Proxied, wire: &WireStage, executors: &[WireExecutor]) -> Result<TaskGroup> {
    let (stage, attempt) = (wire.stage_id, wire.attempt_id);
    let mut group = counts_of(app, wire);
    let tasks: Vec<WireTask> = app.read(ProxiedReply::SparkRunningTasks { stage, attempt })?;
    // Before Spark 3.1 the page has tasks of any status, and failed ones may push running ones off its end.
    let is_whole = tasks.len() < MAX_RUNNING_TASKS || tasks.last().is_some_and(|task| task.status == "SUCCESS");
    for task in tasks.into_iter().filter(|task| task.status == "RUNNING") {
        let executor = executors.iter().find(|executor| executor.id == task.executor_id);
        let mut links = executor.iter().flat_map(|executor| executor.executor_logs.values());
        group.running.push(RunningTask {
            name: format!("{}.{}", task.index, task.attempt),
            elapsed: parse_time(&task.launch_time).map(|time| app.elapsed_since(time)).unwrap_or_default(),
            container: links.find_map(|link| ContainerId::find_all(link).find(|id| id.attempt.app == app.app)),
            host: Some(task.host),
        });
    }
    group.running.order_by_key(|task| Reverse(task.elapsed));
    // Spark updates a stage's counts later than its tasks.
    if is_whole && !group.running.is_empty() {
        group.running_count = group.running.len() as u64;
    }
    if group.finished > 0 {
        let summary: WireSummary = match app.read(ProxiedReply::SparkTaskDurations { stage, attempt }) {
            // Spark keeps a limited number of a stage's tasks, and answers 404 if none of those has succeeded.
            Err(error) if error.is_absent => return Ok(group),
            result => result?,
        };
        let [median, longest] = summary.executor_run_time.map(|ms| Duration::from_millis(ms as u64));
        group.durations = Some(TaskDurations { median, longest });
    }
    Ok(group)
}
