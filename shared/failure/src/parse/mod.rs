//! Splits a text into entries, and reads the stack trace of each. Nothing here knows the catalogue of causes.

mod builder;
mod entry;
pub mod exception;
mod header;
mod line;
pub mod marker;

pub use builder::entries;
pub use entry::Entry;
pub use header::Level;
