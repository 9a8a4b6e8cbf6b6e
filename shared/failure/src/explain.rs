//! Builds a verdict from texts, or from an exit code alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use yarn_model::{AttemptId, ContainerId};
use yarn_redact::KnownSecrets;

use super::attempt_logs::AttemptLogs;
use super::cause::{Cause, Retry};
use super::causes::{self, APP_EXCEPTION, LOST_NODE, NONE, UNKNOWN};
use super::chain::{self, ChainLink};
use super::context::FailureContext;
use super::event::Role;
use super::exit_code::{self, SIGKILL, SIGTERM};
use super::follow::{self, Ending, Lead, Location, OtherErrors, Outcome};
use super::framework::Framework;
use super::pattern::Strength;
use super::text::{Text, TextKind};
use super::verdict::{Basis, Verdict};
use super::{openpai, quotes, remedy};

const MAX_OTHER_CAUSES: usize = 3;

/// What is known about an attempt besides its texts.
#[derive(Clone, Copy, Debug, Default)]
pub struct KnownFacts<'a> {
    /// The type that the ResourceManager shows, such as SPARK.
    pub application_type: Option<&'a str>,
    /// What YARN says about the end, if it was asked and knows.
    pub outcome: Option<Outcome>,
    pub am_container: Option<ContainerId>,
    /// The logs of the container that failed were read completely.
    pub logs_were_read: bool,
}

/// Explains the texts of one application. They may cover several attempts, as the output of `yarn logs` does.
pub fn explain_texts(texts: &[Text]) -> Verdict {
    let attempts: BTreeSet<AttemptId> = texts.iter().filter_map(attempt_of).collect();
    let last = attempts.last().copied();
    let mut verdict = explain_texts_of(texts, last);
    if attempts.len() > 1 && verdict.may_depend_on_first_attempt() {
        let first = explain_texts_of(texts, attempts.first().copied());
        verdict = first.instead_of_last_attempt(&verdict).unwrap_or(verdict);
    }
    // One attempt may log a secret with its name, and another without.
    if attempts.len() > 1 {
        learn_secrets(&mut verdict.secrets, &Vec::from_iter(texts));
    }
    verdict
}

fn learn_secrets(secrets: &mut KnownSecrets, texts: &[&Text]) {
    for text in texts {
        secrets.learn_text(text.with_line_breaks().as_bytes());
    }
    let mut of_inputs: Vec<_> = texts.iter().filter_map(|text| text.secrets_of_input.as_ref()).collect();
    of_inputs.dedup_by(|a, b| Arc::ptr_eq(a, b));
    for of_input in of_inputs {
        for text in texts {
            secrets.learn_copies(of_input, text.with_line_breaks().as_bytes());
        }
    }
}

fn attempt_of(text: &Text) -> Option<AttemptId> {
    text.origin.container.map(|container| container.attempt)
}

/// Explains the texts of one attempt, together with the texts that name no attempt.
fn explain_texts_of(texts: &[Text], attempt: Option<AttemptId>) -> Verdict {
    let selected: Vec<&Text> =
        texts.iter().filter(|text| attempt_of(text).is_none() || attempt_of(text) == attempt).collect();
    explain_attempt(&selected, KnownFacts::default())
}

/// Explains the texts of one attempt.
pub fn explain_attempt(texts: &[&Text], facts: KnownFacts) -> Verdict {
    let logs = AttemptLogs::parse(texts, Framework::detect(facts.application_type, texts), facts.am_container);
    let mut verdict = judge(&logs, facts);
    verdict.framework = logs.framework;
    verdict.is_client_mode = follow::is_client_mode(&logs);
    learn_secrets(&mut verdict.secrets, texts);
    verdict
}

