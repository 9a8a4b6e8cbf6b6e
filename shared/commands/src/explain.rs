//! `--explain`: the catalogue of limits, causes and findings.

use serde::Serialize;
use yarn_error::Result;
use yarn_failure::causes::{DESCRIPTIONS, Description};
use yarn_output::report::{Report, SCHEMA};
use yarn_output::screen::{Column, Screen, Tone};

use super::report_parts::blame::outlook;
use super::report_parts::catalogue::Explanation;
use super::report_parts::log_findings;
use super::report_parts::{catalogue, header, plan_findings};

/// An ID may name both a state of the cluster and the cause of a failure.
#[derive(Serialize)]
pub struct Entry {
    #[serde(flatten)]
    explanation: Explanation,
    #[serde(skip_serializing_if = "Option::is_none")]
    as_a_cause: Option<&'static Description>,
}

/// Returns each ID's explanation once: limits first, then findings in logs and in plans, then causes.
pub fn explanations() -> Vec<Explanation> {
    let of_causes =
        DESCRIPTIONS.iter().map(|cause| Explanation::new(cause.id, [cause.meaning, cause.user_can, cause.admin_can]));
    let mut seen = std::collections::BTreeSet::new();
    catalogue::explanations()
        .chain(log_findings::explanations())
        .chain(plan_findings::explanations())
        .chain(of_causes)
        .filter(|one| seen.insert(one.id))
        .collect()
}

#[derive(Serialize)]
#[serde(untagged)]
pub enum ExplainReport {
    One(Entry),
    All { schema: u32, entries: Vec<Entry> },
}

/// `id` may be "all".
pub fn explain(id: &str) -> Result<ExplainReport> {
    let mut entries = explanations().into_iter().map(Entry::new);
    if id == "all" {
        return Ok(ExplainReport::All { schema: SCHEMA, entries: entries.collect() });
    }
    let unknown = || catalogue::no_such("no limit, cause or finding", id, explanations().iter().map(|one| one.id));
    entries.find(|entry| entry.explanation.id == id).map(ExplainReport::One).ok_or_else(unknown)
}

impl Report for ExplainReport {
    fn draw(&self, screen: &mut Screen) {
        match self {
            Self::One(entry) => entry.draw(screen),
            Self::All { entries, .. } => {
                let row = |entry: &Entry| {
                    (Tone::Plain, vec![entry.explanation.id.to_owned(), entry.explanation.texts()[0].to_owned()])
                };
                screen.table(&[Column::word("ID"), Column::text("MEANING")], entries.iter().map(row).collect());
            }
        }
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        let entries = match self {
            Self::One(entry) => std::slice::from_ref(entry),
            Self::All { entries, .. } => entries,
        };
        let row = |entry: &Entry| {
            [entry.explanation.id].into_iter().chain(entry.explanation.texts()).map(str::to_owned).collect()
        };
        [header("id meaning user_can admin_can")].into_iter().chain(entries.iter().map(row)).collect()
    }
}

impl Entry {
    fn new(explanation: Explanation) -> Self {
        let as_a_cause = DESCRIPTIONS.iter().find(|cause| cause.id == explanation.id);
        Self { explanation, as_a_cause }
    }

    fn draw(&self, screen: &mut Screen) {
        let part = |screen: &mut Screen, [meaning, user_can, admin_can]: [&str; 3]| {
            screen.paragraph(Tone::Plain, meaning);
            screen.blank();
            screen.advice(user_can, admin_can);
        };
        screen.paragraph(Tone::Strong, self.explanation.id);
        part(screen, self.explanation.texts());
        let Some(cause) = &self.as_a_cause else { return };
        if cause.meaning != self.explanation.texts()[0] {
            screen.blank();
            screen.paragraph(Tone::Strong, "As the cause of a failure");
            part(screen, [cause.meaning, cause.user_can, cause.admin_can]);
        }
        screen.field("Outlook", Tone::Strong, &outlook(cause.blame, cause.retry));
        for (number, line) in cause.looks_like.lines().enumerate() {
            screen.field(if number == 0 { "Looks like" } else { "" }, Tone::Strong, line.trim());
        }
    }
}
