//! Asks a NodeManager whether a container can still write to its logs.

use serde::Deserialize;
use yarn_model::ContainerId;

use crate::log_stream::LogStreamRequest;
use crate::rest::read;
use crate::{Daemon, Request, Source};

#[derive(Deserialize)]
struct Reply {
    container: WireContainer,
}

#[derive(Deserialize)]
struct WireContainer {
    state: String,
}

/// Returns `None` if the NodeManager does not say. A container that has not been started yet is not running either.
pub fn is_container_running(source: &dyn Source, node: &Daemon, id: ContainerId) -> Option<bool> {
    match read::<Reply>(source, Request::LogStream(LogStreamRequest::ContainerState(node.clone(), id))) {
        Ok(reply) => Some(reply.value.container.state != "DONE"),
        // A gateway's own 404 says nothing about the container.
        Err(error) => {
            let is_from_node = error.response?.text.contains(&format!("{id}, not found"));
            (error.is_absent && is_from_node).then_some(false)
        }
    }
}
