//! How `--wait` ended.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_output::units::{age, counted};

/// Why the wait ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum WaitEnd {
    /// The job fits.
    Fits,
    /// There is room, and only the submission can show whether the job passes the unconfirmed rules.
    Unconfirmed,
    /// The job fits once the cluster has grown, which happens only after it is submitted.
    Grow,
    /// Waiting cannot help.
    Never,
    /// The time given with `--wait` has passed.
    Timeout,
    /// The job does not fit, and a bundle never changes.
    Recording,
}

#[derive(Serialize, JsonSchema)]
pub struct WaitReport {
    pub ended: WaitEnd,
    pub seconds: u64,
    /// How often the cluster was polled.
    #[serde(rename = "looks")]
    pub polls: u32,
    /// Why the last poll failed, if it did.
    pub error: Option<String>,
}

impl WaitReport {
    pub(super) fn notes(&self) -> Vec<String> {
        let spent = format!("{} and {}", age(Duration::from_secs(self.seconds)), counted(self.polls, "poll"));
        let mut notes = match self.ended {
            WaitEnd::Fits if self.polls == 1 => Vec::new(),
            WaitEnd::Fits => vec![format!("The job fits after {spent}.")],
            WaitEnd::Unconfirmed => {
                vec!["Submit the job now (exit 0). There is room, and waiting cannot settle the doubt.".into()]
            }
            WaitEnd::Grow => vec!["Submit the job now (exit 0). The cluster grows only for a submitted job.".into()],
            WaitEnd::Never => vec!["--wait stopped, because waiting will not help.".into()],
            WaitEnd::Timeout => vec![format!("--wait timed out after {spent}.")],
            WaitEnd::Recording => vec!["A recording never changes, so --wait did not wait.".into()],
        };
        if let Some(error) = &self.error {
            notes.push(format!("This is an earlier answer. The last poll failed: {error}."));
        }
        notes
    }
}
