//! Parses a layout that a site has configured itself, whose fields may be in any order.

use std::ops::Range;

use super::header::{Header, Layout, Level, is_class_name, is_word_byte, split_level};
use super::{standard, timestamp};
use crate::loggers::is_resource_manager;

/// The maximum number of bytes before the message, including a file name that `grep` puts before the line.
const MAX_HEADER_LENGTH: usize = 600;
const SEPARATORS: &[u8] = b" \t:-|,;>])";

pub fn parse(line: &[u8]) -> Option<Header<'_>> {
    // A JSON layout escapes the message, and does not put it last.
    if line.starts_with(b"{\"") {
        return None;
    }
    let head = &line[..line.len().min(MAX_HEADER_LENGTH)];
    let (level, level_range) = find_level(head)?;
    // A container runtime puts a time of its own before the log's.
    let before_level = timestamp::find_all(&head[..level_range.start]).last();
    let (time, time_range) = before_level.or_else(|| timestamp::find_all(head).next())?;
    let start = time_range.start.min(level_range.start);
    let end = time_range.end.max(level_range.end);
    let is_prefixed = !matches!(line[..start], [] | [b'[']);

    if let Some(header) = standard::parse(&line[start..]) {
        return Some(Header { is_prefixed, ..header });
    }
    let (logger_after, message) = split_fields(&line[end..]);
    // A thread may also be named like a class, so take the word that is more likely to be the logger.
    let logger_before = words(&line[..end]).filter_map(class_of).max_by_key(|class| logger_likelihood(class));
    let loggers = [logger_before, logger_after].into_iter().flatten();
    let logger = loggers.max_by_key(|class| logger_likelihood(class)).unwrap_or_default();
    Some(Header { time, level, layout: Layout::Custom, logger, message, is_prefixed })
}

/// Ranks a class name: one with a package is more likely the logger, and then one of the ResourceManager.
fn logger_likelihood(logger: &[u8]) -> (bool, bool) {
    (logger.contains(&b'.'), is_resource_manager(logger))
}

/// The parts of a header that occur in a line which could not be parsed as one.
pub struct HeaderParts {
    pub has_level: bool,
    pub has_time: bool,
    /// Whether the line names a class of the ResourceManager, other than in a stack trace.
    pub has_rm_logger: bool,
}

impl HeaderParts {
    pub fn of(line: &[u8]) -> Self {
        let head = &line[..line.len().min(MAX_HEADER_LENGTH)];
        let has_level = find_level(head).is_some();
        let has_time = timestamp::time_positions(head).next().is_some();
        let is_rm_class =
            |word: &[u8]| is_resource_manager(word) && is_class_name(word) && !word.ends_with(b"Exception");
        // A stack frame has a time and a class too, if each line is prefixed with a time.
        let is_frame = || line.ends_with(b")") && memchr::memmem::find(head, b"at ").is_some();
        let has_rm_logger = (has_level || (has_time && !is_frame())) && words(head).any(is_rm_class);
        Self { has_level, has_time, has_rm_logger }
    }
}

fn find_level(text: &[u8]) -> Option<(Level, Range<usize>)> {
    let mut starts = (0..text.len()).filter(|&start| matches!(text[start], b'I' | b'D' | b'W' | b'E' | b'F' | b'T'));
    starts.find_map(|start| {
        let (level, rest) = split_level(&text[start..])?;
        let before = &text[..start];
        let starts_field =
            before.last().is_none_or(|byte| b" \t[(<|,;:-]\"".contains(byte)) || before.ends_with(b"level=");
        let ends_field = rest.first().is_none_or(|byte| b" \t])>|,;:-[\"".contains(byte));
        // The diagnostics of a killed container include its command line, with options such as -Dlog.level=INFO.
        let is_property = before.ends_with(b".level=");
        (starts_field && ends_field && !is_property).then_some((level, start..text.len() - rest.len()))
    })
}

/// Splits what follows the time and the level into the logger and the message.
fn split_fields(fields: &[u8]) -> (Option<&[u8]>, &[u8]) {
    let mut logger = None;
    let mut rest = trim_separators(fields);
    loop {
        if let Some(length) = bracketed_length(rest) {
            let inner = rest[1..length - 1].trim_ascii();
            if is_class_name(inner) && logger.is_none_or(|known: &[u8]| !known.contains(&b'.')) {
                logger = Some(inner);
            }
            rest = trim_separators(&rest[length..]);
            continue;
        }
        let (word, after) = rest.split_at(rest.iter().take_while(|&&byte| is_word_byte(byte)).count());
        let is_field = ends_field(after);
        let is_number = !word.is_empty() && word.iter().all(u8::is_ascii_digit);
        let has_logger = logger.is_some_and(|known| known.contains(&b'.'));
        match class_of(word) {
            Some(class) if !has_logger && (is_field || class.contains(&b'.')) => logger = Some(class),
            _ if is_number && is_field => {}
            _ if has_logger => return (logger, rest),
            _ => match later_logger(rest) {
                Some(start) => {
                    rest = &rest[start..];
                    continue;
                }
                None => return (logger, rest),
            },
        }
        rest = trim_separators(after);
    }
}

/// Returns the position of a Hadoop logger that follows a field without brackets, such as a thread's name.
fn later_logger(fields: &[u8]) -> Option<usize> {
    const MAX_FIELD_LENGTH: usize = 120;
    let is_logger = |word: &&[u8]| {
        let is_hadoop_class = word.starts_with(b"org.apache.hadoop.") || is_resource_manager(word);
        is_hadoop_class && word.contains(&b'.') && is_class_name(word) && !word.ends_with(b"Exception")
    };
    let found = words(&fields[..fields.len().min(MAX_HEADER_LENGTH)]).find(is_logger)?;
    let start = found.as_ptr().addr() - fields.as_ptr().addr();
    let is_in_message = memchr::memmem::find(&fields[..start], b": ").is_some();
    ((1..=MAX_FIELD_LENGTH).contains(&start) && !is_in_message).then_some(start)
}

/// Returns whether the text starts with a field separator. A space alone is not enough.
fn ends_field(after: &[u8]) -> bool {
    matches!(after.trim_ascii_start(), [b':' | b'|' | b'[' | b'(', ..] | [b'-', b' ', ..] | [b'-'])
}

fn trim_separators(text: &[u8]) -> &[u8] {
    &text[text.iter().take_while(|byte| SEPARATORS.contains(byte)).count()..]
}

/// Returns the length of the `[...]` or `(...)` that the text starts with. A thread's name may have nested brackets.
fn bracketed_length(text: &[u8]) -> Option<usize> {
    let (open, close) = match text.first()? {
        b'[' => (b'[', b']'),
        b'(' => (b'(', b')'),
        _ => return None,
    };
    let mut depth = 0;
    let end = text.iter().take(MAX_HEADER_LENGTH).position(|&byte| {
        depth += i32::from(byte == open) - i32::from(byte == close);
        depth == 0
    });
    end.map(|end| end + 1)
}

fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    text.split(|&byte| !is_word_byte(byte))
}

/// Returns the class in `a.B` or in `a.B.method`.
fn class_of(word: &[u8]) -> Option<&[u8]> {
    let without_method = || Some(&word[..memchr::memrchr(b'.', word)?]);
    if is_class_name(word) { Some(word) } else { without_method().filter(|class| is_class_name(class)) }
}
