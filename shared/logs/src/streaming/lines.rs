//! Turns bytes that arrive in any pieces into blocks of whole lines.

use std::ops::Range;

use memchr::{memchr, memchr_iter, memrchr, memrchr_iter};

use super::files::ContainerLogs;

/// A longer line is split, so that a file without line breaks needs no more memory than any other.
pub const MAX_LINE_BYTES: usize = 512 << 10;
/// At least this much of the earlier lines is kept, because a secret such as a private key may span many lines.
const MIN_CONTEXT_BYTES: usize = 8 << 10;

/// The next lines of a file.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    /// Some earlier lines, and then the new ones. Each ends with a line feed.
    pub text: &'a [u8],
    /// Where the new lines start.
    pub start: usize,
    /// The number of the first new line. It is `None` if the start of the file was not read.
    pub first_number: Option<u64>,
}

impl<'a> Lines<'a> {
    pub fn new_text(&self) -> &'a [u8] {
        &self.text[self.start..]
    }

    /// Returns the range of each new line in `text`, without its line feed.
    pub fn ranges(&self) -> impl Iterator<Item = Range<usize>> + use<'a> {
        let offset = self.start;
        let mut start = offset;
        memchr_iter(b'\n', self.new_text())
            .map(move |end| std::mem::replace(&mut start, offset + end + 1)..offset + end)
    }

    /// Returns the lines from a position at which one of the new lines starts.
    pub fn from(&self, start: usize) -> Self {
        let skipped = count_lines(&self.text[self.start..start]);
        Self { text: self.text, start, first_number: self.first_number.map(|number| number + skipped) }
    }
}

pub fn count_lines(text: &[u8]) -> u64 {
    memchr_iter(b'\n', text).count() as u64
}

/// Receives the lines of one file.
pub trait LineSink: Send {
    fn accept(&mut self, logs: &ContainerLogs, lines: Lines);

    /// Returns how many earlier lines it needs with each block.
    fn context_lines(&self) -> usize {
        0
    }
}

#[derive(Default)]
pub struct LineBuffer {
    /// The earlier lines, and then the start of a line whose end has not arrived.
    bytes: Vec<u8>,
    /// Where that line starts.
    start: usize,
    next_number: Option<u64>,
    lines_to_skip: u64,
}

impl LineBuffer {
    pub fn new(first_number: Option<u64>, lines_to_skip: u64) -> Self {
        Self { next_number: first_number, lines_to_skip, ..Self::default() }
    }

    /// The next lines are those of another file.
    pub fn forget_numbers(&mut self) {
        self.next_number = None;
    }

    pub fn push(&mut self, bytes: &[u8], context_lines: usize, accept: &mut dyn FnMut(Lines)) {
        let old_length = self.bytes.len();
        self.bytes.extend_from_slice(bytes);
        if let Some(last_break) = memrchr(b'\n', bytes) {
            self.pass_on(old_length + last_break + 1, context_lines, accept);
        }
        while self.bytes.len() - self.start > MAX_LINE_BYTES {
            self.split_long_line(context_lines, accept);
        }
    }

    /// Passes on a last line that has no line feed, and frees the memory.
    pub fn finish(&mut self, accept: &mut dyn FnMut(Lines)) {
        if self.bytes.len() > self.start {
            self.push(b"\n", 0, accept);
        }
        self.bytes = Vec::new();
        self.start = 0;
    }

    fn split_long_line(&mut self, context_lines: usize, accept: &mut dyn FnMut(Lines)) {
        let limit = self.start + MAX_LINE_BYTES;
        // A split after a space keeps a word whole, and with it a secret.
        let search_start = limit - MIN_CONTEXT_BYTES;
        let end = memrchr(b' ', &self.bytes[search_start..limit]).map_or(limit, |space| search_start + space + 1);
        self.bytes.insert(end, b'\n');
        // The rest is still the same line.
        let (next_number, lines_to_skip) = (self.next_number, self.lines_to_skip);
        self.pass_on(end + 1, context_lines, accept);
        (self.next_number, self.lines_to_skip) = (next_number, lines_to_skip);
    }

    fn pass_on(&mut self, end: usize, context_lines: usize, accept: &mut dyn FnMut(Lines)) {
        let lines = Lines { text: &self.bytes[..end], start: self.start, first_number: self.next_number };
        let count = count_lines(lines.new_text());
        if self.lines_to_skip == 0 {
            accept(lines);
        } else if let Some(first) = lines.ranges().nth(self.lines_to_skip as usize) {
            accept(lines.from(first.start));
        }
        self.lines_to_skip = self.lines_to_skip.saturating_sub(count);
        self.next_number = self.next_number.map(|number| number + count);

        let context_start = start_of_context(&self.bytes[..end], context_lines);
        self.bytes.drain(..context_start);
        self.start = end - context_start;
    }
}

/// Returns the start of the oldest line that is kept.
fn start_of_context(text: &[u8], context_lines: usize) -> usize {
    let by_lines = memrchr_iter(b'\n', text).nth(context_lines).map_or(0, |line_break| line_break + 1);
    let start =
        by_lines.min(text.len().saturating_sub(MIN_CONTEXT_BYTES)).max(text.len().saturating_sub(MAX_LINE_BYTES));
    if start == 0 { 0 } else { memchr(b'\n', &text[start - 1..]).map_or(text.len(), |line_break| start + line_break) }
}
