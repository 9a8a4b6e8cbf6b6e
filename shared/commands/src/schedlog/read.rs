//! Reads the log from files or from the ResourceManager, and builds the report.

use std::collections::BTreeSet;
use std::io::{self, ErrorKind, Read};
use std::path::PathBuf;
use std::time::SystemTime;

use yarn_client::{Daemon, Source};
use yarn_error::{Error, Result};
use yarn_logs::daemon_logs::{
    DaemonLog, LocalLog, Zone, ZoneBasis, log_files_at, unknown_layout_error, wrong_content_error,
};
use yarn_model::Order;
use yarn_output::console::{Console, Format};
use yarn_rmlog::{Analysis, Content, Event, FindingId, LogTime, Outcome, Selection};

use super::flags::SchedlogFlags;
use super::report::{EventRows, Gap, Input, SchedlogReport};
use crate::report_parts::log_findings::finding_named;
use crate::run::Status;

/// A chunk of this size stays in the processor's cache between reading and parsing.
const CHUNK_SIZE: usize = 128 << 10;
/// Without `--since`, no more is fetched from a ResourceManager. It is the size at which log4j rotates by default.
const MAX_FETCHED_BYTES: u64 = 256 << 20;

pub fn ignored_findings(flags: &SchedlogFlags) -> Result<Vec<FindingId>> {
    flags.checks.ignore.iter().map(|id| finding_named(id)).collect()
}

/// Reads the ResourceManager's log over HTTP, or from a bundle.
pub fn read_daemon<'a>(flags: &'a SchedlogFlags, console: &'a Console, source: &dyn Source) -> Result<Reading<'a>> {
    let log = DaemonLog::open(source, &Daemon::ResourceManager).map_err(|error| match &error.response {
        Some(response) if [401, 403, 404].contains(&response.status) => error.help(
            "the log is served only to admins, and to nobody if hadoop.http.logs.enabled is false; \
             pass --user with an admin, or pass a copy of the file",
        ),
        _ => error,
    })?;
    let zone = flags.tz.clone().unwrap_or_else(|| log.zone.clone());
    let mut reading = Reading::new(flags, console, zone, source.now())?;
    let since = reading.seek_since();
    let mut excerpt = log.excerpt_by_log_time(since, reading.seek_until())?;
    if since.is_none() && log.keep_last(&mut excerpt, MAX_FETCHED_BYTES)? > 0 {
        reading.input.gaps.push(Gap::Capped(MAX_FETCHED_BYTES));
    } else if excerpt.starts_late || (since.is_none() && !log.compressed.is_empty()) {
        reading.input.gaps.push(Gap::StartsLate { compressed: log.compressed.len() });
    }
    reading.input.origin = Some(source.origin());
    reading.input.time = Some(source.now());
    reading.input.files = excerpt.ranges.iter().map(|range| range.file.clone()).collect();

    if let Err(cause) = reading.read(log.reader(&excerpt))? {
        let error = Error::new(format!("only a part of the log could be read: {cause}"));
        reading.add_error(&source.origin(), error.help("try again, or raise --timeout"));
    }
    let counts = reading.analysis.end_file();
    for file in &excerpt.unreadable {
        reading.add_error(file, unknown_layout_error(file, None));
    }
    if counts.unreadable > counts.entries {
        let name = format!("the log of {}", source.origin());
        reading.add_error(&source.origin(), unknown_layout_error(&name, counts.first_unreadable.as_deref()));
    }
    if counts.entries == 0 && !excerpt.unreadable.is_empty() {
        reading.fail_with_last_error()?;
    }
    Ok(reading)
}

