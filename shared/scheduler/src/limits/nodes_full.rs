//! `nodes.full`: the nodes of the partition together do not have enough free resources.

use crate::interface::{Counts, LimitDefinition, Rule};
use crate::limit::LimitId;

impl LimitId {
    pub const NODES_FULL: Self = Self("nodes.full");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::NODES_FULL,
    // This is the last node rule, so it applies when no other does.
    rule: Rule::Nodes(|_| true),
    title: |_, _| "space on nodes".to_owned(),
    counts: Counts::UsedResources,
    meaning: "All nodes of the partition together do not have enough memory, vcores or another resource for one \
        more container.",
    user_can: "Wait, or ask for less of the resource that runs out.",
    admin_can: "Add nodes, or turn on preemption so that queues get their guarantee back.",
    ..LimitDefinition::DEFAULT
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn containers_that_divide_the_nodes_fill_them() {
        let test = TestCluster::fifo();
        let limit = test.limit(&job(1), DEFINITION.id);
        assert_eq!(limit.allows, 15);
        assert_eq!(test.explain(&limit), "31 GiB free; the container fits on 4 of 4 nodes");
    }
}
