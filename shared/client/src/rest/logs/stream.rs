//! Reads one log file of a container from an offset to its end, without keeping it in memory.

use std::io::{self, BufRead, BufReader, Read};

use yarn_model::ContainerId;

use super::error::LogError;
use super::file::LogFile;
use super::framed::{self, Framed, Parts};
use super::page_stream;
use super::transfer::Transfer;
use crate::history::LogLocation;
use crate::log_stream::LogStreamRequest;
use crate::{ByteRange, Daemon, Request, Source};

const BUFFER_BYTES: usize = 64 << 10;
const RANGE_BYTES: u64 = 1 << 20;
/// The REST routes count from the end of a file. This allows for what is written after the file was listed.
const GROWTH_ALLOWANCE: u64 = 4 << 10;
/// A request for the end of a file is repeated this often, each time for more bytes, before the whole is requested.
const MAX_TAIL_REQUESTS: usize = 4;

/// Passes a file to the transfer. After an error, the same transfer can continue at another location.
pub fn stream_file(
    source: &dyn Source,
    location: &LogLocation,
    container: ContainerId,
    file: &LogFile,
    to: &mut Transfer,
) -> Result<(), LogError> {
    let reader = FileReader { source, container, file };
    match location {
        LogLocation::NodeDirectory(node) => reader.read_directory(node, to),
        LogLocation::Node(_) | LogLocation::Server(_) => reader.read_rest(location, to),
        // An old NodeManager's REST route has the exact bytes, but only of the whole file.
        LogLocation::NodePage { node, .. } if to.start() == 0 => reader.read_old_rest(node, to),
        LogLocation::NodePage { .. } | LogLocation::ServerPage { .. } => reader.read_page(location, to),
    }
}

struct FileReader<'a> {
    source: &'a dyn Source,
    container: ContainerId,
    file: &'a LogFile,
}

impl FileReader<'_> {
    /// Returns what `read` made of the body. If the request is retried, `read` gets the body again from its start.
    fn request<T: Default>(
        &self,
        request: LogStreamRequest,
        mut read: impl FnMut(&mut dyn BufRead) -> io::Result<T>,
    ) -> Result<T, LogError> {
        let mut result = T::default();
        self.source.reset_timeout();
        self.source.stream(&Request::LogStream(request), &mut |body| {
            result = read(&mut BufReader::with_capacity(BUFFER_BYTES, body))?;
            Ok(())
        })?;
        Ok(result)
    }

    fn rest_request(&self, location: LogLocation, last_bytes: Option<u64>) -> LogStreamRequest {
        LogStreamRequest::Rest { location, container: self.container, file: self.file.name.clone(), last_bytes }
    }

    fn read_rest(&self, location: &LogLocation, to: &mut Transfer) -> Result<(), LogError> {
        let parts = match location {
            LogLocation::Server(_) if to.start() == 0 => Parts::All,
            LogLocation::Server(_) => Parts::WithLength(self.file.size),
            _ => Parts::First,
        };
        let mut wanted = self.file.size.saturating_sub(to.end()).saturating_add(GROWTH_ALLOWANCE);
        for number in 0..=MAX_TAIL_REQUESTS {
            let is_whole = number == MAX_TAIL_REQUESTS || to.end() == 0 || matches!(parts, Parts::All);
            let last_bytes = (!is_whole).then_some(wanted);
            let request = self.rest_request(location.clone(), last_bytes);
            match self.request(request, |body| framed::read(body, last_bytes, parts, to).map(Some))? {
                Some(Framed::TooShort(length)) => wanted = (length - to.end()).saturating_mul(4),
                Some(Framed::NoFile(text)) => return Err(LogError::from_body(&text)),
                Some(Framed::Read) | None => break,
            }
        }
        Ok(())
    }

    /// Reads the route that has no header before Hadoop 2.9.
    fn read_old_rest(&self, node: &Daemon, to: &mut Transfer) -> Result<(), LogError> {
        let header = format!("Container: {} on ", self.container);
        self.request(self.rest_request(LogLocation::Node(node.clone()), None), |body| {
            let mut start = Vec::new();
            body.take(header.len() as u64).read_to_end(&mut start)?;
            let mut whole = start.chain(body);
            // A gateway may hide the listing of a newer NodeManager, which then seems to be an old one.
            if start == header.as_bytes() {
                return framed::read(&mut whole, None, Parts::First, to).map(drop);
            }
            to.copy(&mut whole, 0, None)
        })
    }

    fn read_page(&self, location: &LogLocation, to: &mut Transfer) -> Result<(), LogError> {
        let request = LogStreamRequest::Page {
            location: location.clone(),
            container: self.container,
            file: self.file.name.clone(),
            start: to.start(),
        };
        match self.request(request, |body| page_stream::read(body, self.file.size, to))? {
            Some(html) => Err(LogError::from_body(&html)),
            None => Ok(()),
        }
    }

    fn read_directory(&self, node: &Daemon, to: &mut Transfer) -> Result<(), LogError> {
        let path = format!("userlogs/{}/{}/{}", self.container.attempt.app, self.container, self.file.name);
        // The read ends at the listed size, or else a file that grows quickly would never end.
        while to.end() < self.file.size && !to.is_stopped() {
            let range = ByteRange::From { start: to.end(), length: RANGE_BYTES.min(self.file.size - to.end()) };
            let part = self.source.read_log(node, &path, range)?;
            if part.bytes.is_empty() {
                break;
            }
            to.deliver(part.start, &part.bytes);
        }
        Ok(())
    }
}
