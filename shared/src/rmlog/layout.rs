//! The first line of an entry, in each of the log4j layouts that distributions ship.

use jiff::civil::{Date, date};
use memchr::{memchr, memchr_iter, memchr2, memmem};

use super::wall::{HOUR, MINUTE, SECOND, Wall};

/// No file name that `grep` puts before a line is longer.
const LONGEST_PREFIX: usize = 400;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Level {
    Trace,
    Debug,
    Info,
    Warn,
    Error,
    Fatal,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    /// `2020-08-10 21:12:27,435 INFO org.a.B: text`, as Apache and Cloudera write it.
    Apache,
    /// `20/08/10 21:12:27 INFO a.B: text`
    Console,
    /// `2020-08-10 21:12:27,435 INFO  a.B (B.java:run(12)) - text`
    Ambari,
    /// `2020-08-10 21:12:27,435 INFO org.a.B (thread): text`, or with `[thread]` before the logger.
    Threaded,
}

#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub time: Wall,
    pub level: Level,
    pub layout: Layout,
    pub logger: &'a [u8],
    pub message: &'a [u8],
}

impl<'a> Header<'a> {
    pub fn parse(line: &'a [u8]) -> Option<Self> {
        let (time, is_short, rest) = stamp(line)?;
        let (level, rest) = level(rest.trim_ascii_start())?;
        let (mut rest, mut layout) = (rest.trim_ascii_start(), if is_short { Layout::Console } else { Layout::Apache });
        if rest.first() == Some(&b'[') {
            (rest, layout) = (after(rest, b"] ")?, Layout::Threaded);
        }
        let (logger, rest) = rest.split_at(memchr2(b':', b' ', rest)?);
        let message = match rest {
            [b':', message @ ..] | [b' ', b'-', message @ ..] => message.strip_prefix(b" ").unwrap_or(message),
            [b' ', b'(', rest @ ..] => {
                let message;
                (message, layout) = memchr_iter(b')', rest).find_map(|end| match &rest[end + 1..] {
                    [b':', b' ', message @ ..] => Some((message, Layout::Threaded)),
                    [b' ', b'-', b' ', message @ ..] => Some((message, Layout::Ambari)),
                    _ => None,
                })?;
                message
            }
            _ => return None,
        };
        Some(Self { time, level, layout, logger, message })
    }

    /// Behind what `grep`, the journal or a container runtime puts before each line.
    pub fn parse_prefixed(line: &'a [u8]) -> Option<Self> {
        let ends = line.iter().take(LONGEST_PREFIX).enumerate().filter(|(_, byte)| b":- \t".contains(byte));
        ends.into_iter().find_map(|(end, _)| Self::parse(&line[end + 1..]))
    }
}

fn after<'a>(text: &'a [u8], mark: &[u8]) -> Option<&'a [u8]> {
    memmem::find(text, mark).map(|start| &text[start + mark.len()..])
}

fn two(tens: u8, ones: u8) -> Option<i8> {
    (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| ((tens - b'0') * 10 + (ones - b'0')) as i8)
}

/// The time, whether its year has two digits, and the rest of the line.
fn stamp(line: &[u8]) -> Option<(Wall, bool, &[u8])> {
    let (century, is_short, rest) = match *line {
        [a, b, _, _, b'-' | b'/', ..] => (two(a, b)?, false, &line[2..]),
        [_, _, b'/', ..] => (20, true, line),
        _ => return None,
    };
    let (&[y0, y1, _, m0, m1, b'-' | b'/', d0, d1, b' ' | b'T'], rest) = rest.split_first_chunk()? else { return None };
    let (&[h0, h1, b':', n0, n1, b':', s0, s1], rest) = rest.split_first_chunk()? else { return None };
    let day = Date::new(i16::from(century) * 100 + i16::from(two(y0, y1)?), two(m0, m1)?, two(d0, d1)?).ok()?;
    let (hour, minute, second) = (two(h0, h1)?, two(n0, n1)?, two(s0, s1)?);
    if hour > 23 || minute > 59 || second > 60 || !(1970..3000).contains(&day.year()) {
        return None;
    }
    let (milliseconds, rest) = match *rest {
        [b',' | b'.', a, b, c, ..] => (i64::from(two(a, b)?) * 10 + i64::from(two(b'0', c)?), &rest[4..]),
        _ => (0, rest),
    };
    let midnight = Wall(day.duration_since(date(1970, 1, 1)).as_secs() * SECOND);
    let time = midnight + (i64::from(hour) * HOUR + i64::from(minute) * MINUTE + i64::from(second) * SECOND);
    // Finer digits or an offset may follow.
    let rest = if rest.first() == Some(&b' ') { rest } else { &rest[memchr(b' ', rest).filter(|&end| end < 13)?..] };
    Some((time + milliseconds, is_short, rest))
}

fn level(text: &[u8]) -> Option<(Level, &[u8])> {
    Some(match text {
        [b'I', b'N', b'F', b'O', b' ', rest @ ..] => (Level::Info, rest),
        [b'D', b'E', b'B', b'U', b'G', b' ', rest @ ..] => (Level::Debug, rest),
        [b'W', b'A', b'R', b'N', b' ', rest @ ..] => (Level::Warn, rest),
        [b'E', b'R', b'R', b'O', b'R', b' ', rest @ ..] => (Level::Error, rest),
        [b'F', b'A', b'T', b'A', b'L', b' ', rest @ ..] => (Level::Fatal, rest),
        [b'T', b'R', b'A', b'C', b'E', b' ', rest @ ..] => (Level::Trace, rest),
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(256))]

        #[test]
        fn every_layout_gives_the_same_time_and_message(seconds in 946_684_800..4_000_000_000_i64, text in "[ -~]{0,30}") {
            let time = Wall(seconds * SECOND);
            let [long, short] = ["%F %T,000", "%y/%m/%d %T"].map(|form| time.civil().strftime(form).to_string());
            let short = if time.civil().year() < 2069 { short } else { long.clone() };
            for line in [
                format!("{long} WARN org.a.B: {text}"),
                format!("{short} WARN a.B: {text}"),
                format!("{long} WARN  a.B (B.java:run(12)) - {text}"),
                format!("{long} WARN org.a.B (Monitor (x):Event Processor): {text}"),
                format!("{long} WARN [IPC handler 3] org.a.B: {text}"),
            ] {
                let prefixed = format!("logs/rm-1.log.2020-01-01:17:{line}");
                for header in [Header::parse(line.as_bytes()), Header::parse_prefixed(prefixed.as_bytes())] {
                    let header = header.unwrap();
                    prop_assert_eq!((header.time, header.level, header.message), (time, Level::Warn, text.as_bytes()));
                    prop_assert!(header.logger.ends_with(b"a.B"));
                }
            }
        }

        #[test]
        fn a_damaged_line_is_an_entry_of_a_real_day_or_none(place in 0..44_usize, byte: u8, length in 0..60_usize) {
            let mut line = b"2020-02-28 21:12:27,435 INFO a.B (B.java:run(12)) - text".to_vec();
            line[place] = byte;
            line.truncate(length);
            prop_assert!(Header::parse(&line).is_none_or(|header| (1970..3000).contains(&header.time.civil().year())));
        }
    }
}
