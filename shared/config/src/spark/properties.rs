//! Reads a Java properties file, such as `spark-defaults.conf`.
//!
//! The only crate that reads these as Java does would add 0.8 MB to yarn-fit, so it only checks this code in a test.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex_lite::{Captures, Regex};

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is valid")
}

/// A comment, or a setting with the lines that continue it.
static LINE: LazyLock<Regex> =
    LazyLock::new(|| regex(r"(?s)[ \t\f\r\n]*(?:[#!][^\r\n]*|((?:\\\r\n|\\.?|[^\\\r\n])*))"));
static CONTINUATION: LazyLock<Regex> = LazyLock::new(|| regex(r"(\\\\)|\\(?:\r\n|[\r\n]|$)[ \t\f]*"));
static SETTING: LazyLock<Regex> = LazyLock::new(|| regex(r"^((?:\\.|[^\\=: \t\f])*)[ \t\f]*[=:]?(.*)"));
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| regex(r"((?:\\u[0-9a-fA-F]{4})+)|\\(.)"));

/// Returns the keys and values in the order of the file. The values are trimmed, as Spark trims them.
pub fn parse(text: &str) -> Vec<(String, String)> {
    let setting = |line: &str| {
        let parts = SETTING.captures(line)?;
        Some((unescape(&parts[1]), unescape(&parts[2]).trim().to_owned()))
    };
    logical_lines(text).filter_map(|line| setting(&line)).collect()
}

/// Returns the key of a setting with a `\u` that four hexadecimal digits do not follow. Java refuses such a file.
pub fn key_with_malformed_escape(text: &str) -> Option<String> {
    let is_malformed = |escape: Captures| escape.get(2).is_some_and(|letter| letter.as_str() == "u");
    let line = logical_lines(text).find(|line| ESCAPE.captures_iter(line).any(is_malformed))?;
    Some(SETTING.captures(&line)?[1].to_owned())
}

fn logical_lines(text: &str) -> impl Iterator<Item = Cow<'_, str>> {
    let lines = LINE.captures_iter(text).filter_map(|line| Some(CONTINUATION.replace_all(line.get(1)?.as_str(), "$1")));
    lines.filter(|line| !line.is_empty())
}

fn unescape(text: &str) -> String {
    let character = |escape: &Captures| match escape.get(2).map(|letter| letter.as_str()) {
        Some("t") => "\t".to_owned(),
        Some("n") => "\n".to_owned(),
        Some("r") => "\r".to_owned(),
        Some("f") => "\x0c".to_owned(),
        Some(other) => other.to_owned(),
        None => {
            let units = escape[1].split("\\u").filter_map(|digits| u16::from_str_radix(digits, 16).ok());
            String::from_utf16_lossy(&Vec::from_iter(units))
        }
    };
    ESCAPE.replace_all(text, character).into_owned()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn pairs<const N: usize>(pairs: [(&str, &str); N]) -> [(String, String); N] {
        pairs.map(|(key, value)| (key.to_owned(), value.to_owned()))
    }

    #[test]
    fn follows_the_syntax_of_java() {
        let text = "# a\\\n! b\n a=1\r\nb : 2 \rc\\ d\t= =3\ne 4\\\n  5\nf\ng \\u0041\\\\\nh 1 # no comment\\";
        let expected =
            [("a", "1"), ("b", "2"), ("c d", "=3"), ("e", "45"), ("f", ""), ("g", "A\\"), ("h", "1 # no comment")];
        assert_eq!(parse(text), pairs(expected));
    }

    #[test]
    fn reads_utf_8_and_ignores_escapes_in_comments() {
        let name = "日次集計é".repeat(2000);
        let text = format!("# copied from C:\\users\\alice\nspark.app.name {name}\n");
        assert_eq!(parse(&text), pairs([("spark.app.name", &name)]));
    }

    #[test]
    fn only_a_setting_can_have_a_malformed_escape() {
        assert_eq!(key_with_malformed_escape("# C:\\users\na C:\\\\users \\u00e9\n"), None);
        assert_eq!(key_with_malformed_escape("a 1\nb C:\\users\n").as_deref(), Some("b"));
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn it_agrees_with_the_crate_java_properties(
            text in r"([ \t]?([#!]?[aé]([ \t=:#!aé]|\\[ =:tnd\\]|\\u00e9|\\(\n|\r\n|\r) ?a){0,8})?(\n|\r\n|\r)){0,4}",
        ) {
            let mut wanted = Vec::new();
            let mut reader = java_properties::PropertiesIter::new_with_encoding(text.as_bytes(), encoding_rs::UTF_8);
            reader.read_into(|key, value| wanted.push((key, value.trim().to_owned()))).unwrap();
            prop_assert_eq!(parse(&text), wanted);
        }

        #[test]
        fn a_setting_is_read_whatever_comes_before_it(noise in "[\\\\a=: u#\n\ré]{0,20}", separator in " *[ =:]\t?") {
            let properties = parse(&format!("{noise}\n\nspark.x{separator}8g \n"));
            prop_assert_eq!(properties.last(), Some(&("spark.x".to_owned(), "8g".to_owned())));
        }
    }
}
