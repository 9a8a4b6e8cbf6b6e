//! One input of `yarn-exit` with its verdict.

use yarn_failure::{Outcome, Verdict};
use yarn_logs::container_logs::AppDiagnosis;
use yarn_model::AppId;

pub enum Subject {
    App(Box<AppDiagnosis>),
    ExitCode(i32, Box<Verdict>),
    Text(Box<TextDiagnosis>),
}

pub struct TextDiagnosis {
    /// The file name, or `-` for standard input.
    pub name: String,
    /// The application that the text, or this part of it, is about.
    pub application: Option<AppId>,
    /// The text is about other applications too.
    pub is_one_of_several: bool,
    /// A sentence about the part that could not be read.
    pub gap: Option<String>,
    pub verdict: Verdict,
}

impl Subject {
    pub fn verdict(&self) -> &Verdict {
        match self {
            Self::App(app) => &app.diagnosis.verdict,
            Self::ExitCode(_, verdict) => verdict,
            Self::Text(text) => &text.verdict,
        }
    }

    pub fn as_app(&self) -> Option<&AppDiagnosis> {
        match self {
            Self::App(app) => Some(app),
            _ => None,
        }
    }
}

impl TextDiagnosis {
    /// Returns the application that the text names, if the text shows neither its success nor its root cause.
    pub fn application_to_look_up(&self) -> Option<AppId> {
        let is_open = self.verdict.outcome != Outcome::Succeeded && !self.verdict.has_root_cause();
        self.application.filter(|_| is_open)
    }
}
