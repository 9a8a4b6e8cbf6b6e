//! Lists the errors that did not end the job.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::Order;

use super::lead::{Lead, Weight};
use super::worker_names::{container_of, executor_of, task_attempt_of};
use crate::attempt_logs::{AttemptLogs, LogFile};
use crate::cause::Cause;
use crate::event::{Event, Role};
use crate::exit_code;
use crate::pattern::Strength;
use crate::text::{Quote, TextKind};

/// One kind of error after which the process or the job went on.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Survived {
    /// An ID from the catalogue.
    #[schemars(with = "String")]
    pub cause: &'static Cause,
    /// How often it happened in the logs that were read.
    pub count: usize,
    /// Its first occurrence.
    pub evidence: Vec<Quote>,
    #[serde(skip)]
    pub key_line: String,
}

#[derive(Default)]
pub struct OtherErrors {
    /// The most frequent comes first.
    pub survived: Vec<Survived>,
    /// The causes of errors that came with the failure or after it, or whose end is not shown.
    pub unresolved: Vec<&'static Cause>,
}

/// `lead` is None if no failure was found. `has_succeeded` means that the job survived every error.
pub fn other_errors<'a>(logs: &'a AttemptLogs<'a>, lead: Option<&Lead<'a>>, has_succeeded: bool) -> OtherErrors {
    let mut survived = BTreeMap::<&str, Vec<&Event>>::new();
    let mut unresolved = Vec::new();
    let is_container_log = |file: &LogFile| file.origin.kind == TextKind::Log && file.origin.container.is_some();
    let has_am_log = logs.main_files().any(is_container_log);
    let was_killed = lead.and_then(|lead| lead.finding).is_some_and(|finding| has_kill_code(finding.cause));
    let is_the_failure = |event: &Event| lead.is_some_and(|lead| is_part_of_failure(logs, lead, event));

    for (file, events) in logs.files.iter().flat_map(|file| with_quoted_output(file, has_am_log)) {
        let is_worker_log = file.origin.container.is_some_and(|container| logs.is_worker(container));
        let end = lead.and_then(|lead| position_of_end(logs, lead, events));
        for (index, event) in events.iter().enumerate() {
            let Some(finding) = event.finding.filter(|_| is_error(event)) else { continue };
            // The ApplicationMaster reports each failed task too.
            let is_reported_twice = is_worker_log && has_am_log && !matches!(event.role, Role::Error | Role::Warning);
            if is_reported_twice || is_the_failure(event) {
                continue;
            }
            let is_own_error = is_users_own(event);
            // A symptom shortly before the end may come from the same failure.
            let is_independent =
                is_own_error || finding.strength > Strength::Symptom || lead.is_some_and(is_in_users_code);
            let precedes_end = is_independent && end.is_some_and(|end| index < end);
            // A program that has logged an error did not kill itself for it.
            let precedes_kill = was_killed && event.entry.level.is_some();
            let was_handled = is_own_error && (event.role == Role::Warning || precedes_kill);
            if has_succeeded || event.is_survived || precedes_end || was_handled {
                survived.entry(finding.cause.id).or_default().push(event);
            } else if event.role != Role::Warning && !unresolved.contains(&finding.cause) {
                unresolved.push(finding.cause);
            }
        }
    }
    let mut survived: Vec<Survived> = survived.into_values().filter_map(|events| summarize(&events)).collect();
    survived.order_by_key(|survived| Reverse(survived.count));
    OtherErrors { survived, unresolved }
}

/// Returns the file's events. Without the ApplicationMaster's log, the end of it in the diagnostics is added.
fn with_quoted_output<'a>(
    file: &'a LogFile<'a>,
    has_am_log: bool,
) -> impl Iterator<Item = (&'a LogFile<'a>, &'a [Event<'a>])> {
    let statements = file.events.iter().filter(move |event| !has_am_log && event.role == Role::JobFailure);
    // YARN repeats the same output.
    let quoted = statements.filter_map(|event| event.quoted_files.last()).take(1);
    std::iter::once(&file.events).chain(quoted).map(move |events| (file, events.as_slice()))
}

