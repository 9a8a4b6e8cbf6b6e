//! The whole answer of `yarn-exit`.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_error::Error;
use yarn_output::report::Report;
use yarn_output::screen::{Screen, Tone};
use yarn_redact::KnownSecrets;

use super::details_screen;
use super::explanation::Explanation;
use super::groups::Groups;
use super::jobs::{self, FailedJob};
use super::overview_screen::{self, Overview};
use crate::envelope::Envelope;
use crate::exit::later_runs::LaterRuns;
use crate::exit::subject::Subject;
use crate::report_parts::past::{NO_IDS, SelectionInfo};
use crate::report_parts::{ClusterInfo, header, json_word};

#[derive(Serialize, JsonSchema)]
pub struct ExitReport {
    #[serde(flatten)]
    envelope: Envelope<Option<ClusterInfo>>,
    /// One entry for each input or selected application. Of a text's applications, those that failed come first.
    results: Vec<Explanation>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selection: Option<SelectionInfo>,
    groups: Groups,
    /// For a selection: the failed runs of each job, folded into one entry for each cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    jobs: Option<Vec<FailedJob>>,
    #[serde(skip)]
    secrets: KnownSecrets,
}

impl ExitReport {
    pub fn new(
        subjects: &[Subject],
        errors: &[(String, Error)],
        later_runs: &LaterRuns,
        selection: Option<SelectionInfo>,
        cluster: Option<ClusterInfo>,
    ) -> Self {
        let results: Vec<Explanation> = subjects.iter().map(Explanation::new).collect();
        let groups = Groups::new(&results);
        let mut secrets = KnownSecrets::default();
        for subject in subjects {
            secrets.merge(&subject.verdict().secrets);
        }
        let envelope = Envelope::new(cluster, Vec::new()).with_errors(errors);
        let jobs = selection.as_ref().map(|_| jobs::fold(subjects, later_runs));
        Self { envelope, results, selection, groups, jobs, secrets }
    }

    pub fn has_failure(&self) -> bool {
        self.results.iter().any(Explanation::is_failure)
    }

    pub fn errors(&self) -> Vec<Error> {
        self.envelope.distinct_errors()
    }
}

impl Report for ExitReport {
    fn draw(&self, screen: &mut Screen) {
        let jobs = self.jobs.as_deref().unwrap_or_default();
        if let Some(selection) = &self.selection
            && self.results.len() != 1
        {
            Overview { results: &self.results, jobs, groups: &self.groups, selection }.draw(screen);
        } else if self.results.is_empty() && self.envelope.errors.is_empty() {
            screen.paragraph(Tone::Strong, NO_IDS);
        } else {
            for result in &self.results {
                details_screen::draw(screen, result);
            }
            if let [only] = jobs {
                overview_screen::draw_later_run(screen, only);
            }
        }
        if let Some(selection) = &self.selection {
            screen.blank();
            selection.draw_limits(screen);
        }
    }

    fn secrets(&self) -> KnownSecrets {
        self.secrets.clone()
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        let mut rows =
            vec![header("source cause certainty exit_code blame retry user name node evidence outcome application")];
        for result in &self.results {
            rows.push(vec![
                result.source.clone(),
                result.cause.id.to_owned(),
                result.certainty.to_owned(),
                result.exit_code.map(|code| code.to_string()).unwrap_or_default(),
                json_word(result.blame),
                json_word(result.retry),
                result.fields.user.clone().unwrap_or_default(),
                result.fields.name.clone().unwrap_or_default(),
                result.fields.node.clone().unwrap_or_default(),
                result.evidence.first().map(|quote| quote.text.clone()).unwrap_or_default(),
                json_word(result.outcome),
                result.fields.application.map(|id| id.to_string()).unwrap_or_default(),
            ]);
        }
        rows
    }
}
