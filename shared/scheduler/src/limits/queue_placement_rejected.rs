//! `queue.placement-rejected`: queue placement gives the application no queue.

use yarn_model::format::counted;

use super::common::Message;
use crate::interface::LimitDefinition;
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const QUEUE_PLACEMENT_REJECTED: Self = Self("queue.placement-rejected");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_PLACEMENT_REJECTED,
    title: |_, _| "queue placement".to_owned(),
    meaning: "The placement rules give the application no queue, or the requested queue accepts only \
        applications that a queue mapping sends there.",
    user_can: "Use a queue that the rules accept, or do not name a queue.",
    admin_can: "Change the queue mappings (Capacity) or queuePlacementPolicy (Fair).",
    ..LimitDefinition::DEFAULT
};

pub fn by_rule(rule: &str) -> Limit {
    reject(format!("the placement rule '{rule}' rejects the application"))
}

pub fn no_rule_matches() -> Limit {
    reject("no placement rule gives the application a queue".to_owned())
}

/// Rejects a submission that names an auto-created leaf of a managed parent queue.
pub fn needs_mapping(path: &str) -> Limit {
    reject(format!("{path} accepts only apps that a queue mapping sends there")).in_queue(path)
}

pub fn too_many_queues(parent: &str, maximum: u64) -> Limit {
    reject(format!("{parent} already has its maximum of {}", counted(maximum, "child queue"))).in_queue(parent)
}

fn reject(message: String) -> Limit {
    Limit::new(DEFINITION.id, Message(message))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn the_fair_scheduler_rejects_a_job_that_no_rule_places() {
        let mut test = TestCluster::fair();
        test.cluster.placement.rules.clear();
        let limit = test.limit(&job(1), DEFINITION.id);
        assert_eq!(test.explain(&limit), "no placement rule gives the application a queue");
    }
}
