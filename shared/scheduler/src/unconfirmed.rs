//! Finds the rules that could stop a job although there is room for it, and that cannot be checked.

use yarn_model::{
    Cluster, DEFAULT_MAX_ALLOCATION_MB, DEFAULT_MAX_ALLOCATION_VCORES, MEMORY, NO_LABEL, Origin, QueueId, Resources,
    VCORES,
};

use super::container_request::ContainerRequest;
use super::hidden_running_limit::hidden_running_limit;
use super::interface::Scenario;
use super::job::Job;
use super::limit::{Figures, LimitId};
use super::limits::queue_acl_denied::{Access, check_acls};
use super::limits::user_max_running;
use super::registry::scheduler_of;
use super::simulation::Simulation;

/// A hidden user weight is taken to be no smaller than this, or than any weight that the cluster shows.
pub const SMALLEST_USER_WEIGHT: f32 = 0.5;

/// A rule whose setting is hidden, and that no evidence shows the job to pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Doubt {
    Placement,
    Acl,
    UserRunningLimit,
    QueueRunningLimit,
    MaxApplications,
    MaxAllocation,
    NewQueueMaximum,
    UserWeight,
}

impl Doubt {
    /// Returns the limit that would stop the job.
    pub fn limit(self) -> LimitId {
        match self {
            Self::Placement => LimitId::QUEUE_PLACEMENT_REJECTED,
            Self::Acl => LimitId::QUEUE_ACL_DENIED,
            Self::UserRunningLimit => LimitId::USER_MAX_RUNNING,
            Self::QueueRunningLimit => LimitId::QUEUE_MAX_RUNNING,
            Self::MaxApplications => LimitId::QUEUE_MAX_APPLICATIONS,
            Self::MaxAllocation => LimitId::REQUEST_OVER_MAXIMUM,
            Self::NewQueueMaximum => LimitId::QUEUE_MAX_CAPACITY,
            Self::UserWeight => LimitId::USER_LIMIT,
        }
    }

    /// Returns whether a trial submission can settle it. A trial requests no container.
    pub fn is_settled_by_trial(self) -> bool {
        self != Self::MaxAllocation
    }
}

/// Returns the rules that something on the cluster suggests the job may fail. `worst` assumes the worst of everything.
pub fn suspected(worst: &Scenario, leaf: QueueId, job: &Job, likely: &Simulation) -> Vec<Doubt> {
    let mut doubts = Vec::new();
    if matches!(check_acls(worst.scheduler, worst.cluster, leaf, &job.owner), Access::Uncertain(_)) {
        doubts.push(Doubt::Acl);
    }
    let am = ContainerRequest::new(leaf, &job.owner.user, &likely.am_partition, likely.am);
    match hidden_running_limit(worst, &am).map(|limit| limit.id) {
        Some(LimitId::USER_MAX_RUNNING) => doubts.push(Doubt::UserRunningLimit),
        Some(_) => doubts.push(Doubt::QueueRunningLimit),
        None => {}
    }
    doubts
}

/// Returns the rules of which nothing is known.
pub fn unchecked(scenario: &Scenario, leaf: QueueId, job: &Job, likely: &Simulation) -> Vec<Doubt> {
    let cluster = scenario.cluster;
    let is_acl_unchecked = match check_acls(scenario.scheduler, cluster, leaf, &job.owner) {
        Access::Unchecked => true,
        Access::OpenToGroup => !cluster.knows_groups_of(&job.owner),
        Access::Open | Access::Admitted | Access::Uncertain(_) | Access::Closed => false,
    };
    let mut doubts = vec![(Doubt::Acl, is_acl_unchecked)];
    if !cluster.settings.file_read {
        doubts.extend([
            (Doubt::UserRunningLimit, may_be_at_running_limit(scenario, &job.owner.user)),
            (Doubt::MaxApplications, may_be_at_max_applications(cluster, &job.owner.user)),
            (Doubt::MaxAllocation, may_exceed_max_allocation(scenario, leaf, job, likely)),
            (Doubt::NewQueueMaximum, may_get_a_maximum(scenario, leaf)),
            (Doubt::UserWeight, may_have_a_low_weight(cluster, leaf, job, likely)),
        ]);
    }
    if !doubts.contains(&(Doubt::MaxAllocation, true)) {
        doubts.push((Doubt::MaxAllocation, may_get_the_default_maximum(cluster, leaf, likely)));
    }
    doubts.into_iter().filter(|&(_, applies)| applies).map(|(doubt, _)| doubt).collect()
}

