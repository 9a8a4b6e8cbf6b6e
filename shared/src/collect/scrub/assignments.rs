//! Finds `password=VALUE` in all the ways that programs write it.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::secret_name::{HINTS, Secrecy, secrecy};

const LONGEST_NAME: usize = 200;
const LONGEST_VALUE: usize = 64 << 10;

static HINTED: LazyLock<AhoCorasick> =
    LazyLock::new(|| AhoCorasick::builder().ascii_case_insensitive(true).build(HINTS).expect("a few short words"));

/// How a value follows its name.
#[derive(Clone, Copy, PartialEq)]
enum Link {
    Assigned,
    /// A colon, which may as well be part of a sentence.
    Colon,
    /// The text of an XML element.
    Tag,
}

pub fn find(text: &[u8], found: &mut Vec<Range<usize>>) {
    let is_name = |byte: &&u8| byte.is_ascii_alphanumeric() || b"._-$".contains(byte);
    let mut done = 0;
    for hint in HINTED.find_iter(text) {
        if hint.start() < done {
            continue;
        }
        let start = hint.start() - text[..hint.start()].iter().rev().take(LONGEST_NAME).take_while(is_name).count();
        done = hint.end() + text[hint.end()..].iter().take_while(is_name).count();
        if let Some(value) = secret_after(text, start..done) {
            done = value.end;
            found.push(value);
        }
    }
}

fn secret_after(text: &[u8], place: Range<usize>) -> Option<Range<usize>> {
    let (before, after) = (&text[..place.start], &text[place.end..text.len().min(place.end + LONGEST_VALUE)]);
    let name = str::from_utf8(&text[place.clone()]).ok().filter(|name| name.len() <= 2 * LONGEST_NAME)?;
    let (link, rest) = link(before, name, after)?;
    let (quote, rest) = if link == Link::Tag { (None, rest) } else { opening_quote(rest) };
    let is_header = ["authorization", "cookie"].iter().any(|header| name.to_ascii_lowercase().ends_with(header));
    let secrecy = match secrecy(name.trim_start_matches('-')) {
        Secrecy::None => return None,
        // As in `$PWD:/opt/lib`.
        _ if link == Link::Colon && name.starts_with('$') => return None,
        _ if link == Link::Colon && is_class(name) => Secrecy::Possible,
        Secrecy::Likely if link == Link::Colon && !is_header && !name.contains(['.', '_']) => Secrecy::Possible,
        told => told,
    };
    let line = &rest[..memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len())];
    let starts_line = before.iter().rev().find(|byte| !b" \t".contains(byte)).is_none_or(|byte| *byte == b'\n');
    let is_spaced = after.starts_with(b" =") || after.starts_with(b": ");
    let length = match quote {
        _ if link == Link::Tag => memchr::memmem::find(rest, b"</").unwrap_or(line.len()),
        Some(quote) => quoted_length(line, quote),
        None if is_header && link == Link::Colon => header_length(line),
        None if starts_line && is_spaced && secrecy == Secrecy::Certain => line.len(),
        None => bare_length(line, before.last().copied()),
    };
    let start = place.end + (after.len() - rest.len());
    secrecy.covers(&rest[..length]).then_some(start..start + length)
}

/// As in `SecretManager$InvalidToken: token has expired`.
fn is_class(name: &str) -> bool {
    name.rsplit_once(['.', '$']).is_some_and(|(_, last)| {
        last.starts_with(|c: char| c.is_ascii_uppercase()) && last.contains(|c: char| c.is_ascii_lowercase())
    })
}

