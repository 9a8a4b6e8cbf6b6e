//! What could not be read of a reply, or of an application's history.

use std::fmt;

/// The fields that are only displayed and never change a verdict, each after the name of its list or object.
const DISPLAY_ONLY_FIELDS: [(&str, &str); 6] = [
    ("app", "name"),
    ("app", "elapsedTime"),
    ("node", "healthReport"),
    ("node", "resourceUtilization"),
    ("resourceUtilization", "aggregatedContainersPhysicalMemoryMB"),
    ("container", "startedTime"),
];
const MAX_NAMED: usize = 3;

/// A value in a reply that was not of the expected type, and was left out.
#[derive(Clone, Debug, PartialEq)]
pub struct Skipped {
    /// The reply's URL.
    pub reply: String,
    /// The path in the JSON, such as `nodes.node[3].state`.
    pub path: String,
}

impl Skipped {
    pub fn could_change_answer(&self) -> bool {
        let mut names = self.path.rsplit('.').map(|segment| segment.split('[').next().unwrap_or(segment));
        let Some(field) = names.next() else { return true };
        let Some(owner) = names.next() else { return true };
        !DISPLAY_ONLY_FIELDS.contains(&(owner, field))
    }

    /// Returns a sentence that names the first few values.
    pub fn sentence(all: &[Self]) -> String {
        let mut named: Vec<_> = all.iter().take(MAX_NAMED).map(Self::to_string).collect();
        if all.len() > MAX_NAMED {
            named.push(format!("and {} more", all.len() - MAX_NAMED));
        }
        format!("Left out because it could not be read: {}.", named.join("; "))
    }
}

impl fmt::Display for Skipped {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "{} in {}", self.path, self.reply)
    }
}

/// What was read of a reply, and what was left out.
#[derive(Clone, Debug, Default)]
pub struct Parsed<T> {
    pub value: T,
    pub skipped: Vec<Skipped>,
}

impl<T> Parsed<T> {
    pub fn map<U>(self, convert: impl FnOnce(T) -> U) -> Parsed<U> {
        Parsed { value: convert(self.value), skipped: self.skipped }
    }

    /// Returns the value, and adds what was left out of it to `all`.
    pub fn noting(self, all: &mut Vec<Skipped>) -> T {
        all.extend(self.skipped);
        self.value
    }
}

/// What could not be read about an application.
#[derive(Clone, Debug, Default)]
pub struct Gaps {
    pub sentences: Vec<String>,
    /// Whether a value that could change a verdict was left out.
    pub casts_doubt: bool,
    /// The sentences whose reason is an ACL.
    forbidden: Vec<String>,
}

impl Gaps {
    pub fn add(&mut self, sentence: String) {
        if !self.sentences.contains(&sentence) {
            self.sentences.push(sentence);
        }
    }

    /// Adds a gap whose reason is that an ACL does not let the caller read something.
    pub fn add_forbidden(&mut self, sentence: String) {
        self.forbidden.push(sentence.clone());
        self.add(sentence);
    }

    pub fn is_forbidden(&self, sentence: &String) -> bool {
        self.forbidden.contains(sentence)
    }

    pub fn merge(&mut self, other: &Self) {
        for sentence in &other.sentences {
            self.add(sentence.clone());
        }
        self.casts_doubt |= other.casts_doubt;
        self.forbidden.extend_from_slice(&other.forbidden);
    }

    /// Returns the value, and records what was left out of it as a gap.
    pub fn unpack<T>(&mut self, parsed: Parsed<T>) -> T {
        if !parsed.skipped.is_empty() {
            self.add(Skipped::sentence(&parsed.skipped));
            self.casts_doubt |= parsed.skipped.iter().any(Skipped::could_change_answer);
        }
        parsed.value
    }
}
