//! One application in the report, with its attempts and their containers.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_failure::Cause;
use yarn_failure::causes::NONE;
use yarn_logs::container_logs::{AttemptHistory, ContainerFiles, DiagnosedAttempt};
use yarn_model::history::{AppReport, Attempt, Container};
use yarn_model::{AppId, AppState, AttemptId, ContainerId, FinalStatus};
use yarn_output::units::certainty;

use crate::report_parts::past::timestamp;

#[derive(Serialize, JsonSchema)]
pub struct Application {
    #[schemars(with = "String")]
    pub id: AppId,
    pub name: String,
    pub user: String,
    pub queue: String,
    #[schemars(with = "String")]
    state: AppState,
    #[schemars(with = "String")]
    final_status: FinalStatus,
    pub started: Option<String>,
    finished: Option<String>,
    /// The cause of its last attempt, or the reason why it had no attempt.
    #[schemars(with = "String")]
    pub cause: &'static Cause,
    pub attempts: Vec<AttemptRow>,
    /// The application's own limit if its diagnostics show it. While it runs, this is the cluster's limit.
    pub max_attempts: Option<u32>,
    /// An upper bound for the number of further attempts.
    pub attempts_left: Option<u32>,
    /// What could not be read, and why.
    pub gaps: Vec<String>,
    /// The state and the final status as one word.
    #[serde(skip)]
    pub outcome: String,
    #[serde(skip)]
    pub duration_seconds: Option<u64>,
    #[serde(skip)]
    pub has_ended: bool,
    #[serde(skip)]
    pub may_have_unlisted_attempts: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct AttemptRow {
    #[schemars(with = "String")]
    pub id: AttemptId,
    pub number: u32,
    /// The host of the ApplicationMaster.
    pub node: Option<String>,
    /// The host of the container that failed, which may be a worker.
    pub failed_on: Option<String>,
    pub started: Option<String>,
    pub finished: Option<String>,
    /// The time until the ApplicationMaster was launched. The ResourceManager reports it only for the first attempt.
    pub wait_seconds: Option<u64>,
    pub run_seconds: Option<u64>,
    pub exit_code: Option<i32>,
    /// An ID from the catalogue. It is "none" if the attempt succeeded or is still running.
    #[schemars(with = "String")]
    pub cause: &'static Cause,
    /// Either "certain" or "likely".
    certainty: &'static str,
    /// The URL of the ApplicationMaster's logs.
    pub logs: Option<String>,
    /// With --containers: the containers that can still be found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub containers: Option<Vec<ContainerRow>>,
    #[serde(skip)]
    pub times: Option<AttemptTimes>,
}

/// The times in milliseconds from which an attempt's timeline is drawn.
#[derive(Clone, Copy)]
pub struct AttemptTimes {
    pub start: u64,
    pub am_launch: u64,
    /// The current time if the attempt is still running.
    pub end: u64,
}

#[derive(Serialize, JsonSchema)]
pub struct ContainerRow {
    #[schemars(with = "String")]
    pub id: ContainerId,
    pub node: Option<String>,
    pub exit_code: Option<i32>,
    /// The URL of its logs.
    pub logs: Option<String>,
    pub files: Vec<FileRow>,
    /// Why its files could not be listed.
    pub gap: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct FileRow {
    pub name: String,
    pub bytes: u64,
}

impl Application {
    pub fn new(history: &AttemptHistory, now_ms: u64) -> Self {
        let app = &history.app;
        let mut gaps = history.gaps.clone();
        let diagnoses = history.attempts.iter().map(|attempt| &attempt.diagnosis).chain(&history.without_attempt);
        for gap in diagnoses.flat_map(|diagnosis| &diagnosis.gaps) {
            gaps.add(gap.clone());
        }
        let listing_may_have_failed = history.attempts.is_empty() && !history.gaps.sentences.is_empty();
        Self {
            id: app.id,
            name: app.name.clone(),
            user: app.user.clone(),
            queue: app.queue.clone(),
            state: app.state.clone(),
            final_status: app.final_status.clone(),
            started: app.started.map(timestamp),
            finished: app.finished.map(timestamp),
            cause: history.last_diagnosis().map_or(&NONE, |diagnosis| diagnosis.verdict.cause),
            attempts: history.attempts.iter().map(|attempt| AttemptRow::new(history, attempt, now_ms)).collect(),
            max_attempts: history.max_attempts,
            attempts_left: attempts_left(history),
            gaps: gaps.sentences,
            outcome: app.outcome().to_owned(),
            duration_seconds: app.duration_ms().map(|millis| millis / 1000),
            has_ended: app.has_ended(),
            may_have_unlisted_attempts: history.gaps.casts_doubt || listing_may_have_failed,
        }
    }

