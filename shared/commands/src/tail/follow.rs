//! `--follow`: prints new lines until the applications have ended, and says how each one ended.

use yarn_client::Source;
use yarn_client::rest::logs::LogFile;
use yarn_error::{Error, Result};
use yarn_failure::Outcome;
use yarn_logs::container_logs::outcome_in_report;
use yarn_logs::streaming::{self, ContainerLogs, FollowEnd, FollowOptions, FollowOutput};
use yarn_model::history::AppReport;
use yarn_output::console::Console;
use yarn_output::screen::Tone;

use super::printer::{FilePrinter, Printer};
use super::targets::Target;

struct Output<'a> {
    printer: &'a Printer<'a>,
    console: Console,
}

impl<'a> FollowOutput for Output<'a> {
    type Sink = FilePrinter<'a>;

    fn open(&self, logs: &ContainerLogs, file: &LogFile) -> Self::Sink {
        self.printer.open(logs, &file.name)
    }

    fn note(&self, sentence: String) {
        self.console.note(Tone::Dim, &sentence);
    }

    fn gap(&self, sentence: String) {
        self.console.warn(&sentence);
    }
}

/// Follows one application, and returns its last report. It is an error if no file was ever read.
pub fn follow_app<'a>(
    source: &dyn Source,
    target: &Target,
    options: &FollowOptions,
    printer: &'a Printer<'a>,
    console: Console,
) -> Result<AppReport> {
    let FollowEnd { app, has_read_file, has_container } =
        streaming::follow(source, target.app.clone(), options, &Output { printer, console });
    let (tone, sentence) = describe_end(&app);
    console.note(tone, &sentence);
    // An application that ends before it gets a container has no logs, and its end is the whole answer.
    if has_read_file || (!has_container && target.containers.attempt.is_none()) {
        return Ok(app);
    }
    Err(Error::new(format!("no selected log of {} could be read", app.id))
        .help(format!("yarn-attempts {} --containers lists the containers and their files", app.id)))
}

fn describe_end(app: &AppReport) -> (Tone, String) {
    let id = app.id;
    let subject = if app.name.is_empty() { id.to_string() } else { format!("{id} ({})", app.name) };
    if !app.has_ended() {
        (Tone::Strong, format!("The selected containers have ended. {subject} is still {}.", app.state))
    } else if app.has_succeeded() && outcome_in_report(app) == Outcome::Unknown {
        (Tone::Doubt, format!("{subject} has ended. In client mode, YARN says SUCCEEDED even if the driver failed."))
    } else if app.has_succeeded() {
        (Tone::Good, format!("{subject} has ended: SUCCEEDED."))
    } else if app.has_failed() {
        (Tone::Bad, format!("{subject} has ended: {}. For the cause, run yarn-exit {id}", app.outcome()))
    } else if app.is_unknown_to_rm {
        (Tone::Doubt, format!("The ResourceManager no longer knows {subject}. For more, run yarn-exit {id}"))
    } else {
        (Tone::Doubt, format!("{subject} has ended as {}, and has not said whether it succeeded.", app.outcome()))
    }
}
