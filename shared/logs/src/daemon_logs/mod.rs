//! Finds and reads a time interval of a daemon's own log, which may be gigabytes long.

mod index;
mod local;
mod remote;
mod seek;
#[cfg(test)]
mod tests;
mod zone;

pub use local::{LocalLog, log_files_at, unknown_layout_error, wrong_content_error};
pub use remote::{DaemonLog, Excerpt, FileRange, list_log_directory};
pub use zone::{Zone, ZoneBasis};
