//! Explains an application by the attempt that shows its root cause.

use yarn_failure::{Framework, Outcome};
use yarn_model::history::{AppReport, Attempt};

use super::app_history::AppHistory;
use super::investigation::{Depth, Diagnosis};

/// Says why an application ended as it did.
pub struct AppDiagnosis {
    pub app: AppReport,
    pub attempts: Vec<Attempt>,
    /// The number of the attempt that the diagnosis is about.
    pub attempt_number: Option<u32>,
    pub diagnosis: Diagnosis,
}

impl AppDiagnosis {
    /// Returns whether the diagnosis is about the attempt during which the ResourceManager lost the application.
    pub fn is_about_lost_attempt(&self) -> bool {
        self.app.was_lost() && self.attempt_number == self.attempts.last().map(|last| last.id.number)
    }
}

/// Returns the outcome of an application that YARN calls SUCCEEDED, as far as its report alone shows it.
///
/// In cluster mode, Spark registers its driver's port. In client mode, YARN never learns whether the driver failed.
pub fn outcome_in_report(app: &AppReport) -> Outcome {
    let is_spark = Framework::from_application_type(&app.application_type) == Some(Framework::Spark);
    let has_driver_port = app.am_port.is_some_and(|port| port > 0);
    if is_spark && app.has_succeeded() && !has_driver_port { Outcome::Unknown } else { Outcome::Succeeded }
}

impl AppHistory<'_> {
    /// Explains the requested attempt. By default it explains the last, or the first if that has the root cause.
    pub fn diagnose(&self, mut app: AppReport, requested_attempt: Option<u32>) -> AppDiagnosis {
        let mut gaps = app.gaps.clone();
        let attempts = match app.last_attempt() {
            // The report shows that there was only one attempt, which saves a request.
            Some(only) if only.id.number == 1 && app.has_ended() => vec![only],
            _ => self.known_attempts(&app, &mut gaps),
        };
        app.gaps = gaps;

        let requested = attempts.iter().find(|attempt| Some(attempt.id.number) == requested_attempt);
        let mut attempt = requested.or(attempts.last());
        let is_last = attempt.map(|attempt| attempt.id) == attempts.last().map(|last| last.id);
        let mut diagnosis = self.diagnose_attempt(&app, attempt, is_last, Depth::AllLogs);
        let verdict = &mut diagnosis.verdict;
        if verdict.outcome == Outcome::Succeeded
            && verdict.is_client_mode.is_none()
            && outcome_in_report(&app) == Outcome::Unknown
        {
            verdict.outcome = Outcome::Unknown;
            verdict.is_certain = false;
        }

        if requested.is_none() && attempts.len() > 1 && diagnosis.verdict.may_depend_on_first_attempt() {
            let first = self.diagnose_attempt(&app, attempts.first(), false, Depth::Logs);
            if let Some(verdict) = first.verdict.instead_of_last_attempt(&diagnosis.verdict) {
                attempt = attempts.first();
                diagnosis = Diagnosis { verdict, ..first };
            }
        }
        let attempt_number = attempt.map(|attempt| attempt.id.number);
        AppDiagnosis { app, attempts, attempt_number, diagnosis }
    }
}
