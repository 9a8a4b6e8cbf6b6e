//! `nodes.fragmented`: the free resources are spread over the nodes in pieces that are too small.

use crate::interface::{Counts, LimitDefinition, Rule};
use crate::limit::LimitId;

impl LimitId {
    pub const NODES_FRAGMENTED: Self = Self("nodes.fragmented");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::NODES_FRAGMENTED,
    rule: Rule::Nodes(|nodes| nodes.containers_if_combined > nodes.containers),
    title: |_, _| "space on nodes".to_owned(),
    counts: Counts::UsedResources,
    meaning: "The nodes together have enough free resources for one more container, but no single node has.",
    user_can: "Use smaller containers, or a size that divides the memory of a node.",
    admin_can: "Add nodes.",
    ..LimitDefinition::DEFAULT
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{GIB, TestCluster, job};

    #[test]
    fn only_one_container_of_five_gib_fits_on_a_node_of_eight() {
        let mut job = job(1);
        job.memory_mb = 5 * GIB;
        assert_eq!(TestCluster::fifo().limit(&job, DEFINITION.id).allows, 4);
    }
}
