//! Finds where the last lines of a file start, without reading the whole file.

use std::ops::ControlFlow;

use yarn_client::rest::logs::{LogFile, Transfer};
use yarn_model::MissingLog;

use super::files::ContainerLogs;
use super::lines::count_lines;

/// The first request is for this many bytes for each line, and at least for `MIN_BYTES`.
const BYTES_PER_LINE: u64 = 256;
const MIN_BYTES: u64 = 32 << 10;
const GROWTH_FACTOR: u64 = 8;
/// Up to this size, what was read is kept. A larger part is only counted, and is read again.
const MAX_KEPT_BYTES: usize = 256 << 10;

/// Where the reading of a file starts.
pub struct Start {
    pub(super) offset: u64,
    /// The lines after the offset that are not wanted.
    pub(super) lines_to_skip: u64,
    pub(super) fetched: Option<Fetched>,
}

/// The rest of the file from the offset.
pub(super) struct Fetched {
    pub bytes: Vec<u8>,
    pub end: u64,
    pub is_exact: bool,
}

impl Start {
    /// Finds the start of the last `count` lines, or without a count that of the file.
    pub fn find(logs: &ContainerLogs, file: &LogFile, count: Option<u64>) -> Result<Self, MissingLog> {
        let first_offset = logs.first_offset(file);
        let Some(count) = count.filter(|_| file.size > 0) else {
            return Ok(Self { offset: first_offset, lines_to_skip: 0, fetched: None });
        };
        let mut length = count.saturating_mul(BYTES_PER_LINE).max(MIN_BYTES);
        loop {
            let offset = file.size.saturating_sub(length).max(first_offset);
            let (lines, fetched) = count_from(logs, file, offset)?;
            // The first line after an offset may be only the end of a line.
            if lines > count || offset == first_offset {
                return Ok(Self { offset, lines_to_skip: lines.saturating_sub(count), fetched });
            }
            length = length.saturating_mul(GROWTH_FACTOR);
        }
    }

    /// Returns the bytes that were read to find it, if they were kept.
    pub fn fetched_bytes(&self) -> &[u8] {
        self.fetched.as_ref().map_or(&[], |fetched| &fetched.bytes)
    }

    /// Returns whether the first line that can be read is among the wanted lines.
    pub fn is_at_first_line(&self, logs: &ContainerLogs, file: &LogFile) -> bool {
        self.offset == logs.first_offset(file) && self.lines_to_skip == 0
    }
}

/// Returns the number of lines from an offset, including a last one without a line feed.
fn count_from(logs: &ContainerLogs, file: &LogFile, offset: u64) -> Result<(u64, Option<Fetched>), MissingLog> {
    let mut lines = 0;
    let mut last_byte = b'\n';
    let mut kept = Some(Vec::new());
    let mut count = |chunk: &[u8]| {
        lines += count_lines(chunk);
        last_byte = chunk.last().copied().unwrap_or(last_byte);
        kept.take_if(|bytes| bytes.len() + chunk.len() > MAX_KEPT_BYTES);
        if let Some(bytes) = &mut kept {
            bytes.extend_from_slice(chunk);
        }
        ControlFlow::Continue(())
    };
    let mut transfer = Transfer::new(offset, &mut count);
    logs.read(file, &mut transfer)?;
    let (end, is_exact) = (transfer.end(), transfer.is_exact());
    Ok((lines + u64::from(last_byte != b'\n'), kept.map(|bytes| Fetched { bytes, end, is_exact })))
}
