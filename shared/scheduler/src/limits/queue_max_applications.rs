//! `queue.max-applications`: how many applications, running and pending, the cluster, a queue or a user may have.

use yarn_model::format::counted;
use yarn_model::{Caller, Origin, QueueId};

use super::queue_stopped::stopped_queue;
use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::{Details, ExplainContext, Figures, Limit, LimitId};

impl LimitId {
    pub const QUEUE_MAX_APPLICATIONS: Self = Self("queue.max-applications");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_MAX_APPLICATIONS,
    rule: Rule::Admission(check),
    title: |_, _| "maximum applications".to_owned(),
    meaning: "The cluster, the queue, or the user in the queue already has the maximum number of running and \
        pending applications.",
    user_can: "Submit again after some applications have ended, or use another queue.",
    admin_can: "Raise maximum-applications, for the queue or for the scheduler.",
    ..LimitDefinition::DEFAULT
};

fn check(scenario: &Scenario, leaf: QueueId, owner: &Caller) -> Result<(), Limit> {
    let cluster = scenario.cluster;
    check_count(scenario.app_index().counted.all, cluster.settings.max_apps, None)?;

    let queue = &cluster.queues[leaf];
    let is_exempt = queue.origin == Origin::Mapped && cluster.rules.managed_leaves_uncounted;
    // A stopped queue rejects the application before it counts its applications.
    if is_exempt || stopped_queue(cluster, leaf).is_some() {
        return Ok(());
    }
    let of_user = queue.user(&owner.user).map_or(0, |user| user.active_apps + user.pending_apps);
    check_count(queue.apps(), queue.max_apps, None)
        .and(check_count(of_user, queue.max_apps_per_user, Some(&owner.user)))
        .map_err(|limit| limit.in_queue(&queue.path))
}

fn check_count(apps: u64, maximum: Option<u64>, user: Option<&str>) -> Result<(), Limit> {
    match maximum {
        Some(maximum) if apps >= maximum => {
            Err(Limit::new(DEFINITION.id, TooManyApps { apps, maximum, user: user.map(str::to_owned) }))
        }
        _ => Ok(()),
    }
}

#[derive(Debug, PartialEq)]
struct TooManyApps {
    apps: u64,
    maximum: u64,
    /// The user, if the maximum is per user.
    user: Option<String>,
}

impl Details for TooManyApps {
    fn explain(&self, context: &ExplainContext) -> String {
        let path = context.limit.queue_path();
        let apps = counted(self.apps, "app");
        match &self.user {
            Some(user) => format!("{user} has {apps} in {path}; the maximum per user is {}", self.maximum),
            None => format!("{path} has {apps}; the maximum is {}", self.maximum),
        }
    }

    fn figures(&self) -> Figures {
        Figures { resource: None, needed: Some(1), used: Some(self.apps as i64), limit: Some(self.maximum as i64) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn the_cluster_is_checked_before_the_queue_and_the_queue_before_the_user() {
        let mut test = TestCluster::capacity();
        let explain = |test: &TestCluster| test.explain(&test.limit(&job(1), DEFINITION.id));
        test.add_running_app("root.etl", "alice");
        test.queue("root.etl").max_apps_per_user = Some(1);
        assert_eq!(explain(&test), "alice has 1 app in root.etl; the maximum per user is 1");
        test.queue("root.etl").max_apps = Some(1);
        assert_eq!(explain(&test), "root.etl has 1 app; the maximum is 1");
        test.cluster.settings.max_apps = Some(1);
        assert_eq!(explain(&test), "the cluster has 1 app; the maximum is 1");
    }
}
