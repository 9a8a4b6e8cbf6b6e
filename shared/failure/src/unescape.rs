//! Removes the changes that copying and pasting makes to a text: colour codes, HTML entities, JSON and Markdown
//! escapes, and typographic quotes.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

/// Replaces an escaped line break. It is not `\n`, so that the line numbers of the file stay correct.
pub const ESCAPED_BREAK: char = '\u{b}';
pub const LINE_BREAKS: [char; 3] = ['\n', '\r', ESCAPED_BREAK];
/// The characters that HTML or JSON may escape.
pub const ESCAPABLE: [char; 7] = ['\'', '"', '<', '>', '&', '/', '='];

pub fn unescape(text: &str) -> String {
    let mut result = String::with_capacity(text.len());
    for line in text.split_inclusive('\n') {
        // Either kind of escape may be inside the other.
        let line = decode_html(line.into());
        let line = decode_html(decode_backslash_escapes(line));
        if line.is_ascii() && !line.contains('\0') {
            result.push_str(&line);
            continue;
        }
        result.extend(line.chars().filter_map(|character| match character {
            '\0' | '\u{feff}' | '\u{200b}' => None,
            '\u{a0}' => Some(' '),
            '‘' | '’' => Some('\''),
            '“' | '”' => Some('"'),
            '−' | '–' => Some('-'),
            other => Some(other),
        }));
    }
    result
}

fn decode_html(line: Cow<'_, str>) -> Cow<'_, str> {
    if !line.contains('&') && !line.contains("<br") {
        return line;
    }
    let content = line.strip_suffix('\n').unwrap_or(&line);
    let mut decoded = html_escape::decode_html_entities(content).into_owned();
    for line_break in ["\n", "<br>", "<br/>", "<br />"] {
        decoded = decoded.replace(line_break, ESCAPED_BREAK.encode_utf8(&mut [0; 4]));
    }
    (decoded + &line[content.len()..]).into()
}

fn decode_backslash_escapes(line: Cow<'_, str>) -> Cow<'_, str> {
    static COLOUR: LazyLock<Regex> = LazyLock::new(|| regex(r"(\x1b|\\u001[bB]|\^\[)\[[0-9;?]*[A-Za-z]"));
    static ESCAPE: LazyLock<Regex> = LazyLock::new(|| regex(r#"\\+(u[0-9a-fA-F]{4}|[nrt"'/_*\[\]])"#));
    if !line.contains(['\x1b', '\\', '^']) {
        return line;
    }
    let line = COLOUR.replace_all(&line, "").into_owned();
    // The backslashes of a Windows path are not escapes. Neither is a single '\n' that a message quotes.
    let is_windows_path = has_drive_letter(&line) && !line.contains(":\\n") && !line.contains("\\\\");
    let is_quoted_break = line.matches('\\').count() == 1 && line.contains("\\n'");
    if is_windows_path || is_quoted_break {
        return line.into();
    }
    ESCAPE.replace_all(&line, decode_escape).into_owned().into()
}

/// Returns whether the line contains a Windows path such as `C:\tmp`.
fn has_drive_letter(line: &str) -> bool {
    line.match_indices(":\\").any(|(colon, _)| match line.as_bytes()[..colon] {
        [.., before, letter] => letter.is_ascii_alphabetic() && !before.is_ascii_alphanumeric(),
        [letter] => letter.is_ascii_alphabetic(),
        [] => false,
    })
}

fn regex(expression: &str) -> Regex {
    Regex::new(expression).expect("the expression is valid")
}

fn decode_escape(found: &Captures) -> String {
    match &found[1] {
        "n" | "r" | "u000a" | "u000A" => ESCAPED_BREAK.to_string(),
        "t" => "\t".to_owned(),
        code if code.len() == 5 => {
            let character = u32::from_str_radix(&code[1..], 16).ok().and_then(char::from_u32);
            character.filter(|character| !character.is_control()).unwrap_or(' ').to_string()
        }
        plain => plain.to_owned(),
    }
}
