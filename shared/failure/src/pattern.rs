//! The messages and exit codes by which a cause is recognised.

use super::framework::Framework;

/// How much a match proves, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    /// It only says that an inner layer failed.
    Wrapper,
    /// It fits the cause, but any real error message is better evidence.
    Hint,
    /// A real error that is often the consequence of another error.
    Symptom,
    /// An exception that matches no more specific cause.
    Generic,
    /// A root cause that the logs of healthy jobs may mention too.
    Root,
    /// A root cause that is never harmless.
    Fatal,
}

/// A message that indicates a cause.
#[derive(Clone, Copy, Debug)]
pub struct Pattern {
    /// Literal text, in which `…` matches any short text.
    pub phrase: &'static str,
    pub strength: Strength,
    /// If there are any, one of these phrases must be near the match.
    pub near: &'static [&'static str],
    /// None of these phrases may be in the same log entry.
    pub unless: &'static [&'static str],
    /// If set, the failure must have this exit code.
    pub exit_code: Option<i32>,
}

impl Pattern {
    const fn new(phrase: &'static str, strength: Strength) -> Self {
        Self { phrase, strength, near: &[], unless: &[], exit_code: None }
    }

    pub const fn near(self, near: &'static [&'static str]) -> Self {
        Self { near, ..self }
    }

    pub const fn unless(self, unless: &'static [&'static str]) -> Self {
        Self { unless, ..self }
    }

    pub const fn with_exit_code(self, code: i32) -> Self {
        Self { exit_code: Some(code), ..self }
    }

    /// Returns the longest literal part of the phrase. A search looks for this part first.
    pub fn anchor(&self) -> &'static str {
        self.phrase.split('…').max_by_key(|part| part.len()).unwrap_or_default()
    }
}

pub const fn fatal(phrase: &'static str) -> Pattern {
    Pattern::new(phrase, Strength::Fatal)
}

pub const fn root(phrase: &'static str) -> Pattern {
    Pattern::new(phrase, Strength::Root)
}

pub const fn symptom(phrase: &'static str) -> Pattern {
    Pattern::new(phrase, Strength::Symptom)
}

pub const fn hint(phrase: &'static str) -> Pattern {
    Pattern::new(phrase, Strength::Hint)
}

pub const fn wrapper(phrase: &'static str) -> Pattern {
    Pattern::new(phrase, Strength::Wrapper)
}

/// An exit code that occurs with a cause.
#[derive(Clone, Copy, Debug)]
pub struct ExitCodeRule {
    pub code: i32,
    /// None if the code alone is no evidence, because other causes have it too.
    pub strength: Option<Strength>,
    /// If set, the code has this meaning only in this framework.
    pub framework: Option<Framework>,
}

impl ExitCodeRule {
    pub const fn only_in(self, framework: Framework) -> Self {
        Self { framework: Some(framework), ..self }
    }
}

/// An exit code that is evidence for the cause.
pub const fn exit_code(code: i32, strength: Strength) -> ExitCodeRule {
    ExitCodeRule { code, strength: Some(strength), framework: None }
}

/// An exit code that the cause may have, but that does not prove it.
pub const fn possible_exit_code(code: i32) -> ExitCodeRule {
    ExitCodeRule { code, strength: None, framework: None }
}
