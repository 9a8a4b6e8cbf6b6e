//! Reduces a log of any size to the text around the phrases that can affect a verdict, in bounded memory.

mod finder;
mod secrets;
mod window;

use std::io::Read;
use std::rc::Rc;
use std::sync::mpsc::{self, Receiver};

use finder::{Finder, MIN_PHRASE_LENGTH, Match};
use secrets::SecretSearch;
use window::{KEPT_PER_END, KeptWindows, SectionSpan, Window};
use yarn_redact::Redactor;

use super::applications::INTRODUCTIONS;
use super::excerpt::{Excerpt, Excerpts, count_lines};
use super::section::{HEADINGS, Section};
use crate::parse::marker;
use crate::unescape::ESCAPABLE;
use crate::{event, follow, pattern_search};

const CHUNK_SIZE: usize = 2 << 20;
/// The number of bytes that are kept before each phrase.
const BYTES_BEFORE: usize = 3 << 10;
/// A marker may start a long stack trace whose root cause is at the end.
const BYTES_AFTER_MARKER: usize = 32 << 10;
const BYTES_AFTER_PATTERN: usize = 3 << 10;
/// A program's last words contain no known phrase, so this much of the end of its files is kept.
const BYTES_OF_FILE_END: usize = 8 << 10;
/// The ends are kept separately for stdout, stderr and other files, of ApplicationMasters and of workers.
const KINDS_OF_FILE: usize = 6;
/// `yarn logs` writes less than this around an empty file.
const MAX_EMPTY_FILE_LENGTH: usize = 110;

#[derive(Clone, Copy)]
struct Phrase {
    text: &'static str,
    /// The number of bytes that are kept from the start of the phrase.
    bytes_after: usize,
}

/// This thread reads the stream and searches it for secrets, while another one searches it for the phrases.
pub fn filter(mut stream: impl Read) -> Excerpts {
    let (sender, chunks) = mpsc::sync_channel(1);
    std::thread::scope(|scope| {
        let excerpts = scope.spawn(|| excerpts_of(chunks));
        let mut secrets = SecretSearch::default();
        loop {
            let mut chunk = Vec::with_capacity(CHUNK_SIZE);
            let result = stream.by_ref().take(CHUNK_SIZE as u64).read_to_end(&mut chunk);
            let is_last = !matches!(result, Ok(CHUNK_SIZE));
            secrets.add(&chunk);
            if sender.send((chunk, is_last)).is_err() || is_last {
                let excerpts = excerpts.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
                return Excerpts {
                    excerpts,
                    read_error: result.err(),
                    secrets: Redactor::new(&secrets.finish()).into(),
                };
            }
        }
    })
}

/// Each chunk comes with whether it is the last.
fn excerpts_of(chunks: Receiver<(Vec<u8>, bool)>) -> Vec<Excerpt> {
    let mut prefilter = Prefilter::new();
    for (chunk, is_last) in chunks {
        prefilter.buffer.extend_from_slice(&chunk);
        prefilter.scan_buffer(is_last);
        if is_last {
            break;
        }
    }
    window::merge(prefilter.kept.into_iter().chain(prefilter.file_ends).flat_map(KeptWindows::into_windows).collect())
}

/// Returns the phrases to search for. The headings come first.
fn phrases() -> Vec<Phrase> {
    let mut phrases = Vec::new();
    phrases.extend(HEADINGS.map(|text| Phrase { text, bytes_after: 0 }));
    let markers = marker::all().map(|marker| marker.phrase).chain(["Traceback (most recent call last)"]);
    phrases.extend(markers.map(|text| Phrase { text, bytes_after: BYTES_AFTER_MARKER }));
    let others = INTRODUCTIONS.into_iter().chain(event::FRAMEWORK_PROGRESS).chain(follow::MODE_PHRASES.concat());
    phrases.extend(others.map(|text| Phrase { text, bytes_after: BYTES_AFTER_PATTERN }));
    phrases.extend(pattern_search::anchors().map(|text| Phrase { text, bytes_after: BYTES_AFTER_PATTERN }));
    // A phrase is not found if the log escapes one of its characters, so its longest safe part is searched for too.
    for phrase in phrases.clone() {
        let safe_part = phrase.text.split(ESCAPABLE).max_by_key(|part| part.len()).unwrap_or_default();
        if safe_part.len() >= MIN_PHRASE_LENGTH && safe_part != phrase.text {
            phrases.push(Phrase { text: safe_part, ..phrase });
        }
    }
    phrases
}

