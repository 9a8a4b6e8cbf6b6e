//! One message of a log, with the stack trace and the other lines that belong to it.

use std::ops::Range;

use super::exception::Exception;
use super::header::Level;
use super::marker::{Marker, Scope};
use crate::text::Text;

/// All positions are in the flat text.
#[derive(Debug)]
pub struct Entry<'a> {
    pub text: &'a Text,
    pub range: Range<usize>,
    /// The first line's message, without the time, the level and the logger.
    pub headline: &'a str,
    /// None for output that did not go through a logger.
    pub level: Option<Level>,
    pub is_from_framework: bool,
    pub is_indented: bool,
    /// The marker with the widest scope.
    pub marker: Option<Marker>,
    pub is_about_user_code: bool,
    /// From the outermost to the innermost.
    pub exceptions: Vec<Exception<'a>>,
    /// The lines that are Java stack frames.
    pub java_frames: Vec<Range<usize>>,
    /// Set if the process printed a Python traceback of its own, and not that of a task.
    pub traceback: Option<Traceback>,
    /// The lines before this position are about an earlier failure: a handled exception, or a task's earlier attempts.
    pub last_failure_start: usize,
    /// The parts that are no evidence for this entry: source code, and the output of a container.
    pub ignored: Vec<Range<usize>>,
    /// The entries of each container file whose end YARN copied into this message.
    pub quoted_files: Vec<Vec<Entry<'a>>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Traceback {
    /// It starts at the top level of the program, as that of an uncaught exception does.
    FromTopLevel,
    /// It starts at the `try` that caught the exception.
    Caught,
}

impl<'a> Entry<'a> {
    pub fn content(&self) -> &'a str {
        &self.text.flat[self.range.clone()]
    }

    pub fn scope(&self) -> Option<Scope> {
        self.marker.map(|marker| marker.scope)
    }

    pub fn is_ignored(&self, position: usize) -> bool {
        let next = self.ignored.partition_point(|range| range.start <= position);
        next > 0 && position < self.ignored[next - 1].end
    }

    /// Returns the positions of a phrase in the entry's own words.
    pub fn positions_of(&self, phrase: &'static str) -> impl Iterator<Item = usize> {
        let positions = self.content().match_indices(phrase).map(|(offset, _)| self.range.start + offset);
        positions.filter(|&position| !self.is_ignored(position))
    }

    pub fn contains(&self, phrase: &'static str) -> bool {
        self.positions_of(phrase).next().is_some()
    }

    /// Returns the entry's text after the last occurrence of a phrase.
    pub fn after_last(&self, phrase: &'static str) -> Option<&'a str> {
        let position = self.positions_of(phrase).last()?;
        Some(self.text.slice(position + phrase.len(), self.range.end))
    }

    pub fn has_trace(&self) -> bool {
        self.traceback.is_some() || !self.java_frames.is_empty() || !self.exceptions.is_empty()
    }

    pub fn starts_at_top_level(&self) -> bool {
        self.traceback == Some(Traceback::FromTopLevel)
    }

    /// Returns the innermost exception that does more than wrap another.
    pub fn root_exception(&self) -> Option<&Exception<'a>> {
        self.exceptions.iter().rfind(|exception| !exception.is_wrapper())
    }

    /// Returns the last exception that starts at or before a position.
    pub fn exception_at(&self, position: usize) -> Option<&Exception<'a>> {
        self.exceptions.iter().rfind(|exception| exception.position <= position)
    }

    pub fn is_in_java_frame(&self, position: usize) -> bool {
        self.java_frames.iter().any(|frame| frame.contains(&position))
    }
}
