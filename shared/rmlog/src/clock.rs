//! Converts a log's local times to UTC, so that durations are right across a change of daylight saving time.

use std::ops::Range;

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};

use super::time::{HOUR, LogTime, MINUTE, SECOND};

/// Clocks change only at multiples of this.
const CHANGE_STEP: i64 = 15 * MINUTE;
/// Entries that follow each other are taken to be this close, in either direction, unless the clock has changed.
const MAX_DISTANCE: i64 = 2 * MINUTE;

/// Returns the UTC time of a local time. In an hour that occurs twice, it is that of the first occurrence.
pub fn to_utc(zone: &TimeZone, local: LogTime) -> LogTime {
    local - offsets(zone, local).0
}

pub fn to_local(zone: &TimeZone, utc: LogTime) -> LogTime {
    utc + milliseconds(zone.to_offset(Timestamp::from_millisecond(utc.0).unwrap_or_default()))
}

/// Returns the offsets of the first and of the second occurrence of a local time. They are equal for most times.
fn offsets(zone: &TimeZone, local: LogTime) -> (i64, i64) {
    let (first, second) = match zone.to_ambiguous_timestamp(local.civil()).offset() {
        AmbiguousOffset::Unambiguous { offset } | AmbiguousOffset::Gap { before: offset, .. } => (offset, offset),
        AmbiguousOffset::Fold { before, after } => (before, after),
    };
    (milliseconds(first), milliseconds(second))
}

fn milliseconds(offset: Offset) -> i64 {
    i64::from(offset.seconds()) * SECOND
}

/// Returns the UTC time of the first of a log's local times. In an hour that occurs twice, the later times show which
/// occurrence it is: only the first is followed by a step back.
pub fn start_in_utc(zone: &TimeZone, mut times: impl Iterator<Item = LogTime>) -> Option<LogTime> {
    let start = times.next()?;
    let (first, second) = offsets(zone, start);
    let mut latest = start;
    let mut steps_back = |time: LogTime| {
        latest = latest.max(time);
        latest - time > MAX_DISTANCE
    };
    let is_first =
        first == second || times.take_while(|&time| offsets(zone, time) == (first, second)).any(&mut steps_back);
    Some(start - if is_first { first } else { second })
}

/// Converts the times of a log's entries, in the order of the log.
pub struct Clock {
    zone: TimeZone,
    /// The local times for which `offsets` holds.
    known: Range<i64>,
    offsets: (i64, i64),
    previous: Option<LogTime>,
    /// The UTC time of an entry that is an hour from the next one, which suggests that the zone is wrong.
    pub jump: Option<LogTime>,
}

impl Default for Clock {
    fn default() -> Self {
        Self::new(TimeZone::UTC)
    }
}

impl Clock {
    pub fn new(zone: TimeZone) -> Self {
        Self { zone, known: 0..0, offsets: (0, 0), previous: None, jump: None }
    }

    /// Returns the zone. It has become a fixed offset if the log has shown that the given zone's changes do not apply.
    pub fn zone(&self) -> &TimeZone {
        &self.zone
    }

    /// Takes the UTC time of the first entry of the next file.
    pub fn start_file(&mut self, first: Option<LogTime>) {
        self.previous = first.or(self.previous);
    }

    /// Returns the UTC time of the next entry.
    #[inline]
    pub fn next_entry(&mut self, local: LogTime) -> LogTime {
        if !self.known.contains(&local.0) {
            self.enter_period_of(local);
        }
        let utc = self.nearest_occurrence(local);
        self.previous = Some(utc);
        utc
    }

    /// A time in the repeated hour is its second occurrence unless the log is known to be in the first.
    #[inline]
    fn nearest_occurrence(&self, local: LogTime) -> LogTime {
        let first = local - self.offsets.0;
        if self.previous.is_none_or(|previous| previous - first > MAX_DISTANCE) {
            local - self.offsets.1
        } else {
            first
        }
    }

    #[cold]
    fn enter_period_of(&mut self, local: LogTime) {
        let start = local.0 - local.0.rem_euclid(CHANGE_STEP);
        self.known = start..start + CHANGE_STEP;
        if let AmbiguousOffset::Gap { before, .. } = self.zone.to_ambiguous_timestamp(local.civil()).offset() {
            // A clock in this zone would have skipped that time.
            self.zone = TimeZone::fixed(before);
        }
        self.offsets = offsets(&self.zone, local);
        if let Some(previous) = self.previous
            && local.0.rem_euclid(HOUR) < MAX_DISTANCE
            && ((self.nearest_occurrence(local) - previous).abs() - HOUR).abs() < MAX_DISTANCE
        {
            self.jump = Some(previous);
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    /// The clocks of central Europe went forward at the first of these times, and back at the second.
    const CHANGES: [&str; 2] = ["2026-03-29T01:00:00Z", "2026-10-25T01:00:00Z"];

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn every_entry_gets_its_utc_time_back_and_a_wrong_zone_is_noticed(
            change in 0..2_usize, steps in prop::collection::vec(-2 * SECOND..100 * SECOND, 400),
        ) {
            let zone = TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
            let (mut clock, mut wrong_clock) = (Clock::new(zone.clone()), Clock::default());
            let mut utc = LogTime(CHANGES[change].parse::<Timestamp>().unwrap().as_millisecond() - 2 * HOUR);
            for step in steps {
                utc = utc + step;
                prop_assert_eq!(clock.next_entry(to_local(&zone, utc)), utc);
                wrong_clock.next_entry(to_local(&zone, utc));
            }
            prop_assert_eq!((clock.jump, wrong_clock.jump.is_some()), (None, true));
        }
    }
}
