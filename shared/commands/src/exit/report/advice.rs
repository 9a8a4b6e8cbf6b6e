//! What the user should do next.

use yarn_failure::causes::EXIT_NONZERO;
use yarn_failure::{Cause, Outcome};
use yarn_logs::container_logs::AppDiagnosis;

use crate::exit::subject::Subject;

const AM_DID_NOT_UNREGISTER: &str = "Check that the ApplicationMaster's command runs the ApplicationMaster in the \
    foreground. Read its log to find out why it stopped early.";
const LOST_IN_RESTART: &str = "Check whether its output is complete, and submit it again if not. Applications survive \
    a restart of the ResourceManager only with yarn.resourcemanager.recovery.enabled.";
const SPARK_CLIENT_MODE: &str = "Pipe the output of spark-submit into yarn-exit, or check its exit status.";
const NO_END_IN_TEXT: &str = "Give yarn-exit the application's ID, or the whole output of 'yarn logs'.";
const NO_KNOWN_ERROR: &str = "Its logs contain no error that yarn-exit knows. Read their last lines, and make the \
    program log why it exits.";
const READ_LAST_WORDS: &str = "The evidence is the program's last message. Find it in the program's code, \
    and check the condition that leads to it.";
const MAY_HAVE_BEEN_CAUGHT: &str = "Python prints the same traceback for an exception that the program has caught. \
    If it did, the message after the traceback is the reason for the exit.";
const CAUSE_WAS_NOT_READ: &str = "The cause is most likely in what could not be read. If that no longer exists, run \
    the job again, and run yarn-exit soon after it fails.";
/// The causes that a larger heap or overhead removes.
const TOO_LITTLE_MEMORY: [&str; 6] = [
    "memory.physical-limit",
    "memory.virtual-limit",
    "memory.os-kill",
    "memory.java-heap",
    "memory.gc-overhead",
    "memory.direct-buffer",
];

/// Returns the advice for the user, the most specific first.
pub fn for_user(subject: &Subject) -> Vec<String> {
    let verdict = subject.verdict();
    let mut texts = Vec::new();
    let mut needs_general_advice = verdict.is_failure();
    if let Some(advice) = &verdict.advice {
        texts.push(advice.text.clone());
        needs_general_advice &= !advice.replaces_general_advice;
    }
    if let Some(remedy) = &verdict.remedy {
        texts.push(format!("The error message suggests: {remedy}"));
    }
    if let Some(text) = for_special_case(subject) {
        texts.push(text.to_owned());
    } else if needs_general_advice {
        texts.push(verdict.cause.user_can.to_owned());
    }
    if verdict.has_later_message && verdict.is_failure() {
        texts.push(MAY_HAVE_BEEN_CAUGHT.to_owned());
    }
    texts
}

/// Returns advice for the cases where the catalogue's advice does not fit, such as logs that were already read.
fn for_special_case(subject: &Subject) -> Option<&'static str> {
    let verdict = subject.verdict();
    if verdict.is_failure() && subject.as_app().is_some_and(AppDiagnosis::is_about_lost_attempt) {
        return Some(LOST_IN_RESTART);
    }
    if verdict.am_did_not_unregister {
        return Some(AM_DID_NOT_UNREGISTER);
    }
    if !verdict.is_failure() {
        let is_spark_success = subject.as_app().is_some_and(|diagnosed| diagnosed.app.has_succeeded());
        return match verdict.outcome {
            Outcome::Unknown if is_spark_success || verdict.is_client_mode == Some(true) => Some(SPARK_CLIENT_MODE),
            Outcome::Unknown if subject.as_app().is_none() => Some(NO_END_IN_TEXT),
            _ => None,
        };
    }
    if *verdict.cause == EXIT_NONZERO && verdict.has_last_words {
        return Some(READ_LAST_WORDS);
    }
    let diagnosis = &subject.as_app()?.diagnosis;
    if !verdict.is_unknown() && *verdict.cause != EXIT_NONZERO {
        None
    } else if !diagnosis.gaps.is_empty() {
        Some(CAUSE_WAS_NOT_READ)
    } else if diagnosis.logs_were_read {
        Some(NO_KNOWN_ERROR)
    } else {
        None
    }
}

/// Returns a command that shows more about the subject.
pub fn next_command(subject: &Subject) -> Option<String> {
    let verdict = subject.verdict();
    let lacks_memory = |cause: &Cause| TOO_LITTLE_MEMORY.contains(&cause.id);
    match subject {
        Subject::ExitCode(..) => None,
        // Any other error in a text may be that of a driver outside YARN.
        Subject::Text(text) if lacks_memory(verdict.cause) && verdict.cause.id.ends_with("-limit") => {
            text.application.map(|id| format!("yarn-size {id}"))
        }
        Subject::Text(text) => text.application_to_look_up().map(|id| format!("yarn-exit {id}")),
        Subject::App(diagnosed) => {
            let id = diagnosed.app.id;
            if lacks_memory(verdict.cause) {
                Some(format!("yarn-size {id}"))
            } else if diagnosed.attempts.len() > 1 {
                Some(format!("yarn-attempts {id}"))
            } else if !diagnosed.app.has_ended() {
                Some(format!("yarn-why {id}"))
            } else if diagnosed.attempts.len() == 1 && verdict.is_unknown() {
                Some(format!("yarn-attempts {id} --containers"))
            } else if !verdict.is_failure() && verdict.survived.iter().any(|survived| lacks_memory(survived.cause)) {
                Some(format!("yarn-size {id}"))
            } else {
                None
            }
        }
    }
}
