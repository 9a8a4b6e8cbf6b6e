//! The rules that turn events into findings.

use std::collections::VecDeque;

use yarn_model::{NodeState, Severity, host_of};

use super::finding::{Evidence, Finding, FindingId, Findings};
use super::held_apps::HeldApps;
use crate::bounded::RecentMap;
use crate::event::{Event, EventKind, Name};
use crate::time::{HOUR, Interval, LogTime, MINUTE, SECOND};

const LONG_RESERVATION: i64 = 5 * MINUTE;
/// An open reservation is stuck after this many retries, which take `LONG_RESERVATION` at one heartbeat a second.
const STUCK_RETRIES_IF_OPEN: u64 = 300;
/// The same for a reservation that has ended. Asynchronous scheduling retries a healthy one hundreds of times a second.
const STUCK_RETRIES_IF_ENDED: u64 = 1000;
const PREEMPTION_STORM: Rate = Rate { count: 20, within: 5 * MINUTE };
const NODE_FLAPPING: Rate = Rate { count: 3, within: HOUR };
const MIN_FAILED_PROPOSALS: u64 = 50;
const MIN_FAILED_PROPOSALS_PERCENT: u64 = 20;
/// This is Hadoop's own threshold for a warning, and the default timeout of its ZooKeeper session.
const LONG_PAUSE: i64 = 10 * SECOND;
/// With this many events in a queue, heartbeats are delayed enough to matter.
const HUGE_BACKLOG: i64 = 100_000;
/// A race between threads is over in a moment. If errors about a finished application continue for this long, with
/// gaps of at most `LEAK_MAX_GAP`, a reservation has leaked.
const LEAK_MIN_DURATION: i64 = MINUTE;
const LEAK_MAX_GAP: i64 = 10 * SECOND;

/// A number of events within a number of milliseconds.
#[derive(Clone, Copy)]
struct Rate {
    count: usize,
    within: i64,
}

/// Detects when events of one kind reach a rate.
#[derive(Default)]
struct BurstDetector {
    latest: VecDeque<Event>,
    /// How many of `latest` were returned already.
    reported: usize,
}

impl BurstDetector {
    /// Adds an event. If it completes a burst, returns the events of the burst that were not returned before.
    fn add(&mut self, event: &Event, rate: Rate) -> impl Iterator<Item = &Event> {
        if self.latest.len() == rate.count {
            self.latest.pop_front();
            self.reported = self.reported.saturating_sub(1);
        }
        self.latest.push_back(event.clone());
        let duration = event.time - self.latest[0].time;
        let mut first_new = self.latest.len();
        if self.latest.len() == rate.count && (0..=rate.within).contains(&duration) {
            first_new = self.reported;
            self.reported = rate.count;
        }
        self.latest.range(first_new..)
    }
}

fn is_stuck(reservation: &Event) -> bool {
    let is_open = reservation.kind == EventKind::StillReserved;
    let stuck_retries = if is_open { STUCK_RETRIES_IF_OPEN } else { STUCK_RETRIES_IF_ENDED };
    reservation.amount >= LONG_RESERVATION || reservation.retries >= stuck_retries
}

#[derive(Default)]
struct Proposals {
    accepted: u64,
    failed: Option<Finding>,
}

impl Proposals {
    fn add(&mut self, event: &Event) {
        if event.kind == EventKind::ProposalAccepted {
            self.accepted += 1;
        } else {
            let failed = self.failed.get_or_insert_with(|| Finding::new(FindingId::ProposalFailures, event));
            failed.add(event.time, event);
        }
    }

    fn into_finding(self) -> Option<Finding> {
        let failed = self.failed?;
        let total = failed.count + self.accepted;
        if failed.count < MIN_FAILED_PROPOSALS || failed.count * 100 < total * MIN_FAILED_PROPOSALS_PERCENT {
            return None;
        }
        Some(Finding { evidence: Evidence::TotalProposals(total), ..failed })
    }
}

/// The times that one host was lost or unhealthy.
#[derive(Default)]
struct Outages {
    flapping: BurstDetector,
    /// The finding for the outage that has not ended yet.
    current: Option<FindingId>,
}

#[derive(Default)]
pub struct EventRules {
    findings: Findings,
    held_apps: HeldApps,
    preemptions: BurstDetector,
    outages_by_host: RecentMap<Name, Outages, 3500>,
    proposals: Proposals,
    /// Proposals are also counted for each minute, so that a short period of failures is found in a long log.
    current_minute: i64,
    current_minute_proposals: Proposals,
    worst_minute: Option<Finding>,
    /// The latest series of errors about finished applications.
    finished_app_errors: Interval,
}

