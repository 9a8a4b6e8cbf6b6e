//! Infers why AMs wait when the Fair Scheduler gives no diagnostic.

use yarn_model::{App, Case, MEMORY, NO_LABEL, Wait};

use super::max_am_share::{am_share, check_am};
use super::shares::DEFAULT_AM_SHARE;
use crate::assumptions::Unknown;
use crate::container_request::ContainerRequest;
use crate::interface::Scenario;
use crate::limit::{Limit, LimitId, PossibleCause};
use crate::limits::common::Hidden;
use crate::limits::{queue_am_leak, user_max_running};
use crate::running_apps::is_at_running_limit;

/// Values below the default that an admin is likely to choose for `maxAMShare`, the largest first.
const COMMON_AM_SHARES: [f32; 10] = [0.4, 0.3, 0.25, 0.2, 0.15, 0.1, 0.05, 0.03, 0.02, 0.01];

/// Returns the AMs that wait without a diagnostic, although no visible limit blocks them.
pub fn ams_waiting_without_cause<'a>(scenario: &'a Scenario<'a>) -> impl Iterator<Item = ContainerRequest<'a>> {
    let cluster = scenario.cluster;
    let waiting = cluster.apps.iter().enumerate().filter(|(_, app)| app.wait == Some(Wait::Unexplained));
    let ams = waiting.filter_map(|(index, app)| Some(ContainerRequest::of(index, app, app.asks.first()?)));
    ams.filter(move |am| {
        let (space, _) = &*scenario.node_space(&ContainerRequest::new(am.queue, am.user, NO_LABEL, am.size), None);
        !is_at_running_limit(cluster, am.queue)
            && space.containers > 0
            && !scenario.queue_limits(am, space).iter().any(Limit::blocks)
    })
}

/// Returns whether this scenario should assume that the user has reached their `maxRunningApps`.
pub fn suspects_user_running_limit(scenario: &Scenario, am: &ContainerRequest) -> bool {
    let cluster = scenario.cluster;
    let case = scenario.assumptions.case(Unknown::RunningLimit);
    if case == Case::Best {
        return false;
    }
    // If no application is listed, the user's applications cannot be counted against a known limit.
    let lists_no_app = !cluster.apps_complete && cluster.apps.iter().all(|app| app.is_placeholder);
    if case == Case::Worst && lists_no_app && user_max_running::configured_limit(cluster, am.user).is_some() {
        return true;
    }
    if cluster.settings.file_read || scenario.app_index().running_of(am.user) <= 1 {
        return false;
    }
    // An AM that the user's limit blocks looks like one that `maxAMShare` blocks, unless its queue runs no AM.
    let queue_runs_no_am = |other: &ContainerRequest| cluster.queues[other.queue].share(NO_LABEL).am_used.is_none();
    let mut own_ams = ams_waiting_without_cause(scenario).filter(|other| other.user == am.user);
    own_ams.any(|other| case == Case::Worst || queue_runs_no_am(&other))
}

/// Returns the possible reasons why an AM waits in the oldest releases, which do not show the queue's AM usage.
///
/// Three causes look the same: `maxAMShare`, the user's `maxRunningApps`, and a leak in the AM usage. They are ranked
/// by how well each one fits the other applications.
pub fn guess_why_am_waits(
    scenario: &Scenario,
    app: &App,
    am: &ContainerRequest,
    has_other_cause: bool,
) -> Vec<PossibleCause> {
    let cluster = scenario.cluster;
    let file_read = cluster.settings.file_read;
    let expected_share = if file_read { am_share(scenario, am) } else { DEFAULT_AM_SHARE };
    let expected_limit = check_am(scenario, am, expected_share);
    if expected_limit.blocks() {
        return vec![PossibleCause { limit: expected_limit, certain: file_read && cluster.apps_complete }];
    }
    if has_other_cause {
        return Vec::new();
    }

    let queue = &cluster.queues[am.queue];
    let running_mb = queue.share(NO_LABEL).am_used[MEMORY];
    let mut causes = Vec::new();
    if !file_read {
        let started = started_apps(scenario, &app.user);
        let mut other_apps = cluster.apps.iter().filter(|other| other.user != app.user);
        let user_runs_the_most = other_apps.all(|other| started_apps(scenario, &other.user) < started);
        causes.extend(smaller_am_share(scenario, am, running_mb));
        if may_be_at_user_limit(scenario, app) {
            let rank = if user_runs_the_most { 0 } else { causes.len() };
            causes.insert(rank, user_max_running::hidden_limit(started));
        }
    }
    if cluster.apps_complete {
        causes.push(queue_am_leak::suspected(&queue.path, running_mb));
    } else {
        // The AMs of hidden applications could fill any share.
        causes.push(Limit::new(LimitId::QUEUE_AM_LIMIT, Hidden).in_queue(&queue.path));
    }
    causes.into_iter().map(PossibleCause::uncertain).collect()
}

/// Returns the limit for a common `maxAMShare` that allows the running AMs and blocks this one.
fn smaller_am_share(scenario: &Scenario, am: &ContainerRequest, running_mb: i64) -> Option<Limit> {
    let blocking = COMMON_AM_SHARES.into_iter().map(|share| check_am(scenario, am, share)).find(Limit::blocks)?;
    let allows_running_ams = running_mb > 0 && blocking.figures().limit? >= running_mb;
    allows_running_ams.then_some(blocking)
}

/// Returns false if the other applications rule out a user's limit: a later application of the same user has started,
/// or a user who runs nothing waits in the same queue.
fn may_be_at_user_limit(scenario: &Scenario, app: &App) -> bool {
    let is_later_and_started = |other: &App| other.user == app.user && other.id > app.id && other.wait.is_none();
    let is_first_app_of_user =
        |other: ContainerRequest| other.queue == app.queue && started_apps(scenario, other.user) == 0;
    started_apps(scenario, &app.user) > 0
        && !scenario.cluster.apps.iter().any(is_later_and_started)
        && !ams_waiting_without_cause(scenario).any(is_first_app_of_user)
}

/// Returns how many applications of the user have an AM container.
fn started_apps(scenario: &Scenario, user: &str) -> u64 {
    scenario.cluster.apps_at(scenario.app_index().of_user(user)).filter(|app| app.wait.is_none()).count() as u64
}
