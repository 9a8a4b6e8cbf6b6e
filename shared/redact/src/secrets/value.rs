//! Finds where a value ends: a quoted string, a bracket, or a bare word.

use std::ops::Range;

use super::cursor::{Char, Cursor};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Form {
    Bare,
    Quoted,
    /// A list or an object, with its brackets.
    Bracketed,
}

#[derive(Clone, Debug)]
pub struct Value {
    /// The value without its quotes. If its end is not clear, it extends to the end of the line.
    pub range: Range<usize>,
    pub form: Form,
    /// The position after its closing quote.
    pub end: usize,
}

/// Reads the value at the cursor. `url_depth` is that of the separator before it.
pub fn read(cursor: Cursor, url_depth: u8) -> Value {
    let mut inside = cursor;
    if let Some(quote) = take_opening_quote(&mut inside, url_depth) {
        return quoted(inside, quote);
    }
    bracketed(cursor).unwrap_or_else(|| bare(cursor, url_depth))
}

/// Python and Scala put letters before a quote, as in `u'...'`.
pub fn take_opening_quote(cursor: &mut Cursor, url_depth: u8) -> Option<Char> {
    let mut ahead = *cursor;
    ahead.take(|prefix| b"ubrfsN$".contains(&prefix.byte));
    let quote = ahead.take(|quote| quote.is_quote() && quote.url_depth <= url_depth)?;
    let mut triple = ahead;
    if triple.take(|next| next == quote).is_some() && triple.take(|next| next == quote).is_some() {
        ahead = triple;
    }
    *cursor = ahead;
    Some(quote)
}

fn quoted(mut cursor: Cursor, quote: Char) -> Value {
    let start = cursor.at;
    while let Some(next) = cursor.take(|next| !next.is_line_break() || next.len > 1) {
        // The string continues if a word, a doubled quote or `+` follows, as in `'it''s'` and `"a" + "b"`.
        if next == quote && !is_continued(cursor, quote, cursor.at - next.len == start) {
            return Value { range: start..cursor.at - next.len, form: Form::Quoted, end: cursor.at };
        }
        if next == quote {
            cursor.skip(|next| next.is_blank() || next.byte == b'+');
            cursor.take(|next| next == quote);
        }
    }
    Value { range: start..cursor.at, form: Form::Quoted, end: cursor.at }
}

fn is_continued(mut after: Cursor, quote: Char, is_empty: bool) -> bool {
    if after.is_at(Char::is_in_word) {
        return true;
    }
    let mut doubled = after;
    if doubled.take(|next| next == quote).is_some() {
        return !is_empty && doubled.is_at(Char::is_in_word);
    }
    after.skip(Char::is_blank);
    after.take_text("+") && {
        after.skip(Char::is_blank);
        after.is_at(|next| next == quote)
    }
}

fn bracketed(mut cursor: Cursor) -> Option<Value> {
    let start = cursor.at;
    let opening = cursor.take(|next| b"[{(".contains(&next.byte) && next.url_depth == 0)?.byte;
    let closing = if opening == b'(' { b')' } else { opening + 2 };
    let mut depth = 1;
    while let Some(next) = cursor.take(|next| !next.is_line_break()).filter(|_| cursor.at - start < 4096) {
        depth += i32::from(next.byte == opening) - i32::from(next.byte == closing);
        if depth == 0 {
            // In `{noop}secret` the bracket only starts the value.
            if cursor.is_at(Char::is_in_word) {
                cursor.at = bare(cursor, 0).end;
            }
            break;
        }
    }
    Some(Value { range: start..cursor.at, form: Form::Bracketed, end: cursor.at })
}

pub fn bare(mut cursor: Cursor, url_depth: u8) -> Value {
    let start = cursor.at;
    // The end of the value, without trailing punctuation that belongs to the sentence or list around it.
    let mut end = start;
    let mut open_brackets = 0;
    while let Some(next) = cursor.take(|_| true) {
        if next.url_depth <= url_depth && ends_bare_value(next, cursor) {
            break;
        }
        match next.byte {
            b'(' | b'[' | b'{' => open_brackets += 1,
            b')' | b']' | b'}' if open_brackets > 0 => open_brackets -= 1,
            b',' | b';' | b')' | b']' | b'}' | b'|' | b'\\' => continue,
            _ => {}
        }
        end = cursor.at;
    }
    Value { range: start..end, form: Form::Bare, end }
}

/// A password may contain any punctuation, so punctuation ends it only where something else clearly starts.
fn ends_bare_value(character: Char, after: Cursor) -> bool {
    match character.byte {
        b' ' | b'\t' | b'\n' | b'\r' => {
            let may_be_backslash_and_letter = character.len == 2 && after.is_at(|next| next.byte.is_ascii_lowercase());
            !may_be_backslash_and_letter || starts_assignment(after)
        }
        b'"' | b'\'' | b'`' => {
            after.peek().is_none_or(|next| next.is_quote() || b" \t\r\n,;:.)]}>/".contains(&next.byte))
        }
        b'<' => after.is_at(|next| next.byte == b'/'),
        b'&' | b';' | b',' | b'|' => starts_assignment(after) || character.byte == b',' && after.is_at(Char::is_quote),
        _ => false,
    }
}

fn starts_assignment(mut cursor: Cursor) -> bool {
    let name = cursor.skip(|next| next.byte.is_ascii_alphanumeric() || b"._-".contains(&next.byte));
    !name.is_empty() && cursor.take_text("=") && !cursor.is_at(|next| next.byte == b'=') && !cursor.is_at_line_end()
}

/// Returns the words and quoted strings up to the end of the line, as the arguments of a command or a call.
pub fn arguments(mut cursor: Cursor<'_>, max_distance: usize) -> impl Iterator<Item = Value> {
    let limit = cursor.at + max_distance;
    std::iter::from_fn(move || {
        loop {
            cursor.skip(|next| next.is_blank() || b",;()[]{}|".contains(&next.byte));
            // A backslash continues a shell's command on the next line.
            if cursor.text[..cursor.at].ends_with(b"\\") && cursor.take_text("\n") {
                continue;
            }
            if cursor.is_at_line_end() || cursor.at >= limit {
                return None;
            }
            // A quote that follows a word closes a string that began before the cursor.
            let is_closing = cursor.is_at(Char::is_quote)
                && cursor.previous().is_some_and(|before| !before.is_blank() && !b",([{=:".contains(&before.byte));
            let limited = Cursor::new(&cursor.text[..cursor.text.len().min(limit + 512)], cursor.at);
            let value = if is_closing { None } else { Some(read(limited, 0)) };
            match value.filter(|value| value.end > cursor.at) {
                Some(value) => {
                    cursor.at = value.end;
                    return Some(value);
                }
                None => cursor.at += cursor.peek()?.len,
            }
        }
    })
}
