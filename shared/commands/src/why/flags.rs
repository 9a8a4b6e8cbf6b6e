//! The flags of `yarn-why`.

use std::time::Duration;

use clap::Parser;

use crate::flags::common::CommonFlags;
use crate::flags::values;

const AFTER_HELP: &str = "\
Examples:
  yarn-why                                    your own waiting applications
  yarn-why application_1798203825652_0042
  yarn-why --queue etl                        all in a queue, grouped by blocker
  yarn-why --ids < spark-submit.log
  yarn-why --demo --all

Exit status:
  0  no application is blocked, even if one is stalled
  1  an application is blocked
  2  some input got no answer: bad usage, an unknown application or no ResourceManager";

/// Why is this application waiting? Shows each limit that blocks it, who uses the resources, and how to fix it. For a
/// running application, also shows whether it is making progress.
#[derive(Parser, Debug)]
#[command(name = "yarn-why", version, after_help = AFTER_HELP, max_term_width = 120)]
pub struct WhyFlags {
    /// Application, attempt, container or job IDs, or URLs that contain one [default: your waiting applications]
    #[arg(value_name = "ID", conflicts_with_all = ["queue", "all", "name"])]
    pub(crate) given: Vec<String>,
    /// Also read IDs from any text on standard input
    #[arg(long, conflicts_with_all = ["queue", "all", "name"], help_heading = "Selection")]
    pub(crate) ids: bool,
    /// Applications in this queue and the queues below it: those of all users, unless --user is given
    #[arg(short, long, value_parser = values::name, help_heading = "Selection")]
    pub(crate) queue: Option<String>,
    /// The applications of all users
    #[arg(long, help_heading = "Selection")]
    pub(crate) all: bool,
    /// Applications whose name contains this text: yours, or those of all users if you have none
    #[arg(long, value_name = "TEXT", help_heading = "Selection")]
    pub(crate) name: Option<String>,
    /// Call a running application stalled after this long without progress [default: 2m; 10m if only its logs are known]
    #[arg(long, value_name = "DURATION", value_parser = values::duration, help_heading = "Selection")]
    pub(crate) stalled_after: Option<Duration>,
    /// Record the Capacity Scheduler's activities for a few seconds, and show them
    #[arg(long, help_heading = "Cluster")]
    pub(crate) activities: bool,

    #[command(flatten)]
    pub(crate) common: CommonFlags,
}
