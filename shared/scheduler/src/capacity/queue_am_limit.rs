//! The Capacity Scheduler's rule for `queue.am-limit`: `maximum-am-resource-percent` of a leaf queue.

use yarn_model::{Case, NO_LABEL, Resources};

use super::queue_tree::current_limit;
use crate::assumptions::Unknown;
use crate::container_request::ContainerRequest;
use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::{Limit, LimitId};
use crate::limits::queue_am_limit::{self as shared, AmResources};

pub const DEFINITION: LimitDefinition = LimitDefinition { rule: Rule::AmResources(add_limit), ..shared::DEFINITION };

pub const DEFAULT_AM_PERCENT: f32 = 0.1;

fn add_limit(scenario: &Scenario, am: &ContainerRequest, limits: &mut Vec<Limit>) {
    let used = scenario.cluster.queues[am.queue].share(am.partition).am_used;
    limits.push(check_am(scenario, am, DEFINITION.id, used, queue_am_limit(scenario, am)));
}

/// Returns `maximum-am-resource-percent`, which despite its name is a fraction.
pub fn am_percent(scenario: &Scenario, am: &ContainerRequest) -> f32 {
    scenario.cluster.queues[am.queue].share(am.partition).am_fraction.unwrap_or(DEFAULT_AM_PERCENT)
}

/// Returns how much the queue's AMs may use.
///
/// In the default partition the percentage applies to the most that the queue could use when the scheduler last
/// served it. The result lies between the limit that the queue reports and the limit computed from today's usage.
pub fn queue_am_limit(scenario: &Scenario, am: &ContainerRequest) -> Resources {
    let calculator = &scenario.calculator;
    let guarantee = scenario.guarantee(am.queue, am.partition);
    if am.partition != NO_LABEL {
        return calculator.scale_up(guarantee, am_percent(scenario, am));
    }
    let recompute = || {
        let available = current_limit(scenario, am.queue, am.partition);
        let base = if calculator.fits(guarantee, available) { available } else { guarantee };
        calculator.scale_up(base, am_percent(scenario, am))
    };
    let Some(reported) = scenario.cluster.queues[am.queue].share(am.partition).am_limit else {
        return recompute();
    };
    // The oldest releases compute the limit for each reply, so it is never out of date.
    if !scenario.cluster.rules.shows_partitions {
        return reported;
    }
    match scenario.assumptions.case(Unknown::AmLimit) {
        Case::Worst => calculator.min(reported, recompute(), scenario.cluster_total),
        Case::Likely => reported,
        Case::Best => calculator.max(reported, recompute(), scenario.cluster_total),
    }
}

/// Checks whether one more AM fits in a queue's or a user's AM `limit`, of which `used` is used.
pub fn check_am(scenario: &Scenario, am: &ContainerRequest, id: LimitId, used: Resources, limit: Resources) -> Limit {
    let calculator = &scenario.calculator;
    let rules = scenario.cluster.rules;
    let queue = &scenario.cluster.queues[am.queue];
    // An unmanaged AM is still charged the minimum allocation.
    let size = if am.size.is_none() { calculator.minimum_allocation } else { am.size };

    let fits;
    let resource;
    let stated_limit;
    if rules.am_limit_per_resource {
        fits = calculator.fits(used + size, limit);
        resource = calculator.first_insufficient(size, limit - used);
        stated_limit = limit[resource];
    } else {
        // Dominant shares are compared, so the limit is stated as its share of the AMs' dominant resource.
        let total = scenario.cluster_total;
        fits = scenario.compare(used + size, limit).is_le();
        resource = calculator.dominant(used + size, total).resource;
        stated_limit = limit[resource].max((calculator.dominant(limit, total).share * total[resource] as f64) as i64);
    }

    let is_first_am = queue.active_apps == 0 || (rules.shows_partitions && queue.share(am.partition).am_used.is_none());
    let details = AmResources {
        resource,
        used: used[resource],
        needed: size[resource],
        limit: Some(stated_limit),
        max_am_share: None,
        starts_as_first_am: is_first_am && !fits,
    };
    Limit::new(id, details).in_queue(&queue.path).in_partition(am.partition).passing_if(fits || is_first_am)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{GIB, TestCluster, job};

    #[test]
    fn the_percentage_applies_to_all_that_the_queue_could_use() {
        let mut test = TestCluster::capacity();
        test.add_running_app("root.etl", "bob");
        let mut job = job(1);
        // 10% of the idle cluster's 32 GiB is rounded up to 4 GiB, of which bob's AM uses 1 GiB.
        job.am_memory_mb = 3 * GIB;
        assert!(!test.limit(&job, DEFINITION.id).blocks());
        job.am_memory_mb = 4 * GIB;
        assert!(test.limit(&job, DEFINITION.id).blocks());
    }
}
