//! Polls the logs of one container, until it has ended and its last line has been read.

use std::collections::BTreeMap;
use std::time::{Duration, Instant};

use yarn_client::rest::logs::{LogFile, is_container_running};
use yarn_model::MissingLog;
use yarn_model::history::Container;

use super::options::{FollowOptions, FollowOutput};
use crate::streaming::cursor::Cursor;
use crate::streaming::file_names::{is_main_log, split_rotated};
use crate::streaming::files::{AppLogs, ContainerLogs};
use crate::streaming::last_lines::Start;
use crate::streaming::lines::{LineSink, Lines};
use crate::streaming::rotation;

pub const MIN_INTERVAL: Duration = Duration::from_millis(500);
/// The interval grows by half with each poll that finds nothing, up to this.
const MAX_INTERVAL: Duration = Duration::from_secs(8);
/// The limit for a container that never had logs and is not running. It was probably released unused.
const MAX_INTERVAL_WITHOUT_LOGS: Duration = Duration::from_secs(60);
/// Logs may be unreadable for a moment, as when they move to aggregated storage. That is not reported.
const GRACE_PERIOD: Duration = Duration::from_secs(5);

pub struct FollowedContainer<S> {
    pub container: Container,
    /// Whether the ResourceManager lists it as running.
    pub is_running: bool,
    /// Whether it is an ApplicationMaster whose log is searched for its workers.
    pub names_workers: bool,
    pub is_done: bool,
    was_listed: bool,
    /// Whether the last poll found new bytes.
    pub was_active: bool,
    files: BTreeMap<String, Cursor<FileSink<S>>>,
    interval: Duration,
    next_poll: Instant,
    last_activity: Instant,
    failure: Option<Failure>,
}

struct Failure {
    since: Instant,
    was_reported: bool,
}

/// What all containers are polled with in one round.
pub struct Round<'a, O> {
    pub logs: AppLogs<'a>,
    pub options: &'a FollowOptions<'a>,
    pub output: &'a O,
    pub is_first: bool,
    /// When the application was first seen to have ended.
    pub ended_at: Option<Instant>,
}

/// Prints the lines of a file, or looks for workers in them, or both.
struct FileSink<S> {
    printer: Option<S>,
    named_workers: Option<Vec<Container>>,
}

impl<S: LineSink> LineSink for FileSink<S> {
    fn accept(&mut self, logs: &ContainerLogs, lines: Lines) {
        if let Some(workers) = &mut self.named_workers
            && memchr::memmem::find(lines.new_text(), b"container_").is_some()
        {
            let text = String::from_utf8_lossy(lines.new_text());
            workers.extend(logs.of.history.workers_named_in(&text, logs.container.id.attempt));
        }
        if let Some(printer) = &mut self.printer {
            printer.accept(logs, lines);
        }
    }

    fn context_lines(&self) -> usize {
        self.printer.as_ref().map_or(0, S::context_lines)
    }
}

impl<S: LineSink> FollowedContainer<S> {
    pub fn new(container: Container) -> Self {
        let now = Instant::now();
        Self {
            container,
            is_running: false,
            names_workers: false,
            is_done: false,
            was_listed: false,
            was_active: false,
            files: BTreeMap::new(),
            interval: MIN_INTERVAL,
            next_poll: now,
            last_activity: now,
            failure: None,
        }
    }

    pub fn is_due(&self) -> bool {
        !self.is_done && self.next_poll <= Instant::now()
    }

    pub fn is_failing(&self) -> bool {
        self.failure.is_some() && self.was_listed && !self.is_done
    }

    pub fn has_printed_file(&self) -> bool {
        self.files.values().any(|cursor| cursor.sink.printer.is_some())
    }

    /// Returns the workers that its log has named since the last call.
    pub fn take_named_workers(&mut self) -> Vec<Container> {
        self.files.values_mut().flat_map(|cursor| cursor.sink.named_workers.as_mut()).flat_map(std::mem::take).collect()
    }

    pub fn poll<O: FollowOutput<Sink = S>>(&mut self, round: &Round<O>) {
        // The state is read before the logs, so that they are complete if it says that the container has ended.
        let is_running = self.ask_if_running(round);
        let container = self.container.clone();
        self.was_active = false;
        let result = round.logs.open(&container).and_then(|logs| {
            self.was_listed = true;
            self.read_files(&logs, round)?;
            Ok(logs)
        });
        match result {
            Ok(logs) => self.succeed(&logs, is_running, round),
            Err(missing) => self.fail(&container, missing, round),
        }

        let is_abandoned = !self.was_listed && !self.is_running && !self.names_workers;
        let max_interval = if is_abandoned { MAX_INTERVAL_WITHOUT_LOGS } else { MAX_INTERVAL };
        self.interval = if self.was_active { MIN_INTERVAL } else { (self.interval * 3 / 2).min(max_interval) };
        self.next_poll = Instant::now() + self.interval;
    }

