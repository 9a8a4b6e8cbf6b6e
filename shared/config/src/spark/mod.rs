//! Reads a `spark-submit` command as Spark on YARN would. It reads no files itself: the caller passes their text.
//!
//! `command` parses the arguments, `settings` merges them with Spark's files and the environment, `request` computes
//! the containers, and `flags` turns a change to the job back into Spark's options. docs/spark.md states the rules.

mod caveats;
mod command;
mod env_script;
mod flags;
mod installation;
mod launcher;
mod memory;
mod mode;
mod properties;
mod request;
mod settings;
mod validation;

pub use caveats::Caveat;
pub use command::SubmitCommand;
pub use flags::flags_for;
pub use installation::{Installation, TextFile};
pub use memory::Memory;
pub use mode::Mode;
pub use properties::parse as parse_properties;
pub use request::Request;
