//! Checks whether the applications that fill a limit are in a `queue.deadlock`.

use yarn_model::{Case, Cluster, Node};

use super::holders::{Holder, Holders, holders_of};
use super::open_request::{OpenRequest, without_own_reservations};
use crate::assumptions::Assumptions;
use crate::interface::Scenario;
use crate::limit::Limit;
use crate::limits::queue_deadlock::{is_deadlocked_at, waits_for_first_worker};
use crate::registry::scheduler_of;

/// How many of the applications have their limits checked.
const MAX_CHECKED_APPS: usize = 8;

/// Returns whether every holder is an AM that cannot get a worker, so that none of them will ever end.
pub fn are_deadlocked(cluster: &Cluster, nodes: &[Node], holders: &Holders) -> bool {
    *holders.is_deadlock.get_or_init(|| {
        cluster.apps_complete
            && !cluster.has_skipped_values
            && !holders.apps.is_empty()
            && holders.apps.iter().all(|holder| waits_for_first_worker(&cluster.apps[holder.app]))
            && holders.apps.iter().take(MAX_CHECKED_APPS).all(|holder| is_deadlocked(cluster, nodes, holder))
    })
}

/// Returns whether each request of the application waits for resources that only other waiting AMs could release.
fn is_deadlocked(cluster: &Cluster, nodes: &[Node], holder: &Holder) -> bool {
    let app = &cluster.apps[holder.app];
    let unreserved = without_own_reservations(cluster, holder.app);
    let assumptions = Assumptions::all(cluster.calculator(), Case::Best);
    let scenario = Scenario::new(scheduler_of(cluster.scheduler), &unreserved, assumptions);
    let actual = Scenario::new(scenario.scheduler, cluster, assumptions);
    let causes_deadlock = |limit: &Limit| {
        let holders = holders_of(&actual, holder.app, limit);
        let apps: Vec<_> = holders.iter().map(|other| &cluster.apps[other.app]).collect();
        is_deadlocked_at(app, limit, &apps)
    };
    (0..app.asks.len()).all(|ask| {
        let limits = OpenRequest::new(&unreserved, nodes, holder.app, ask).limits(&scenario);
        limits.iter().any(|limit| limit.blocks() && causes_deadlock(limit))
    })
}
