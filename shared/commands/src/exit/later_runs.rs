//! Finds out whether a job that failed has succeeded since.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_failure::{Job, Outcome};
use yarn_logs::container_logs::outcome_in_report;
use yarn_model::AppId;
use yarn_model::history::AppReport;

/// A run of the same job that was submitted after a failure, and that YARN calls SUCCEEDED.
#[derive(Clone, Serialize, JsonSchema)]
pub struct LaterRun {
    #[schemars(with = "String")]
    pub id: AppId,
    pub name: String,
    /// It is "unknown" if YARN cannot know, as for a Spark job that may have run in client mode.
    pub outcome: Outcome,
}

/// The runs of each job that did not fail, in order of submission.
#[derive(Default)]
pub struct LaterRuns(BTreeMap<Job, Vec<LaterRun>>);

impl LaterRuns {
    pub fn new<'a>(apps: impl IntoIterator<Item = &'a AppReport>) -> Self {
        let mut runs = BTreeMap::<Job, Vec<LaterRun>>::new();
        for app in apps.into_iter().filter(|app| app.has_succeeded() && !app.has_failed_dag()) {
            let run = LaterRun { id: app.id, name: app.name.clone(), outcome: outcome_in_report(app) };
            runs.entry(job_of(app)).or_default().push(run);
        }
        Self(runs)
    }

    /// Returns the first run after this one, preferring one that is known to have succeeded under the same name.
    pub fn after(&self, app: &AppReport) -> Option<LaterRun> {
        let later = self.0.get(&job_of(app))?.iter().filter(|run| run.id > app.id);
        later.min_by_key(|run| (run.name != app.name, run.outcome != Outcome::Succeeded, run.id)).cloned()
    }
}

/// Names that differ only in their digits belong to one job.
pub fn job_of(app: &AppReport) -> Job {
    Job { user: app.user.clone(), name: app.name_without_digits() }
}
