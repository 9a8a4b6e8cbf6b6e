//! The timeline of one application or node, in which repeated events share a row.

use yarn_model::AppId;

use super::bounded::CappedList;
use super::event::{ActivationLimit, Event, EventKind, KILLED_BY_PREEMPTION, Name};
use super::time::{LogTime, SECOND};

/// Above this number of rows, repeated events are merged across longer and longer gaps.
const TARGET_ROWS: usize = 120;
/// Above this number of rows, the middle of the timeline is dropped.
const MAX_ROWS: usize = 2000;

/// What an application waits for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    Acceptance,
    Activation(ActivationLimit),
    AmContainer,
    AmStart,
    /// The first container after that of the AM.
    FirstContainer,
}

/// A wait that has ended.
#[derive(Clone, Copy, Debug)]
pub struct EndedWait {
    pub wait: Wait,
    pub milliseconds: i64,
}

/// A wait that has not ended.
#[derive(Clone, Copy, Debug)]
pub struct OpenWait {
    pub wait: Wait,
    pub since: LogTime,
}

/// One event, or several of the same kind.
#[derive(Clone, Debug)]
pub struct Row {
    /// The first of the events. Its size is kept only if all have the same size.
    pub event: Event,
    pub last: LogTime,
    pub count: u64,
    /// This is `None` unless the log names the node of every event.
    pub nodes: Option<CappedList<Name>>,
    pub apps: CappedList<AppId>,
    /// The wait that this event ended.
    pub waited: Option<EndedWait>,
}

pub struct Timeline {
    is_for_app: bool,
    has_app_finished: bool,
    pub rows: Vec<Row>,
    /// The number of rows that were dropped from the middle.
    pub omitted: u64,
    pub waiting: Option<OpenWait>,
    /// Repeated events that are further apart than this get separate rows.
    max_gap: i64,
    /// The number of rows above which they are merged again.
    compact_above: usize,
}

impl Row {
    fn is_mergeable(&self) -> bool {
        use EventKind::{Allocated, FinishedApp, Preempted, PreemptionWarned, Released, RemovedNode};
        let kind = self.event.kind;
        kind.is_about_reservation()
            || matches!(kind, Allocated | Released | PreemptionWarned | Preempted | RemovedNode | FinishedApp)
    }

    fn merge(&mut self, later: Self) {
        self.count += later.count;
        self.last = self.last.max(later.last);
        if self.event.size != later.event.size {
            self.event.size = None;
        }
        self.event.container = None;
        self.event.amount = self.event.amount.max(later.event.amount);
        match (&mut self.nodes, &later.nodes) {
            (Some(nodes), Some(later_nodes)) => nodes.merge(later_nodes),
            _ => self.nodes = None,
        }
        self.apps.merge(&later.apps);
    }
}

impl Timeline {
    pub fn new(is_for_app: bool) -> Self {
        Self {
            is_for_app,
            has_app_finished: false,
            rows: Vec::new(),
            omitted: 0,
            waiting: None,
            max_gap: 10 * SECOND,
            compact_above: TARGET_ROWS,
        }
    }

    pub fn add(&mut self, event: &Event) {
        let is_waiting_for_am = matches!(self.current_wait(), Some(Wait::Activation(_) | Wait::AmContainer));
        // An AM's container and a preempted container have two events each, and the first attempt starts with its
        // application.
        let is_shown_by_another_row = match event.kind {
            EventKind::Allocated => is_waiting_for_am,
            EventKind::AmAllocated => !self.is_for_app,
            EventKind::AttemptStarted => event.amount == 1,
            EventKind::RmState(_) if self.rows.is_empty() || self.has_app_finished => return,
            EventKind::Released => event.detail.as_deref() == Some(KILLED_BY_PREEMPTION),
            _ => false,
        };
        self.has_app_finished |= event.kind == EventKind::Finished;
        let waited = if self.is_for_app { self.advance_wait(event) } else { None };
        if is_shown_by_another_row {
            return;
        }
        self.push_or_merge(Row {
            event: event.clone(),
            last: event.time,
            count: 1,
            nodes: event.node.clone().map(CappedList::one),
            apps: event.app.map(CappedList::one).unwrap_or_default(),
            waited,
        });
        if self.rows.len() > self.compact_above {
            self.compact();
        }
    }

    fn current_wait(&self) -> Option<Wait> {
        self.waiting.map(|open| open.wait)
    }

    /// Starts the wait that follows the event, and returns the wait that the event ends.
    fn advance_wait(&mut self, event: &Event) -> Option<EndedWait> {
        use EventKind::*;
        let next = match (event.kind, self.current_wait()) {
            (Submitted, _) => Some(Wait::Acceptance),
            (Held(limit), Some(Wait::Activation(_))) => {
                self.waiting.as_mut()?.wait = Wait::Activation(limit);
                return None;
            }
            (Held(limit), _) => Some(Wait::Activation(limit)),
            (Activated | AttemptStarted, Some(Wait::AmContainer)) => return None,
            (Accepted | Activated | AttemptStarted, _) => Some(Wait::AmContainer),
            (AmAllocated, _) => Some(Wait::AmStart),
            (AmRegistered, _) => Some(Wait::FirstContainer),
            (Allocated, Some(Wait::FirstContainer)) | (AttemptEnded | Finished, _) => None,
            (kind, _) if kind.resets_scheduler() => {
                self.waiting = None;
                return None;
            }
            _ => return None,
        };
        let previous = self.waiting;
        self.waiting = next.map(|wait| OpenWait { wait, since: event.time });
        let OpenWait { wait, since } = previous?;
        match (wait, event.kind) {
            (_, Held(_)) => None,
            // An AM can end before it registers or asks for a container.
            (Wait::AmStart | Wait::FirstContainer, AttemptEnded | Finished) => None,
            // An unmanaged AM has no container.
            (Wait::AmContainer, AmRegistered) => None,
            _ => Some(EndedWait { wait, milliseconds: (event.time - since).max(0) }),
        }
    }

    /// Merges the row into a recent row of the same kind, or appends it.
    fn push_or_merge(&mut self, row: Row) {
        const ROWS_SEARCHED: usize = 12;
        let mut recent = self.rows.iter_mut().rev().take(ROWS_SEARCHED).take_while(|earlier| earlier.is_mergeable());
        let same =
            recent.find(|earlier| earlier.event.kind == row.event.kind && earlier.event.detail == row.event.detail);
        match same {
            Some(earlier) if row.waited.is_none() && row.event.time - earlier.last <= self.max_gap => {
                earlier.merge(row)
            }
            _ => self.rows.push(row),
        }
    }

    /// Merges the rows again, across longer gaps.
    fn compact(&mut self) {
        self.max_gap = self.max_gap.saturating_mul(3);
        for row in std::mem::take(&mut self.rows) {
            self.push_or_merge(row);
        }
        if self.rows.len() > MAX_ROWS {
            self.omitted += self.rows.drain(MAX_ROWS / 4..MAX_ROWS * 3 / 4).count() as u64;
        }
        self.compact_above = TARGET_ROWS.max(self.rows.len() + TARGET_ROWS / 4);
    }
}
