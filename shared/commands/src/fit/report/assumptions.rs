//! The assumptions in a prediction for a job, in words.

use yarn_model::Snapshot;
use yarn_scheduler::{Access, Doubt, Fit, Job, PlacementEvidence, SMALLEST_USER_WEIGHT, Unknown, scheduler_of};

use super::doubts;
use crate::report_parts::Assumption;
use crate::report_parts::cluster_assumptions::{conf_flag, for_cluster, for_unknown};

/// Returns the unknowns that affect the answer, and then what was taken as true.
pub fn for_job(snapshot: &Snapshot, job: &Job, fit: &Fit, offers_trial: bool) -> Vec<Assumption> {
    let now = &fit.now;
    let of_doubt = |doubt| doubts::as_assumption(snapshot, job, now, doubt, offers_trial);
    let mut found: Vec<_> = now.doubts.iter().copied().map(of_doubt).collect();
    for &unknown in &now.unknowns {
        match unknown {
            // The cluster's assumptions list the values that could not be read.
            Unknown::Skipped => {}
            Unknown::Placement => found.push(of_doubt(Doubt::Placement)),
            Unknown::Acl => found.push(of_doubt(Doubt::Acl)),
            _ => found.push(for_unknown(unknown, snapshot)),
        }
    }
    let mut all: Vec<Assumption> = Vec::new();
    for assumption in found.into_iter().chain(taken_as_true(snapshot, job, fit)).chain(for_cluster(snapshot)) {
        if all.iter().all(|listed| listed.id != assumption.id) {
            all.push(assumption);
        }
    }
    all
}

/// Returns the assumptions that the evidence supports, and that do not widen the range.
fn taken_as_true(snapshot: &Snapshot, job: &Job, fit: &Fit) -> Vec<Assumption> {
    let cluster = &snapshot.cluster;
    let now = &fit.now;
    let user = &job.owner.user;
    let mut all = Vec::new();

    if job.assumes_allowed {
        let text = format!("The job of {user} passes the rules that cannot be checked (--assume-allowed).");
        all.push(Assumption::assumed("allowed", text));
    }
    let has_trial = matches!(now.route.evidence, Some(PlacementEvidence::Trial(_)));
    let is_placed_by_history = matches!(now.route.evidence, Some(PlacementEvidence::Earlier(_)));
    if !has_trial
        && !job.assumes_allowed
        && !now.doubts.contains(&Doubt::Placement)
        && (is_placed_by_history || now.access == Some(Access::Admitted))
    {
        let text = format!("The placement rules and ACLs treat this job like the earlier applications of {user}.");
        all.push(Assumption::assumed("history", text));
    }

    let access_depends_on_groups = match now.access {
        Some(Access::Closed) => now.likely.checks.iter().any(|check| check.limit.is_denied_by_acl_with_groups()),
        other => other == Some(Access::OpenToGroup),
    };
    let uses_groups = access_depends_on_groups || (cluster.placement.known && now.route.uses_groups && !has_trial);
    if uses_groups && !job.owner.groups_from_cluster && job.owner.groups.is_some() {
        let text = format!("{user} has the same groups on the ResourceManager as on this host.");
        all.push(Assumption::assumed("groups", text));
    }

    let has_other_apps = cluster.apps_in_all_queues() > 0;
    let hides_queue_limits = cluster.rules.limits_running_apps && !cluster.rules.shows_running_limits;
    if now.has_room && hides_queue_limits && has_other_apps && !cluster.settings.file_read && !has_trial {
        let text = "The queue is not at its max-parallel-apps. This release hides it, and it holds no application.";
        all.push(Assumption::assumed("running-limit", text).settled_by(conf_flag(snapshot)));
    }

    if now.has_room && !cluster.settings.file_read && !job.assumes_allowed {
        all.extend(hidden_settings(snapshot, job, fit));
    }

    if scheduler_of(cluster.scheduler).may_hide_queue_maximums(cluster) && fit.growth.is_some() {
        let text = "No maxResources limits the growth. A value above the cluster's current size is not shown.";
        all.push(Assumption::assumed("maximum", text).settled_by(conf_flag(snapshot)));
    }
    all
}

/// Returns the bounds on hidden settings within which the job is sure to fit.
fn hidden_settings(snapshot: &Snapshot, job: &Job, fit: &Fit) -> Vec<Assumption> {
    let cluster = &snapshot.cluster;
    let user = &job.owner.user;
    let Some(leaf) = fit.now.queue.as_ref().and_then(|path| cluster.queue_at(path)) else { return Vec::new() };
    let mut all = Vec::new();
    if yarn_scheduler::hides_max_allocation(cluster, leaf) {
        let text = "The queue has no smaller maximum allocation of its own. This release would hide it.";
        all.push(Assumption::assumed("queue-allocation", text).settled_by(conf_flag(snapshot)));
    }
    if job.count > 0 && cluster.leaves().count() > 1 && yarn_scheduler::hides_user_weight(cluster, leaf, user) {
        let text = format!("The user weight of {user} in the queue is at least {SMALLEST_USER_WEIGHT}.");
        all.push(Assumption::assumed("user-weight", text).settled_by(conf_flag(snapshot)));
    }
    all
}