/// Reads the files on the command line, in the order of their first entries.
pub fn read_files<'a>(flags: &'a SchedlogFlags, console: &'a Console) -> Result<Reading<'a>> {
    let (mut logs, errors) = open_files(&flags.files);
    logs.order_by_key(|log| log.first);
    let inferred_zone = logs.iter().map(|log| &log.zone).find(|zone| zone.basis != ZoneBasis::Host);
    let zone = flags.tz.as_ref().or(inferred_zone).cloned().unwrap_or_else(Zone::of_this_host);
    let mut reading = Reading::new(flags, console, zone, SystemTime::now())?;
    reading.input.errors = errors;

    let mut logs: Vec<_> = logs.into_iter().map(|mut log| (log.start_in_utc(&reading.input.zone), log)).collect();
    logs.order_by_key(|(start, _)| *start);
    reading.input.log_start = logs.iter().find_map(|(start, _)| *start);
    let mut logs = logs.into_iter().peekable();
    while let Some((start, log)) = logs.next() {
        reading.analysis.start_file(start, logs.peek().and_then(|(next_start, _)| *next_start));
        reading.read_file(log)?;
    }
    if reading.input.files.is_empty() {
        reading.fail_with_last_error()?;
    }
    Ok(reading)
}

/// Opens each file once. Returns the logs, and the name and error of each input that could not be opened.
fn open_files(arguments: &[PathBuf]) -> (Vec<LocalLog>, Vec<(String, Error)>) {
    let mut logs = Vec::new();
    let mut errors = Vec::new();
    let mut seen = BTreeSet::new();
    for argument in arguments {
        let paths = match log_files_at(argument) {
            Ok(paths) => paths,
            Err(error) => {
                errors.push((argument.display().to_string(), error));
                continue;
            }
        };
        for path in paths {
            if !seen.insert(path.canonicalize().unwrap_or(path.clone())) {
                continue;
            }
            match LocalLog::open(&path) {
                Ok(log) => logs.push(log),
                Err(error) => errors.push((path.display().to_string(), error)),
            }
        }
    }
    (logs, errors)
}

/// The state of the command while it reads the log.
pub struct Reading<'a> {
    flags: &'a SchedlogFlags,
    console: &'a Console,
    selection: Selection,
    analysis: Analysis,
    input: Input,
    /// Whether events are printed as they are read, so that a pipeline needs no more memory than a summary.
    pub streams_events: bool,
    has_printed_header: bool,
    is_pipe_closed: bool,
}

impl<'a> Reading<'a> {
    fn new(flags: &'a SchedlogFlags, console: &'a Console, zone: Zone, now: SystemTime) -> Result<Self> {
        let selection = flags.selection(now, &zone)?;
        let streams_events = matches!(flags.common.display().format, Format::Tsv) && flags.fails_on().is_none();
        Ok(Self {
            flags,
            console,
            analysis: Analysis::new(selection.clone(), zone.rules.clone(), streams_events),
            selection,
            input: Input::new(zone),
            streams_events,
            has_printed_header: false,
            is_pipe_closed: false,
        })
    }

    fn seek_since(&self) -> Option<LogTime> {
        self.selection.since.map(|time| self.input.zone.before_repeated_hour(time.local(&self.input.zone.rules)))
    }

    fn seek_until(&self) -> Option<LogTime> {
        self.selection.until.map(|time| self.input.zone.after_repeated_hour(time.local(&self.input.zone.rules)))
    }

    fn add_error(&mut self, name: &str, error: Error) {
        self.input.errors.push((name.to_owned(), error));
    }

    fn print_errors(&self) {
        for (_, error) in &self.input.errors {
            self.console.error(error);
        }
    }

    /// Ends the command when nothing was read: prints the errors, except the last one, which it returns.
    fn fail_with_last_error(&mut self) -> Result<()> {
        let Some((_, last)) = self.input.errors.pop() else { return Ok(()) };
        self.print_errors();
        Err(last)
    }

