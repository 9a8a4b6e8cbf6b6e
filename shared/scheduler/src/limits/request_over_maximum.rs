//! `request.over-maximum`: the container is larger than the maximum allocation.

use yarn_model::{MEMORY, QueueId, Resources};

use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::{Details, ExplainContext, Figures, Limit, LimitId};

impl LimitId {
    pub const REQUEST_OVER_MAXIMUM: Self = Self("request.over-maximum");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::REQUEST_OVER_MAXIMUM,
    rule: Rule::RequestSize(check),
    title: |_, _| "maximum allocation".to_owned(),
    meaning: "The container is larger than the maximum allocation of the cluster or the queue, or larger than \
        the largest node.",
    user_can: "Use smaller containers. Memory overhead counts towards the size.",
    admin_can: "Raise yarn.scheduler.maximum-allocation-mb or -vcores, or the queue's own maximum allocation.",
    ..LimitDefinition::DEFAULT
};

/// Every resource is checked, even those that the resource calculator ignores.
fn check(scenario: &Scenario, leaf: QueueId, size: Resources) -> Result<(), Limit> {
    let maximum = scenario.maximum_allocation(leaf);
    let mut resources = 0..scenario.cluster.types.count();
    let Some(resource) = resources.find(|&resource| size[resource] > maximum[resource]) else { return Ok(()) };
    let details = OverMaximum {
        resource,
        requested: size[resource],
        maximum: maximum[resource],
        is_largest_node: maximum[resource] < scenario.configured_maximum_allocation(leaf)[resource],
    };
    Err(Limit::new(DEFINITION.id, details))
}

#[derive(Debug, PartialEq)]
struct OverMaximum {
    resource: usize,
    requested: i64,
    maximum: i64,
    /// Whether the maximum is the size of the largest node, and not a setting.
    is_largest_node: bool,
}

impl Details for OverMaximum {
    fn explain(&self, context: &ExplainContext) -> String {
        // The two amounts may differ by a single MiB, which rounding would hide.
        let exact = |value: i64| {
            if self.resource == MEMORY && value % 256 != 0 {
                format!("{value} MiB")
            } else {
                context.amount(self.resource, value)
            }
        };
        let bound = if self.is_largest_node { "the largest node has" } else { "the maximum allocation is" };
        format!("{} requested, and {bound} {}", exact(self.requested), exact(self.maximum))
    }

    fn figures(&self) -> Figures {
        Figures { resource: Some(self.resource), needed: Some(self.requested), used: None, limit: Some(self.maximum) }
    }
}

impl Limit {
    /// Returns whether a request is rejected because it is larger than every node that has registered.
    pub fn exceeds_largest_node(&self) -> bool {
        self.details_as::<OverMaximum>().is_some_and(|details| details.is_largest_node)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{GIB, TestCluster, gib, job};

    #[test]
    fn the_smaller_of_the_setting_and_the_largest_node_applies() {
        let mut test = TestCluster::capacity();
        let mut job = job(1);
        job.memory_mb = 8 * GIB + 1;
        assert_eq!(
            test.explain(&test.limit(&job, DEFINITION.id)),
            "8193 MiB requested, and the largest node has 8 GiB"
        );

        test.queue("root.etl").max_allocation = Some(gib(4));
        assert_eq!(
            test.explain(&test.limit(&job, DEFINITION.id)),
            "8193 MiB requested, and the maximum allocation is 4 GiB"
        );
    }
}
