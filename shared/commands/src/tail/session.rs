//! The steps of one run of `yarn-tail`, and its exit status.

use std::path::Path;

use yarn_client::{Daemon, Source};
use yarn_error::{Error, Result};
use yarn_logs::container_logs::AppHistory;
use yarn_logs::daemon_logs::Zone;
use yarn_logs::streaming::{AppLogs, ContainerLogs, FileSelection, FollowOptions, Scope, Search, SinceFilter};
use yarn_model::AppState;
use yarn_model::history::AppReport;
use yarn_output::console::Console;
use yarn_output::screen::Tone;
use yarn_output::stream::Stream;

use super::errors::{ErrorCounter, MAX_DISTINCT};
use super::errors_report::ErrorsReport;
use super::flags::TailFlags;
use super::printer::{Prefix, Printer};
use super::reading::{Coverage, Reading};
use super::save::SaveReport;
use super::targets::{self, Target};
use super::{follow, print, save};
use crate::run::Status;

struct Session<'a> {
    flags: &'a TailFlags,
    console: &'a Console,
    source: &'a dyn Source,
    history: &'a AppHistory<'a>,
    targets: &'a [Target],
    files: FileSelection,
    since: Option<SinceFilter>,
    stream: Stream,
}

pub fn run(flags: &TailFlags, console: &Console) -> Result<Status> {
    // Bad usage is reported before the cluster is contacted.
    let search = flags.search()?;
    let files = flags.files()?;
    let mut errors = Vec::new();
    let requested = targets::parse(flags, &mut errors)?;

    let source = yarn_client::open(&flags.common.source(), super::DEFINITION.demo, console.tracer())?;
    let source = source.as_ref();
    let history = &AppHistory::new(source, flags.log_server.as_deref());
    let targets = &targets::resolve(flags, requested, source, history, &mut errors)?;
    for (_, error) in &errors {
        console.error(error);
    }
    if targets.is_empty() {
        return Ok(Status::NoAnswer);
    }
    if let (Some(_), [Target { app, .. }]) = (&flags.name, &targets[..]) {
        console.note(Tone::Dim, &format!("{} ({}) of {}: {}", app.id, app.name, app.user, app.outcome()));
    }

    let since = since_filter(flags, source);
    let stream = Stream::new(flags.common.display());
    let session = Session { flags, console, source, history, targets, files, since, stream };
    let known_status = Status::of_inputs(&errors, targets.iter().any(|target| session.fails_check(&target.app)));
    session.stream.set_status_if_closed(known_status as u8);
    if let Some(directory) = &flags.save {
        return Ok(known_status.max(session.save(directory)?));
    }
    session.stream.exit_when_pipe_is_closed();
    let status = if flags.errors { session.list_errors()? } else { session.print(search) };
    Ok(known_status.max(status))
}

/// A time in a log has no zone. Containers normally have the zone of the ResourceManager.
fn zone_of_logs(source: &dyn Source) -> Zone {
    source.reset_timeout();
    Zone::of_daemon(source, &Daemon::ResourceManager).unwrap_or_else(Zone::of_this_host)
}

fn since_filter(flags: &TailFlags, source: &dyn Source) -> Option<SinceFilter> {
    let since = flags.since.as_ref()?.at(source.now(), &Zone::of_this_host().rules);
    Some(SinceFilter::new(since, &zone_of_logs(source)))
}

impl<'a> Session<'a> {
    fn fails_check(&self, app: &AppReport) -> bool {
        let was_lost =
            app.was_lost() || (app.is_unknown_to_rm && matches!(app.state, AppState::Accepted | AppState::Running));
        self.flags.is_check() && (app.has_failed() || was_lost)
    }

