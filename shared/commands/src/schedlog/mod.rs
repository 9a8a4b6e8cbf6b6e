//! `yarn-schedlog`: what was the scheduler doing?

pub mod flags;
mod read;
pub mod report;

use std::os::unix::fs::FileTypeExt;
use std::process::ExitCode;

use flags::SchedlogFlags;
use read::{ignored_findings, read_daemon, read_files};
use report::SchedlogReport;
use yarn_client::{Demo, Source};
use yarn_error::Result;
use yarn_output::console::Console;

use super::definition::{Completion, Definition, generated_files};
use super::run::{Status, run};

pub const DEFINITION: Definition = Definition {
    name: "yarn-schedlog",
    summary: "what was the scheduler doing?",
    flags: <SchedlogFlags as clap::CommandFactory>::command,
    arguments: None,
    queues: Completion::Queues,
    takes_files: true,
    demo: Demo::WHOLE,
    demo_arguments: "",
    files: generated_files!("yarn-schedlog"),
};

/// Runs `yarn-schedlog`: prints the answer or the error, and returns the exit status.
pub fn yarn_schedlog(flags: &SchedlogFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| {
        // A wrong ID is reported before the log is read.
        ignored_findings(flags)?;
        let reading = if flags.files.is_empty() {
            let options = flags.common.source();
            let is_piped = std::fs::metadata("/dev/stdin").is_ok_and(|stdin| stdin.file_type().is_fifo());
            if is_piped && !options.is_recording() && options.rm.is_none() {
                console.warn("the ResourceManager's log is read; to read standard input instead, pass -");
            }
            read_daemon(flags, console, yarn_client::open(&options, DEFINITION.demo, console.tracer())?.as_ref())?
        } else {
            read_files(flags, console)?
        };
        let streams_events = reading.streams_events;
        let (report, status) = reading.finish()?;
        if !streams_events {
            console.answer(&report)?;
        }
        Ok(status)
    })
}

/// Returns the report for the ResourceManager's log of a cluster or a bundle.
pub(super) fn report(
    flags: &SchedlogFlags,
    console: &Console,
    source: &dyn Source,
) -> Result<(SchedlogReport, Status)> {
    read_daemon(flags, console, source)?.finish()
}
