//! The usage of every queue in one partition, and what a new job could get in each.

use std::cmp::Reverse;

use yarn_model::{App, Calculator, Case, Cluster, MEMORY, NO_LABEL, Node, Order, QueueId, Resources, VCORES};

use crate::assumptions::Assumptions;
use crate::container_request::ContainerRequest;
use crate::interface::{QueueUsage, Scenario};
use crate::job::Job;
use crate::predict::{Prediction, Predictor};
use crate::registry::scheduler_of;
use crate::simulation::Simulation;

const GIB: i64 = 1024;

pub struct PartitionSummary {
    pub partition: String,
    pub total: Resources,
    pub free: Resources,
    pub reserved: Resources,
    /// The size of the job's workers, after rounding.
    pub container: Resources,
    /// How many such containers fit on each node of the snapshot.
    pub containers_per_node: Vec<u64>,
    /// Each parent comes before its children, and siblings are sorted by name.
    pub queues: Vec<QueueState>,
}

pub struct QueueState {
    pub id: QueueId,
    pub used: Resources,
    /// For the Fair Scheduler, the larger of `minResources` and the steady fair share.
    pub guarantee: Resources,
    pub maximum: Resources,
    pub pending: Resources,
    pub running_apps: u64,
    pub waiting_apps: u64,
    /// The memory that a leaf queue's AMs use, and their limit if it is known.
    pub am_share: Option<(i64, Option<i64>)>,
    /// What the job would get in a leaf queue.
    pub prediction: Option<Prediction>,
}

/// Returns the container size that best measures free memory: small, but large enough that vcores do not run out first.
pub fn default_container_memory(cluster: &Cluster, partition: &str) -> i64 {
    let total = cluster.total(partition);
    let per_vcore = if cluster.calculator() == Calculator::Dominant { total[MEMORY] / total[VCORES].max(1) } else { 0 };
    let whole_gib = (per_vcore + GIB - 1) / GIB * GIB;
    whole_gib.min(cluster.settings.maximum.worst[MEMORY]).max(GIB)
}

/// Summarizes the queue `top` and the queues below it, in the job's partition.
pub fn summarize_partition(cluster: &Cluster, nodes: &[Node], top: QueueId, job: &Job) -> PartitionSummary {
    let partition = job.label.as_deref().unwrap_or(NO_LABEL);
    let assumptions = Assumptions::all(cluster.calculator(), Case::Likely);
    let scenario = Scenario::new(scheduler_of(cluster.scheduler), cluster, assumptions);
    let predictor = Predictor::new(cluster);

    let mut queues = Vec::new();
    let mut stack = vec![top];
    while let Some(id) = stack.pop() {
        let mut state = queue_state(&scenario, id, partition);
        if cluster.queues[id].is_leaf {
            state.am_share = am_memory(&scenario, id, partition, &job.owner.user);
            state.prediction = Some(predictor.predict_in(id, job));
        }
        queues.push(state);
        let mut children = cluster.queues[id].children.clone();
        children.order_by_key(|&child| Reverse(&cluster.queues[child].path));
        stack.extend(children);
    }

    let reservations = cluster.reservations.iter().filter(|reservation| reservation.partition == partition);
    let simulation = Simulation::prepare(&scenario, None, job);
    PartitionSummary {
        partition: partition.to_owned(),
        total: scenario.total(partition),
        free: cluster.free(partition),
        reserved: reservations.map(|reservation| reservation.size.times(reservation.nodes)).sum(),
        container: simulation.worker,
        containers_per_node: simulation.containers_per_node(&scenario, nodes),
        queues,
    }
}

fn queue_state(scenario: &Scenario, id: QueueId, partition: &str) -> QueueState {
    let cluster = scenario.cluster;
    let is_in_partition = |app: &App| {
        partition == NO_LABEL
            || !app.used_in(partition).is_none()
            || app.asks.iter().any(|ask| ask.partition == partition)
    };
    let is_counted = |app: &&App| !app.is_placeholder && is_in_partition(app);
    let apps: Vec<_> = scenario.apps_in(id).filter(is_counted).collect();
    let requested: Resources = apps.iter().map(|app| app.asked_in(partition)).sum();
    let waiting_apps = apps.iter().filter(|app| app.wait.is_some()).count() as u64;

    let mut all_apps = apps.len() as u64;
    // The queues' own counts include hidden applications, but are not split by partition.
    if partition == NO_LABEL {
        all_apps = all_apps.max(counted_apps(cluster, id));
    }
    let QueueUsage { used, guarantee, maximum } = scenario.scheduler.queue_usage(scenario, id, partition);
    QueueState {
        id,
        used,
        guarantee,
        maximum,
        pending: requested.each_max(cluster.queues[id].share(partition).pending),
        running_apps: all_apps - waiting_apps,
        waiting_apps,
        am_share: None,
        prediction: None,
    }
}

fn counted_apps(cluster: &Cluster, id: QueueId) -> u64 {
    let queue = &cluster.queues[id];
    if queue.is_leaf { queue.apps() } else { queue.children.iter().map(|&child| counted_apps(cluster, child)).sum() }
}

/// Returns the memory that a leaf queue's AMs use and may use, or `None` if the scheduler has no AM limit.
fn am_memory(scenario: &Scenario, leaf: QueueId, partition: &str, user: &str) -> Option<(i64, Option<i64>)> {
    // An AM that needs only memory usually gets the limit stated in memory.
    let am = ContainerRequest::new(leaf, user, partition, Resources::new(1, 0));
    let figures = scenario.am_limits(&am).first()?.figures();
    if figures.resource != Some(MEMORY) {
        let share = scenario.cluster.queues[leaf].share(partition);
        return Some((share.am_used[MEMORY], share.am_limit.map(|limit| limit[MEMORY])));
    }
    let limit = if scenario.cluster.settings.hides_am_shares { None } else { figures.limit };
    Some((figures.used?, limit))
}
