//! `node.lost`: a NodeManager has stopped sending heartbeats.

use yarn_model::NodeState;

use crate::interface::LimitDefinition;
use crate::limit::LimitId;

impl LimitId {
    pub const NODE_LOST: Self = Self("node.lost");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::NODE_LOST,
    meaning: "A NodeManager has stopped sending heartbeats. This is normal on spot or preemptible machines.",
    user_can: "Nothing. Its containers are retried on other nodes.",
    admin_can: "Restart the NodeManager, or decommission the node if it will not come back.",
    ..LimitDefinition::DEFAULT
};

/// The state of the nodes that this finding lists.
pub const STATE: NodeState = NodeState::Lost;

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::TestCluster;

    #[test]
    fn only_lost_nodes_are_listed() {
        let states = [NodeState::Running, NodeState::Unhealthy, NodeState::Lost, NodeState::Decommissioned];
        assert_eq!(TestCluster::capacity().nodes_with_finding(&states, DEFINITION.id), [2]);
    }
}
