//! `queue.am-leak`: the queue's AM usage includes resources that no running AM uses (YARN-3415).

use yarn_model::format::memory;
use yarn_model::{App, MEMORY, QueueId};

use crate::interface::{Counts, LimitDefinition, Scenario, Scheduler};
use crate::limit::{Details, ExplainContext, Figures, Limit, LimitId};

impl LimitId {
    pub const QUEUE_AM_LEAK: Self = Self("queue.am-leak");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_AM_LEAK,
    title: |limit, _| format!("AM resource leak in {}", limit.queue_name()),
    counts: Counts::AmResources,
    meaning: "The queue's recorded AM usage is higher than what its running AMs use, so no application starts \
        even when the queue is empty. Before 2.8, the Fair Scheduler counts a worker container as an AM if \
        it is allocated after its AM has exited (YARN-3415).",
    user_can: "Use another queue. Make jobs cancel their pending requests before they exit.",
    admin_can: "Set the queue's maxAMShare to -1.0 now. A restart or failover of the ResourceManager resets the \
        recorded usage, and Hadoop 2.8 fixes the leak.",
    ..LimitDefinition::DEFAULT
};

/// Returns whether the application's AM counts towards its queue's AM usage.
pub fn is_charged_for_am(scheduler: &dyn Scheduler, app: &App) -> bool {
    app.wait.is_none() || (scheduler.charges_am_at_activation() && app.is_activated())
}

/// Returns a leak if the queue shows more AM usage than its applications can account for.
pub fn detect(scenario: &Scenario, leaf: QueueId, partition: &str) -> Option<Limit> {
    let cluster = scenario.cluster;
    // Hidden applications could account for any amount.
    if !cluster.apps_complete {
        return None;
    }
    let minimum_mb = cluster.settings.minimum.worst[MEMORY];
    let charged = scenario.apps_in(leaf).filter(|app| is_charged_for_am(scenario.scheduler, app));
    let running_mb = charged.map(|app| app.am.unwrap_or(app.used)[MEMORY].max(minimum_mb)).sum();
    let queue = &cluster.queues[leaf];
    let recorded_mb = queue.share(partition).am_used[MEMORY];
    if recorded_mb <= running_mb {
        return None;
    }
    let details = Leak { recorded_mb: Some(recorded_mb), running_mb };
    Some(Limit::new(DEFINITION.id, details).in_queue(&queue.path).in_partition(partition))
}

/// Returns a leak that is suspected in a queue that does not show its AM usage.
pub fn suspected(path: &str, running_mb: i64) -> Limit {
    Limit::new(DEFINITION.id, Leak { recorded_mb: None, running_mb }).in_queue(path)
}

#[derive(Debug, PartialEq)]
struct Leak {
    recorded_mb: Option<i64>,
    /// The most that the running AMs can use.
    running_mb: i64,
}

impl Details for Leak {
    fn explain(&self, _: &ExplainContext) -> String {
        let running = memory(self.running_mb);
        match self.recorded_mb {
            Some(recorded) => {
                format!(
                    "the recorded AM usage is {}, but running AMs use at most {running} (YARN-3415)",
                    memory(recorded)
                )
            }
            None => format!(
                "there is free space and running AMs use only {running}, so the queue's hidden AM usage must be higher \
                 (YARN-3415)"
            ),
        }
    }

    fn figures(&self) -> Figures {
        Figures { resource: Some(MEMORY), used: self.recorded_mb, ..Figures::default() }
    }
}

#[cfg(test)]
mod tests {
    use yarn_model::NO_LABEL;

    use super::*;
    use crate::test_cluster::{TestCluster, gib};

    #[test]
    fn am_usage_beyond_the_listed_applications_is_a_leak_only_if_the_list_is_complete() {
        let mut test = TestCluster::fair();
        let leak = |test: &TestCluster| detect(&test.scenario(), test.id("root.etl"), NO_LABEL);
        test.add_running_app("root.etl", "bob");
        assert_eq!(leak(&test), None);

        test.share("root.etl").am_used = gib(3);
        assert_eq!(
            test.explain(&leak(&test).unwrap()),
            "the recorded AM usage is 3 GiB, but running AMs use at most 1 GiB (YARN-3415)"
        );

        test.cluster.apps_complete = false;
        assert_eq!(leak(&test), None);
    }
}
