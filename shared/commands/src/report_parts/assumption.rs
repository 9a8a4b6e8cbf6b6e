//! An assumption: something that cannot be known from outside the ResourceManager, and how to remove the doubt.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_output::screen::{Screen, Tone};

/// Something that could not be read or known.
#[derive(Clone, Serialize, JsonSchema)]
pub struct Assumption {
    pub id: &'static str,
    text: String,
    /// The flag that would supply the missing information, if there is one.
    settled_by: Option<String>,
    /// Whether this is why `low` and `high` differ, or why a blocker is only likely.
    widens_range: bool,
}

impl Assumption {
    /// Returns an assumption that is taken as true, so that it does not affect the answer.
    pub fn assumed(id: &'static str, text: impl Into<String>) -> Self {
        Self { id, text: text.into(), settled_by: None, widens_range: false }
    }

    /// Returns an assumption that makes the answer less certain.
    pub fn unknown(id: &'static str, text: impl Into<String>) -> Self {
        Self { id, text: text.into(), settled_by: None, widens_range: true }
    }

    /// Sets the flag that would supply the missing information.
    pub fn settled_by(self, flag: impl Into<Option<String>>) -> Self {
        Self { settled_by: flag.into(), ..self }
    }

    pub fn draw(&self, screen: &mut Screen) {
        let mut text = self.text.clone();
        if let Some(flag) = &self.settled_by {
            text += &format!(" To be sure, use {flag}.");
        }
        if self.widens_range {
            screen.field("Unknown", Tone::Doubt, &text);
        } else {
            screen.field("Assumed", Tone::Dim, &text);
        }
    }
}
