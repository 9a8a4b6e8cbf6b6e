//! The report of `yarn-size`, as JSON, as a screen and as TSV.

mod job;
mod job_screen;
mod next;
mod ranking;
mod ranking_screen;
mod sentences;
mod size_report;

pub use job::JobReport;
pub use ranking::Ranking;
pub use size_report::SizeReport;
