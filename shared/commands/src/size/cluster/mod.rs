//! Reads the runs of jobs from a cluster: from Spark, the JobHistory server and the NodeManagers.

mod history_server;
mod jobs;
mod nodes;
mod reader;

pub use jobs::{JobRuns, key_of, read_selection, read_with_recent_runs};
pub use reader::RunReader;
