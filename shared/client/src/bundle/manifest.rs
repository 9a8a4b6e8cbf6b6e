//! The types of `manifest.json`, which docs/bundle.md describes. Fields may be added, but none may change its meaning.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use yarn_error::{Error, ErrorResponse};

pub const FORMAT: u64 = 1;
pub const MANIFEST: &str = "manifest.json";
pub const SUMMARY: &str = "summary.txt";
pub const CHECKSUMS: &str = "SHA256SUMS";

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct Manifest {
    /// The version of the bundle format.
    pub format: u64,
    /// The name and release of the command that wrote the bundle.
    pub tool: String,
    /// The kind of bundle: `app`, `scheduler` or `cluster`.
    pub kind: String,
    /// When the cluster's state was read, in RFC 3339. A command that reads the bundle uses it as the current time.
    pub time: String,
    /// The ResourceManager's address.
    pub source: String,
    /// The Hadoop release.
    pub release: String,
    /// The applications whose container logs were collected.
    pub applications: Vec<String>,
    /// The user who collected the bundle.
    pub caller: StoredCaller,
    /// True if names were replaced with pseudonyms.
    pub anonymized: bool,
    /// True if no item is `forbidden` or `failed`.
    pub complete: bool,
    /// The size limits in bytes, by the name of their flag.
    pub caps: BTreeMap<String, u64>,
    pub findings: Vec<Finding>,
    /// Sentences about what was assumed or left out.
    pub notes: Vec<String>,
    pub items: Vec<Item>,
}

#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
pub struct StoredCaller {
    pub user: String,
    pub groups: Option<Vec<String>>,
    pub groups_from_cluster: bool,
}

/// The answer of one command, which was run on the bundle when it was collected.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Finding {
    pub command: String,
    /// The command's exit status.
    pub status: u8,
    /// The IDs of the limits, causes and findings in the answer.
    pub ids: Vec<String>,
    /// The first lines of the answer.
    pub lines: Vec<String>,
}

/// One reply, log or file that was collected, or that could not be collected.
#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct Item {
    /// What the item is. Programs find an item by its key.
    pub key: String,
    /// Where the item was read from. It is only for display.
    pub source: String,
    pub outcome: Outcome,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<StoredFile>,
    /// How many bytes a size limit dropped from the start.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub dropped_bytes: Option<u64>,
    /// The time zone of a daemon's log, if it is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub zone: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<StoredError>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Ok,
    /// A size limit dropped the start.
    Cut,
    /// The cluster does not provide the item, and the bundle is complete without it.
    Unavailable,
    /// Access was denied.
    Forbidden,
    #[serde(other)]
    Failed,
}

#[derive(Clone, Debug, Deserialize, Serialize, JsonSchema)]
pub struct StoredFile {
    pub path: String,
    pub bytes: u64,
    pub sha256: String,
}

/// An error, with enough detail that reading the bundle fails in the same way as the live request did.
#[derive(Clone, Debug, Default, Deserialize, Serialize, JsonSchema)]
#[serde(default)]
pub struct StoredError {
    pub message: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub help: Option<String>,
    pub absent: bool,
    pub damaged: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub http_status: Option<u16>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub location: Option<String>,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub reply: String,
}

impl Manifest {
    /// Returns the files of all items that have one.
    pub fn files(&self) -> impl Iterator<Item = &StoredFile> {
        self.items.iter().filter_map(|item| item.file.as_ref())
    }
}

impl Outcome {
    /// Returns true if an item with this outcome makes the bundle incomplete.
    pub fn is_missing(self) -> bool {
        matches!(self, Self::Forbidden | Self::Failed)
    }

    /// Returns the outcome of a required item whose request failed with this error.
    pub fn from_error(error: &Error) -> Self {
        match error.http_status() {
            Some(401 | 403) => Self::Forbidden,
            _ => Self::Failed,
        }
    }
}

impl Item {
    pub fn new(key: impl Into<String>, source: impl Into<String>) -> Self {
        Self {
            key: key.into(),
            source: source.into(),
            outcome: Outcome::Ok,
            file: None,
            dropped_bytes: None,
            zone: None,
            error: None,
        }
    }

    /// Marks the item as cut, if a size limit dropped any bytes from its start.
    pub fn with_dropped_bytes(self, bytes: u64) -> Self {
        if bytes == 0 { self } else { Self { outcome: Outcome::Cut, dropped_bytes: Some(bytes), ..self } }
    }

    pub fn with_error(self, outcome: Outcome, error: &Error) -> Self {
        let response = error.response.as_deref();
        let error = StoredError {
            message: error.message.clone(),
            help: error.help.clone(),
            absent: error.is_absent,
            damaged: error.is_damaged,
            http_status: error.http_status(),
            location: response.and_then(|response| response.location.clone()),
            reply: response.map(|response| response.text.clone()).unwrap_or_default(),
        };
        Self { outcome, error: Some(error), ..self }
    }

    /// Marks the item as forbidden or failed, which makes the bundle incomplete.
    pub fn failed(self, error: &Error) -> Self {
        self.with_error(Outcome::from_error(error), error)
    }

    /// Returns the error that occurred when the item was collected.
    pub fn to_error(&self) -> Error {
        let StoredError { message, help, absent, damaged, http_status, location, reply } =
            self.error.clone().unwrap_or_default();
        let response = http_status.map(|status| Box::new(ErrorResponse { status, location, text: reply }));
        Error { help, is_absent: absent, is_damaged: damaged, response, ..Error::new(message) }
    }
}
