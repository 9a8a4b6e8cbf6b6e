//! Screens, tables, JSON, TSV and metrics. This is the only code that prints.

pub mod console;
pub mod escape;
pub mod log_redaction;
pub mod progress;
pub mod prometheus;
pub mod redaction;
pub mod report;
pub mod screen;
pub mod status_line;
pub mod stream;
pub mod units;
