//! A finding: all occurrences of one kind of problem in a log.

use yarn_model::{AppId, ContainerId, Severity};

use super::repeated_message::RepeatedMessage;
use crate::bounded::CappedList;
use crate::event::{Event, Name};
use crate::time::LogTime;

/// The kinds of finding. Findings of the same severity are shown in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FindingId {
    FailedStart,
    FinishedApp,
    RemovedNode,
    StuckReservation,
    QueueAmLimit,
    UserAmLimit,
    QueueMaxRunning,
    UserMaxRunning,
    NodeLost,
    NodeUnhealthy,
    NodeFlapping,
    PreemptionStorm,
    ProposalFailures,
    JvmPause,
    Backlog,
    Silence,
    Flood,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub id: FindingId,
    pub severity: Severity,
    pub certain: bool,
    pub count: u64,
    pub first: LogTime,
    pub last: LogTime,
    pub nodes: CappedList<Name>,
    pub apps: CappedList<AppId>,
    pub containers: CappedList<ContainerId>,
    pub queues: CappedList<Name>,
    /// The first event with the largest `amount`. Its line is shown as the sample.
    pub worst: Event,
    pub evidence: Evidence,
}

/// The details that only some kinds of finding have.
#[derive(Clone, Debug)]
pub enum Evidence {
    None,
    /// How many of the reservations, waits or node outages have not ended at the end of the log.
    Open(u64),
    /// The lines do not name an application, so the finding counts lines instead of applications.
    NoAppNamed,
    /// The number of accepted and failed proposals in the same interval.
    TotalProposals(u64),
    /// How many of the preempted containers ran an ApplicationMaster.
    PreemptedAms(u64),
    Flood(Vec<RepeatedMessage>),
    /// The details of the last start that failed.
    FailedStart {
        /// The innermost exception of the stack trace.
        cause: Option<Name>,
        became_active_later: bool,
    },
}

impl Finding {
    /// Returns a finding with a count of zero.
    pub(super) fn new(id: FindingId, event: &Event) -> Self {
        Self {
            id,
            severity: Severity::Warning,
            certain: true,
            count: 0,
            first: event.time,
            last: event.time,
            nodes: CappedList::default(),
            apps: CappedList::default(),
            containers: CappedList::default(),
            queues: CappedList::default(),
            worst: event.clone(),
            evidence: Evidence::None,
        }
    }

    /// Counts an occurrence that lasted from `start` until the event.
    pub(super) fn add(&mut self, start: LogTime, event: &Event) {
        self.count += 1;
        self.first = self.first.min(start);
        self.last = self.last.max(event.time);
        self.nodes.add(&event.node);
        self.apps.add(&event.app);
        self.containers.add(&event.container);
        self.queues.add(&event.queue);
        if event.amount > self.worst.amount {
            self.worst = event.clone();
        }
    }

    /// Records whether an occurrence is still open at the end of the log.
    pub(super) fn count_open(&mut self, is_open: bool) {
        let before = if let Evidence::Open(open) = self.evidence { open } else { 0 };
        self.evidence = Evidence::Open(before + u64::from(is_open));
    }
}

/// A list with at most one finding for each ID.
#[derive(Default)]
pub struct Findings(pub Vec<Finding>);

impl Findings {
    pub fn get(&mut self, id: FindingId) -> Option<&mut Finding> {
        self.0.iter_mut().find(|finding| finding.id == id)
    }

    /// Counts an occurrence that lasted from `start` until the event, and returns the finding.
    pub fn add(&mut self, id: FindingId, start: LogTime, event: &Event) -> &mut Finding {
        let position = self.0.iter().position(|finding| finding.id == id).unwrap_or(self.0.len());
        if position == self.0.len() {
            self.0.push(Finding::new(id, event));
        }
        let finding = &mut self.0[position];
        finding.add(start, event);
        finding
    }
}