fn judge<'a>(logs: &'a AttemptLogs<'a>, facts: KnownFacts) -> Verdict {
    let ending = Ending::find(logs);
    let yarn_says_failed = facts.outcome == Some(Outcome::Failed);
    if !yarn_says_failed && let Some(settled) = follow::settle(logs, &ending, facts.outcome == Some(Outcome::Succeeded))
    {
        let quote = settled.statement.map(|statement| statement.entry.text.quote(statement.key_position()));
        let verdict = Verdict {
            outcome: settled.outcome,
            is_certain: settled.is_certain,
            evidence: Vec::from_iter(quote),
            ..Verdict::new(&NONE)
        };
        return with_other_errors(verdict, follow::other_errors(logs, None, settled.outcome == Outcome::Succeeded));
    }

    let has_failed = yarn_says_failed || !ending.statements.is_empty();
    let lead = follow::find_lead(logs, &ending, facts.logs_were_read);
    let is_error = |lead: &Lead| {
        let is_ordinary_output = matches!(lead.event.role, Role::Remark | Role::Progress | Role::Warning);
        lead.finding.is_some() || lead.event.entry.has_trace() || !is_ordinary_output
    };
    let lead = lead.filter(|lead| has_failed || is_error(lead));
    let mut verdict = match &lead {
        Some(lead) => explain_lead(logs, &ending, lead),
        None if has_failed => Verdict::new(&UNKNOWN),
        None => Verdict { is_certain: false, ..Verdict::new(&NONE) },
    };
    verdict.outcome = match &lead {
        _ if has_failed => Outcome::Failed,
        _ if verdict.cause.is_waiting => Outcome::Running,
        Some(lead) if lead.event.role == Role::Uncaught && logs.writing_worker(lead.event).is_none() => Outcome::Failed,
        _ => Outcome::Unknown,
    };
    with_other_errors(verdict, follow::other_errors(logs, lead.as_ref(), false))
}

fn with_other_errors(mut verdict: Verdict, errors: OtherErrors) -> Verdict {
    let survived = errors.survived.iter().map(|survived| survived.cause).filter(|_| verdict.is_failure());
    for cause in errors.unresolved.into_iter().chain(survived).collect::<Vec<_>>() {
        let is_new = cause != verdict.cause && !verdict.other_causes.contains(&cause);
        if is_new && verdict.other_causes.len() < MAX_OTHER_CAUSES {
            verdict.other_causes.push(cause);
        }
    }
    Verdict { survived: errors.survived, ..verdict }
}

fn explain_lead<'a>(logs: &'a AttemptLogs<'a>, ending: &Ending<'a>, lead: &Lead<'a>) -> Verdict {
    let entry = &lead.event.entry;
    let cause = lead.finding.map_or(&UNKNOWN, |finding| finding.cause);
    let location = follow::locate(logs, lead);
    let exit_code = exit_code_of(ending, lead, &location, cause);
    let mut verdict = Verdict {
        exit_code,
        chain: chain::build(ending, lead, location.task_report, exit_code),
        evidence: quotes::of_lead(logs, lead),
        key_line: Some(lead.event.key_line()),
        other_causes: Vec::from_iter(lead.finding.and_then(|finding| finding.rival)),
        container: location.container,
        host: location.host.map(str::to_owned),
        has_last_words: lead.is_last_words,
        has_later_message: lead.has_later_message,
        is_in_worker: location.is_in_worker || lead.workers.is_some(),
        failed_workers: lead.workers.clone().or(location.is_in_worker.then(|| Vec::from_iter(location.container))),
        launcher: openpai::launcher_fields(logs.texts),
        basis: basis_of(lead),
        ..Verdict::new(cause)
    };
    let Some(finding) = lead.finding else {
        verdict.am_did_not_unregister = logs.mentions(&["exited with exitCode: 0 "]);
        // Almost any failure can exit with 1.
        verdict.other_causes = exit_code.filter(|&code| code != 1).map(causes::with_exit_code).unwrap_or_default();
        return verdict;
    };

    let container = location.container;
    let context =
        FailureContext::new(logs.framework, logs.texts, entry, finding.position, container, location.is_in_worker);
    verdict.advice = (cause.specific_advice)(&context);
    // Advice with numbers says more than a framework's "Consider boosting".
    if verdict.advice.as_ref().is_none_or(|advice| advice.numbers.is_empty()) {
        verdict.remedy = remedy::find(entry);
    }
    let is_transient =
        finding.strength == Strength::Generic && entry.root_exception().is_some_and(|root| root.is_transient());
    if is_transient {
        verdict.retry_if_certain = Retry::Maybe;
    }
    // An exception from a library's code may be a fault of the cluster that the catalogue does not know.
    let may_be_anything = *cause == APP_EXCEPTION && (is_transient || !context.is_thrown_by_user_code());
    verdict.is_certain = match entry.text.origin.kind {
        // A node's state is that of now. Only a lost node is sure to have been in the same state at the failure.
        TextKind::NodeState => *cause == LOST_NODE,
        // YARN has the same message for a lost, a decommissioned and an unhealthy node.
        _ => {
            lead.is_unbroken
                && lead.is_root_cause()
                && finding.rival.is_none()
                && *cause != LOST_NODE
                && !may_be_anything
        }
    };
    verdict
}

