//! Splits a text into lines, and says what each line is. Line breaks that were lost in pasting are restored.

use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use yarn_model::Order;

use super::exception;
use super::header::{self, Header};
use super::marker::{self, Marker, QUOTED_OUTPUT};
use crate::text::Text;

pub const TRACEBACK: &str = "Traceback (most recent call last)";
pub const CAUSED_BY: &str = "Caused by: ";
const THREAD: &str = "Exception in thread \"";
const PYTHON_FILE: &str = "File \"";
const BETWEEN_TRACEBACKS: [&str; 2] = ["During handling of the above", "The above exception was"];
/// YARN and Spark continue their own message with these, after a container's output.
pub const AFTER_QUOTED_OUTPUT: [&str; 3] = ["For more detailed output", "Driver stacktrace", "Failing this attempt"];
/// The lines that `yarn logs` puts around each file.
#[rustfmt::skip]
const FRAMING: [&str; 10] = [
    "Container: container_", "LogAggregationType:", "LogType:", "LogLastModifiedTime:", "LogLength:", "LogContents:",
    "Log Upload Time:", "Log Contents:", "End of LogType", "*****",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LineKind {
    Log(Header),
    /// It starts with the name of an exception.
    Exception,
    /// The JVM reports an uncaught exception.
    ThreadException,
    JavaFrame,
    CausedBy,
    Traceback,
    PythonFrame,
    /// The sentence that joins two Python tracebacks.
    BetweenTracebacks,
    /// The end of one of a container's files follows.
    QuotedOutput,
    Framing,
    Plain,
}

pub struct Line<'a> {
    pub range: Range<usize>,
    /// The words of the line, each with a space after it.
    pub content: &'a str,
    pub kind: LineKind,
    pub is_indented: bool,
    pub markers: Vec<Marker>,
}

impl<'a> Line<'a> {
    /// Returns what a log entry has before its level. It is empty for other lines.
    pub fn time(&self) -> &'a str {
        match self.kind {
            LineKind::Log(header) => &self.content[..header.level_start],
            _ => "",
        }
    }

    /// Returns whether the line can be a message of its own. Other lines continue the message before them.
    pub fn is_sentence(&self) -> bool {
        let starts_with_word = self.content.starts_with(|c: char| c.is_alphanumeric() || c == '/');
        starts_with_word && !self.is_indented && self.content.trim_end().contains(' ')
    }
}

/// A place where a line starts, or started before the text was joined.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Break {
    Real {
        is_indented: bool,
    },
    Lost,
    /// It is a break only if it ends a Python traceback.
    BeforeExceptionName,
}

pub fn split(text: &Text) -> Vec<Line<'_>> {
    let real = text.line_starts.iter().map(|line| (line.position, Break::Real { is_indented: line.is_indented }));
    let mut breaks: Vec<(usize, Break)> = real.chain(lost_breaks(text)).collect();
    breaks.order();
    breaks.dedup_by_key(|(position, _)| *position);

    let mut starts: Vec<(usize, bool)> = Vec::new();
    for (position, kind) in breaks {
        let is_in_traceback = || starts.last().is_some_and(|&(start, _)| is_python_trace_line(&text.flat[start..]));
        if position < text.flat.len() && (kind != Break::BeforeExceptionName || is_in_traceback()) {
            starts.push((position, kind == Break::Real { is_indented: true }));
        }
    }

    let mut markers = marker::find_all(text).into_iter().peekable();
    let mut lines = Vec::with_capacity(starts.len());
    for (index, &(start, is_indented)) in starts.iter().enumerate() {
        let end = starts.get(index + 1).map_or(text.flat.len(), |&(next, _)| next);
        let content = &text.flat[start..end];
        let in_line = std::iter::from_fn(|| markers.next_if(|(position, _)| *position < end));
        let markers = in_line.map(|(_, marker)| marker).collect();
        lines.push(Line {
            range: start..end,
            content,
            kind: kind_of(content, &text.flat[start..]),
            is_indented,
            markers,
        });
    }
    lines
}

