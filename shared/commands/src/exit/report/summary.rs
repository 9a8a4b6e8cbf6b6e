//! The sentence that an answer of `yarn-exit` starts with.

use yarn_failure::causes::RM_RESTART;
use yarn_failure::{Outcome, Verdict};
use yarn_logs::container_logs::AppDiagnosis;
use yarn_model::history::AppReport;
use yarn_output::units::counted;

use crate::exit::input::STDIN;
use crate::exit::subject::{Subject, TextDiagnosis};

pub fn summary(subject: &Subject) -> String {
    match subject {
        Subject::ExitCode(code, verdict) => of_exit_code(*code, verdict),
        Subject::Text(text) => of_text(text),
        Subject::App(app) if app.diagnosis.verdict.is_failure() => of_failed_app(app),
        Subject::App(app) => of_app_without_failure(app),
    }
}

fn of_exit_code(code: i32, verdict: &Verdict) -> String {
    let headline = verdict.cause.headline;
    if !verdict.is_failure() {
        format!("Exit code {code} means success.")
    } else if verdict.is_unknown() && verdict.chain.is_empty() {
        format!("Exit code {code} has no meaning in YARN or the frameworks, so it comes from the job's own program.")
    } else if verdict.is_unknown() {
        format!("Exit code {code} alone does not say why it failed.")
    } else if verdict.is_certain {
        format!("Exit code {code} means that {headline}.")
    } else {
        format!("Exit code {code} most likely means that {headline}.")
    }
}

fn of_text(text: &TextDiagnosis) -> String {
    let verdict = &text.verdict;
    let name = if text.name == STDIN { "this text" } else { &text.name };
    let job = match text.application.filter(|_| text.is_one_of_several) {
        Some(id) => format!("{id} in {name}"),
        None => format!("The job in {name}"),
    };
    match verdict.outcome {
        Outcome::Succeeded if verdict.is_certain => format!("{job} succeeded{}.", despite_errors(verdict)),
        Outcome::Succeeded => format!("{job} most likely succeeded{}.", despite_errors(verdict)),
        Outcome::Unknown if !verdict.is_failure() && verdict.is_client_mode == Some(true) => {
            format!("{job} ran in client mode, so only its driver's output shows whether it succeeded.")
        }
        Outcome::Unknown if !verdict.is_failure() => format!("{job} shows neither an end nor a failure."),
        Outcome::Unknown if verdict.is_unknown() => format!("{job} shows no end, and its errors match no known cause."),
        Outcome::Unknown => {
            format!("{job} shows no end. If it failed, then most likely because {}.", verdict.cause.headline)
        }
        _ if verdict.cause.is_waiting => with_reason(&format!("{job} has not started"), verdict),
        _ => with_reason(&format!("{job} failed"), verdict),
    }
}

fn despite_errors(verdict: &Verdict) -> String {
    match verdict.survived.iter().map(|survived| survived.count).sum::<usize>() {
        0 => String::new(),
        count => format!(", and survived {}", counted(count, "error")),
    }
}

fn of_app_without_failure(diagnosed: &AppDiagnosis) -> String {
    let app = &diagnosed.app;
    let title = title(app);
    let after_failures = match diagnosed.attempts.len() {
        0 | 1 => String::new(),
        attempts => format!(", after {}", counted(attempts - 1, "failed attempt")),
    };
    let verdict = &diagnosed.diagnosis.verdict;
    if !app.has_ended() {
        format!("{title} has not ended: it is {}{after_failures}.", app.state)
    } else if verdict.outcome == Outcome::Succeeded {
        format!("{title} succeeded{after_failures}{}.", despite_errors(verdict))
    } else if app.has_succeeded() || verdict.is_client_mode == Some(true) {
        let ran = if verdict.is_client_mode == Some(true) { "ran" } else { "may have run" };
        format!(
            "{title} {ran} in client mode, so YARN does not know whether it succeeded. YARN shows SUCCEEDED even if the driver failed."
        )
    } else if app.has_unknown_outcome() {
        of_unknown_outcome(diagnosed)
    } else {
        format!("{title} ended as {} and reported no failure{after_failures}.", app.outcome())
    }
}

fn of_unknown_outcome(diagnosed: &AppDiagnosis) -> String {
    let title = title(&diagnosed.app);
    if !diagnosed.diagnosis.logs_were_read {
        format!("The available information does not show whether {title} failed.")
    } else if diagnosed.app.is_known_only_from_logs() {
        format!("{title} is known only from its logs, and they show no failure.")
    } else {
        format!("The state of {title} could not be read, and its logs show no failure.")
    }
}

fn of_failed_app(diagnosed: &AppDiagnosis) -> String {
    let app = &diagnosed.app;
    let verdict = &diagnosed.diagnosis.verdict;
    let title = title(app);
    if let Some(state) = app.state_when_lost()
        && diagnosed.is_about_lost_attempt()
    {
        let mut text = format!(
            "{title} has no recorded end: the ResourceManager no longer knows it, and the timeline server last saw it \
             {state}. Most likely it was lost when the ResourceManager restarted."
        );
        if *verdict.cause != RM_RESTART {
            text += &format!(" Its logs suggest that {}.", verdict.cause.headline);
        }
        return text;
    }
    if verdict.is_unknown() && app.has_unknown_outcome() {
        return format!("The available information does not show whether {title} failed.");
    }
    let event = match diagnosed.attempt_number {
        Some(number) if (number as usize) < diagnosed.attempts.len() => format!("Attempt {number} of {title} failed"),
        _ if app.has_succeeded() => format!("The last DAG of {title} failed"),
        _ if app.was_killed() => format!("{title} ended"),
        _ => format!("{title} failed"),
    };
    with_reason(&event, verdict)
}

fn title(app: &AppReport) -> String {
    if app.name.is_empty() { app.id.to_string() } else { format!("{} ({})", app.id, app.name) }
}

/// Completes a sentence that starts with an event such as "The job failed".
fn with_reason(event: &str, verdict: &Verdict) -> String {
    if verdict.am_did_not_unregister {
        format!(
            "{event}: its ApplicationMaster exited with 0 without unregistering from the ResourceManager, and no \
             reason was found."
        )
    } else if verdict.is_unknown() {
        format!("{event}, and the available information does not show why.")
    } else if verdict.is_certain {
        format!("{event} because {}.", verdict.cause.headline)
    } else {
        format!("{event}, most likely because {}.", verdict.cause.headline)
    }
}
