//! A fault in a scheduler's file, and what Hadoop does about it.

use yarn_model::Severity;

use crate::xml::Location;

/// An entry of the catalogue.
pub struct Check {
    pub id: &'static str,
    /// The rule, and what happens if it is broken.
    pub meaning: &'static str,
    pub advice: &'static str,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Consequence {
    /// Hadoop loads the file, and some of it may not do what it says.
    Doubtful,
    /// Hadoop loads the file, and applications suffer.
    Harmful,
    /// A refresh fails or not, depending on a running setting that cannot be read.
    MayFailRefresh,
    FailsRefresh,
    FailsRestart,
    /// Both a refresh and a restart fail.
    Refused,
}

impl Consequence {
    /// Returns `None` if neither fails.
    pub fn of_failures(fails_refresh: bool, fails_restart: bool) -> Option<Self> {
        match (fails_refresh, fails_restart) {
            (true, true) => Some(Self::Refused),
            (true, false) => Some(Self::FailsRefresh),
            (false, true) => Some(Self::FailsRestart),
            (false, false) => None,
        }
    }

    pub fn fails_refresh(self) -> bool {
        matches!(self, Self::Refused | Self::FailsRefresh)
    }

    pub fn fails_restart(self) -> bool {
        matches!(self, Self::Refused | Self::FailsRestart)
    }

    pub fn severity(self) -> Severity {
        if matches!(self, Self::Doubtful | Self::MayFailRefresh) { Severity::Warning } else { Severity::Error }
    }
}

#[derive(Clone)]
pub struct Problem {
    pub check: &'static Check,
    pub consequence: Consequence,
    /// False if it depends on something that only the ResourceManager's host knows.
    pub is_certain: bool,
    pub location: Option<Location>,
    pub column: Option<usize>,
    pub queue: Option<String>,
    /// A sentence without its final full stop.
    pub message: String,
    /// What to write instead, if that is more specific than the check's advice.
    pub correction: Option<String>,
    /// The class that is not part of Hadoop. The problem is none if the ResourceManager has it.
    pub foreign_class: Option<String>,
}

impl Problem {
    pub fn new(check: &'static Check, consequence: Consequence, message: String) -> Self {
        Self {
            check,
            consequence,
            is_certain: true,
            location: None,
            column: None,
            queue: None,
            message,
            correction: None,
            foreign_class: None,
        }
    }

    pub fn at<'a>(self, location: impl Into<Option<&'a Location>>) -> Self {
        Self { location: location.into().cloned(), ..self }
    }

    pub fn in_queue(self, path: &str) -> Self {
        Self { queue: Some(path.to_owned()), ..self }
    }

    pub fn corrected_by(self, correction: impl Into<String>) -> Self {
        Self { correction: Some(correction.into()), ..self }
    }

    pub fn uncertain(self) -> Self {
        Self { is_certain: false, ..self }
    }

    /// Suggests the known name that is most like `written`, if one is similar enough.
    pub fn suggesting<'a>(self, written: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        match nearest(written, known) {
            Some(name) => self.corrected_by(format!("Did you mean {name}?")),
            None => self,
        }
    }

    pub fn correction(&self) -> &str {
        self.correction.as_deref().unwrap_or(self.check.advice)
    }
}

/// Returns the known name that is most like `written`, if one is similar enough.
pub fn nearest<'a>(written: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MIN_SIMILARITY: f64 = 0.6;
    // No name is this long, and the comparison takes time in proportion to the length.
    const MAX_LENGTH: usize = 200;
    if written.len() > MAX_LENGTH {
        return None;
    }
    let written = written.to_lowercase();
    let similarity = |name: &str| {
        let distance = strsim::osa_distance(&written, &name.to_lowercase());
        1.0 - distance as f64 / written.chars().count().max(name.chars().count()).max(1) as f64
    };
    let scored = known.into_iter().filter(|name| name.len() <= MAX_LENGTH).map(|name| (similarity(name), name));
    let (similarity, name) = scored.max_by(|one, other| one.0.total_cmp(&other.0))?;
    (similarity >= MIN_SIMILARITY).then_some(name)
}
