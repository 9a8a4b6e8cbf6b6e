//! Explains the end of one process by its exit code, and by the output that goes with that code.

use yarn_model::Order;

use super::last_words::{self, Grade, LastWords, Writer};
use super::lead::Lead;
use crate::cause::Cause;
use crate::causes;
use crate::event::{Event, Role};
use crate::exit_code::{self, ExitMention, Process};
use crate::framework::Framework;
use crate::pattern::Strength;

/// Spark's executors exit with these after any uncaught exception.
const UNCAUGHT_IN_EXECUTOR: [i32; 2] = [50, 51];
const EXECUTOR_OUT_OF_MEMORY: i32 = 52;

pub struct ProcessEnd<'a> {
    pub files: Vec<&'a [Event<'a>]>,
    /// The exit code, and the entry that gives it.
    pub exit: Option<(&'a Event<'a>, ExitMention)>,
    pub framework: Framework,
    pub logs_were_read: bool,
}

pub fn follow<'a>(end: &ProcessEnd<'a>) -> Option<Lead<'a>> {
    let code = end.exit.map(|(_, exit)| exit.code);
    let is_users_code = end.exit.is_some_and(|(_, exit)| exit.process == Process::UserProgram && exit.code <= 125);
    if let Some(code) = code.filter(|code| !is_users_code && !UNCAUGHT_IN_EXECUTOR.contains(code))
        && let Some((cause, strength)) = causes::of_exit_code(code, end.framework)
        && strength > Strength::Wrapper
    {
        return error_that_goes_with(&end.files, |other| has_exit_code(other, cause, code));
    }

    let is_pyspark_driver = is_users_code && end.framework == Framework::Spark;
    let writer = Writer { exit_code: code, is_one_program: is_pyspark_driver };
    // A framework's JVM has a file to itself. Spark sends all that its Python driver prints to stdout.
    let jvm_file = if is_pyspark_driver { "stderr" } else { "syslog" };
    let is_jvm_log = |events: &[Event]| {
        let origin = events.first().map(|event| &event.entry.text.origin);
        is_users_code && origin.is_some_and(|origin| origin.container.is_some() && origin.name.starts_with(jvm_file))
    };
    let files = end.files.iter().filter(|events| !is_jvm_log(events));
    let mut all: Vec<LastWords> = files.filter_map(|events| last_words::find(events, writer)).collect();
    // Of equal grades, a known error is better, and then stderr is better than stdout.
    all.order_by_key(|words| {
        (rank(words, code), words.event.strength(), words.event.entry.text.origin.name.contains("err"))
    });
    let Some(best) = all.pop() else {
        return end.exit.filter(|_| end.is_deliberate(false)).map(|(event, _)| Lead::exit_status(event));
    };

    let mut lead = end.lead_from(&best);
    let rivals =
        all.iter().filter(|other| other.grade >= Grade::PrintedTrace && !is_same_error(other.event, best.event));
    lead.alternatives.extend(rivals.map(|other| other.event));
    lead.is_unbroken &= lead.alternatives.is_empty();
    lead.alternatives.extend(best.previous_error.filter(|_| lead.is_last_words));
    lead.alternatives.extend(best.later_message);
    lead.has_later_message = best.later_message.is_some();
    Some(lead)
}

/// A program that exits with a status of its own has caught its exceptions, so its last message says more.
fn rank(words: &LastWords, exit_code: Option<i32>) -> Grade {
    let has_own_status = exit_code.is_some_and(|code| code != 1);
    match words.grade {
        Grade::PrintedTrace if has_own_status => Grade::Consequence,
        Grade::Consequence if words.event.role == Role::Uncaught => Grade::PrintedTrace,
        grade => grade,
    }
}

fn is_same_error(one: &Event, other: &Event) -> bool {
    let cause_of = |event: &Event| event.finding.map(|finding| finding.cause);
    cause_of(one) == cause_of(other)
}