    /// Returns `None` if that is not known.
    fn ask_if_running<O>(&self, round: &Round<O>) -> Option<bool> {
        // A NodeManager does not know a container before it starts, just as after it has ended.
        if round.ended_at.is_none() && (self.is_running || self.was_active || !self.was_listed) {
            return None;
        }
        round.logs.source.reset_timeout();
        let node = round.logs.history.node_manager_of(&self.container)?;
        is_container_running(round.logs.source, &node, self.container.id)
    }

    fn read_files<O: FollowOutput<Sink = S>>(
        &mut self,
        logs: &ContainerLogs,
        round: &Round<O>,
    ) -> Result<(), MissingLog> {
        let mut first_error = None;
        for file in logs.files() {
            if let Err(missing) = self.add_file(logs, file, round) {
                first_error.get_or_insert(missing);
            }
        }
        // One file that cannot be read must not hold up the others.
        for (name, cursor) in &mut self.files {
            match rotation::catch_up(cursor, logs, name, &|sentence| round.output.gap(sentence)) {
                Ok(has_read) => self.was_active |= has_read,
                Err(missing) => drop(first_error.get_or_insert(missing)),
            }
        }
        first_error.map_or(Ok(()), Err)
    }

    /// Starts to follow a file, if it is new and selected.
    fn add_file<O: FollowOutput<Sink = S>>(
        &mut self,
        logs: &ContainerLogs,
        file: &LogFile,
        round: &Round<O>,
    ) -> Result<(), MissingLog> {
        let selection = round.options.files;
        let is_printed = selection.includes(&file.name);
        let names_workers = self.names_workers && is_main_log(&file.name);
        // A rotated file is read under its current name.
        let is_rotated = split_rotated(&file.name).is_some_and(|(current, _)| {
            selection.includes(current) && (logs.file(current).is_some() || self.files.contains_key(current))
        });
        if !(is_printed || names_workers) || is_rotated || self.files.contains_key(&file.name) {
            return Ok(());
        }
        let last_lines = if is_printed { round.options.last_lines } else { Some(0) };
        let start = Start::find(logs, file, last_lines.filter(|_| round.is_first))?;
        let sink = FileSink {
            printer: is_printed.then(|| round.output.open(logs, file)),
            named_workers: names_workers.then(Vec::new),
        };
        self.files.insert(file.name.clone(), Cursor::at(logs, start, sink));
        Ok(())
    }

    fn succeed<O: FollowOutput>(&mut self, logs: &ContainerLogs, is_running: Option<bool>, round: &Round<O>) {
        if self.failure.take().is_some_and(|failure| failure.was_reported) {
            round.output.note(format!("The logs of {} can be read again.", self.container.id));
        }
        if self.was_active {
            self.last_activity = Instant::now();
        }
        let quiet_since_end = round.ended_at.map(|ended_at| ended_at.max(self.last_activity).elapsed());
        self.is_done = match (is_running, quiet_since_end) {
            (Some(false), _) => true,
            (_, Some(_)) if logs.is_aggregated() => true,
            (None, Some(quiet)) => quiet > GRACE_PERIOD,
            (Some(true), Some(quiet)) if quiet > round.options.patience => {
                let id = self.container.id;
                round.output.gap(format!("{id} is still running after its application has ended. It may log more."));
                true
            }
            _ => false,
        };
        if self.is_done {
            self.files.values_mut().for_each(|cursor| cursor.finish(logs));
        }
    }

    fn fail<O: FollowOutput>(&mut self, container: &Container, missing: MissingLog, round: &Round<O>) {
        let failure = self.failure.get_or_insert(Failure { since: Instant::now(), was_reported: false });
        let is_last_try = round.ended_at.is_some_and(|ended_at| ended_at.max(failure.since).elapsed() > GRACE_PERIOD);
        if is_last_try || missing.is_forbidden {
            let logs = round.logs.without_files(container);
            self.files.values_mut().for_each(|cursor| cursor.finish(&logs));
            let consequence = if self.files.is_empty() { "" } else { " Their last lines may be missing." };
            round.output.gap(format!("{}{consequence}", missing.message));
            self.is_done = true;
            return;
        }
        // A container that is being localized has no logs yet.
        let patience = if self.was_listed { GRACE_PERIOD } else { round.options.patience };
        let should_have_logs = self.was_listed || self.is_running;
        if should_have_logs && !failure.was_reported && round.ended_at.is_none() && failure.since.elapsed() > patience {
            round.output.gap(format!("{} They will be tried again.", missing.message));
            failure.was_reported = true;
        }
    }
}
