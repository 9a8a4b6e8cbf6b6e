//! Infers a running-app limit that the ResourceManager does not show, from the applications that it already blocks.

use yarn_model::{Case, Wait};

use super::assumptions::Unknown;
use super::container_request::ContainerRequest;
use super::interface::Scenario;
use super::limit::Limit;
use super::limits::{queue_max_running, user_max_running};
use super::running_apps::is_at_running_limit;

/// Returns a hidden running-app limit that blocks the application in this scenario, if there is one.
pub fn hidden_running_limit(scenario: &Scenario, am: &ContainerRequest) -> Option<Limit> {
    let cluster = scenario.cluster;
    let case = scenario.assumptions.case(Unknown::RunningLimit);
    let queue_limits_known = cluster.rules.shows_running_limits || cluster.settings.file_read;
    let running_of = |user: &str| scenario.app_index().running_of(user);
    let own_running = running_of(am.user);
    let most_running = cluster.submissions().most_running(am.user);
    let user_limit = || user_max_running::hidden_limit(own_running);
    let queue_limit = || queue_max_running::hidden_limit(cluster, am.queue);

    if let Some(trial) = cluster.submissions().trial_of(am.user)
        && trial.queue() == Some(&cluster.queues[am.queue].path)
    {
        let before = trial.apps_before;
        let in_cluster = scenario.app_index().counted.all;
        match trial.is_runnable() {
            Some(true) if own_running <= before.running_of_user && in_cluster <= before.in_cluster => return None,
            Some(false) if queue_limits_known && own_running > 0 && own_running >= before.running_of_user => {
                return Some(user_limit());
            }
            Some(false) if !queue_limits_known && in_cluster >= before.in_cluster => {
                return Some(if own_running > 0 { user_limit() } else { queue_limit() });
            }
            _ => {}
        }
    }

    let mut suspected = None;
    for app in cluster.apps_at(&scenario.app_index().held) {
        let Some(Wait::Held { by_user_limit }) = app.wait else { continue };
        let by_user_limit = by_user_limit || (queue_limits_known && !is_at_running_limit(cluster, app.queue));
        let same_user = app.user == am.user;
        let same_queue = app.queue == am.queue;
        if same_user && by_user_limit {
            return Some(user_limit());
        } else if queue_limits_known {
            // A limit that blocks another user is often the default for all users.
            let may_be_default = by_user_limit && !cluster.settings.file_read;
            if suspected.is_none() && may_be_default && own_running >= running_of(&app.user).max(most_running) {
                suspected = Some(user_limit().passing_if(case != Case::Worst));
            }
        } else if same_user && same_queue {
            return Some(queue_limit());
        } else if same_queue {
            suspected = Some(queue_limit().passing_if(case == Case::Best));
        } else if suspected.is_none() {
            suspected = Some(queue_limit().passing_if(case != Case::Worst));
        }
    }
    if scenario.scheduler.suspects_user_running_limit(scenario, am) {
        return Some(user_limit());
    }
    // The applications that are not listed may belong to this user.
    if case == Case::Worst && has_unlisted_non_runnable_apps(scenario) {
        return Some(user_limit());
    }
    if suspected.is_none() && !queue_limits_known && cluster.queues[am.queue].held_apps > 0 {
        suspected = Some(queue_limit().passing_if(case == Case::Best));
    }
    suspected.filter(Limit::blocks)
}

/// Returns whether the queues count more applications that may be non-runnable than the caller can see.
fn has_unlisted_non_runnable_apps(scenario: &Scenario) -> bool {
    let cluster = scenario.cluster;
    if cluster.apps_complete {
        return false;
    }
    let index = scenario.app_index();
    if scenario.scheduler.counts_non_runnable_apps_as_pending() {
        index.counted.held + index.counted.pending > index.listed_waiting
    } else {
        index.counted.held > index.held.len() as u64
    }
}
