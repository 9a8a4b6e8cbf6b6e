//! Collects a bundle. If a step fails, the failure is recorded in the manifest and the other steps continue.
//!
//! `pipeline` has the order of the steps.

mod chunks;
mod cleanup;
mod cluster_state;
mod command_runner;
mod container_logs;
mod container_threads;
mod daemon_logs;
mod daemon_threads;
mod debug_log;
mod document;
mod log_level;
mod pipeline;
mod plan;
mod progress;
mod recorder;
mod scrub;
mod session;
mod staging;
mod write;

pub use command_runner::CommandRunner;
pub use pipeline::collect;
pub use plan::{BundleKind, DiagnosticCommand, Limits, Plan};
pub use progress::ProgressReporter;
pub use write::bundle_name;