    /// Returns whether the application or any of its attempts failed.
    pub fn has_failure(&self) -> bool {
        *self.cause != NONE || self.attempts.iter().any(AttemptRow::has_failed)
    }

    /// Returns the cause of one of its attempts, or a word such as "succeeded" if that attempt did not fail.
    pub fn result_of(&self, attempt: &AttemptRow) -> String {
        if attempt.has_failed() { attempt.cause.id.to_owned() } else { self.outcome.to_lowercase() }
    }
}

fn attempts_left(history: &AttemptHistory) -> Option<u32> {
    if history.app.has_ended() {
        return Some(0);
    }
    let exit_codes = history.attempts.iter().map(|attempt| attempt.diagnosis.verdict.exit_code);
    let used = exit_codes.filter(|code| code.is_none_or(yarn_failure::counts_towards_max_attempts)).count();
    Some(history.max_attempts?.saturating_sub(used as u32))
}

impl AttemptRow {
    fn new(history: &AttemptHistory, diagnosed: &DiagnosedAttempt, now_ms: u64) -> Self {
        let app = &history.app;
        let attempt = &diagnosed.attempt;
        let verdict = &diagnosed.diagnosis.verdict;
        let am = attempt.am_container.as_ref();

        let end = if app.has_ended() { attempt.finished } else { attempt.finished.or(Some(now_ms)) };
        // For a caller who may not view the application, the ApplicationMaster is missing even if it ran.
        let is_am_hidden = am.is_none() && (!app.is_viewable || app.gaps.casts_doubt);
        let end_of_wait = match am {
            Some(am) => am.started.or(app.launched).filter(|&time| is_between(time, attempt.started, end)),
            None if is_am_hidden => None,
            None => end,
        };
        let times = match (attempt.started, end) {
            (Some(start), Some(end)) if !is_am_hidden => {
                Some(AttemptTimes { start, am_launch: end_of_wait.unwrap_or(start), end: end.max(start) })
            }
            _ => None,
        };
        let containers = history.containers.as_ref().map(|all| {
            let of_attempt = all.iter().filter(|entry| entry.container.id.attempt == attempt.id);
            of_attempt.map(|entry| ContainerRow::new(app, diagnosed, entry)).collect()
        });
        Self {
            id: attempt.id,
            number: attempt.id.number,
            node: attempt.am_host().map(str::to_owned),
            failed_on: verdict.host.clone(),
            started: attempt.started.map(timestamp),
            finished: attempt.finished.map(timestamp),
            wait_seconds: seconds_between(attempt.started, end_of_wait),
            run_seconds: if am.is_some() { seconds_between(end_of_wait.or(attempt.started), end) } else { None },
            exit_code: verdict.exit_code,
            cause: verdict.cause,
            certainty: certainty(verdict.is_certain),
            logs: attempt.logs_url.clone().or_else(|| logs_url(app, attempt, am?)),
            containers,
            times,
        }
    }

    pub fn has_failed(&self) -> bool {
        *self.cause != NONE
    }
}

impl ContainerRow {
    fn new(app: &AppReport, diagnosed: &DiagnosedAttempt, entry: &ContainerFiles) -> Self {
        let container = &entry.container;
        let verdict = &diagnosed.diagnosis.verdict;
        let exit_code_in_verdict = if verdict.container == Some(container.id) { verdict.exit_code } else { None };
        let files = entry.files.as_deref().unwrap_or_default();
        Self {
            id: container.id,
            node: container.host.clone(),
            exit_code: container.exit_code.or(exit_code_in_verdict),
            logs: logs_url(app, &diagnosed.attempt, container),
            files: files.iter().map(|file| FileRow { name: file.name.clone(), bytes: file.size }).collect(),
            gap: entry.files.as_ref().err().map(|missing| missing.message.clone()),
        }
    }
}

fn is_between(time: u64, start: Option<u64>, end: Option<u64>) -> bool {
    start.is_some_and(|start| start <= time) && end.is_some_and(|end| time <= end)
}

/// Converts to whole seconds. A fraction above one half is rounded up.
fn seconds_between(start_ms: Option<u64>, end_ms: Option<u64>) -> Option<u64> {
    let millis = end_ms?.saturating_sub(start_ms?);
    Some((millis + 499) / 1000)
}

/// Returns the URL of a container's logs on its NodeManager.
fn logs_url(app: &AppReport, attempt: &Attempt, container: &Container) -> Option<String> {
    let address = container.web_address.as_ref()?;
    let scheme = if address.contains("://") {
        ""
    } else if attempt.logs_url.as_ref().is_some_and(|url| url.starts_with("https")) {
        "https://"
    } else {
        "http://"
    };
    Some(format!("{scheme}{address}/node/containerlogs/{}/{}", container.id, app.user))
}
