//! Reads the end of one log file of a container.

use memchr::memmem;
use yarn_model::ContainerId;

use super::error::LogError;
use super::page;
use crate::history::{HistoryRequest, LogLocation, LogRequest};
use crate::{ByteRange, Request, Source};

const END_OF_HEADER: &[u8] = b"\nLogContents:\n";
const END_OF_FOOTER: &str = "**********\n\n";
const MAX_HEADER_LENGTH: usize = 1024;

/// Returns the last `max_bytes` of the file.
pub fn read_tail(
    source: &dyn Source,
    location: &LogLocation,
    id: ContainerId,
    name: &str,
    max_bytes: u64,
) -> Result<Vec<u8>, LogError> {
    let request =
        Request::History(HistoryRequest::Log(LogRequest::Tail(location.clone(), id, name.to_owned(), max_bytes)));
    let mut bytes = match location {
        LogLocation::NodeDirectory(node) => {
            let path = format!("userlogs/{}/{id}/{name}", id.attempt.app);
            source.read_log(node, &path, ByteRange::Last(max_bytes))?.bytes
        }
        LogLocation::Node(_) | LogLocation::Server(_) => {
            let body = source.fetch(&request)?;
            // Log servers send this error with status 200.
            if body.starts_with(b"Can not find logs for container") {
                return Err(LogError::NotFound);
            }
            // A NodeManager sends its own file, and then what was aggregated under that name.
            let wanted = if matches!(location, LogLocation::Node(_)) { 1 } else { usize::MAX };
            let parts = split_files(&body, id).into_iter().take(wanted);
            parts.map(|part| without_header_and_footer(part, name)).collect::<Vec<_>>().concat()
        }
        LogLocation::NodePage { .. } | LogLocation::ServerPage { .. } => {
            let body = source.fetch(&request)?;
            let html = String::from_utf8_lossy(&body);
            page::log_text(&html).ok_or_else(|| LogError::from_body(&html))?.into_bytes()
        }
    };
    bytes.drain(..bytes.len().saturating_sub(max_bytes as usize));
    Ok(bytes)
}

/// Splits a reply where the footer of one file meets the header of the next.
fn split_files(mut body: &[u8], id: ContainerId) -> Vec<&[u8]> {
    let boundary = format!("{END_OF_FOOTER}Container: {id} on ");
    let mut parts = Vec::new();
    while let Some(position) = memmem::find(body, boundary.as_bytes()) {
        let (part, rest) = body.split_at(position + END_OF_FOOTER.len());
        parts.push(part);
        body = rest;
    }
    parts.push(body);
    parts
}

/// Removes the lines that the REST routes put before and after a file.
fn without_header_and_footer<'a>(body: &'a [u8], name: &str) -> &'a [u8] {
    let (header, rest) = body.split_at(header_length(body));
    let footer_start = memmem::rfind(rest, format!("End of LogType:{name}").as_bytes());
    let content = &rest[..footer_start.unwrap_or(rest.len())];
    // An aggregated file is followed by an extra line break.
    let is_aggregated = memmem::find(header, b"Type: AGGREGATED").is_some();
    if is_aggregated { content.strip_suffix(b"\n").unwrap_or(content) } else { content }
}

fn header_length(body: &[u8]) -> usize {
    if !body.starts_with(b"Container: ") {
        return 0;
    }
    let first_bytes = &body[..body.len().min(MAX_HEADER_LENGTH)];
    memmem::find(first_bytes, END_OF_HEADER).map_or(0, |position| position + END_OF_HEADER.len())
}
