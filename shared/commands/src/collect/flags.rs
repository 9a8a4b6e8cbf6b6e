//! The flags of `yarn-collect`.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use clap::{Args, Parser, Subcommand};
use yarn_client::bundle::{MAX_FILE_BYTES, MAX_TOTAL_BYTES};
use yarn_collect::{BundleKind, Limits, Plan, bundle_name};
use yarn_model::{AppId, ContainerId};

use crate::flags::common::CommonFlags;
use crate::flags::values;
use crate::flags::values::Moment;

/// The ResourceManager's own dump of the scheduler's log cannot be stopped early.
const MAX_DEBUG_LOG_DURATION: Duration = Duration::from_secs(3600);

const EXAMPLES: &str = "Examples:
  yarn-collect app application_1798203825652_0042 --anonymize
  yarn-collect scheduler --debug-log 2m
  yarn-collect show yarn-app-20260301T143000Z.tar.gz
  yarn-why --from yarn-app-20260301T143000Z.tar.gz application_1798203825652_0042

Exit status:
  0  the bundle is complete
  1  the bundle is incomplete: a step failed, or access was denied
  2  bad usage, an unknown application, or no ResourceManager";

/// How do I send the cluster's state and logs to someone else? Writes a bundle: one file without secrets, which every command can read.
#[derive(Parser, Debug)]
#[command(name = "yarn-collect", version, max_term_width = 120, after_help = EXAMPLES, arg_required_else_help = true)]
#[command(mut_args = |arg| arg.global(true))]
pub struct CollectFlags {
    #[command(subcommand)]
    pub(crate) action: Option<Action>,
    #[command(flatten)]
    pub(crate) common: CommonFlags,
}

#[derive(Subcommand, Debug)]
pub enum Action {
    /// List the kinds of bundle, what each one contains, and the permissions it needs
    List,
    /// Collect applications: attempts, container logs, daemon logs, thread dumps, and the cluster's state
    App(AppFlags),
    /// Collect the scheduler's state and configuration, and the ResourceManager's recent log and thread dumps
    Scheduler {
        #[command(flatten)]
        file: FileFlags,
        #[command(flatten)]
        daemons: DaemonFlags,
    },
    /// Collect a quick read-only snapshot, for yarn-fit and yarn-capacity
    Cluster(FileFlags),
    /// Verify a bundle, and print its summary
    Show {
        /// The file [default: the file of --from, or the demo with --demo]
        bundle: Option<PathBuf>,
    },
}

#[derive(Args, Debug)]
pub struct AppFlags {
    /// Application, attempt, container or job IDs, or URLs that contain one
    #[arg(value_name = "ID", required_unless_present_any = ["ids", "thread_dumps"])]
    pub(crate) given: Vec<String>,
    /// Also read IDs from standard input
    #[arg(long)]
    pub(crate) ids: bool,
    /// JobHistory or timeline server that has the aggregated logs [default: from the configuration]
    #[arg(long, value_name = "URL", value_parser = values::name)]
    log_server: Option<String>,
    /// Spark's History Server, for what yarn-size reads [default: the tracking URL, then spark-defaults.conf]
    #[arg(long, value_name = "URL", value_parser = values::name)]
    history_server: Option<String>,
    /// Take thread dumps of running containers by sending a signal [default: every container that runs a JVM]
    #[arg(long, value_name = "CONTAINER", num_args = 0..=1, require_equals = true, value_delimiter = ',')]
    pub(crate) thread_dumps: Option<Vec<String>>,
    /// Send the signal for --thread-dumps without asking
    #[arg(short, long, requires = "thread_dumps")]
    pub(crate) yes: bool,
    #[command(flatten)]
    file: FileFlags,
    #[command(flatten)]
    daemons: DaemonFlags,
    /// Maximum size of each container log file; the end is kept
    #[arg(long, value_name = "SIZE", default_value = "8m", value_parser = file_size, help_heading = "Limits")]
    max_container_log: u64,
    /// Maximum number of NodeManagers whose own log and thread dumps are collected
    #[arg(long, value_name = "N", default_value = "20", value_parser = values::count, help_heading = "Limits")]
    max_nodes: u64,
}

#[derive(Args, Debug)]
pub struct FileFlags {
    /// The file to write [default: yarn-KIND-TIME.tar.gz]
    #[arg(short, long)]
    file: Option<PathBuf>,
    /// Replace the file if it exists
    #[arg(long)]
    force: bool,
    /// Also replace users, hosts, addresses and job names with pseudonyms
    #[arg(long, alias = "anonymise")]
    anonymize: bool,
    /// Write each pseudonym and its real name to this file; keep it private
    #[arg(long, value_name = "FILE", requires = "anonymize")]
    names_file: Option<PathBuf>,
}

