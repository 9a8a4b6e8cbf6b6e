//! `nodes.too-small`: the container is larger than every node of its partition.

use crate::interface::{LimitDefinition, Rule};
use crate::limit::LimitId;

impl LimitId {
    pub const NODES_TOO_SMALL: Self = Self("nodes.too-small");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::NODES_TOO_SMALL,
    rule: Rule::Nodes(|nodes| !nodes.fits_an_empty_node),
    title: |_, _| "space on nodes".to_owned(),
    meaning: "The container would not fit on any node of the partition, even an empty one. YARN accepts the \
        request and never allocates it.",
    user_can: "Use smaller containers, or another node label.",
    admin_can: "Add a larger node to the partition.",
    ..LimitDefinition::DEFAULT
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{GIB, TestCluster, gib, job};

    #[test]
    fn a_large_node_in_another_partition_makes_the_request_valid_but_not_possible() {
        let mut test = TestCluster::capacity();
        test.add_label("large", gib(64));
        let mut job = job(1);
        job.memory_mb = 10 * GIB;
        let limit = test.limit(&job, DEFINITION.id);
        assert!(limit.blocks());
        assert_eq!(test.explain(&limit), "needs 10 GiB; the largest node has 8 GiB");
    }
}
