//! Removes the prefix that another program put before each line of a job's output, as Airflow, Livy and `grep -n` do.
//!
//! Such a prefix often has its own log level, which would turn every line of a stack trace into a log entry.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use yarn_model::Order;

use crate::parse::marker;
use crate::pattern_search;
use crate::unescape::LINE_BREAKS;

const MAX_PREFIX_LENGTH: usize = 400;
const MAX_TEMPLATES: usize = 32;
const MAX_TITLE_LINES: usize = 3;
/// The endings of the templates of Livy's and Airflow's prefixes. One line is enough to recognise these.
const KNOWN_ENDINGS: [&str; 5] = [
    "LineBufferedStream: stdout:",
    "LineBufferedStream: stderr:",
    "LineBufferedStream:",
    "{spark_submit.py:0} INFO -",
    "{subprocess.py:0} INFO -",
];
const LOG_LEVELS: [&str; 6] = ["INFO", "WARN", "ERROR", "FATAL", "DEBUG", "TRACE"];

/// A text in which each number is replaced with `0` and each run of blanks with one space.
///
/// Prefixes that differ only in times or line numbers have the same template.
type Template = Vec<u8>;

/// One byte of a template.
struct Token {
    byte: u8,
    /// Where the text that it replaces ends in the line.
    end: usize,
}

/// Removes the prefixes from all parts of one input. It keeps every line break, so line numbers do not change.
pub fn remove(texts: &mut [String]) {
    let templates = forwarded_line_templates(texts);
    strip(texts, &templates);
    let common = (0..=MAX_TITLE_LINES).find_map(|title_lines| common_template(texts, title_lines));
    strip(texts, common.as_slice());
}

/// Returns the tokens of a line, without its indentation.
fn tokens(line: &str) -> impl Iterator<Item = Token> {
    let normalize = |byte: u8| match byte {
        b'0'..=b'9' => b'0',
        b'\t' => b' ',
        other => other,
    };
    let is_same_run = move |a: &u8, b: &u8| normalize(*a) == normalize(*b) && matches!(normalize(*a), b'0' | b' ');
    let mut end = 0;
    let all = line.as_bytes().chunk_by(is_same_run).map(move |run| {
        end += run.len();
        Token { byte: normalize(run[0]), end }
    });
    all.skip_while(|token| token.byte == b' ')
}

fn template_of(text: &str) -> Template {
    tokens(text.trim_end()).map(|token| token.byte).collect()
}

/// Returns the length of the line's prefix, if the line starts with this template.
fn prefix_length(line: &str, template: &[u8]) -> Option<usize> {
    let mut tokens = tokens(line);
    let mut length = None;
    for &expected in template {
        let token = tokens.next()?;
        if token.byte != expected {
            return None;
        }
        length = Some(token.end);
    }
    length.filter(|&length| line.is_char_boundary(length))
}

/// Returns the part of a line that can be a prefix.
fn line_start(line: &str) -> &str {
    &line[..line.floor_char_boundary(MAX_PREFIX_LENGTH)]
}

/// Removes the first template that matches from each line.
fn strip(texts: &mut [String], templates: &[Template]) {
    if templates.is_empty() {
        return;
    }
    let length_in = |line: &str| templates.iter().find_map(|template| prefix_length(line, template)).unwrap_or(0);
    for text in texts {
        *text = text.split_inclusive(LINE_BREAKS).map(|line| &line[length_in(line)..]).collect();
    }
}

