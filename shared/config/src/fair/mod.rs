//! `fair-scheduler.xml`, the allocation file.

mod file;
mod placement_policy;
mod queue_settings;

pub use file::{AllocationFile, allocation_file_name, merge_site_settings};
pub use queue_settings::scheduling_policy;
