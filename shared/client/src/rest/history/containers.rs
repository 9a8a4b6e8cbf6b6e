//! Reads lists of containers from the ResourceManager, the timeline server and the JobHistory server.

use serde::Deserialize;
use yarn_error::Result;
use yarn_model::history::Container;
use yarn_model::{AppId, AttemptId, ContainerId, Parsed};

use super::time::optional_time;
use crate::history::{HistoryRequest, Server};
use crate::rest::read;
use crate::rest::wire::{Lenient, Wrapped};
use crate::{Request, Source};

/// The ResourceManager and the timeline server use the same format.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireContainer {
    container_id: String,
    assigned_node_id: Option<String>,
    node_http_address: Option<String>,
    started_time: Lenient,
    container_state: String,
    container_exit_status: Lenient,
    diagnostics_info: String,
}

impl WireContainer {
    fn into_container(self) -> Option<Container> {
        let id = ContainerId::parse(&self.container_id)?;
        let has_exited = self.container_state == "COMPLETE";
        Some(Container {
            started: optional_time(self.started_time.0 as i64),
            exit_code: has_exited.then_some(self.container_exit_status.0 as i32),
            diagnostics: self.diagnostics_info,
            ..Container::on_node(id, self.assigned_node_id, self.node_http_address)
        })
    }
}

pub fn read_containers(source: &dyn Source, request: HistoryRequest) -> Result<Parsed<Vec<Container>>> {
    let reply = read::<Wrapped<WireContainer>>(source, Request::History(request))?;
    Ok(reply.map(|list| list.0.into_iter().filter_map(WireContainer::into_container).collect()))
}

pub fn running_containers(source: &dyn Source, attempt: AttemptId) -> Result<Parsed<Vec<Container>>> {
    read_containers(source, HistoryRequest::Containers(attempt))
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct TaskAttemptsReply {
    task_attempts: Wrapped<WireTaskAttempt>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireTaskAttempt {
    state: String,
    assigned_container_id: String,
    node_http_address: Option<String>,
    diagnostics: String,
}

impl WireTaskAttempt {
    fn into_failed_container(self) -> Option<Container> {
        if self.state != "FAILED" {
            return None;
        }
        let id = ContainerId::parse(&self.assigned_container_id)?;
        Some(Container { diagnostics: self.diagnostics, ..Container::on_node(id, None, self.node_http_address) })
    }
}

/// Returns the containers of the failed attempts of a MapReduce task, each with the attempt's diagnostics.
pub fn failed_task_attempts(
    source: &dyn Source,
    job_history: &Server,
    app: AppId,
    task: &str,
) -> Result<Parsed<Vec<Container>>> {
    let request = Request::History(HistoryRequest::TaskAttempts(job_history.clone(), app, task.to_owned()));
    let reply = read::<TaskAttemptsReply>(source, request)?;
    Ok(reply
        .map(|reply| reply.task_attempts.0.into_iter().filter_map(WireTaskAttempt::into_failed_container).collect()))
}
