//! The report of `yarn-plan`, and its views.

mod cluster_result;
mod drain;
mod finding;
mod headline;
mod model;
mod next_step;
mod queue_table;
mod rows;
mod views;

pub use cluster_result::ClusterResult;
pub use model::{FileResult, PlanReport};
pub use rows::Edit;
