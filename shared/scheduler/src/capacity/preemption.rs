//! How much the Capacity Scheduler's preemption may take from a leaf queue.

use yarn_model::{App, Cluster, MEMORY, QueueId, ROOT, Resources};

use crate::interface::Scenario;

/// Returns the most that `victim` may lose for a job in `leaf`.
pub fn preemptable_mb(scenario: &Scenario, victim: QueueId, leaf: QueueId, partition: &str) -> i64 {
    let cluster = scenario.cluster;
    let used = scenario.used(victim, partition);
    if victim == leaf {
        return if cluster.configuration.settings.preempts_within_queues.is_on() { used[MEMORY] } else { 0 };
    }
    let kept = smallest_ideal_share(scenario, victim, partition);
    // A queue that is over its share in one resource loses whole containers, with their other resources.
    let kept_fraction = |resource: usize| kept[resource] as f64 / used[resource].max(1) as f64;
    let fraction = scenario.calculator.resources().map(kept_fraction).fold(1.0, f64::min);
    let excess_mb = (used[MEMORY] as f64 * (1.0 - fraction)).ceil() as i64;
    if excess_mb == 0 {
        return 0;
    }
    // The last container that is taken may be larger than what is left of the excess.
    (excess_mb + largest_container_mb(scenario, victim)).min(used[MEMORY])
}

/// The preemption policy gives the capacity of idle queues to the busy ones, by their guarantees. A busy queue that
/// needs less than its part leaves the others more than this.
fn smallest_ideal_share(scenario: &Scenario, queue: QueueId, partition: &str) -> Resources {
    let cluster = scenario.cluster;
    let Some(parent) = cluster.queues[queue].parent else { return scenario.guarantee(ROOT, partition) };
    let guarantee = scenario.guarantee(queue, partition);
    let busy = || cluster.queues[parent].children.iter().copied().filter(|&child| is_busy(cluster, child));
    // A higher priority gets the spare capacity first.
    if busy().any(|sibling| cluster.queues[sibling].priority > cluster.queues[queue].priority) {
        return guarantee;
    }
    let of_busy: Resources = busy().map(|child| scenario.guarantee(child, partition)).sum();
    let of_parent = smallest_ideal_share(scenario, parent, partition);
    let share = Resources::from_fn(|resource| {
        (of_parent[resource] as f64 * guarantee[resource] as f64 / of_busy[resource].max(1) as f64) as i64
    });
    share.each_min(scenario.maximum(queue, partition)).each_max(guarantee)
}

fn is_busy(cluster: &Cluster, id: QueueId) -> bool {
    let queue = &cluster.queues[id];
    queue.apps() > 0 || queue.children.iter().any(|&child| is_busy(cluster, child))
}

/// Returns the largest average container of the queue's applications, or the maximum allocation if some are hidden.
fn largest_container_mb(scenario: &Scenario, leaf: QueueId) -> i64 {
    let cluster = scenario.cluster;
    let apps: Vec<_> = cluster.apps.iter().filter(|app| app.queue == leaf && !app.details_hidden).collect();
    if (apps.len() as u64) < cluster.queues[leaf].apps() || apps.iter().any(|app| app.is_placeholder) {
        return scenario.maximum_allocation(leaf)[MEMORY];
    }
    let largest_of = |app: &&App| {
        let am_mb = app.am.unwrap_or_default()[MEMORY];
        am_mb.max((app.used[MEMORY] - am_mb) / app.workers().max(1) as i64)
    };
    apps.iter().map(largest_of).max().unwrap_or(0)
}
