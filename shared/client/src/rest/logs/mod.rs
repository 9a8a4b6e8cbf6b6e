//! Lists and reads container logs on NodeManagers and log servers.

mod container_state;
pub mod directory;
mod error;
mod file;
mod framed;
mod listing;
pub mod page;
mod page_stream;
mod stream;
#[cfg(test)]
mod stream_tests;
mod tail;
mod transfer;

pub use container_state::is_container_running;
pub use error::LogError;
pub use file::LogFile;
pub use listing::{containers_on_node, containers_on_server, list_files, list_files_with_times};
pub use stream::stream_file;
pub use tail::read_tail;
pub use transfer::Transfer;
