//! Follows the end of an attempt backwards, to the entry that says why it ended.

mod ending;
mod guess;
mod last_words;
mod lead;
mod outcome;
mod process;
mod survived;
mod worker;
mod worker_names;

pub use ending::Ending;
pub use lead::Lead;
pub use outcome::{MODE_PHRASES, Outcome, is_client_mode, settle};
use process::ProcessEnd;
pub use survived::{OtherErrors, Survived, other_errors};
pub use worker::{Location, locate};

use super::attempt_logs::AttemptLogs;
use super::event::{Event, Role};
use super::pattern::Strength;
use super::text::TextKind;

/// Returns the entry that explains the failure. It is None if nothing shows a failure.
///
/// `logs_were_read` means that there are no more logs to read.
pub fn find_lead<'a>(logs: &'a AttemptLogs<'a>, ending: &Ending<'a>, logs_were_read: bool) -> Option<Lead<'a>> {
    let mut lead = ending.stated_reason();
    let pointer = ending.statements.iter().copied().filter(|event| worker::points_at_workers(logs, event));
    if let Some(pointer) = pointer.max_by_key(|event| worker::names_one_worker(logs, event)) {
        if !lead.as_ref().is_some_and(Lead::is_root_cause) {
            lead = Lead::better(lead, worker::follow(logs, pointer, logs_were_read));
        }
    } else if !lead.as_ref().is_some_and(Lead::is_exception_or_root_cause) && !ending.has_stack_trace() {
        let end = ProcessEnd {
            files: ending.own_output(logs),
            exit: ending.exit(),
            framework: logs.framework,
            logs_were_read,
        };
        lead = Lead::better(lead, process::follow(&end).map(|lead| follow_further(logs, lead, logs_were_read)));
    }
    if lead.as_ref().is_none_or(Lead::is_open) {
        let guessed = guess::best_guess(logs, ending, lead.as_ref());
        lead = Lead::better(lead, guessed.map(|guessed| follow_further(logs, guessed, logs_were_read).uncertain()));
    }
    if lead.as_ref().is_some_and(|lead| !lead.is_root_cause() && !lead.is_last_words) {
        lead = Lead::better(lead, guess::exhausted_am(logs));
    }
    lead.map(|lead| refine(logs, lead))
}

/// Goes on to a worker, if the entry only says that a worker failed.
fn follow_further<'a>(logs: &'a AttemptLogs<'a>, lead: Lead<'a>, logs_were_read: bool) -> Lead<'a> {
    let is_about_worker = lead.event.role == Role::WorkerFailure || worker::points_at_workers(logs, lead.event);
    if lead.is_root_cause() || !is_about_worker {
        return lead;
    }
    let is_unbroken = lead.is_unbroken;
    let further = worker::follow(logs, lead.event, logs_were_read);
    let further = further.map(|further| if is_unbroken { further } else { further.uncertain() });
    Lead::better(Some(lead.clone()), further).unwrap_or(lead)
}

/// Replaces YARN's message with a more specific one from elsewhere, such as the state of a lost node.
fn refine<'a>(logs: &'a AttemptLogs<'a>, lead: Lead<'a>) -> Lead<'a> {
    let Some(general) = lead.finding.filter(|_| !lead.event.entry.has_trace()) else { return lead };
    let specific = logs.events().filter(|event| {
        let is_more_specific = event.finding.is_some_and(|finding| finding.cause.refines(general.cause));
        is_more_specific && event.strength() >= Some(Strength::Root) && !event.is_survived && !event.entry.has_trace()
    });
    let is_node_state = |event: &&Event| event.entry.text.origin.kind == TextKind::NodeState;
    let mut usable = specific.filter(|event| is_node_state(event) || event.role != Role::WorkerFailure);
    match usable.next() {
        Some(event) => Lead::of(event).after(&lead).uncertain(),
        None => lead,
    }
}
