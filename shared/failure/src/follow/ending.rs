//! What YARN and the framework say about the end of a failed attempt.

use super::lead::Lead;
use crate::attempt_logs::AttemptLogs;
use crate::event::{Event, Role};
use crate::exit_code::{self, ExitMention, Process};
use crate::text::TextKind;

/// Only YARN's message about the ApplicationMaster's own container has these.
const AM_CONTAINER_PHRASES: [&str; 2] = ["AM Container for", "Failing this attempt"];

pub struct Ending<'a> {
    /// The entries that say that the job failed: YARN's diagnostics first, and then those in the logs, in order.
    pub statements: Vec<&'a Event<'a>>,
    /// The last entry that says that a job succeeded, if no failure is stated after it.
    pub success: Option<&'a Event<'a>>,
}

impl<'a> Ending<'a> {
    pub fn find(logs: &'a AttemptLogs<'a>) -> Self {
        let mut from_yarn = Vec::new();
        let mut from_logs = Vec::new();
        let mut success = None;
        for file in logs.main_files() {
            for event in &file.events {
                match event.role {
                    Role::JobFailure if file.origin.kind == TextKind::Diagnostics => from_yarn.push(event),
                    Role::JobFailure => {
                        from_logs.push(event);
                        success = None;
                    }
                    Role::JobStart | Role::JobSuccess => {
                        from_logs.clear();
                        success = Some(event).filter(|event| event.role == Role::JobSuccess);
                    }
                    Role::AmSuccess => success = Some(event),
                    _ => {}
                }
            }
        }
        let mut ending = Self { statements: from_yarn, success };
        // An ApplicationMaster that was killed did not die of a job that had failed in it before.
        if !ending.exit().is_some_and(|(_, exit)| exit_code::is_kill(exit.code)) {
            ending.statements.extend(from_logs);
            let quoted = ending.quoted_am_output().into_iter().flatten();
            ending.statements.extend(quoted.filter(|event| event.role == Role::JobFailure));
        }
        ending
    }

    /// Returns the statement that says most about the reason.
    pub fn stated_reason(&self) -> Option<Lead<'a>> {
        let leads = self.statements.iter().map(|event| Lead::of(event));
        // A framework repeats its reason in several entries, and only some have the whole stack trace.
        leads.rev().max_by_key(|lead| {
            let entry = &lead.event.entry;
            let is_yarns_own_reason = entry.text.origin.kind == TextKind::Diagnostics && lead.is_root_cause();
            (
                is_yarns_own_reason && !entry.has_trace(),
                lead.weight(),
                !entry.java_frames.is_empty(),
                !lead.event.exits.is_empty(),
            )
        })
    }

    /// Returns whether the framework names the exception that ended the job's own code.
    pub fn has_stack_trace(&self) -> bool {
        let has_own_trace = |event: &&Event| event.entry.is_about_user_code && !event.entry.java_frames.is_empty();
        self.statements.iter().filter(|event| !event.entry.contains("finished with failed status")).any(has_own_trace)
    }

    /// Returns the exit code of the ApplicationMaster, or that of the user's program inside it.
    pub fn exit(&self) -> Option<(&'a Event<'a>, ExitMention)> {
        let exits = self.statements.iter().flat_map(|&event| event.exits.iter().map(move |&exit| (event, exit)));
        let is_of_main_process = |(event, exit): &(&Event, ExitMention)| {
            exit.process != Process::UserProgram || !event.entry.contains("subprocess failed")
        };
        exits.filter(is_of_main_process).rev().max_by_key(|(_, exit)| exit.process)
    }

    /// Returns the files of the ApplicationMaster or client. Without its logs, their ends in the diagnostics are used.
    pub fn own_output(&self, logs: &'a AttemptLogs<'a>) -> Vec<&'a [Event<'a>]> {
        let all = || logs.main_files().filter(|file| file.origin.kind == TextKind::Log);
        let of_container: Vec<_> = all().filter(|file| file.origin.container.is_some()).collect();
        let mut files: Vec<&[Event]> = of_container.iter().map(|file| file.events.as_slice()).collect();
        if !of_container.iter().any(|file| file.origin.name.contains("err")) {
            files.extend(self.quoted_am_output());
        }
        // Where YARN describes the ApplicationMaster's container, the text around that is only a client's output.
        let is_described = self.statements.iter().any(|event| is_about_am_container(event));
        if !is_described {
            files.extend(all().filter(|file| file.origin.container.is_none()).map(|file| file.events.as_slice()));
        }
        files
    }

    fn quoted_am_output(&self) -> Vec<&'a [Event<'a>]> {
        // A framework's report of an exception in the user's code quotes the output of a worker.
        let quotes_worker = |event: &Event| event.entry.is_about_user_code && event.entry.traceback.is_none();
        let about_am = self.statements.iter().filter(|event| is_about_am_container(event) || !quotes_worker(event));
        about_am.flat_map(|event| &event.quoted_files).map(Vec::as_slice).collect()
    }
}

pub fn is_about_am_container(event: &Event) -> bool {
    AM_CONTAINER_PHRASES.iter().any(|phrase| event.entry.contains(phrase))
}
