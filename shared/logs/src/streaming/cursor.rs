//! A position in a log file, from which reading continues.

use std::ops::ControlFlow;

use yarn_client::rest::logs::{LogFile, Transfer};
use yarn_model::MissingLog;

use super::files::ContainerLogs;
use super::last_lines::Start;
use super::lines::{LineBuffer, LineSink};

/// Each read repeats this many of the last bytes, to check that the name still belongs to the same file.
const OVERLAP_BYTES: usize = 256;

pub struct Cursor<S> {
    pub sink: S,
    /// The offset of the next byte.
    offset: u64,
    /// The bytes just before that offset.
    last_bytes: Vec<u8>,
    lines: LineBuffer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Advance {
    NothingNew,
    Read,
    /// The file does not continue what was read before. It was rotated or truncated.
    OtherFile,
}

impl<S: LineSink> Cursor<S> {
    /// Creates a cursor, and passes on what was fetched to find the start.
    pub fn at(logs: &ContainerLogs, start: Start, sink: S) -> Self {
        let lines = LineBuffer::new((start.offset == 0).then_some(1), start.lines_to_skip);
        let mut cursor = Self { sink, offset: start.offset, last_bytes: Vec::new(), lines };
        if let Some(fetched) = start.fetched {
            cursor.push(logs, &fetched.bytes);
            cursor.move_to(fetched.end, fetched.is_exact);
        }
        cursor
    }

    /// Reads a file once, from `start` to its end, and returns the sink.
    pub fn read_once(logs: &ContainerLogs, file: &LogFile, start: Start, sink: S) -> (S, Result<(), MissingLog>) {
        let needs_request = start.fetched.is_none() && file.size > 0;
        let mut cursor = Self::at(logs, start, sink);
        let result = if needs_request { cursor.advance(logs, file).map(drop) } else { Ok(()) };
        cursor.finish(logs);
        (cursor.sink, result)
    }

    pub fn offset(&self) -> u64 {
        self.offset
    }

    /// Passes the lines after the cursor to the sink. After an error, the cursor is behind the last byte that arrived.
    pub fn advance(&mut self, logs: &ContainerLogs, file: &LogFile) -> Result<Advance, MissingLog> {
        let old_offset = self.offset;
        let overlap = self.overlap().to_vec();
        let mut unchecked = overlap.as_slice();
        let mut receive = |bytes: &[u8]| {
            let (repeated, new) = bytes.split_at(unchecked.len().min(bytes.len()));
            let Some(rest) = unchecked.strip_prefix(repeated) else { return ControlFlow::Break(()) };
            unchecked = rest;
            self.push(logs, new);
            ControlFlow::Continue(())
        };
        let mut transfer = Transfer::new(old_offset - overlap.len() as u64, &mut receive);
        let result = logs.read(file, &mut transfer);
        let (end, is_exact) = (transfer.end(), transfer.is_exact());
        if !unchecked.is_empty() {
            return result.map(|()| Advance::OtherFile);
        }
        self.move_to(end, is_exact);
        result.map(|()| if end > old_offset { Advance::Read } else { Advance::NothingNew })
    }

    pub fn can_recognise_file(&self) -> bool {
        !self.overlap().is_empty()
    }

    /// Returns whether a file has the bytes before the cursor, at the same offset.
    pub fn is_in(&self, logs: &ContainerLogs, file: &LogFile) -> Result<bool, MissingLog> {
        let overlap = self.overlap();
        if overlap.is_empty() || file.size < self.offset {
            return Ok(false);
        }
        Ok(logs.read_part(file, self.offset - overlap.len() as u64, overlap.len())? == overlap)
    }

    /// Moves to the next file, which starts with `head`. A line may continue there.
    pub fn restart(&mut self, logs: &ContainerLogs, head: &[u8]) {
        // Only up to a byte that is not UTF-8 is the head sure to be as in the file.
        let text = String::from_utf8_lossy(head);
        let exact = text.split(char::REPLACEMENT_CHARACTER).next().unwrap_or_default();
        self.last_bytes.clear();
        self.lines.forget_numbers();
        self.offset = exact.len() as u64;
        self.push(logs, exact.as_bytes());
    }

    /// Passes on a last line that has no line feed.
    pub fn finish(&mut self, logs: &ContainerLogs) {
        self.lines.finish(&mut |lines| self.sink.accept(logs, lines));
    }

    /// Returns the last bytes as far as they are UTF-8, because a web page can repeat only those.
    fn overlap(&self) -> &[u8] {
        let last = self.last_bytes.utf8_chunks().last().filter(|chunk| chunk.invalid().is_empty());
        last.map_or(&[], |chunk| chunk.valid().as_bytes())
    }

    fn push(&mut self, logs: &ContainerLogs, bytes: &[u8]) {
        self.last_bytes.extend_from_slice(&bytes[bytes.len().saturating_sub(OVERLAP_BYTES)..]);
        self.last_bytes.drain(..self.last_bytes.len().saturating_sub(OVERLAP_BYTES));
        let context_lines = self.sink.context_lines();
        self.lines.push(bytes, context_lines, &mut |lines| self.sink.accept(logs, lines));
    }

    fn move_to(&mut self, end: u64, is_exact: bool) {
        self.offset = end;
        // A web page has replaced some bytes. Only what came after the last of them is as in the file.
        if !is_exact {
            let text = String::from_utf8_lossy(&self.last_bytes).into_owned();
            self.last_bytes = text.rsplit(char::REPLACEMENT_CHARACTER).next().unwrap_or_default().into();
        }
    }
}
