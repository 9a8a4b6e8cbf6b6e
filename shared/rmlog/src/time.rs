//! The times of a log's entries.

use std::ops::{Add, Sub};
use std::time::SystemTime;

use jiff::civil::{DateTime, date};
use jiff::{SignedDuration, Timestamp};

pub const SECOND: i64 = 1000;
pub const MINUTE: i64 = 60 * SECOND;
pub const HOUR: i64 = 60 * MINUTE;

const EPOCH: DateTime = date(1970, 1, 1).at(0, 0, 0, 0);

/// Milliseconds since 1970-01-01 00:00. A parsed line has the daemon's local time. Everything that an analysis
/// returns is in UTC.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogTime(pub i64);

impl LogTime {
    pub fn from_civil(time: DateTime) -> Self {
        Self(time.duration_since(EPOCH).as_millis() as i64)
    }

    pub fn from_utc(time: SystemTime) -> Self {
        Self(Timestamp::try_from(time).unwrap_or(Timestamp::MAX).as_millisecond())
    }

    pub fn civil(self) -> DateTime {
        EPOCH.saturating_add(SignedDuration::from_millis(self.0))
    }
}

impl Add<i64> for LogTime {
    type Output = Self;

    fn add(self, milliseconds: i64) -> Self {
        Self(self.0 + milliseconds)
    }
}

impl Sub<i64> for LogTime {
    type Output = Self;

    fn sub(self, milliseconds: i64) -> Self {
        Self(self.0 - milliseconds)
    }
}

impl Sub for LogTime {
    type Output = i64;

    fn sub(self, earlier: Self) -> i64 {
        self.0 - earlier.0
    }
}

/// The time from one entry to another.
#[derive(Clone, Copy, Debug, Default)]
pub struct Interval {
    pub first: LogTime,
    pub last: LogTime,
}

impl Interval {
    pub fn at(time: LogTime) -> Self {
        Self { first: time, last: time }
    }

    /// Widens the interval so that it contains `time`.
    #[inline]
    pub fn include(&mut self, time: LogTime) {
        self.first = self.first.min(time);
        self.last = self.last.max(time);
    }

    pub fn milliseconds(self) -> i64 {
        self.last - self.first
    }
}
