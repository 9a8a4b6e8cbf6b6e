//! The report of `yarn-capacity`.

mod breakdown;
mod breakdown_screen;
mod detail;
mod finding;
mod metrics;
mod model;
mod queue;
mod resident;
mod tree;
mod views;

pub use metrics::to_metrics;
pub use model::{CapacityOptions, CapacityReport};
