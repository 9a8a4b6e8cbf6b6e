//! The reports of `yarn-collect`, and the texts that it stores in a bundle.

mod bundle;
mod kinds;

use std::collections::BTreeSet;

pub use bundle::BundleReport;
pub use kinds::KindsReport;
use serde_json::Value;
use yarn_client::bundle::Finding;
use yarn_error::Result;
use yarn_output::escape;
use yarn_output::redaction::Redaction;
use yarn_output::report::Report;
use yarn_output::screen::Screen;
use yarn_redact::anonymize::Replacement;

use crate::run::Status;

/// A stored answer fits a terminal of 80 columns when it is indented.
const FINDING_WIDTH: usize = 78;
const MAX_FINDING_LINES: usize = 60;

/// Returns a report as it would be printed, without colour.
pub fn plain_text(report: &impl Report, width: usize) -> String {
    let mut screen = Screen::new(Some(width), Redaction::of(&report.secrets()));
    report.draw(&mut screen);
    anstream::adapter::strip_str(screen.finish().trim_end()).to_string() + "\n"
}

/// Converts a command's answer into an entry of the manifest's `findings`.
pub fn finding(command: String, answer: Result<(impl Report, Status)>) -> Finding {
    let (report, status) = match answer {
        Ok(answer) => answer,
        Err(error) => {
            let text = escape::terminal(&format!("No answer: {}.", Redaction::default().text(&error.message)));
            let lines = textwrap::wrap(&text, FINDING_WIDTH).into_iter().map(Into::into).collect();
            return Finding { command, status: Status::NoAnswer as u8, ids: Vec::new(), lines };
        }
    };
    let mut lines: Vec<_> = plain_text(&report, FINDING_WIDTH).lines().map(str::to_owned).collect();
    if lines.len() > MAX_FINDING_LINES {
        let omitted = lines.split_off(MAX_FINDING_LINES).len();
        lines.push(format!("({omitted} more lines)"));
    }
    let mut ids = BTreeSet::new();
    collect_ids(&serde_json::to_value(&report).unwrap_or_default(), "", &mut ids);
    Finding { command, status: status as u8, ids: ids.into_iter().collect(), lines }
}

/// Collects the IDs of the blockers, findings, causes and patterns in a report. `parent` is the key of `value`.
fn collect_ids(value: &Value, parent: &str, ids: &mut BTreeSet<String>) {
    match value {
        Value::Array(items) => {
            for item in items {
                collect_ids(item, parent, ids);
            }
        }
        Value::Object(members) => {
            for (name, member) in members {
                match (parent, name.as_str(), member.as_str()) {
                    ("blockers" | "findings", "id", Some(id)) | (_, "cause" | "pattern", Some(id)) => {
                        ids.insert(id.to_owned());
                    }
                    _ => collect_ids(member, name, ids),
                }
            }
        }
        _ => {}
    }
}

/// Returns the TSV file for `--names-file`.
pub fn names_table(replacements: &[Replacement]) -> String {
    let mut table = "stand_in\tname\n".to_owned();
    for Replacement { name, pseudonym } in replacements {
        table += &format!("{pseudonym}\t{}\n", escape::tsv(name));
    }
    table
}
