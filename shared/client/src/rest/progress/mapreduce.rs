//! Reads the tasks of a running MapReduce job from its ApplicationMaster.

use std::cmp::Reverse;
use std::time::Duration;

use serde::Deserialize;
use yarn_error::Result;
use yarn_model::progress::{RunningTask, TaskDurations, TaskGroup, Work};
use yarn_model::{ContainerId, Order, host_of};

use super::proxy::Proxied;
use crate::progress::ProxiedReply;
use crate::rest::wire::Wrapped;

#[derive(Deserialize)]
struct TasksReply {
    tasks: Wrapped<WireTask>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireTask {
    id: String,
    #[serde(rename = "type")]
    kind: String,
    state: String,
    /// In percent.
    progress: f64,
    start_time: i64,
    finish_time: i64,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AttemptsReply {
    task_attempts: Wrapped<WireAttempt>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireAttempt {
    state: String,
    start_time: i64,
    assigned_container_id: String,
    node_http_address: Option<String>,
}

/// Returns the map phase until all maps have finished, and then the reduce phase.
pub fn mapreduce_work(app: &Proxied) -> Result<Work> {
    let reply: TasksReply = app.read(ProxiedReply::MapReduceTasks)?;
    let (maps, reduces): (Vec<_>, Vec<_>) = reply.tasks.0.into_iter().partition(|task| task.kind == "MAP");
    // With mapreduce.map.failures.maxpercent, a job goes on after a map has failed.
    let is_mapping = maps.iter().any(|task| !["SUCCEEDED", "FAILED", "KILLED"].contains(&task.state.as_str()));
    // A reducer that starts early only waits for the maps, which says nothing about how long it takes.
    let maps_end = maps.iter().map(|task| task.finish_time).max().unwrap_or(0);
    let (name, tasks, earliest_start) = if is_mapping || reduces.is_empty() {
        ("the map phase", &maps, 0)
    } else {
        ("the reduce phase", &reduces, maps_end)
    };

    let mut durations = Vec::new();
    let mut running = Vec::new();
    for task in tasks {
        let start = task.start_time.max(earliest_start);
        if task.state == "SUCCEEDED" {
            durations.push(Duration::from_millis(task.finish_time.saturating_sub(start).max(0) as u64));
        } else if task.state == "RUNNING" {
            let elapsed = if task.start_time > 0 { app.elapsed_since(start as u64) } else { Duration::ZERO };
            running.push(RunningTask { name: task.id.clone(), elapsed, ..RunningTask::default() });
        }
    }
    running.order_by_key(|task| Reverse(task.elapsed));
    if let Some(oldest) = running.first_mut() {
        add_current_attempt(app, oldest)?;
    }
    let group = TaskGroup {
        name: name.to_owned(),
        total: Some(tasks.len() as u64),
        finished: durations.len() as u64,
        durations: TaskDurations::of(durations),
        running_count: running.len() as u64,
        running,
        age: None,
        percent_done: Some((tasks.iter().map(|task| task.progress).sum::<f64>() / tasks.len().max(1) as f64) as u8),
    };
    Ok(Work { groups: vec![group], ..Work::default() })
}

/// A task's own start is that of its first attempt, which may have failed.
fn add_current_attempt(app: &Proxied, task: &mut RunningTask) -> Result<()> {
    let reply: AttemptsReply = app.read(ProxiedReply::MapReduceTaskAttempts(task.name.clone()))?;
    let running =
        reply.task_attempts.0.into_iter().filter(|attempt| attempt.state == "RUNNING" && attempt.start_time > 0);
    let Some(attempt) = running.min_by_key(|attempt| attempt.start_time) else {
        task.elapsed = Duration::ZERO;
        return Ok(());
    };
    task.elapsed = task.elapsed.min(app.elapsed_since(attempt.start_time as u64));
    task.container = ContainerId::parse(&attempt.assigned_container_id);
    task.host = attempt.node_http_address.map(|address| host_of(&address).to_owned());
    Ok(())
}
