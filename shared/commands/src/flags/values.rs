//! Parsers for flag values. Their errors follow clap's "invalid value 'X' for '--flag':".

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use jiff::civil::Time;

/// YARN keeps memory and vcores in 32 bits on the wire.
const LARGEST: i64 = i32::MAX as i64;

#[derive(Clone, Debug)]
pub struct Size {
    pub mb: i64,
    text: String,
}

impl Size {
    /// Warns of a number that is too small for any JVM, because its unit was probably forgotten.
    pub fn warning(&self, flag: &str) -> Option<String> {
        let is_unit_missing = (1..=128).contains(&self.mb) && !self.text.ends_with(char::is_alphabetic);
        is_unit_missing.then(|| format!("{flag} {0} is {1} MB; did you mean {0}g?", self.text, self.mb))
    }
}

/// Units are binary, and a fraction of a MB is rounded up.
pub fn size(text: &str) -> Result<Size, String> {
    let text = text.trim();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(text.len()));
    let unit_mb = match unit.trim().to_ascii_lowercase().as_str() {
        "k" | "kb" | "ki" | "kib" => Some(1.0 / 1024.0),
        "" | "m" | "mb" | "mi" | "mib" => Some(1.0),
        "g" | "gb" | "gi" | "gib" => Some(1024.0),
        "t" | "tb" | "ti" | "tib" => Some(1024.0 * 1024.0),
        _ => None,
    };
    match (number.parse::<f64>(), unit_mb) {
        (Ok(number), Some(unit_mb)) if number * unit_mb <= LARGEST as f64 => {
            Ok(Size { mb: (number * unit_mb).ceil() as i64, text: text.to_owned() })
        }
        (Ok(_), Some(_)) => Err("that is more memory than YARN can express; check the unit".into()),
        _ if text.starts_with('-') => Err("a size cannot be negative; write it like 8g, 1.5g or 8192m".into()),
        _ => Err("not a size; write it like 8g, 1.5g or 8192m".into()),
    }
}

pub fn container_size(text: &str) -> Result<Size, String> {
    size(text).and_then(|size| if size.mb > 0 { Ok(size) } else { Err("a container needs some memory; try 1g".into()) })
}

fn whole_number(text: &str, least: i64, most: i64) -> Result<i64, String> {
    match text.trim().parse::<i128>() {
        Ok(number) if number < least.into() => Err(format!("it must be {least} or more")),
        Ok(number) if number > most.into() => Err(format!("it must be at most {most}")),
        Ok(number) => Ok(number as i64),
        Err(_) => Err("not a whole number; write it like 10".into()),
    }
}

pub fn count(text: &str) -> Result<u64, String> {
    whole_number(text, 0, LARGEST).map(|count| count as u64)
}

pub fn vcores(text: &str) -> Result<i64, String> {
    whole_number(text, 1, LARGEST)
}

pub fn resource(text: &str) -> Result<(String, i64), String> {
    let (name, value) = text.split_once('=').ok_or("write it as NAME=N, like yarn.io/gpu=1")?;
    match name.trim() {
        "" => Err("the name is missing; write it like yarn.io/gpu=1".into()),
        "memory" | "memory-mb" => Err("use --mem for memory".into()),
        "vcores" => Err("use --vcores for vcores".into()),
        name => Ok((name.to_owned(), whole_number(value, 0, yarn_model::UNLIMITED)?)),
    }
}

/// An empty name is nearly always an unset shell variable.
pub fn name(text: &str) -> Result<String, String> {
    match text.trim() {
        "" => Err("it is empty; give a name, or leave the flag out".into()),
        name => Ok(name.to_owned()),
    }
}

pub fn duration(text: &str) -> Result<Duration, String> {
    match humantime::parse_duration(text) {
        Ok(duration) if duration.is_zero() => Err("it must be longer than zero; try 30s".into()),
        Ok(duration) => Ok(duration.min(Duration::from_secs(365 * 24 * 3600))),
        Err(error) => Err(format!("{error}; write it like 30s or 2m")),
    }
}

/// The value of `--since` or `--until`: a duration before now, or a time with or without a zone.
#[derive(Clone, Debug)]
pub enum Moment {
    Ago(Duration),
    Exact(jiff::Timestamp),
    Local(jiff::civil::DateTime),
    /// A time of today or of an earlier day.
    OnDay {
        days_ago: i64,
        time: Time,
    },
    /// The last time that the clock showed this.
    TimeOfDay(Time),
}

