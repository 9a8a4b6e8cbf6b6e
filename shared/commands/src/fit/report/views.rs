//! The table and TSV views of the report, and its status line for `--wait`.

use yarn_output::report::Report;
use yarn_output::screen::{Screen, Tone};
use yarn_output::units::ranged;
use yarn_scheduler::{Outlook, Verdict};

use super::model::FitReport;
use crate::report_parts::columns::{header, optional_cell};
use crate::report_parts::{CheckRow, FixRow, NodeRow, json_word};

impl Report for FitReport {
    fn draw(&self, screen: &mut Screen) {
        let tone = match self.verdict {
            Verdict::Fits => Tone::Good,
            Verdict::Maybe | Verdict::Partial => Tone::Doubt,
            Verdict::Waits | Verdict::Refused => Tone::Bad,
        };
        screen.paragraph(tone, &self.summary);
        if let Some(advice) = &self.how_to_settle {
            screen.field("To settle it", Tone::Strong, advice);
        }
        // If the job is rejected for one reason, the summary has said everything.
        if self.limits.len() > 1 || (self.queue.is_some() && self.verdict != Verdict::Refused) {
            screen.blank();
            CheckRow::draw_all(screen, &self.limits);
        }
        screen.blank();
        for note in &self.notes {
            screen.field("Note", Tone::Doubt, note);
        }
        self.draw_fixes(screen);
        screen.blank();
        for paragraph in &self.paragraphs {
            screen.field(paragraph.label, Tone::Dim, &paragraph.text);
        }
        self.envelope.cluster.draw(screen);
        for assumption in &self.envelope.assumptions {
            assumption.draw(screen);
        }
        if self.is_too_large || self.fixes.iter().any(FixRow::lowers_memory) {
            let text = format!("{} shows how much memory its runs needed.", self.size_command);
            screen.field("Next", Tone::Strong, &text);
        }
        if let Some(nodes) = &self.nodes {
            screen.blank();
            NodeRow::draw_all(screen, nodes, false);
        }
    }

    /// Returns one row for the answer, or with `--nodes` one row for each node.
    fn tsv(&self) -> Vec<Vec<String>> {
        if let Some(nodes) = &self.nodes {
            return NodeRow::tsv(nodes);
        }
        let row = vec![
            json_word(self.verdict),
            self.requested.to_string(),
            self.max_containers.expected.to_string(),
            self.max_containers.low.to_string(),
            self.max_containers.high.to_string(),
            optional_cell(self.queue.as_ref()),
            self.binding_ids().join(","),
            json_word(self.outlook),
        ];
        vec![header("verdict requested expected low high queue binding outlook"), row]
    }
}

impl FitReport {
    fn draw_fixes(&self, screen: &mut Screen) {
        let verb = if self.spark.is_some() { "add" } else { "use" };
        FixRow::draw_for_job(screen, &self.fixes, verb);
        if self.fixes.is_empty()
            && self.verdict != Verdict::Fits
            && self.how_to_settle.is_none()
            && let Some(id) = self.binding_ids().first()
        {
            let text = format!("No change that was tried makes the job fit. See yarn-fit --explain {id}");
            screen.field("No fix", Tone::Strong, &text);
        }
    }

    /// Returns the answer in a few words.
    pub fn status_text(&self) -> String {
        let mut text = match self.verdict {
            Verdict::Waits => "the AM cannot start".to_owned(),
            Verdict::Refused => "the job would be rejected".to_owned(),
            _ => format!("room for {} of {}", ranged(self.room), self.min.unwrap_or(self.requested)),
        };
        if let Some(id) = self.binding_ids().first() {
            text += &format!(" ({id})");
        }
        if self.outlook != Outlook::Wait {
            text += "; waiting may not help";
        }
        text
    }

    /// Returns the distinct IDs of the limits that decide the answer.
    fn binding_ids(&self) -> Vec<&'static str> {
        let mut ids = Vec::new();
        for limit in &self.limits {
            if limit.binding && !ids.contains(&limit.row.id) {
                ids.push(limit.row.id);
            }
        }
        ids
    }
}
