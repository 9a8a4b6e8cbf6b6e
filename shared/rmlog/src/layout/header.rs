//! The fields of an entry's first line.

use crate::time::LogTime;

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
    Custom,
}

#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub time: LogTime,
    pub level: Level,
    pub layout: Layout,
    /// This is empty if the layout has no logger.
    pub logger: &'a [u8],
    /// This may begin with fields that look like any text, such as a thread's name. `MessageFinder` removes them.
    pub message: &'a [u8],
    /// Whether something comes before the time and the level: another field, or a prefix from `grep` or the journal.
    pub is_prefixed: bool,
}

pub fn is_word_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'.' | b'_' | b'$')
}

/// Returns whether the word looks like `a.Name` or `TwoWords`. A single word without a package could be any text.
pub fn is_class_name(word: &[u8]) -> bool {
    let start = memchr::memrchr(b'.', word).map_or(0, |dot| dot + 1);
    let [b'A'..=b'Z', rest @ ..] = &word[start..] else { return false };
    let is_qualified = word[0].is_ascii_alphabetic() && start > 0;
    let is_camel_case = start == 0 && rest.iter().any(u8::is_ascii_uppercase);
    (is_qualified || is_camel_case)
        && rest.iter().any(u8::is_ascii_lowercase)
        && word.iter().all(|&byte| is_word_byte(byte))
}

/// Returns the level that the text starts with, and the rest of the text.
#[inline]
pub fn split_level(text: &[u8]) -> Option<(Level, &[u8])> {
    Some(match text {
        [b'I', b'N', b'F', b'O', rest @ ..] => (Level::Info, rest),
        [b'D', b'E', b'B', b'U', b'G', rest @ ..] => (Level::Debug, rest),
        [b'W', b'A', b'R', b'N', rest @ ..] => (Level::Warn, rest),
        [b'E', b'R', b'R', b'O', b'R', rest @ ..] => (Level::Error, rest),
        [b'F', b'A', b'T', b'A', b'L', rest @ ..] => (Level::Fatal, rest),
        [b'T', b'R', b'A', b'C', b'E', rest @ ..] => (Level::Trace, rest),
        _ => return None,
    })
}