/// Returns the templates of the text before stack frames and log entries, longest first.
///
/// Frames and entries start their lines, unless another program has forwarded them.
fn forwarded_line_templates(texts: &[String]) -> Vec<Template> {
    let mut counts = BTreeMap::<Template, usize>::new();
    for line in texts.iter().flat_map(|text| text.split(LINE_BREAKS)) {
        if let Some(start) = stack_frame_start(line).or_else(|| log_entry_start(line_start(line)))
            && !contains_evidence(&line[..start])
        {
            *counts.entry(template_of(&line[..start])).or_default() += 1;
        }
        if let Some(template) = known_template(line_start(line)) {
            *counts.entry(template).or_default() += 2;
        }
    }
    // A single line may be a message that quotes another message.
    counts.retain(|template, count| !template.is_empty() && *count > 1);
    let mut templates: Vec<Template> = counts.keys().cloned().collect();
    templates.order_by_key(|template| Reverse(counts[template]));
    templates.truncate(MAX_TEMPLATES);
    templates.order_by_key(|template| Reverse(template.len()));
    templates
}

/// Returns the template of the line's prefix, if it is Livy's or Airflow's.
fn known_template(line: &str) -> Option<Template> {
    if !line.contains("LineBufferedStream:") && !line.contains("} INFO -") {
        return None;
    }
    let mut template = template_of(line);
    let end_of = |ending: &&str| Some(memchr::memmem::find(&template, ending.as_bytes())? + ending.len());
    let end = KNOWN_ENDINGS.iter().find_map(end_of)?;
    template.truncate(end);
    let prefix = &line[..prefix_length(line, &template)?];
    if contains_evidence(prefix) { None } else { Some(template) }
}

/// Returns where a Java or Python stack frame starts, if the line has exactly one.
fn stack_frame_start(line: &str) -> Option<usize> {
    let is_java_frame = |&position: &usize| {
        let starts_word = !line[..position].ends_with(char::is_alphabetic);
        let method = line[position + "at ".len()..].split_once('(').map(|(method, _)| method);
        starts_word && method.is_some_and(|method| method.contains('.') && !method.contains(' '))
    };
    let mut candidates = line_start(line).match_indices("at ").map(|(position, _)| position);
    if let Some(position) = candidates.find(is_java_frame) {
        let more_frames_follow = line[position..].contains(" at ") || line[position..].contains("\tat ");
        return if more_frames_follow { None } else { Some(position) };
    }
    let position = line_start(line).find("File \"")?;
    let python_frames = line[position..].matches("\", line ").count();
    (python_frames == 1).then_some(position)
}

/// Returns where the last log entry in the line starts. An entry starts with a date, a time and a level.
fn log_entry_start(line: &str) -> Option<usize> {
    memchr::memrchr_iter(b':', line.as_bytes()).find_map(|colon| {
        let time_start = colon.checked_sub(2)?;
        if !has_format(line, time_start, "00:00:00") {
            return None;
        }
        let date_start = ["0000-00-00 ", "00/00/00 "].into_iter().find_map(|format| {
            let start = time_start.checked_sub(format.len())?;
            has_format(line, start, format).then_some(start)
        })?;
        let (_, after_time) = line[time_start..].split_once(' ')?;
        let level_and_message = after_time.trim_start_matches([' ', '[']);
        let has_level = LOG_LEVELS.iter().any(|level| level_and_message.starts_with(level));
        has_level.then(|| line[..date_start].trim_end_matches('[').len())
    })
}

/// Returns whether the line matches `format` at `start`. In the format, `0` matches any digit.
fn has_format(line: &str, start: usize, format: &str) -> bool {
    let Some(part) = line.as_bytes().get(start..start + format.len()) else { return false };
    let mut pairs = part.iter().zip(format.bytes());
    pairs.all(|(&byte, expected)| if expected == b'0' { byte.is_ascii_digit() } else { byte == expected })
}

