//! `queue.deadlock`: ApplicationMasters use all of a limit, and each of them waits for a worker.

use yarn_model::App;

use super::queue_max_capacity::QueueMaximum;
use crate::interface::LimitDefinition;
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const QUEUE_DEADLOCK: Self = Self("queue.deadlock");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_DEADLOCK,
    meaning: "ApplicationMasters use all the available resources, and each of them waits for a worker. None of \
        them can ever finish.",
    user_can: "Kill some of the applications, the newest first, and submit fewer at the same time.",
    admin_can: "Lower the queue's AM limit or its running-app limit, so that the AMs leave space for workers.",
    ..LimitDefinition::DEFAULT
};

/// Returns whether the application runs only its AM, and asks for workers.
pub fn waits_for_first_worker(app: &App) -> bool {
    app.registered && app.workers() == 0 && !app.asks.is_empty()
}

/// Returns whether `limit` blocks `app` only because of other AMs that wait too. `holders` are the applications that
/// use the limit.
pub fn is_deadlocked_at(app: &App, limit: &Limit, holders: &[&App]) -> bool {
    fits_next_to_own_am(app, limit) && holders.len() > 1 && holders.iter().all(|holder| waits_for_first_worker(holder))
}

/// A worker that does not fit in the queue next to its own AM is too large. Ending other applications would not help.
fn fits_next_to_own_am(app: &App, limit: &Limit) -> bool {
    let Some(queue) = limit.details_as::<QueueMaximum>() else { return true };
    queue.may_be_exceeded || app.used_in(&limit.partition)[queue.resource] + queue.needed <= queue.maximum
}

#[cfg(test)]
mod tests {
    use yarn_model::{MEMORY, ResourceRequest};

    use super::*;
    use crate::test_cluster::{GIB, gib};

    #[test]
    fn a_deadlock_needs_several_waiting_ams_and_a_worker_that_could_fit() {
        let am = App {
            registered: true,
            containers: 1,
            used: gib(2),
            asks: vec![ResourceRequest::default()],
            ..App::default()
        };
        let working = App { containers: 2, ..am.clone() };
        let full_queue = |needed| {
            let details = QueueMaximum {
                resource: MEMORY,
                used: 4 * GIB,
                needed,
                maximum: 4 * GIB,
                may_be_exceeded: false,
                is_blocked_by_earlier_request: false,
            };
            Limit::new(LimitId::QUEUE_MAX_CAPACITY, details)
        };
        assert!(is_deadlocked_at(&am, &full_queue(2 * GIB), &[&am, &am]));
        assert!(!is_deadlocked_at(&am, &full_queue(3 * GIB), &[&am, &am]));
        assert!(!is_deadlocked_at(&am, &full_queue(2 * GIB), &[&am, &working]));
        assert!(!is_deadlocked_at(&am, &full_queue(2 * GIB), &[&am]));
    }
}
