//! The whole answer of `yarn-attempts`.

use std::time::{SystemTime, UNIX_EPOCH};

use schemars::JsonSchema;
use serde::Serialize;
use yarn_error::Error;
use yarn_failure::{AttemptPattern, NodeStats};
use yarn_output::report::Report;
use yarn_output::screen::{Screen, Tone};
use yarn_output::units::certainty;

use super::application::Application;
use super::changes::Changes;
use super::{application_screen, history_screen, nodes, summary, tsv};
use crate::attempts::analysis::Analysis;
use crate::envelope::Envelope;
use crate::report_parts::ClusterInfo;
use crate::report_parts::past::{NO_IDS, SelectionInfo};

#[derive(Serialize, JsonSchema)]
pub struct AttemptsReport {
    #[serde(flatten)]
    envelope: Envelope,
    /// What is at fault. It is null if nothing failed, or if the evidence is not enough.
    pattern: Option<PatternId>,
    /// Either "certain" or "likely", if there is a pattern.
    certainty: Option<&'static str>,
    /// The host of the bad node.
    node: Option<String>,
    /// The evidence for the pattern, or the reason why there is none.
    summary: String,
    applications: Vec<Application>,
    /// With --nodes: the nodes, worst first.
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<Vec<NodeStats>>,
    changes: Option<Changes>,
    #[serde(skip_serializing_if = "Option::is_none")]
    selection: Option<SelectionInfo>,
    #[serde(skip)]
    is_certain: bool,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
enum PatternId {
    BadNode,
    BadJob,
}

impl PatternId {
    fn of(pattern: &AttemptPattern) -> Self {
        if pattern.bad_node().is_some() { Self::BadNode } else { Self::BadJob }
    }
}

impl AttemptsReport {
    pub fn new(analysis: Analysis, errors: &[(String, Error)], cluster: ClusterInfo, now: SystemTime) -> Self {
        let Analysis { histories, pattern, nodes, selection } = analysis;
        let pattern = pattern.as_ref();
        let now_ms = now.duration_since(UNIX_EPOCH).unwrap_or_default().as_millis() as u64;
        let applications: Vec<Application> =
            histories.iter().map(|history| Application::new(history, now_ms)).collect();
        let summary = match pattern {
            Some(pattern) => summary::evidence_for(pattern),
            None => summary::why_there_is_no_pattern(&histories, &applications).to_owned(),
        };
        Self {
            envelope: Envelope::new(cluster, Vec::new()).with_errors(errors),
            pattern: pattern.map(PatternId::of),
            certainty: pattern.map(|pattern| certainty(pattern.is_certain)),
            node: pattern.and_then(AttemptPattern::bad_node).map(str::to_owned),
            summary,
            applications,
            changes: if nodes.is_none() { Changes::find(&histories) } else { None },
            nodes,
            selection,
            is_certain: pattern.is_some_and(|pattern| pattern.is_certain),
        }
    }

    pub fn has_failure(&self) -> bool {
        self.applications.iter().any(Application::has_failure)
    }

    pub fn errors(&self) -> Vec<Error> {
        self.envelope.distinct_errors()
    }

    fn has_containers(&self) -> bool {
        self.applications.iter().flat_map(|app| &app.attempts).any(|attempt| attempt.containers.is_some())
    }

    fn draw_no_applications(&self, screen: &mut Screen) {
        if let Some(selection) = &self.selection {
            let filters = selection.describe_filters();
            let hint = selection.hint_at_other_users();
            screen.paragraph(Tone::Strong, &format!("The ResourceManager knows no application{filters}.{hint}"));
        } else if self.envelope.errors.is_empty() {
            screen.paragraph(Tone::Strong, NO_IDS);
        }
    }

    fn draw_verdict(&self, screen: &mut Screen) {
        let is = if self.is_certain { "is" } else { "is likely" };
        let summary = &self.summary;
        if let Some(node) = &self.node {
            screen.paragraph(Tone::Bad, &format!("The node {node} {is} at fault (bad-node): {summary}"));
        } else if self.pattern.is_some() {
            screen.paragraph(Tone::Bad, &format!("The job {is} at fault (bad-job): {summary}"));
        } else {
            screen.paragraph(if self.has_failure() { Tone::Doubt } else { Tone::Good }, summary);
        }
        screen.blank();
    }

    fn draw_tables(&self, screen: &mut Screen) {
        if let Some(nodes) = &self.nodes {
            nodes::draw(screen, nodes);
        } else if self.selection.is_some() && self.applications.len() > 1 && !self.has_containers() {
            history_screen::draw(screen, &self.applications);
        } else {
            for app in &self.applications {
                application_screen::draw(screen, app);
            }
        }
    }
}

impl Report for AttemptsReport {
    fn draw(&self, screen: &mut Screen) {
        if self.applications.is_empty() {
            self.draw_no_applications(screen);
        } else {
            self.draw_verdict(screen);
            self.draw_tables(screen);
        }
        screen.blank();
        if let Some(changes) = &self.changes {
            changes.draw(screen);
        }
        let mut attempts = self.applications.iter().flat_map(|app| &app.attempts);
        if self.nodes.is_none()
            && let Some(latest_failure) = attempts.rfind(|attempt| attempt.has_failed())
        {
            screen.field("Next", Tone::Strong, &format!("yarn-exit {}", latest_failure.id));
        }
        if let Some(selection) = &self.selection {
            selection.draw_limits(screen);
        }
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        match &self.nodes {
            Some(nodes) => tsv::nodes(nodes),
            None if self.has_containers() => tsv::containers(&self.applications),
            None => tsv::attempts(&self.applications),
        }
    }
}
