//! Reads the times in replies.

/// The start of the year 10000. Later times cannot be written in RFC 3339.
const MAX_TIME_MS: u64 = 253_402_300_800_000;

/// Returns None for 0 and -1, which Hadoop sends if the event has not happened or the caller may not see it.
pub fn optional_time(millis: i64) -> Option<u64> {
    u64::try_from(millis).ok().filter(|millis| (1..MAX_TIME_MS).contains(millis))
}
