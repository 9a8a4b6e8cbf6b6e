//! Finds generated keys by their format, anywhere in a text.

use std::ops::Range;

use super::cursor::{Char, Cursor, word_start};
use super::randomness::{MIN_KEY_LENGTH, changes_kind, is_key_character, looks_generated};
use super::sensitivity::names_an_id;
use super::{Finder, value};

pub const TRIGGERS: [(&str, Finder); 3] = [
    ("PRIVATE KEY-----", private_key),
    ("PRIVATE KEY BLOCK-----", private_key),
    ("hooks.slack.com/services/", webhook),
];

/// The prefixes of the keys of well-known services. Such a key is removed even if it looks like ordinary words.
#[rustfmt::skip]
const ISSUER_PREFIXES: [&str; 14] =
    ["AKIA", "ASIA", "AIza", "eyJ", "ghp_", "gho_", "ghs_", "github_pat_", "glpat-", "xox", "sk-", "sk_live_", "dapi", "hf_"];

pub fn find_generated(text: &[u8], found: &mut Vec<Range<usize>>) {
    let mut from = 0;
    // Each window is checked from its end, so most short words are skipped without being read.
    while let Some(window) = text.get(from..from + MIN_KEY_LENGTH) {
        if let Some(other) = window.iter().rposition(|&byte| !is_key_character(byte)) {
            from += other + 1;
            continue;
        }
        let end = from + text[from..].iter().take_while(|&&byte| is_key_character(byte)).count();
        if let Some(key) = key_in(text, from..end)
            .filter(|key| !is_labelled_as_id(text, from) && !is_file_name(text, key) && !is_class_name(text, from))
        {
            let key = with_other_parts(text, key);
            from = end.max(key.end);
            found.push(key);
        } else {
            from = end;
        }
    }
}

/// Returns the key in a run of Base64 characters: the whole run, or the part between ordinary words, as in a path.
fn key_in(text: &[u8], run: Range<usize>) -> Option<Range<usize>> {
    // Only keys with a capital, or with digits in the middle, can be distinguished from words.
    let bytes = &text[run.clone()];
    let changes = bytes.windows(2).filter(|pair| changes_kind(pair[0], pair[1])).count();
    if changes < 3 && !has_issuer_prefix(bytes) {
        return None;
    }
    let after_scheme = if bytes.starts_with(b"//") { run.start + 2 } else { run.start };
    let start = word_start(text, run.start + 6, is_key_character).max(after_scheme);
    if has_issuer_prefix(&text[start..run.end]) || looks_generated(&text[start..run.end]) {
        return Some(start..run.end);
    }
    let mut key: Option<Range<usize>> = None;
    let mut part_start = start;
    for part in text[start..run.end].split(|byte| !byte.is_ascii_alphanumeric()) {
        if looks_generated(part) || has_issuer_prefix(part) {
            key = Some(key.map_or(part_start, |key| key.start)..part_start + part.len());
        }
        part_start += part.len() + 1;
    }
    key
}

fn has_issuer_prefix(word: &[u8]) -> bool {
    let Some(body) = ISSUER_PREFIXES.iter().find_map(|prefix| word.strip_prefix(prefix.as_bytes())) else {
        return false;
    };
    let mut parts = body.split(|byte| !byte.is_ascii_alphanumeric());
    body.len() >= MIN_KEY_LENGTH
        && parts.any(|part| {
            part.len() >= 10 && (part.iter().any(u8::is_ascii_digit) || !part.iter().any(u8::is_ascii_lowercase))
        })
}

/// Returns whether the value follows the label of an ID, as in `S3 Extended Request ID: ...`.
fn is_labelled_as_id(text: &[u8], value: usize) -> bool {
    let is_delimiter = |before: Char| before.is_quote() || before.is_blank() || b":=>".contains(&before.byte);
    let label_end = Cursor::new(text, value).back_over(is_delimiter).at;
    let label = &text[word_start(text, label_end, is_key_character)..label_end];
    label_end < value
        && str::from_utf8(label).is_ok_and(|label| names_an_id(label) && !label.to_ascii_lowercase().contains("key"))
}

/// Returns whether an extension follows the key. This also matches a class and its method in a stack frame.
fn is_file_name(text: &[u8], key: &Range<usize>) -> bool {
    let Some(rest) = text[key.end..].strip_prefix(b".") else { return false };
    let extension = rest.iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    (2..=10).contains(&extension)
        && rest[0].is_ascii_lowercase()
        && !rest[..extension].iter().any(u8::is_ascii_uppercase)
}

fn is_class_name(text: &[u8], start: usize) -> bool {
    let package = &text[word_start(text, start, |byte| byte.is_ascii_alphanumeric() || b"._$".contains(&byte))..start];
    package.ends_with(b"$") && package.contains(&b'.')
        || [&b"org."[..], b"com.", b"java"].iter().any(|root| package.starts_with(root))
}

/// Extends a key by its padding, and by further parts after dots, as in a JSON web token.
fn with_other_parts(text: &[u8], key: Range<usize>) -> Range<usize> {
    let mut end = key.end;
    loop {
        let padding = text[end..].iter().take(2).take_while(|&&byte| byte == b'=').count();
        let part = text[end..]
            .strip_prefix(b".")
            .map_or(0, |rest| rest.iter().take_while(|&&byte| is_key_character(byte)).count());
        if part == 0 {
            let is_assigned_to = text.get(end + padding).is_some_and(u8::is_ascii_alphanumeric);
            return key.start..if is_assigned_to { end } else { end + padding };
        }
        end += 1 + part;
    }
}

/// The path of such a URL is the secret.
fn webhook(text: &[u8], prefix: Range<usize>, found: &mut Vec<Range<usize>>) {
    found.push(value::bare(Cursor::new(text, prefix.end), 0).range);
}

/// Finds the key's lines next to the BEGIN or END line of a PEM block. A truncated log may have only one of the two.
fn private_key(text: &[u8], marker: Range<usize>, found: &mut Vec<Range<usize>>) {
    const MAX_KEY_LENGTH: usize = 16 << 10;
    let from = marker.start.saturating_sub(MAX_KEY_LENGTH);
    let Some(dashes) = memchr::memmem::rfind(&text[from..marker.start], b"-----").map(|dashes| from + dashes) else {
        return;
    };
    let is_body = |line: &&[u8]| {
        line.trim_ascii().iter().all(|&byte| is_key_character(byte) || byte == b'=') && !line.starts_with(b"-")
    };
    let body = if text[dashes..].starts_with(b"-----BEGIN") {
        let after = &text[marker.end..text.len().min(marker.end + MAX_KEY_LENGTH)];
        let lines = || after.split_inclusive(|&byte| byte == b'\n').take_while(is_body).map(<[u8]>::len).sum();
        marker.end..marker.end + memchr::memmem::find(after, b"-----END").unwrap_or_else(lines)
    } else {
        let lines = text[from..dashes].split_inclusive(|&byte| byte == b'\n').rev().take_while(is_body);
        dashes - lines.map(<[u8]>::len).sum::<usize>()..dashes
    };
    let start = body.end - text[body.clone()].trim_ascii_start().len();
    found.push(start..start + text[body].trim_ascii().len());
}
