//! Parses the formats of log4j's `%d` that include a date in which the day cannot be confused with the month.

use std::ops::Range;

use jiff::civil::{Date, date};
use memchr::memchr_iter;

use crate::time::{HOUR, LogTime, MINUTE, SECOND};

const MONTHS: [&[u8; 3]; 12] =
    [b"Jan", b"Feb", b"Mar", b"Apr", b"May", b"Jun", b"Jul", b"Aug", b"Sep", b"Oct", b"Nov", b"Dec"];

/// Reads `2020-08-10 21:12:27,435` or `20/08/10 21:12:27` at the start of the line. Returns the time, whether its
/// year has two digits, and the rest of the line.
#[inline]
pub fn numeric(line: &[u8]) -> Option<(LogTime, bool, &[u8])> {
    let (century, has_short_year, rest) = match *line {
        [a, b, _, _, b'-' | b'/' | b'.', ..] => (two_digits(a, b)?, false, &line[2..]),
        [_, _, b'/', ..] => (20, true, line),
        _ => return None,
    };
    let (&[y0, y1, _, m0, m1, b'-' | b'/' | b'.', d0, d1, b' ' | b'T' | b'_'], rest) = rest.split_first_chunk()? else {
        return None;
    };
    let midnight = midnight(century, two_digits(y0, y1)?, two_digits(m0, m1)?, two_digits(d0, d1)?)?;
    let (milliseconds, rest) = time_of_day(rest)?;
    Some((midnight + milliseconds, has_short_year, rest))
}

/// Returns the positions at which a time such as `21:12:27` starts.
pub fn time_positions(text: &[u8]) -> impl Iterator<Item = usize> {
    let starts = memchr_iter(b':', text).filter_map(|colon| colon.checked_sub(2));
    starts.filter(|&start| time_of_day(&text[start..]).is_some())
}

/// Returns each time that has a date, with its position in the text.
pub fn find_all(text: &[u8]) -> impl Iterator<Item = (LogTime, Range<usize>)> {
    time_positions(text).filter_map(|clock| {
        let (start, midnight) = date_before(&text[..clock])?;
        let (milliseconds, rest) = time_of_day(&text[clock..])?;
        Some((midnight + milliseconds, start..text.len() - rest.len()))
    })
}

/// Parses the date at the end of the text, which one separator follows. Returns its position and its midnight.
fn date_before(text: &[u8]) -> Option<(usize, LogTime)> {
    let text = text.strip_suffix(b", ").or_else(|| Some(text.split_last()?.1))?;
    let dated = |length: usize, [c0, c1, y0, y1]: [u8; 4], month: i8, [d0, d1]: [u8; 2]| {
        Some((text.len() - length, midnight(two_digits(c0, c1)?, two_digits(y0, y1)?, month, two_digits(d0, d1)?)?))
    };
    match *text {
        [.., c0, c1, y0, y1, b'-' | b'/' | b'.', m0, m1, b'-' | b'/' | b'.', d0, d1]
            if two_digits(c0, c1).is_some() =>
        {
            dated(10, [c0, c1, y0, y1], two_digits(m0, m1)?, [d0, d1])
        }
        [.., y0, y1, b'/', m0, m1, b'/', d0, d1] => dated(8, [b'2', b'0', y0, y1], two_digits(m0, m1)?, [d0, d1]),
        [.., d0, d1, b' ' | b'-' | b'/', m0, m1, m2, b' ' | b'-' | b'/', c0, c1, y0, y1] => {
            let month = MONTHS.iter().position(|name| **name == [m0, m1, m2])?;
            dated(11, [c0, c1, y0, y1], month as i8 + 1, [d0, d1])
        }
        [.., c0, c1, y0, y1, m0, m1, d0, d1] => dated(8, [c0, c1, y0, y1], two_digits(m0, m1)?, [d0, d1]),
        _ => None,
    }
}

#[inline(always)]
fn midnight(century: i8, year: i8, month: i8, day: i8) -> Option<LogTime> {
    let year = i16::from(century) * 100 + i16::from(year);
    if !(1970..3000).contains(&year) {
        return None;
    }
    Some(LogTime(Date::new(year, month, day).ok()?.duration_since(date(1970, 1, 1)).as_secs() * SECOND))
}

/// Returns the milliseconds since midnight, and the rest of the text.
#[inline(always)]
fn time_of_day(text: &[u8]) -> Option<(i64, &[u8])> {
    let (&[h0, h1, b':', m0, m1, b':', s0, s1], rest) = text.split_first_chunk()? else { return None };
    let hour = two_digits(h0, h1).filter(|&hour| hour < 24)?;
    let minute = two_digits(m0, m1).filter(|&minute| minute < 60)?;
    let second = two_digits(s0, s1).filter(|&second| second <= 60)?;
    let whole = i64::from(hour) * HOUR + i64::from(minute) * MINUTE + i64::from(second) * SECOND;
    let (fraction, rest) = match *rest {
        [b',' | b'.' | b':', a @ b'0'..=b'9', b @ b'0'..=b'9', c @ b'0'..=b'9', ..] => {
            (i64::from(a - b'0') * 100 + i64::from(b - b'0') * 10 + i64::from(c - b'0'), &rest[4..])
        }
        _ => (0, rest),
    };
    if rest.first() == Some(&b' ') {
        return Some((whole + fraction, rest));
    }
    // Microseconds or a UTC offset may follow.
    let extra = rest.iter().take_while(|byte| matches!(byte, b'0'..=b'9' | b'Z' | b'+' | b'-' | b':')).count();
    Some((whole + fraction, &rest[extra..]))
}

#[inline]
fn two_digits(tens: u8, ones: u8) -> Option<i8> {
    (tens.is_ascii_digit() && ones.is_ascii_digit()).then(|| ((tens - b'0') * 10 + (ones - b'0')) as i8)
}
