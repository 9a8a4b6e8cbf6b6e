//! Derives the Fair Scheduler's settings in effect, and each queue's minimum, maximum and steady fair share.

use yarn_model::{
    Calculator, CalculatorSource, Capacity, Cluster, Configuration, Estimate, MEMORY, NO_LABEL, Policy, Queue,
    QueueSettings, ROOT, Resources,
};

use super::shares::DEFAULT_AM_SHARE;
use crate::configuration_rules::{acl_enforcement, max_allocation};

/// How often the scheduler halves the interval in its search for the shares.
const SEARCH_STEPS: usize = 25;

pub fn derive(configuration: &Configuration, total: Resources, cluster: &mut Cluster) {
    // Every release of the Fair Scheduler limits running applications, and shows the queues' limits.
    cluster.rules.limits_running_apps = true;
    cluster.rules.shows_running_limits = true;
    cluster.settings.calculator = Some((Calculator::Dominant, CalculatorSource::Fixed));
    cluster.settings.hides_am_shares = !configuration.rules.fair_tests_ahead && !configuration.file_read;
    cluster.settings.acls = acl_enforcement(&configuration.settings);

    for id in 0..cluster.queues.len() {
        let (earlier, later) = cluster.queues.split_at_mut(id);
        let queue = &mut later[0];
        let parent = queue.parent.map(|parent| &earlier[parent]);
        let own = &configuration.queues[id].settings;
        derive_settings(own, &configuration.queue_defaults, queue, parent);
        derive_minimum_and_maximum(own, &configuration.queue_defaults, total, queue);
        let inherited = parent.and_then(|parent| parent.max_allocation);
        queue.max_allocation = max_allocation(&own.max_allocation, inherited, cluster.settings.maximum.likely);
    }
    derive_steady_shares(&mut cluster.queues, total, cluster.types.count());
}

fn derive_settings(own: &QueueSettings, defaults: &QueueSettings, queue: &mut Queue, parent: Option<&Queue>) {
    queue.policy = own.policy.or(&defaults.policy).get().unwrap_or(Policy::Fair);
    queue.max_running = own.max_running.or(&defaults.max_running).get().flatten();
    queue.preemptable = own.preemptable.get().unwrap_or(true) && parent.is_none_or(|parent| parent.preemptable);
    queue.fair.weight = own.weight.or(&defaults.weight).known_or_default(Estimate::exact(1.0));
    queue.fair.am_share = own.am_share.or(&defaults.am_share).known_or_default(Estimate::exact(DEFAULT_AM_SHARE));
    let inherited = match parent {
        Some(parent) => parent.fair.preempts,
        None => defaults.has_preemption_timeout.known_or_default(false),
    };
    queue.fair.preempts = own.has_preemption_timeout.get().or(inherited);
}

fn derive_minimum_and_maximum(own: &QueueSettings, defaults: &QueueSettings, total: Resources, queue: &mut Queue) {
    let amount =
        |capacity: &Capacity| Resources::from_fn(|resource| capacity.entry(resource).amount_of(total[resource]));
    let settings = own.partition(NO_LABEL);
    let minimum = settings.capacity.value().map_or(Resources::NONE, amount);
    // `queueMaxResourcesDefault` limits the root queue too.
    let maximum = settings.maximum.or(&defaults.partition(NO_LABEL).maximum);
    let maximum = maximum.value().map_or(Resources::UNLIMITED, amount);

    let share = queue.share_mut(NO_LABEL);
    share.guarantee = Some(minimum);
    // The scheduler raises a maximum that is below the minimum.
    share.maximum = Some(maximum.each_max(minimum).each_min(total));
    share.maximum_fraction = 1.0;
}

/// Divides each parent's steady fair share among all of its children.
fn derive_steady_shares(queues: &mut [Queue], total: Resources, resource_types: usize) {
    queues[ROOT].fair.steady_share = total;
    for id in 0..queues.len() {
        let children = queues[id].children.clone();
        let divided = if queues[id].policy == Policy::Drf { 0..resource_types } else { MEMORY..MEMORY + 1 };
        for resource in divided {
            let inputs: Vec<_> = children.iter().map(|&child| ShareInput::of(&queues[child], resource)).collect();
            let per_weight = resources_per_weight(&inputs, queues[id].fair.steady_share[resource]);
            for (&child, input) in children.iter().zip(&inputs) {
                queues[child].fair.steady_share[resource] = input.share(per_weight);
            }
        }
    }
}

/// What decides a queue's share of one resource.
struct ShareInput {
    weight: f64,
    minimum: i64,
    maximum: i64,
}

impl ShareInput {
    fn of(queue: &Queue, resource: usize) -> Self {
        let share = queue.share(NO_LABEL);
        let weight = queue.fair.weight.map_or(1.0, |weight| weight.likely);
        Self {
            weight: f64::from(weight.max(0.0) as f32),
            minimum: share.guarantee.unwrap_or_default()[resource],
            maximum: share.maximum.unwrap_or(Resources::UNLIMITED)[resource],
        }
    }

    fn share(&self, per_weight: f64) -> i64 {
        ((self.weight * per_weight) as i64).max(self.minimum).min(self.maximum)
    }
}

/// Searches for the amount per unit of weight at which the shares add up to `whole`, or reach their maximums.
fn resources_per_weight(inputs: &[ShareInput], whole: i64) -> f64 {
    let used_at = |per_weight| inputs.iter().fold(0_i64, |sum, input| sum.saturating_add(input.share(per_weight)));
    let target = whole.min(used_at(f64::MAX));
    let mut high = 1.0;
    while used_at(high) < target {
        high *= 2.0;
    }
    let mut low = 0.0;
    for _ in 0..SEARCH_STEPS {
        let middle = (low + high) / 2.0;
        match used_at(middle).cmp(&target) {
            std::cmp::Ordering::Equal => return middle,
            std::cmp::Ordering::Less => low = middle,
            std::cmp::Ordering::Greater => high = middle,
        }
    }
    high
}
