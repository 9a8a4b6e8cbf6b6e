//! Collects lines into parts that end between two log entries, so that a stack trace is never split.

use memchr::memrchr_iter;
use yarn_rmlog::time_of_line;

use super::lines::{Lines, count_lines};

const MIN_PART_BYTES: usize = 128 << 10;
/// Without a line at which an entry starts, a part ends at this size.
const MAX_PART_BYTES: usize = 512 << 10;

#[derive(Default)]
pub struct EntryBuffer {
    text: Vec<u8>,
    first_number: Option<u64>,
}

/// Whole entries of a log.
pub struct Part {
    pub text: Vec<u8>,
    /// The number of its first line, if that is known.
    pub first_number: Option<u64>,
}

impl EntryBuffer {
    /// Returns a part once there is enough for one.
    pub fn push(&mut self, lines: Lines) -> Option<Part> {
        if self.text.is_empty() {
            self.first_number = lines.first_number;
        }
        self.text.extend_from_slice(lines.new_text());
        if self.text.len() < MIN_PART_BYTES {
            return None;
        }
        let mut starts = memrchr_iter(b'\n', &self.text).map(|line_break| line_break + 1);
        let last_entry = starts.find(|&start| starts_entry(&self.text[start..]));
        let end = last_entry.or((self.text.len() >= MAX_PART_BYTES).then_some(self.text.len()))?;
        let rest = self.text.split_off(end);
        let part = self.finish();
        self.first_number = part.first_number.map(|number| number + count_lines(&part.text));
        self.text = rest;
        Some(part)
    }

    /// Returns all that is left.
    pub fn finish(&mut self) -> Part {
        Part { text: std::mem::take(&mut self.text), first_number: self.first_number }
    }
}

fn starts_entry(rest: &[u8]) -> bool {
    let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(0)];
    line.starts_with(b"Exception in thread ") || time_of_line(line).is_some()
}
