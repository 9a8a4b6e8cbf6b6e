//! Cuts bytes into lines, and tells the lines that start an entry from those that continue one.

use memchr::{memchr, memchr_iter, memmem};

use super::layout::{Header, Layout};
use super::loggers::is_resource_manager;
use super::wall::{SECOND, Wall};

/// So much of a line is kept; the rest is only measured.
const LONGEST: usize = 64 << 10;
const ESCAPE: u8 = 0x1b;

#[derive(Default)]
pub struct Splitter {
    /// The line that the last chunk ended in, and its full length.
    open: Vec<u8>,
    length: u64,
}

impl Splitter {
    /// Gives each whole line without its ending, and its length in the file.
    pub fn feed(&mut self, chunk: &[u8], mut take: impl FnMut(&[u8], u64)) {
        let is_coloured = memchr(ESCAPE, chunk).is_some();
        let mut start = 0;
        for end in memchr_iter(b'\n', chunk) {
            if self.length > 0 || is_coloured {
                self.keep(&chunk[start..=end]);
                self.finish(&mut take);
            } else {
                take(without_ending(&chunk[start..end.min(start + LONGEST)]), (end + 1 - start) as u64);
            }
            start = end + 1;
        }
        self.keep(&chunk[start..]);
    }

    /// Gives the last line, if nothing ended it.
    pub fn finish(&mut self, mut take: impl FnMut(&[u8], u64)) {
        if memchr(ESCAPE, &self.open).is_some() {
            self.open = anstream::adapter::strip_bytes(&self.open).into_vec();
        }
        if self.length > 0 {
            take(without_ending(&self.open), self.length);
        }
        self.open.clear();
        self.length = 0;
    }

    fn keep(&mut self, bytes: &[u8]) {
        self.open.extend_from_slice(&bytes[..bytes.len().min(LONGEST - self.open.len())]);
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
    /// It has no time, and no entry is above it.
    Unknown,
}

#[derive(Default)]
pub struct Entries {
    last: Option<Last>,
    /// The entry is quoting a failed container's output, whose lines may look like entries themselves.
    is_quoting: bool,
}

#[derive(Clone, Copy)]
struct Last {
    time: Wall,
    layout: Layout,
    has_full_logger: bool,
    is_prefixed: bool,
}

impl Entries {
    pub fn classify<'a>(&mut self, line: &'a [u8]) -> Line<'a> {
        let plain = Header::parse(line);
        if let Some(header) = plain.or_else(|| self.prefixed(line)) {
            let (Header { time, layout, .. }, has_full_logger) = (header, header.logger.starts_with(b"org."));
            let follows = |last: Last| {
                (last.layout, last.has_full_logger) == (layout, has_full_logger) && time - last.time > -SECOND
            };
            if !self.is_quoting || self.last.is_none_or(follows) || is_resource_manager(header.logger) {
                self.last = Some(Last { time, layout, has_full_logger, is_prefixed: plain.is_none() });
                self.is_quoting = false;
                return Line::Entry(header);
            }
        }
        if self.last.is_none() {
            return Line::Unknown;
        }
        self.is_quoting |= line.ends_with(b" :") && memmem::find(line, b" bytes of ").is_some();
        Line::Continued
    }

    /// Among plain entries, a time within a line is more likely part of a message.
    fn prefixed<'a>(&self, line: &'a [u8]) -> Option<Header<'a>> {
        match self.last {
            Some(Last { is_prefixed: false, .. }) if line.first().is_none_or(u8::is_ascii_whitespace) => None,
            Some(Last { is_prefixed: false, .. }) => {
                Header::parse_prefixed(line).filter(|header| is_resource_manager(header.logger))
            }
            _ => Header::parse_prefixed(line),
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn the_size_of_the_chunks_changes_no_line(text in "[ab\n]{0,40}", size in 1..9_usize, crlf: bool) {
            let bytes = text.replace('\n', if crlf { "\r\n" } else { "\n" }).into_bytes();
            let (mut splitter, mut lines, mut total) = (Splitter::default(), Vec::new(), 0);
            let mut take = |line: &[u8], length| {
                lines.push(String::from_utf8(line.to_vec()).unwrap());
                total += length;
            };
            bytes.chunks(size).for_each(|chunk| splitter.feed(chunk, &mut take));
            splitter.finish(&mut take);
            prop_assert_eq!(lines, text.lines().collect::<Vec<_>>());
            prop_assert_eq!(total, bytes.len() as u64);
        }
    }
}