/// A user who runs nothing, or who has run more than now, cannot be at the limit.
fn may_be_at_running_limit(scenario: &Scenario, user: &str) -> bool {
    let cluster = scenario.cluster;
    if !cluster.rules.limits_running_apps || user_max_running::configured_limit(cluster, user).is_some() {
        return false;
    }
    let running = scenario.app_index().running_of(user);
    running > 0 && running >= cluster.submissions().most_running(user)
}

/// A leaf without a `maximum-applications` of its own shows its guaranteed part of the cluster's.
fn may_be_at_max_applications(cluster: &Cluster, user: &str) -> bool {
    let apps = cluster.apps_in_all_queues();
    let trial = cluster.submissions().trial_of(user).filter(|trial| trial.queue().is_some());
    if apps == 0 || trial.is_some_and(|trial| apps <= trial.apps_before.in_cluster) {
        return false;
    }
    let implied_limit = |leaf: QueueId| {
        let queue = &cluster.queues[leaf];
        let fraction = queue.share(NO_LABEL).guarantee_fraction;
        (fraction > 0.0).then_some(queue.max_apps? as f32 / fraction)
    };
    // A limit below the number of applications that the cluster already has belongs to that leaf alone.
    cluster.leaves().filter_map(implied_limit).any(|limit| limit.round() as u64 == apps)
}

/// Returns whether the queue may have a maximum allocation of its own that is not shown.
pub fn hides_max_allocation(cluster: &Cluster, leaf: QueueId) -> bool {
    let is_hidden = scheduler_of(cluster.scheduler).may_hide_max_allocation(cluster);
    is_hidden && cluster.queues[leaf].max_allocation.is_none() && cluster.leaves().count() > 1
}

/// A queue shows a user's weight only while the user has an application in it.
pub fn hides_user_weight(cluster: &Cluster, leaf: QueueId, user: &str) -> bool {
    let queue = &cluster.queues[leaf];
    cluster.rules.has_user_weights && queue.user(user).is_none() && !queue.user_weights.contains_key(user)
}

fn may_exceed_max_allocation(scenario: &Scenario, leaf: QueueId, job: &Job, likely: &Simulation) -> bool {
    let cluster = scenario.cluster;
    let queue = &cluster.queues[leaf];
    let size_mb = likely.worker[MEMORY].max(likely.am[MEMORY]);
    // A queue's hidden maximum is taken to be no smaller than Hadoop's default.
    if size_mb <= DEFAULT_MAX_ALLOCATION_MB || !hides_max_allocation(cluster, leaf) {
        return false;
    }
    let is_as_large = |size: Resources| size[MEMORY] >= size_mb;
    let is_seen_in_queue = scenario.apps_in(leaf).filter(|app| !app.has_hidden_sizes()).any(|app| {
        let workers = app.used - app.am.unwrap_or_default();
        let average = workers.map(|amount| amount / app.workers().max(1) as i64);
        is_as_large(average) || app.asks.iter().any(|ask| is_as_large(ask.size))
    });
    let mut earlier = cluster.submissions().accepted(&job.owner.user);
    let has_run_before =
        earlier.any(|run| run.has_succeeded && run.queue == queue.path && Some(&run.name) == job.name.as_ref());
    !is_seen_in_queue && !has_run_before
}

/// Whether a vendor's build gives a managed parent's leaves the default maximum allocation shows only on such a leaf.
fn may_get_the_default_maximum(cluster: &Cluster, leaf: QueueId, likely: &Simulation) -> bool {
    let queue = &cluster.queues[leaf];
    let Some(parent) = queue.parent.map(|parent| &cluster.queues[parent]) else { return false };
    let is_first_managed_leaf = matches!(queue.origin, Origin::Planned { .. })
        && parent.auto_creation.as_ref().is_some_and(|creation| creation.managed)
        && parent.children.len() == 1;
    let size = likely.worker.each_max(likely.am);
    cluster.rules.is_vendor_build
        && cluster.rules.managed_leaves_have_default_maximum
        && is_first_managed_leaf
        && (size[MEMORY] > DEFAULT_MAX_ALLOCATION_MB || size[VCORES] > DEFAULT_MAX_ALLOCATION_VCORES)
}

