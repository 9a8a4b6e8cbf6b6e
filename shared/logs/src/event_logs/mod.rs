//! Reads Spark's event logs as streams: files, rolling directories and standard input, in each of Spark's codecs.

mod codecs;
mod events;
mod files;
mod lines;
mod reader;

pub use files::EventLog;
