//! `user.am-limit`: the resources that one user's ApplicationMasters may use in a leaf queue.

use yarn_model::{QueueUser, Resources};

use super::queue_am_limit::{am_percent, check_am, queue_am_limit};
use crate::container_request::ContainerRequest;
use crate::interface::{Counts, LimitDefinition, Rule, Scenario};
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const USER_AM_LIMIT: Self = Self("user.am-limit");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::USER_AM_LIMIT,
    rule: Rule::AmResources(add_limit),
    title: |_, user| format!("{user}'s AM limit"),
    per_user: true,
    counts: Counts::AmResources,
    meaning: "One user's ApplicationMasters may use only a part of the queue's AM limit, and that part is used \
        up.",
    user_can: "Use a smaller AM or another queue, or wait for one of your applications in this queue to end.",
    admin_can: "Raise the queue's user-limit-factor or maximum-am-resource-percent.",
};

fn add_limit(scenario: &Scenario, am: &ContainerRequest, limits: &mut Vec<Limit>) {
    let user = scenario.cluster.queues[am.queue].user(am.user);
    let used = user.map_or(Resources::NONE, |user| user.am_used(am.partition));
    limits.push(check_am(scenario, am, DEFINITION.id, used, user_am_limit(scenario, am)));
}

fn user_am_limit(scenario: &Scenario, am: &ContainerRequest) -> Resources {
    let rules = scenario.cluster.rules;
    let queue = &scenario.cluster.queues[am.queue];
    if let Some(reported) = queue.share(am.partition).user_am_limit {
        return reported;
    }
    let has_only_pending_apps = |user: &QueueUser| user.active_apps == 0 && user.pending_apps > 0;
    let is_counted = |user: &&QueueUser| user.asking || (rules.user_limit_by_usage && has_only_pending_apps(user));
    let users = queue.users.iter().filter(is_counted).count().max(1);
    let unweighted_share = (queue.user_limit_percent / 100.0).max(1.0 / users as f32);
    let user_share = (unweighted_share * queue.user_weight(am.user)).min(1.0);
    let fraction = match queue.user_limit_factor {
        Some(factor) => am_percent(scenario, am) * user_share * factor,
        None => am_percent(scenario, am),
    };
    let limit = scenario.calculator.scale_up(scenario.guarantee(am.queue, am.partition), fraction);
    if rules.user_limit_by_usage {
        scenario.calculator.min(limit, queue_am_limit(scenario, am), scenario.cluster_total)
    } else {
        limit
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn the_limit_is_the_am_percent_of_the_guarantee_and_counts_only_the_users_own_ams() {
        let mut test = TestCluster::capacity();
        test.add_running_app("root.etl", "bob");
        assert!(!test.limit(&job(1), DEFINITION.id).blocks());

        test.add_running_app("root.etl", "alice");
        let limit = test.limit(&job(1), DEFINITION.id);
        assert!(limit.blocks());
        assert_eq!(test.explain(&limit), "AMs use 1 GiB and this one needs 1 GiB; the limit is 1 GiB");
    }
}
