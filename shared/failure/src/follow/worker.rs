//! Follows an entry that blames a task or a container into the logs of that worker.

use yarn_model::ContainerId;

use super::ending::is_about_am_container;
use super::lead::{Lead, Weight};
use super::process::{self, ProcessEnd};
use super::worker_names::{attempts_of_failed_task, container_of, host_of, named_container, task_attempt_of};
use crate::attempt_logs::AttemptLogs;
use crate::cause::Cause;
use crate::event::{Event, Role};
use crate::exit_code::{self, ExitMention, Process};
use crate::parse::marker::Scope;
use crate::pattern::Strength;
use crate::text::TextKind;

/// This many of the workers that failed are followed.
const MAX_WORKERS: usize = 3;
/// The job failed because workers did, and these do not say which.
const WORKERS_FAILED: [&str; 6] = [
    "Application Master failed. exiting",
    "Max number of executor failures",
    "Due to executor failures",
    "Diagnostics., total=",
    "Application Failure: desired",
    "Job failed as tasks failed",
];
/// These often follow the death of a container, and do not give its reason.
const WORKER_IS_GONE: [&str; 6] = [
    "FetchFailed",
    "Missing an output location",
    "TaskExecutor is shutting down",
    "Heartbeat of TaskManager",
    "is no longer reachable",
    "remote task manager",
];
const TASK_PHRASES: [&str; 4] = ["Lost task ", "TaskAttempt ", "from the Python worker", "Recovery is suppressed by"];

pub fn points_at_workers(logs: &AttemptLogs, event: &Event) -> bool {
    names_one_worker(logs, event) || mentions(event, &WORKERS_FAILED) || mentions(event, &WORKER_IS_GONE)
}

pub fn names_one_worker(logs: &AttemptLogs, event: &Event) -> bool {
    let names_container = !is_about_am_container(event) && named_container(logs, event).is_some();
    names_container || event.entry.contains("Lost task ") || attempts_of_failed_task(event).is_some()
}

fn mentions(event: &Event, phrases: &[&'static str]) -> bool {
    phrases.iter().any(|phrase| event.entry.contains(phrase))
}

/// Returns the best explanation of the worker failure that `pointer` reports.
pub fn follow<'a>(logs: &'a AttemptLogs<'a>, pointer: &'a Event<'a>, logs_were_read: bool) -> Option<Lead<'a>> {
    let is_worker_gone = mentions(pointer, &WORKER_IS_GONE);
    let reports = if is_worker_gone { lost_workers(logs) } else { reports_behind(logs, pointer) };
    let mut leads: Vec<Lead> = reports.iter().map(|report| follow_report(logs, report, logs_were_read)).collect();
    let workers: Vec<ContainerId> = reports.iter().filter_map(|report| container_of(logs, report)).collect();
    if is_worker_gone {
        leads.retain(|lead| lead.weight() >= Weight::Root);
    } else if workers.is_empty() && leads.iter().all(Lead::is_open) {
        leads.extend(unnamed_workers(logs, logs_were_read));
    }

    let best = leads.iter().rev().max_by_key(|lead| lead.weight()).cloned();
    let mut lead = best.unwrap_or_else(|| Lead::of(pointer));
    let cause_of = |lead: &Lead| lead.finding.map(|finding| finding.cause);
    lead.is_unbroken &=
        !is_worker_gone && leads.iter().all(|other| other.is_open() || cause_of(other) == cause_of(&lead));
    lead.path.insert(0, pointer);
    lead.workers = Some(workers);
    Some(lead)
}

/// Returns the entries that describe the failures that `pointer` refers to.
fn reports_behind<'a>(logs: &'a AttemptLogs<'a>, pointer: &'a Event<'a>) -> Vec<&'a Event<'a>> {
    if let Some(attempts) = attempts_of_failed_task(pointer) {
        let attempt_of = |event: &Event<'a>| task_attempt_of(event).filter(|attempt| attempt.starts_with(&attempts));
        // Only the last attempt made the task fail.
        let last = logs.worker_failures().filter_map(attempt_of).max_by_key(|attempt| (attempt.len(), *attempt));
        let of_last = logs.worker_failures().filter(|event| last.is_some() && attempt_of(event) == last);
        let best = of_last.max_by_key(|event| {
            (event.strength().max(Some(Strength::Hint)), exit_of(logs, event).map(|exit| exit.process))
        });
        if let Some(report) = best.filter(|report| report.has_known_error() || container_of(logs, report).is_some()) {
            return vec![report];
        }
        // The JobHistory server lists the attempts of the failed task.
        let from_server = logs.worker_failures().filter(|event| event.entry.text.origin.kind == TextKind::Diagnostics);
        return best.into_iter().chain(from_server.last()).collect();
    }
    if pointer.role == Role::WorkerFailure || names_one_worker(logs, pointer) {
        return vec![pointer];
    }
    let has_failed = |event: &&Event| {
        event.has_known_error() || event.exits.iter().any(|exit| exit_code::is_worker_failure(exit.code))
    };
    // Spark counts only the executors that died, and not the tasks that failed in a living one.
    let counts_tasks = pointer.entry.contains("tasks failed");
    let is_counted = |event: &&Event| counts_tasks || event.entry.scope() != Some(Scope::Task);
    let mut failures: Vec<&Event> = logs.worker_failures().filter(has_failed).filter(is_counted).collect();
    // The distributed shell fails for its first failed worker. The other frameworks fail for their last.
    if !logs.framework.can_run_any_program() {
        failures.reverse();
    }
    one_for_each_worker(logs, failures)
}

