//! Chooses the most likely error where the end of the job is not shown, or leads to no error message.

use std::cmp::Reverse;

use super::ending::Ending;
use super::lead::Lead;
use crate::attempt_logs::AttemptLogs;
use crate::event::{Event, Role};
use crate::exit_code;
use crate::parse::marker::Scope;
use crate::pattern::Strength;
use crate::text::TextKind;
use crate::wording::Topic;

/// `lead` is how far the end could be followed.
pub fn best_guess<'a>(logs: &'a AttemptLogs<'a>, ending: &Ending<'a>, lead: Option<&Lead<'a>>) -> Option<Lead<'a>> {
    let exit_code = ending.exit().map(|(_, exit)| exit.code);
    let names_workers = lead.is_some_and(|lead| lead.workers.as_ref().is_some_and(|workers| !workers.is_empty()));
    // Without headings, the output of the failed worker may be anywhere in the text.
    let has_headings = logs.files.iter().any(|file| file.origin.container.is_some());
    if exit_code.is_some_and(exit_code::is_kill) || (names_workers && has_headings) {
        return None;
    }
    // If the program's own output was read to its exit, only the framework can know more than that output says.
    let has_read_own_output = exit_code.is_some() && !ending.has_stack_trace() && !ending.own_output(logs).is_empty();
    let ends_with_exception =
        lead.is_some_and(|lead| lead.event.entry.has_trace() && lead.event.role != Role::JobFailure);
    let is_possible = |event: &&Event| {
        if has_read_own_output && !ends_with_exception {
            is_reason_from_framework(logs, event)
        } else {
            is_sign_of_failure(event)
        }
    };

    let files = logs.files.iter().filter(|file| file.origin.kind != TextKind::NodeState);
    let events = files.flat_map(|file| &file.events);
    let with_quoted = events.filter(|event| !event.is_survived).flat_map(|event| {
        let may_quote_reason = event.role != Role::WorkerFailure || is_possible(&event);
        let quoted = event.quoted_files.iter().flatten().filter(move |_| may_quote_reason);
        std::iter::once((event, None)).chain(quoted.map(move |quoted| (quoted, Some(event))))
    });
    let candidates = with_quoted.filter(|(event, _)| !event.is_survived && is_possible(event)).enumerate();
    let (_, (best, quoted_by)) = candidates.max_by_key(|&(index, (event, _))| {
        let is_error = !matches!(event.role, Role::Warning | Role::Noise) || event.strength() == Some(Strength::Fatal);
        let is_cleanup = event.wording.has(Topic::Shutdown);
        let known = event.has_known_error().then_some((is_job_abort(event), is_error && !is_cleanup));
        // Of errors that match a cause, the first one led to the others. Of other errors, the last one says most.
        let order = if event.finding.is_some() { Ok(Reverse(index)) } else { Err((!event.exits.is_empty(), index)) };
        (known, event.strength(), logs.writing_worker(event).is_none(), order)
    })?;
    let lead = Lead::of(best).uncertain();
    match quoted_by.filter(|report| report.role == Role::WorkerFailure) {
        Some(report) => Some(lead.after(&Lead { workers: Some(Vec::new()), ..Lead::of(report) })),
        None => Some(lead),
    }
}

/// Returns the error of a thread that died for lack of memory. Timeouts and lost workers are what follows that.
pub fn exhausted_am<'a>(logs: &'a AttemptLogs<'a>) -> Option<Lead<'a>> {
    let is_out_of_memory = |event: &&Event| {
        let is_fatal = event.strength() == Some(Strength::Fatal) && event.entry.contains("OutOfMemoryError");
        is_fatal && event.entry.scope() == Some(Scope::Thread) && !event.is_survived
    };
    let event = logs.main_files().flat_map(|file| &file.events).find(is_out_of_memory)?;
    Some(Lead::of(event).uncertain())
}

fn is_reason_from_framework(logs: &AttemptLogs, event: &Event) -> bool {
    let is_reason = is_job_abort(event) || event.strength() >= Some(Strength::Root);
    is_reason && event.role == Role::FrameworkError && logs.writing_worker(event).is_none()
}

fn is_job_abort(event: &Event) -> bool {
    event.entry.scope() == Some(Scope::SparkJob) && event.entry.has_trace()
}

fn is_sign_of_failure(event: &Event) -> bool {
    match event.role {
        Role::Uncaught | Role::Error | Role::FrameworkError | Role::WorkerFailure => true,
        // Healthy jobs log all kinds of exceptions as warnings.
        Role::Warning => {
            // YARN says that it is "skipping" an application that has to wait.
            let is_waiting = event.finding.is_some_and(|finding| finding.cause.is_waiting);
            let was_handled = event.wording.has(Topic::Recovery) && !is_waiting;
            // A person who pastes a log cuts it off after the part that matters.
            let entry = &event.entry;
            let ends_excerpt = entry.text.origin.container.is_none() && entry.range.end == entry.text.flat.len();
            let is_specific = event.strength().is_some_and(|strength| strength != Strength::Generic);
            !was_handled && (is_specific || (ends_excerpt && entry.has_trace()))
        }
        _ => false,
    }
}
