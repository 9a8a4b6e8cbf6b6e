//! `queue.not-leaf`: the queue is a parent queue.

use yarn_model::{Cluster, QueueId};

use crate::interface::LimitDefinition;
use crate::limit::{Details, ExplainContext, Limit, LimitId};

impl LimitId {
    pub const QUEUE_NOT_LEAF: Self = Self("queue.not-leaf");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_NOT_LEAF,
    title: |_, _| "queue name".to_owned(),
    meaning: "That is a parent queue. Only leaf queues accept applications.",
    user_can: "Use one of the leaf queues below it.",
    admin_can: "Map the user to a leaf queue below it.",
    ..LimitDefinition::DEFAULT
};

pub fn check(cluster: &Cluster, queue: QueueId) -> Result<(), Limit> {
    if cluster.queues[queue].is_leaf {
        return Ok(());
    }
    let below = cluster.leaves().filter(|&leaf| cluster.is_within(leaf, queue));
    let leaves = below.map(|leaf| cluster.queues[leaf].path.clone()).collect();
    Err(Limit::new(DEFINITION.id, ParentQueue { leaves }).in_queue(&cluster.queues[queue].path))
}

#[derive(Debug, PartialEq)]
struct ParentQueue {
    leaves: Vec<String>,
}

impl Details for ParentQueue {
    fn explain(&self, context: &ExplainContext) -> String {
        let path = context.limit.queue_path();
        if self.leaves.is_empty() {
            format!("{path} is a parent queue, and has no leaf queue yet")
        } else {
            format!("{path} is a parent queue; {}", context.suggest_queues(&self.leaves))
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job_in};

    #[test]
    fn every_scheduler_with_a_queue_tree_offers_the_leaves_below() {
        for test in [TestCluster::capacity(), TestCluster::fair()] {
            let limit = test.limit(&job_in("team"), DEFINITION.id);
            assert_eq!(test.explain(&limit), "root.team is a parent queue; choose root.team.reports");
        }
    }
}
