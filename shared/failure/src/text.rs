//! Diagnostics or a part of a log, prepared for searching and quoting.

use std::ops::Range;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{ContainerId, Order};
use yarn_redact::Redactor;
use yarn_redact::find_secrets;

use super::unescape::{ESCAPED_BREAK, LINE_BREAKS, unescape};

/// A quote shows at most this many bytes before the evidence.
const QUOTE_BEFORE: usize = 140;
/// A quote shows at most this many bytes from the start of the evidence.
const QUOTE_AFTER: usize = 260;
/// The name that identifies a secret may be this many bytes before the start of a quote.
const SECRET_NAME_DISTANCE: usize = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum TextKind {
    /// YARN's diagnostics of an application, attempt or container.
    Diagnostics,
    /// The current state of a node, which may differ from its state at the time of the failure.
    NodeState,
    #[default]
    Log,
    /// A file that shows how the container was started. It provides numbers for advice, but no evidence.
    Setup,
}

/// Where a text comes from.
#[derive(Clone, Debug, Default)]
pub struct Origin {
    pub kind: TextKind,
    /// The name that is shown below a quote.
    pub name: String,
    pub container: Option<ContainerId>,
    pub host: Option<String>,
    /// The number of the text's first line in its file. None if the start of the file was not read.
    pub first_line: Option<u64>,
}

impl Origin {
    pub fn new(kind: TextKind, name: impl Into<String>) -> Self {
        Self { kind, name: name.into(), ..Self::default() }
    }
}

/// A line from diagnostics or a log.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Quote {
    pub text: String,
    /// The file or the diagnostics that contain the line.
    pub source: String,
    /// The line number. It is null if the start of the file was not read.
    pub line: Option<u64>,
}

impl Quote {
    /// Returns whether both start with the same words of the same line.
    pub fn is_same_line(&self, other: &Self) -> bool {
        self.text.starts_with(other.text.trim_end_matches("..."))
            || other.text.starts_with(self.text.trim_end_matches("..."))
    }
}

#[derive(Clone, Debug)]
pub struct Text {
    pub origin: Origin,
    /// The text with its line breaks. Quotes are taken from this.
    lines: String,
    /// The text with one space after each word. Searches and positions use this, so line wrapping has no effect.
    pub flat: String,
    /// Maps positions in `flat` to positions in `lines`. There is an entry wherever their difference changes.
    offsets: Vec<Offset>,
    /// The lines that are not empty.
    pub line_starts: Vec<LineStart>,
    /// The secrets of the log that this text is an excerpt of.
    pub secrets_of_input: Option<Arc<Redactor>>,
}

#[derive(Clone, Copy, Debug)]
pub struct LineStart {
    /// The position in `flat`.
    pub position: usize,
    pub is_indented: bool,
}

/// The position of one word in both forms of a text.
#[derive(Clone, Copy, Debug)]
struct Offset {
    flat: usize,
    lines: usize,
}

impl Text {
    pub fn new(origin: Origin, bytes: &[u8]) -> Self {
        Self::from_unescaped(origin, unescape(&String::from_utf8_lossy(bytes)))
    }

    pub fn from_unescaped(origin: Origin, lines: String) -> Self {
        let mut flat = String::with_capacity(lines.len());
        let mut offsets = vec![Offset { flat: 0, lines: 0 }];
        let mut line_starts = Vec::new();
        let mut last_word_end = 0;
        let mut words = 0;
        for word in lines.split(char::is_whitespace) {
            // This skips empty words, and the marks that quote a mail.
            if word.bytes().all(|byte| byte == b'>') {
                continue;
            }
            let word_start = word.as_ptr().addr() - lines.as_ptr().addr();
            let gap = &lines[last_word_end..word_start];
            if words == 0 || (gap != " " && gap.contains(LINE_BREAKS)) {
                // One blank is often all that is left of a prefix.
                let is_indented = gap.ends_with("  ") || gap.ends_with('\t');
                line_starts.push(LineStart { position: flat.len(), is_indented });
            }
            last_word_end = word_start + word.len();
            words += 1;
            let last = offsets[offsets.len() - 1];
            if word_start - last.lines != flat.len() - last.flat {
                offsets.push(Offset { flat: flat.len(), lines: word_start });
            }
            flat.push_str(word);
            flat.push(' ');
        }
        // If each word has a line of its own, the line breaks mean nothing.
        if line_starts.len() == words {
            line_starts.truncate(1);
        }
        Self { origin, lines, flat, offsets, line_starts, secrets_of_input: None }
    }

    /// Returns the text with real line breaks in place of escaped ones.
    pub fn with_line_breaks(&self) -> String {
        self.lines.replace(ESCAPED_BREAK, "\n")
    }

    pub fn contains(&self, phrase: &str) -> bool {
        memchr::memmem::find(self.flat.as_bytes(), phrase.as_bytes()).is_some()
    }

    /// Returns a part of `flat`. The positions may be past the end or inside a character.
    pub fn slice(&self, start: usize, end: usize) -> &str {
        let end = self.flat.floor_char_boundary(end);
        let start = self.flat.floor_char_boundary(start).min(end);
        &self.flat[start..end]
    }