impl Moment {
    pub fn at(&self, now: SystemTime, zone: &jiff::tz::TimeZone) -> SystemTime {
        let exact = |time: jiff::Timestamp| UNIX_EPOCH + Duration::from_millis(time.as_millisecond().max(0) as u64);
        let on_day = |days_ago: i64, time: Time| {
            let today = zone.to_datetime(jiff::Timestamp::try_from(now).ok()?).date();
            let day = today.checked_sub(jiff::Span::new().days(days_ago)).ok()?;
            zone.to_timestamp(day.to_datetime(time)).ok().map(exact)
        };
        match self {
            Self::OnDay { days_ago, time } => on_day(*days_ago, *time).unwrap_or(now),
            Self::TimeOfDay(time) => on_day(0, *time).filter(|today| *today <= now).or(on_day(1, *time)).unwrap_or(now),
            Self::Ago(duration) => now.checked_sub(*duration).unwrap_or(UNIX_EPOCH).max(UNIX_EPOCH),
            Self::Exact(time) => exact(*time),
            Self::Local(time) => zone.to_timestamp(*time).map_or(now, exact),
        }
    }
}

pub fn moment(text: &str) -> Result<Moment, String> {
    let text = text.trim();
    let ago = humantime::parse_duration(text).map(Moment::Ago).ok();
    ago.or_else(|| day_and_time(text))
        .or_else(|| text.parse().map(Moment::Exact).ok())
        .or_else(|| text.parse().ok().filter(|time: &jiff::civil::DateTime| time.year() < 9999).map(Moment::Local))
        .ok_or_else(|| {
            "write a duration like 6h, or a time like yesterday, 22:00, '2026-03-01 14:30' or 2026-03-01T14:30:00Z"
                .into()
        })
}

/// Reads `today`, `yesterday`, `22:00`, or a day with a time such as `yesterday 22:00`.
fn day_and_time(text: &str) -> Option<Moment> {
    let time_of_day = |text: &str| Time::strptime("%H:%M:%S", text).or_else(|_| Time::strptime("%H:%M", text)).ok();
    let (day, time) = text.split_once(' ').unwrap_or((text, "00:00"));
    match ["today", "yesterday"].iter().position(|word| day.eq_ignore_ascii_case(word)) {
        Some(days_ago) => Some(Moment::OnDay { days_ago: days_ago as i64, time: time_of_day(time.trim())? }),
        None => time_of_day(text).map(Moment::TimeOfDay),
    }
}

pub fn check_interval<T: PartialOrd>(since: Option<T>, until: Option<T>) -> yarn_error::Result<()> {
    if since.zip(until).is_some_and(|(since, until)| since > until) {
        return Err(yarn_error::Error::new("--since is later than the end of the interval")
            .help("a duration counts back from now, so write --since 6h --until 1h"));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_documented_way_to_write_a_size() {
        for text in ["8g", "8G", "8GB", "8GiB", "8192m", "8192", " 8 gb ", "8388608k"] {
            assert_eq!(size(text).unwrap().mb, 8192, "{text}");
        }
        assert_eq!(size("1.5g").unwrap().mb, 1536);
        assert_eq!(size("0.1g").unwrap().mb, 103);
        for text in ["", "g", "8x", "-1g", "1,5g", "1e3", "1.2.3g", "inf", "9999999t", "８g"] {
            assert!(size(text).is_err(), "{text}");
        }
    }

    #[test]
    fn days_and_times_of_day_are_local_and_in_the_past() {
        // The clocks went forward in the night before.
        let zone = jiff::tz::TimeZone::posix("CET-1CEST,M3.5.0,M10.5.0/3").unwrap();
        let now = humantime::parse_rfc3339("2026-03-29T06:00:00Z").unwrap();
        for (text, expected) in [
            ("today", "2026-03-28T23:00:00Z"),
            ("Yesterday", "2026-03-27T23:00:00Z"),
            ("22:00", "2026-03-28T21:00:00Z"),
            ("7:30", "2026-03-29T05:30:00Z"),
            ("08:00:01", "2026-03-28T07:00:01Z"),
            ("yesterday 06:00", "2026-03-28T05:00:00Z"),
        ] {
            assert_eq!(humantime::format_rfc3339(moment(text).unwrap().at(now, &zone)).to_string(), expected, "{text}");
        }
        for text in ["tomorrow", "24:30", "22", "today noon"] {
            assert!(moment(text).is_err(), "{text}");
        }
    }

    #[test]
    fn only_a_small_bare_number_is_suspect() {
        let suspect = |text| size(text).unwrap().warning("--mem").is_some();
        assert!(suspect("8") && suspect("1.5") && suspect("128"));
        assert!(!suspect("8m") && !suspect("512") && !suspect("0"));
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn units_agree(gigabytes in 0..100_000_i64) {
            let mb = |text: String| size(&text).unwrap().mb;
            prop_assert_eq!(mb(format!("{gigabytes}g")), gigabytes * 1024);
            prop_assert_eq!(mb(format!("{}", gigabytes * 1024)), gigabytes * 1024);
        }

        #[test]
        fn any_text_is_a_size_in_range_or_an_error(text in "[0-9. -]{0,12}\\PC{0,3}") {
            prop_assert!(size(&text).map_or(true, |size| (0..=LARGEST).contains(&size.mb)));
        }
    }
}