/// Returns the containers that died, if the job did not finish any work after that.
fn lost_workers<'a>(logs: &'a AttemptLogs<'a>) -> Vec<&'a Event<'a>> {
    let is_lost_container = |event: &&Event| event.entry.scope() == Some(Scope::Container) && !event.is_survived;
    one_for_each_worker(logs, logs.worker_failures().filter(is_lost_container).collect())
}

fn one_for_each_worker<'a>(logs: &AttemptLogs, failures: Vec<&'a Event<'a>>) -> Vec<&'a Event<'a>> {
    let mut workers = Vec::new();
    let is_new = |event: &&Event| {
        let worker = container_of(logs, event);
        let is_new = !workers.contains(&worker);
        workers.push(worker);
        is_new
    };
    failures.into_iter().filter(is_new).take(MAX_WORKERS).collect()
}

/// Explains one worker by the report of its failure, and by its own logs.
fn follow_report<'a>(logs: &'a AttemptLogs<'a>, report: &'a Event<'a>, logs_were_read: bool) -> Lead<'a> {
    let exit = exit_of(logs, report);
    let reported = Lead { worker_exit: exit, ..Lead::of(report) };
    if reported.is_root_cause() {
        return reported;
    }
    let mut files = container_of(logs, report).map(|container| logs.files_of(container)).unwrap_or_default();
    if files.is_empty() {
        files.extend(report.quoted_files.iter().map(Vec::as_slice));
    }
    let inner = match exit {
        Some(exit) => process::follow(&ProcessEnd {
            files,
            exit: Some((report, exit)),
            framework: logs.framework,
            logs_were_read,
        }),
        None => process::error_that_goes_with(&files, ends_process).map(Lead::uncertain),
    };
    Lead::better(Some(reported.clone()), inner).unwrap_or(reported)
}

/// Returns whether this cause makes a process die or hang without a report.
fn ends_process(cause: &Cause) -> bool {
    cause.id.starts_with("memory.") || cause.id.starts_with("crash.")
}

/// Returns the worker's exit code. A statement about the whole job gives the job's own code before that.
fn exit_of(logs: &AttemptLogs, report: &Event) -> Option<ExitMention> {
    let entry = &report.entry;
    let start = match named_container(logs, report) {
        _ if report.role == Role::WorkerFailure => entry.last_failure_start,
        Some((position, _)) => position,
        None => entry.positions_of("Lost task ").last()?,
    };
    let exits = report.exits.iter().filter(|exit| exit.position >= start).rev();
    exits.max_by_key(|exit| (exit.process == Process::UserProgram, exit.code < 0)).copied()
}

/// Returns the errors with which the workers' logs end. This is all there is if nothing names the failed worker.
fn unnamed_workers<'a>(logs: &'a AttemptLogs<'a>, logs_were_read: bool) -> impl Iterator<Item = Lead<'a>> {
    let ends = logs.workers().into_iter().map(move |worker| ProcessEnd {
        files: logs.files_of(worker),
        exit: None,
        framework: logs.framework,
        logs_were_read,
    });
    ends.filter_map(|end| process::follow(&end)).filter(|lead| !lead.is_open()).map(Lead::uncertain)
}

/// Where a failure happened.
#[derive(Default)]
pub struct Location<'a> {
    pub is_in_worker: bool,
    pub container: Option<ContainerId>,
    pub host: Option<&'a str>,
    /// The ApplicationMaster's report of the task that failed, if the lead only repeats that task's exception.
    pub task_report: Option<&'a Event<'a>>,
}

pub fn locate<'a>(logs: &'a AttemptLogs<'a>, lead: &Lead<'a>) -> Location<'a> {
    let event = lead.event;
    let origin = &event.entry.text.origin;
    let task_report = task_with_same_error(logs, event);
    let is_about_worker = |event: &&Event| {
        logs.writing_worker(event).is_some()
            || names_one_worker(logs, event)
            || mentions(event, &TASK_PHRASES)
            || (event.role == Role::WorkerFailure && container_of(logs, event).is_some())
    };
    let path = lead.path.iter().rev().copied().filter(|_| lead.workers.is_some());
    let about_worker: Vec<&Event> =
        std::iter::once(event).chain(path).filter(is_about_worker).chain(task_report).collect();
    if about_worker.is_empty() {
        let named = || ContainerId::find_all(event.entry.content()).find(|&id| !logs.is_worker(id));
        return Location {
            container: origin.container.or_else(named),
            host: origin.host.as_deref(),
            ..Location::default()
        };
    }
    let container = about_worker.iter().find_map(|event| container_of(logs, event));
    let mut origins = logs.texts.iter().map(|text| &text.origin);
    let host_of_logs =
        origins.find(|origin| container.is_some() && origin.container == container && origin.host.is_some());
    let host = host_of_logs.and_then(|origin| origin.host.as_deref());
    let host = host.or_else(|| about_worker.iter().find_map(|event| host_of(event)));
    Location { is_in_worker: true, container, host, task_report }
}

/// A driver's exception may repeat that of a task without naming the task.
fn task_with_same_error<'a>(logs: &'a AttemptLogs<'a>, event: &Event) -> Option<&'a Event<'a>> {
    let finding = event.finding.filter(|_| event.role != Role::WorkerFailure && event.entry.has_trace())?;
    let key_words = |event: &Event| event.entry.text.rest_of_line(event.key_position(), 60);
    let is_same = |report: &&Event| {
        let has_same_cause = report.finding.is_some_and(|other| other.cause == finding.cause);
        has_same_cause && !report.is_survived && key_words(report) == key_words(event)
    };
    let reports: Vec<&Event> = logs.worker_failures().filter(is_same).collect();
    reports.iter().rev().find(|report| container_of(logs, report).is_some()).or(reports.last()).copied()
}
