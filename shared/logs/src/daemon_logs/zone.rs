//! The time zone of a log's times.

use std::time::SystemTime;

use jiff::Timestamp;
use jiff::tz::{AmbiguousOffset, Offset, TimeZone};
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::Value;
use yarn_client::{Daemon, DaemonRequest, Request, Source};
use yarn_rmlog::{HOUR, Header, LogTime, SECOND};

/// Where the time zone of a log comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ZoneBasis {
    /// It was given with `--tz`.
    Given,
    /// The daemon's JVM reported it.
    Daemon,
    /// It was inferred from lines that also give their time in UTC.
    Log,
    /// It is not known, so the time zone of this host is assumed.
    Host,
}

#[derive(Clone, Debug)]
pub struct Zone {
    pub rules: TimeZone,
    pub basis: ZoneBasis,
}

impl Zone {
    pub fn of_this_host() -> Self {
        Self { rules: TimeZone::try_system().unwrap_or(TimeZone::UTC), basis: ZoneBasis::Host }
    }

    /// Parses a name such as `Europe/Paris`, `+08:00`, or Java's `GMT+08:00`.
    pub fn parse(name: &str, basis: ZoneBasis) -> Option<Self> {
        let name = name.trim();
        let after_utc = ["Etc/UTC", "UTC", "utc", "GMT", "Z"].iter().find_map(|utc| name.strip_prefix(utc));
        let rules = match after_utc.unwrap_or(name) {
            "" if after_utc.is_some() => TimeZone::UTC,
            offset if offset.starts_with(['+', '-']) => TimeZone::fixed(parse_offset(offset)?),
            _ => TimeZone::get(name).ok()?,
        };
        Some(Self { rules, basis })
    }

    /// Asks a daemon for the zone of its JVM.
    pub fn of_daemon(source: &dyn Source, daemon: &Daemon) -> Option<Self> {
        Self::from_daemon_reply(&source.fetch(&Request::Daemon(DaemonRequest::TimeZone(daemon.clone()))).ok()?)
    }

    /// Reads the zone from the JVM's system properties, or from the name that a bundle stores in their place.
    pub(super) fn from_daemon_reply(reply: &[u8]) -> Option<Self> {
        let Ok(jmx) = serde_json::from_slice::<Value>(reply) else {
            return Self::parse(str::from_utf8(reply).ok()?, ZoneBasis::Daemon);
        };
        let properties = jmx["beans"][0]["SystemProperties"].as_array()?;
        let property = properties.iter().find(|property| property["key"] == "user.timezone")?;
        Self::parse(property["value"].as_str()?, ZoneBasis::Daemon)
    }

    /// Infers the zone from a part of the log, or else returns the zone of this host. If the host has the inferred
    /// offset, its rules are used, because they include daylight saving time.
    pub fn from_log_text(text: &[u8]) -> Self {
        let host = Self::of_this_host();
        let Some(offset) = yarn_rmlog::utc_offset(text).and_then(|seconds| Offset::from_seconds(seconds).ok()) else {
            return host;
        };
        let first = text.split(|&byte| byte == b'\n').find_map(Header::parse_alone);
        let agrees =
            first.is_some_and(|header| header.time - host.to_utc(header.time) == i64::from(offset.seconds()) * SECOND);
        let rules = if agrees { host.rules } else { TimeZone::fixed(offset) };
        Self { rules, basis: ZoneBasis::Log }
    }

    /// Returns a name that [`Self::parse`] accepts.
    pub fn name(&self) -> String {
        let now = || self.rules.to_offset(Timestamp::now());
        match (self.rules.iana_name(), self.rules.to_fixed_offset().unwrap_or_else(|_| now())) {
            (Some(name), _) if name != "Etc/UTC" => name.to_owned(),
            (_, Offset::UTC) => "UTC".to_owned(),
            (_, offset) => {
                let minutes = offset.seconds().abs() / 60;
                let sign = if offset.is_negative() { '-' } else { '+' };
                format!("{sign}{:02}:{:02}", minutes / 60, minutes % 60)
            }
        }
    }

    pub fn log_time(&self, time: SystemTime) -> LogTime {
        self.to_local(LogTime::from_utc(time))
    }

    /// In an hour that occurs twice, it returns the first occurrence.
    pub fn to_utc(&self, local: LogTime) -> LogTime {
        yarn_rmlog::to_utc(&self.rules, local)
    }

    pub fn to_local(&self, utc: LogTime) -> LogTime {
        yarn_rmlog::to_local(&self.rules, utc)
    }

    /// Moves the start of an interval out of the hour that is repeated when daylight saving time ends. Bisection does
    /// not work inside that hour.
    pub fn before_repeated_hour(&self, time: LogTime) -> LogTime {
        self.outside_repeated_hour(time, -1)
    }

    /// Does the same for the end of an interval.
    pub fn after_repeated_hour(&self, time: LogTime) -> LogTime {
        self.outside_repeated_hour(time, 1)
    }

    fn outside_repeated_hour(&self, time: LogTime, direction: i64) -> LogTime {
        let is_repeated = |time: &LogTime| {
            matches!(self.rules.to_ambiguous_timestamp(time.civil()).offset(), AmbiguousOffset::Fold { .. })
        };
        (0..3 * HOUR / SECOND)
            .map(|step| time + direction * step * SECOND)
            .find(|time| !is_repeated(time))
            .unwrap_or(time)
    }
}

/// Parses `+8`, `+0530` or `-03:30`.
fn parse_offset(text: &str) -> Option<Offset> {
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let digits = &text[1..];
    let (hours, minutes) = match digits.split_once(':') {
        Some(parts) => parts,
        None if digits.len() > 2 => digits.split_at_checked(digits.len() - 2)?,
        None => (digits, ""),
    };
    let hours: u8 = hours.parse().ok()?;
    let minutes: u8 = if minutes.is_empty() { 0 } else { minutes.parse().ok()? };
    if hours > 18 || minutes >= 60 {
        return None;
    }
    Offset::from_seconds(sign * (i32::from(hours) * 3600 + i32::from(minutes) * 60)).ok()
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn names_read_back() {
        for (text, name) in
            [("GMT+08:00", "+08:00"), ("+8", "+08:00"), ("-0330", "-03:30"), ("Etc/UTC", "UTC"), ("UTC+0", "UTC")]
        {
            assert_eq!(Zone::from_daemon_reply(text.as_bytes()).unwrap().name(), name);
            assert_eq!(Zone::parse(name, ZoneBasis::Given).unwrap().name(), name);
        }
        for text in ["", "+", "+99", "+8:75", "+é1", "Mars/Olympus"] {
            assert!(Zone::parse(text, ZoneBasis::Given).is_none(), "{text}");
        }
    }

    #[test]
    fn the_ends_of_an_interval_move_out_of_the_repeated_hour() {
        let zone = Zone { rules: TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap(), basis: ZoneBasis::Given };
        let at = |hour, minute, second| LogTime::from_civil(date(2026, 10, 25).at(hour, minute, second, 0));
        assert_eq!(zone.before_repeated_hour(at(2, 30, 0)), at(1, 59, 59));
        assert_eq!(zone.after_repeated_hour(at(2, 30, 0)), at(3, 0, 0));
        assert_eq!(zone.after_repeated_hour(at(4, 30, 0)), at(4, 30, 0));
    }
}
