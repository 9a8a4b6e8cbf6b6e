//! The report of `yarn-fit`.

mod assumptions;
mod doubts;
mod model;
mod sentences;
mod spark;
mod views;
mod wait;

pub use model::FitReport;
pub use sentences::FitOptions;
pub use wait::{WaitEnd, WaitReport};