fn is_error(event: &Event) -> bool {
    let is_real = event.finding.is_some_and(|finding| !finding.cause.is_waiting) && event.has_known_error();
    match event.role {
        // An executor that runs out of heap kills itself, so all that its driver sees is a signal.
        Role::WorkerFailure => {
            is_real || (event.entry.headline.starts_with("Lost executor") && !event.exits.is_empty())
        }
        Role::Uncaught | Role::Error | Role::JobFailure => is_real,
        Role::FrameworkError => {
            is_real && (event.entry.marker.is_some() || event.strength() != Some(Strength::Generic))
        }
        Role::Warning => is_real && !event.entry.is_from_framework,
        _ => false,
    }
}

fn is_in_users_code(lead: &Lead) -> bool {
    lead.is_last_words || lead.weight() == Weight::Exception
}

fn is_on_path(lead: &Lead, event: &Event) -> bool {
    std::iter::once(&lead.event).chain(&lead.path).any(|on_path| std::ptr::eq(*on_path, event))
}

fn has_kill_code(cause: &Cause) -> bool {
    cause.exit_codes.iter().any(|rule| exit_code::is_kill(rule.code))
}

fn is_users_own(event: &Event) -> bool {
    matches!(event.role, Role::Error | Role::Uncaught | Role::Warning) && !event.entry.is_from_framework
}

/// Returns where the failure is among the events of one file.
fn position_of_end(logs: &AttemptLogs, lead: &Lead, events: &[Event]) -> Option<usize> {
    let is_end = |event: &Event| is_part_of_failure(logs, lead, event) || event.role == Role::JobFailure;
    let of_lead = events.iter().position(|event| std::ptr::eq(event, lead.event));
    of_lead.or_else(|| events.iter().rposition(is_end))
}

/// Returns whether the event is the failure itself, as another layer or an earlier attempt of the task reported it.
fn is_part_of_failure(logs: &AttemptLogs, lead: &Lead, event: &Event) -> bool {
    let key_words = |event: &Event| event.entry.text.rest_of_line(event.key_position(), 40);
    let is_same_cause = lead.finding.zip(event.finding).is_some_and(|(failure, other)| {
        let is_same_error = other.strength != Strength::Generic || key_words(event) == key_words(lead.event);
        (failure.cause == other.cause && is_same_error) || failure.cause.refines(other.cause)
    });
    let is_same_worker = event.role == Role::WorkerFailure
        && lead.workers.iter().flatten().any(|&worker| container_of(logs, event) == Some(worker));
    is_on_path(lead, event) || is_same_cause || is_same_worker || (event.role == Role::JobFailure && !event.is_survived)
}

/// A framework logs one failure in several entries, so the most reliable kind of entry is counted.
fn summarize(events: &[&Event]) -> Option<Survived> {
    let first = events.first()?;
    let lost_executors = events.iter().filter(|event| event.entry.headline.starts_with("Lost executor"));
    let executors: BTreeSet<&str> = lost_executors.filter_map(|event| executor_of(event)).collect();
    let reports = events.iter().filter(|event| event.role == Role::WorkerFailure);
    let task_attempts: BTreeSet<&str> = reports.filter_map(|event| task_attempt_of(event)).collect();
    let count_of = |is_counted: fn(&Event) -> bool| events.iter().filter(|event| is_counted(event)).count();
    let tasks =
        count_of(|event| event.entry.headline.starts_with("Lost task") || event.entry.contains(" to FAILED on "));
    let of_workers = [executors.len(), task_attempts.len(), tasks].into_iter().find(|&count| count > 0).unwrap_or(1);
    let own = count_of(|event| event.role != Role::WorkerFailure && !event.entry.is_from_framework);
    Some(Survived {
        cause: first.finding?.cause,
        count: of_workers.max(own),
        evidence: vec![first.entry.text.quote(first.key_position())],
        key_line: first.key_line(),
    })
}
