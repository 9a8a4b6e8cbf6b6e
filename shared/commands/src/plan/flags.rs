//! The flags of `yarn-plan`.

use std::path::PathBuf;

use clap::Parser;
use yarn_model::Severity;

use crate::flags::common::CommonFlags;
use crate::flags::values;

const MAX_ADDED_NODES: u64 = 1_000_000;

const AFTER_HELP: &str = "\
Examples:
  yarn-plan capacity-scheduler.xml               would it load, and what would it change?
  yarn-plan fair-scheduler.xml --offline         check a file without a cluster
  yarn-plan --drain worker7,/rack2               what is lost with these nodes?
  yarn-plan --drain @yarn.exclude --add-nodes 4
  yarn-plan --demo                               plan an example on the demo cluster

Exit status:
  0  a refresh and a restart would accept the file, and no finding fails the check
  1  a refresh or a restart would fail, or a finding is an error or has the severity in --fail-on
  2  no answer: bad usage, a file of another kind or beyond a limit, an unknown host or no ResourceManager";

/// What would a new scheduler file, drained nodes or added nodes do? It never changes the cluster.
#[derive(Parser, Debug)]
#[command(name = "yarn-plan", version, after_help = AFTER_HELP, max_term_width = 120)]
pub struct PlanFlags {
    /// The new capacity-scheduler.xml or fair-scheduler.xml
    #[arg(value_name = "FILE")]
    pub(crate) file: Option<PathBuf>,
    /// The file that the cluster runs now, for the settings that it does not show [default: the one in --conf]
    #[arg(long, value_name = "FILE", help_heading = "Change")]
    pub(crate) before: Option<PathBuf>,
    /// Take these nodes away: hosts, racks that start with /, or @FILE for the hosts in an exclude file
    #[arg(long, value_name = "HOST|/RACK|@FILE", value_delimiter = ',', value_parser = values::name, help_heading = "Change")]
    pub(crate) drain: Vec<String>,
    /// Add this many nodes, of the most common size or like the named host
    #[arg(long, value_name = "N[:HOST]", value_parser = added_nodes, allow_hyphen_values = true, help_heading = "Change")]
    pub(crate) add_nodes: Option<AddedNodes>,
    /// Check the file without a cluster; only --conf is read, for its yarn-site.xml
    #[arg(long, requires = "file", conflicts_with_all = ["drain", "add_nodes", "rm", "demo", "from"], help_heading = "Change")]
    pub(crate) offline: bool,
    /// With --offline: the Hadoop release to check for, such as 3.3 [default: 3.4]
    #[arg(long, value_name = "VERSION", requires = "offline", value_parser = release, help_heading = "Change")]
    pub(crate) release: Option<String>,

    /// The lowest severity of a finding that gives the exit status 1
    #[arg(long, value_name = "SEVERITY", default_value = "error", help_heading = "Findings")]
    pub(crate) fail_on: Severity,
    /// Leave out findings with this ID, unless they fail a refresh or a restart; may be repeated
    #[arg(long, value_name = "ID", value_delimiter = ',', help_heading = "Findings")]
    pub(crate) ignore: Vec<String>,
    /// List every changed queue and application, however many there are
    #[arg(long, help_heading = "Findings")]
    pub(crate) expand: bool,

    #[command(flatten)]
    pub(crate) common: CommonFlags,
}

impl PlanFlags {
    pub(super) fn has_no_change(&self) -> bool {
        self.file.is_none() && self.drain.is_empty() && self.add_nodes.is_none()
    }
}

#[derive(Clone, Debug)]
pub struct AddedNodes {
    pub count: u64,
    pub like_host: Option<String>,
}

fn added_nodes(text: &str) -> Result<AddedNodes, String> {
    let (count, host) = text.split_once(':').map_or((text, None), |(count, host)| (count, Some(host)));
    match count.trim().parse() {
        Ok(count @ 1..=MAX_ADDED_NODES) => Ok(AddedNodes { count, like_host: host.map(values::name).transpose()? }),
        _ => Err(format!("write a number from 1 to {MAX_ADDED_NODES}, like 4 or 4:worker1")),
    }
}

fn release(text: &str) -> Result<String, String> {
    let mut numbers = text.trim().split(['.', '-']).map(str::parse::<u32>);
    match (numbers.next(), numbers.next()) {
        (Some(Ok(2)), Some(Ok(7..=10))) | (Some(Ok(3)), Some(Ok(_))) => Ok(text.trim().to_owned()),
        _ => Err("give a release of Hadoop from 2.7 on, like 3.3 or 3.3.6; `hadoop version` prints it".into()),
    }
}
