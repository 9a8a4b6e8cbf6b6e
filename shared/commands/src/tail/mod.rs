//! `yarn-tail`: what is my job printing?

mod errors;
mod errors_report;
mod filter;
pub mod flags;
mod follow;
mod print;
mod printer;
mod reading;
mod record;
mod save;
mod secrets;
mod session;
mod targets;

use std::process::ExitCode;

use flags::TailFlags;
pub use record::Record;
use yarn_client::Demo;

use super::definition::{Completion, Definition, generated_files};
use super::run::run;

pub const DEFINITION: Definition = Definition {
    name: "yarn-tail",
    summary: "what is my job printing?",
    flags: <TailFlags as clap::CommandFactory>::command,
    arguments: Some(Completion::RecentApps),
    queues: Completion::Queues,
    takes_files: false,
    demo: Demo::WITH_CONTAINER_LOGS,
    demo_arguments: "--name orders-export",
    files: generated_files!("yarn-tail"),
};

/// Runs `yarn-tail`: prints the logs and the errors, and returns the exit status.
pub fn yarn_tail(flags: &TailFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| session::run(flags, console))
}
