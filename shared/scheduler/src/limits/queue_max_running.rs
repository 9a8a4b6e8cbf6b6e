//! `queue.max-running`: how many applications a queue may run at the same time.

use yarn_model::{Cluster, QueueId};

use crate::container_request::ContainerRequest;
use crate::interface::{Counts, LimitDefinition, Rule, Scenario};
use crate::limit::{Limit, LimitId};
use crate::running_apps::{RunningApps, runnable};

impl LimitId {
    pub const QUEUE_MAX_RUNNING: Self = Self("queue.max-running");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_MAX_RUNNING,
    rule: Rule::RunningApps(add_limits),
    title: |limit, _| format!("running-app limit of {}", limit.queue_path()),
    counts: Counts::RunningApps,
    meaning: "The queue, or a queue above it, already runs its maximum number of applications. The next \
        application is accepted, and waits.",
    user_can: "Use another queue, or wait for an application to end.",
    admin_can: "Raise the queue's max-parallel-apps (Capacity) or maxRunningApps (Fair).",
    ..LimitDefinition::DEFAULT
};

fn add_limits(scenario: &Scenario, am: &ContainerRequest, limits: &mut Vec<Limit>) {
    let cluster = scenario.cluster;
    for id in cluster.path_to_root(am.queue) {
        let queue = &cluster.queues[id];
        if let Some(limit) = queue.max_running {
            let running = runnable(cluster, id);
            let details = RunningApps { running, limit: Some(limit) };
            limits.push(Limit::new(DEFINITION.id, details).in_queue(&queue.path).passing_if(running < limit));
        }
    }
}

/// Returns a limit of the queue whose value is not known.
pub fn hidden_limit(cluster: &Cluster, queue: QueueId) -> Limit {
    let details = RunningApps { running: runnable(cluster, queue), limit: None };
    Limit::new(DEFINITION.id, details).in_queue(&cluster.queues[queue].path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn a_parent_counts_the_applications_of_all_its_leaves() {
        let mut test = TestCluster::capacity();
        test.queue("root.team.reports").active_apps = 2;
        test.queue("root").max_running = Some(3);
        assert!(!test.limit(&job(1), DEFINITION.id).blocks());

        test.queue("root").max_running = Some(2);
        let limit = test.limit(&job(1), DEFINITION.id);
        assert!(limit.blocks());
        assert_eq!(test.explain(&limit), "2 running; the limit is 2");
    }
}
