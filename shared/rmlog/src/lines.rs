//! Splits bytes into lines, and decides whether a line starts an entry or continues one.

use memchr::{memchr, memchr_iter, memchr2, memmem};

use super::layout::{Header, HeaderParts, Layout};
use super::loggers::is_resource_manager;
use super::time::{LogTime, SECOND};

/// A longer line is truncated, but its full length is counted.
const MAX_LENGTH: usize = 64 << 10;
const ESCAPE: u8 = 0x1b;
/// A log that was copied from a web page has this character in place of spaces.
const NO_BREAK_SPACE: &str = "\u{a0}";

#[derive(Default)]
pub struct LineSplitter {
    /// The start of the line in which the last chunk ended.
    partial: Vec<u8>,
    /// The length of that line so far, including what was truncated.
    length: u64,
}

impl LineSplitter {
    /// Calls `on_line` with each complete line, without its line ending, and with its length in the file.
    pub fn feed(&mut self, chunk: &[u8], mut on_line: impl FnMut(&[u8], u64)) {
        let needs_cleaning = memchr2(ESCAPE, NO_BREAK_SPACE.as_bytes()[0], chunk).is_some();
        let mut start = 0;
        for end in memchr_iter(b'\n', chunk) {
            if self.length > 0 || needs_cleaning {
                self.append(&chunk[start..=end]);
                self.finish(&mut on_line);
            } else {
                on_line(without_ending(&chunk[start..end.min(start + MAX_LENGTH)]), (end + 1 - start) as u64);
            }
            start = end + 1;
        }
        self.append(&chunk[start..]);
    }

    /// Calls `on_line` with the last line, if it has no line ending.
    pub fn finish(&mut self, mut on_line: impl FnMut(&[u8], u64)) {
        if memchr(ESCAPE, &self.partial).is_some() {
            self.partial = anstream::adapter::strip_bytes(&self.partial).into_vec();
        }
        if memmem::find(&self.partial, NO_BREAK_SPACE.as_bytes()).is_some() {
            self.partial = String::from_utf8_lossy(&self.partial).replace(NO_BREAK_SPACE, " ").into_bytes();
        }
        if self.length > 0 {
            on_line(without_ending(&self.partial), self.length);
        }
        self.partial.clear();
        self.length = 0;
    }

    fn append(&mut self, bytes: &[u8]) {
        self.partial.extend_from_slice(&bytes[..bytes.len().min(MAX_LENGTH - self.partial.len())]);
        self.length += bytes.len() as u64;
    }
}

fn without_ending(mut line: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r' | b'\n'] = line {
        line = rest;
    }
    line
}

pub enum Line<'a> {
    Entry(Header<'a>),
    /// Part of a stack trace or of a message of several lines.
    Continued,
    /// A line without a time that comes before the first entry.
    Unknown,
    /// A line that looks like the start of an entry, but has no date or no level, or is JSON.
    Unreadable,
}

#[derive(Default)]
pub struct LineClassifier {
    previous: Option<PreviousEntry>,
    /// Whether the current entry quotes a failed container's output, whose lines may look like entries themselves.
    is_quoting: bool,
}

#[derive(Clone, Copy)]
struct PreviousEntry {
    time: LogTime,
    layout: Layout,
    has_full_logger: bool,
    is_prefixed: bool,
}

impl LineClassifier {
    pub fn classify<'a>(&mut self, line: &'a [u8]) -> Line<'a> {
        let header = Header::parse(line);
        if let Some(header) = header.filter(|header| self.starts_entry(header, line)) {
            let Header { time, layout, is_prefixed, .. } = header;
            self.previous =
                Some(PreviousEntry { time, layout, has_full_logger: has_full_logger(&header), is_prefixed });
            self.is_quoting = false;
            return Line::Entry(header);
        }
        if header.is_none() && self.is_unreadable(line) {
            return Line::Unreadable;
        }
        if self.previous.is_none() {
            return Line::Unknown;
        }
        // Quoted output starts with a line such as "Last 4096 bytes of stderr :".
        self.is_quoting |= line.trim_ascii_end().ends_with(b" :") && memmem::find(line, b" bytes of ").is_some();
        Line::Continued
    }

    #[inline]
    fn starts_entry(&self, header: &Header, line: &[u8]) -> bool {
        let Some(previous) = self.previous else { return true };
        // If the other entries start with their time, a time in the middle of a line is probably part of a message.
        if header.is_prefixed && !previous.is_prefixed {
            return !line.starts_with(b"\t") && is_resource_manager(header.logger);
        }
        if !self.is_quoting {
            return true;
        }
        let is_alike = previous.layout == header.layout && previous.has_full_logger == has_full_logger(header);
        (is_alike && header.time - previous.time > -SECOND) || is_resource_manager(header.logger)
    }

    fn is_unreadable(&self, line: &[u8]) -> bool {
        if line.starts_with(b"\t") {
            return false;
        }
        let parts = HeaderParts::of(line);
        parts.has_rm_logger || (parts.has_level && parts.has_time && !self.is_quoting)
    }
}

fn has_full_logger(header: &Header) -> bool {
    header.logger.starts_with(b"org.")
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn the_size_of_the_chunks_changes_no_line(text in "[ab\n]{0,40}", size in 1..9_usize, crlf: bool) {
            let bytes = text.replace('\n', if crlf { "\r\n" } else { "\n" }).into_bytes();
            let mut splitter = LineSplitter::default();
            let mut lines = Vec::new();
            let mut total = 0;
            let mut on_line = |line: &[u8], length| {
                lines.push(String::from_utf8(line.to_vec()).unwrap());
                total += length;
            };
            for chunk in bytes.chunks(size) {
                splitter.feed(chunk, &mut on_line);
            }
            splitter.finish(&mut on_line);
            prop_assert_eq!(lines, text.lines().collect::<Vec<_>>());
            prop_assert_eq!(total, bytes.len() as u64);
        }
    }
}
