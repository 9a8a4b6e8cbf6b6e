//! Infers a log's time zone from the lines that also give their time in milliseconds since the epoch.

use std::collections::BTreeMap;

use memchr::memmem;

use super::layout::Header;
use super::time::{HOUR, MINUTE, SECOND};

/// The UTC offset of every time zone is a multiple of this.
const STEP: i64 = 15 * MINUTE;
/// How long after the time that it gives a line may be written.
const MAX_DELAY: i64 = 10 * SECOND;
const EPOCH_MILLIS_DIGITS: usize = 13;

/// Returns the log's offset in seconds east of UTC, if most of these lines agree on it.
///
/// Not all of them do: after a restart, the summaries of old applications are logged again.
pub fn utc_offset(text: &[u8]) -> Option<i32> {
    let mut votes = BTreeMap::<i64, usize>::new();
    let mut samples = 0;
    for label in [&b",finishTime="[..], b"launchTime: "] {
        for position in memmem::find_iter(text, label) {
            let line_start = memchr::memrchr(b'\n', &text[..position]).map_or(0, |end| end + 1);
            let Some(header) = Header::parse_alone(&text[line_start..position]) else { continue };
            let Some(utc_time) = epoch_millis(&text[position + label.len()..]) else { continue };
            // One second is added because a layout without milliseconds rounds down.
            let ahead = header.time.0 + SECOND - utc_time;
            samples += 1;
            if ahead.rem_euclid(STEP) <= MAX_DELAY && (-12 * HOUR..=14 * HOUR + MAX_DELAY).contains(&ahead) {
                *votes.entry(ahead.div_euclid(STEP) * STEP).or_default() += 1;
            }
        }
    }
    let (offset, _) = votes.into_iter().find(|(_, count)| count * 2 > samples)?;
    Some((offset / SECOND) as i32)
}

fn epoch_millis(text: &[u8]) -> Option<i64> {
    str::from_utf8(text.get(..EPOCH_MILLIS_DIGITS)?).ok()?.parse().ok()
}
