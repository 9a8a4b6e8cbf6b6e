//! Parses the first line of an entry: its time, level, logger and message, wherever a log4j layout puts them.

mod custom;
mod header;
mod parse;
mod standard;
#[cfg(test)]
mod tests;
mod timestamp;

pub use custom::HeaderParts;
pub use header::{Header, Layout, Level};
pub use parse::time_of_line;
