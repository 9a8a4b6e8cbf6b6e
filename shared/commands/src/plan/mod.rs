//! `yarn-plan`: what would a new scheduler file, drained nodes or added nodes do?

mod baseline;
pub mod flags;
mod new_file;
mod nodes;
mod offline;
mod on_cluster;
mod recent_jobs;
pub mod report;

use std::process::ExitCode;

use flags::PlanFlags;
use yarn_client::Demo;
use yarn_error::{Error, Result};

use super::definition::{Completion, Definition, generated_files};
use super::report_parts::{catalogue, plan_findings};
use super::run::{Status, run};

pub const DEFINITION: Definition = Definition {
    name: "yarn-plan",
    summary: "what would a scheduler change or a drain do?",
    flags: <PlanFlags as clap::CommandFactory>::command,
    arguments: None,
    queues: Completion::Queues,
    takes_files: true,
    demo: Demo::WITHOUT_LOGS,
    demo_arguments: "",
    files: generated_files!("yarn-plan"),
};

/// Runs `yarn-plan`: prints the answer or the error, and returns the exit status.
pub fn yarn_plan(flags: &PlanFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| {
        validate(flags)?;
        let mut report = match &flags.file {
            Some(file) if flags.offline => offline::plan(flags, file)?,
            _ => on_cluster::plan(flags, || {
                yarn_client::open(&flags.common.source(), DEFINITION.demo, console.tracer())
            })?,
        };
        report.ignore(&flags.ignore);
        report.choose_next_step();
        console.answer(&report)?;
        Ok(Status::found_if(report.fails(flags.fail_on)))
    })
}

fn validate(flags: &PlanFlags) -> Result<()> {
    if flags.has_no_change() && !flags.common.source().demo {
        return Err(Error::new("there is no change to plan")
            .help("give a new capacity-scheduler.xml or fair-scheduler.xml, --drain HOST or --add-nodes N; --demo shows an example"));
    }
    let known = || plan_findings::all().map(|check| check.id);
    match flags.ignore.iter().find(|id| known().all(|known| known != *id)) {
        Some(id) => Err(catalogue::no_such("no finding of yarn-plan", id, known())),
        None => Ok(()),
    }
}
