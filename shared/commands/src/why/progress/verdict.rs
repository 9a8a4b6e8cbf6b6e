//! Decides from the evidence whether an application is stalled, and in which way.

use std::time::Duration;

use yarn_model::progress::{RunningTask, TaskGroup, Work};

use super::evidence::Evidence;

const DEFAULT_WITHOUT_TASK: Duration = Duration::from_secs(2 * 60);
/// A healthy task may log nothing for minutes. This is also the default of `mapreduce.task.timeout`.
const DEFAULT_SILENCE: Duration = Duration::from_secs(10 * 60);
/// A task runs far longer than its peers from this many times their median, and this many times the longest of them.
const TIMES_MEDIAN: u32 = 5;
const TIMES_LONGEST: u32 = 2;
/// Several long tasks stand out only if this many times as many have finished.
const FINISHED_PER_RUNNING: u64 = 3;

/// After how long an application counts as stalled.
#[derive(Clone, Copy)]
pub struct Limits {
    /// If no task has started in this time.
    pub without_task: Duration,
    /// If only its silence is known.
    pub silence: Duration,
}

impl Limits {
    pub fn new(given: Option<Duration>) -> Self {
        Self { without_task: given.unwrap_or(DEFAULT_WITHOUT_TASK), silence: given.unwrap_or(DEFAULT_SILENCE) }
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Stall<'a> {
    /// The job waits for a task that runs far longer than its peers.
    LongTask(&'a TaskGroup, &'a RunningTask),
    /// Spark has run no job for this long, and holds this many executors.
    IdleExecutors(Duration, u64),
    /// No task of the group has started in this time.
    NoTaskStarts(&'a TaskGroup, Duration),
    Silence(Duration),
}

pub fn find_stall(evidence: &Evidence, limits: Limits) -> Option<Stall<'_>> {
    let is_silent = |quiet: &Duration| *quiet >= limits.silence && evidence.covers_all_logs && !evidence.is_streaming;
    let silence = evidence.quiet.filter(is_silent).map(Stall::Silence);
    let Some(work) = &evidence.work else { return silence };
    if let Some(idle) = work.idle {
        if idle < limits.without_task || evidence.is_streaming {
            return None;
        }
        return match work.executors {
            Some(executors @ 1..) => is_driver_quiet(evidence, limits).then_some(Stall::IdleExecutors(idle, executors)),
            _ => silence,
        };
    }
    if work.groups.iter().all(|group| group.running_count == 0) {
        return unstarted_group(work, limits).or(silence);
    }
    // A task that is not listed may have just started.
    let has_new_task = |group: &TaskGroup| {
        group.running_count > group.running.len() as u64
            || group.running.iter().any(|task| task.elapsed < limits.without_task)
    };
    if work.groups.iter().any(has_new_task) {
        return None;
    }
    if work.groups.iter().any(is_on_schedule) {
        return None;
    }
    let long_task = work.groups.iter().find_map(|group| Some(Stall::LongTask(group, long_task(group, limits)?)));
    long_task.or(silence)
}

/// A driver that still logs is working by itself, as when it commits files or computes on collected data.
fn is_driver_quiet(evidence: &Evidence, limits: Limits) -> bool {
    // A driver may have turned off the lines about tasks. Its executors then still log.
    let quiet = if evidence.is_from_log { evidence.quiet } else { evidence.driver_quiet };
    quiet.is_none_or(|quiet| quiet >= limits.without_task)
}

fn unstarted_group(work: &Work, limits: Limits) -> Option<Stall<'_>> {
    let youngest = work.groups.iter().min_by_key(|group| group.age)?;
    let has_never_run = work.groups.iter().all(|group| group.finished == 0);
    youngest
        .age
        .filter(|age| has_never_run && *age >= limits.without_task)
        .map(|age| Stall::NoTaskStarts(youngest, age))
}

/// Returns whether a running task has not yet taken much longer than those that have finished.
fn is_on_schedule(group: &TaskGroup) -> bool {
    group.durations.is_some() && group.running.iter().any(|task| !is_far_longer(task, group))
}

fn is_far_longer(task: &RunningTask, group: &TaskGroup) -> bool {
    group.durations.is_some_and(|peers| {
        task.elapsed > peers.median.saturating_mul(TIMES_MEDIAN).max(peers.longest.saturating_mul(TIMES_LONGEST))
    })
}

/// Returns the oldest running task, if it runs far longer than its peers.
pub fn long_task(group: &TaskGroup, limits: Limits) -> Option<&RunningTask> {
    let is_exception =
        group.running_count == 1 || group.finished >= group.running_count.saturating_mul(FINISHED_PER_RUNNING);
    group
        .running
        .first()
        .filter(|task| is_exception && task.elapsed >= limits.without_task && is_far_longer(task, group))
}
