//! Parses a header in any layout.

use super::header::Header;
use super::{custom, standard, timestamp};
use crate::loggers::is_resource_manager;
use crate::time::LogTime;

/// Returns the time of any program's log line. If the line starts with the time, it needs no level.
pub fn time_of_line(line: &[u8]) -> Option<LogTime> {
    match timestamp::numeric(line.strip_prefix(b"[").unwrap_or(line)) {
        Some((time, ..)) => Some(time),
        None => Header::parse(line).filter(|header| !header.is_prefixed).map(|header| header.time),
    }
}

impl<'a> Header<'a> {
    #[inline]
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        standard::parse(line).or_else(|| custom::parse(line))
    }

    /// Parses a line without knowing the lines around it. This is stricter than [`Self::parse`], because a time in the
    /// middle of the line may be part of a message.
    pub fn parse_alone(line: &'a [u8]) -> Option<Self> {
        Self::parse(line).filter(|header| !header.is_prefixed || is_resource_manager(header.logger))
    }
}
