//! Selects the lines that match a regular expression, and the lines around them.

use std::ops::Range;

use memchr::{memchr, memrchr, memrchr_iter};
use regex::bytes::{Regex, RegexBuilder};

use super::lines::{Lines, count_lines};

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SelectedLine {
    /// Its place in the text of its block, without the line feed.
    pub range: Range<usize>,
    pub number: Option<u64>,
    /// It is only near a match.
    pub is_context: bool,
    /// It does not directly follow the line that was selected before it.
    pub starts_group: bool,
}

impl SelectedLine {
    /// Selects every new line.
    pub fn all(lines: Lines) -> Vec<Self> {
        let numbers = (0..).map(|index| lines.first_number.map(|first| first + index));
        let select = |(range, number)| Self { range, number, is_context: false, starts_group: false };
        lines.ranges().zip(numbers).map(select).collect()
    }
}

/// The search in one file. Each file needs its own copy.
#[derive(Clone)]
pub struct Search {
    pattern: Regex,
    context: usize,
    /// The lines since the last selected one, or since the start.
    unselected: u64,
    /// The lines that are still to be selected after the last match.
    remaining_context: usize,
    has_selected: bool,
}

impl Search {
    pub fn new(pattern: &str, ignore_case: bool, context: usize) -> Result<Self, regex::Error> {
        let pattern = RegexBuilder::new(pattern).case_insensitive(ignore_case).multi_line(true).crlf(true).build()?;
        Ok(Self { pattern, context, unselected: 0, remaining_context: 0, has_selected: false })
    }

    pub fn context(&self) -> usize {
        self.context
    }

    pub fn select(&mut self, lines: Lines) -> Vec<SelectedLine> {
        let mut selected = Vec::new();
        let mut rest = lines;
        for range in self.matching_lines(lines) {
            self.pass(&mut rest, range.start, &mut selected);
            let before = lines_before(lines.text, range.start, self.context.min(self.unselected as usize));
            let starts_group = !self.has_selected || self.unselected > before.len() as u64;
            let first = selected.len();
            for (distance, range) in (1..=before.len() as u64).rev().zip(before) {
                let number = rest.first_number.map(|number| number.saturating_sub(distance));
                selected.push(SelectedLine { range, number, is_context: true, starts_group: false });
            }
            let next = rest.from(range.end + 1);
            selected.push(SelectedLine { range, number: rest.first_number, is_context: false, starts_group: false });
            selected[first].starts_group = starts_group;
            rest = next;
            self.unselected = 0;
            self.remaining_context = self.context;
            self.has_selected = true;
        }
        self.pass(&mut rest, lines.text.len(), &mut selected);
        selected
    }

    /// Moves over lines that do not match, and selects those that follow a match closely.
    fn pass(&mut self, rest: &mut Lines, end: usize, selected: &mut Vec<SelectedLine>) {
        while self.remaining_context > 0
            && let Some(range) = rest.ranges().next().filter(|range| range.start < end)
        {
            let next = rest.from(range.end + 1);
            selected.push(SelectedLine { range, number: rest.first_number, is_context: true, starts_group: false });
            *rest = next;
            self.remaining_context -= 1;
        }
        let count = count_lines(&rest.text[rest.start..end]);
        self.unselected += count;
        *rest = Lines { text: rest.text, start: end, first_number: rest.first_number.map(|number| number + count) };
    }

    /// Searches the whole block at once, which is much faster than a search in each line.
    fn matching_lines(&self, lines: Lines) -> Vec<Range<usize>> {
        let text = lines.text;
        let mut matching = Vec::new();
        let mut position = lines.start;
        while let Some(found) = self.pattern.find(&text[position..]) {
            let (start, end) = (position + found.start(), position + found.end());
            if start == text.len() {
                break;
            }
            let first = memrchr(b'\n', &text[position..start]).map_or(position, |before| position + before + 1);
            position = memchr(b'\n', &text[end..]).map_or(text.len(), |after| end + after + 1);
            // A pattern such as \s may have matched a line feed, so each line is checked alone.
            let candidates = Lines { text: &text[..position], start: first, first_number: None };
            matching.extend(candidates.ranges().filter(|range| self.pattern.is_match(&text[range.clone()])));
        }
        matching
    }
}

/// Returns up to `count` lines before the one that starts at `start`, in the order of the text.
fn lines_before(text: &[u8], start: usize, count: usize) -> Vec<Range<usize>> {
    let first = memrchr_iter(b'\n', &text[..start]).nth(count).map_or(0, |line_break| line_break + 1);
    Lines { text: &text[..start], start: first, first_number: None }.ranges().collect()
}
