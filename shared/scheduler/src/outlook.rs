//! The whole answer for one job: now, on the idle cluster, after preemption and with more nodes.

use std::sync::Arc;

use yarn_model::{Case, Cluster, Configuration, Load, Node, NodeGroup, QueueId, Resources, Setting};

use super::assumptions::Assumptions;
use super::fixes::Fix;
use super::growth::{Growth, needs_missing_nodes, nodes_needed};
use super::interface::Scenario;
use super::job::Job;
use super::limit::LimitId;
use super::limits::request_unknown_resource::worker_size;
use super::predict::{Prediction, Predictor, Verdict, predict};
use super::preemption::{Preemption, bound_preemption};
use super::registry::scheduler_of;
use super::resolve::resolve;
use super::simulation::Simulation;
use super::{changes, fixes};

/// A hidden user weight is taken to be no larger than this.
const LARGEST_USER_WEIGHT: f32 = 2.0;

#[derive(Clone, Debug)]
pub struct Fit {
    pub now: Prediction,
    /// The prediction for the cluster without any application.
    pub idle: Prediction,
    pub outlook: Outlook,
    /// The nodes that would make the job fit. It is only set for an elastic cluster.
    pub growth: Option<Growth>,
    /// Whether the job would fit the idle cluster only if unhealthy or lost nodes came back, or any node registered.
    pub needs_missing_nodes: bool,
    pub fixes: Vec<Fix>,
    pub preemption: Option<Preemption>,
    /// `None` if the job gets no queue.
    pub totals: Option<Totals>,
    /// How many workers fit on each node of the snapshot before the AM is placed.
    pub containers_per_node: Vec<u64>,
}

/// When the job fits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Outlook {
    /// It fits now.
    Now,
    /// It fits once other applications end.
    Wait,
    /// It fits once the cluster has grown.
    Grow,
    /// Whether it ever fits depends on something hidden.
    Uncertain,
    /// It needs another job size or another configuration.
    Never,
}

/// The total size of the job, next to the totals of its partition and its queue.
#[derive(Clone, Copy, Debug)]
pub struct Totals {
    pub job: Resources,
    pub partition: Resources,
    pub free: Resources,
    pub guarantee: Resources,
    pub maximum: Resources,
    pub used: Resources,
}

/// Returns the cluster without applications, in which the hosts that the job excludes still count as full.
fn idle_for(job: &Job, cluster: &Cluster, nodes: &[Node]) -> Cluster {
    let mut idle = changes::idle(cluster);
    if !job.excluded_hosts.is_empty() {
        let emptied = |node: &Node| {
            let is_excluded = job.excluded_hosts.iter().any(|host| node.is_at(host));
            Node { free: if is_excluded { Resources::NONE } else { node.total }, ..node.clone() }
        };
        idle.node_groups = NodeGroup::group(&Vec::from_iter(nodes.iter().map(emptied)));
    }
    idle
}

