//! Reads the separator between a name and its value.

use super::cursor::{Char, Cursor};
use super::value::take_opening_quote;

/// The kinds of separator. A later one shows more clearly that a value follows.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub enum Separator {
    /// Spaces alone, as between the words of a sentence.
    Space,
    /// A comma, a bar or other punctuation that also separates the items of a list.
    Comma,
    /// The bracket of a call, as in `setPassword(`.
    Call,
    /// A colon, which may also be part of a sentence.
    Colon,
    Assignment,
    /// The value is the text of an XML element.
    Element,
}

/// Where a value starts, and what separates it from its name.
pub struct ValueStart<'a> {
    pub separator: Separator,
    pub url_depth: u8,
    pub crosses_line: bool,
    /// At the value, or at its opening quote.
    pub cursor: Cursor<'a>,
}

/// These wrap a value, as in `Some(x)`.
const WRAPPERS: [&str; 7] = ["Some(", "Optional[", "SecretStr(", "Secret(", "String(", "lit(", "Literal("];
const TYPES: [&str; 6] = ["str", "string", "bytes", "text", "Optional[str]", "Option[String]"];

/// Returns None if the name is only a part of a path or an address, or the last word of a sentence.
pub fn read(mut cursor: Cursor<'_>, is_option: bool) -> Option<ValueStart<'_>> {
    // As in `/secrets/db`, `token@host`, and `password#12` in one of Spark's plans.
    if cursor.is_at(|next| b"/@#".contains(&next.byte) && next.url_depth == 0) {
        return None;
    }
    skip_index(&mut cursor);
    let is_quoted = skip_quotes_and_brackets(&mut cursor);
    if let Some(value_start) = labelled_value(cursor, is_quoted, is_option) {
        return Some(value_start);
    }
    if !is_quoted && cursor.take_text("(") {
        cursor.skip(Char::is_blank);
        return Some(ValueStart { separator: Separator::Call, url_depth: 0, crosses_line: false, cursor });
    }
    let is_spaced = !cursor.skip(Char::is_blank).is_empty();
    let url_depth = cursor.previous().into_iter().chain(cursor.peek()).map(|one| one.url_depth).max().unwrap_or(0);
    let mut separator = take_separator(&mut cursor);
    let is_followed_by_space = !cursor.skip(|next| next.is_blank() && next.url_depth <= url_depth).is_empty();
    match separator {
        Separator::Space if !is_spaced && !cursor.is_at_line_end() => return None,
        Separator::Colon if is_quoted || skip_type(&mut cursor) => separator = Separator::Assignment,
        // In `password= next=1` the value is empty.
        Separator::Assignment if is_followed_by_space && !is_spaced && !is_quoted => separator = Separator::Colon,
        _ => {}
    }
    let crosses_line = skip_line_break(&mut cursor);
    if WRAPPERS.iter().any(|wrapper| cursor.take_text(wrapper)) {
        cursor.skip(Char::is_blank);
    }
    Some(ValueStart { separator, url_depth, crosses_line, cursor })
}

fn skip_index(cursor: &mut Cursor) {
    let mut ahead = *cursor;
    if ahead.take_text("[") {
        ahead.skip(|next| next.byte.is_ascii_digit());
        if ahead.take_text("]") {
            *cursor = ahead;
        }
    }
}

/// Skips the quotes and brackets after a name, as in `env["PASSWORD"]`. Returns whether there was a quote.
fn skip_quotes_and_brackets(cursor: &mut Cursor) -> bool {
    let is_quoted = !cursor.skip(Char::is_quote).is_empty();
    cursor.skip(|next| b"])".contains(&next.byte));
    is_quoted
}

fn take_separator(cursor: &mut Cursor) -> Separator {
    use Separator::{Assignment, Colon, Comma, Space};
    // `:-` gives a shell variable its default.
    const SYMBOLS: [(&str, Separator); 12] = [
        ("=>", Assignment),
        ("->", Assignment),
        (":=", Assignment),
        (":-", Assignment),
        ("?=", Assignment),
        ("== ", Comma),
        ("=", Assignment),
        ("::", Comma),
        ("://", Comma),
        (":", Colon),
        (",", Comma),
        ("|", Comma),
    ];
    let mut ahead = *cursor;
    let symbols = ahead.skip(|next| b"=:->~<!*.".contains(&next.byte));
    // An arrow of any length, or a row of dots.
    if symbols.len() > 2
        && (ahead.is_at(Char::is_blank) || cursor.text[symbols.clone()].ends_with(b"..."))
        && !cursor.text[symbols.clone()].ends_with(b"**")
    {
        let is_arrow = ahead.previous().is_some_and(|last| last.byte == b'>');
        if is_arrow || cursor.text[symbols].iter().all(|byte| b"=:-.".contains(byte)) {
            *cursor = ahead;
            return if is_arrow { Assignment } else { Colon };
        }
    }
    if let Some(&(_, separator)) = SYMBOLS.iter().find(|(symbol, _)| cursor.take_text(symbol)) {
        return separator;
    }
    if ["- ", "> ", "!= ", "+ "].iter().any(|symbol| cursor.take_text(symbol)) { Comma } else { Space }
}

/// Skips the type in `password: str = "x"`.
fn skip_type(cursor: &mut Cursor) -> bool {
    let mut ahead = *cursor;
    let has_type = ahead.take_word(&TYPES) && ahead.take_text(" =");
    if has_type {
        ahead.skip(Char::is_blank);
        *cursor = ahead;
    }
    has_type
}

/// Skips a line break, and the `|` or `>` with which YAML starts a block.
fn skip_line_break(cursor: &mut Cursor) -> bool {
    let mut ahead = *cursor;
    if ahead.take(|next| b"|>".contains(&next.byte)).is_some() {
        ahead.take_text("-");
    }
    if ahead.take(Char::is_line_break).is_none() {
        return false;
    }
    ahead.take(|next| next.byte == b'\n');
    ahead.skip(Char::is_blank);
    *cursor = ahead;
    true
}

/// Finds the value if the name is itself a value, as in `<name>N</name><value>V</value>` and `{"name": N, "value": V}`.
fn labelled_value(cursor: Cursor<'_>, is_quoted: bool, is_option: bool) -> Option<ValueStart<'_>> {
    let value_start = |separator, cursor| Some(ValueStart { separator, url_depth: 0, crosses_line: false, cursor });
    if let Some(value) = next_element(cursor, is_quoted, is_option) {
        return value_start(Separator::Element, value);
    }
    let mut ahead = cursor;
    let gap = ahead.skip(|next| next.is_blank() || next.is_line_break() || b",;".contains(&next.byte));
    take_opening_quote(&mut ahead, u8::MAX);
    let label = ahead.skip(|next| next.byte.is_ascii_alphabetic());
    let label = &cursor.text[label];
    if gap.is_empty() || !(label.eq_ignore_ascii_case(b"value") || label.ends_with(b"Value") || label == b"val") {
        return None;
    }
    ahead.skip(Char::is_quote);
    ahead.skip(Char::is_blank);
    if take_separator(&mut ahead) < Separator::Colon {
        return None;
    }
    ahead.skip(Char::is_blank);
    value_start(Separator::Assignment, ahead)
}

/// Finds the element that contains the value, if the name is the text or an attribute of an element.
fn next_element(mut cursor: Cursor<'_>, is_quoted: bool, is_option: bool) -> Option<Cursor<'_>> {
    let is_space = |next: Char| next.is_blank() || next.is_line_break();
    if is_quoted && cursor.take_text(">") {
        return Some(cursor);
    }
    cursor.skip(is_space);
    let closed = cursor.take_text("</").then(|| cursor.skip(Char::is_in_word))?;
    let closed = &cursor.text[closed];
    // A few elements, such as <description>, may come between the two.
    for _ in 0..12 {
        cursor.skip(|next| next.byte != b'<');
        // Oozie gives each argument a property of its own.
        if !is_option && cursor.take_text("</property") || !cursor.take_text("<") {
            return None;
        }
        let opened = cursor.skip(Char::is_in_word);
        let opened = &cursor.text[opened];
        let is_next_item = opened == closed && !closed.eq_ignore_ascii_case(b"name");
        if is_next_item || opened.eq_ignore_ascii_case(b"value") || opened == b"string" {
            cursor.skip(|next| next.byte != b'>');
            return cursor.take_text(">").then_some(cursor);
        } else if opened == closed {
            return None;
        }
    }
    None
}
