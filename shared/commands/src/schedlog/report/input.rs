//! What was read and what was not, and what a log of this kind cannot show.

use std::time::SystemTime;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_error::Error;
use yarn_logs::daemon_logs::{Zone, ZoneBasis};
use yarn_model::AppId;
use yarn_output::units::memory;
use yarn_rmlog::{Interval, LogTime, Outcome, Selection};

use super::format::{counted, prefixed, with_commas, with_date};
use crate::report_parts::Assumption;

pub struct Input {
    /// The cluster or bundle that the files belong to.
    pub origin: Option<String>,
    /// When that cluster was read.
    pub time: Option<SystemTime>,
    pub files: Vec<String>,
    pub zone: Zone,
    /// The time of the log's first entry, even if it is before the selected interval.
    pub log_start: Option<LogTime>,
    pub gaps: Vec<Gap>,
    /// The name and the error of each input that could not be read.
    pub errors: Vec<(String, Error)>,
}

/// A reason why the answer may be incomplete.
pub enum Gap {
    /// Only this many bytes were fetched.
    Capped(u64),
    /// The files that were read begin too late. `compressed` is the number of older files that were not read.
    StartsLate {
        compressed: usize,
    },
    Overlap,
    /// The times jump by an hour after this local time.
    ClockJump {
        local: LogTime,
        zone: String,
    },
    /// No event names the queue or node that was asked about.
    NeverNamed(String),
    Damaged {
        file: String,
        cause: String,
    },
}

impl Gap {
    pub fn text(&self) -> String {
        match self {
            Self::Capped(bytes) => {
                let size = memory((bytes >> 20) as i64);
                format!("Only the newest {size} of the log were read. Use --since to read further back.")
            }
            Self::StartsLate { compressed: 0 } => "The log begins after the time given with --since.".into(),
            Self::StartsLate { compressed } => {
                let files = counted(*compressed as u64, "older, compressed file");
                format!("This leaves out {files}. Copy compressed files to this host and pass them as arguments.")
            }
            Self::Overlap => "Some files have different entries for the same time. \
                If they are the logs of two ResourceManagers, read them separately."
                .into(),
            Self::ClockJump { local, zone } => format!(
                "The log's times jump by an hour after {}, which the time zone {zone} does not explain. If daylight \
                 saving time began or ended then, pass the name of the log's zone with --tz.",
                with_date(*local)
            ),
            Self::NeverNamed(name) => format!("No event that was read names {name}."),
            Self::Damaged { file, cause } => {
                format!("{file} is truncated or damaged ({cause}). The part before the damage was read.")
            }
        }
    }
}

#[derive(Serialize, JsonSchema)]
pub struct Note {
    id: &'static str,
    pub text: String,
}

/// Returns the error for an application that the log does not mention.
pub fn app_not_found(app: AppId, selection: &Selection, span: Option<Interval>, zone: &Zone) -> Error {
    let mut message = format!("the log has no events for {app}");
    message += &prefixed(" on ", selection.node.as_ref());
    message += &prefixed(" in ", selection.queue.as_ref());
    if let Some(span) = span {
        message +=
            &format!(" from {} to {}", with_date(zone.to_local(span.first)), with_date(zone.to_local(span.last)));
    }
    Error::new(message).help(
        "use --since or older files to cover the time when it ran; after a failover, read the other ResourceManager's log",
    )
}

impl Input {
    pub fn new(zone: Zone) -> Self {
        Self {
            origin: None,
            time: None,
            files: Vec::new(),
            zone,
            log_start: None,
            gaps: Vec::new(),
            errors: Vec::new(),
        }
    }

    pub fn assumptions(&self) -> Vec<Assumption> {
        if self.zone.basis != ZoneBasis::Host {
            return Vec::new();
        }
        let text = format!("The log's times are in {}, the time zone of this host.", self.zone.name());
        vec![Assumption::assumed("zone", text).settled_by("--tz".to_owned())]
    }

    pub fn notes(&self, outcome: &Outcome, selection: &Selection) -> Vec<Note> {
        let summary = &outcome.summary;
        let totals = &summary.totals;
        let mut notes = Vec::new();
        let mut note = |id, text: &str| notes.push(Note { id, text: text.to_owned() });

        for gap in &self.gaps {
            note("incomplete", &gap.text());
        }
        if totals.queue_skips > 0 {
            note(
                "rate-limited",
                "The counts of skips may be too low: from Hadoop 2.10.1 and 3.1.1, a parent queue logs at most one a second.",
            );
        }
        if totals.reserved > 0 && totals.reservation_retries == 0 && totals.debug_entries == 0 {
            note(
                "no-retries",
                "Retries of reservations are not counted: this scheduler and release log them at DEBUG.",
            );
        }
        if outcome.omits_limits_and_nodes() && selection.node.is_none() {
            note("no-am-limit", "At INFO, the Fair Scheduler does not log that a limit blocks an application.");
        }
        if summary.without_node > 0 {
            let containers = counted(summary.without_node, "container");
            note("no-node", &format!("The log does not name the node of {containers}."));
        }
        if outcome.omits_limits_and_nodes() && selection.node.is_some() {
            note("no-node", "From Hadoop 2.9, the Fair Scheduler logs the node at INFO only for AMs and reservations.");
        }
        if summary.without_queue > 0 && !selection.is_filtered() {
            let containers = counted(summary.without_queue, "container");
            note("no-queue", &format!("The log does not name the queue of {containers}."));
        }
        if selection.queue.is_some() && selection.since.is_some() {
            note("no-queue", "An application that was accepted before --since is left out if its queue is not known.");
        }
        let has_selected_path = selection.queue.as_ref().is_some_and(|queue| queue.contains('.'));
        if has_selected_path && summary.queues.all.keys().any(|queue| !queue.contains('.')) {
            note("leaf-names", "The log names only leaf queues, so the parent queues in --queue could not be checked.");
        }
        if selection.since.is_some() && selection.node.is_none() && selection.app.is_none() {
            note(
                "no-lead-in",
                "A wait that began before --since is not shown. yarn-capacity --check shows what is blocked now.",
            );
        }
        if summary.apps.has_dropped || summary.nodes.has_dropped || summary.queues.has_dropped {
            note(
                "approximate",
                "There are too many applications, nodes or queues to track, so the counts of the busiest may be too low.",
            );
        }
        if outcome.repeated_entries > 0 {
            let count = with_commas(outcome.repeated_entries);
            note("repeated-entries", &format!("Entries in more than one file are counted once. Duplicates: {count}."));
        }
        if totals.unknown_lines > 0 {
            note("unknown-lines", &format!("Lines that belong to no entry: {}.", with_commas(totals.unknown_lines)));
        }
        notes
    }
}
