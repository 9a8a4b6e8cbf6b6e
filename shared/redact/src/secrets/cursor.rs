//! Reads text one character at a time, and decodes the escapes that JSON, shells, HTML and URLs add.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Char {
    /// The decoded character. A byte outside ASCII is left as it is.
    pub byte: u8,
    /// Its length in the text. `"` and `\"` are different quotes.
    pub len: usize,
    /// How often it was URL-encoded. `%26` in a password does not end it where `&` would.
    pub url_depth: u8,
}

impl Char {
    pub fn is_quote(self) -> bool {
        matches!(self.byte, b'"' | b'\'' | b'`')
    }

    pub fn is_blank(self) -> bool {
        matches!(self.byte, b' ' | b'\t')
    }

    pub fn is_line_break(self) -> bool {
        matches!(self.byte, b'\n' | b'\r')
    }

    pub fn is_in_word(self) -> bool {
        self.byte.is_ascii_alphanumeric() || self.byte == b'_' || !self.byte.is_ascii()
    }
}

const ENCODED_FORMS: [(&str, u8); 19] = [
    ("'\\''", b'\''),
    ("'\"'\"'", b'\''),
    ("&quot;", b'"'),
    ("&#34;", b'"'),
    ("&#39;", b'\''),
    ("&#039;", b'\''),
    ("&#x27;", b'\''),
    ("&apos;", b'\''),
    ("&#61;", b'='),
    ("&lt;", b'<'),
    ("&gt;", b'>'),
    ("&amp;", b'&'),
    ("“", b'"'),
    ("”", b'"'),
    ("‘", b'\''),
    ("’", b'\''),
    ("\u{a0}", b' '),
    ("：", b':'),
    ("[\\r]", b'\r'),
];
const MAX_ESCAPE_LENGTH: usize = 8;

fn decode(text: &[u8]) -> Option<Char> {
    let first = *text.first()?;
    let escaped = match first {
        b'\\' => backslash_escape(text),
        b'%' => percent_escape(text),
        0x1b => colour_code(text),
        b'\'' | b'&' | b'[' | 0xc2 | 0xe2 | 0xef => {
            let form = ENCODED_FORMS.iter().find(|(form, _)| text.starts_with(form.as_bytes()));
            form.map(|&(form, byte)| Char { byte, len: form.len(), url_depth: 0 })
        }
        _ => None,
    };
    Some(escaped.unwrap_or(Char { byte: first, len: 1, url_depth: 0 }))
}

fn hex(digits: &[u8]) -> Option<u8> {
    u8::from_str_radix(str::from_utf8(digits).ok()?, 16).ok().filter(|byte| !byte.is_ascii_alphanumeric())
}

fn backslash_escape(text: &[u8]) -> Option<Char> {
    let count = text.iter().take(16).take_while(|&&byte| byte == b'\\').count();
    let (byte, len) = match &text[count..] {
        [mark @ (b'"' | b'\'' | b'/' | b'=' | b':'), ..] => (*mark, 1),
        [b'n', ..] => (b'\n', 1),
        [b'r', ..] => (b'\r', 1),
        [b't', ..] => (b'\t', 1),
        [b'u', b'0', b'0', high, low, ..] => (hex(&[*high, *low])?, 5),
        // A shell's line continuation.
        [b'\n' | b'\r' | b' ', ..] => (b' ', 0),
        _ => return None,
    };
    Some(Char { byte, len: count + len, url_depth: 0 })
}

fn percent_escape(text: &[u8]) -> Option<Char> {
    let twice = text.strip_prefix(b"%25").and_then(|rest| hex(rest.get(..2)?)).filter(u8::is_ascii);
    match twice {
        Some(byte) => Some(Char { byte, len: 5, url_depth: 2 }),
        None => Some(Char { byte: hex(text.get(1..3)?).filter(u8::is_ascii)?, len: 3, url_depth: 1 }),
    }
}

fn colour_code(text: &[u8]) -> Option<Char> {
    let numbers = text.strip_prefix(b"\x1b[")?.iter().take(16).take_while(|byte| b"0123456789;".contains(byte)).count();
    (text.get(2 + numbers) == Some(&b'm')).then_some(Char { byte: b' ', len: 3 + numbers, url_depth: 0 })
}

/// A position in a text. It is copied to look ahead.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub text: &'a [u8],
    pub at: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a [u8], at: usize) -> Self {
        Self { text, at }
    }

    pub fn rest(&self) -> &'a [u8] {
        &self.text[self.at..]
    }

    pub fn peek(&self) -> Option<Char> {
        decode(self.rest())
    }

    pub fn is_at(&self, test: impl Fn(Char) -> bool) -> bool {
        self.peek().is_some_and(test)
    }

    pub fn is_at_line_end(&self) -> bool {
        self.peek().is_none_or(Char::is_line_break)
    }

    /// Returns the character before the cursor.
    pub fn previous(&self) -> Option<Char> {
        let lengths = (1..=self.at.min(MAX_ESCAPE_LENGTH)).rev();
        let mut candidates = lengths.map(|len| (len, decode(&self.text[self.at - len..self.at])));
        candidates.find_map(|(len, character)| character.filter(|character| character.len == len))
    }

    /// Moves back over the characters that pass the test, at most 64 of them.
    pub fn back_over(mut self, test: impl Fn(Char) -> bool) -> Self {
        for _ in 0..64 {
            match self.previous() {
                Some(character) if test(character) => self.at -= character.len,
                _ => break,
            }
        }
        self
    }

    /// Moves past the next character if it passes the test.
    pub fn take(&mut self, test: impl Fn(Char) -> bool) -> Option<Char> {
        let character = self.peek().filter(|&character| test(character))?;
        self.at += character.len;
        Some(character)
    }

    /// Moves past the characters that pass the test, at most 512 bytes, and returns their range.
    pub fn skip(&mut self, test: impl Fn(Char) -> bool) -> Range<usize> {
        let start = self.at;
        while self.at - start < 512 && self.take(&test).is_some() {}
        start..self.at
    }

    /// Moves past this text, in any case and however it is escaped.
    pub fn take_text(&mut self, wanted: &str) -> bool {
        let mut ahead = *self;
        let matches = wanted.bytes().all(|byte| ahead.take(|next| next.byte.eq_ignore_ascii_case(&byte)).is_some());
        if matches {
            *self = ahead;
        }
        matches
    }

    /// Moves past one of these words, if the text continues with that whole word.
    pub fn take_word(&mut self, words: &[&str]) -> bool {
        words.iter().any(|word| {
            let mut ahead = *self;
            let is_whole = ahead.take_text(word) && !ahead.is_at(Char::is_in_word);
            if is_whole {
                *self = ahead;
            }
            is_whole
        })
    }

    /// Returns where the line ends. An escaped line break does not count.
    pub fn line_end(&self) -> usize {
        memchr::memchr2(b'\n', b'\r', self.rest()).map_or(self.text.len(), |length| self.at + length)
    }
}

/// Returns the start of the word around `inside`. In `%3Dpassword` or `\npassword`, that is after the escape.
pub fn word_start(text: &[u8], inside: usize, is_in_word: fn(u8) -> bool) -> usize {
    let start = inside - text[..inside].iter().rev().take(200).take_while(|&&byte| is_in_word(byte)).count();
    let escapes = (start.saturating_sub(MAX_ESCAPE_LENGTH)..start).filter(|&at| b"\\%\x1b".contains(&text[at]));
    let ends = escapes.filter_map(|at| Some(at + decode(&text[at..])?.len));
    ends.filter(|&end| end > start && end <= inside).max().unwrap_or(start)
}
