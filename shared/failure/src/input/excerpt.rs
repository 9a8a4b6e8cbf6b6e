//! A continuous part of an input.

use std::io;
use std::sync::Arc;

use yarn_redact::Redactor;

use super::section::Section;
use crate::text::Origin;

pub struct Excerpt {
    pub section: Section,
    pub bytes: Vec<u8>,
    /// The number of lines before it in the input.
    pub lines_before: u64,
}

/// The excerpts of one input, in order.
pub struct Excerpts {
    pub excerpts: Vec<Excerpt>,
    /// The error that ended the input early.
    pub read_error: Option<io::Error>,
    /// The secrets of the whole input, if the excerpts are only a part of it.
    pub secrets: Arc<Redactor>,
}

impl Excerpt {
    /// Returns the origin of this excerpt, given that of the whole input.
    pub fn origin(&self, input: &Origin) -> Origin {
        let first_line = input.first_line.map(|first_line| first_line + self.lines_before);
        Origin { first_line, ..self.section.origin(input) }
    }
}

pub fn count_lines(bytes: &[u8]) -> u64 {
    memchr::memchr_iter(b'\n', bytes).count() as u64
}
