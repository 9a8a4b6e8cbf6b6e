//! The progress of one application, in JSON and on screen.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::AppId;
use yarn_model::progress::{RunningTask, TaskGroup, Work};
use yarn_output::screen::{Screen, Tone};
use yarn_output::units::{age, counted};

use super::evidence::Evidence;
use super::verdict::{Limits, Stall, find_stall, long_task};

const MAX_GROUPS_IN_SUMMARY: usize = 3;

#[derive(Clone, Serialize, JsonSchema)]
pub struct Progress {
    /// Whether it has likely stopped making progress.
    pub stalled: bool,
    /// In which way it is stalled. It is null if it is not.
    pub kind: Option<StallKind>,
    /// The time since any of its logs was written. It is null if that is not known.
    pub quiet_seconds: Option<u64>,
    pub summary: String,
    /// The container of the task that runs far longer than its peers.
    container: Option<String>,
    /// The commands that show more about a stalled application.
    next: Vec<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum StallKind {
    LongTask,
    IdleExecutors,
    NoTaskStarts,
    Silence,
}

impl Progress {
    /// Returns `None` if the evidence says nothing.
    pub fn new(app: AppId, evidence: &Evidence, limits: Limits) -> Option<Self> {
        let stall = find_stall(evidence, limits);
        let mut sentences = Vec::new();
        match (stall, &evidence.work) {
            (Some(stall), work) => sentences.extend(describe_stall(stall, work.as_ref())),
            (None, Some(work)) => sentences.extend(describe_work(work, evidence, limits)),
            (None, None) if evidence.is_streaming => sentences.push(STREAMING.to_owned()),
            (None, None) => {}
        }
        if let Some(quiet) = evidence.quiet.filter(|_| !matches!(stall, Some(Stall::Silence(_)))) {
            let is_uncertain = !evidence.covers_all_logs && quiet >= limits.without_task;
            let logs = if is_uncertain { "The logs that could be checked" } else { "Its logs" };
            sentences.push(format!("{logs} were last written {} ago.", age(quiet)));
        }
        if evidence.work.is_none() && evidence.quiet.is_none() {
            return None;
        }
        let container = match stall {
            Some(Stall::LongTask(_, task)) => task.container.map(|id| id.to_string()),
            _ => None,
        };
        Some(Self {
            stalled: stall.is_some(),
            kind: stall.map(|stall| match stall {
                Stall::LongTask(..) => StallKind::LongTask,
                Stall::IdleExecutors(..) => StallKind::IdleExecutors,
                Stall::NoTaskStarts(..) => StallKind::NoTaskStarts,
                Stall::Silence(_) => StallKind::Silence,
            }),
            quiet_seconds: evidence.quiet.map(|quiet| quiet.as_secs()),
            summary: sentences.join(" "),
            next: stall.map(|stall| next_commands(app, stall, container.as_deref())).unwrap_or_default(),
            container,
        })
    }

    /// Returns the clause for the application's first sentence, if it is stalled.
    pub fn headline(&self) -> Option<&'static str> {
        Some(match self.kind? {
            StallKind::LongTask => "is likely stalled: it waits for a task that runs far longer than its peers",
            StallKind::IdleExecutors => "is likely stalled: its driver holds idle executors",
            StallKind::NoTaskStarts => "is likely stalled: its tasks do not start",
            StallKind::Silence => "may be stalled: its logs are silent",
        })
    }

    pub fn draw(&self, screen: &mut Screen) {
        screen.field("Progress", if self.stalled { Tone::Doubt } else { Tone::Dim }, &self.summary);
        let advice = match self.kind {
            Some(StallKind::LongTask) => {
                "Read the task's log, and take thread dumps. If they show it working, its data is probably skewed."
            }
            Some(StallKind::IdleExecutors) => {
                "Read the driver's log, and take thread dumps; in client mode, do both where the driver runs. If it is \
                 a notebook or a shell, close it, or let dynamic allocation release its executors."
            }
            Some(StallKind::NoTaskStarts) => "Read the driver's log, and look for executors that fail to start.",
            Some(StallKind::Silence) => "Read its last lines, and take thread dumps to see what it is waiting for.",
            None => return,
        };
        screen.field("Next", Tone::Strong, advice);
        screen.commands(&self.next);
    }
}

