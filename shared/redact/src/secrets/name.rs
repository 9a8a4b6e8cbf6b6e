//! A name such as `password`, whose value may be a secret, and the text around it.

use std::ops::Range;

use super::cursor::{Char, Cursor, word_start};
use super::sensitivity::{Sensitivity, sensitivity};

pub struct Name<'a> {
    pub text: &'a str,
    pub sensitivity: Sensitivity,
    /// At its first character.
    pub start: Cursor<'a>,
    /// Past its last character.
    pub end: Cursor<'a>,
}

impl<'a> Name<'a> {
    pub fn around(text: &'a [u8], keyword: Range<usize>) -> Option<Self> {
        let is_in_name = |byte: u8| byte.is_ascii_alphanumeric() || b"._-$".contains(&byte);
        let start = word_start(text, keyword.start, is_in_name);
        let start = start + text[start..].iter().take_while(|&&byte| byte == b'.').count();
        let word_length = |from: usize| text[from..].iter().take(400).take_while(|&&byte| is_in_name(byte)).count();
        let mut length = word_length(start);
        // Source code may fill in a part of the name, as in `fs.azure.account.key.{account}.blob`.
        if matches!(text[start + length - 1..], [b'.' | b'$', b'{', ..]) {
            let variable = word_length(start + length + 1);
            if text[start + length + 1 + variable..].starts_with(b"}") {
                length += variable + 2;
                length += word_length(start + length);
            }
        }
        let name = str::from_utf8(&text[start..start + length]).ok()?;
        // The rest belongs to the separator, as in `password->x`.
        let name = name.trim_end_matches(['-', '.', '$']);
        let mut sensitivity = sensitivity(name);
        if sensitivity == Sensitivity::Possible && name.eq_ignore_ascii_case("key") && text[..start].ends_with(b" ") {
            sensitivity = sensitivity.max(with_word_before(text, start, name));
        }
        if sensitivity == Sensitivity::Possible && matches!(text[..start], [.., b'?' | b'&']) {
            // A URL's parameter `key` or `signature`.
            sensitivity = Sensitivity::Likely;
        }
        let end = Cursor::new(text, start + name.len());
        let start = Cursor::new(text, start);
        (sensitivity > Sensitivity::None).then_some(Self { text: name, sensitivity, start, end })
    }

    pub fn is_password(&self) -> bool {
        self.text.eq_ignore_ascii_case("password") || self.text.eq_ignore_ascii_case("passwd")
    }

    pub fn is_option(&self) -> bool {
        self.text.starts_with('-') && !self.text.starts_with("-D")
    }

    /// Returns true for a property or a variable, and false for a word of a sentence.
    pub fn is_setting(&self) -> bool {
        let is_camel_case =
            self.text.as_bytes().windows(2).any(|pair| pair[0].is_ascii_lowercase() && pair[1].is_ascii_uppercase());
        (self.text.contains(['.', '_', '-']) || is_camel_case) && !self.is_class() && !self.ends_path()
    }

    /// Returns true for a class or a logger, as in `SecretManager$InvalidToken: token has expired`.
    pub fn is_class(&self) -> bool {
        let last = self.text.rsplit(['.', '$']).next().unwrap_or_default();
        let is_capitalized = last.starts_with(|c: char| c.is_ascii_uppercase()) && last.contains(char::is_lowercase);
        is_capitalized
            && (self.text.matches('.').count() >= 3 || self.sensitivity < Sensitivity::Certain)
            && !last.contains('-')
    }

    pub fn ends_path(&self) -> bool {
        self.start.previous().is_some_and(|before| before.byte == b'/')
    }

    /// Returns true for the `secret` in `arn:aws:secretsmanager:REGION:ACCOUNT:secret:NAME`.
    pub fn is_in_arn(&self) -> bool {
        self.text == "secret" && matches!(self.start.text[..self.start.at], [.., b'0'..=b'9', b':'])
    }

    pub fn is_header(&self) -> bool {
        let lower = self.text.to_ascii_lowercase();
        (lower.ends_with("authorization") || lower.ends_with("cookie")) && !lower.contains('.')
    }

    pub fn starts_line(&self) -> bool {
        self.start.back_over(Char::is_blank).previous().is_none_or(Char::is_line_break)
    }

    /// Returns true if the name follows an opening bracket, as in `("password", ...` and `[(u'password', ...`.
    pub fn starts_bracket(&self) -> bool {
        let before = self.start.back_over(|before| before.is_quote() || b"ubr ".contains(&before.byte)).previous();
        before.is_some_and(|before| b"([|".contains(&before.byte))
    }

    pub fn is_quoted(&self) -> bool {
        self.end.is_at(Char::is_quote)
    }
}

/// Rates the name together with the word before it, because "API key" is certainly a secret and "key" is not.
fn with_word_before(text: &[u8], start: usize, name: &str) -> Sensitivity {
    let before = word_start(text, start - 1, |byte| byte.is_ascii_alphabetic());
    let both = sensitivity(&format!("{} {name}", String::from_utf8_lossy(&text[before..start - 1])));
    if both == Sensitivity::Certain { both } else { Sensitivity::None }
}
