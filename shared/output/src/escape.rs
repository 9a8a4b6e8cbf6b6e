//! Keeps text from the cluster from acting on a terminal or splitting a row.

/// Control characters, and those that reorder or break the text around them.
fn needs_escape(c: char) -> bool {
    c.is_control() || matches!(c, '\u{200e}' | '\u{200f}' | '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

pub fn terminal(text: &str) -> String {
    text.chars().fold(String::with_capacity(text.len()), |mut safe, c| {
        if needs_escape(c) {
            safe.extend(c.escape_default())
        } else {
            safe.push(c)
        }
        safe
    })
}

/// A backslash is doubled, so that the escapes can be undone. A formula gets a backslash before it.
pub fn tsv(text: &str) -> String {
    let cell = terminal(&text.replace('\\', "\\\\"));
    if is_formula(&cell) { format!("\\{cell}") } else { cell }
}

/// A spreadsheet drops the quotes around a cell, and may drop leading spaces, before it looks for a formula.
fn is_formula(cell: &str) -> bool {
    let cell = cell.trim_start();
    let is_number = |digits: &str| digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.');
    cell.starts_with(['=', '+', '-', '@', '"']) && !cell.strip_prefix(['+', '-']).is_some_and(is_number)
}

/// Quotes one word of a command that may be pasted into a shell.
pub fn shell(word: &str) -> String {
    let is_plain = word.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-/=".contains(&byte));
    // zsh reads a leading = as the path of a command.
    if is_plain && !word.is_empty() && !word.starts_with('=') {
        word.to_owned()
    } else {
        format!("'{}'", word.replace('\'', r"'\''"))
    }
}

/// Escapes the control characters that JSON allows, because JSON is often printed to a terminal. Line breaks stay.
pub fn json(document: &str) -> String {
    document.chars().fold(String::with_capacity(document.len()), |mut safe, c| {
        if needs_escape(c) && c != '\n' {
            safe.push_str(&format!("\\u{:04x}", u32::from(c)))
        } else {
            safe.push(c)
        }
        safe
    })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    #[test]
    fn a_cell_is_no_formula_and_a_number_stays_one() {
        for formula in ["=1+1", "+A1", "-2+3", "@SUM(A1)", " =1", "\"=1+1\"", "-cmd|' /C calc'!A0"] {
            assert_eq!(super::tsv(formula), format!("\\{formula}"));
        }
        for plain in ["-104", "+5", "-1.5", "-", "a=b", ""] {
            assert_eq!(super::tsv(plain), plain);
        }
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn a_shell_reads_a_word_back(word in "[ -~é]{0,8}") {
            prop_assert_eq!(shlex::split(&super::shell(&word)), Some(vec![word]));
        }

        #[test]
        fn no_control_character_gets_through_and_json_keeps_its_value(text in "[\\x00-\\xa0\u{202e}\u{2028}é]{0,20}") {
            prop_assert!(!super::terminal(&text).contains(super::needs_escape));
            prop_assert!(!super::tsv(&text).contains(super::needs_escape));
            let document = super::json(&serde_json::to_string(&text).unwrap());
            prop_assert!(!document.contains(super::needs_escape));
            prop_assert_eq!(serde_json::from_str::<String>(&document).unwrap(), text);
        }
    }
}
