//! Searches a text for the patterns of all causes.

use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, AhoCorasickKind, Input};

use super::cause::Cause;
use super::parse::Entry;
use super::pattern::Pattern;
use super::text::Text;
use super::{causes, exit_code};

/// The most bytes that `…` matches. It is enough for one long path.
const MAX_WILDCARD_LENGTH: usize = 250;
/// The part of a phrase that may be on the line after its entry.
const MAX_WRAPPED_LENGTH: usize = 30;
/// How many bytes around a match are searched for the pattern's `near` phrases.
const NEAR_DISTANCE: usize = 4000;
/// How many bytes around a match are searched for the pattern's `unless` phrases.
const UNLESS_DISTANCE: usize = 1500;

pub struct PatternMatch {
    pub cause: &'static Cause,
    pub pattern: &'static Pattern,
    /// Where the phrase starts in the flat text.
    pub position: usize,
}

fn all_patterns() -> impl Iterator<Item = (&'static Cause, &'static Pattern)> {
    causes::all().flat_map(|cause| cause.patterns.iter().map(move |pattern| (cause, pattern)))
}

/// Returns the phrases whose surroundings must be kept when a large log is reduced to excerpts.
pub fn anchors() -> impl Iterator<Item = &'static str> {
    all_patterns().map(|(_, pattern)| pattern.anchor()).chain(other_phrases())
}

/// Returns every literal part of a pattern that is too long to occur by chance.
pub fn literals() -> impl Iterator<Item = &'static str> {
    let parts = all_patterns().flat_map(|(_, pattern)| pattern.phrase.split('…'));
    parts.filter(|part| part.trim().len() > 4).chain(other_phrases())
}

/// Returns the phrases that affect a verdict but belong to no cause.
fn other_phrases() -> impl Iterator<Item = &'static str> {
    exit_code::PHRASES.into_iter().chain(["Caused by: "])
}

/// Returns every match of every pattern that starts in the entry's own words.
pub fn find_matches(entry: &Entry) -> Vec<PatternMatch> {
    static PATTERNS: LazyLock<Vec<(&Cause, &Pattern)>> = LazyLock::new(|| all_patterns().collect());
    static ANCHORS: LazyLock<AhoCorasick> = LazyLock::new(|| {
        let anchors = PATTERNS.iter().map(|(_, pattern)| pattern.anchor());
        let automaton = AhoCorasick::builder().kind(Some(AhoCorasickKind::ContiguousNFA)).build(anchors);
        automaton.expect("a few hundred short phrases fit in an automaton")
    });
    let text = entry.text;
    let mut matches = Vec::new();
    // A phrase may be wrapped onto the next line, which then looks like an entry of its own.
    let end = text.flat.floor_char_boundary(entry.range.end + MAX_WRAPPED_LENGTH);
    for anchor in ANCHORS.find_overlapping_iter(Input::new(&text.flat).range(entry.range.start..end)) {
        if anchor.start() >= entry.range.end || entry.is_ignored(anchor.start()) {
            continue;
        }
        let (cause, pattern) = PATTERNS[anchor.pattern()];
        let Some(position) = match_whole_phrase(text, pattern, anchor.start(), anchor.end()) else { continue };

        let surroundings = text.around(position, NEAR_DISTANCE);
        if !pattern.near.is_empty() && !pattern.near.iter().any(|phrase| surroundings.contains(phrase)) {
            continue;
        }
        let position = position.max(entry.range.start);
        let nearby_start = entry.range.start.max(position.saturating_sub(UNLESS_DISTANCE));
        let nearby = text.slice(nearby_start, entry.range.end.min(position + UNLESS_DISTANCE));
        if !pattern.unless.iter().any(|phrase| nearby.contains(phrase)) {
            matches.push(PatternMatch { cause, pattern, position });
        }
    }
    matches
}

/// Checks that the other parts of the phrase surround the anchor at `start..end`. Returns where the phrase starts.
fn match_whole_phrase(text: &Text, pattern: &Pattern, mut start: usize, mut end: usize) -> Option<usize> {
    let (before, after) = pattern.phrase.split_once(pattern.anchor())?;
    for part in before.rsplit('…').filter(|part| !part.is_empty()) {
        let window = text.slice(start.saturating_sub(MAX_WILDCARD_LENGTH + part.len()), start);
        start -= window.len() - window.rfind(part)?;
    }
    for part in after.split('…').filter(|part| !part.is_empty()) {
        let window = text.slice(end, end + MAX_WILDCARD_LENGTH + part.len());
        end += window.find(part)? + part.len();
    }
    Some(start)
}
