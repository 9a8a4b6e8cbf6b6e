//! The flags of `yarn-size`.

use clap::{Parser, ValueEnum};
use schemars::JsonSchema;
use serde::Serialize;

use crate::flags::common::CommonFlags;
use crate::flags::past::PastFlags;
use crate::flags::values;

pub const DEFAULT_RUNS: u16 = 10;
const MAX_HEADROOM_PERCENT: f64 = 1000.0;

const AFTER_HELP: &str = "\
Examples:
  yarn-size application_1798203825652_0042    advise on this job, from this run and its other recent runs
  yarn-size --name orders-hourly --headroom 30%
  yarn-size /tmp/spark-events                 read event logs, without a cluster
  hdfs dfs -cat /spark-logs/application_1798203825652_0042_1 | yarn-size -
  yarn-size --since 24h --all --by user       rank users by wasted memory
  yarn-size --demo --name orders

Exit status:
  0  there is an answer; with --check, no role should shrink or grow
  1  with --check: some role should shrink or grow
  2  some input has no answer: wrong usage, no event log, no measurements or no ResourceManager";

/// How much memory should this job ask for? Compares its containers with what they used, and prints flags to paste.
#[derive(Parser, Debug)]
#[command(name = "yarn-size", version, after_help = AFTER_HELP, max_term_width = 120)]
pub struct SizeFlags {
    /// An application ID, a Spark event log, a directory of them, or - [default: piped input, or else a ranking of your jobs]
    #[arg(value_name = "ID|EVENT_LOG", conflicts_with_all = ["selection", "by"])]
    pub(crate) given: Vec<String>,
    /// How much to add to the largest peak
    #[arg(long, value_name = "PERCENT", default_value = "20%", value_parser = percent, help_heading = "Advice")]
    pub(crate) headroom: f64,
    /// How many recent runs of each job to read from the cluster
    #[arg(long, value_name = "N", default_value_t = DEFAULT_RUNS, value_parser = clap::value_parser!(u16).range(1..), help_heading = "Advice")]
    pub(crate) runs: u16,
    /// Rank the selected applications by wasted memory, in these groups [default: name, unless --name is given]
    #[arg(long, value_name = "GROUP", conflicts_with = "ids", help_heading = "Selection")]
    pub(crate) by: Option<GroupBy>,
    /// How many of the selected applications to measure; the jobs with the most allocated memory come first
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u32).range(1..), help_heading = "Selection")]
    pub(crate) max_apps: u32,
    #[command(flatten)]
    pub(crate) past: PastFlags,
    /// Spark's History Server [default: the application's tracking URL, then spark-defaults.conf]
    #[arg(long, value_name = "URL", value_parser = values::name, help_heading = "Cluster")]
    pub(crate) history_server: Option<String>,
    /// Exit with 1 if some role should shrink or grow (implied by --quiet)
    #[arg(long, help_heading = "Monitoring")]
    pub(crate) check: bool,

    #[command(flatten)]
    pub(crate) common: CommonFlags,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum GroupBy {
    Name,
    User,
    Queue,
}

/// Returns a share, such as 0.2 for `20%` or `20`.
fn percent(text: &str) -> Result<f64, String> {
    let text = text.trim();
    match text.trim_end_matches('%').trim().parse::<f64>() {
        Ok(number) if number > 0.0 && number < 1.0 && !text.ends_with('%') => {
            Err(format!("it is a percentage; did you mean {:.0}%?", number * 100.0))
        }
        Ok(number) if (0.0..=MAX_HEADROOM_PERCENT).contains(&number) => Ok(number / 100.0),
        _ => Err(format!("write a percentage from 0% to {MAX_HEADROOM_PERCENT}%, like 20%")),
    }
}
