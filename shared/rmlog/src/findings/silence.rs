//! Finds gaps in a log. An idle ResourceManager logs nothing either, so a gap counts only during steady work.

use super::finding::{Finding, FindingId, Findings};
use crate::event::{Event, EventKind, sample};
use crate::layout::Header;
use crate::time::{HOUR, Interval, LogTime, MINUTE, SECOND};

const MIN_GAP: i64 = 2 * MINUTE;
/// The time that `recent_seconds` covers.
const WINDOW: i64 = u64::BITS as i64 * SECOND;
/// Logging is steady if this many seconds of the window have an entry.
const MIN_ACTIVE_SECONDS: u32 = 32;

#[derive(Default)]
pub struct Silences {
    latest: Option<LogTime>,
    /// One bit for each second up to `latest`. It is set if that second has an entry.
    recent_seconds: u64,
    /// A gap after steady logging. It becomes a finding if the logging after it is steady too.
    candidate: Option<Event>,
    /// The longest gap, whether it is a finding or not.
    pub longest: Option<Interval>,
    findings: Findings,
}

impl Silences {
    /// Call this between two files, where a gap may only mean that a file is missing.
    pub fn interrupt(&mut self) {
        self.latest = None;
        self.recent_seconds = 0;
        self.candidate = None;
    }

    #[inline]
    pub fn add(&mut self, header: &Header, line: &[u8], has_running_containers: bool) {
        let time = header.time;
        let latest = self.latest.unwrap_or(time);
        let seconds_passed = time.0 / SECOND - latest.0 / SECOND;
        if seconds_passed > 0 {
            self.check_gap(latest, header, line, has_running_containers);
            let shift = seconds_passed.try_into().unwrap_or(u32::MAX);
            self.recent_seconds = self.recent_seconds.checked_shl(shift).unwrap_or(0) | 1;
        }
        self.latest = Some(latest.max(time));
    }

    fn check_gap(&mut self, latest: LogTime, header: &Header, line: &[u8], has_running_containers: bool) {
        let time = header.time;
        let is_steady = self.recent_seconds.count_ones() >= MIN_ACTIVE_SECONDS;
        if let Some(candidate) = self.candidate.take() {
            if is_steady {
                self.findings.add(FindingId::Silence, candidate.time - candidate.amount, &candidate).certain = false;
            } else if time - candidate.time <= WINDOW {
                self.candidate = Some(candidate);
            }
        }

        let gap = time - latest;
        // The zone may be a fixed offset, which may end in half an hour.
        let is_daylight_saving_change = (HOUR..HOUR + MINUTE).contains(&gap) && time.0 % (HOUR / 2) < MINUTE;
        if gap < MIN_GAP || is_daylight_saving_change || header.message.starts_with(b"STARTUP_MSG") {
            return;
        }
        if self.longest.is_none_or(|longest| gap > longest.milliseconds()) {
            self.longest = Some(Interval { first: latest, last: time });
        }
        self.candidate = None;
        if is_steady && has_running_containers {
            let line = Some(sample(line));
            self.candidate = Some(Event { amount: gap, line, ..Event::new(time, EventKind::JvmPause) });
        }
    }

    pub fn finish(self) -> Vec<Finding> {
        self.findings.0
    }
}
