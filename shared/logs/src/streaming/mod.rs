//! Reads, follows, searches and saves container logs of any size, in constant memory.
//!
//! `container_logs` finds the containers and their files. Here, a [`Cursor`] turns a file into blocks of whole lines,
//! and passes them to a [`LineSink`].

mod containers;
mod cursor;
mod entries;
mod file_names;
mod files;
mod follow;
mod last_lines;
mod lines;
mod rotation;
pub mod save;
mod search;
mod since;
#[cfg(test)]
mod tests;

pub use containers::{ContainerSelection, Scope};
pub use cursor::Cursor;
pub use entries::{EntryBuffer, Part};
pub use file_names::{FileSelection, LAUNCH_SCRIPT, is_main_log};
pub use files::{AppLogs, ContainerLogs};
pub use follow::{FollowEnd, FollowOptions, FollowOutput, follow};
pub use last_lines::Start;
pub use lines::{LineSink, Lines};
pub use search::{Search, SelectedLine};
pub use since::SinceFilter;
