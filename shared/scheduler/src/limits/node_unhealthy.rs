//! `node.unhealthy`: a NodeManager reports that it is unhealthy.

use yarn_model::NodeState;

use crate::interface::LimitDefinition;
use crate::limit::LimitId;

impl LimitId {
    pub const NODE_UNHEALTHY: Self = Self("node.unhealthy");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::NODE_UNHEALTHY,
    meaning: "A NodeManager reports that it is unhealthy, most often because its disks are full. It gets no \
        containers.",
    user_can: "Nothing. The cluster is smaller until the node recovers.",
    admin_can: "Read the node's health report with yarn-capacity --nodes, and free disk space or fix the fault \
        that it names.",
    ..LimitDefinition::DEFAULT
};

/// The state of the nodes that this finding lists.
pub const STATE: NodeState = NodeState::Unhealthy;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::TestCluster;

    #[test]
    fn only_unhealthy_nodes_are_listed() {
        let states = [NodeState::Running, NodeState::Unhealthy, NodeState::Lost, NodeState::Decommissioned];
        assert_eq!(TestCluster::capacity().nodes_with_finding(&states, DEFINITION.id), [1]);
    }
}
