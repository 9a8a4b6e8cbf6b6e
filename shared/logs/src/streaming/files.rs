//! Opens a container's logs, and reads a file from wherever it is at that moment.

use std::ops::ControlFlow;

use yarn_client::Source;
use yarn_client::history::LogLocation;
use yarn_client::rest::logs::{self, LogError, LogFile, Transfer};
use yarn_model::MissingLog;
use yarn_model::history::{AppReport, Container};

use crate::container_logs::{AppHistory, Listing, Storage};

const BUNDLE_CHUNK_BYTES: usize = 64 << 10;
/// A read that makes no progress is tried this often, each time with a new listing.
const MAX_TRIES: usize = 2;

/// One application, and the servers that know it.
#[derive(Clone, Copy)]
pub struct AppLogs<'a> {
    pub source: &'a dyn Source,
    pub history: &'a AppHistory<'a>,
    pub app: &'a AppReport,
}

/// The log files of one container, as they were listed.
pub struct ContainerLogs<'a> {
    pub of: AppLogs<'a>,
    pub container: &'a Container,
    listing: Listing,
}

impl<'a> AppLogs<'a> {
    pub fn open(self, container: &'a Container) -> Result<ContainerLogs<'a>, MissingLog> {
        self.source.reset_timeout();
        Ok(ContainerLogs { of: self, container, listing: self.history.list_logs(self.app, container)? })
    }

    /// Stands for the logs of a container that can no longer be listed.
    pub fn without_files(self, container: &'a Container) -> ContainerLogs<'a> {
        ContainerLogs { of: self, container, listing: Listing::empty() }
    }
}

impl ContainerLogs<'_> {
    pub fn files(&self) -> &[LogFile] {
        &self.listing.files
    }

    pub fn file(&self, name: &str) -> Option<&LogFile> {
        self.files().iter().find(|file| file.name == name)
    }

    /// Returns the files that the container has or may have in addition.
    pub fn missing(&self) -> &[MissingLog] {
        &self.listing.missing
    }

    pub fn is_aggregated(&self) -> bool {
        matches!(self.listing.storage(), Storage::Cluster(LogLocation::Server(_) | LogLocation::ServerPage { .. }))
    }

    /// Returns the offset of the first byte that can be read. A bundle may have only the end of a file.
    pub fn first_offset(&self, file: &LogFile) -> u64 {
        let Storage::Bundle(logs) = self.listing.storage() else { return 0 };
        logs.iter().find(|log| log.name == file.name).map_or(0, |log| log.size - log.bytes.len() as u64)
    }

    /// Reads a file to its end. If it is aggregated or its connection breaks in the meantime, the read continues.
    pub fn read(&self, file: &LogFile, to: &mut Transfer) -> Result<(), MissingLog> {
        let AppLogs { source, history, app } = self.of;
        let mut location = match self.listing.storage() {
            Storage::Cluster(location) => location.clone(),
            Storage::Bundle(logs) => {
                let stored = logs.iter().find(|log| log.name == file.name).map_or(&[][..], |log| &log.bytes);
                let offsets = (self.first_offset(file)..).step_by(BUNDLE_CHUNK_BYTES);
                offsets.zip(stored.chunks(BUNDLE_CHUNK_BYTES)).for_each(|(offset, chunk)| to.deliver(offset, chunk));
                return Ok(());
            }
        };
        let mut file = file.clone();
        let mut tries = 0;
        loop {
            let position = to.end();
            let Err(error) = self.read_at(&location, &file, to) else { return Ok(()) };
            tries += 1;
            // A daemon also closes the connection if a pager has not read from it for a while.
            if to.end() > position {
                tries = 0;
                source.retry_unresponsive_daemons();
            }
            let is_worth_retrying = tries < MAX_TRIES && error != LogError::Forbidden;
            let moved = if is_worth_retrying { self.locate_again(&file.name) } else { None };
            (location, file) =
                moved.ok_or_else(|| history.explain_missing_file(app, self.container, &file.name, error))?;
        }
    }

    /// Returns at most `max_bytes` of a file, from an offset.
    pub fn read_part(&self, file: &LogFile, start: u64, max_bytes: usize) -> Result<Vec<u8>, MissingLog> {
        let mut bytes = Vec::new();
        let mut keep = |chunk: &[u8]| {
            bytes.extend_from_slice(chunk);
            if bytes.len() > max_bytes { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
        };
        self.read(file, &mut Transfer::new(start, &mut keep))?;
        bytes.truncate(max_bytes);
        Ok(bytes)
    }

    /// Returns the last `max_bytes` of a file as it was listed, and what has been written since.
    pub fn read_end(&self, file: &LogFile, max_bytes: usize) -> Result<Vec<u8>, MissingLog> {
        let start = file.size.saturating_sub(max_bytes as u64).max(self.first_offset(file));
        self.read_part(file, start, 2 * max_bytes)
    }

    fn read_at(&self, location: &LogLocation, file: &LogFile, to: &mut Transfer) -> Result<(), LogError> {
        let result = logs::stream_file(self.of.source, location, self.container.id, file, to);
        match result.as_ref().err().and_then(|error| AppHistory::fallback_location(self.of.app, location, error)) {
            Some(fallback) => logs::stream_file(self.of.source, &fallback, self.container.id, file, to).or(result),
            None => result,
        }
    }

    fn locate_again(&self, name: &str) -> Option<(LogLocation, LogFile)> {
        let logs = self.of.open(self.container).ok()?;
        let Storage::Cluster(location) = logs.listing.storage() else { return None };
        Some((location.clone(), logs.file(name)?.clone()))
    }
}
