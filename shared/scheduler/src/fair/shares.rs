//! The instantaneous fair share: each parent's share, divided by weight among its active children.

use yarn_model::{Case, Cluster, MEMORY, NO_LABEL, Policy, QueueId, Resources};

use crate::interface::Scenario;

/// The default of `maxAMShare`.
pub const DEFAULT_AM_SHARE: f32 = 0.5;

/// Enough steps of a binary search to exhaust the precision of an `f64`.
const SEARCH_STEPS: usize = 60;

/// Returns the fair share that `queue` has once it has an application.
pub fn fair_share(scenario: &Scenario, queue: QueueId, case: Case) -> Resources {
    let cluster = scenario.cluster;
    let Some(parent) = cluster.queues[queue].parent else { return scenario.cluster_total };
    // An active queue keeps its reported share. That is zero if the scheduler has not computed it yet.
    if let Some(reported) = cluster.queues[queue].fair.share
        && reported[MEMORY] > 0
        && is_active(cluster, queue)
    {
        return reported;
    }
    let parent_share = fair_share(scenario, parent, case);
    let children = cluster.queues[parent].children.iter().copied();
    let active_siblings: Vec<_> = children.filter(|&child| child != queue && is_active(cluster, child)).collect();
    // The worst case for this queue is the best case for the weights of its siblings.
    let sibling_case = match case {
        Case::Worst => Case::Best,
        Case::Likely => Case::Likely,
        Case::Best => Case::Worst,
    };
    Resources::from_fn(|resource| {
        if resource != MEMORY && cluster.queues[parent].policy != Policy::Drf {
            return 0;
        }
        let child = |queue: QueueId, case| Child {
            weight: cluster.queues[queue].fair.weight.map_or(1.0, |weight| weight.pick(case)),
            minimum: scenario.guarantee(queue, NO_LABEL)[resource],
            maximum: scenario.maximum(queue, NO_LABEL)[resource],
        };
        let own = child(queue, case);
        let all: Vec<_> = active_siblings.iter().map(|&sibling| child(sibling, sibling_case)).chain([own]).collect();
        own.share_at(resources_per_weight(parent_share[resource], &all))
    })
}

/// Returns the amount that `maxAMShare` is multiplied by: the fair share or, for a resource in which that is zero,
/// what is free. The oldest releases always use the fair share.
pub fn am_base(scenario: &Scenario, queue: QueueId, case: Case) -> Resources {
    let share = fair_share(scenario, queue, case);
    if !scenario.cluster.rules.fair_tests_ahead {
        return share;
    }
    let free = scenario.cluster.free(NO_LABEL).each_min(scenario.maximum(queue, NO_LABEL));
    share.zip(free, |share, free| if share == 0 { free } else { share })
}

fn is_active(cluster: &Cluster, id: QueueId) -> bool {
    let queue = &cluster.queues[id];
    queue.active_apps + queue.pending_apps > 0 || queue.children.iter().any(|&child| is_active(cluster, child))
}

/// A child queue's settings for one resource.
#[derive(Clone, Copy)]
struct Child {
    weight: f64,
    minimum: i64,
    maximum: i64,
}

impl Child {
    fn share_at(&self, resources_per_weight: f64) -> i64 {
        ((self.weight * resources_per_weight) as i64).max(self.minimum).min(self.maximum)
    }
}

/// Returns the smallest amount per unit of weight at which the children's shares add up to `total`.
fn resources_per_weight(total: i64, children: &[Child]) -> f64 {
    let weights = children.iter().map(|child| child.weight);
    let smallest_weight = weights.filter(|&weight| weight > 0.0).fold(f64::INFINITY, f64::min);
    let mut low = 0.0;
    let mut high = (total as f64 + 1.0) / smallest_weight;
    for _ in 0..SEARCH_STEPS {
        let middle = (low + high) / 2.0;
        let sum = children.iter().map(|child| child.share_at(middle)).fold(0, i64::saturating_add);
        if sum < total {
            low = middle;
        } else {
            high = middle;
        }
    }
    high
}