const STREAMING: &str = "It is a streaming job, which may have nothing to do for a long time.";

fn next_commands(app: AppId, stall: Stall, container: Option<&str>) -> Vec<String> {
    let thread_dumps = format!("yarn-collect app {app} --thread-dumps");
    match (stall, container) {
        (_, Some(container)) => {
            vec![format!("yarn-tail {container}"), format!("yarn-collect app --thread-dumps={container}")]
        }
        (Stall::IdleExecutors(..), _) => vec![format!("yarn-tail {app}"), thread_dumps],
        (Stall::NoTaskStarts(..), _) => vec![format!("yarn-tail {app}"), format!("yarn-tail {app} --errors")],
        _ => vec![format!("yarn-tail {app} --all-containers"), thread_dumps],
    }
}

fn describe_stall(stall: Stall, work: Option<&Work>) -> Vec<String> {
    match stall {
        Stall::LongTask(group, task) => vec![describe_long_task(group, task), describe_group(group)],
        Stall::IdleExecutors(idle, executors) => vec![describe_idle(idle, executors)],
        Stall::NoTaskStarts(group, waited) => {
            vec![format!("Spark submitted {} {} ago, and none of its tasks is running.", group.name, age(waited))]
        }
        Stall::Silence(quiet) => {
            let mut sentences = vec![format!("None of its logs has been written for {}.", age(quiet))];
            sentences.extend(work.iter().flat_map(|work| &work.groups).take(MAX_GROUPS_IN_SUMMARY).map(describe_group));
            sentences
        }
    }
}

fn describe_work(work: &Work, evidence: &Evidence, limits: Limits) -> Vec<String> {
    let mut sentences: Vec<_> = work.groups.iter().take(MAX_GROUPS_IN_SUMMARY).map(describe_group).collect();
    if work.groups.len() > MAX_GROUPS_IN_SUMMARY {
        sentences.push(format!("It has {}.", counted(work.groups.len() - MAX_GROUPS_IN_SUMMARY, "more active stage")));
    }
    sentences.extend(work.groups.iter().find_map(|group| Some(describe_long_task(group, long_task(group, limits)?))));
    if evidence.is_streaming {
        sentences.insert(0, STREAMING.to_owned());
    }
    match work.idle {
        Some(idle) if evidence.is_streaming => sentences.push(format!("Spark has run no job for {}.", age(idle))),
        Some(idle) => sentences.push(describe_idle(idle, work.executors.unwrap_or(0))),
        None if work.groups.is_empty() => sentences.push("Spark is between two stages.".to_owned()),
        None => {}
    }
    sentences
}

fn describe_idle(idle: Duration, executors: u64) -> String {
    format!("Spark has run no job for {}, and the driver holds {}.", age(idle), counted(executors, "idle executor"))
}

fn describe_group(group: &TaskGroup) -> String {
    let finished = match group.total {
        Some(total) => format!("{} of {}", group.finished, counted(total, "task")),
        None => counted(group.finished, "task"),
    };
    let percent = group.percent_done.map(|percent| format!(" ({percent}% done)")).unwrap_or_default();
    let running = match group.running.first() {
        None => counted(group.running_count, "task") + " running",
        Some(only) if group.running_count == 1 => format!("1 running for {}", age(only.elapsed)),
        Some(oldest) => format!("{} running for up to {}", group.running_count, age(oldest.elapsed)),
    };
    format!("In {}{percent}, it has finished {finished} and has {running}.", group.name)
}

fn describe_long_task(group: &TaskGroup, task: &RunningTask) -> String {
    let on_host = task.host.as_ref().map(|host| format!(" on {host}")).unwrap_or_default();
    // The age is in whole seconds, and "at most" must stay true.
    let longest = group.durations.map(|peers| peers.longest + Duration::from_millis(999)).unwrap_or_default();
    format!(
        "Task {} of {} has run for {}{on_host}, and its peers took at most {}.",
        task.name,
        group.name,
        age(task.elapsed),
        age(longest)
    )
}
