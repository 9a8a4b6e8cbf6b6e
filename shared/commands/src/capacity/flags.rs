//! The flags of `yarn-capacity`.

use std::time::Duration;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, Parser, ValueEnum};
use yarn_model::{Severity, Snapshot};
use yarn_output::console::Format;
use yarn_scheduler::{Job, default_container_memory};

use crate::flags::check::CheckFlags;
use crate::flags::common::CommonFlags;
use crate::flags::values;
use crate::flags::values::Size;

const AFTER_HELP: &str = "\
Examples:
  yarn-capacity                       the queue tree, and what is wrong
  yarn-capacity etl                   one queue's limits, users and applications
  yarn-capacity --by user --watch 5s  who is using the cluster
  yarn-capacity --mem 8g              where containers of 8 GiB fit best
  yarn-capacity --check --ignore user.limit
  yarn-capacity -o prometheus         metrics for the textfile collector
  yarn-capacity --demo --nodes

Exit status:
  0  the cluster was read; with --check, no finding fails the check
  1  --check found an error, or a finding of the severity in --fail-on
  2  no answer: bad usage, an unknown queue or no ResourceManager";

/// How full are the queues and nodes, and what is wrong with them?
#[derive(Parser, Debug)]
#[command(name = "yarn-capacity", version, after_help = AFTER_HELP, max_term_width = 120)]
#[command(mut_arg("output", with_prometheus))]
pub struct CapacityFlags {
    /// Show only this queue and the queues below it; a leaf queue is shown in detail
    #[arg(value_name = "QUEUE", value_parser = values::name)]
    top: Option<String>,
    /// The same as QUEUE
    #[arg(short, long, value_parser = values::name, conflicts_with = "top", help_heading = "Selection")]
    queue: Option<String>,
    /// Show the partition with this node label [default: the default partition]
    #[arg(long, value_parser = values::name, help_heading = "Selection")]
    pub(crate) label: Option<String>,
    /// Show how many containers of this size fit in each queue, with the best queue first
    #[arg(short, long, value_name = "SIZE", value_parser = values::container_size, allow_hyphen_values = true, help_heading = "Selection")]
    pub(crate) mem: Option<Size>,
    /// Vcores of each of those containers
    #[arg(long, value_name = "N", default_value = "1", value_parser = values::vcores, requires = "mem", help_heading = "Selection")]
    vcores: i64,
    /// Show the nodes instead of the queues
    #[arg(long, help_heading = "Selection")]
    pub(crate) nodes: bool,
    /// Show who uses the cluster or the queue, with the largest usage first
    #[arg(long, value_name = "WHAT", conflicts_with_all = ["nodes", "mem"], help_heading = "Selection")]
    pub(crate) by: Option<GroupBy>,
    /// List every queue, node, user and application, however many there are
    #[arg(long, help_heading = "Selection")]
    pub(crate) expand: bool,

    #[command(flatten)]
    pub(crate) checks: CheckFlags,
    /// Refresh at this interval until interrupted
    #[arg(long, value_name = "INTERVAL", value_parser = values::duration, conflicts_with = "quiet", help_heading = "Monitoring")]
    pub(crate) watch: Option<Duration>,

    #[command(flatten)]
    pub(crate) common: CommonFlags,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum GroupBy {
    #[value(alias = "users")]
    User,
    #[value(alias = "apps", alias = "application")]
    App,
}

/// Adds `prometheus` to the formats that every command has.
fn with_prometheus(output: Arg) -> Arg {
    let names = PossibleValuesParser::new(["table", "json", "tsv", "prometheus"]);
    output.value_parser(names.map(|name| Format::from_str(&name, false).unwrap_or(Format::Prometheus)))
}

impl CapacityFlags {
    pub(crate) fn prints_metrics(&self) -> bool {
        matches!(self.common.display().format, Format::Prometheus)
    }

    pub(crate) fn queue(&self) -> Option<&str> {
        self.top.as_deref().or(self.queue.as_deref())
    }

    /// Returns the lowest severity that fails the check, or `None` without a check.
    pub(crate) fn fails_on(&self) -> Option<Severity> {
        self.checks.fails_on(self.common.quiet)
    }

    /// Returns the job that is predicted for each queue: it has the default AM, and containers of `--mem`.
    pub(crate) fn job(&self, snapshot: &Snapshot, partition: &str) -> Job {
        let memory_mb = match &self.mem {
            Some(size) => size.mb,
            None => default_container_memory(&snapshot.cluster, partition),
        };
        Job {
            owner: snapshot.caller.clone(),
            count: 1,
            memory_mb,
            vcores: self.vcores,
            label: Some(partition.to_owned()),
            am_memory_mb: 1024,
            am_vcores: 1,
            ..Job::default()
        }
    }
}
