//! Finds the value that follows a name such as `password`, with any separator between them.

use std::ops::Range;

use super::cursor::{Char, Cursor, word_start};
use super::name::Name;
use super::sensitivity::Sensitivity;
use super::separator::{Separator, ValueStart};
use super::shape::{Shape, is_column_type, is_common_word, shape};
use super::value::{Form, Value};
use super::{nearby, separator, table, value};

/// `keyword` is the range of a keyword such as `pass`, which may be a part of such a name.
pub fn find(text: &[u8], keyword: Range<usize>, found: &mut Vec<Range<usize>>) {
    if let Some(name) = Name::around(text, keyword) {
        find_for(&name, found);
    }
}

/// Finds the value after the word "password" in another language.
pub fn find_after_translation(text: &[u8], word: Range<usize>, found: &mut Vec<Range<usize>>) {
    let start = Cursor::new(text, word.start);
    let end = Cursor::new(text, word.end);
    find_for(&Name { text: "password", sensitivity: Sensitivity::Certain, start, end }, found);
}

fn find_for(name: &Name, found: &mut Vec<Range<usize>>) {
    if let Some(range) = element_text(name) {
        return found.push(range);
    }
    if name.is_in_arn() || table::find(name, found) {
        return;
    }
    found.extend(value_before(name));
    let Some(value_start) = separator::read(name.end, name.is_option()) else { return };
    let range =
        if name.is_option() { option_value(name, &value_start) } else { value_after_separator(name, &value_start) };
    // A word or a call may be only the start of the value, as in `getenv("DB_PASS") or "..."`.
    if range.clone().is_none_or(|range| matches!(shape(&name.start.text[range]), Shape::Word | Shape::Identifier)) {
        nearby::find(name, &value_start, found);
    }
    found.extend(range);
}

/// Returns the text of `<password>...</password>`.
fn element_text(name: &Name) -> Option<Range<usize>> {
    let tag_start = name.start.back_over(|before| before.byte == b':' || before.byte.is_ascii_alphanumeric());
    tag_start.previous().filter(|before| before.byte == b'<')?;
    let mut cursor = name.end;
    if cursor.is_at(Char::is_blank) {
        cursor.skip(|next| !next.is_line_break() && !b"<>/".contains(&next.byte));
    }
    // In a usage message, `<password>` is a placeholder and has no closing tag.
    cursor.take_text(">").then(|| up_to_closing_tag(cursor)).flatten().filter(|range| {
        let mut closing = Cursor::new(cursor.text, range.end);
        closing.skip(|next| next.byte != b'/');
        closing.skip(|next| next.byte != b'>');
        cursor.text[..closing.at].ends_with(name.text.as_bytes())
            && name.sensitivity.is_secret_if_assigned(&cursor.text[range.clone()])
    })
}

fn up_to_closing_tag(mut cursor: Cursor) -> Option<Range<usize>> {
    cursor.skip(|next| next.is_blank() || next.is_line_break());
    let closing = if cursor.take_text("<![CDATA[") { "]]>" } else { "</" };
    let start = cursor.at;
    while cursor.at - start < 16 << 10 {
        let end = cursor.at;
        if cursor.take_text(closing) {
            return Some(start..start + cursor.text[start..end].trim_ascii_end().len());
        }
        cursor.take(|next| next.byte != b'<' || closing == "]]>")?;
    }
    None
}

/// Returns the argument after an option. It may be on a later line, and may follow Spark's `--arg`.
fn option_value(name: &Name, value_start: &ValueStart) -> Option<Range<usize>> {
    if value_start.separator >= Separator::Assignment {
        return value_after_separator(name, value_start);
    }
    let mut cursor = value_start.cursor;
    let mut ahead = cursor;
    ahead.skip(Char::is_quote);
    let follows_arg = ahead.take_word(&["--arg", "--args", "-arg"]);
    if follows_arg {
        ahead.take(Char::is_quote);
        ahead.skip(|next| next.is_blank() || next.is_line_break() || next.byte == b',');
        cursor = ahead;
    }
    // Where each argument is logged on a line of its own, the lines share a prefix.
    let is_logged_alone = value_start.crosses_line && !follows_arg && !name.starts_line() && !name.is_quoted();
    let value = if is_logged_alone {
        value::arguments(cursor, 512).last()?
    } else {
        value::read(cursor, value_start.url_depth)
    };
    let text = &cursor.text[value.range.clone()];
    let is_next_option = text.starts_with(b"-") && shape(text) != Shape::Password && shape(text) != Shape::Random;
    let is_in_sentence =
        value.form == Form::Bare && is_common_word(text) && (text.len() <= 3 || continues_sentence(cursor, &value));
    (name.sensitivity.is_secret_if_assigned(text) && !is_next_option && !is_in_sentence).then_some(value.range)
}

