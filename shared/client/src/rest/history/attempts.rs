//! Reads an application's attempts from the ResourceManager.

use serde::Deserialize;
use yarn_error::{Error, Result};
use yarn_model::history::{Attempt, Container};
use yarn_model::{AppId, AttemptId, ContainerId, Order, Parsed};

use super::time::optional_time;
use crate::history::HistoryRequest;
use crate::rest::logs::page;
use crate::rest::read;
use crate::rest::wire::Wrapped;
use crate::{Request, Source};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AttemptsReply {
    #[serde(default)]
    app_attempts: Wrapped<WireAttempt>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireAttempt {
    id: u32,
    start_time: i64,
    finished_time: i64,
    container_id: String,
    node_id: Option<String>,
    node_http_address: Option<String>,
    logs_link: String,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct AttemptReply {
    diagnostics_info: String,
}

/// Lists an application's attempts in order.
pub fn attempts(source: &dyn Source, app: AppId) -> Result<Parsed<Vec<Attempt>>> {
    let reply = read::<AttemptsReply>(source, Request::Attempts(app))?;
    Ok(reply.map(|reply| {
        // Attempts are numbered from 1, so 0 means that the number could not be read.
        let numbered = reply.app_attempts.0.iter().filter(|wire| wire.id > 0);
        let mut attempts: Vec<Attempt> = numbered.map(|wire| wire.to_attempt(app)).collect();
        attempts.order_by_key(|attempt| attempt.id);
        attempts
    }))
}

impl WireAttempt {
    fn to_attempt(&self, app: AppId) -> Attempt {
        Attempt {
            id: AttemptId { app, number: self.id },
            started: optional_time(self.start_time),
            finished: optional_time(self.finished_time),
            am_container: self.am_container(),
            logs_url: self.logs_url(),
        }
    }

    fn am_container(&self) -> Option<Container> {
        let id = ContainerId::parse(&self.container_id)?;
        // Knox's RESOURCEMANAGER service encrypts the node ID differently in each reply. Such an ID has no port.
        let node_id = self.node_id.clone().filter(|node_id| node_id.contains(':'));
        // It also empties the node's web address, which may still be in the link to the logs.
        let web_address = self.node_http_address.as_deref().filter(|address| !address.is_empty());
        let web_address = web_address.or_else(|| self.node_in_logs_link());
        Some(Container::on_node(id, node_id, web_address.map(str::to_owned)))
    }

    /// Returns the NodeManager's address in the link, unless the link goes through a gateway.
    fn node_in_logs_link(&self) -> Option<&str> {
        let (address, _) = self.logs_link.split_once("/node/containerlogs/")?;
        let address = address.trim_start_matches("//");
        let has_path = address.replacen("://", "", 1).contains('/');
        if has_path { None } else { Some(address) }
    }

    fn logs_url(&self) -> Option<String> {
        let link = &self.logs_link;
        if !link.contains("container_") {
            return None;
        }
        // Some releases omit the scheme.
        if link.starts_with("//") { Some(format!("http:{link}")) } else { Some(link.clone()) }
    }
}

/// Reads the diagnostics of one attempt. The application's own diagnostics cover only its last attempt.
pub fn attempt_diagnostics(source: &dyn Source, id: AttemptId) -> Result<String> {
    if let Ok(reply) = read::<AttemptReply>(source, Request::History(HistoryRequest::Attempt(id))) {
        return Ok(reply.value.diagnostics_info);
    }
    // Some releases show them only on the attempt's web page.
    let html = source.fetch(&Request::History(HistoryRequest::AttemptPage(id)))?;
    page::cell_after(&String::from_utf8_lossy(&html), "Diagnostics Info:")
        .ok_or_else(|| Error::new("only the application's owner and admins may view them"))
}