/// Predicts whether a job fits. `elastic` says that the cluster adds nodes on demand.
pub fn fit(cluster: &Cluster, nodes: &[Node], job: &Job, elastic: bool) -> Fit {
    let predictor = Predictor::new(cluster);
    let now = predictor.predict_with_unknowns(job);
    let idle_cluster = idle_for(job, cluster, nodes);
    let idle = predict(&idle_cluster, job);
    let fits_now = now.has_room;
    let fits_when_idle = idle.has_room;
    let growth = if elastic && !fits_now { nodes_needed(cluster, nodes, job, &now) } else { None };
    let needs_missing_nodes = !fits_now
        && !fits_when_idle
        && idle.verdict != Verdict::Maybe
        && needs_missing_nodes(&idle_cluster, nodes, job, &idle);

    let outlook = if now.verdict == Verdict::Fits {
        Outlook::Now
    } else if fits_now {
        Outlook::Uncertain
    } else if growth.is_some() {
        Outlook::Grow
    } else if fits_when_idle || (elastic && nodes_needed(&idle_cluster, nodes, job, &idle).is_some()) {
        // An elastic cluster may be too small today while the job also has to wait for other applications.
        Outlook::Wait
    } else if now.verdict == Verdict::Maybe
        || idle.verdict == Verdict::Maybe
        || needs_missing_nodes
        || hidden_weight_may_help(&idle_cluster, job, &idle)
        || (elastic && growth_may_help(cluster, &idle))
    {
        Outlook::Uncertain
    } else {
        Outlook::Never
    };

    let (scenarios, leaf) = predictor.likely_queue(job);
    let scenario = scenarios.under(Assumptions::all(now.calculator, Case::Likely));
    let preemption = match leaf {
        Some(leaf) if now.verdict != Verdict::Refused => bound_preemption(&scenario, leaf, &now.likely, idle.room.high),
        _ => None,
    };
    Fit {
        fixes: if fits_now { Vec::new() } else { fixes::for_job(&predictor, job, &now) },
        totals: leaf.map(|leaf| totals(&scenario, leaf, job, &now.likely)),
        containers_per_node: now.likely.containers_per_node(&scenario, nodes),
        preemption,
        now,
        idle,
        outlook,
        needs_missing_nodes,
        growth,
    }
}

/// Returns whether the job would fit the idle cluster if its user had a high weight, which only the file would show.
fn hidden_weight_may_help(idle_cluster: &Cluster, job: &Job, idle: &Prediction) -> bool {
    let user = &job.owner.user;
    let Some(leaf) = idle.queue.as_deref().and_then(|path| idle_cluster.queue_at(path)) else { return false };
    let queue = &idle_cluster.queues[leaf];
    let is_hidden = idle_cluster.rules.has_user_weights
        && !idle_cluster.settings.file_read
        && !queue.user_weights.contains_key(user);
    // The scheduler rejects a weight that takes the minimum user limit above 100%.
    let largest = LARGEST_USER_WEIGHT.min(100.0 / queue.user_limit_percent);
    if !is_hidden || largest <= 1.0 || idle.likely.binding_limits().all(|limit| limit.id != LimitId::USER_LIMIT) {
        return false;
    }
    let mut configuration = Configuration::clone(&idle_cluster.configuration);
    configuration.queues[leaf].settings.user_weights.insert(user.clone(), Setting::inferred(largest));
    predict(&resolve(Arc::new(configuration), idle_cluster.nodes(), Load::default()), job).has_room
}

/// Returns whether new nodes may help in a way that cannot be predicted: they may be larger than today's, and a
/// queue's maximum may be a percentage that grows with the cluster.
fn growth_may_help(cluster: &Cluster, idle: &Prediction) -> bool {
    let maximum_may_grow = scheduler_of(cluster.scheduler).may_hide_queue_maximums(cluster);
    idle.likely.binding_limits().any(|limit| {
        limit.id == LimitId::NODES_TOO_SMALL
            || limit.exceeds_largest_node()
            || (limit.id == LimitId::QUEUE_MAX_CAPACITY && maximum_may_grow)
    })
}

fn totals(scenario: &Scenario, leaf: QueueId, job: &Job, simulation: &Simulation) -> Totals {
    let partition = &simulation.partition;
    // The job's processes use the vcores that it asks for, even if the scheduler does not count them.
    let requested = worker_size(scenario.cluster, job).unwrap_or(simulation.worker);
    let worker = requested.each_max(simulation.worker);
    Totals {
        job: worker.times(job.count) + simulation.am_in_worker_partition(),
        partition: scenario.total(partition),
        free: scenario.cluster.free(partition),
        guarantee: scenario.guarantee(leaf, partition),
        maximum: scenario.maximum(leaf, partition).each_min(scenario.total(partition)),
        used: scenario.used(leaf, partition),
    }
}
