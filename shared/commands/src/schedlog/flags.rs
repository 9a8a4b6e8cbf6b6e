//! The flags of `yarn-schedlog`.

use std::path::PathBuf;
use std::time::SystemTime;

use clap::Parser;
use yarn_error::Result;
use yarn_logs::daemon_logs::{Zone, ZoneBasis};
use yarn_model::{AppId, Severity};
use yarn_rmlog::{Bound, LogTime, SECOND, Selection};

use crate::flags::check::CheckFlags;
use crate::flags::common::CommonFlags;
use crate::flags::values;
use crate::flags::values::Moment;

const AFTER_HELP: &str = "\
Examples:
  yarn-schedlog --since 2h                  the live ResourceManager's log
  yarn-schedlog /var/log/hadoop-yarn        rotated files, compressed or not
  yarn-schedlog rm.log --app application_1798200023682_0044
  yarn-schedlog rm.log --since '2026-03-01 02:50' --until '2026-03-01 03:10'
  yarn-schedlog rm.log.xz -o tsv
  yarn-schedlog --demo

Exit status:
  0  the log was read; with --check, no finding fails the check
  1  --check found an error, or a finding of the severity in --fail-on
  2  some input got no answer: bad usage, not a ResourceManager's log, a layout
     that cannot be read, or an application that is not in the log";

/// What was the scheduler doing? Reads a ResourceManager's log.
#[derive(Parser, Debug)]
#[command(name = "yarn-schedlog", version, after_help = AFTER_HELP, max_term_width = 120)]
pub struct SchedlogFlags {
    /// Log files in any order, their directory, or - for stdin [default: the ResourceManager's log, over HTTP]
    #[arg(value_name = "FILE", conflicts_with_all = ["demo", "from"])]
    pub(crate) files: Vec<PathBuf>,
    /// Show this application's timeline; also takes the ID of an attempt, a container or a job, or a URL
    #[arg(long, value_name = "ID", value_parser = app, help_heading = "Selection")]
    app: Option<AppId>,
    /// Show this node's timeline
    #[arg(long, value_name = "HOST", value_parser = values::name, help_heading = "Selection")]
    node: Option<String>,
    /// Show only this queue and the queues below it
    #[arg(short, long, value_parser = values::name, help_heading = "Selection")]
    queue: Option<String>,
    /// Start this long ago, or at this time; a time without a zone is in the log's time zone
    #[arg(long, value_name = "TIME", value_parser = values::moment, help_heading = "Selection")]
    since: Option<Moment>,
    /// Stop after this time; takes the same values as --since
    #[arg(long, value_name = "TIME", value_parser = values::moment, help_heading = "Selection")]
    until: Option<Moment>,
    /// The log's time zone, such as Europe/Paris or +08:00 [default: inferred, or else this host's]
    #[arg(long, value_name = "ZONE", value_parser = zone, allow_hyphen_values = true, help_heading = "Selection")]
    pub(crate) tz: Option<Zone>,

    #[command(flatten)]
    pub(crate) checks: CheckFlags,

    #[command(flatten)]
    pub(crate) common: CommonFlags,
}

fn app(text: &str) -> std::result::Result<AppId, String> {
    AppId::find_all(text).next().ok_or_else(|| "not an ID; write it like application_1798200023682_0044".into())
}

fn zone(text: &str) -> std::result::Result<Zone, String> {
    Zone::parse(text, ZoneBasis::Given)
        .ok_or_else(|| "not a time zone; write it like UTC, Europe/Paris or +08:00".into())
}

impl SchedlogFlags {
    /// Returns the lowest severity that fails the check, or `None` without a check.
    pub(crate) fn fails_on(&self) -> Option<Severity> {
        self.checks.fails_on(self.common.quiet)
    }

    pub(crate) fn selection(&self, now: SystemTime, zone: &Zone) -> Result<Selection> {
        // An end without milliseconds includes that whole second.
        let end_of_second = |time: LogTime| if time.0 % SECOND == 0 { time + (SECOND - 1) } else { time };
        let bound = |moment: &Moment, round: fn(LogTime) -> LogTime| match moment {
            Moment::Local(time) => Bound::Local(round(LogTime::from_civil(*time))),
            _ => Bound::Utc(round(LogTime::from_utc(moment.at(now, &zone.rules)))),
        };
        let since = self.since.as_ref().map(|moment| bound(moment, |time| time));
        let until = self.until.as_ref().map(|moment| bound(moment, end_of_second));
        match (since, until) {
            (Some(Bound::Utc(since)), Some(Bound::Utc(until))) => values::check_interval(Some(since), Some(until))?,
            _ => values::check_interval(
                since.map(|end| end.local(&zone.rules)),
                until.map(|end| end.local(&zone.rules)),
            )?,
        }
        Ok(Selection { since, until, app: self.app, node: self.node.clone(), queue: self.queue.clone() })
    }
}