    fn read_file(&mut self, log: LocalLog) -> Result<()> {
        let name = log.name.clone();
        let content = log.content;
        let mut text = match log.reader(self.seek_since(), self.seek_until()) {
            Ok(text) => text,
            Err(error) => {
                self.add_error(&name, error);
                return Ok(());
            }
        };
        let read_error = self.read(&mut text)?.err();
        let counts = self.analysis.end_file();
        let is_rm_log = counts.has_rm_line || content == Content::ResourceManager;
        if let Some(format) = text.embedded_format {
            let error = Error::new(format!("{name} has {format} data in the middle of its text, which was not read"));
            self.add_error(&name, error.help("pass each file separately instead of joining them with cat"));
        }
        if counts.unreadable > counts.entries {
            self.add_error(&name, unknown_layout_error(&name, counts.first_unreadable.as_deref()));
        } else if let Some(cause) = read_error {
            if is_rm_log && text.is_damage(&cause) {
                self.input.gaps.push(Gap::Damaged { file: name.clone(), cause: cause.to_string() });
            } else {
                let error = Error::new(format!("cannot read {name} to its end: {cause}"));
                self.add_error(&name, error.help("copy the file again"));
            }
        } else if !is_rm_log {
            self.add_error(&name, wrong_content_error(&name, content));
        }
        if is_rm_log {
            self.input.files.push(name);
        }
        Ok(())
    }

    /// Feeds the reader to the analysis. The outer error comes from printing, and the inner one from reading.
    fn read(&mut self, mut reader: impl Read) -> Result<io::Result<()>> {
        let mut chunk = vec![0; CHUNK_SIZE];
        while !self.is_pipe_closed {
            match reader.read(&mut chunk) {
                Ok(0) => break,
                Ok(length) => self.analysis.feed(&chunk[..length]),
                Err(cause) if cause.kind() == ErrorKind::Interrupted => {}
                Err(cause) => return Ok(Err(cause)),
            }
            self.input.zone.rules = self.analysis.zone().clone();
            let events = self.analysis.take_events();
            if !events.is_empty() {
                self.print_events(&events)?;
            }
        }
        Ok(Ok(()))
    }

    fn print_events(&mut self, events: &[Event]) -> Result<()> {
        let rows = EventRows::new(events, &self.input.zone, !self.has_printed_header);
        self.has_printed_header = true;
        self.is_pipe_closed = !self.console.frame(&rows)?;
        Ok(())
    }

    /// Adds the gaps that only the whole log shows, and warns of those that the output would not show clearly.
    fn report_gaps(&mut self, outcome: &Outcome) {
        let is_check = self.flags.fails_on().is_some();
        if is_check
            && outcome.summary.totals.events == 0
            && self.selection.app.is_none()
            && let Some(name) = self.selection.node.as_ref().or(self.selection.queue.as_ref())
        {
            self.input.gaps.push(Gap::NeverNamed(name.clone()));
        }
        if outcome.overlaps {
            self.input.gaps.push(Gap::Overlap);
        }
        if let Some(time) = outcome.clock_jump {
            self.input
                .gaps
                .push(Gap::ClockJump { local: self.input.zone.to_local(time), zone: self.input.zone.name() });
        }
        let is_table = matches!(self.flags.common.display().format, Format::Table);
        for gap in &self.input.gaps {
            if !is_table || matches!(gap, Gap::Damaged { .. } | Gap::NeverNamed(_)) {
                self.console.warn(&gap.text());
            }
        }
    }

    pub fn finish(mut self) -> Result<(SchedlogReport, Status)> {
        let (mut outcome, events) = std::mem::take(&mut self.analysis).finish();
        self.print_errors();
        self.report_gaps(&outcome);
        if let Some(app) = self.selection.app
            && outcome.summary.totals.events == 0
        {
            return Err(super::report::app_not_found(app, &self.selection, outcome.span, &self.input.zone));
        }
        if self.streams_events {
            self.print_events(&events)?;
        }
        let ignored = ignored_findings(self.flags)?;
        outcome.findings.retain(|finding| !ignored.contains(&finding.id));
        let fails_on = self.flags.fails_on();
        let fails = fails_on.is_some_and(|lowest| outcome.findings.iter().any(|finding| finding.severity >= lowest));
        let status = Status::of_inputs(&self.input.errors, fails);
        Ok((SchedlogReport::new(outcome, &self.selection, self.input, fails_on.is_some()), status))
    }
}
