//! Replaces each secret in a text, and each copy of a secret that was found elsewhere.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::sync::LazyLock;

use aho_corasick::{AhoCorasick, MatchKind};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode, percent_encode};
use yarn_model::Order;

use super::{REDACTED, secrets};

/// Limits the memory of the search. Further secrets are still removed where they are found.
const MAX_KNOWN_BYTES: usize = 1 << 20;
const ENCODED_IN_URLS: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.').remove(b'~');

const MAX_LINE_BYTES: usize = 4 << 10;
/// A search that ignores case would be several times slower.
static PASSWORD_NAMES: LazyLock<AhoCorasick> = LazyLock::new(|| {
    let names = ["pass", "Pass", "PASS", "pwd", "Pwd", "PWD", "secret", "Secret", "SECRET", "jdbc:"];
    AhoCorasick::builder().match_kind(MatchKind::LeftmostFirst).build(names).expect("a few short words")
});

/// The launch scripts of containers are full of the variable `PWD`, which is no password there.
fn is_working_directory(text: &[u8], name_start: usize) -> bool {
    let (before, rest) = text.split_at(name_start);
    before.ends_with(b"$")
        || before.ends_with(b"{") && rest.starts_with(b"PWD}")
        || before.ends_with(b"export ") && rest.starts_with(b"PWD=\"/")
}

/// The secrets that were found so far. A job may print one again without its name.
#[derive(Clone, Debug, Default)]
pub struct KnownSecrets {
    values: BTreeSet<Vec<u8>>,
    bytes: usize,
}

impl KnownSecrets {
    pub fn learn_text(&mut self, text: &[u8]) {
        for range in secrets::find_by_context(text) {
            // A value that is not clearly assigned may be a host or a table that was mistaken for a secret.
            let is_clearly_a_value = matches!(text[..range.start], [.., b'=' | b'"' | b'\'' | b'>' | b':']);
            let value = &text[range];
            if is_clearly_a_value || !secrets::looks_like_name(value) {
                self.learn(value);
            }
        }
    }

    /// Like [`Self::learn_text`], but many times as fast, because it reads only around the usual names of a password.
    pub fn learn_passwords(&mut self, text: &[u8]) {
        let mut read_up_to = 0;
        for name in PASSWORD_NAMES.find_iter(text) {
            if name.start() >= read_up_to && !is_working_directory(text, name.start()) {
                let before = name.start().saturating_sub(MAX_LINE_BYTES);
                let start = memchr::memrchr(b'\n', &text[before..name.start()]).map_or(before, |end| before + end + 1);
                let after = &text[name.end()..text.len().min(name.end() + MAX_LINE_BYTES)];
                read_up_to = name.end() + memchr::memchr(b'\n', after).unwrap_or(after.len());
                // The value may be on the next line.
                let next = &text[read_up_to..text.len().min(read_up_to + MAX_LINE_BYTES)];
                let end = read_up_to + memchr::memchr_iter(b'\n', next).nth(1).unwrap_or(next.len());
                self.learn_text(&text[start..end]);
            }
        }
    }

    /// Learns those secrets of `other` that occur in the text.
    pub fn learn_copies(&mut self, other: &Redactor, text: &[u8]) {
        for copy in other.copies.iter().flat_map(|copies| copies.find_overlapping_iter(text)) {
            self.insert(&text[copy.range()]);
        }
    }

    pub fn learn_setting(&mut self, name: &str, value: &str) {
        if secrets::is_secret_setting(name, value) {
            self.learn(value.trim().as_bytes());
        }
        self.learn_text(value.as_bytes());
    }

    /// Returns the total length of the secrets. It grows with each new one.
    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn merge(&mut self, other: &Self) {
        for value in &other.values {
            self.insert(value);
        }
    }

    /// Remembers a secret in each form in which a copy may be escaped.
    fn learn(&mut self, value: &[u8]) {
        if !secrets::is_distinctive(value) || self.values.contains(value) {
            return;
        }
        let decoded: Cow<[u8]> = percent_decode(value).into();
        let text = String::from_utf8_lossy(value);
        let unescaped = html_escape::decode_html_entities(&text);
        let encoded = percent_encode(value, ENCODED_IN_URLS).to_string();
        let in_html = html_escape::encode_text(&text);
        // The value may include a full stop, brackets, or the user name.
        let trimmed = text.trim_matches(['[', ']', '"', '\'', '.']);
        let without_user = trimmed.split_once(':').map_or(trimmed, |(_, password)| password);
        for form in [
            value,
            trimmed.as_bytes(),
            without_user.as_bytes(),
            &decoded,
            unescaped.as_bytes(),
            encoded.as_bytes(),
            in_html.as_bytes(),
        ] {
            if secrets::is_distinctive(form) {
                self.insert(form);
            }
        }
    }

