//! A finding, as `yarn-capacity` and `yarn-schedlog` report it.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::Severity;
use yarn_output::screen::{Screen, Tone};

/// A problem of the cluster. Each command adds keys of its own.
#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Finding")]
pub struct Finding<Details> {
    /// `--explain ID` describes it.
    pub id: &'static str,
    pub severity: Severity,
    /// `certain` or `likely`.
    pub certainty: &'static str,
    pub message: String,
    pub advice: &'static str,
    /// The IDs of the applications that it affects.
    pub applications: Vec<String>,
    /// The IDs of the nodes that it affects.
    pub nodes: Vec<String>,
    #[serde(flatten)]
    pub details: Details,
}

impl<Details> Finding<Details> {
    /// Draws the severity, the ID and the message. `when` follows the ID, and may be empty.
    pub fn draw_heading(&self, screen: &mut Screen, when: &str) {
        let (label, tone) = match self.severity {
            Severity::Error => ("error  ", Tone::Bad),
            Severity::Warning => ("warning", Tone::Doubt),
        };
        let likely = if self.certainty == "certain" { "" } else { " (likely)" };
        screen.labelled(label, tone, &format!("{}{likely}{when}: {}.", self.id, self.message));
    }

    /// Draws a line below the heading.
    pub fn draw_line(&self, screen: &mut Screen, text: &str) {
        screen.labelled("       ", Tone::Plain, text);
    }
}
