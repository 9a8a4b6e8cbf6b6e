//! The parts of a log that the prefilter keeps, and how they are merged into excerpts.

use std::cell::Cell;
use std::collections::VecDeque;
use std::rc::Rc;

use yarn_model::Order;

use crate::input::excerpt::Excerpt;
use crate::input::section::Section;

/// This many of the first and of the last occurrences of each phrase are kept.
pub const KEPT_PER_END: usize = 4;

/// A section and its place in the stream. All windows in the section share it.
pub struct SectionSpan {
    pub section: Section,
    pub start: u64,
    /// This is set when the next section starts.
    pub last_line: Cell<Option<u64>>,
}

impl SectionSpan {
    pub fn new(section: Section, start: u64) -> Rc<Self> {
        Rc::new(Self { section, start, last_line: Cell::new(None) })
    }
}

/// The bytes around one occurrence of a phrase.
pub struct Window {
    /// The position in the stream.
    pub start: u64,
    pub lines_before: u64,
    pub section: Rc<SectionSpan>,
    pub bytes: Vec<u8>,
}

impl Window {
    fn end(&self) -> u64 {
        self.start + self.bytes.len() as u64
    }

    /// Removes the lines that belong to the next section.
    fn into_excerpt(self) -> Excerpt {
        let Self { lines_before, section, mut bytes, .. } = self;
        let last_line = section.last_line.get();
        if let Some(last_line) = last_line
            && last_line > lines_before
            && let Some(end) = memchr::memchr_iter(b'\n', &bytes).nth((last_line - lines_before - 1) as usize)
        {
            bytes.truncate(end + 1);
        }
        Excerpt { section: section.section.clone(), bytes, lines_before }
    }
}

/// The windows around the first and the last occurrences of one phrase.
#[derive(Default)]
pub struct KeptWindows {
    first: Vec<Window>,
    last: VecDeque<Window>,
}

impl KeptWindows {
    pub fn needs_first_windows(&self) -> bool {
        self.first.len() < KEPT_PER_END
    }

    pub fn add(&mut self, window: Window) {
        if self.needs_first_windows() {
            self.first.push(window);
            return;
        }
        if self.last.len() == KEPT_PER_END {
            self.last.pop_front();
        }
        self.last.push_back(window);
    }

    pub fn into_windows(self) -> impl Iterator<Item = Window> {
        self.first.into_iter().chain(self.last)
    }
}

/// Merges the overlapping windows of each section, and returns them in order.
pub fn merge(mut windows: Vec<Window>) -> Vec<Excerpt> {
    windows.order_by_key(|window| (window.start, window.bytes.len()));
    let mut merged: Vec<Window> = Vec::new();
    for window in windows {
        match merged.last_mut() {
            Some(last) if Rc::ptr_eq(&last.section, &window.section) && window.start <= last.end() => {
                let overlap = (last.end() - window.start) as usize;
                last.bytes.extend(window.bytes.get(overlap..).unwrap_or_default());
            }
            _ => merged.push(window),
        }
    }
    merged.into_iter().map(Window::into_excerpt).collect()
}
