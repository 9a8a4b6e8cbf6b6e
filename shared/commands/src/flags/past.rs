//! The flags that `yarn-exit` and `yarn-attempts` share: which applications to select, and where their logs are.

use clap::Args;

use super::values;
use super::values::Moment;

#[derive(Args, Debug)]
pub struct PastFlags {
    /// Also read IDs from the text on standard input
    #[arg(long, conflicts_with = "selection", help_heading = "Selection")]
    pub ids: bool,
    #[command(flatten)]
    pub selection: Selection,
    /// The JobHistory or timeline server that has the aggregated logs [default: from the cluster's configuration]
    #[arg(long, value_name = "URL", value_parser = values::name, help_heading = "Cluster")]
    pub log_server: Option<String>,
}

#[derive(Args, Debug)]
#[group(id = "selection")]
pub struct Selection {
    /// Select applications that ended after this time: 6h, yesterday, today, 22:00, or a local date and time [default: 24h; no limit with --name]
    #[arg(long, value_name = "TIME", value_parser = values::moment, help_heading = "Selection")]
    pub since: Option<Moment>,
    /// Select applications that ended before this time
    #[arg(long, value_name = "TIME", value_parser = values::moment, help_heading = "Selection")]
    pub until: Option<Moment>,
    /// Select applications in this queue or its child queues, of all users unless --user is given
    #[arg(short, long, value_parser = values::name, help_heading = "Selection")]
    pub queue: Option<String>,
    /// Select applications whose name contains this text: yours, or those of all users if you have none
    #[arg(long, value_name = "TEXT", value_parser = values::name, help_heading = "Selection")]
    pub name: Option<String>,
    /// Select the applications of all users
    #[arg(long, help_heading = "Selection")]
    pub all: bool,
}

impl Selection {
    /// Returns whether any of these flags was used.
    pub fn is_given(&self) -> bool {
        self.since.is_some() || self.until.is_some() || self.queue.is_some() || self.name.is_some() || self.all
    }
}
