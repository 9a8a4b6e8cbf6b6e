//! `queue.zero-resource`: the queue's `maxResources` allows none of a requested resource.

use yarn_model::{NO_LABEL, QueueId, Resources};

use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::{Details, ExplainContext, Figures, Limit, LimitId};

impl LimitId {
    pub const QUEUE_ZERO_RESOURCE: Self = Self("queue.zero-resource");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_ZERO_RESOURCE,
    rule: Rule::RequestSize(check),
    title: |limit, _| format!("maximum of {}", limit.queue_path()),
    meaning: "The queue's maxResources allows none of a resource that the container asks for. A maximum that \
        names only memory and vcores allows no GPUs.",
    user_can: "Use another queue.",
    admin_can: "Write maxResources as name=value pairs that include the resource.",
    ..LimitDefinition::DEFAULT
};

fn check(scenario: &Scenario, leaf: QueueId, size: Resources) -> Result<(), Limit> {
    let cluster = scenario.cluster;
    if !cluster.rules.fair_refuses_zero_maximum {
        return Ok(());
    }
    let maximum = scenario.maximum(leaf, NO_LABEL);
    for resource in 0..cluster.types.count() {
        // The maximum is never shown larger than the cluster, so a zero proves nothing if the cluster has none.
        if size[resource] > 0 && maximum[resource] == 0 && scenario.cluster_total[resource] > 0 {
            return Err(Limit::new(DEFINITION.id, ZeroResource { resource }).in_queue(&cluster.queues[leaf].path));
        }
    }
    Ok(())
}

#[derive(Debug, PartialEq)]
struct ZeroResource {
    resource: usize,
}

impl Details for ZeroResource {
    fn explain(&self, context: &ExplainContext) -> String {
        let name = &context.snapshot.cluster.types.names()[self.resource];
        format!("maxResources of {} allows no {name}", context.limit.queue_path())
    }

    fn figures(&self) -> Figures {
        Figures { resource: Some(self.resource), ..Figures::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{GIB, TestCluster, job};

    #[test]
    fn only_newer_releases_reject_the_request() {
        let mut test = TestCluster::fair();
        test.share("root.etl").maximum = Some(Resources::new(8 * GIB, 0));
        assert!(test.simulate(&job(1)).checks.iter().all(|check| check.limit.id != DEFINITION.id));

        test.cluster.rules.fair_refuses_zero_maximum = true;
        assert_eq!(test.explain(&test.limit(&job(1), DEFINITION.id)), "maxResources of root.etl allows no vcores");
    }
}
