//! Which cluster an answer is about.

use std::time::SystemTime;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_client::{Source, rest};
use yarn_model::{Calculator, SchedulerKind, Snapshot};
use yarn_output::report::json_word;
use yarn_output::screen::{Screen, Tone};

#[derive(Serialize, JsonSchema)]
pub struct ClusterInfo {
    /// The ResourceManager's address, or the name of the bundle.
    pub source: String,
    /// Hadoop's version. It is null if it could not be read.
    pub release: Option<String>,
    /// `capacity`, `fair` or `fifo`. It is null for a command that does not read the queues.
    pub scheduler: Option<SchedulerKind>,
    /// `memory` or `dominant`. It is null for a command that does not read the queues.
    pub calculator: Option<&'static str>,
    /// When the cluster was read, in RFC 3339.
    pub time: String,
}

impl ClusterInfo {
    pub fn new(snapshot: &Snapshot) -> Self {
        let calculator = match snapshot.cluster.calculator() {
            Calculator::Memory => "memory",
            Calculator::Dominant => "dominant",
        };
        Self {
            scheduler: Some(snapshot.cluster.scheduler),
            calculator: Some(calculator),
            ..Self::without_queues(snapshot.origin.clone(), Some(snapshot.release.clone()), snapshot.taken)
        }
    }

    /// Asks the ResourceManager for its version.
    pub fn fetch(source: &dyn Source) -> Self {
        let release = rest::read_release(source).ok().map(|info| info.version);
        Self::without_queues(source.origin(), release, source.now())
    }

    pub fn without_queues(source: String, release: Option<String>, time: SystemTime) -> Self {
        let time = humantime::format_rfc3339_seconds(time).to_string();
        Self { source, release, scheduler: None, calculator: None, time }
    }

    pub fn draw(&self, screen: &mut Screen) {
        let mut text =
            format!("{}: Hadoop {}", self.source, self.release.as_deref().unwrap_or("of an unknown version"));
        if let Some(scheduler) = self.scheduler {
            text += &format!(", {} scheduler", json_word(scheduler));
        }
        if screen.is_live() {
            text += &format!(", at {}", self.time);
        }
        screen.field("Cluster", Tone::Dim, &format!("{text}."));
    }
}
