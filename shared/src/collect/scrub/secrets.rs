//! Removes secrets from text.

use std::collections::BTreeSet;
use std::ops::Range;

use aho_corasick::AhoCorasick;

use super::secret_name::secrecy;
use super::{REDACTED, assignments, shapes};

const MOST_KNOWN: usize = 10_000;

/// The values that configuration and launch scripts showed to be secret. A job may print one bare.
#[derive(Default)]
pub struct Known(BTreeSet<Vec<u8>>);

impl Known {
    pub fn learn_text(&mut self, text: &[u8]) {
        places(text).into_iter().for_each(|place| self.learn(&text[place]));
    }

    pub fn learn_setting(&mut self, name: &str, value: &str) {
        if secrecy(name).covers(value.as_bytes()) {
            self.learn(value.trim().as_bytes());
        }
        self.learn_text(value.as_bytes());
    }

    /// A plain word or number is not looked for: its gaps would spoil the logs, and give it away.
    fn learn(&mut self, value: &[u8]) {
        let is_in = |case: fn(&u8) -> bool, marks: &[u8]| value.iter().all(|byte| case(byte) || marks.contains(byte));
        let is_short_name =
            value.len() < 16 && (is_in(u8::is_ascii_lowercase, b"_-") || is_in(u8::is_ascii_uppercase, b"_-"));
        let is_word = is_short_name || (value.contains(&b'.') && is_in(u8::is_ascii_lowercase, b"./"));
        let is_plain = is_word || !value.iter().any(u8::is_ascii_alphabetic) || value.starts_with(b"/");
        let is_id = crate::model::AppId::find_all(&String::from_utf8_lossy(value)).next().is_some();
        if (8..=4096).contains(&value.len()) && !is_plain && !is_id && self.0.len() < MOST_KNOWN {
            self.0.insert(value.to_vec());
        }
    }
}

pub struct Redactor(Option<AhoCorasick>);

impl Redactor {
    pub fn new(known: Known) -> Self {
        Self(AhoCorasick::new(&known.0).ok().filter(|_| !known.0.is_empty()))
    }

    pub fn text(&self, text: &[u8]) -> Vec<u8> {
        let mut places = places(text);
        places.extend(self.0.iter().flat_map(|known| known.find_overlapping_iter(text)).map(|found| found.range()));
        places.sort_by_key(|place| place.start);
        let (mut clean, mut done) = (Vec::with_capacity(text.len()), 0);
        for place in places {
            if place.start >= done {
                clean.extend_from_slice(&text[done..place.start]);
                clean.extend_from_slice(REDACTED.as_bytes());
            }
            done = done.max(place.end);
        }
        clean.extend_from_slice(&text[done..]);
        clean
    }

    pub fn setting(&self, name: &str, value: &str) -> String {
        if secrecy(name).covers(value.as_bytes()) {
            return REDACTED.to_owned();
        }
        String::from_utf8_lossy(&self.text(value.as_bytes())).into_owned()
    }
}

fn places(text: &[u8]) -> Vec<Range<usize>> {
    let mut places = Vec::new();
    assignments::find(text, &mut places);
    shapes::find(text, &mut places);
    // A bundle may be made from another.
    places.retain(|place| place.len() > REDACTED.len() || !text[place.start..].starts_with(REDACTED.as_bytes()));
    places
}
