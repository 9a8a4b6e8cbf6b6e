//! Finds a time in a local or remote log file by bisection.

use std::ops::Range;

use yarn_error::Result;
use yarn_rmlog::{Header, LogTime};

/// An entry may quote the output of a failed container, whose lines have older times. A window is larger than that.
const WINDOW: u64 = 16 << 10;
/// The header of an entry is within this many bytes of the start of its line.
const MAX_HEADER_LENGTH: u64 = 1 << 10;
/// The most that is read at once.
pub(super) const CHUNK: u64 = 4 << 20;

/// A function that takes an offset and a length, and returns those bytes. It returns fewer at the end of the file.
type ReadAt<'a> = dyn Fn(u64, u64) -> Result<Vec<u8>> + 'a;

pub struct Seeker<'a> {
    pub size: u64,
    pub read: Box<ReadAt<'a>>,
}

/// The position and the time of an entry.
#[derive(Clone, Copy)]
pub struct Entry {
    pub offset: u64,
    pub time: LogTime,
}

impl Seeker<'_> {
    /// Returns the byte range of the entries from `since` to `until`, both included.
    pub fn between(&self, since: Option<LogTime>, until: Option<LogTime>) -> Result<Range<u64>> {
        let start = match since {
            Some(since) => self.offset_of(0, since)?,
            None => 0,
        };
        let end = match until {
            Some(until) => self.offset_of(start, until + 1)?,
            None => self.size,
        };
        Ok(start..end)
    }

    /// Returns the first entry that starts at this offset or later.
    pub fn next_entry(&self, from: u64) -> Result<Option<Entry>> {
        self.scan(from..self.size, |entries| entries.first().copied())
    }

    /// Returns the latest time near this offset.
    pub fn time_near(&self, offset: u64) -> Result<Option<LogTime>> {
        let from = offset.min(self.size.saturating_sub(WINDOW));
        let entry = self.latest_near_start(from..self.size.min(from + CHUNK))?;
        Ok(entry.map(|entry| entry.time))
    }

    /// Returns the latest entry of the first window in the range that has any.
    fn latest_near_start(&self, range: Range<u64>) -> Result<Option<Entry>> {
        self.scan(range, |entries| entries.iter().copied().max_by_key(|entry| entry.time))
    }

    /// Returns the offset of the first entry after `from` that is not older than `target`, or else the file's size.
    fn offset_of(&self, from: u64, target: LogTime) -> Result<u64> {
        let mut low = from;
        let mut high = self.size;
        while low + WINDOW < high {
            let middle = low + (high - low) / 2;
            match self.latest_near_start(middle..high)? {
                Some(entry) if entry.time < target => low = entry.offset,
                _ => high = middle,
            }
        }
        let found = self.scan(low..self.size, |entries| entries.iter().copied().find(|entry| entry.time >= target))?;
        Ok(found.map_or(self.size, |entry| entry.offset))
    }

    /// Calls `pick` with the entries of one window after another, until it returns one. The windows double in size.
    fn scan(&self, range: Range<u64>, pick: impl Fn(&[Entry]) -> Option<Entry>) -> Result<Option<Entry>> {
        let mut from = range.start;
        let mut length = WINDOW;
        while from < range.end {
            if let Some(entry) = pick(&self.entries(from, length)?) {
                return Ok(Some(entry));
            }
            from += length;
            length = CHUNK.min(length * 2);
        }
        Ok(None)
    }

    /// Returns the entries that start within a window.
    fn entries(&self, from: u64, length: u64) -> Result<Vec<Entry>> {
        // The byte before the window shows whether the window starts with a new line.
        let origin = from.saturating_sub(1);
        let bytes = (self.read)(origin, (length + MAX_HEADER_LENGTH).min(self.size - origin))?;
        let mut entries = Vec::new();
        let mut offset = origin;
        for line in bytes.split(|&byte| byte == b'\n') {
            if offset >= from + length {
                break;
            }
            if offset >= from
                && let Some(header) = Header::parse_alone(line)
            {
                entries.push(Entry { offset, time: header.time });
            }
            offset += line.len() as u64 + 1;
        }
        Ok(entries)
    }
}
