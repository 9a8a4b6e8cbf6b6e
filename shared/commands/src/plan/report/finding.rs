//! A finding about the file or about the drained nodes.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_config::check::{Consequence, Problem};
use yarn_output::screen::Screen;
use yarn_output::units::certainty;

use crate::report_parts::columns::optional_cell;
use crate::report_parts::{finding, json_word};

pub type FindingRow = finding::Finding<Details>;

#[derive(Serialize, JsonSchema)]
pub struct Details {
    /// The queue that it is about.
    queue: Option<String>,
    /// The planned file, or a file that it includes.
    file: Option<String>,
    line: Option<usize>,
    /// Only broken XML has a column.
    column: Option<usize>,
    /// What to do about this case.
    correction: String,
    pub fails_refresh: bool,
    pub fails_restart: bool,
}

impl FindingRow {
    pub const TSV: &str = "severity id certainty file line queue message correction";

    pub fn from_problem(problem: &Problem) -> Self {
        let consequence: Consequence = problem.consequence;
        Self {
            id: problem.check.id,
            severity: consequence.severity(),
            certainty: certainty(problem.is_certain),
            message: problem.message.clone(),
            advice: problem.check.advice,
            applications: Vec::new(),
            nodes: Vec::new(),
            details: Details {
                queue: problem.queue.clone(),
                file: problem.location.as_ref().map(|location| location.file.to_string()),
                line: problem.location.as_ref().map(|location| location.line),
                column: problem.column,
                correction: problem.correction().to_owned(),
                fails_refresh: consequence.fails_refresh(),
                fails_restart: consequence.fails_restart(),
            },
        }
    }

    /// The name of the file is shown only if it is not `planned`.
    pub fn draw_for_plan(&self, screen: &mut Screen, planned: Option<&str>) {
        let details = &self.details;
        let mut place = details.line.map_or(String::new(), |line| format!(", line {line}"));
        if let Some(column) = details.column {
            place += &format!(", column {column}");
        }
        if let Some(file) = details.file.as_deref().filter(|file| Some(*file) != planned) {
            place += &format!(" of {file}");
        }
        self.draw_heading(screen, &place);
        let failure = match (details.fails_refresh, details.fails_restart) {
            (true, false) => "This fails only a refresh. ",
            (false, true) => "This fails only a restart. ",
            _ => "",
        };
        self.draw_line(screen, &format!("{failure}{}", details.correction));
    }

    pub fn plan_tsv(&self) -> Vec<String> {
        let details = &self.details;
        vec![
            json_word(self.severity),
            self.id.to_owned(),
            self.certainty.to_owned(),
            optional_cell(details.file.as_ref()),
            optional_cell(details.line),
            optional_cell(details.queue.as_ref()),
            self.message.clone(),
            details.correction.clone(),
        ]
    }
}