    fn insert(&mut self, value: &[u8]) {
        // A generated key is also recognised by its form, so a flood of tokens must leave room for passwords.
        let has_room =
            self.bytes < MAX_KNOWN_BYTES / 2 || (self.bytes < MAX_KNOWN_BYTES && !secrets::is_generated(value));
        if has_room && self.values.insert(value.to_vec()) {
            self.bytes += value.len();
        }
    }
}

/// Removes secrets from text. The default has no known secrets, and removes only those that it finds in the text.
#[derive(Clone, Debug, Default)]
pub struct Redactor {
    copies: Option<AhoCorasick>,
}

impl Redactor {
    pub fn new(known: &KnownSecrets) -> Self {
        if known.values.is_empty() {
            return Self::default();
        }
        let copies = AhoCorasick::new(&known.values).expect("a megabyte of patterns is within the limits");
        Self { copies: Some(copies) }
    }

    pub fn bytes<'a>(&self, text: &'a [u8]) -> Cow<'a, [u8]> {
        self.replace(text, secrets::find(text))
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        as_text(text, self.bytes(text.as_bytes()))
    }

    /// Redacts a string that has this label. An ID or a file name is kept, even if it looks like a generated key.
    pub fn labelled<'a>(&self, label: &str, text: &'a str) -> Cow<'a, str> {
        if secrets::names_an_id(label) && !text.contains(' ') {
            as_text(text, self.replace(text.as_bytes(), secrets::find_by_context(text.as_bytes())))
        } else {
            self.text(text)
        }
    }

    /// Like [`Self::labelled`], but also removes the copies of each secret that is found in the text itself.
    pub fn with_own_copies<'a>(&self, label: &str, text: &'a str) -> Cow<'a, str> {
        let Cow::Owned(redacted) = self.labelled(label, text) else { return Cow::Borrowed(text) };
        let mut known = KnownSecrets::default();
        known.learn_text(text.as_bytes());
        Cow::Owned(Self::new(&known).labelled(label, &redacted).into_owned())
    }

    /// Redacts the value of a configuration property, or of a member of a reply.
    pub fn setting<'a>(&self, name: &str, value: &'a str) -> Cow<'a, str> {
        if secrets::is_secret_setting(name, value) { Cow::Borrowed(REDACTED) } else { self.labelled(name, value) }
    }

    /// Returns the ranges of the secrets and their copies, sorted by their start. They may overlap.
    pub fn ranges(&self, text: &[u8]) -> Vec<Range<usize>> {
        self.with_copies(text, secrets::find(text))
    }

    fn with_copies(&self, text: &[u8], mut ranges: Vec<Range<usize>>) -> Vec<Range<usize>> {
        if let Some(copies) = &self.copies {
            ranges.extend(copies.find_overlapping_iter(text).map(|copy| copy.range()));
        }
        ranges.order_by_key(|range| range.start);
        ranges
    }

    fn replace<'a>(&self, text: &'a [u8], ranges: Vec<Range<usize>>) -> Cow<'a, [u8]> {
        let ranges = self.with_copies(text, ranges);
        if ranges.is_empty() {
            return Cow::Borrowed(text);
        }
        let mut redacted = Vec::with_capacity(text.len());
        let mut copied_until = None;
        for range in ranges {
            if copied_until.is_none_or(|copied_until| range.start > copied_until) {
                redacted.extend_from_slice(&text[copied_until.unwrap_or(0)..range.start]);
                redacted.extend_from_slice(REDACTED.as_bytes());
            }
            copied_until = copied_until.max(Some(range.end));
        }
        redacted.extend_from_slice(&text[copied_until.unwrap_or(0)..]);
        Cow::Owned(redacted)
    }
}

fn as_text<'a>(original: &'a str, redacted: Cow<'_, [u8]>) -> Cow<'a, str> {
    match redacted {
        Cow::Borrowed(_) => Cow::Borrowed(original),
        Cow::Owned(bytes) => Cow::Owned(String::from_utf8_lossy(&bytes).into_owned()),
    }
}
