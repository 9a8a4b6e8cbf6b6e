//! Finds applications that a limit keeps from starting their ApplicationMaster.

use yarn_model::{AppId, Order, Severity};

use super::finding::{Evidence, FindingId, Findings};
use crate::bounded::RecentMap;
use crate::event::{ActivationLimit, Event, EventKind};
use crate::time::{LogTime, MINUTE, SECOND};

/// A wait of this length is an error. Shorter waits are normal in a busy queue.
const LONG_WAIT: i64 = 5 * MINUTE;

#[derive(Default)]
pub struct HeldApps {
    /// The latest `Held` event of each waiting application, with the time at which the wait began.
    waiting: RecentMap<AppId, Event, 7000>,
    /// The findings from lines that name no application. They are used only if no other line shows the same limit.
    without_app: Findings,
}

fn finding_id(limit: ActivationLimit) -> Option<FindingId> {
    match limit {
        ActivationLimit::QueueAmLimit | ActivationLimit::EitherAmLimit => Some(FindingId::QueueAmLimit),
        ActivationLimit::UserAmLimit => Some(FindingId::UserAmLimit),
        ActivationLimit::QueueMaxRunning => Some(FindingId::QueueMaxRunning),
        ActivationLimit::UserMaxRunning => Some(FindingId::UserMaxRunning),
        // This is normal after every restart, until the first node registers.
        ActivationLimit::NoNodes => None,
    }
}

impl HeldApps {
    pub fn add(&mut self, event: &Event, findings: &mut Findings) {
        use EventKind::{Activated, AmAllocated, AttemptEnded, Finished, Held};
        match (event.kind, event.app) {
            (Held(limit), None) => {
                if let Some(id) = finding_id(limit) {
                    self.without_app.add(id, event.time, event).evidence = Evidence::NoAppNamed;
                }
            }
            (Held(_), Some(app)) => {
                let held = self.waiting.entry(app, || event.clone());
                *held = Event { time: held.time, ..event.clone() };
            }
            (Activated | AmAllocated | AttemptEnded | Finished, Some(app)) => {
                if let Some(held) = self.waiting.remove(&app) {
                    end_wait(held, event.time, false, findings);
                }
            }
            // An application that still waits after a restart or a failover is logged again.
            (kind, _) if kind.resets_scheduler() => self.end_all(event.time - event.amount, false, findings),
            _ => {}
        }
    }

    fn end_all(&mut self, time: LogTime, is_end_of_log: bool, findings: &mut Findings) {
        let mut waiting: Vec<_> = self.waiting.drain().collect();
        waiting.order_by_key(|(app, _)| *app);
        for (_, held) in waiting {
            end_wait(held, time, is_end_of_log, findings);
        }
    }

    pub fn finish(mut self, time: LogTime, findings: &mut Findings) {
        self.end_all(time, true, findings);
        for finding in self.without_app.0 {
            if findings.get(finding.id).is_none() {
                findings.0.push(finding);
            }
        }
    }
}

/// Counts the wait that lasted from the `held` event until `time`.
fn end_wait(held: Event, time: LogTime, is_end_of_log: bool, findings: &mut Findings) {
    let EventKind::Held(limit) = held.kind else { return };
    let Some(id) = finding_id(limit) else { return };
    let start = held.time;
    let waited = (time - start).max(0);
    // An application that is submitted just as the previous one ends always waits for a moment.
    if waited < SECOND && !is_end_of_log {
        return;
    }
    let finding = findings.add(id, start, &Event { time, amount: waited, ..held });
    finding.count_open(is_end_of_log);
    if limit == ActivationLimit::EitherAmLimit {
        finding.certain = false;
    }
    if waited >= LONG_WAIT {
        finding.severity = Severity::Error;
    }
}
