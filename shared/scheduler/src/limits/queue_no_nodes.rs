//! `queue.no-nodes`: the partition has no usable node.

use crate::interface::{LimitDefinition, Rule};
use crate::limit::LimitId;

impl LimitId {
    pub const QUEUE_NO_NODES: Self = Self("queue.no-nodes");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_NO_NODES,
    rule: Rule::Nodes(|nodes| nodes.usable_nodes == 0),
    title: |_, _| "space on nodes".to_owned(),
    meaning: "The partition has no usable node: none has registered, all are unhealthy, or none has the label.",
    user_can: "Use another node label, or allow more hosts in the request and its blacklist. On a cluster that \
        adds nodes on demand, run yarn-fit --elastic.",
    admin_can: "Start the NodeManagers, read their health reports with yarn-capacity --nodes, or give some nodes \
        the label.",
    ..LimitDefinition::DEFAULT
};

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn nothing_starts_without_nodes() {
        let mut test = TestCluster::capacity();
        test.cluster.node_groups.clear();
        let limit = test.limit(&job(1), DEFINITION.id);
        assert!(limit.blocks());
        assert_eq!(test.explain(&limit), "there is no usable node");
    }
}
