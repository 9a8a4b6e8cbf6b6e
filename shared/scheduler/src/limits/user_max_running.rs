//! `user.max-running`: how many applications a user may run at the same time, in all queues together.

use yarn_model::Cluster;

use crate::container_request::ContainerRequest;
use crate::interface::{Counts, LimitDefinition, Rule, Scenario};
use crate::limit::{Limit, LimitId};
use crate::running_apps::RunningApps;

impl LimitId {
    pub const USER_MAX_RUNNING: Self = Self("user.max-running");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::USER_MAX_RUNNING,
    rule: Rule::RunningApps(add_limits),
    title: |_, user| format!("{user}'s running-app limit"),
    per_user: true,
    counts: Counts::RunningApps,
    meaning: "The user already runs their maximum number of applications, counted over all queues.",
    user_can: "Wait for one of your applications to end, or stop one.",
    admin_can: "Raise yarn.scheduler.capacity.user.NAME.max-parallel-apps (Capacity) or the user's maxRunningApps \
        (Fair).",
};

fn add_limits(scenario: &Scenario, am: &ContainerRequest, limits: &mut Vec<Limit>) {
    if let Some(limit) = configured_limit(scenario.cluster, am.user) {
        let running = scenario.app_index().running_of(am.user);
        let details = RunningApps { running, limit: Some(limit) };
        limits.push(Limit::new(DEFINITION.id, details).passing_if(running < limit));
    }
}

/// Returns the user's own limit, or else the default for all users.
pub fn configured_limit(cluster: &Cluster, user: &str) -> Option<u64> {
    cluster.settings.user_max_running.get(user).copied().or(cluster.settings.default_user_max_running)
}

/// Returns a limit whose value is not known, for a user who has `running` applications.
pub fn hidden_limit(running: u64) -> Limit {
    Limit::new(DEFINITION.id, RunningApps { running, limit: None })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn a_users_own_limit_overrides_the_default() {
        let mut test = TestCluster::capacity();
        test.add_running_app("root.team.reports", "alice");
        test.cluster.settings.default_user_max_running = Some(1);
        assert!(test.limit(&job(1), DEFINITION.id).blocks());

        test.cluster.settings.user_max_running.insert("alice".into(), 2);
        assert!(!test.limit(&job(1), DEFINITION.id).blocks());
    }
}
