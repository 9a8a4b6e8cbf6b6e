//! Reads the REST replies of every Hadoop release into the model.

mod activities;
mod app_info;
mod apps;
mod capacity;
mod conf;
mod fair;
mod fetch_snapshot;
mod fifo;
pub mod history;
pub mod json;
mod json_lines;
mod labels;
pub mod logs;
mod metrics;
mod nodes;
mod one_app;
mod parallel;
mod placeholders;
pub mod progress;
mod release;
mod reply;
mod reservations;
pub mod running_containers;
mod scheduler;
mod scheduler_conf;
mod scheduler_reader;
pub mod stream;
mod submissions;
pub mod trial;
pub mod usage;
mod user_info;
mod wire;

#[cfg(test)]
mod resolve_tests;

pub use activities::trace;
pub use conf::read_conf;
pub use fetch_snapshot::{
    RawSettings, fetch_queues, fetch_snapshot, fetch_snapshot_and_settings, fetch_snapshot_for_job,
    fetch_snapshot_with_history,
};
pub use one_app::{absent_app, read_blacklists};
pub use parallel::in_parallel;
pub use release::{Release, read as read_release};
use reply::{malformed, parse, read};
pub use submissions::QueuePaths;
pub use user_info::read_user_info;
