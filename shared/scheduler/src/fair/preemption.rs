//! How much the Fair Scheduler's preemption may take from a leaf queue.

use yarn_model::{Case, MEMORY, NO_LABEL, Policy, QueueId, Resources};

use super::shares::fair_share;
use crate::interface::Scenario;

/// Returns the most that `victim` may lose. The scheduler takes from each application that is over its own fair share,
/// whether or not its queue is, and also for an application of the same queue.
pub fn preemptable_mb(scenario: &Scenario, victim: QueueId) -> i64 {
    let cluster = scenario.cluster;
    let queue = &cluster.queues[victim];
    let used_mb = scenario.used(victim, NO_LABEL)[MEMORY];
    // Under the FIFO policy, all applications but the first have no share.
    let apps = (queue.active_apps + queue.pending_apps).max(1) as i64;
    if queue.policy == Policy::Fifo && apps > 1 {
        return used_mb;
    }
    let app_share = fair_share(scenario, victim, Case::Worst).map(|amount| amount / apps);
    let kept_mb = |used: Resources| {
        let resources = if queue.policy == Policy::Drf { scenario.calculator.resources() } else { MEMORY..MEMORY + 1 };
        let with_share = resources.filter(|&resource| resource == MEMORY || app_share[resource] > 0);
        let fractions = with_share.map(|resource| app_share[resource] as f64 / used[resource].max(1) as f64);
        (used[MEMORY] as f64 * fractions.fold(1.0, f64::min)) as i64
    };
    let visible: Vec<_> = cluster.apps.iter().filter(|app| app.queue == victim && !app.has_hidden_sizes()).collect();
    let visible_used: Resources = visible.iter().map(|app| app.used).sum();
    // One hidden application may use all the rest.
    let hidden_used = (scenario.used(victim, NO_LABEL) - visible_used).non_negative();
    let kept: i64 = visible.iter().map(|app| kept_mb(app.used)).sum();
    (used_mb - kept - kept_mb(hidden_used)).max(0)
}
