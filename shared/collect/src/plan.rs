//! What to collect, and where to write it.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use yarn_model::{AppId, ContainerId};

/// A command that is run during a collection. Its requests are recorded, and its answer goes into the summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum DiagnosticCommand {
    Capacity,
    /// Without application IDs, it runs as `yarn-why --all`.
    Why,
    Exit,
    Attempts,
    Schedlog,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BundleKind {
    App,
    Scheduler,
    Cluster,
}

impl BundleKind {
    /// Returns the name of the subcommand, which is also the `kind` in the manifest.
    pub fn name(self) -> &'static str {
        match self {
            Self::App => "app",
            Self::Scheduler => "scheduler",
            Self::Cluster => "cluster",
        }
    }

    /// Returns the commands whose answers go into the summary.
    pub fn commands(self) -> &'static [DiagnosticCommand] {
        use DiagnosticCommand::{Attempts, Capacity, Exit, Schedlog, Why};
        match self {
            Self::App => &[Why, Exit, Attempts],
            Self::Scheduler => &[Capacity, Why, Schedlog],
            Self::Cluster => &[Capacity, Why],
        }
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub kind: BundleKind,
    pub apps: Vec<AppId>,
    pub file: PathBuf,
    pub overwrite: bool,
    pub anonymize: bool,
    /// The file that maps each pseudonym to its real name.
    pub names_file: Option<PathBuf>,
    pub since: Option<SystemTime>,
    pub until: Option<SystemTime>,
    pub log_server: Option<String>,
    /// Spark's History Server.
    pub history_server: Option<String>,
    pub activities: bool,
    /// How long to record the scheduler's DEBUG log.
    pub debug_log: Option<Duration>,
    /// The containers to take thread dumps of. An empty list means every container that runs a JVM.
    pub thread_dumps: Option<Vec<ContainerId>>,
    pub dump_interval: Duration,
    pub limits: Limits,
}

/// The limits of a collection. Of a log that is over its limit, only the end is kept.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub container_log_bytes: u64,
    pub daemon_log_bytes: u64,
    pub total_log_bytes: u64,
    /// How many NodeManagers are asked for their own log and thread dumps.
    pub nodes: usize,
}
