//! Lists the containers that have logs, and the log files of a container.

use serde::{Deserialize, Deserializer, de};
use yarn_model::history::Container;
use yarn_model::{AppId, ContainerId, Order, Parsed};

use super::error::LogError;
use super::file::LogFile;
use super::{directory, page};
use crate::history::{HistoryRequest, LogLocation, LogRequest, Server};
use crate::progress::ProgressRequest;
use crate::rest::parse;
use crate::rest::wire::{Lenient, List, text};
use crate::{Daemon, Request, Source};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Reply {
    #[serde(default)]
    container_logs_info: List<WireContainer>,
    /// Hadoop 3.5 wraps the list in one more object.
    container_logs_infoes: Option<Box<Reply>>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireContainer {
    container_id: String,
    node_id: Option<String>,
    log_aggregation_type: String,
    container_log_info: List<WireFile>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireFile {
    #[serde(deserialize_with = "file_name")]
    file_name: String,
    file_size: Lenient,
    #[serde(default)]
    last_modified_time: serde_json::Value,
}

/// Hadoop 3.5 may drop the quotes from a name such as `1`. A null is a missing name, and no file called `null`.
fn file_name<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let value = Option::<serde_json::Value>::deserialize(deserializer)?;
    text(value.ok_or(de::Error::missing_field("fileName"))?).map_err(de::Error::custom)
}

impl WireFile {
    fn into_file(self) -> LogFile {
        let modified = self.last_modified_time.as_str().and_then(end_of_second);
        LogFile { name: self.file_name, size: self.file_size.0 as u64, modified }
    }
}

/// Parses a time such as `Thu Dec 31 07:50:21 +0000 2026`, which has no fraction of a second.
fn end_of_second(text: &str) -> Option<u64> {
    let time = jiff::Timestamp::strptime("%a %b %d %H:%M:%S %z %Y", text).ok()?;
    u64::try_from(time.as_millisecond() + 999).ok()
}

impl Reply {
    fn into_containers(self) -> Vec<WireContainer> {
        match self.container_logs_infoes {
            Some(inner) => inner.container_logs_info.0,
            None => self.container_logs_info.0,
        }
    }
}

/// Returns an empty list if the body is not JSON, because some errors are sent as plain text with status 200.
fn parse_containers(
    source: &dyn Source,
    request: &Request,
    body: &[u8],
) -> Result<Parsed<Vec<WireContainer>>, LogError> {
    Ok(match body.trim_ascii_start().first() {
        Some(b'{') => parse(source, request, body)?.map(Reply::into_containers),
        // The timeline server sends only the list.
        Some(b'[') => parse(source, request, body)?,
        _ => Parsed::default(),
    })
}

/// Lists a container's log files by name. If there are none, that is an error.
pub fn list_files(
    source: &dyn Source,
    location: &LogLocation,
    id: ContainerId,
) -> Result<Parsed<Vec<LogFile>>, LogError> {
    let request = Request::History(HistoryRequest::Log(LogRequest::Files(location.clone(), id)));
    let body = source.fetch(&request)?;
    let text = String::from_utf8_lossy(&body);
    let mut skipped = Vec::new();
    let mut files = match location {
        LogLocation::Node(_) => local_files(parse_containers(source, &request, &body)?.noting(&mut skipped))?,
        LogLocation::Server(_) => files_of(parse_containers(source, &request, &body)?.noting(&mut skipped)),
        LogLocation::NodePage { .. } => page::node_files(&text),
        LogLocation::NodeDirectory(_) => files_in_directory(&text),
        LogLocation::ServerPage { .. } => page::aggregated_files(&text),
    };
    if files.is_empty() {
        return Err(LogError::from_body(&text));
    }
    // If a name is listed more than once, the largest file is kept.
    files.order_by(|a, b| a.name.cmp(&b.name).then(b.size.cmp(&a.size)));
    files.dedup_by(|later, earlier| later.name == earlier.name);
    Ok(Parsed { value: files, skipped })
}

/// Lists a container's files on its NodeManager. A bundle stores this reply, and with it the files' times.
pub fn list_files_with_times(source: &dyn Source, node: &Daemon, id: ContainerId) -> Result<Vec<LogFile>, LogError> {
    let request = Request::Progress(ProgressRequest::LogTimes(node.clone(), id));
    let listed = parse_containers(source, &request, &source.fetch(&request)?)?;
    let files = local_files(listed.value)?;
    if files.is_empty() || !listed.skipped.is_empty() { Err(LogError::NotFound) } else { Ok(files) }
}

/// A NodeManager also lists aggregated files, but it cannot serve all of them.
fn local_files(containers: Vec<WireContainer>) -> Result<Vec<LogFile>, LogError> {
    let (aggregated, local): (Vec<_>, Vec<_>) =
        containers.into_iter().partition(|container| container.log_aggregation_type == "AGGREGATED");
    let files = files_of(local);
    if files.is_empty() && !aggregated.is_empty() { Err(LogError::Aggregated) } else { Ok(files) }
}

fn files_of(containers: Vec<WireContainer>) -> Vec<LogFile> {
    let files = containers.into_iter().flat_map(|container| container.container_log_info.0);
    files.map(WireFile::into_file).collect()
}

fn files_in_directory(html: &str) -> Vec<LogFile> {
    let files = directory::entries(html).into_iter().filter(|entry| !entry.is_directory);
    files.filter_map(|file| Some(LogFile::new(file.name, file.size?))).collect()
}

/// Lists the application's containers that have a log directory on a node.
pub fn containers_on_node(source: &dyn Source, node: &Daemon, app: AppId) -> Result<Vec<ContainerId>, LogError> {
    let request = Request::History(HistoryRequest::Log(LogRequest::ContainersOnNode(node.clone(), app)));
    let html = source.fetch(&request)?;
    let entries = directory::entries(&String::from_utf8_lossy(&html));
    Ok(entries.iter().filter_map(|entry| ContainerId::parse(&entry.name)).collect())
}

/// Lists the application's containers that have aggregated logs.
pub fn containers_on_server(
    source: &dyn Source,
    server: &Server,
    app: AppId,
) -> Result<Parsed<Vec<Container>>, LogError> {
    let request = Request::History(HistoryRequest::Log(LogRequest::ContainersOnServer(server.clone(), app)));
    let body = source.fetch(&request)?;
    let reply = parse_containers(source, &request, &body)?;
    Ok(reply.map(|listed| {
        let containers = listed.into_iter().filter_map(aggregated_container);
        containers.filter(|container| container.id.attempt.app == app).collect()
    }))
}

fn aggregated_container(wire: WireContainer) -> Option<Container> {
    let id = ContainerId::parse(&wire.container_id)?;
    // The server reports the name of the aggregated file, which is host_port.
    let node_id = wire.node_id.map(|file_name| match file_name.rsplit_once('_') {
        Some((host, port)) => format!("{host}:{port}"),
        None => file_name,
    });
    Some(Container::on_node(id, node_id, None))
}