struct Prefilter {
    phrases: Vec<Phrase>,
    finder: Finder<'static>,
    /// The windows around each phrase. One extra entry holds the start and the end of the stream.
    kept: Vec<KeptWindows>,
    file_ends: [KeptWindows; KINDS_OF_FILE],
    section: Rc<SectionSpan>,
    buffer: Vec<u8>,
    /// The position of the buffer in the stream.
    buffer_start: u64,
    /// The number of lines before the buffer.
    lines_before: u64,
    /// The number of bytes at the start of the buffer that have already been searched.
    already_scanned: usize,
}

impl Prefilter {
    fn new() -> Self {
        let phrases = phrases();
        Self {
            finder: Finder::new(phrases.iter().map(|phrase| phrase.text)),
            kept: (0..=phrases.len()).map(|_| KeptWindows::default()).collect(),
            phrases,
            file_ends: Default::default(),
            section: SectionSpan::new(Section::default(), 0),
            buffer: Vec::with_capacity(2 * CHUNK_SIZE),
            buffer_start: 0,
            lines_before: 0,
            already_scanned: 0,
        }
    }

    /// Keeps the windows around the phrases in the buffer, and removes the bytes that are no longer needed.
    fn scan_buffer(&mut self, is_last: bool) {
        // A phrase near the end waits for the next chunk, which completes its window.
        let end = if is_last { self.buffer.len() } else { self.buffer.len() - BYTES_AFTER_MARKER };
        let matches = self.find_matches(end, is_last);
        let mut remaining = vec![0; self.kept.len()];
        for found in &matches {
            remaining[found.phrase] += 1;
        }
        // Copying is slow, so an earlier chunk contributes only the last occurrence of each phrase.
        let wanted_from_end = if is_last { KEPT_PER_END } else { 1 };

        let mut lines = LineCounter { bytes: &self.buffer, position: 0, lines: self.lines_before };
        let mut file_ends: [Vec<(Rc<SectionSpan>, usize, u64)>; KINDS_OF_FILE] = Default::default();
        for found in matches {
            remaining[found.phrase] -= 1;
            if found.phrase < HEADINGS.len() {
                if let Some(next) = self.section.section.next(&self.buffer, found.position) {
                    let last_line = lines.before(found.position);
                    self.section.last_line.set(Some(last_line));
                    let length = self.buffer_start + found.position as u64 - self.section.start;
                    if let Some(kind) =
                        kind_of_file(&self.section.section).filter(|_| length > MAX_EMPTY_FILE_LENGTH as u64)
                    {
                        file_ends[kind].push((self.section.clone(), found.position, last_line));
                    }
                    self.section = SectionSpan::new(next, self.buffer_start + found.position as u64);
                }
            } else if self.kept[found.phrase].needs_first_windows() || remaining[found.phrase] < wanted_from_end {
                let window = self.window_around(found, &mut lines);
                self.kept[found.phrase].add(window);
            }
        }

        for (kind, ends) in file_ends.into_iter().enumerate() {
            let count = ends.len();
            for (index, (section, end, last_line)) in ends.into_iter().enumerate() {
                if self.file_ends[kind].needs_first_windows() || count - index <= KEPT_PER_END {
                    let section_start = section.start.saturating_sub(self.buffer_start) as usize;
                    let start = end.saturating_sub(BYTES_OF_FILE_END).max(section_start);
                    let bytes = self.buffer[start..end].to_vec();
                    let lines_before = last_line - count_lines(&bytes);
                    self.file_ends[kind].add(Window {
                        start: self.buffer_start + start as u64,
                        lines_before,
                        section,
                        bytes,
                    });
                }
            }
        }

        let finished = if is_last { end } else { end - BYTES_BEFORE };
        self.lines_before = lines.before(finished);
        self.buffer.drain(..finished);
        self.buffer_start += finished as u64;
        self.already_scanned = BYTES_BEFORE;
    }

