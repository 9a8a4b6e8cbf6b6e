//! Decides whether a job succeeded, before anything is said about a cause.

use schemars::JsonSchema;
use serde::Serialize;

use super::ending::Ending;
use super::last_words::{self, Grade, Writer};
use crate::attempt_logs::AttemptLogs;
use crate::event::{Event, Role};
use crate::framework::Framework;
use crate::parse::marker::Scope;
use crate::text::TextKind;

/// Only a Spark driver in client mode logs these.
const CLIENT_DRIVER_PHRASES: [&str; 2] = ["YarnClientSchedulerBackend", " YarnScheduler: "];
/// Only the ApplicationMaster of such a driver logs these.
const CLIENT_AM_PHRASES: [&str; 3] =
    ["Driver terminated or disconnected", "Driver terminated with exit code", "deploy.yarn.ExecutorLauncher"];
const CLUSTER_MODE_PHRASES: [&str; 2] = ["Starting the user application in a separate Thread", "YarnClusterScheduler"];
const DRIVER_STOPPED: &str = "Successfully stopped SparkContext";
/// The phrases that show where a Spark driver ran.
pub const MODE_PHRASES: [&[&str]; 3] = [&CLIENT_DRIVER_PHRASES, &CLIENT_AM_PHRASES, &CLUSTER_MODE_PHRASES];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Failed,
    Succeeded,
    Running,
    Unknown,
}

/// An outcome that needs no search for a cause.
pub struct Settled<'a> {
    pub outcome: Outcome,
    pub is_certain: bool,
    /// The entry that says so.
    pub statement: Option<&'a Event<'a>>,
}

/// Returns whether this is a Spark application whose driver ran outside YARN. It is None if the logs do not show that.
pub fn is_client_mode(logs: &AttemptLogs) -> Option<bool> {
    if logs.mentions(&CLIENT_DRIVER_PHRASES) || logs.mentions(&CLIENT_AM_PHRASES) {
        Some(true)
    } else {
        logs.mentions(&CLUSTER_MODE_PHRASES).then_some(false)
    }
}

/// Returns None if the job failed or may have failed. `yarn_says_succeeded` is the application's final status.
pub fn settle<'a>(logs: &'a AttemptLogs<'a>, ending: &Ending<'a>, yarn_says_succeeded: bool) -> Option<Settled<'a>> {
    let settled = |outcome, is_certain| Some(Settled { outcome, is_certain, statement: ending.success });
    let states_failure = ending.success.is_none() && !ending.statements.is_empty();
    // YARN says SUCCEEDED for a Tez session even if its last DAG failed.
    if states_failure && (!yarn_says_succeeded || logs.framework == Framework::Tez) {
        return None;
    }
    let client_mode = is_client_mode(logs);
    if client_mode == Some(true) {
        return match driver_output(logs) {
            Some(events) if shows_failure(events) => None,
            Some(events) if events.iter().any(|event| event.entry.contains(DRIVER_STOPPED)) => {
                // A driver also stops in good order when its code exits with an error status.
                settled(Outcome::Succeeded, false)
            }
            Some(_) if ending.success.is_none() => None,
            _ => settled(Outcome::Unknown, false),
        };
    }
    if yarn_says_succeeded {
        return settled(Outcome::Succeeded, true);
    }
    let success = ending.success?;
    let is_contradicted = match success.role {
        Role::AmSuccess => {
            let may_be_client_mode = logs.framework == Framework::Spark && client_mode.is_none();
            may_be_client_mode && driver_output(logs).is_some_and(ends_with_uncaught_exception)
        }
        _ => fails_after(logs, success),
    };
    if is_contradicted { None } else { settled(Outcome::Succeeded, true) }
}

/// Returns the text that is not a container's log, if a driver wrote some of it.
fn driver_output<'a>(logs: &'a AttemptLogs<'a>) -> Option<&'a [Event<'a>]> {
    let outside_containers =
        logs.files.iter().filter(|file| file.origin.container.is_none() && file.origin.kind == TextKind::Log);
    let is_from_driver = |event: &Event| {
        let has_phrase = CLIENT_DRIVER_PHRASES.iter().any(|phrase| event.entry.contains(phrase));
        has_phrase || event.role == Role::Uncaught || event.entry.traceback.is_some()
    };
    outside_containers.map(|file| file.events.as_slice()).find(|events| events.iter().any(is_from_driver))
}

fn last_grade(events: &[Event]) -> Option<Grade> {
    last_words::find(events, Writer { exit_code: None, is_one_program: false })
        .map(|words| if words.event.role == Role::Uncaught { Grade::Uncaught } else { words.grade })
}

fn ends_with_uncaught_exception(events: &[Event]) -> bool {
    last_grade(events) == Some(Grade::Uncaught)
}

fn shows_failure(events: &[Event]) -> bool {
    let is_last_job_aborted = |event: &Event| event.entry.scope() == Some(Scope::SparkJob) && !event.is_survived;
    let is_failure = |event: &Event| event.role == Role::JobFailure || is_last_job_aborted(event);
    last_grade(events) >= Some(Grade::PrintedTrace) || events.iter().any(is_failure)
}

/// Returns whether the client or the session failed after one of its jobs had succeeded.
fn fails_after(logs: &AttemptLogs, success: &Event) -> bool {
    logs.main_files().any(|file| {
        let mut later = file.events.iter().skip_while(|event| !std::ptr::eq(*event, success)).skip(1);
        later.any(|event| match event.role {
            Role::Uncaught => true,
            Role::Error => !event.is_survived && (event.entry.level.is_some() || event.has_known_error()),
            Role::WorkerFailure => event.entry.level.is_none() && !event.exits.is_empty(),
            _ => false,
        })
    })
}