/// `rest` is the whole text from the start of the line, because a phrase may be wrapped onto the next line.
fn kind_of(line: &str, rest: &str) -> LineKind {
    let starts_with_any = |phrases: &[&str]| phrases.iter().any(|phrase| rest.starts_with(phrase));
    let is_after_colon = |line: &str| line.strip_prefix(": ").and_then(exception::leading_name).is_some();
    if is_java_frame(rest) || line.starts_with("... ") {
        LineKind::JavaFrame
    } else if let Some(header) = header::parse(line) {
        LineKind::Log(header)
    } else if rest.starts_with(CAUSED_BY) || is_after_colon(line) {
        LineKind::CausedBy
    } else if rest.starts_with(TRACEBACK) {
        LineKind::Traceback
    } else if is_python_frame(rest) {
        LineKind::PythonFrame
    } else if rest.starts_with(THREAD) {
        LineKind::ThreadException
    } else if rest.starts_with(QUOTED_OUTPUT) {
        LineKind::QuotedOutput
    } else if starts_with_any(&BETWEEN_TRACEBACKS) {
        LineKind::BetweenTracebacks
    } else if starts_with_any(&FRAMING) || rest == "End of " {
        LineKind::Framing
    } else if exception::leading_name(line).is_some_and(exception::is_exception_name) {
        LineKind::Exception
    } else {
        LineKind::Plain
    }
}

fn is_java_frame(rest: &str) -> bool {
    let Some(frame) = rest.strip_prefix("at ") else { return false };
    let word = frame.split(' ').next().unwrap_or_default();
    match word.split_once('(') {
        Some((method, _)) => method.contains('.'),
        None => exception::is_java_name(word) && word.matches('.').count() > 2,
    }
}

fn is_python_frame(rest: &str) -> bool {
    let after_path = rest.strip_prefix(PYTHON_FILE).and_then(|path| path.split_once('"'));
    after_path.is_some_and(|(_, after_path)| after_path.starts_with(", line "))
}

fn is_python_trace_line(rest: &str) -> bool {
    rest.starts_with(TRACEBACK) || is_python_frame(rest)
}

/// Returns the places where a line must have started, to judge by the words there.
fn lost_breaks(text: &Text) -> Vec<(usize, Break)> {
    const LEVELS: [&str; 4] = [" INFO ", " WARN", " ERROR ", " FATAL "];
    const NAME_ENDINGS: [&str; 2] = ["Error: ", "Exception: "];
    const CONTENTS: &str = "Contents: ";
    const FRAME: &str = " at ";
    const EXITED: &str = "]Container exited";
    static PHRASES: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let single = [TRACEBACK, CAUSED_BY, THREAD, PYTHON_FILE, QUOTED_OUTPUT, CONTENTS, FRAME, EXITED, "End of "];
        let phrases = [&single[..], &LEVELS, &NAME_ENDINGS, &BETWEEN_TRACEBACKS, &AFTER_QUOTED_OUTPUT].concat();
        let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostLongest).build(phrases);
        automaton.expect("a few short phrases fit in an automaton")
    });
    let flat = text.flat.as_str();
    let word_start = |position: usize| flat[..position].rfind(' ').map_or(0, |space| space + 1);
    let mut breaks = Vec::new();
    for found in PHRASES.find_iter(flat) {
        let start = found.start();
        let rest = &flat[start..];
        let phrase = &flat[found.range()];
        let position = match phrase {
            _ if NAME_ENDINGS.contains(&phrase) => {
                breaks.push((word_start(start), Break::BeforeExceptionName));
                None
            }
            _ if phrase == EXITED || LEVELS.contains(&phrase) => {
                let date = word_start(word_start(start).saturating_sub(1));
                starts_with_date(&flat[date..]).then_some(date)
            }
            CONTENTS => flat[..start].trim_end().ends_with("Log").then_some(found.end()),
            FRAME => is_java_frame(&rest[1..]).then_some(start + 1),
            PYTHON_FILE => is_python_frame(rest).then_some(start),
            "End of " => (rest == phrase || rest.starts_with("End of LogType")).then_some(start),
            QUOTED_OUTPUT => {
                let title_end = text.slice(start, start + 80).find(" : ");
                breaks.extend(title_end.map(|end| (start + end + " : ".len(), Break::Lost)));
                Some(start)
            }
            _ => (start == word_start(start)).then_some(start),
        };
        breaks.extend(position.map(|position| (position, Break::Lost)));
    }
    breaks
}

fn starts_with_date(rest: &str) -> bool {
    let word = rest.trim_start_matches('[').split(' ').next().unwrap_or_default();
    matches!(word.len(), 8 | 10) && word.split(['-', '/']).filter(|part| part.parse::<u16>().is_ok()).count() == 3
}
