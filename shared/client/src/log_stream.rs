//! Requests that read a container's log file of any size, or that follow one.

use yarn_model::ContainerId;

use super::history::LogLocation;
use super::route::{Daemon, Keep, Route, percent_encode};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogStreamRequest {
    /// A file from a REST route: all of it, or only its last bytes. Before Hadoop 2.9 the whole file is always sent.
    Rest { location: LogLocation, container: ContainerId, file: String, last_bytes: Option<u64> },
    /// A file on a web page, from an offset to its end.
    Page { location: LogLocation, container: ContainerId, file: String, start: u64 },
    /// The state of a container on its NodeManager.
    ContainerState(Daemon, ContainerId),
}

impl LogStreamRequest {
    pub fn route(&self) -> Route {
        match self {
            Self::Rest { location, container, file, last_bytes } => {
                let query = last_bytes.map(|bytes| format!("?size=-{bytes}")).unwrap_or_default();
                file_route(location, *container, file, &query)
            }
            Self::Page { location, container, file, start } => {
                file_route(location, *container, file, &format!("?start={start}"))
            }
            Self::ContainerState(node, id) => Route::json(node.clone(), format!("/ws/v1/node/containers/{id}")),
        }
    }
}

fn file_route(location: &LogLocation, container: ContainerId, file: &str, query: &str) -> Route {
    let directory = location.directory(container);
    let path = format!("{}/{}{query}", directory.path.trim_end_matches('/'), percent_encode(file));
    // The body is passed on while it arrives, so its size needs no limit. A daemon takes several times longer to
    // compress a large log than to send it.
    Route { path, keep: Keep::Last(u64::MAX), allows_gzip: false, ..directory }
}
