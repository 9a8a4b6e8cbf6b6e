//! The report of `yarn-schedlog`.

mod events;
mod finding;
mod finding_message;
mod format;
mod input;
mod model;
mod timeline;
mod views;

pub use events::EventRows;
pub use input::{Gap, Input, app_not_found};
pub use model::SchedlogReport;