#[derive(Args, Debug)]
pub struct DaemonFlags {
    /// Start of the daemons' logs: a duration or a time [default: the application's start, or 15m]
    #[arg(long, value_name = "TIME", value_parser = values::moment)]
    since: Option<Moment>,
    /// End of the daemons' logs [default: the application's end, or now]
    #[arg(long, value_name = "TIME", value_parser = values::moment)]
    until: Option<Moment>,
    /// Also record the scheduler's activities for a few seconds
    #[arg(long)]
    activities: bool,
    /// Also record the scheduler's DEBUG log for this long (needs an admin)
    #[arg(long, value_name = "DURATION", value_parser = debug_log_duration)]
    debug_log: Option<Duration>,
    /// The time between thread dumps
    #[arg(long, value_name = "DURATION", default_value = "3s", value_parser = values::duration)]
    dump_interval: Duration,
    /// Maximum size of each daemon's log; the end is kept
    #[arg(long, value_name = "SIZE", default_value = "128m", value_parser = file_size, help_heading = "Limits")]
    max_daemon_log: u64,
    /// Maximum size of all logs together, before compression
    #[arg(long, value_name = "SIZE", default_value = "512m", value_parser = total_size, help_heading = "Limits")]
    max_size: u64,
}

/// Parses the limit for one log. A quarter of the format's maximum is left for the text that scrubbing adds.
fn file_size(text: &str) -> Result<u64, String> {
    parse_bytes(text, MAX_FILE_BYTES / 4 * 3)
}

/// Parses the limit for all logs. A quarter of the format's maximum is left for scrubbing and for the REST replies.
fn total_size(text: &str) -> Result<u64, String> {
    parse_bytes(text, MAX_TOTAL_BYTES / 4 * 3)
}

fn parse_bytes(text: &str, max_bytes: u64) -> Result<u64, String> {
    let size = values::size(text)?;
    let text = text.trim().to_ascii_lowercase();
    // `values::size` counts whole megabytes. To keep the precision of `64k`, it is parsed as `64m`.
    let kilobytes = if text.contains('k') { values::size(&text.replace('k', "m"))?.mb } else { size.mb << 10 };
    match (kilobytes as u64) << 10 {
        0 => Err("it must be more than zero; try 1m".into()),
        bytes if bytes > max_bytes => Err(format!("the bundle format allows at most {}m", max_bytes >> 20)),
        bytes => Ok(bytes),
    }
}

fn debug_log_duration(text: &str) -> Result<Duration, String> {
    let duration = values::duration(text)?;
    if duration > MAX_DEBUG_LOG_DURATION {
        return Err("at most 1h is allowed, because a DEBUG log can fill the disk".into());
    }
    Ok(duration)
}

impl Action {
    /// Returns what to collect, or None for an action that collects nothing. `now` is the source's current time.
    pub(crate) fn plan(&self, apps: Vec<AppId>, now: SystemTime) -> Option<Plan> {
        match self {
            Self::App(flags) => Some(flags.plan(apps, now)),
            Self::Scheduler { file, daemons } => {
                let mut plan = file.plan(BundleKind::Scheduler, now);
                daemons.apply_to(&mut plan, now);
                Some(plan)
            }
            Self::Cluster(file) => Some(file.plan(BundleKind::Cluster, now)),
            Self::List | Self::Show { .. } => None,
        }
    }
}

impl FileFlags {
    /// Returns a plan that collects only the cluster's state. The other flags add to it.
    fn plan(&self, kind: BundleKind, now: SystemTime) -> Plan {
        let default_file = || format!("{}.tar.gz", bundle_name(kind.name(), now)).into();
        Plan {
            kind,
            apps: Vec::new(),
            file: self.file.clone().unwrap_or_else(default_file),
            overwrite: self.force,
            anonymize: self.anonymize,
            names_file: self.names_file.clone(),
            since: None,
            until: None,
            log_server: None,
            history_server: None,
            activities: false,
            debug_log: None,
            thread_dumps: None,
            dump_interval: Duration::ZERO,
            limits: Limits::default(),
        }
    }
}

impl DaemonFlags {
    fn apply_to(&self, plan: &mut Plan, now: SystemTime) {
        let to_time = |moment: &Moment| moment.at(now, &jiff::tz::TimeZone::system());
        plan.since = self.since.as_ref().map(to_time);
        plan.until = self.until.as_ref().map(to_time);
        plan.activities = self.activities;
        plan.debug_log = self.debug_log;
        plan.dump_interval = self.dump_interval;
        plan.limits.daemon_log_bytes = self.max_daemon_log;
        plan.limits.total_log_bytes = self.max_size;
    }
}

impl AppFlags {
    /// Returns the arguments that contain IDs.
    pub(crate) fn id_arguments(&self) -> impl Iterator<Item = &String> {
        self.given.iter().chain(self.thread_dumps.iter().flatten())
    }

    fn plan(&self, apps: Vec<AppId>, now: SystemTime) -> Plan {
        let mut plan = self.file.plan(BundleKind::App, now);
        self.daemons.apply_to(&mut plan, now);
        plan.apps = apps;
        plan.log_server = self.log_server.clone();
        plan.history_server = self.history_server.clone();
        plan.limits.container_log_bytes = self.max_container_log;
        plan.limits.nodes = self.max_nodes as usize;
        if self.thread_dumps.is_some() {
            plan.thread_dumps = Some(self.id_arguments().flat_map(|text| ContainerId::find_all(text)).collect());
        }
        plan
    }
}
