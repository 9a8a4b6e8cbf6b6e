//! The whole answer of `yarn-size`.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_error::Error;
use yarn_output::report::Report;
use yarn_output::screen::{Screen, Tone};
use yarn_output::units::counted;

use super::job::JobReport;
use super::ranking::Ranking;
use super::{job_screen, next, ranking_screen};
use crate::envelope::Envelope;
use crate::report_parts::columns::optional_cell;
use crate::report_parts::past::{NO_IDS, SelectionInfo, draw_gaps};
use crate::report_parts::{Assumption, ClusterInfo, header, json_word};
use crate::size::gather::Selected;

#[derive(Serialize, JsonSchema)]
pub struct SizeReport {
    #[serde(flatten)]
    envelope: Envelope<Option<ClusterInfo>>,
    /// One entry for each job that has figures.
    jobs: Vec<JobReport>,
    /// It is null unless applications are selected without `--name`, or `--by` is given.
    ranking: Option<Ranking>,
    /// It is null if IDs or event logs were given.
    selection: Option<SelectionInfo>,
}

impl SizeReport {
    pub fn new(
        cluster: Option<ClusterInfo>,
        assumptions: Vec<Assumption>,
        errors: &[(String, Error)],
        jobs: Vec<JobReport>,
        ranking: Option<Ranking>,
        selected: Option<Selected>,
    ) -> Self {
        let selection = selected.map(|Selected { mut info, unread_jobs, .. }| {
            if unread_jobs > 0 && ranking.is_none() {
                info.gaps.push(format!("{}; raise --max-apps to read more.", counted(unread_jobs, "more job")));
            }
            info
        });
        Self { envelope: Envelope::new(cluster, assumptions).with_errors(errors), jobs, ranking, selection }
    }

    pub fn has_changes(&self) -> bool {
        self.jobs.iter().any(JobReport::has_changes)
    }

    pub fn errors(&self) -> Vec<Error> {
        self.envelope.distinct_errors()
    }

    fn draw_jobs(&self, screen: &mut Screen) {
        for job in &self.jobs {
            screen.blank();
            job_screen::draw(screen, job);
            if self.jobs.len() > 1 {
                next::draw(screen, job.next.as_deref());
                screen.blank();
            }
        }
        if self.jobs.is_empty() && self.envelope.errors.is_empty() {
            let text = match &self.selection {
                Some(selection) => {
                    format!(
                        "There is no application{}.{}",
                        selection.describe_filters(),
                        selection.hint_at_other_users()
                    )
                }
                None => NO_IDS.to_owned(),
            };
            screen.paragraph(Tone::Strong, &text);
        }
        if let Some(selection) = &self.selection {
            draw_gaps(screen, &selection.gaps);
        }
    }
}

impl Report for SizeReport {
    fn draw(&self, screen: &mut Screen) {
        match self.ranking.as_ref().zip(self.selection.as_ref()) {
            Some((ranking, selection)) => ranking_screen::draw(screen, ranking, selection),
            None => self.draw_jobs(screen),
        }
        for assumption in &self.envelope.assumptions {
            assumption.draw(screen);
        }
        match (&self.ranking, self.jobs.as_slice()) {
            (Some(ranking), _) => next::draw(screen, ranking.next.as_deref()),
            (None, [job]) => next::draw(screen, job.next.as_deref()),
            _ => {}
        }
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        if let Some(ranking) = &self.ranking {
            return ranking_screen::tsv(ranking);
        }
        let mut rows =
            vec![header("id name user runs role container_mb peak_mb heap_peak_mb samples suggested_mb action reason")];
        for job in &self.jobs {
            for role in &job.roles {
                rows.push(vec![
                    job.id.clone(),
                    job.name.clone(),
                    job.user.clone(),
                    job.runs.to_string(),
                    json_word(role.role),
                    role.container_mb.to_string(),
                    optional_cell(role.peak_mb),
                    optional_cell(role.heap_peak_mb),
                    role.samples.to_string(),
                    role.suggested_mb.to_string(),
                    json_word(role.action),
                    role.reason.to_owned(),
                ]);
            }
        }
        rows
    }
}
