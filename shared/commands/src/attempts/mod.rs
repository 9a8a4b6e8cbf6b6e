//! `yarn-attempts`: explains each attempt, and says whether the job or a node is at fault.

mod analysis;
pub mod flags;
pub mod report;

use std::process::ExitCode;

use flags::AttemptsFlags;
use report::AttemptsReport;
use yarn_client::{Demo, Source};
use yarn_error::{Error, Result};
use yarn_model::AppId;

use super::definition::{Completion, Definition, generated_files};
use super::report_parts::ClusterInfo;
use super::run::{Status, print_errors_and_gaps, run};
use super::steps::ids;

pub const DEFINITION: Definition = Definition {
    name: "yarn-attempts",
    summary: "is it the job or a node that fails?",
    flags: <AttemptsFlags as clap::CommandFactory>::command,
    arguments: Some(Completion::RecentApps),
    queues: Completion::Queues,
    takes_files: false,
    demo: Demo::WITH_CONTAINER_LOGS,
    demo_arguments: "--nodes",
    files: generated_files!("yarn-attempts"),
};

/// Runs `yarn-attempts`: prints the answer and the errors, and returns the exit status.
pub fn yarn_attempts(flags: &AttemptsFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| {
        let mut errors = Vec::new();
        let ids = ids::parse_if_given(&flags.given, flags.past.ids, &mut errors)?;
        let source = yarn_client::open(&flags.common.source(), DEFINITION.demo, console.tracer())?;
        let (report, status) = answer(flags, source.as_ref(), ids, errors)?;
        console.answer(&report)?;
        print_errors_and_gaps(console, &report.errors(), Some(source.as_ref()));
        Ok(status)
    })
}

/// Builds the report from a source that is already open, and does not print it.
pub(super) fn report(flags: &AttemptsFlags, source: &dyn Source) -> Result<(AttemptsReport, Status)> {
    let mut errors = Vec::new();
    let ids = ids::parse_if_given(&flags.given, flags.past.ids, &mut errors)?;
    answer(flags, source, ids, errors)
}

fn answer(
    flags: &AttemptsFlags,
    source: &dyn Source,
    ids: Option<Vec<AppId>>,
    mut errors: Vec<(String, Error)>,
) -> Result<(AttemptsReport, Status)> {
    let analysis = analysis::analyze(flags, source, ids, &mut errors)?;
    let report = AttemptsReport::new(analysis, &errors, ClusterInfo::fetch(source), source.now());
    let is_check = flags.check || flags.common.quiet;
    let status = Status::of_inputs(&errors, is_check && report.has_failure());
    Ok((report, status))
}
