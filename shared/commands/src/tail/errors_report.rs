//! Prints the distinct errors.

use serde::Serialize;
use yarn_error::Result;
use yarn_output::console::{Console, Display, Format};
use yarn_output::report::Report;
use yarn_output::screen::{Screen, Tone};
use yarn_output::stream::Stream;
use yarn_output::units::counted;

use super::printer::short_id;
use super::record::{ErrorRecord, LogName, Record};
use crate::report_parts::columns::optional_cell;

const MAX_NAMED_CONTAINERS: usize = 4;
const MAX_LINE_CHARS: usize = 400;

#[derive(Serialize)]
pub struct ErrorsReport {
    pub errors: Vec<ErrorRecord>,
    /// What was searched, such as "12 files of 2 containers".
    pub searched: String,
    pub has_several_apps: bool,
}

impl ErrorsReport {
    pub fn print(&self, display: Display, stream: &Stream) -> Result<()> {
        if !matches!(display.format, Format::Json) {
            return Console::new(display).answer(self);
        }
        let mut batch = String::new();
        for error in &self.errors {
            stream.push_json(&mut batch, &Record::Error(error));
        }
        stream.write(&batch);
        Ok(())
    }

    fn draw_error(&self, screen: &mut Screen, error: &ErrorRecord) {
        let mut containers: Vec<_> =
            error.containers.iter().take(MAX_NAMED_CONTAINERS).map(|&id| short_id(id, self.has_several_apps)).collect();
        if error.containers.len() > MAX_NAMED_CONTAINERS {
            containers.push(format!("and {} more", error.containers.len() - MAX_NAMED_CONTAINERS));
        }
        let times = counted(error.count, "time");
        let heading = format!("{times} in {}: {}", counted(error.containers.len(), "container"), containers.join(", "));
        screen.blank();
        screen.paragraph(Tone::Strong, &heading);
        for line in main_lines(error) {
            let is_shortened = line.chars().count() > MAX_LINE_CHARS;
            let shown: String = line.chars().take(MAX_LINE_CHARS).map(|c| if c == '\t' { ' ' } else { c }).collect();
            screen.labelled(" ", Tone::Plain, &(shown + if is_shortened { "..." } else { "" }));
        }
        let at = error.first_time.as_ref().map(|time| format!(" at {time}")).unwrap_or_default();
        let line = error.line.map(|line| format!(", line {line}")).unwrap_or_default();
        screen.labelled(" ", Tone::Dim, &format!("First{at} in {} of {}{line}.", error.log.file, error.log.container));
    }
}

/// Returns the entry's own message, its innermost exception, and the frame in which that was thrown.
fn main_lines(error: &ErrorRecord) -> Vec<String> {
    let lines: Vec<&str> = error.text.lines().map(str::trim).collect();
    let mut shown = Vec::new();
    if let Some(&first) = lines.first().filter(|&&first| first != error.message && !first.starts_with("Traceback")) {
        shown.push(first.to_owned());
    }
    shown.push(error.message.clone());
    if let Some(position) = lines.iter().rposition(|line| *line == error.message) {
        let java_frame = lines.get(position + 1).filter(|line| line.starts_with("at "));
        let is_python = error.exception.as_ref().is_some_and(|name| !name.contains('.') || name.starts_with("py"));
        shown.extend(if is_python { python_frame(&lines[..position]) } else { java_frame.map(ToString::to_string) });
    }
    shown
}

/// Returns the innermost frame without its directory, which is long and differs in each container.
fn python_frame(traceback: &[&str]) -> Option<String> {
    let frame = traceback.iter().rev().find_map(|line| line.strip_prefix("File \""))?;
    let (path, place) = frame.split_once('"')?;
    Some(format!("at {}{place}", path.rsplit('/').next()?))
}

impl Report for ErrorsReport {
    fn draw(&self, screen: &mut Screen) {
        if self.errors.is_empty() {
            return screen.paragraph(Tone::Good, &format!("There is no error or stack trace in {}.", self.searched));
        }
        let errors = counted(self.errors.len(), "distinct error");
        screen.paragraph(Tone::Bad, &format!("Found {errors} in {}.", self.searched));
        for error in &self.errors {
            self.draw_error(screen, error);
        }
        screen.blank();
        let next = format!("yarn-exit {} says whether one of them ended the job.", self.errors[0].log.id);
        screen.field("Next", Tone::Strong, &next);
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        let titles =
            [&LogName::TSV[..], &["line", "count", "first_time", "containers", "exception", "message"]].concat();
        let mut rows = vec![titles.into_iter().map(str::to_owned).collect()];
        for error in &self.errors {
            let containers: Vec<_> = error.containers.iter().map(ToString::to_string).collect();
            let mut row = Vec::from(error.log.cells().map(str::to_owned));
            row.extend([optional_cell(error.line), error.count.to_string(), optional_cell(error.first_time.as_ref())]);
            row.extend([containers.join(","), optional_cell(error.exception.as_ref()), error.message.clone()]);
            rows.push(row);
        }
        rows
    }
}
