//! Folds the failed runs of each job into one entry.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_failure::Cause;
use yarn_logs::container_logs::AppDiagnosis;
use yarn_model::{AppId, Order};
use yarn_output::units::certainty;

use crate::exit::later_runs::{LaterRun, LaterRuns, job_of};
use crate::exit::subject::Subject;

/// The runs of one job that failed for one cause.
#[derive(Serialize, JsonSchema)]
pub struct FailedJob {
    /// The name of the latest of these runs. The other names may differ in their digits.
    pub name: String,
    pub user: String,
    /// An ID from the catalogue.
    #[schemars(with = "String")]
    pub cause: &'static Cause,
    /// That of the latest run: "certain" or "likely".
    pub certainty: &'static str,
    /// The words that tell why the latest run failed.
    pub key_line: Option<String>,
    /// The runs, in order of submission.
    #[schemars(with = "Vec<String>")]
    pub applications: Vec<AppId>,
    pub later_run: Option<LaterRun>,
    #[serde(skip)]
    pub is_certain: bool,
}

/// Returns the jobs in the order of their latest failures.
pub fn fold(subjects: &[Subject], later_runs: &LaterRuns) -> Vec<FailedJob> {
    let mut runs_by_job = BTreeMap::<_, Vec<&AppDiagnosis>>::new();
    for run in subjects.iter().filter(|subject| subject.verdict().is_failure()).filter_map(Subject::as_app) {
        runs_by_job.entry((job_of(&run.app), run.diagnosis.verdict.cause.id)).or_default().push(run);
    }
    let mut jobs = Vec::new();
    for mut runs in runs_by_job.into_values() {
        runs.order_by_key(|run| run.app.id);
        let Some(latest) = runs.last() else { continue };
        let verdict = &latest.diagnosis.verdict;
        jobs.push(FailedJob {
            name: latest.app.name.clone(),
            user: latest.app.user.clone(),
            cause: verdict.cause,
            certainty: certainty(verdict.is_certain),
            key_line: verdict.key_line.clone(),
            applications: runs.iter().map(|run| run.app.id).collect(),
            later_run: later_runs.after(&latest.app),
            is_certain: verdict.is_certain,
        });
    }
    jobs.order_by_key(|job| job.applications.last().copied());
    jobs
}
