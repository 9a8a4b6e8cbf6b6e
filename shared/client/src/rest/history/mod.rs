//! Reads applications in any state, and their attempts and containers, from the ResourceManager and history servers.

mod apps;
mod attempts;
mod containers;
mod nodes;
mod time;
pub mod timeline;

pub(super) use apps::WireApp;
pub use apps::{app_report, app_reports};
pub use attempts::{attempt_diagnostics, attempts};
pub use containers::{failed_task_attempts, running_containers};
pub use nodes::nodes;