/// A parent's maximum for the queues that are created below it shows only on a queue that exists.
fn may_get_a_maximum(scenario: &Scenario, leaf: QueueId) -> bool {
    let cluster = scenario.cluster;
    let queue = &cluster.queues[leaf];
    if !matches!(queue.origin, Origin::Planned { .. }) || !scenario.scheduler.may_hide_queue_maximums(cluster) {
        return false;
    }
    let siblings = queue.parent.iter().flat_map(|&parent| &cluster.queues[parent].children);
    !siblings.filter(|&&sibling| sibling != leaf).any(|&sibling| cluster.is_user_queue(sibling))
}

fn may_have_a_low_weight(cluster: &Cluster, leaf: QueueId, job: &Job, likely: &Simulation) -> bool {
    if !hides_user_weight(cluster, leaf, &job.owner.user) {
        return false;
    }
    let mut limits = likely.checks.iter().map(|check| &check.limit);
    let Some(user_limit) = limits.find(|limit| limit.id == LimitId::USER_LIMIT) else { return false };
    let weights = cluster.queues.iter().flat_map(|queue| queue.user_weights.values().copied());
    let smallest_seen = weights.fold(1.0, f32::min);
    let smallest = if cluster.leaves().count() > 1 { smallest_seen.min(SMALLEST_USER_WEIGHT) } else { smallest_seen };
    // The last container may exceed the limit.
    let Figures { used, needed, limit, .. } = user_limit.figures();
    let before_last = used.unwrap_or(0) as f64 + needed.unwrap_or(0) as f64 * job.count.saturating_sub(1) as f64;
    smallest < 1.0 && job.count > 0 && before_last > f64::from(smallest) * limit.unwrap_or(0) as f64
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use yarn_model::Enforcement;

    use super::*;
    use crate::predict::{Verdict, predict};
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn a_hidden_acl_is_settled_by_an_earlier_job_or_by_the_flag() {
        let mut test = TestCluster::capacity();
        test.cluster.settings.acls = Enforcement::On;
        let unconfirmed = predict(&test.cluster, &job(2));
        assert_eq!((unconfirmed.verdict, unconfirmed.unconfirmed()), (Verdict::Maybe, vec![LimitId::QUEUE_ACL_DENIED]));
        assert_eq!((unconfirmed.workers.low, unconfirmed.room.low), (0, 4));
        assert_eq!(predict(&test.cluster, &Job { assumes_allowed: true, ..job(2) }).verdict, Verdict::Fits);

        test.add_finished_app("root.team.reports", "alice");
        assert_eq!(predict(&test.cluster, &job(2)).verdict, Verdict::Maybe);
        test.add_finished_app("root.etl", "alice");
        assert_eq!(predict(&test.cluster, &job(2)).verdict, Verdict::Fits);
    }

    #[test]
    fn a_job_without_room_is_not_unconfirmed() {
        let mut test = TestCluster::capacity();
        test.cluster.settings.acls = Enforcement::On;
        let prediction = predict(&test.cluster, &job(5));
        assert_eq!((prediction.verdict, prediction.unconfirmed()), (Verdict::Partial, Vec::new()));
    }

    #[test]
    fn a_hidden_weight_matters_only_beyond_half_of_the_user_limit() {
        let mut test = TestCluster::capacity();
        test.cluster.rules.has_user_weights = true;
        // Half of the limit is 4 GiB. The AM and one worker use 3 GiB, so a second worker is still allocated.
        assert_eq!(predict(&test.cluster, &job(2)).verdict, Verdict::Fits);
        assert_eq!(predict(&test.cluster, &job(3)).unconfirmed(), [LimitId::USER_LIMIT]);
    }

    #[test]
    fn a_running_limit_is_in_doubt_only_at_the_most_that_the_user_has_run() {
        let mut test = TestCluster::capacity();
        test.cluster.rules.limits_running_apps = true;
        assert_eq!(predict(&test.cluster, &job(1)).verdict, Verdict::Fits);
        test.add_running_app("root.team.reports", "alice");
        assert_eq!(predict(&test.cluster, &job(1)).unconfirmed(), [LimitId::USER_MAX_RUNNING]);

        let submissions = Arc::make_mut(&mut Arc::make_mut(&mut test.cluster.configuration).submissions);
        submissions.by_user.entry("alice".into()).or_default().most_running = 2;
        assert_eq!(predict(&test.cluster, &job(1)).verdict, Verdict::Fits);
    }
}
