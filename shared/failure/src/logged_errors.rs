//! Finds every error in a part of a log, and gives equal errors the same signature.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::AhoCorasick;

use super::parse::exception::Exception;
use super::parse::{Entry, Level, entries};
use super::text::{Origin, Text};

/// An entry without any of these words is no error, so most parts of a log need no parsing.
const ERROR_WORDS: [&str; 8] = ["Exception", "Error", "ERROR", "FATAL", "SEVERE", "CRITICAL", "Traceback", "\tat "];
const MAX_SIGNATURE_WORDS: usize = 30;

pub struct LoggedError {
    /// The whole entry, with its stack trace.
    pub range: Range<usize>,
    /// A position in the line that says what went wrong: that of the innermost exception, or else the first.
    pub message_position: usize,
    /// The class of the innermost exception.
    pub exception: Option<String>,
    /// It is the same for errors that differ only in their numbers, their data, or the exceptions that wrap them.
    pub signature: String,
}

pub fn may_contain_error(log: &[u8]) -> bool {
    static WORDS: LazyLock<AhoCorasick> = LazyLock::new(|| AhoCorasick::new(ERROR_WORDS).expect("a few short words"));
    WORDS.is_match(log)
}

/// Returns the entries at the level ERROR or above, and those with a stack trace. Positions are in `log`.
pub fn find_errors(log: &str) -> Vec<LoggedError> {
    let text = Text::from_unescaped(Origin::default(), log.to_owned());
    entries(&text).iter().filter(|entry| is_error(entry)).map(describe).collect()
}

fn is_error(entry: &Entry) -> bool {
    let starts_with_exception = entry
        .exceptions
        .first()
        .is_some_and(|first| first.position == entry.range.start || entry.headline.starts_with("Exception in thread"));
    // A thread dump has frames and no exception.
    let has_trace = entry.traceback.is_some() || (!entry.java_frames.is_empty() && !entry.exceptions.is_empty());
    entry.level >= Some(Level::Error) || has_trace || starts_with_exception
}

fn describe(entry: &Entry) -> LoggedError {
    let text = entry.text;
    let exception = entry.root_exception().or(entry.exceptions.last());
    let signature = match exception {
        Some(exception) => {
            let place = place_of(entry, exception);
            let message = mask(exception.message, !place.is_empty());
            format!("{} {place} {message}", exception.name)
        }
        None => mask(entry.headline, false),
    };
    // Each word of the flat text is followed by one space, which may stand for several line breaks.
    let end = text.position_in_lines(entry.range.end - 1);
    LoggedError {
        range: text.position_in_lines(entry.range.start)..end,
        message_position: text.position_in_lines(exception.map_or(entry.range.start, |exception| exception.position)),
        exception: exception.map(|exception| exception.name.to_owned()),
        signature,
    }
}

/// Returns the frame in which an exception was thrown, or nothing if there is no trace.
fn place_of<'a>(entry: &Entry<'a>, exception: &Exception) -> &'a str {
    if !exception.is_python {
        let frame = entry.java_frames.iter().find(|frame| frame.start > exception.position);
        // A proxy or a generated class has another number in each JVM, so only the file and the line count.
        let frame = frame.map_or("", |frame| entry.text.slice(frame.start, frame.end));
        return frame.split(['(', ')']).nth(1).unwrap_or_default();
    }
    // Python's innermost frame comes last. Its directory is the container's own.
    let frames = entry.text.slice(entry.range.start, exception.position);
    let Some((_, frame)) = frames.rsplit_once("File \"") else { return "" };
    let frame = frame.split(", in ").next().unwrap_or(frame);
    frame.rsplit('/').next().unwrap_or(frame)
}

/// Replaces each word that has a digit, such as an ID or an address, and optionally each quoted value.
fn mask(message: &str, masks_quoted: bool) -> String {
    let mut unquoted = String::new();
    for (index, part) in message.split(['\'', '"']).enumerate() {
        unquoted += if masks_quoted && index % 2 == 1 { "#" } else { part };
    }
    let words = unquoted.split_whitespace().take(MAX_SIGNATURE_WORDS);
    words.map(|word| if word.contains(|c: char| c.is_ascii_digit()) { "#" } else { word }).collect::<Vec<_>>().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn trace(task: u32, value: &str, line: u32) -> String {
        format!(
            "26/12/29 07:46:{task} ERROR Executor: Exception in task {task}.0 in stage 1.0\n\
             java.lang.RuntimeException: cannot read the row\n\tat etl.Job.run(Job.java:9)\n\
             Caused by: java.lang.NumberFormatException: For input string: \"{value}\"\n\
             \tat etl.Job.parse(Job.java:{line})\n\t... 3 more\n"
        )
    }

    #[test]
    fn the_same_trace_has_one_signature_and_another_place_has_its_own() {
        let info = "26/12/29 07:46:00 INFO Executor: no Exception so far\n";
        let dump = "\"main\" #1 prio=5\n\tat etl.Job.main(Job.java:3)\n";
        let log = [info, &trace(10, "a", 40), info, dump, &trace(11, "b", 40), &trace(12, "a", 41)].concat();
        let errors = find_errors(&log);
        let [first, same, other] = &errors[..] else { panic!("{} errors", errors.len()) };
        assert!(first.signature == same.signature && first.signature != other.signature);
        assert_eq!(&log[first.range.clone()], trace(10, "a", 40).trim_end());
        assert!(log[first.message_position..].starts_with("java.lang.NumberFormatException"));
    }
}
