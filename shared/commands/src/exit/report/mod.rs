//! The report of `yarn-exit`.

mod advice;
mod details_screen;
mod exit_report;
mod explanation;
mod groups;
mod jobs;
mod overview_screen;
mod summary;

pub use exit_report::ExitReport;
