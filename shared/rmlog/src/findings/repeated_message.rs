//! The statistics of one message that a log repeats.

use crate::bounded::Weighted;
use crate::event::{Name, sample};
use crate::layout::{Header, Level};
use crate::time::{Interval, LogTime, MINUTE};

/// The entries that have the same logger and level, and start with the same words.
#[derive(Clone, Debug)]
pub struct RepeatedMessage {
    pub logger: Name,
    pub level: Level,
    /// The message of the first entry.
    pub message: Name,
    /// The whole line of the first entry.
    pub line: Name,
    pub count: u64,
    pub bytes: u64,
    pub span: Interval,
    pub peak_per_minute: u64,
    minute_start: LogTime,
    minute_count: u64,
}

impl Weighted for RepeatedMessage {
    fn weight(&self) -> u64 {
        self.bytes
    }
}

impl RepeatedMessage {
    /// Returns statistics with a count of zero.
    pub(super) fn new(header: &Header, line: &[u8]) -> Self {
        Self {
            logger: sample(header.logger),
            level: header.level,
            message: sample(header.message),
            line: sample(line),
            count: 0,
            bytes: 0,
            span: Interval::at(header.time),
            peak_per_minute: 0,
            minute_start: header.time,
            minute_count: 0,
        }
    }

    #[inline]
    pub(super) fn add(&mut self, time: LogTime, length: u64) {
        self.count += 1;
        self.bytes += length;
        self.span.include(time);
        if (time - self.minute_start).abs() >= MINUTE {
            self.minute_start = time;
            self.minute_count = 0;
        }
        self.minute_count += 1;
        self.peak_per_minute = self.peak_per_minute.max(self.minute_count);
    }

    /// Returns the first release of each Hadoop branch that no longer logs this message at INFO.
    pub fn quiet_since(&self) -> Option<&'static [&'static str]> {
        const RETRIES: &[&str] = &["2.10.1", "3.1.1", "3.2.0"];
        const PROPOSALS: &[&str] = &["3.2.4", "3.3.5", "3.4.0"];
        const MOVED_TO_DEBUG: [(&str, &[&str]); 7] = [
            ("Trying to fulfill reservation", RETRIES),
            ("Reserved container  application=", RETRIES),
            ("Skipping scheduling since node", &["2.10.2", "3.1.0"]),
            ("Reserved container=", PROPOSALS),
            ("Allocation proposal accepted", PROPOSALS),
            ("Failed to accept allocation proposal", PROPOSALS),
            ("not starting application", &["2.8.0"]),
        ];
        if self.level != Level::Info {
            return None;
        }
        let (_, releases) = MOVED_TO_DEBUG.iter().find(|(prefix, _)| self.message.starts_with(prefix))?;
        Some(releases)
    }
}
