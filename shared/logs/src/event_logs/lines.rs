//! Splits an event log into lines. A query plan can make one line longer than the memory that we may use.

use std::io::{self, BufRead, BufReader, ErrorKind, Read};

const BUFFER_BYTES: usize = 256 << 10;
const MAX_LINE_BYTES: u64 = 32 << 20;
const MAX_SKIPPED_BYTES: u64 = 1 << 30;
/// A value of a few bytes may take a hundred in memory, so the length of a line is not enough of a limit.
const MAX_COMMAS: usize = 500_000;

pub struct Lines<R> {
    reader: BufReader<R>,
    line: Vec<u8>,
}

pub struct Line<'a> {
    /// Without white space around it.
    pub bytes: &'a [u8],
    /// True if `bytes` are only the start of the line.
    pub is_too_long: bool,
}

impl Line<'_> {
    /// Returns the limit that keeps the line from being parsed, as words that follow "it".
    pub fn exceeded_limit(&self) -> Option<&'static str> {
        if self.is_too_long {
            return Some("is longer than 32 MiB");
        }
        let has_too_many = self.bytes.len() > MAX_COMMAS && memchr::memchr_iter(b',', self.bytes).count() > MAX_COMMAS;
        has_too_many.then_some("has more than 500,000 values")
    }
}

impl<R: Read> Lines<R> {
    pub fn new(stream: R) -> Self {
        Self { reader: BufReader::with_capacity(BUFFER_BYTES, stream), line: Vec::new() }
    }

    pub fn next(&mut self) -> io::Result<Option<Line<'_>>> {
        self.line.clear();
        let length = self.reader.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut self.line)?;
        if length == 0 {
            return Ok(None);
        }
        let is_too_long = length as u64 == MAX_LINE_BYTES && !self.line.ends_with(b"\n");
        // Input that is not JSON may never end its line.
        if is_too_long {
            let limit = if self.line.starts_with(b"{") { MAX_SKIPPED_BYTES - MAX_LINE_BYTES } else { 0 };
            if self.reader.by_ref().take(limit).skip_until(b'\n')? as u64 == limit {
                let reason = if limit > 0 { "a line is longer than 1 GiB" } else { "32 MiB of it have no line break" };
                return Err(io::Error::new(ErrorKind::FileTooLarge, reason));
            }
        }
        Ok(Some(Line { bytes: self.line.trim_ascii(), is_too_long }))
    }
}