fn value_after_separator(name: &Name, value_start: &ValueStart) -> Option<Range<usize>> {
    let cursor = value_start.cursor;
    if value_start.separator == Separator::Element {
        let range = up_to_closing_tag(cursor).unwrap_or(cursor.at..cursor.line_end());
        return name.sensitivity.is_secret_if_assigned(&cursor.text[range.clone()]).then_some(range);
    }
    if name.is_header() && value_start.separator == Separator::Colon && !value_start.crosses_line {
        return header_value(cursor);
    }
    if let Some(item) = first_item(name, value_start) {
        return Some(item);
    }
    let value = value::read(cursor, value_start.url_depth);
    let text = &cursor.text[value.range.clone()];
    let is_secret = match value.form {
        // The names inside a list or an object are examined separately.
        Form::Bracketed if name.sensitivity < Sensitivity::Certain || text.len() == 1 => false,
        _ if belongs_to_name(name, value_start, &value) => name.sensitivity.is_secret_if_assigned(text),
        Form::Bracketed => false,
        _ if value_start.crosses_line && !ends_line(cursor, &value) => false,
        _ if value_start.separator == Separator::Colon && name.sensitivity == Sensitivity::Possible => {
            name.sensitivity.is_secret_if_assigned(text)
        }
        _ => name.sensitivity.is_secret_if_nearby(text) && !is_assignment(text),
    };
    // In a properties file a password may contain spaces.
    let takes_whole_line = value.form == Form::Bare
        && value_start.separator >= Separator::Colon
        && name.sensitivity == Sensitivity::Certain
        && name.starts_line()
        && continues_sentence(cursor, &value);
    let end = if takes_whole_line { cursor.line_end() } else { value.range.end };
    is_secret.then_some(value.range.start..end)
}

/// Returns the first item of a list that is assigned to the name, as in `Token=[...]`. It may be on the next line.
fn first_item(name: &Name, value_start: &ValueStart) -> Option<Range<usize>> {
    let mut cursor = value_start.cursor;
    if value_start.separator != Separator::Assignment || !cursor.take_text("[") {
        return None;
    }
    let is_on_next_line = cursor.is_at_line_end();
    cursor.skip(|next| next.is_blank() || next.is_line_break());
    let item = value::read(cursor, 0);
    let text = &cursor.text[item.range.clone()];
    let is_plain_word = item.form != Form::Quoted && shape(text) == Shape::Word;
    // If the name certainly means a secret, the caller removes a list on one line completely.
    let needs_only_first_item = is_on_next_line || name.sensitivity < Sensitivity::Certain;
    (needs_only_first_item
        && item.form != Form::Bracketed
        && !is_plain_word
        && name.sensitivity.is_secret_if_assigned(text))
    .then_some(item.range)
}

/// Returns whether the syntax alone shows that this is the name's value, whatever the value looks like.
fn belongs_to_name(name: &Name, value_start: &ValueStart, value: &Value) -> bool {
    let cursor = value_start.cursor;
    let text = &cursor.text[value.range.clone()];
    let is_quoted = value.form == Form::Quoted;
    let is_last = ends_line(cursor, value);
    if value_start.crosses_line {
        let is_next_key = text.ends_with(b":") || is_assignment(text) || !is_quoted && !is_last;
        let is_indented = cursor.previous().is_some_and(Char::is_blank);
        return value_start.separator >= Separator::Colon && is_indented && !is_next_key;
    }
    let is_plain_word = !is_quoted && (is_common_word(text) || is_assignment(text) || is_column_type(text));
    match value_start.separator {
        Separator::Assignment | Separator::Element => true,
        _ if name.is_class() || name.ends_path() || name.text.starts_with('$') => false,
        Separator::Colon if name.sensitivity == Sensitivity::Certain => {
            !is_plain_word && (shape(text) != Shape::Identifier || name.starts_line()) || is_last && name.starts_line()
        }
        Separator::Colon => !is_plain_word && (is_quoted || name.is_setting() || is_last && name.starts_line()),
        Separator::Call => {
            is_quoted
                && name.sensitivity == Sensitivity::Certain
                && shape(text) != Shape::Identifier
                && !name.text.contains("get")
        }
        Separator::Comma => {
            let mut after = Cursor::new(cursor.text, value.end);
            after.skip(Char::is_blank);
            let is_pair = name.starts_bracket() && after.is_at(|next| b")]|".contains(&next.byte));
            let is_call = is_pair && name.is_quoted() && is_quoted;
            let is_compared = is_quoted && cursor.text[name.end.at..cursor.at].ends_with(b"= ");
            is_call || is_compared || !is_plain_word && (is_pair || name.is_setting() && is_last)
        }
        Separator::Space if is_quoted => {
            name.sensitivity == Sensitivity::Certain && shape(text) != Shape::Identifier || name.is_setting()
        }
        Separator::Space if is_plain_word || !is_last => false,
        Separator::Space if name.sensitivity == Sensitivity::Certain => {
            name.is_setting() || name.is_password() && shape(text) == Shape::Word
        }
        Separator::Space => {
            name.is_setting() && (name.starts_line() || cursor.previous().is_some_and(|gap| gap.byte == b'\t'))
        }
    }
}