    fn reading(&'a self, target: &'a Target) -> Reading<'a> {
        let logs = AppLogs { source: self.source, history: self.history, app: &target.app };
        Reading::new(logs, target, &self.files, self.since.as_ref())
    }

    /// Prints the error, if there is one, and returns the value.
    fn report<T>(&self, result: Result<T>, status: &mut Status) -> Option<T> {
        let print = |error: Error| {
            self.console.error(&error);
            *status = Status::NoAnswer;
        };
        result.map_err(print).ok()
    }

    fn save(&'a self, directory: &Path) -> Result<Status> {
        let display = self.flags.common.display();
        let readings: Vec<_> = self.targets.iter().map(|target| self.reading(target)).collect();
        let files = save::save_all(&readings, directory, self.flags.force, display)?;
        let mut status = Status::Fine;
        for reading in &readings {
            if self.report(reading.finish(self.console), &mut status).is_some_and(|coverage| coverage.has_failures) {
                status = Status::NoAnswer;
            }
        }
        if !files.is_empty() {
            SaveReport { files, directory, is_from_bundle: self.source.is_bundle() }.print(display, &self.stream)?;
        }
        Ok(status)
    }

    fn list_errors(&'a self) -> Result<Status> {
        let display = self.flags.common.display();
        let counter = ErrorCounter::new(display, self.since.clone());
        let mut status = Status::Fine;
        let mut coverage = Coverage::default();
        for target in self.targets {
            let reading = self.reading(target);
            let open = |logs: &ContainerLogs, file: &str| counter.open(logs, file);
            print::in_any_order(&reading, self.flags.last_lines(), open, |logs, errors| errors.finish(logs));
            coverage += self.report(reading.finish(self.console), &mut status).unwrap_or_default();
        }
        if coverage.files == 0 {
            return Ok(status);
        }
        let (errors, dropped) = counter.finish(&zone_of_logs(self.source));
        if dropped > 0 {
            self.console
                .warn(&format!("{dropped} errors are not listed, because only {MAX_DISTINCT} distinct ones are kept"));
        }
        // The error may be in a log that could not be read.
        if errors.is_empty() && coverage.has_failures {
            status = Status::NoAnswer;
        }
        let report = ErrorsReport { errors, searched: coverage.describe(), has_several_apps: self.targets.len() > 1 };
        report.print(display, &self.stream)?;
        Ok(status)
    }

    fn print(&'a self, search: Option<Search>) -> Status {
        let is_search = search.is_some();
        let printer =
            Printer::new(&self.stream, self.flags.common.display(), self.prefix(), search, self.since.clone());
        if self.flags.follow && !self.source.is_bundle() {
            return self.follow(&printer).max(Status::found_if(is_search && !printer.has_printed()));
        }
        if self.flags.follow {
            self.console.warn("a bundle does not change, so -f ends after the lines that it has");
        }

        let mut status = Status::Fine;
        let mut coverage = Coverage::default();
        for target in self.targets {
            let reading = self.reading(target);
            let last_lines = self.flags.last_lines();
            if is_search {
                print::in_any_order(&reading, last_lines, |logs, file| printer.open(logs, file), |_, _| {});
            } else {
                print::in_order(&reading, &printer, last_lines);
            }
            coverage += self.report(reading.finish(self.console), &mut status).unwrap_or_default();
        }
        if printer.has_printed() || coverage.files == 0 {
            return status;
        }
        let files = coverage.describe();
        if !is_search {
            self.console.note(Tone::Dim, &format!("There are no lines to show in {files}."));
            return status;
        }
        self.console.note(Tone::Dim, &format!("No line matches in {files}."));
        // The match may be in a log that could not be read.
        status.max(if coverage.has_failures { Status::NoAnswer } else { Status::Found })
    }

    fn follow<'p>(&self, printer: &'p Printer<'p>) -> Status {
        let follow_one = |target: &Target| {
            let options = FollowOptions {
                containers: &target.containers,
                files: &self.files,
                last_lines: self.flags.last_lines(),
                log_server: self.flags.log_server.as_deref(),
                patience: self.flags.common.source().timeout,
            };
            let mut status = Status::Fine;
            let app =
                self.report(follow::follow_app(self.source, target, &options, printer, *self.console), &mut status);
            status.max(Status::found_if(app.is_some_and(|app| self.fails_check(&app))))
        };
        // Each application needs a thread of its own, because it may run for days.
        std::thread::scope(|scope| {
            let threads: Vec<_> = self.targets.iter().map(|target| scope.spawn(|| follow_one(target))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap_or(Status::NoAnswer)).fold(Status::Fine, Status::max)
        })
    }

    /// One file of one container is printed as it is, so that it can be piped into another program.
    fn prefix(&self) -> Prefix {
        let [target] = self.targets else { return Prefix::AppAndContainer };
        let is_one_container = match &target.containers.scope {
            Scope::LastAm => true,
            Scope::Ids(ids) => ids.len() == 1,
            _ => false,
        };
        let is_one_file = matches!(&self.flags.file[..], [name] if !name.contains('*'));
        if is_one_container && is_one_file { Prefix::None } else { Prefix::Container }
    }
}
