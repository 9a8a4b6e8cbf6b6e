//! A report is one typed value with three views: a table, JSON and TSV.

use yarn_redact::KnownSecrets;

use super::screen::Screen;

/// The JSON view is what `Serialize` writes.
pub trait Report: serde::Serialize {
    fn draw(&self, screen: &mut Screen);
    /// Returns the header, and then the rows.
    fn tsv(&self) -> Vec<Vec<String>>;
    /// Returns the secrets in the texts that it quotes from. A quote may contain one without its name.
    fn secrets(&self) -> KnownSecrets {
        KnownSecrets::default()
    }
}

pub const SCHEMA: u32 = 1;

/// Returns the string that stands for an enum's value in JSON.
pub fn json_word(value: impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}
