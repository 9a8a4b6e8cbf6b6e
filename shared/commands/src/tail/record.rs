//! The objects of `-o json`, one on each line. Their field names are the documented keys.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::ContainerId;
use yarn_model::history::Container;
use yarn_output::redaction::Redaction;

/// One line of the output of `yarn-tail -o json`.
#[derive(Serialize, JsonSchema)]
#[serde(untagged)]
pub enum Record<'a> {
    Line(LineRecord<'a>),
    Error(&'a ErrorRecord),
    Saved(&'a SavedRecord),
}

/// Which log file a record is about.
#[derive(Clone, Serialize, JsonSchema)]
pub struct LogName {
    /// The application's ID.
    pub id: String,
    pub container: String,
    pub host: Option<String>,
    pub file: String,
}

/// A line of a log.
#[derive(Serialize, JsonSchema)]
pub struct LineRecord<'a> {
    #[serde(flatten)]
    pub log: &'a LogName,
    /// The line's number. It is null if the start of the file was not read.
    pub line: Option<u64>,
    /// Whether it is printed only because it is near a match.
    pub context: bool,
    pub text: &'a str,
}

/// A distinct error of `--errors`. The log and the line are those of its first occurrence.
#[derive(Serialize, JsonSchema)]
pub struct ErrorRecord {
    #[serde(flatten)]
    pub log: LogName,
    pub line: Option<u64>,
    pub count: u64,
    /// In RFC 3339. It is null if the entry has no time.
    pub first_time: Option<String>,
    /// The class of the innermost exception.
    pub exception: Option<String>,
    /// The line of that exception, or else the entry's first line.
    pub message: String,
    /// The entry with its stack trace, up to 8 KiB.
    pub text: String,
    #[schemars(with = "Vec<String>")]
    pub containers: Vec<ContainerId>,
}

/// A file that `--save` has written.
#[derive(Serialize, JsonSchema)]
pub struct SavedRecord {
    #[serde(flatten)]
    pub log: LogName,
    pub path: String,
    pub bytes: u64,
    /// False if only the end of the file was available, or if a web page has replaced bytes that are not UTF-8.
    pub complete: bool,
}

impl LogName {
    pub const TSV: [&str; 4] = ["id", "container", "host", "file"];

    pub fn new(container: &Container, file: &str) -> Self {
        Self {
            id: container.id.attempt.app.to_string(),
            container: container.id.to_string(),
            host: container.host.clone(),
            file: file.to_owned(),
        }
    }

    pub fn redacted(mut self, redaction: &Redaction) -> Self {
        self.host = self.host.map(|host| redaction.labelled("host", &host).into_owned());
        self.file = redaction.labelled("file", &self.file).into_owned();
        self
    }

    pub fn cells(&self) -> [&str; 4] {
        [&self.id, &self.container, self.host.as_deref().unwrap_or_default(), &self.file]
    }
}
