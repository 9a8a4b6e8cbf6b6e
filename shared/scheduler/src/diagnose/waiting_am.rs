//! Finds the limits that keep an application from being activated: running-app limits, AM limits and an AM leak.

use std::collections::BTreeSet;

use yarn_model::{App, Case, Cluster, Wait};

use crate::assumptions::{Assumptions, Unknown};
use crate::container_request::ContainerRequest;
use crate::interface::Scenario;
use crate::limit::{Limit, LimitId, PossibleCause};
use crate::limits::common::Message;
use crate::limits::queue_am_leak;
use crate::usage;

/// Returns the limits that block the application before its AM may get a container, and adds what is uncertain to
/// `unknowns`. `is_container_blocked` says whether another limit would deny the AM its container anyway.
pub fn activation_causes(
    scenario: &Scenario,
    app: &App,
    am: &ContainerRequest,
    is_container_blocked: bool,
    unknowns: &mut BTreeSet<Unknown>,
) -> Vec<PossibleCause> {
    let scheduler = scenario.scheduler;
    let Some(wait) = app.wait else { return Vec::new() };
    let mut causes = running_limit_causes(scenario, wait, am);
    if causes.iter().any(|cause| !cause.certain) {
        unknowns.insert(Unknown::RunningLimit);
    }
    // Such a scheduler does not check the AM limit again once it has activated the application.
    if scheduler.charges_am_at_activation() && wait == Wait::Room {
        return causes;
    }

    let has_other_cause = is_container_blocked || !causes.is_empty();
    let guessed = scheduler.guess_why_am_waits(scenario, app, am, has_other_cause);
    let am_causes = guessed.unwrap_or_else(|| am_limit_causes(scenario, app, am));
    if am_causes.iter().any(|cause| !cause.certain && cause.limit.id != LimitId::USER_MAX_RUNNING) {
        unknowns.insert(scheduler.am_limit_unknown());
    }
    causes.extend(am_causes);
    causes
}

/// Returns the limit that the application's diagnostic names, without numbers.
pub fn limit_from_diagnostic(cluster: &Cluster, app: &App) -> Option<Limit> {
    let id = match app.wait? {
        Wait::Held { by_user_limit: true } => LimitId::USER_MAX_RUNNING,
        Wait::Held { by_user_limit: false } => LimitId::QUEUE_MAX_RUNNING,
        Wait::AmShare { by_user_limit: true } => LimitId::USER_AM_LIMIT,
        Wait::AmShare { by_user_limit: false } => LimitId::QUEUE_AM_LIMIT,
        Wait::Room | Wait::Unexplained => return None,
    };
    let message = "the ResourceManager's diagnostic names this limit, but its numbers do not confirm it";
    let limit = Limit::new(id, Message(message.to_owned()));
    Some(limit.in_queue(&cluster.queues[app.queue].path).in_partition(&app.am_partition))
}

fn blocking(mut limits: Vec<Limit>) -> Vec<Limit> {
    limits.retain(Limit::blocks);
    limits
}

fn running_limit_causes(scenario: &Scenario, wait: Wait, am: &ContainerRequest) -> Vec<PossibleCause> {
    let cluster = scenario.cluster;
    let mut causes = Vec::new();
    match wait {
        Wait::Held { by_user_limit } => {
            for limit in blocking(scenario.running_limits(am)) {
                let is_in_diagnostic = by_user_limit && limit.id == LimitId::USER_MAX_RUNNING;
                causes.push(PossibleCause { certain: is_in_diagnostic || limit.figures().limit.is_some(), limit });
            }
        }
        // The application is counted as runnable. It is not, if the applications before it already fill a limit.
        Wait::Unexplained if scenario.scheduler.counts_non_runnable_apps_as_pending() => {
            let mut earlier_only = cluster.clone();
            for index in am.app.unwrap_or(0)..cluster.apps.len() {
                if cluster.apps[index].wait == Some(Wait::Unexplained) {
                    usage::set_wait(&mut earlier_only, index, Wait::Held { by_user_limit: false });
                }
            }
            let scenario = Scenario::new(scenario.scheduler, &earlier_only, scenario.assumptions);
            for limit in blocking(scenario.known_running_limits(am)) {
                causes.push(PossibleCause { limit, certain: cluster.apps_complete });
            }
        }
        _ => {}
    }
    causes
}

/// Returns the AM limits that block the application, computed from the queue's AM usage. The diagnostic confirms the
/// result, or replaces it if the numbers show no such limit.
fn am_limit_causes(scenario: &Scenario, app: &App, am: &ContainerRequest) -> Vec<PossibleCause> {
    let cluster = scenario.cluster;
    let is_in_diagnostic = matches!(app.wait, Some(Wait::AmShare { .. }));
    let blocking_in =
        |case| blocking(scenario.under(Assumptions::all(scenario.assumptions.calculator, case)).am_limits(am));

    let in_best_case = blocking_in(Case::Best);
    let mut causes = Vec::new();
    for limit in blocking_in(Case::Likely) {
        let certain = is_in_diagnostic || in_best_case.iter().any(|other| other.is_same_as(&limit));
        causes.push(PossibleCause { limit, certain });
    }
    if causes.is_empty() && is_in_diagnostic && !scenario.total(am.partition).is_none() {
        let mut limits = blocking_in(Case::Worst);
        if limits.is_empty() {
            limits.extend(limit_from_diagnostic(cluster, app));
        }
        causes.extend(limits.into_iter().map(PossibleCause::uncertain));
    }
    if !causes.is_empty()
        && let Some(leak) = queue_am_leak::detect(scenario, am.queue, am.partition)
    {
        // The replies are not from one instant, so an AM may just have ended, unless the queue itself shows none.
        causes.insert(0, PossibleCause { limit: leak, certain: cluster.queues[am.queue].active_apps == 0 });
    }
    causes
}
