//! `yarn-exit`: explains why applications failed.

mod explain;
pub mod flags;
mod input;
mod later_runs;
pub mod report;
mod subject;

use std::cell::OnceCell;
use std::process::ExitCode;

use explain::OpenSource;
use flags::ExitFlags;
use later_runs::LaterRuns;
use report::ExitReport;
use yarn_client::{Demo, Source};
use yarn_error::{Error, Result};
use yarn_output::console::Console;

use super::definition::{Completion, Definition, generated_files};
use super::report_parts::ClusterInfo;
use super::run::{Status, print_errors_and_gaps, run};
use super::steps::ids;

pub const DEFINITION: Definition = Definition {
    name: "yarn-exit",
    summary: "why did this application fail?",
    flags: <ExitFlags as clap::CommandFactory>::command,
    arguments: Some(Completion::FailedApps),
    queues: Completion::Queues,
    takes_files: true,
    demo: Demo::WITH_CONTAINER_LOGS,
    demo_arguments: "--all",
    files: generated_files!("yarn-exit"),
};

/// Runs `yarn-exit`: prints the answers and the errors, and returns the exit status.
pub fn yarn_exit(flags: &ExitFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| {
        // Texts and exit codes need no cluster, so it is opened only on first use.
        let opened = OnceCell::new();
        let open_source = || {
            let source =
                opened.get_or_init(|| yarn_client::open(&flags.common.source(), DEFINITION.demo, console.tracer()));
            source.as_deref().map_err(Error::clone)
        };
        let (report, status) = answer(flags, console, &open_source)?;
        console.answer(&report)?;
        let source = opened.get().and_then(|source| source.as_deref().ok());
        print_errors_and_gaps(console, &report.errors(), source);
        Ok(status)
    })
}

/// Builds the report from a source that is already open, and does not print it.
pub(super) fn report(flags: &ExitFlags, console: &Console, source: &dyn Source) -> Result<(ExitReport, Status)> {
    answer(flags, console, &|| Ok(source))
}

fn answer(flags: &ExitFlags, console: &Console, open_source: &OpenSource) -> Result<(ExitReport, Status)> {
    let mut errors = Vec::new();
    let mut selection = None;
    let mut later_runs = LaterRuns::default();
    let subjects = match input::from_flags(flags, &mut errors)? {
        Some(inputs) => explain::explain_inputs(flags, console, inputs, open_source, &mut errors),
        None => {
            if !flags.past.selection.is_given() && input::stdin_has_data() {
                console.warn("standard input is not read when a cluster is named; to explain it, add -");
            }
            let selected = explain::explain_selection(flags, open_source()?)?;
            selection = Some(selected.info);
            later_runs = selected.later_runs;
            selected.subjects
        }
    };
    ids::fail_if_only_error(!subjects.is_empty(), &errors)?;

    let has_used_cluster = selection.is_some() || subjects.iter().any(|subject| subject.as_app().is_some());
    let cluster = if has_used_cluster { Some(ClusterInfo::fetch(open_source()?)) } else { None };
    let report = ExitReport::new(&subjects, &errors, &later_runs, selection, cluster);
    let is_check = flags.check || flags.common.quiet;
    let status = Status::of_inputs(&errors, is_check && report.has_failure());
    Ok((report, status))
}
