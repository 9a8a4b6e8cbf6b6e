//! Prints the lines of logs, or those that match, each with its container and file.

use std::sync::atomic::{AtomicBool, Ordering};

use yarn_logs::streaming::{ContainerLogs, LineSink, Lines, Search, SelectedLine, SinceFilter};
use yarn_model::ContainerId;
use yarn_output::console::{Console, Display, Format};
use yarn_output::stream::Stream;
use yarn_redact::KnownSecrets;

use super::filter::TimeFilter;
use super::record::{LineRecord, LogName, Record};
use super::secrets::Secrets;

/// What is printed before each line of the table format.
#[derive(Clone, Copy, PartialEq)]
pub enum Prefix {
    /// Only one file is printed.
    None,
    Container,
    AppAndContainer,
}

pub struct Printer<'a> {
    pub stream: &'a Stream,
    pub secrets: Secrets,
    display: Display,
    prefix: Prefix,
    search: Option<Search>,
    since: Option<SinceFilter>,
    has_printed: AtomicBool,
}

/// The printer of one file.
pub struct FilePrinter<'a> {
    printer: &'a Printer<'a>,
    name: LogName,
    /// The prefixes of a line, and of a line of context.
    prefixes: [String; 2],
    search: Option<Search>,
    filter: TimeFilter,
    bytes_seen: usize,
}

/// Returns the end of the ID, which tells the containers of one application apart.
pub fn short_id(id: ContainerId, with_app: bool) -> String {
    let app = if with_app { format!("{:04}_", id.attempt.app.number) } else { String::new() };
    format!("{app}{:02}_{:06}", id.attempt.number, id.number)
}

impl<'a> Printer<'a> {
    pub fn new(
        stream: &'a Stream,
        display: Display,
        prefix: Prefix,
        search: Option<Search>,
        since: Option<SinceFilter>,
    ) -> Self {
        if matches!(display.format, Format::Tsv) {
            let mut header = String::new();
            stream.push_tsv(&mut header, &[&LogName::TSV[..], &["line", "context", "text"]].concat());
            stream.write(&header);
        }
        let secrets = Secrets::new(display);
        Self { stream, secrets, display, prefix, search, since, has_printed: AtomicBool::new(false) }
    }

    pub fn has_printed(&self) -> bool {
        self.has_printed.load(Ordering::Relaxed)
    }

    pub fn open(&'a self, logs: &ContainerLogs, file: &str) -> FilePrinter<'a> {
        let id = logs.container.id;
        let name = LogName::new(logs.container, file).redacted(&self.display.redaction(&KnownSecrets::default()));
        let label = format!("{}/{}", short_id(id, self.prefix == Prefix::AppAndContainer), name.file);
        let label = self.stream.prefix(&label, id.number.wrapping_add(id.attempt.number.into()));
        let prefix =
            |separator| if self.prefix == Prefix::None { String::new() } else { format!("{label}{separator} ") };
        FilePrinter {
            printer: self,
            prefixes: [':', '-'].map(prefix),
            name,
            search: self.search.clone(),
            filter: TimeFilter::new(self.since.as_ref(), logs, file, Console::new(self.display)),
            bytes_seen: 0,
        }
    }
}

impl LineSink for FilePrinter<'_> {
    fn accept(&mut self, logs: &ContainerLogs, all_lines: Lines) {
        let Printer { stream, secrets, display, has_printed, .. } = self.printer;
        let lines = self.filter.apply(all_lines);
        let selected = match &mut self.search {
            Some(search) => search.select(lines),
            None => SelectedLine::all(lines),
        };
        if selected.is_empty() {
            return secrets.learn_head(all_lines, &mut self.bytes_seen);
        }
        let mut follows_other_lines = has_printed.swap(true, Ordering::Relaxed);
        if display.quiet {
            return;
        }
        secrets.learn_launch_script(logs);
        let redacted = secrets.redaction.of(lines.text);
        let mut batch = String::new();
        for line in selected {
            self.push(&mut batch, &line, &redacted.line(line.range.clone()), follows_other_lines);
            follows_other_lines = true;
        }
        stream.write(&batch);
    }

    fn context_lines(&self) -> usize {
        self.search.as_ref().map_or(0, Search::context)
    }
}

impl FilePrinter<'_> {
    fn push(&self, batch: &mut String, line: &SelectedLine, text: &str, follows_other_lines: bool) {
        let stream = self.printer.stream;
        match self.printer.display.format {
            Format::Json => {
                let record = LineRecord { log: &self.name, line: line.number, context: line.is_context, text };
                stream.push_json(batch, &Record::Line(record));
            }
            Format::Tsv => {
                let number = line.number.map(|number| number.to_string()).unwrap_or_default();
                let cells = [number.as_str(), if line.is_context { "true" } else { "false" }, text];
                stream.push_tsv(batch, &[&self.name.cells()[..], &cells].concat());
            }
            Format::Table | Format::Prometheus => {
                if line.starts_group && follows_other_lines && self.context_lines() > 0 {
                    stream.push_log_line(batch, "", "--", true);
                }
                stream.push_log_line(batch, &self.prefixes[usize::from(line.is_context)], text, line.is_context);
            }
        }
    }
}