/// What joins the name to a value, and the text from the value on.
fn link<'a>(before: &[u8], name: &str, after: &'a [u8]) -> Option<(Link, &'a [u8])> {
    if let Some(rest) = after.trim_ascii_start().strip_prefix(b"</name>") {
        return Some((Link::Tag, rest.trim_ascii_start().strip_prefix(b"<value>")?));
    } else if before.ends_with(b"<") && after.starts_with(b">") {
        return Some((Link::Tag, &after[1..]));
    }
    let unquoted = past(after, &["\\", "\"", "'", "&quot;", "]"]);
    let was_quoted = unquoted.len() < after.len();
    let (rest, value) = (past(unquoted, &[" ", "\t"]), |rest| past(rest, &[" ", "\t"]));
    let listed = past(rest, &[",", " ", "\\", "\""]);
    match rest {
        [b'=', b'=', ..] | [b':', b':' | b'/', ..] => None,
        [b'=' | b'-', b'>', rest @ ..] => Some((Link::Assigned, value(rest))),
        // In `password= next=1` the value is empty.
        [b'=', tail @ ..] => Some((Link::Assigned, if rest.len() < unquoted.len() { value(tail) } else { tail })),
        [b'%', b'3', b'D' | b'd', rest @ ..] => Some((Link::Assigned, rest)),
        [b':', rest @ ..] => Some((if was_quoted { Link::Assigned } else { Link::Colon }, value(rest))),
        // {"name": "password", "value": "..."} and <property name="password" value="..."/>
        _ if was_quoted && listed.starts_with(b"value") => {
            Some((Link::Assigned, past(past(&listed[5..], &["\\", "\""]), &[":", "=", " "])))
        }
        // Spark and Python print pairs so.
        [b',', rest @ ..] if before.ends_with(b"(") || before.ends_with(b"('") => Some((Link::Assigned, value(rest))),
        // Spark passes each of a job's arguments behind --arg.
        _ if name.starts_with('-') && unquoted.starts_with(b" ") | unquoted.starts_with(b",") => {
            Some((Link::Assigned, past(rest, &[",", " ", "--arg "]))).filter(|(_, rest)| !rest.starts_with(b"-"))
        }
        [b'\'', ..] if name.eq_ignore_ascii_case("password") => Some((Link::Assigned, rest)),
        _ => None,
    }
}

fn past<'a>(mut text: &'a [u8], marks: &[&str]) -> &'a [u8] {
    while let Some(rest) = marks.iter().find_map(|mark| text.strip_prefix(mark.as_bytes())) {
        text = rest;
    }
    text
}

/// What closes the quote that the text opens, and the text within.
pub fn opening_quote(text: &[u8]) -> (Option<&'static str>, &[u8]) {
    let quotes = ["'\\''", "\\\\\\\"", "\\\"", "\\'", "\"", "'", "&quot;", "&#39;"];
    let opened = quotes.into_iter().find_map(|quote| Some((Some(quote), text.strip_prefix(quote.as_bytes())?)));
    opened.unwrap_or((None, text))
}

pub fn quoted_length(line: &[u8], quote: &str) -> usize {
    let is_escaped = |at: usize| line[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 1;
    // A shell writes a quote within quotes as '\''.
    let is_spliced = |at: usize| quote == "'" && (line[at..].starts_with(b"'\\''") || line[..at].ends_with(b"'\\'"));
    memchr::memmem::find_iter(line, quote).find(|&at| !is_escaped(at) && !is_spliced(at)).unwrap_or(line.len())
}

/// A cookie may hold quotes; one that follows no `=` and ends a word closes the text around the header.
fn header_length(line: &[u8]) -> usize {
    let ends = |at: &usize| {
        line[*at] == b'\'' || (line[*at] == b'"' && !line[..*at].contains(&b'"') && !line[..*at].ends_with(b"="))
    };
    (0..line.len()).find(ends).unwrap_or(line.len())
}

/// `lead` is the byte before the name, which tells a URL's parameter from a word.
pub fn bare_length(line: &[u8], lead: Option<u8>) -> usize {
    if line.starts_with(b"{") && lead == Some(b';') {
        return memchr::memchr(b'}', line).map_or(line.len(), |end| end + 1);
    }
    let ends = |at: &usize| match line[*at] {
        b' ' | b'\t' | b'\r' | b'\n' => true,
        b'"' | b'\'' => !line.get(at + 1).is_some_and(u8::is_ascii_alphanumeric),
        b'<' => line.get(at + 1) == Some(&b'/'),
        b'&' => matches!(lead, Some(b'?' | b'&')),
        b';' => lead == Some(b';'),
        _ => false,
    };
    let word = &line[..(0..line.len()).find(ends).unwrap_or(line.len())];
    if word.starts_with(super::REDACTED.as_bytes()) || (word.starts_with(b"${") && word.ends_with(b"}")) {
        return word.iter().position(|byte| b"]}".contains(byte)).map_or(word.len(), |end| end + 1);
    }
    word.len() - word.iter().rev().take_while(|byte| b",;)]}\\".contains(byte)).count()
}
