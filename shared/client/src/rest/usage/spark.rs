//! Reads a Spark application from its driver or from the History Server, which have the same REST API.

use std::collections::BTreeSet;
use std::time::UNIX_EPOCH;

use yarn_error::Result;
use yarn_model::AppId;
use yarn_sizing::sources::spark::{Application, DRIVER, Executor, Peaks, parse_version, used_setting};
use yarn_sizing::{Coverage, Kill};

use super::reply::read;
use super::spark_replies::{WireApplication, WireAttempt, WireEnvironment, WireExecutor, WireStage, WireTask};
use crate::Source;
use crate::history::Server;
use crate::usage::{SparkAttempt, SparkReply, UsageRequest};

const MAX_ATTEMPTS: usize = 3;
/// For how many stages the errors of failed tasks are read.
const MAX_STAGES_WITH_FAILURES: usize = 5;

/// Returns the latest attempts of an application, the last one first.
pub fn spark_attempts(source: &dyn Source, server: &Server, app: AppId) -> Result<Vec<Application>> {
    let listed: WireApplication = read(source, UsageRequest::SparkApplication(server.clone(), app))?;
    let mut attempts = Vec::new();
    for (position, wire) in listed.attempts.iter().take(MAX_ATTEMPTS).enumerate() {
        let attempt = SparkAttempt { server: server.clone(), app, id: wire.attempt_id.clone() };
        let mut application = read_attempt(source, &attempt, wire)?;
        application.name.clone_from(&listed.name);
        if position > 0 {
            application.coverage = Coverage::Failed;
        }
        attempts.push(application);
    }
    Ok(attempts)
}

fn read_attempt(source: &dyn Source, attempt: &SparkAttempt, wire: &WireAttempt) -> Result<Application> {
    let request = |reply| UsageRequest::Spark(attempt.clone(), reply);
    source.reset_timeout();
    let environment: WireEnvironment = read(source, request(SparkReply::Environment))?;
    let executors: Vec<WireExecutor> = read(source, request(SparkReply::Executors))?;
    let listed_tasks = executors.iter().fold(0_i64, |sum, executor| sum.saturating_add(executor.completed_tasks));
    let settings = environment.hadoop_properties.iter().chain(&environment.spark_properties);
    let now_ms = source.now().duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as i64;
    let is_live = attempt.server.root.starts_with("/proxy/");
    let last_seen = match (wire.completed, is_live) {
        (true, _) => wire.end_time_epoch,
        (false, true) => now_ms,
        (false, false) => wire.last_updated_epoch,
    };
    let mut application = Application {
        id: attempt.app.to_string(),
        user: wire.spark_user.clone(),
        version: wire.app_spark_version.as_deref().and_then(parse_version),
        started: u64::try_from(wire.start_time_epoch).ok(),
        last_seen: last_seen.max(0) as u64,
        coverage: if wire.completed { Coverage::Complete } else { Coverage::Partial },
        settings: settings.filter_map(|(name, value)| used_setting(name, value)).collect(),
        executors: executors.into_iter().map(|executor| (executor.id.clone(), executor.into())).collect(),
        ..Application::default()
    };
    match read::<Vec<WireStage>>(source, request(SparkReply::Stages)) {
        Ok(stages) => {
            add_stages(&mut application, &stages);
            add_unlisted_parts(&mut application, &stages, listed_tasks);
            add_task_failures(source, attempt, &mut application, &stages);
        }
        Err(error) => {
            application.coverage = Coverage::Partial;
            application.gaps.push(format!("The stages, which show spills, could not be read ({}).", error.message));
        }
    }
    Ok(application)
}

impl From<WireExecutor> for Executor {
    fn from(wire: WireExecutor) -> Self {
        Self {
            added: wire.add_time.as_deref().and_then(parse_time),
            removed: wire.remove_time.as_deref().and_then(parse_time),
            has_other_profile: wire.resource_profile_id != 0,
            tasks: wire.total_tasks,
            task_ms: wire.total_duration.max(0) as f64,
            peaks: wire.peak_memory_metrics.unwrap_or_default().peaks(),
            kill: wire.remove_reason.as_deref().and_then(Kill::find),
        }
    }
}

/// Parses a time such as `2026-03-01T14:30:00.729GMT`.
pub fn parse_time(text: &str) -> Option<u64> {
    let time = humantime::parse_rfc3339(&text.replace("GMT", "Z")).ok()?;
    Some(time.duration_since(std::time::UNIX_EPOCH).ok()?.as_millis() as u64)
}

