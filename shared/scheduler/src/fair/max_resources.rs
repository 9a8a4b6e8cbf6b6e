//! The Fair Scheduler's rule for `queue.max-capacity`: `maxResources` of the leaf and of each parent.

use yarn_model::NO_LABEL;

use crate::container_request::ContainerRequest;
use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::Limit;
use crate::limits::queue_max_capacity::{self as shared, QueueMaximum};
use crate::node_space::NodeSpace;

pub const DEFINITION: LimitDefinition = LimitDefinition { rule: Rule::Containers(add_limits), ..shared::DEFINITION };

fn add_limits(scenario: &Scenario, request: &ContainerRequest, space: &NodeSpace, limits: &mut Vec<Limit>) {
    let calculator = &scenario.calculator;
    // The oldest releases check the maximum before they add the container.
    let may_be_exceeded = !scenario.cluster.rules.fair_tests_ahead;
    for queue in scenario.cluster.path_to_root(request.queue) {
        let maximum = scenario.maximum(queue, NO_LABEL);
        let used = scenario.used(queue, NO_LABEL) + request.new_am;
        let mut allows = 0;
        if calculator.fits(used, maximum) {
            allows = calculator.how_many(request.size, maximum - used) + u64::from(may_be_exceeded);
        }
        // A maximum of the whole cluster is not worth showing, unless it allows less than the nodes do.
        if calculator.fits(scenario.cluster_total, maximum) && allows >= space.containers {
            continue;
        }
        let resource = calculator.scarcest(request.size, maximum - used);
        let details = QueueMaximum {
            resource,
            used: used[resource],
            needed: request.size[resource],
            maximum: maximum[resource],
            may_be_exceeded,
            is_blocked_by_earlier_request: false,
        };
        limits.push(Limit::new(DEFINITION.id, details).in_queue(&scenario.cluster.queues[queue].path).allowing(allows));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, gib, job};

    #[test]
    fn the_oldest_releases_exceed_the_maximum_by_one_container() {
        let mut test = TestCluster::fair();
        test.share("root.etl").maximum = Some(gib(8));
        assert_eq!(test.limit(&job(1), DEFINITION.id).allows, 3);
        test.cluster.rules.fair_tests_ahead = false;
        assert_eq!(test.limit(&job(1), DEFINITION.id).allows, 4);
    }
}