fn ends_line(cursor: Cursor, value: &Value) -> bool {
    let mut after = Cursor::new(cursor.text, value.end);
    after.skip(|next| next.is_blank() || b",;".contains(&next.byte));
    after.is_at_line_end()
}

/// Returns whether a plain word follows the value.
fn continues_sentence(cursor: Cursor, value: &Value) -> bool {
    let mut after = Cursor::new(cursor.text, value.end);
    if after.take(|next| next.byte == b' ').is_none() || !after.is_at(Char::is_in_word) {
        return false;
    }
    !is_assignment(&cursor.text[value::bare(after, 0).range])
}

/// Returns true for a word such as `user=etl`, and false for a key that ends in Base64's padding.
fn is_assignment(word: &[u8]) -> bool {
    let name_length = word.iter().take_while(|byte| byte.is_ascii_alphabetic() || b"._-".contains(byte)).count();
    name_length > 0 && matches!(word[name_length..], [b'=', next, ..] if next != b'=')
}

/// Returns an HTTP header's value, which may have spaces and quotes. It ends with its line, or the enclosing string.
fn header_value(mut cursor: Cursor) -> Option<Range<usize>> {
    let start = cursor.at;
    let first_word = &cursor.text[value::bare(cursor, 0).range];
    let is_scheme = ["basic", "bearer", "digest", "negotiate", "token"]
        .iter()
        .any(|scheme| first_word.eq_ignore_ascii_case(scheme.as_bytes()));
    // A logger may be called Authorization too, and a sentence follows it.
    let words = value::arguments(cursor, 100).take(3).count();
    let is_sentence =
        is_common_word(first_word) || words > 2 && shape(first_word) == Shape::Word && !first_word.contains(&b'=');
    if is_sentence && !is_scheme {
        return None;
    }
    let mut open_quote = None;
    while let Some(next) = cursor.peek().filter(|next| !next.is_line_break()) {
        if open_quote == Some(next) {
            open_quote = None;
        } else if next.is_quote() && open_quote.is_none() {
            if cursor.at > start && !cursor.previous().is_some_and(|before| b"= [".contains(&before.byte)) {
                break;
            }
            open_quote = Some(next);
        }
        cursor.at += next.len;
    }
    Some(start..cursor.at)
}

/// Returns a value that comes before its name: `{"value": V, "name": N}` or `<value>V</value><name>N</name>`.
fn value_before(name: &Name) -> Option<Range<usize>> {
    let text = name.start.text;
    let is_delimiter = |before: Char| before.is_quote() || before.is_blank() || b":=>".contains(&before.byte);
    let label_end = name.start.back_over(is_delimiter).at;
    let label = &text[word_start(text, label_end, |byte| byte.is_ascii_alphabetic())..label_end];
    if name.sensitivity < Sensitivity::Likely
        || !(label.eq_ignore_ascii_case(b"name") || label.eq_ignore_ascii_case(b"key"))
    {
        return None;
    }
    let window_start = label_end.saturating_sub(512);
    let window = text[window_start..label_end].to_ascii_lowercase();
    let object_start = memchr::memmem::rfind(&window, b"<property").max(memchr::memrchr(b'{', &window));
    let object_start = object_start.or(memchr::memmem::rfind(&window, b"<value"))?;
    let value_label = window_start + object_start + memchr::memmem::find(&window[object_start..], b"value")?;
    let mut cursor = Cursor::new(text, value_label + "value".len());
    let range = if cursor.take_text(">") {
        up_to_closing_tag(cursor)?
    } else {
        let value_start =
            separator::read(cursor, false).filter(|value_start| value_start.separator >= Separator::Colon)?;
        value::read(value_start.cursor, value_start.url_depth).range
    };
    (range.end < label_end && name.sensitivity.is_secret_if_assigned(&text[range.clone()])).then_some(range)
}
