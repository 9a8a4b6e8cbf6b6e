//! Fetches an application's attempts, containers and logs, and passes them to `failure` for a verdict.
//!
//! Everything starts from an [`AppHistory`]. Most files here add one group of methods to it.

mod app_history;
mod app_report;
mod attempt_history;
mod attempts;
mod containers;
mod diagnosis;
mod ended_containers;
mod failure_logs;
mod files;
mod investigation;
mod missing_logs;
mod servers;

pub use app_history::AppHistory;
pub use attempt_history::{AttemptHistory, ContainerFiles, DiagnosedAttempt, HistoryOptions};
pub use diagnosis::{AppDiagnosis, outcome_in_report};
pub use files::{Listing, Storage};
pub use investigation::Depth;
