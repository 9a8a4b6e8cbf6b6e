//! The flags of `yarn-exit`.

use clap::Parser;

use crate::flags::common::CommonFlags;
use crate::flags::past::PastFlags;

const AFTER_HELP: &str = "\
Examples:
  yarn-exit application_1798203825652_0042    find the cause in its logs
  yarn-exit 137                               explain an exit code
  spark-submit ... 2>&1 | yarn-exit --follow -
  yarn-exit app.log.gz                        explain a saved log, offline
  yarn-exit --since yesterday --all           list each job that failed, and why
  yarn-exit --demo --all

Exit status:
  0  there is an answer; with --check, nothing failed
  1  with --check: something failed
  2  some input has no answer: wrong usage, an empty text, an unknown application or no ResourceManager";

/// Why did this application fail? Finds the root cause in its diagnostics and logs, and says what to change.
#[derive(Parser, Debug)]
#[command(name = "yarn-exit", version, after_help = AFTER_HELP, max_term_width = 120)]
pub struct ExitFlags {
    /// An ID, a URL that contains one, an exit code, a file, or - [default: piped input, or else your recent failures]
    #[arg(value_name = "ID|CODE|FILE", allow_negative_numbers = true, conflicts_with = "selection")]
    pub(crate) given: Vec<String>,
    /// If a text names an application but not the cause, look up that application on the configured cluster
    #[arg(long, help_heading = "Selection")]
    pub(crate) follow: bool,
    #[command(flatten)]
    pub(crate) past: PastFlags,
    /// Exit with 1 if anything failed (implied by --quiet)
    #[arg(long, help_heading = "Monitoring")]
    pub(crate) check: bool,

    #[command(flatten)]
    pub(crate) common: CommonFlags,
}