impl<'a> ProcessEnd<'a> {
    fn lead_from(&self, words: &LastWords<'a>) -> Lead<'a> {
        let event = words.event;
        if event.has_known_error() {
            let is_fatal_message = !event.entry.has_trace() && event.strength() == Some(Strength::Fatal);
            // Python prints the same for an exception that the top level has caught.
            let is_jvm_exit = words.grade == Grade::Uncaught && event.entry.traceback.is_none();
            let goes_with_exit = self.exit.is_some() && (words.grade == Grade::Uncaught || is_fatal_message);
            return Lead { is_unbroken: words.is_last && (is_jvm_exit || goes_with_exit), ..Lead::of(event) };
        }
        let is_error_message = words.grade >= Grade::Error;
        if event.entry.has_trace() || !self.is_deliberate(is_error_message || self.is_from_log_file(event)) {
            return Lead { is_unbroken: words.grade == Grade::Uncaught, ..Lead::of(event) };
        }
        if self.exit.is_none() && !is_error_message {
            return Lead::of(event).uncertain();
        }
        Lead { is_last_words: words.grade >= Grade::Remark, ..Lead::exit_status(event) }.uncertain()
    }

    fn is_from_log_file(&self, event: &Event) -> bool {
        event.entry.text.origin.container.is_some()
    }

    /// Returns whether the user's program chose to exit. `has_output` means that its own output is at hand.
    fn is_deliberate(&self, has_output: bool) -> bool {
        let runs_any_program = self.framework.can_run_any_program();
        let Some((event, exit)) = self.exit else {
            // `yarn logs` shows no exit code, but it shows each file to its end.
            let is_whole_log =
                self.files.iter().filter_map(|events| events.last()).any(|last| self.is_from_log_file(last));
            return runs_any_program && is_whole_log;
        };
        let is_users_program = match exit.process {
            Process::UserProgram => true,
            Process::Launcher | Process::ContainerExecutor => false,
            // The job's code may also end the JVM of a framework.
            Process::Container | Process::Am => {
                let may_be_sparks =
                    self.framework == Framework::Unknown && exit_code::is_defined_by(Framework::Spark, exit.code);
                let runs_any_program = runs_any_program && (has_output || !may_be_sparks);
                runs_any_program
                    || (has_output && exit.code != 1 && !exit_code::is_defined_by(self.framework, exit.code))
            }
        };
        // Every JVM and interpreter also exits with 1 after an exception, which only the logs can rule out.
        let is_own_status =
            matches!(exit.code, 2..=125 | 255) || (exit.code == 1 && (has_output || self.logs_were_read));
        is_users_program && is_own_status && !event.entry.contains("Shell error output")
    }
}

/// Returns whether a process that fails for `other` can have the exit code that stands for `cause`.
fn has_exit_code(other: &Cause, cause: &Cause, code: i32) -> bool {
    let is_out_of_memory = code == EXECUTOR_OUT_OF_MEMORY && other.id.starts_with("memory.");
    other == cause || other.refines(cause) || is_out_of_memory || other.exit_codes.iter().any(|rule| rule.code == code)
}

/// Returns the strongest error with one of these causes that the process did not survive.
pub fn error_that_goes_with<'a>(files: &[&'a [Event<'a>]], is_possible: impl Fn(&Cause) -> bool) -> Option<Lead<'a>> {
    let is_candidate = |event: &&Event| {
        let was_handled = event.role == Role::Warning && !event.entry.is_from_framework;
        let fits = event.finding.is_some_and(|finding| is_possible(finding.cause));
        fits && event.has_known_error() && !event.is_survived && !was_handled && event.role != Role::WorkerFailure
    };
    let is_own_task = |event: &&Event| event.entry.headline.starts_with("Exception in task") && !event.is_survived;
    let events = || files.iter().copied().flatten();
    let own_tasks =
        events().filter(is_own_task).filter(|event| event.finding.is_some_and(|finding| is_possible(finding.cause)));
    let candidates: Vec<&Event> = own_tasks.chain(events().filter(is_candidate)).collect();
    let best = *candidates.iter().rev().max_by_key(|event| event.strength())?;
    let has_rival = candidates.iter().any(|other| other.strength() == best.strength() && !is_same_error(other, best));
    Some(Lead { is_unbroken: !has_rival, ..Lead::of(best) })
}
