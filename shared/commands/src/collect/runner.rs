//! Runs the other commands during a collection, with the flags that a user would type and without printing.

use clap::Parser;
use yarn_client::Source;
use yarn_client::bundle::{Finding, Manifest};
use yarn_collect::{CommandRunner, DiagnosticCommand, Plan};
use yarn_error::{Error, Result};
use yarn_model::AppId;
use yarn_output::console::{Console, Display};
use yarn_output::report::Report;
use yarn_redact::anonymize::Replacement;

use super::report::{self, BundleReport};
use crate::run::Status;
use crate::{attempts, capacity, exit, schedlog, size, why};

/// The width of `summary.txt`.
const SUMMARY_WIDTH: usize = 100;

pub struct QuietRunner {
    console: Console,
}

impl QuietRunner {
    pub fn new(display: Display) -> Self {
        Self { console: Console::new(Display { quiet: true, ..display }) }
    }
}

impl CommandRunner for QuietRunner {
    fn run(&self, command: DiagnosticCommand, apps: &[AppId], source: &dyn Source) -> Finding {
        let console = &self.console;
        let ids: String = apps.iter().map(|app| format!(" {app}")).collect();
        match command {
            DiagnosticCommand::Capacity => run_line("yarn-capacity --check", |flags| capacity::report(flags, source)),
            DiagnosticCommand::Schedlog => {
                run_line("yarn-schedlog --check", |flags| schedlog::report(flags, console, source))
            }
            DiagnosticCommand::Exit => {
                run_line(&format!("yarn-exit{ids}"), |flags| exit::report(flags, console, source))
            }
            DiagnosticCommand::Attempts => {
                run_line(&format!("yarn-attempts{ids}"), |flags| attempts::report(flags, source))
            }
            DiagnosticCommand::Why => {
                let arguments = if apps.is_empty() { " --all" } else { &ids };
                run_line(&format!("yarn-why{arguments}"), |flags| why::report(flags, console, source))
            }
        }
    }

    fn request_usage(&self, apps: &[AppId], plan: &Plan, source: &dyn Source) {
        size::request_usage(source, apps, plan.log_server.as_deref(), plan.history_server.as_deref());
    }

    fn summary(&self, manifest: &Manifest) -> String {
        report::plain_text(&BundleReport::for_existing(manifest, None), SUMMARY_WIDTH)
    }

    fn names_table(&self, replacements: &[Replacement]) -> String {
        report::names_table(replacements)
    }
}

/// Parses a command line into the command's flags, and runs the command with them.
fn run_line<F: Parser, R: Report>(line: &str, command: impl FnOnce(&F) -> Result<(R, Status)>) -> Finding {
    let flags = F::try_parse_from(line.split(' ')).map_err(|cause| Error::new(cause.to_string()));
    report::finding(line.to_owned(), flags.and_then(|flags| command(&flags)))
}
