//! What to collect.

use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use crate::model::{AppId, ContainerId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    App,
    Scheduler,
    Cluster,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::App => "app",
            Self::Scheduler => "scheduler",
            Self::Cluster => "cluster",
        }
    }
}

#[derive(Clone, Debug)]
pub struct Plan {
    pub kind: Kind,
    pub apps: Vec<AppId>,
    pub file: PathBuf,
    pub overwrite: bool,
    pub anonymize: bool,
    /// Where the stand-ins' real names go.
    pub names_file: Option<PathBuf>,
    pub since: Option<SystemTime>,
    pub until: Option<SystemTime>,
    pub log_server: Option<String>,
    pub activities: bool,
    pub debug_log: Option<Duration>,
    /// An empty list means every container that runs a JVM.
    pub thread_dumps: Option<Vec<ContainerId>>,
    pub dump_interval: Duration,
    pub caps: Caps,
}

/// In bytes. A log that is too long loses its start.
#[derive(Clone, Copy, Debug, Default)]
pub struct Caps {
    pub container_log: u64,
    pub daemon_log: u64,
    pub all_logs: u64,
    /// How many NodeManagers are asked for their own log and threads.
    pub nodes: usize,
}

/// A command of the suite, whose requests are recorded and whose answer goes into the summary.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Question {
    Capacity,
    /// Without applications, it is about all that are held back.
    Why,
    Exit,
    Attempts,
    Schedlog,
}

impl Kind {
    pub fn questions(self) -> &'static [Question] {
        match self {
            Self::App => &[Question::Why, Question::Exit, Question::Attempts],
            Self::Scheduler => &[Question::Capacity, Question::Why, Question::Schedlog],
            Self::Cluster => &[Question::Capacity, Question::Why],
        }
    }
}