/// Returns the template that all lines below a title start with. It ends with a word and contains no evidence.
fn common_template(texts: &[String], title_lines: usize) -> Option<Template> {
    let is_one_line = texts.iter().flat_map(|text| text.trim().lines()).nth(1).is_none();
    let line_breaks: &[char] = if is_one_line { &LINE_BREAKS } else { &['\n', '\r'] };
    // If there are several texts, each may start and end in the middle of a line.
    let all_lines = || {
        let texts = texts.iter().map(|text| if texts.len() > 1 { whole_lines(text) } else { text });
        texts.flat_map(|text| text.split(line_breaks)).map(line_start).filter(|line| !line.trim().is_empty())
    };
    let is_title = |line: &str| evidence_start(line).is_none() && !LOG_LEVELS.iter().any(|level| line.contains(level));
    if !all_lines().take(title_lines).all(is_title) {
        return None;
    }

    let lines = || all_lines().skip(title_lines);
    let first = template_of(lines().next()?);
    let mut length = first.len();
    for line in lines() {
        length = tokens(line).zip(&first[..length]).take_while(|(token, expected)| token.byte == **expected).count();
        if length == 0 {
            return None;
        }
    }
    let is_one_repeated_message = lines().all(|line| template_of(line) == first);
    if is_one_repeated_message {
        return None;
    }
    for line in lines() {
        if let Some(evidence) = evidence_start(line) {
            length = length.min(tokens(&line[..evidence]).count());
        }
    }
    // An empty line may have lost the space after its prefix.
    let is_word_end = |&end: &usize| {
        b" :|]>".contains(&first[end - 1])
            || lines().all(|line| tokens(line).nth(end).is_none_or(|next| next.byte == b' '))
    };
    let end = (1..=length).rev().find(is_word_end)?;
    Some(first[..end].trim_ascii_end().to_vec())
}

/// Removes the first and the last line, which may be incomplete.
fn whole_lines(text: &str) -> &str {
    let rest = text.split_once('\n').map_or("", |(_, rest)| rest);
    rest.rsplit_once('\n').map_or("", |(whole_lines, _)| whole_lines)
}

fn contains_evidence(prefix: &str) -> bool {
    !prefix.trim().is_empty() && evidence_start(prefix).is_some()
}

/// Returns the start of the first word that can affect a verdict.
fn evidence_start(line: &str) -> Option<usize> {
    static PHRASES: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let phrases = marker::all().map(|marker| marker.phrase).chain(pattern_search::literals());
        let phrases = phrases.chain(["Exception", "Error", "Traceback", ".py\", line "]);
        let automaton = AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(phrases);
        automaton.expect("a few hundred short phrases fit in an automaton")
    });
    let phrase_start = PHRASES.find(line)?.start();
    let separator = line[..phrase_start].rfind([' ', '\t', ':', '|', ']']);
    Some(separator.map_or(0, |separator| separator + 1))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn without_prefix(text: &str) -> String {
        let mut texts = [text.to_owned()];
        remove(&mut texts);
        texts[0].lines().map(str::trim).collect::<Vec<_>>().join("\n")
    }

    #[test]
    fn only_the_forwarded_lines_lose_their_prefix() {
        let text = "9:59 INFO Runner: start\n9:59 INFO Pipe: \tat a.B.c(B.java:1)\n10:00 INFO Pipe: \tat a.B.d(B.java:2)\n\
                    10:00 INFO Pipe: end";
        assert_eq!(without_prefix(text), "9:59 INFO Runner: start\nat a.B.c(B.java:1)\nat a.B.d(B.java:2)\nend");
    }

    #[test]
    fn a_prefix_is_found_below_a_title() {
        assert_eq!(without_prefix("Hi,\n\nsee:\n9 INFO job - one\n10 INFO job - two"), "Hi,\n\nsee:\none\ntwo");
    }

    #[test]
    fn the_programs_own_text_is_not_removed() {
        for text in [
            "26/12/25 17:25:23 INFO Client: one\n26/12/25 17:25:24 INFO Client: two\nand more",
            "26/12/25 17:25:23 INFO Client: try 1\n26/12/25 17:25:24 INFO Client: try 2",
            "Container killed on request. Exit code is 143\nContainer exited with a non-zero exit code 143",
            "java.io.IOException: no at a.B.c(B.java:1)\njava.io.IOException: no at a.B.d(B.java:2)",
        ] {
            assert_eq!(without_prefix(text), text);
        }
    }
}
