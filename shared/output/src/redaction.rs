//! Keeps secrets out of every view of a report, unless `--show-secrets` was given.

use std::borrow::Cow;

use yarn_redact::{KnownSecrets, Redactor};

#[derive(Clone)]
pub struct Redaction(Option<Redactor>);

impl Default for Redaction {
    fn default() -> Self {
        Self(Some(Redactor::default()))
    }
}

impl Redaction {
    pub const OFF: Self = Self(None);

    /// Also removes the copies of these secrets.
    pub fn of(known: &KnownSecrets) -> Self {
        Self(Some(Redactor::new(known)))
    }

    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        self.labelled("", text)
    }

    /// For a value under a column's title or a JSON key.
    pub fn labelled<'a>(&self, label: &str, text: &'a str) -> Cow<'a, str> {
        match &self.0 {
            Some(redactor) => redactor.with_own_copies(label, text),
            None => Cow::Borrowed(text),
        }
    }

    /// Redacts each string value of a document that serde_json wrote, and keeps the order of keys and the layout.
    pub fn json(&self, document: &str) -> serde_json::Result<String> {
        let mut redacted = String::with_capacity(document.len());
        let mut rest = document;
        let mut key = String::new();
        while let Some(start) = rest.find('"') {
            let mut strings = serde_json::Deserializer::from_str(&rest[start..]).into_iter::<String>();
            let string = strings.next().transpose()?.unwrap_or_default();
            let (written, after) = rest.split_at(start + strings.byte_offset());
            if after.starts_with(':') {
                redacted += written;
                key = string;
            } else if let Cow::Owned(changed) = self.labelled(&key, &string) {
                redacted += &written[..start];
                redacted += &serde_json::to_string(&changed)?;
            } else {
                redacted += written;
            }
            rest = after;
        }
        Ok(redacted + rest)
    }
}