    /// Returns the matches before `end` in order. The start and the end of the stream count as matches too.
    fn find_matches(&self, end: usize, is_last: bool) -> Vec<Match> {
        let mut matches = self.finder.find(&self.buffer, self.already_scanned..end);
        let stream_boundary = self.phrases.len();
        if self.buffer_start == 0 {
            matches.push(Match { position: 0, phrase: stream_boundary });
        }
        if is_last {
            let position = end.saturating_sub(BYTES_AFTER_MARKER).max(self.already_scanned);
            matches.push(Match { position, phrase: stream_boundary });
        }
        matches.sort_unstable();
        matches
    }

    fn window_around(&self, found: Match, lines: &mut LineCounter) -> Window {
        let section_start = self.section.start.saturating_sub(self.buffer_start) as usize;
        let start = found.position.saturating_sub(BYTES_BEFORE).max(section_start);
        let bytes_after = self.phrases.get(found.phrase).map_or(BYTES_AFTER_MARKER, |phrase| phrase.bytes_after);
        let end = self.buffer.len().min(found.position + bytes_after);
        Window {
            start: self.buffer_start + start as u64,
            lines_before: lines.before(start),
            section: self.section.clone(),
            bytes: self.buffer[start..end].to_vec(),
        }
    }
}

fn kind_of_file(section: &Section) -> Option<usize> {
    let (container, name) = section.log_file()?;
    let stream = ["out", "err"].iter().position(|ending| name.ends_with(ending)).unwrap_or(2);
    Some(stream + 3 * usize::from(container.is_worker()))
}

/// Counts lines from the previous position, so that the buffer is read about once.
struct LineCounter<'a> {
    bytes: &'a [u8],
    position: usize,
    lines: u64,
}

impl LineCounter<'_> {
    /// Returns the number of lines in the stream before this position of the buffer.
    fn before(&mut self, position: usize) -> u64 {
        if position >= self.position {
            self.lines += count_lines(&self.bytes[self.position..position]);
        } else {
            self.lines -= count_lines(&self.bytes[position..self.position]);
        }
        self.position = position;
        self.lines
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_anchor_is_long_enough_to_be_found() {
        let too_short: Vec<_> = pattern_search::anchors().filter(|anchor| anchor.len() < MIN_PHRASE_LENGTH).collect();
        assert!(too_short.is_empty(), "{too_short:?}");
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(12))]

        #[test]
        fn a_phrase_near_the_end_of_a_chunk_is_kept_with_its_line_number(shift in 0..60_usize, after in 0..300_000_usize) {
            let before = "x\n".repeat((CHUNK_SIZE - BYTES_AFTER_MARKER) / 2 - shift);
            let log = format!("{before}Java heap space\n{}", "y\n".repeat(after));
            let excerpts = filter(log.as_bytes()).excerpts;
            let find = |bytes: &[u8]| memchr::memmem::find(bytes, b"Java heap space");
            let excerpt = excerpts.iter().find(|excerpt| find(&excerpt.bytes).is_some()).unwrap();
            let head = &excerpt.bytes[..find(&excerpt.bytes).unwrap()];
            prop_assert_eq!(excerpt.lines_before + count_lines(head), count_lines(before.as_bytes()));
        }
    }
}
