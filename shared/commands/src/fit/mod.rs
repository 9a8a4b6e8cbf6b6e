//! `yarn-fit`: will this job get its containers now?

pub mod flags;
mod installation;
mod question;
pub mod report;
mod spark;
mod trial;
mod wait;

use std::process::ExitCode;

use flags::FitFlags;
use question::Question;
use yarn_client::Demo;
use yarn_scheduler::Verdict;

use super::definition::{Completion, Definition, generated_files};
use super::run::{Status, run};

pub const DEFINITION: Definition = Definition {
    name: "yarn-fit",
    summary: "will this job get its containers now?",
    flags: <FitFlags as clap::CommandFactory>::command,
    arguments: None,
    queues: Completion::LeafQueues,
    takes_files: true,
    demo: Demo::WITHOUT_LOGS,
    demo_arguments: "--mem 1g",
    files: generated_files!("yarn-fit"),
};

/// Runs `yarn-fit`: prints the answer or the error, and returns the exit status.
pub fn yarn_fit(flags: &FitFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| {
        for warning in flags.size_warnings() {
            console.warn(&warning);
        }
        let mut question = Question::new(flags, console)?;
        if flags.trial {
            question.run_trial(console)?;
        }
        let first = question.ask()?;
        let (report, should_submit) = match flags.wait {
            Some(timeout) => wait::until_it_fits(&question, console, first, timeout),
            None => (first.report, first.fit.now.verdict == Verdict::Fits),
        };
        console.answer(&report)?;
        Ok(Status::found_if(!should_submit))
    })
}
