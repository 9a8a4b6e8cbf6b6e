//! Replaces many names in one pass over a text.

use std::cmp::Reverse;
use std::ops::Range;

use rustc_hash::FxHashMap;
use yarn_model::Order;

/// Replaces names that are whole words, in upper or lower case. If several names match, the longest wins.
#[derive(Default)]
pub struct Dictionary {
    /// The possible names that contain a word as their first word, by that word in lower case. The longest is first.
    candidates: FxHashMap<Vec<u8>, Vec<Candidate>>,
    /// The replacement of each name, as it was written.
    exact: FxHashMap<Vec<u8>, String>,
    /// The replacement of each name, by the name in lower case.
    lower_case: FxHashMap<Vec<u8>, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Candidate {
    /// Where the first word starts in the name. It is not zero if the name starts with punctuation.
    word_offset: usize,
    name_length: usize,
}

fn is_word_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || !byte.is_ascii()
}

/// Returns the word at the start of `text`.
///
/// Each character outside ASCII is a separate word, because it may be a quote or belong to a script without spaces.
fn first_word(text: &[u8]) -> &[u8] {
    let rest = text[1..].iter();
    let rest_length = if text[0].is_ascii() {
        rest.take_while(|byte| byte.is_ascii_alphanumeric()).count()
    } else {
        // These are the continuation bytes of UTF-8.
        rest.take_while(|&&byte| byte & 0xc0 == 0x80).count()
    };
    &text[..1 + rest_length]
}

/// Returns how many bytes at the start of `word` belong to an escape sequence that began in `before`.
///
/// Examples are `\nalice`, `%2Falice`, and the colour code in `[32malice`.
fn escape_length(before: &[u8], word: &[u8]) -> usize {
    let digits = word.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match before {
        [.., b'\\'] => 1,
        [.., b'%'] => 2,
        [.., 0x1b, b'['] => digits + 1,
        [.., b'[' | b';'] if digits > 0 && word.get(digits) == Some(&b'm') => digits + 1,
        _ => 0,
    }
}

impl Dictionary {
    /// Adds a name. A name that was added before keeps its first replacement.
    pub fn add(&mut self, name: &str, replacement: &str) {
        let lower = name.as_bytes().to_ascii_lowercase();
        let Some(word_offset) = lower.iter().position(is_word_byte) else { return };
        let candidate = Candidate { word_offset, name_length: name.len() };
        let candidates = self.candidates.entry(first_word(&lower[word_offset..]).to_vec()).or_default();
        if !candidates.contains(&candidate) {
            candidates.push(candidate);
            candidates.order_by_key(|candidate| Reverse(candidate.name_length));
        }
        self.exact.entry(name.into()).or_insert_with(|| replacement.to_owned());
        self.lower_case.entry(lower).or_insert_with(|| replacement.to_owned());
    }

    pub fn replace(&self, text: &[u8]) -> Vec<u8> {
        let lower = text.to_ascii_lowercase();
        let mut out = Vec::with_capacity(text.len());
        let mut copied_until = 0;
        let mut position = 0;
        while let Some(skipped) = text[position..].iter().position(is_word_byte) {
            let word_start = position + skipped;
            let word_end = word_start + first_word(&text[word_start..]).len();
            position = word_end;

            let mut found = self.find_name(text, &lower, word_start..word_end, copied_until);
            let escape = escape_length(&text[..word_start], &text[word_start..word_end]);
            if found.is_none() && escape > 0 {
                found = self.find_name(text, &lower, word_start + escape..word_end, copied_until);
            }
            if let Some((name, replacement)) = found {
                out.extend_from_slice(&text[copied_until..name.start]);
                out.extend_from_slice(replacement.as_bytes());
                copied_until = name.end;
                position = name.end;
            }
        }
        out.extend_from_slice(&text[copied_until..]);
        out
    }

    pub fn replace_str(&self, text: &str) -> String {
        String::from_utf8_lossy(&self.replace(text.as_bytes())).into_owned()
    }

    /// Returns the range and the replacement of the longest name whose first word is at `word`.
    ///
    /// `lower` is `text` in lower case. The name must not start before `min_start`.
    #[inline]
    fn find_name(
        &self,
        text: &[u8],
        lower: &[u8],
        word: Range<usize>,
        min_start: usize,
    ) -> Option<(Range<usize>, &str)> {
        let candidates = self.candidates.get(lower.get(word.clone())?)?;
        candidates.iter().find_map(|candidate| {
            let start = word.start.checked_sub(candidate.word_offset)?;
            let end = start + candidate.name_length;
            let name = text.get(start..end)?;
            let ends_inside_word = name.last().is_some_and(u8::is_ascii_alphanumeric)
                && text.get(end).is_some_and(u8::is_ascii_alphanumeric);
            if start < min_start || ends_inside_word {
                return None;
            }
            let replacement = self.exact.get(name).or_else(|| self.lower_case.get(&lower[start..end]))?;
            Some((start..end, replacement.as_str()))
        })
    }
}
