//! Formats the times, counts and lists of the report.

use std::fmt::Display;
use std::time::Duration;

use yarn_logs::daemon_logs::Zone;
use yarn_output::units;
use yarn_output::units::Size;
use yarn_rmlog::{ActivationLimit, Bound, CappedList, ContainerSize, Interval, LogTime, MINUTE, SECOND};

/// Formats UTC times as one log writes them.
pub struct TimeFormat {
    zone: Zone,
    /// Whether the whole log is within one day, so that its times need no date.
    is_one_day: bool,
}

impl TimeFormat {
    pub fn new(zone: Zone, span: Option<Interval>) -> Self {
        let date = |time| zone.to_local(time).civil().date();
        Self { is_one_day: span.is_some_and(|span| date(span.first) == date(span.last)), zone }
    }

    pub fn short(&self, time: LogTime) -> String {
        if self.is_one_day { self.zone.to_local(time).civil().strftime("%T").to_string() } else { self.long(time) }
    }

    pub fn bound(&self, bound: Bound) -> String {
        with_date(bound.local(&self.zone.rules))
    }

    pub fn long(&self, time: LogTime) -> String {
        with_date(self.zone.to_local(time))
    }

    /// Returns "at 12:00:01", or "from 12:00:01 to 12:00:09".
    pub fn interval(&self, first: LogTime, last: LogTime) -> String {
        let first = self.short(first);
        let last = self.short(last);
        if first == last { format!("at {first}") } else { format!("from {first} to {last}") }
    }

    pub fn exact(&self, time: LogTime) -> String {
        rfc_3339(time, &self.zone)
    }
}

/// Formats a local time as `--since` accepts it.
pub fn with_date(time: LogTime) -> String {
    time.civil().strftime("%F %T").to_string()
}

/// Formats a time in the log's own zone, so that its digits can be searched for in the log.
pub fn rfc_3339(time: LogTime, zone: &Zone) -> String {
    let local = zone.to_local(time);
    let civil = local.civil();
    let offset_minutes = (local - time) / MINUTE;
    let sign = if offset_minutes < 0 { '-' } else { '+' };
    match offset_minutes.abs() {
        0 => format!("{civil:.3}Z"),
        minutes => format!("{civil:.3}{sign}{:02}:{:02}", minutes / 60, minutes % 60),
    }
}

pub fn duration(milliseconds: i64) -> String {
    match milliseconds {
        ..SECOND => format!("{milliseconds}ms"),
        SECOND..MINUTE => format!("{}s", units::decimal((milliseconds / 100) as f64 / 10.0)),
        _ => units::age(Duration::from_millis(milliseconds as u64)),
    }
}

pub fn with_commas(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", with_commas(number / 1000), number % 1000),
    }
}

/// Returns "1 container", or "1,200 containers".
pub fn counted(number: u64, noun: &str) -> String {
    units::counted(with_commas(number), noun)
}

/// Returns "once", or "3 times".
pub fn how_often(count: u64) -> String {
    if count == 1 { "once".to_owned() } else { counted(count, "time") }
}

pub fn percent(part: u64, whole: u64) -> String {
    format!("{:.0}%", fraction(part, whole) * 100.0)
}

/// Returns `part / whole`, rounded to three decimals.
pub fn fraction(part: u64, whole: u64) -> f64 {
    (part as f64 / whole.max(1) as f64 * 1000.0).round() / 1000.0
}

pub fn to_size(size: ContainerSize) -> Size {
    Size { memory_mb: size.memory_mb.into(), vcores: size.vcores.into(), resources: Default::default() }
}

pub fn limit_text(limit: ActivationLimit) -> &'static str {
    match limit {
        ActivationLimit::QueueAmLimit => "the queue's AM limit",
        ActivationLimit::UserAmLimit => "the user's AM limit",
        ActivationLimit::EitherAmLimit => "the queue's or the user's AM limit",
        ActivationLimit::QueueMaxRunning => "the queue's limit on running applications",
        ActivationLimit::UserMaxRunning => "the user's limit on running applications",
        ActivationLimit::NoNodes => "a cluster without nodes",
    }
}

pub fn to_strings<T: ToString>(list: &CappedList<T>) -> Vec<String> {
    list.items.iter().map(ToString::to_string).collect()
}

/// Returns "a", "a and b", or "a, b and 7 more".
pub fn short_list<T: ToString>(list: &CappedList<T>) -> String {
    match &to_strings(list)[..] {
        [first, second, ..] if list.has_more => format!("{first}, {second} and many more"),
        [first, second, rest @ ..] if rest.len() > 1 => format!("{first}, {second} and {} more", rest.len()),
        names => join_with_and(names),
    }
}

/// Returns "a, b and c".
pub fn join_with_and<S: AsRef<str>>(parts: &[S]) -> String {
    let parts: Vec<_> = parts.iter().map(AsRef::as_ref).collect();
    match &parts[..] {
        [first @ .., last] if !first.is_empty() => format!("{} and {last}", first.join(", ")),
        parts => parts.concat(),
    }
}

/// Returns the only item, or the number of items if there are several.
pub fn name_or_count<T: ToString>(list: &CappedList<T>, noun: &str) -> Option<String> {
    match &list.items[..] {
        [] => None,
        [only] => Some(only.to_string()),
        all if list.has_more => Some(format!("over {}", units::counted(all.len(), noun))),
        all => Some(units::counted(all.len(), noun)),
    }
}

/// Returns `prefix` followed by the value, or an empty string if there is no value.
pub fn prefixed(prefix: &str, value: Option<impl Display>) -> String {
    value.map(|value| format!("{prefix}{value}")).unwrap_or_default()
}

pub fn truncated(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.trim_end().to_owned(),
    }
}
