//! Removes secrets from logs that are printed line by line, and that are too large to be searched beforehand.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use yarn_client::lock;
use yarn_redact::{KnownSecrets, REDACTED, Redactor};

use super::console::Display;

/// A log may have a new token on each line. Further secrets are still removed wherever they are recognised.
const MAX_KNOWN_BYTES: usize = 64 << 10;

/// It learns secrets from each text that it sees, and removes their copies from all later lines.
pub struct LogRedaction(Option<Mutex<Knowledge>>);

#[derive(Default)]
struct Knowledge {
    secrets: KnownSecrets,
    /// It is built when it is needed, and dropped with each new secret.
    redactor: Option<Arc<Redactor>>,
}

/// A text with the places of its secrets.
pub struct RedactedText<'a> {
    text: &'a [u8],
    /// Sorted, and without overlaps.
    secrets: Vec<Range<usize>>,
}

impl LogRedaction {
    pub fn new(display: Display) -> Self {
        Self((!display.show_secrets).then(Mutex::default))
    }

    pub fn is_on(&self) -> bool {
        self.0.is_some()
    }

    pub fn learn(&self, text: &[u8]) {
        let Some(knowledge) = &self.0 else { return };
        let mut found = KnownSecrets::default();
        found.learn_text(text);
        let mut knowledge = lock(knowledge);
        let known_bytes = knowledge.secrets.bytes();
        if known_bytes < MAX_KNOWN_BYTES {
            knowledge.secrets.merge(&found);
        }
        if knowledge.secrets.bytes() > known_bytes {
            knowledge.redactor = None;
        }
    }

    /// Finds the secrets in a text of many lines. A secret may span lines, or be named on the line before it.
    pub fn of<'a>(&self, text: &'a [u8]) -> RedactedText<'a> {
        let Some(knowledge) = &self.0 else { return RedactedText { text, secrets: Vec::new() } };
        self.learn(text);
        let redactor = {
            let Knowledge { secrets, redactor } = &mut *lock(knowledge);
            redactor.get_or_insert_with(|| Arc::new(Redactor::new(secrets))).clone()
        };
        let mut secrets: Vec<Range<usize>> = Vec::new();
        for range in redactor.ranges(text) {
            match secrets.last_mut().filter(|last| range.start <= last.end) {
                Some(last) => last.end = last.end.max(range.end),
                None => secrets.push(range),
            }
        }
        RedactedText { text, secrets }
    }
}

impl<'a> RedactedText<'a> {
    /// Returns one line of the text, without a carriage return at its end.
    pub fn line(&self, mut range: Range<usize>) -> Cow<'a, str> {
        if self.text[range.clone()].ends_with(b"\r") {
            range.end -= 1;
        }
        let first = self.secrets.partition_point(|secret| secret.end <= range.start);
        let mut secrets = self.secrets[first..].iter().take_while(|secret| secret.start < range.end).peekable();
        if secrets.peek().is_none() {
            return String::from_utf8_lossy(&self.text[range]);
        }
        let mut line = String::new();
        let mut position = range.start;
        for secret in secrets {
            line += &String::from_utf8_lossy(&self.text[position..secret.start.max(position)]);
            line += REDACTED;
            position = secret.end.min(range.end);
        }
        Cow::Owned(line + &String::from_utf8_lossy(&self.text[position..range.end]))
    }
}