fn basis_of(lead: &Lead) -> Basis {
    let entry = &lead.event.entry;
    // The diagnostics have only the end of stderr, and the other files may tell a different story.
    let is_in_quoted_output = entry.text.origin.kind == TextKind::Diagnostics && entry.range.start > 0;
    if lead.is_root_cause() && lead.is_unbroken && !is_in_quoted_output {
        Basis::Conclusive
    } else if lead.is_exception_or_root_cause() || (lead.is_last_words && lead.event.role == Role::Error) {
        Basis::ErrorMessage
    } else if lead.finding.is_some() {
        Basis::Symptom
    } else {
        Basis::Nothing
    }
}

/// Returns the exit code of the innermost process that failed.
fn exit_code_of(ending: &Ending, lead: &Lead, location: &Location, cause: &Cause) -> Option<i32> {
    let exits = &lead.event.exits;
    let of_lead = exits.iter().rev().max_by_key(|exit| (exit.code < 0, exit.process)).copied();
    let of_main_process = ending.exit().map(|(_, exit)| exit);
    let preferred = match lead.event.role {
        _ if !location.is_in_worker => of_main_process,
        // A statement about the job lists the attempts of a task in order.
        Role::JobFailure => exits.last().copied(),
        _ => of_lead,
    };
    let code = lead.worker_exit.or(preferred).or(of_main_process).or(of_lead).map(|exit| exit.code);

    // When YARN kills a container for exceeding a limit, some texts show only the signal, or no code at all.
    let lacks_yarns_code = location.is_in_worker && code.is_none_or(|code| code > 0);
    let hides_yarns_code = lacks_yarns_code || matches!(code, Some(SIGKILL | SIGTERM));
    let yarn_rule = cause.exit_codes.iter().find(|rule| rule.code < 0 && rule.strength == Some(Strength::Fatal));
    yarn_rule.filter(|_| hides_yarns_code).map(|rule| rule.code).or(code)
}

/// Explains an exit code without any text.
pub fn explain_exit_code(code: i32) -> Verdict {
    let cause = match causes::of_exit_code(code, Framework::Unknown) {
        _ if code == 0 => &NONE,
        Some((cause, strength)) if code > 0 || strength > Strength::Hint => cause,
        _ => &UNKNOWN,
    };
    let mut other_causes = causes::with_exit_code(code);
    other_causes.retain(|other| *other != cause);
    let meanings = exit_code::meanings(code).into_iter();
    Verdict {
        // Only YARN and launchers set negative codes. A program can exit with any positive code.
        is_certain: code <= 0 && *cause != UNKNOWN,
        exit_code: Some(code),
        chain: meanings.map(|meaning| ChainLink { layer: meaning.layer, text: meaning.text.to_owned() }).collect(),
        other_causes,
        ..Verdict::new(cause)
    }
}