fn add_stages(application: &mut Application, stages: &[WireStage]) {
    let tasks = &mut application.tasks;
    for stage in stages {
        tasks.run_ms += stage.executor_run_time as f64;
        tasks.cpu_ms += stage.executor_cpu_time as f64 / 1e6;
        tasks.gc_ms += stage.jvm_gc_time as f64;
        tasks.has_spilled |= stage.memory_bytes_spilled > 0 || stage.disk_bytes_spilled > 0;
        tasks.execution_peak = tasks.execution_peak.max(stage.peak_execution_memory / stage.num_complete_tasks.max(1));
    }
    let last_stage = stages.iter().max_by_key(|stage| (stage.stage_id, stage.attempt_id));
    if application.coverage == Coverage::Complete && last_stage.is_some_and(|stage| stage.status == "FAILED") {
        application.coverage = Coverage::Failed;
    }
}

/// Spark lists only the latest stages and removed executors. `listed_tasks` were completed by the listed executors.
fn add_unlisted_parts(application: &mut Application, stages: &[WireStage], listed_tasks: i64) {
    let stage_ids: BTreeSet<_> = stages.iter().map(|stage| stage.stage_id).collect();
    let executor_ids: BTreeSet<u64> = application.executors.keys().filter_map(|id| id.parse().ok()).collect();
    let lacks_stages = stage_ids.last().is_some_and(|&last| last >= stage_ids.len() as u64);
    // An executor that never registered also leaves a gap in the IDs, but it has run no task.
    let all_tasks = stages.iter().fold(0_i64, |sum, stage| sum.saturating_add(stage.num_complete_tasks));
    let lacks_executors =
        listed_tasks < all_tasks && executor_ids.last().is_some_and(|&last| last > executor_ids.len() as u64);
    if lacks_executors {
        application.unlisted_peaks = executor_peaks_in(stages, application);
    }
    let missing = if lacks_stages {
        "stages (spark.ui.retainedStages)"
    } else if lacks_executors && application.unlisted_peaks.is_none() {
        "executors (spark.ui.retainedDeadExecutors)"
    } else {
        return;
    };
    application.coverage = Coverage::Partial;
    application.gaps.push(format!("Spark no longer lists all of its {missing}. Give its event log instead of its ID."));
}

/// A stage's peaks include the driver's. Returns None if the largest may be the driver's, or before Spark 3.1.
fn executor_peaks_in(stages: &[WireStage], application: &Application) -> Option<Peaks> {
    let mut peaks = Peaks::default();
    for metrics in stages.iter().filter_map(|stage| stage.peak_executor_metrics) {
        peaks.merge(&metrics.peaks());
    }
    let driver = application.executors.get(DRIVER).map(|driver| driver.peaks).unwrap_or_default();
    let may_be_drivers = peaks.heap <= driver.heap || (1..=driver.resident).contains(&peaks.resident);
    (!may_be_drivers).then_some(peaks)
}

/// A task's error may show that the heap ran out, where the executor's own end does not.
fn add_task_failures(source: &dyn Source, attempt: &SparkAttempt, application: &mut Application, stages: &[WireStage]) {
    let mut unread_failures: i64 =
        stages.iter().fold(0, |sum, stage| sum.saturating_add(stage.num_failed_tasks.max(0)));
    for stage in stages.iter().filter(|stage| stage.num_failed_tasks > 0).take(MAX_STAGES_WITH_FAILURES) {
        let reply = SparkReply::FailedTasks { stage: stage.stage_id, attempt: stage.attempt_id };
        let tasks: Vec<WireTask> = read(source, UsageRequest::Spark(attempt.clone(), reply)).unwrap_or_default();
        for task in tasks.into_iter().filter(|task| task.counts_as_failed() && task.executor_id != DRIVER) {
            let Some(message) = &task.error_message else { continue };
            unread_failures -= 1;
            if let Some(kill) = Kill::find(message) {
                let executor = application.executors.entry(task.executor_id).or_default();
                executor.kill = executor.kill.max(Some(kill));
            }
        }
    }
    if unread_failures > 0 && application.coverage == Coverage::Complete {
        application.coverage = Coverage::Partial;
        application
            .gaps
            .push("The errors of some failed tasks were not read. Give its event log instead of its ID.".into());
    }
}