impl EventRules {
    pub fn add(&mut self, event: &Event) {
        match event.kind {
            EventKind::RemovedNode => {
                self.findings.add(FindingId::RemovedNode, event.time, event);
            }
            EventKind::FinishedApp => self.add_finished_app_error(event),
            EventKind::Unreserved | EventKind::StillReserved if is_stuck(event) => self.add_stuck_reservation(event),
            EventKind::Preempted => self.add_preemption(event),
            EventKind::ProposalAccepted | EventKind::ProposalFailed => self.add_proposal(event),
            EventKind::NodeState => self.add_node_state(event),
            EventKind::JvmPause if event.amount >= LONG_PAUSE => {
                self.findings.add(FindingId::JvmPause, event.time - event.amount, event);
            }
            EventKind::Backlog => {
                let finding = self.findings.add(FindingId::Backlog, event.time, event);
                if event.amount >= HUGE_BACKLOG {
                    finding.severity = Severity::Error;
                }
            }
            _ => self.held_apps.add(event, &mut self.findings),
        }
    }

    fn add_finished_app_error(&mut self, event: &Event) {
        let series = &mut self.finished_app_errors;
        if !(0..=LEAK_MAX_GAP).contains(&(event.time - series.last)) {
            series.first = event.time;
        }
        series.last = event.time;
        let finding = self.findings.add(FindingId::FinishedApp, event.time, event);
        if series.milliseconds() >= LEAK_MIN_DURATION {
            finding.severity = Severity::Error;
        }
    }

    fn add_stuck_reservation(&mut self, event: &Event) {
        let is_open = event.kind == EventKind::StillReserved;
        let finding = self.findings.add(FindingId::StuckReservation, event.time - event.amount, event);
        finding.count_open(is_open);
        // Without a logged retry, it is possible that the reservation ended and that line is missing.
        if is_open && event.retries == 0 {
            finding.certain = false;
        }
        if is_open && event.amount >= LONG_RESERVATION {
            finding.severity = Severity::Error;
        }
    }

    fn add_preemption(&mut self, event: &Event) {
        for event in self.preemptions.add(event, PREEMPTION_STORM) {
            let finding = self.findings.add(FindingId::PreemptionStorm, event.time, event);
            let is_am = event.detail.is_some();
            let before = if let Evidence::PreemptedAms(ams) = finding.evidence { ams } else { 0 };
            finding.evidence = Evidence::PreemptedAms(before + u64::from(is_am));
        }
    }

    fn add_proposal(&mut self, event: &Event) {
        let minute = event.time.0 / MINUTE;
        if minute != self.current_minute {
            self.end_minute();
            self.current_minute = minute;
        }
        self.proposals.add(event);
        self.current_minute_proposals.add(event);
    }

    fn end_minute(&mut self) {
        if let Some(finding) = std::mem::take(&mut self.current_minute_proposals).into_finding()
            && self.worst_minute.as_ref().is_none_or(|worst| finding.count > worst.count)
        {
            self.worst_minute = Some(finding);
        }
    }

    fn add_node_state(&mut self, event: &Event) {
        let Some(host) = event.node.as_deref().map(host_of) else { return };
        let id = match event.node_state() {
            Some(NodeState::Lost) => FindingId::NodeLost,
            Some(NodeState::Unhealthy) => FindingId::NodeUnhealthy,
            Some(NodeState::Running | NodeState::Decommissioned | NodeState::Shutdown) => {
                if let Some(outages) = self.outages_by_host.get_mut(host) {
                    outages.current = None;
                }
                return;
            }
            _ => return,
        };
        self.findings.add(id, event.time, event).count_open(false);
        let outages = self.outages_by_host.entry(host.into(), Outages::default);
        // A node that is unhealthy and then lost has had only one outage.
        if outages.current.is_none() {
            for event in outages.flapping.add(event, NODE_FLAPPING) {
                self.findings.add(FindingId::NodeFlapping, event.time, event);
            }
        }
        outages.current = Some(id);
    }

    pub fn finish(mut self, end: LogTime) -> Vec<Finding> {
        self.end_minute();
        self.held_apps.finish(end, &mut self.findings);
        for (_, outages) in self.outages_by_host.drain() {
            if let Some(id) = outages.current
                && let Some(finding) = self.findings.get(id)
            {
                finding.count_open(true);
            }
        }
        if let Some(finding) = self.proposals.into_finding().or(self.worst_minute) {
            self.findings.0.push(finding);
        }
        self.findings.0
    }
}
