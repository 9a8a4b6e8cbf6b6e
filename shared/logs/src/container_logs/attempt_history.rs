//! Explains every attempt of an application.

use yarn_client::rest::in_parallel;
use yarn_client::rest::logs::LogFile;
use yarn_failure::causes::NONE;
use yarn_failure::{AttemptResult, Job};
use yarn_model::history::{AppReport, Attempt, Container};
use yarn_model::{AppState, Gaps, MissingLog};

use super::app_history::AppHistory;
use super::investigation::{Depth, Diagnosis};

/// Logs are read for this many of the first and of the last attempts. The others are explained from diagnostics.
const ATTEMPTS_WITH_LOGS_PER_END: usize = 4;

#[derive(Clone, Copy)]
pub struct HistoryOptions {
    pub depth: Depth,
    /// Request the list of attempts even if the application's report shows that there was only one.
    pub always_list_attempts: bool,
    pub list_containers: bool,
}

/// An application with the diagnosis of each attempt.
pub struct AttemptHistory {
    pub app: AppReport,
    pub attempts: Vec<DiagnosedAttempt>,
    /// The diagnosis of an application that did not succeed and has no known attempt.
    pub without_attempt: Option<Diagnosis>,
    pub max_attempts: Option<u32>,
    /// None unless the containers were requested.
    pub containers: Option<Vec<ContainerFiles>>,
    pub gaps: Gaps,
}

pub struct DiagnosedAttempt {
    pub attempt: Attempt,
    pub diagnosis: Diagnosis,
}

pub struct ContainerFiles {
    pub container: Container,
    pub files: Result<Vec<LogFile>, MissingLog>,
}

impl AppHistory<'_> {
    pub fn attempt_history(&self, app: &AppReport, options: HistoryOptions) -> AttemptHistory {
        let mut gaps = app.gaps.clone();
        let attempts = if options.always_list_attempts || app.may_have_retried() {
            self.known_attempts(app, &mut gaps)
        } else {
            Vec::from_iter(app.last_attempt())
        };
        let has_attempt_without_am = attempts.iter().any(|attempt| attempt.am_container.is_none());
        if app.is_access_denied() && !app.is_unknown_to_rm && has_attempt_without_am {
            gaps.add_forbidden(self.access_denied(app, "the nodes and launch times of its attempts"));
        }
        let app = AppReport { gaps: gaps.clone(), ..app.clone() };

        let attempts = self.diagnose_all(&app, attempts, options.depth);
        let mut containers = None;
        if options.list_containers {
            containers = Some(self.containers_with_files(&app, &mut gaps));
        }
        let mut without_attempt = None;
        if attempts.is_empty() && (app.has_failed() || app.has_unknown_outcome()) {
            without_attempt = Some(self.diagnose_attempt(&app, None, true, Depth::Diagnostics));
        }
        let max_attempts = self.max_attempts(&app);
        AttemptHistory { app, attempts, without_attempt, max_attempts, containers, gaps }
    }

    fn diagnose_all(&self, app: &AppReport, attempts: Vec<Attempt>, depth: Depth) -> Vec<DiagnosedAttempt> {
        let indices: Vec<usize> = (0..attempts.len()).collect();
        let diagnoses = in_parallel(&indices, |&index| {
            let attempts_after = attempts.len() - 1 - index;
            let depth = if index.min(attempts_after) < ATTEMPTS_WITH_LOGS_PER_END { depth } else { Depth::Diagnostics };
            self.diagnose_attempt(app, Some(&attempts[index]), attempts_after == 0, depth)
        });
        attempts
            .into_iter()
            .zip(diagnoses)
            .map(|(attempt, diagnosis)| DiagnosedAttempt { attempt, diagnosis })
            .collect()
    }

    fn containers_with_files(&self, app: &AppReport, gaps: &mut Gaps) -> Vec<ContainerFiles> {
        let (containers, container_gaps) = self.containers(app);
        gaps.merge(&container_gaps);
        let listings = in_parallel(&containers, |container| self.list_logs(app, container));
        let mut with_files = Vec::new();
        for (container, listing) in containers.into_iter().zip(listings) {
            if let Ok(listing) = &listing {
                gaps.merge(&listing.log_gaps());
            }
            with_files.push(ContainerFiles { container, files: listing.map(|listing| listing.files) });
        }
        with_files
    }

    /// An application's own limit appears only in its diagnostics after it has failed. Until then, the cluster's
    /// limit is an upper bound.
    fn max_attempts(&self, app: &AppReport) -> Option<u32> {
        let number_after = |phrase: &str| {
            let (_, rest) = app.diagnostics.split_once(phrase)?;
            rest.split([')', ';']).next()?.parse::<u32>().ok()
        };
        let in_diagnostics = ["global limit =", "local limit is ="].into_iter().filter_map(number_after).min();
        if in_diagnostics.is_some() || app.has_ended() {
            return in_diagnostics;
        }
        let global = self.conf().parsed("yarn.resourcemanager.am.global.max-attempts");
        global.or_else(|| self.conf().parsed("yarn.resourcemanager.am.max-attempts"))
    }
}

impl AttemptHistory {
    /// Returns the diagnosis of the last attempt, or that of the application if it has no attempt.
    pub fn last_diagnosis(&self) -> Option<&Diagnosis> {
        self.attempts.last().map(|last| &last.diagnosis).or(self.without_attempt.as_ref())
    }

    /// Returns the results of the attempts that have ended on a known host.
    ///
    /// With `rate_am_only`, an ApplicationMaster that reported its job's failure counts as a success on its node.
    pub fn results(&self, job: &Job, rate_am_only: bool) -> Vec<AttemptResult> {
        let app = &self.app;
        let mut results = Vec::new();
        for (index, DiagnosedAttempt { attempt, diagnosis }) in self.attempts.iter().enumerate() {
            let is_last = index + 1 == self.attempts.len();
            let has_no_end = is_last && (!app.has_ended() || app.was_lost());
            if has_no_end || attempt.am_container.is_none() {
                continue;
            }
            let verdict = &diagnosis.verdict;
            let am_finished_normally = is_last && app.state == AppState::Finished;
            let cause = if rate_am_only && am_finished_normally { &NONE } else { verdict.cause };
            let host = if *cause == NONE { attempt.am_host() } else { verdict.host.as_deref() };
            if let Some(host) = host {
                let host = host.to_owned();
                results.push(AttemptResult {
                    app: app.id,
                    job: job.clone(),
                    host,
                    cause,
                    exit_code: verdict.exit_code,
                });
            }
        }
        results
    }
}
