//! The report of `yarn-attempts`.

mod application;
mod application_screen;
mod attempts_report;
mod cells;
mod changes;
mod history_screen;
mod nodes;
mod summary;
mod tsv;

pub use attempts_report::AttemptsReport;
