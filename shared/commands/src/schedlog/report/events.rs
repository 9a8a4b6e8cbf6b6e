//! The TSV rows for events. The names of the events and of the columns are documented.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_logs::daemon_logs::Zone;
use yarn_output::report::Report;
use yarn_output::screen::Screen;
use yarn_rmlog::{ActivationLimit, Event, EventKind, SkipReason};

use super::format::rfc_3339;
use crate::report_parts::columns::{header, optional_cell};

const COLUMNS: &str = "time event application container node queue user memory_mb vcores detail amount";

pub fn name(kind: EventKind) -> &'static str {
    match kind {
        EventKind::Submitted => "submitted",
        EventKind::Accepted => "accepted",
        EventKind::AttemptStarted => "attempt-started",
        EventKind::Held(_) => "held",
        EventKind::Activated => "activated",
        EventKind::AmAllocated => "am-allocated",
        EventKind::AmRegistered => "am-registered",
        EventKind::AttemptEnded => "attempt-ended",
        EventKind::Moved => "moved",
        EventKind::Finished => "finished",
        EventKind::Allocated => "allocated",
        EventKind::Released => "released",
        EventKind::PreemptionWarned => "preemption-warned",
        EventKind::Preempted => "preempted",
        EventKind::Reserved => "reserved",
        EventKind::ReservationRetried => "reservation-retried",
        EventKind::Unreserved => "unreserved",
        EventKind::StillReserved => "still-reserved",
        EventKind::ProposalAccepted => "proposal-accepted",
        EventKind::ProposalFailed => "proposal-failed",
        EventKind::Skipped(_) => "queue-skipped",
        EventKind::RemovedNode => "removed-node",
        EventKind::FinishedApp => "finished-app",
        EventKind::NodeState => "node-state",
        EventKind::RmState(_) => "rm-state",
        EventKind::JvmPause => "jvm-pause",
        EventKind::Backlog => "event-backlog",
    }
}

pub fn skip_name(reason: SkipReason) -> &'static str {
    match reason {
        SkipReason::NoAccess => "no-access",
        SkipReason::NoDemand => "no-demand",
    }
}

/// Returns the limit's ID, or `am-limit` if the log does not say which AM limit it is.
fn limit_id(limit: ActivationLimit) -> &'static str {
    match limit {
        ActivationLimit::QueueAmLimit => "queue.am-limit",
        ActivationLimit::UserAmLimit => "user.am-limit",
        ActivationLimit::EitherAmLimit => "am-limit",
        ActivationLimit::QueueMaxRunning => "queue.max-running",
        ActivationLimit::UserMaxRunning => "user.max-running",
        ActivationLimit::NoNodes => "queue.no-nodes",
    }
}

pub fn detail(event: &Event) -> Option<String> {
    match (event.kind, event.detail.as_deref()) {
        (EventKind::Held(limit), _) => Some(limit_id(limit).into()),
        (EventKind::Skipped(reason), None) => Some(skip_name(reason).into()),
        (EventKind::Skipped(reason), Some(partition)) => Some(format!("{} {partition}", skip_name(reason))),
        (_, detail) => detail.map(str::to_owned),
    }
}

/// One batch of streamed events. It has only a TSV view.
#[derive(Serialize, JsonSchema)]
pub struct EventRows<'a> {
    #[serde(skip)]
    events: &'a [Event],
    #[serde(skip)]
    zone: &'a Zone,
    has_header: bool,
}

impl<'a> EventRows<'a> {
    pub fn new(events: &'a [Event], zone: &'a Zone, has_header: bool) -> Self {
        Self { events, zone, has_header }
    }
}

impl Report for EventRows<'_> {
    fn draw(&self, _: &mut Screen) {}

    fn tsv(&self) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        if self.has_header {
            rows.push(header(COLUMNS));
        }
        rows.extend(self.events.iter().map(|event| tsv_row(event, self.zone)));
        rows
    }
}

fn tsv_row(event: &Event, zone: &Zone) -> Vec<String> {
    use EventKind::{AttemptEnded, AttemptStarted, Backlog, JvmPause, Unreserved};
    let has_amount = matches!(event.kind, AttemptStarted | AttemptEnded | Unreserved | JvmPause | Backlog);
    vec![
        rfc_3339(event.time, zone),
        name(event.kind).to_owned(),
        optional_cell(event.app),
        optional_cell(event.container),
        optional_cell(event.node.as_ref()),
        optional_cell(event.queue.as_ref()),
        optional_cell(event.user.as_ref()),
        optional_cell(event.size.map(|size| size.memory_mb)),
        optional_cell(event.size.map(|size| size.vcores)),
        optional_cell(detail(event)),
        optional_cell(has_amount.then_some(event.amount)),
    ]
}
