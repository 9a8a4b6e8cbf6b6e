//! Leaves out the lines that were written before a time.

use std::time::{Duration, SystemTime};

use yarn_rmlog::{LogTime, time_of_line};

use super::lines::Lines;
use crate::daemon_logs::Zone;

/// The filter of one file. A line without a time belongs to the line before it.
#[derive(Clone)]
pub struct SinceFilter {
    since: SystemTime,
    /// The same time in the zone of the logs.
    local: LogTime,
    state: State,
}

#[derive(Clone, Copy, PartialEq)]
enum State {
    NoTimeSeen,
    Before,
    After,
}

impl SinceFilter {
    pub fn new(since: SystemTime, zone: &Zone) -> Self {
        Self { since, local: zone.log_time(since), state: State::NoTimeSeen }
    }

    /// Returns whether a time in milliseconds since 1970 is before the filter's.
    pub fn is_later_than(&self, milliseconds: u64) -> bool {
        SystemTime::UNIX_EPOCH + Duration::from_millis(milliseconds) < self.since
    }

    /// Returns whether the file has had a line with a time. Until then, its lines cannot be filtered.
    pub fn has_seen_time(&self) -> bool {
        self.state != State::NoTimeSeen
    }

    /// Returns the lines that are not known to be too old.
    pub fn apply<'a>(&mut self, lines: Lines<'a>) -> Lines<'a> {
        if self.state == State::After {
            return lines;
        }
        for range in lines.ranges() {
            match self.is_too_old(&lines.text[range.clone()]) {
                Some(true) => self.state = State::Before,
                Some(false) => {
                    let start = if self.state == State::Before { range.start } else { lines.start };
                    self.state = State::After;
                    return lines.from(start);
                }
                None => {}
            }
        }
        if self.state == State::Before { lines.from(lines.text.len()) } else { lines }
    }

    fn is_too_old(&self, line: &[u8]) -> Option<bool> {
        let local = time_of_line(line)?;
        // A time such as 2026-03-01T14:30:00Z has a zone of its own.
        let first_word = line.split(|&byte| byte == b' ').next().and_then(|word| str::from_utf8(word).ok());
        Some(match first_word.and_then(|word| word.trim_matches(['[', ']']).parse::<jiff::Timestamp>().ok()) {
            Some(exact) => self.is_later_than(exact.as_millisecond().max(0) as u64),
            None => local < self.local,
        })
    }
}
