//! `queue.stopped`: the queue or one of its parents is stopped.

use yarn_model::{Caller, Cluster, QueueId};

use super::common::Message;
use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const QUEUE_STOPPED: Self = Self("queue.stopped");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_STOPPED,
    rule: Rule::Admission(check),
    title: |_, _| "queue state".to_owned(),
    meaning: "The queue, or a queue above it, is stopped and accepts no new applications.",
    user_can: "Use another queue.",
    admin_can: "Set the queue's state to RUNNING and run yarn rmadmin -refreshQueues.",
    ..LimitDefinition::DEFAULT
};

fn check(scenario: &Scenario, leaf: QueueId, _owner: &Caller) -> Result<(), Limit> {
    let Some(stopped) = stopped_queue(scenario.cluster, leaf) else { return Ok(()) };
    let path = &scenario.cluster.queues[stopped].path;
    Err(Limit::new(DEFINITION.id, Message(format!("{path} is stopped"))).in_queue(path))
}

/// Returns the highest stopped queue at or above `leaf`. A stopped parent also stops its children, so it is the cause.
pub fn stopped_queue(cluster: &Cluster, leaf: QueueId) -> Option<QueueId> {
    cluster.path_to_root(leaf).filter(|&queue| cluster.queues[queue].stopped).last()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job_in};

    #[test]
    fn the_highest_stopped_queue_is_named() {
        let mut test = TestCluster::capacity();
        test.queue("root.team").stopped = true;
        test.queue("root.team.reports").stopped = true;
        let limit = test.limit(&job_in("reports"), DEFINITION.id);
        assert_eq!(test.explain(&limit), "root.team is stopped");
    }
}
