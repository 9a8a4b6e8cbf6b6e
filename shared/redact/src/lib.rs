//! Removes secrets from text, and replaces the names of users, hosts and jobs. Pure.
//!
//! Everything that leaves the program passes through a [`Redactor`]: each view of a report, each error, and each file
//! of a bundle.

pub mod anonymize;
mod field;
mod redactor;
mod secrets;

pub use field::Field;
pub use redactor::{KnownSecrets, Redactor};
pub use secrets::find as find_secrets;

/// The text that replaces a secret.
pub const REDACTED: &str = "[redacted]";
