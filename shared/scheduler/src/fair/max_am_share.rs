//! The Fair Scheduler's rule for `queue.am-limit`: `maxAMShare` of the queue's fair share.
//!
//! Unlike the Capacity Scheduler, it makes no exception for the first AM of a queue.

use yarn_model::{Calculator, NO_LABEL, Policy};

use super::shares::{DEFAULT_AM_SHARE, am_base};
use crate::assumptions::Unknown;
use crate::calculator::ResourceCalculator;
use crate::container_request::ContainerRequest;
use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::Limit;
use crate::limits::queue_am_limit::{self as shared, AmResources, MaxAmShare};

pub const DEFINITION: LimitDefinition = LimitDefinition { rule: Rule::AmResources(add_limit), ..shared::DEFINITION };

fn add_limit(scenario: &Scenario, am: &ContainerRequest, limits: &mut Vec<Limit>) {
    // An unmanaged AM is not checked.
    if !am.size.is_none() {
        limits.push(check_am(scenario, am, am_share(scenario, am)));
    }
}

/// Returns the queue's `maxAMShare` in this scenario. It is infinite if the check is turned off.
pub fn am_share(scenario: &Scenario, am: &ContainerRequest) -> f32 {
    let estimate = scenario.cluster.queues[am.queue].fair.am_share;
    estimate.map_or(DEFAULT_AM_SHARE, |share| share.pick(scenario.assumptions.case(Unknown::AmShare)))
}

/// Checks whether one more AM fits if the queue's `maxAMShare` is `share`.
pub fn check_am(scenario: &Scenario, am: &ContainerRequest, share: f32) -> Limit {
    let queue = &scenario.cluster.queues[am.queue];
    let is_newer_release = scenario.cluster.rules.fair_tests_ahead;
    let base = am_base(scenario, am.queue, scenario.assumptions.case(Unknown::AmShare));
    let limit = base.map(|value| {
        let product = value as f64 * f64::from(share);
        if is_newer_release { product.ceil() as i64 } else { product as i64 }
    });
    // The oldest releases count vcores against the limit only under the DRF policy.
    let kind = if is_newer_release || queue.policy == Policy::Drf { Calculator::Dominant } else { Calculator::Memory };
    let calculator = ResourceCalculator { kind, ..scenario.calculator };

    let used = queue.share(NO_LABEL).am_used;
    let resource = calculator.first_insufficient(am.size, limit - used);
    let is_limited = share.is_finite();
    let details = AmResources {
        resource,
        used: used[resource],
        needed: am.size[resource],
        limit: is_limited.then_some(limit[resource]),
        max_am_share: is_limited.then_some(MaxAmShare { share, base: base[resource] }),
        starts_as_first_am: false,
    };
    let fits = !is_limited || calculator.fits(used + am.size, limit);
    Limit::new(DEFINITION.id, details).in_queue(&queue.path).passing_if(fits)
}

#[cfg(test)]
mod tests {
    use yarn_model::Estimate;

    use super::*;
    use crate::test_cluster::{GIB, TestCluster, job};

    #[test]
    fn the_first_am_is_blocked_too_unless_the_check_is_off() {
        let mut test = TestCluster::fair();
        let mut job = job(1);
        job.am_memory_mb = 5 * GIB;
        test.queue("root.etl").fair.am_share = Some(Estimate::exact(0.1));
        let limit = test.limit(&job, DEFINITION.id);
        assert!(limit.blocks());
        assert_eq!(
            test.explain(&limit),
            "AMs use 0 GiB and this one needs 5 GiB; the limit is 3.2 GiB (maxAMShare 0.1 x 32 GiB)"
        );

        test.queue("root.etl").fair.am_share = Some(Estimate::exact(f32::INFINITY));
        assert!(!test.limit(&job, DEFINITION.id).blocks());
    }
}
