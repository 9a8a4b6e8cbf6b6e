//! Where no value clearly belongs to a name, finds what looks like a password in the same sentence or call.

use std::ops::Range;

use super::cursor::Cursor;
use super::name::Name;
use super::sensitivity::Sensitivity;
use super::separator::{Separator, ValueStart};
use super::shape::{Shape, is_common_word, looks_like_name, shape};
use super::value;
use super::value::{Form, Value};

/// How many bytes are searched on each side of the name.
const MAX_DISTANCE: usize = 160;
/// These words come before a value, as in "the password is X".
const BEFORE_VALUE: [&str; 5] = ["is", "was", "to", "value", "or"];
/// What follows these words is something else, as in "invalid password for user Etl2026".
const BEFORE_OTHER_NAME: [&str; 15] = [
    "key", "alias", "name", "username", "file", "user", "for", "table", "host", "from", "at", "in", "of", "id",
    "version",
];

pub fn find(name: &Name, value_start: &ValueStart, found: &mut Vec<Range<usize>>) {
    let lower = name.text.to_ascii_lowercase();
    let opens_list =
        value_start.separator == Separator::Call || value_start.cursor.is_at(|next| b"([".contains(&next.byte));
    let is_login = ["login", "loginmodule", "auth", "credentials", "creds", "getconnection"]
        .iter()
        .any(|word| lower.ends_with(word));
    if name.is_class() && value_start.separator != Separator::Call && !is_login {
        return;
    }
    if is_login && opens_list {
        found.extend(argument_after_user(value_start.cursor));
    }
    let is_about_password = name.sensitivity == Sensitivity::Certain || lower.contains("passw");
    let takes_any_password = is_about_password || (opens_list || is_login) && !value_start.crosses_line;
    if takes_any_password || name.sensitivity == Sensitivity::Likely && !value_start.crosses_line {
        in_sentence(name, value_start, takes_any_password, found);
    }
}

/// Returns the second of two quoted arguments, as in `login("etl", "sunshine")`.
fn argument_after_user(cursor: Cursor) -> Option<Range<usize>> {
    let call_length = cursor.rest().iter().take(MAX_DISTANCE).take_while(|byte| !b")]\n".contains(byte)).count();
    let arguments: Vec<_> = value::arguments(cursor, call_length).collect();
    let is_string = |argument: &Value| {
        let kind = shape(&cursor.text[argument.range.clone()]);
        argument.form == Form::Quoted && kind != Shape::Identifier && kind != Shape::Placeholder
    };
    let pair = arguments.windows(2).find(|pair| pair.iter().all(is_string))?;
    Some(pair[1].range.clone())
}

/// Without `takes_any_password`, only a word that the sentence states as a value counts.
fn in_sentence(name: &Name, value_start: &ValueStart, takes_any_password: bool, found: &mut Vec<Range<usize>>) {
    let text = name.start.text;
    let line_before = text[..name.start.at].iter().rev().take(MAX_DISTANCE).take_while(|&&byte| byte != b'\n').count();
    let from = if name.sensitivity == Sensitivity::Certain { name.start.at - line_before } else { name.start.at };
    let before = value::arguments(Cursor::new(&text[..name.start.at], from), MAX_DISTANCE);
    let after = value::arguments(value_start.cursor, MAX_DISTANCE);
    let mut previous: &[u8] = b"";
    let mut previous_end = value_start.cursor.at;
    for value in before.chain(after).flat_map(|value| parts(text, value)) {
        let range = value.range.clone();
        let word = &text[range.clone()];
        let follows = |words: &[&str]| words.iter().any(|word| previous.eq_ignore_ascii_case(word.as_bytes()));
        let gap = &text[previous_end.min(range.start)..range.start];
        let follows_separator = gap.starts_with(b": ") || gap.windows(2).any(|pair| pair == b"= ");
        let is_only_argument = value_start.separator == Separator::Call
            && range.start <= value_start.cursor.at + 2
            && value.form == Form::Quoted;
        let is_stated = range.start > name.end.at
            && (follows(&BEFORE_VALUE) || follows_separator && !follows(&BEFORE_OTHER_NAME) || is_only_argument);
        let is_secret = match shape(word) {
            Shape::Word if is_stated && follows(&BEFORE_VALUE) => {
                name.sensitivity == Sensitivity::Certain && value.form == Form::Quoted && !is_common_word(word)
            }
            Shape::Mixed if is_stated && is_only_argument => {
                name.sensitivity >= Sensitivity::Likely && !looks_like_name(word)
            }
            _ if is_stated && name.sensitivity.is_secret_if_nearby(word) => true,
            Shape::Password | Shape::Random => takes_any_password && !follows(&BEFORE_OTHER_NAME),
            _ => false,
        };
        if is_secret {
            found.push(range);
        }
        previous_end = value.range.end;
        previous = &text[value.range];
    }
}

/// Splits a value such as `etl/Summer2026` or `(etl,Summer2026)`. A path or a URL is not split.
fn parts(text: &[u8], value: Value) -> Vec<Value> {
    let word = &text[value.range.clone()];
    if matches!(shape(word), Shape::Identifier | Shape::Random) {
        return vec![value];
    }
    let mut start = value.range.start;
    let mut parts = Vec::new();
    for part in word.split(|byte| b",=/:()'\"".contains(byte)) {
        if !part.is_empty() {
            parts.push(Value { range: start..start + part.len(), ..value });
        }
        start += part.len() + 1;
    }
    parts
}
