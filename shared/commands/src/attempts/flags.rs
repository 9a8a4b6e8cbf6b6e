//! The flags of `yarn-attempts`.

use clap::Parser;

use crate::flags::common::CommonFlags;
use crate::flags::past::PastFlags;

const AFTER_HELP: &str = "\
Examples:
  yarn-attempts application_1798203825652_0042
  yarn-attempts application_1798203825652_0042 --containers
  yarn-attempts --name orders-hourly          compare the runs of one job
  yarn-attempts --nodes --since 24h           rank nodes by failed attempts
  yarn-attempts --demo --nodes

Exit status:
  0  there is an answer; with --check, no attempt failed
  1  with --check: an attempt failed
  2  some input has no answer: wrong usage, an unknown application or no ResourceManager";

/// What happened in each attempt? Shows the cause of each failure, and whether the job or a node is at fault.
#[derive(Parser, Debug)]
#[command(name = "yarn-attempts", version, after_help = AFTER_HELP, max_term_width = 120)]
pub struct AttemptsFlags {
    /// Application, attempt, container or job IDs, or URLs that contain one [default: your recent applications]
    #[arg(value_name = "ID", conflicts_with_all = ["selection", "nodes"])]
    pub(crate) given: Vec<String>,
    /// Rank the nodes by their failed attempts, counting the applications of all users
    #[arg(long, conflicts_with_all = ["ids", "containers"], help_heading = "Selection")]
    pub(crate) nodes: bool,
    /// List each attempt's containers that can still be found, with their logs
    #[arg(long, help_heading = "Selection")]
    pub(crate) containers: bool,
    #[command(flatten)]
    pub(crate) past: PastFlags,
    /// Exit with 1 if any attempt failed (implied by --quiet)
    #[arg(long, help_heading = "Monitoring")]
    pub(crate) check: bool,

    #[command(flatten)]
    pub(crate) common: CommonFlags,
}