    /// Returns up to `distance` bytes of `flat` on each side of a position.
    pub fn around(&self, position: usize, distance: usize) -> &str {
        self.slice(position.saturating_sub(distance), position + distance)
    }

    pub(super) fn position_in_lines(&self, position: usize) -> usize {
        let next = self.offsets.partition_point(|offset| offset.flat <= position);
        let offset = self.offsets[next - 1];
        self.lines.floor_char_boundary(offset.lines + position - offset.flat)
    }

    /// Returns the text from a position to the end of its line, shortened to about `max_length` bytes.
    pub fn rest_of_line(&self, position: usize, max_length: usize) -> String {
        let rest = &self.lines[self.position_in_lines(position)..];
        let window = &rest[..rest.floor_char_boundary(max_length)];
        let line_end = window.find(LINE_BREAKS);
        let is_shortened = line_end.is_none() && window.len() < rest.len();
        let words: Vec<&str> = window[..line_end.unwrap_or(window.len())].split_whitespace().collect();
        let line = words.join(" ");

        if let Some(end) = end_of_message(&line) {
            line[..end].trim_end().to_owned()
        } else if is_shortened {
            let whole_words = line.rsplit_once(' ').map_or(line.as_str(), |(whole_words, _)| whole_words);
            format!("{whole_words}...")
        } else {
            line
        }
    }

    /// Returns the line at a position, or a part of that line if it is long.
    pub fn quote(&self, position: usize) -> Quote {
        let start = self.position_in_lines(position);
        let before = self.start_of_line(start);
        let before = &before[before.rfind("Caused by: ").unwrap_or(0)..];
        let lines_before = memchr::memchr_iter(b'\n', &self.lines.as_bytes()[..start]).count() as u64;
        Quote {
            text: before.replace('\t', " ") + &self.rest_of_line(position, QUOTE_AFTER),
            source: self.origin.name.clone(),
            line: self.origin.first_line.map(|first_line| first_line + lines_before),
        }
    }

    /// Returns the line before `end`, which is a position in `lines`.
    fn start_of_line(&self, end: usize) -> String {
        let window_start = self.lines.ceil_char_boundary(end.saturating_sub(QUOTE_BEFORE));
        let window = &self.lines[window_start..end];
        let line = match window.rsplit_once(LINE_BREAKS) {
            Some((_, line)) => line,
            None if end <= QUOTE_BEFORE => window,
            None => return format!("...{}", self.without_partial_start(window_start..end)),
        };
        line.trim_start_matches(['>', ' ', '\t']).to_owned()
    }

    /// Returns a part of `lines` from its first whole word.
    ///
    /// A secret whose name is before the window could not be redacted later, so the result starts after that secret.
    fn without_partial_start(&self, window: Range<usize>) -> &str {
        let bytes = self.lines.as_bytes();
        let first_whole_word = self.lines[window.clone()].find(' ').map_or(0, |space| space + 1);
        let mut start = window.start + first_whole_word;

        let context_start = window.start.saturating_sub(SECRET_NAME_DISTANCE);
        let mut secrets = find_secrets(&bytes[context_start..window.end]);
        secrets.order_by_key(|secret| secret.start);
        for secret in secrets {
            let secret_end = context_start + secret.end;
            let found_without_context = find_secrets(&bytes[start..window.end]);
            let can_be_redacted = found_without_context.iter().any(|found| start + found.end == secret_end);
            if secret_end > start && !can_be_redacted {
                start = self.lines.ceil_char_boundary(secret_end);
            }
        }
        &self.lines[start..window.end]
    }
}

/// If line breaks were lost, a message is followed by its stack trace or by YARN's link to its web page.
fn end_of_message(line: &str) -> Option<usize> {
    const AT: &str = " at ";
    let is_stack_frame = |start: &usize| {
        let word = line[start + AT.len()..].split(' ').next().unwrap_or_default();
        word.contains(".java:") || word.contains(".scala:") || word.starts_with("org.") || word.starts_with("java.")
    };
    let first_frame = line.match_indices(AT).map(|(start, _)| start).find(is_stack_frame);
    let link = line.find("For more detailed output");
    first_frame.into_iter().chain(link).min().filter(|&end| end > 0)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_quote_has_the_original_line_and_its_number() {
        let origin = Origin { first_line: Some(1), ..Origin::default() };
        let text = Text::new(origin, b"one\r\n\r\n> \x1b[31mtwo  words\x1b[0m here\r\n\"a\\nthree\\n\"\nC:\\tmp\\new");
        let quoted = |word| Some(text.quote(text.flat.find(word)?)).map(|quote| (quote.text, quote.line));
        assert_eq!(quoted("words"), Some(("two  words here".into(), Some(3))));
        assert_eq!(quoted("three"), Some(("three".into(), Some(4))));
        assert_eq!(quoted("C:"), Some(("C:\\tmp\\new".into(), Some(5))));
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn every_flat_position_maps_to_the_same_character_in_its_line(written in "[ab é>\\n\\t\u{a0}]{0,60}") {
            let text = Text::new(Origin::default(), written.as_bytes());
            for (position, letter) in text.flat.char_indices().filter(|(_, letter)| *letter != ' ') {
                prop_assert!(text.rest_of_line(position, 200).starts_with(letter));
            }
        }
    }
}
