//! `capacity-scheduler.xml`.

mod file;
mod mappings;
mod queue_settings;

pub use file::{CapacityFile, PREFIX, uses_store};
pub use mappings::json_rule;
pub use queue_settings::{parse_capacity, queue_settings};
