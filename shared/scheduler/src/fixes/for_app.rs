//! Fixes for an application that has already been submitted.

use std::sync::Arc;

use yarn_model::{App, Caller, Case, Cluster, Configuration, MEMORY, Node, Order, Policy, Resources, VCORES, Wait};

use super::admin::{self, Evaluation};
use super::fix::{Change, Fix};
use super::user;
use crate::assumptions::Assumptions;
use crate::config_change::Subject;
use crate::diagnose::{Diagnosis, OpenRequest, without_own_reservations};
use crate::job::Job;
use crate::limit::{Limit, LimitId};
use crate::pending_requests::PendingRequests;
use crate::predict::{Predictor, Range};
use crate::registry::{rules_of, scheduler_of};
use crate::resolve::resolve;
use crate::scenarios::Scenarios;
use crate::{changes, running_apps, usage};

/// Returns the owner's fixes, followed by at most one for an administrator. If the application is the caller's own,
/// `caller` supplies the owner's groups.
pub fn for_app(cluster: &Cluster, nodes: &[Node], diagnosis: &Diagnosis, caller: &Caller) -> Vec<Fix> {
    let position = diagnosis.app;
    let app = &cluster.apps[position];
    let Some(mut cause) = diagnosis.blockers.first() else { return Vec::new() };
    if matches!(cause.limit.id, LimitId::AM_NOT_REGISTERED | LimitId::UNEXPLAINED) || app.has_hidden_sizes() {
        return Vec::new();
    }
    let Some(ask) = app.asks.get(cause.ask) else { return Vec::new() };
    let blocker = |id| diagnosis.blockers.iter().find(|blocker| blocker.limit.id == id && blocker.limit.allows == 0);

    // A new submission would request the same hosts, and would count against the user's limit in any queue.
    let resubmission_may_help = cause.nodes_allowed.is_none() && blocker(LimitId::USER_MAX_RUNNING).is_none();
    let mut fixes = Vec::new();
    if resubmission_may_help {
        fixes = resubmission_fixes(cluster, position, cause.ask, caller);
    }

    // If the AM usage may have leaked, no AM share is known to be large enough.
    if cause.limit.id == LimitId::QUEUE_AM_LIMIT
        && let Some(leak) = blocker(LimitId::QUEUE_AM_LEAK)
    {
        cause = leak;
    }
    let mut base = without_own_reservations(cluster, position).into_owned();
    let is_running_limit = matches!(cause.limit.id, LimitId::USER_MAX_RUNNING | LimitId::QUEUE_MAX_RUNNING);
    if app.wait == Some(Wait::Unexplained) && is_running_limit {
        base = with_inferred_running_limit(base, position, cause.limit.queue.is_none());
    }
    if cause.limit.id == LimitId::QUEUE_AM_LEAK {
        base.queues[app.queue].share_mut(&ask.partition).am_used = Resources::UNLIMITED;
    }
    let subject = Subject { user: &app.user, leaf: Some(app.queue), size: ask.size };
    fixes.extend(admin::fix(&base, &subject, ask.count, |changed| {
        let mut evaluation = evaluate(changed, nodes, position, cause.ask);
        evaluation.blocking_limits.insert(0, cause.limit.clone());
        evaluation
    }));
    fixes
}

/// Marks the applications that wait because of a limit on running applications which was found by elimination.
fn with_inferred_running_limit(mut cluster: Cluster, position: usize, by_user_limit: bool) -> Cluster {
    let app = cluster.apps[position].clone();
    // A user's limit applies to all of that user's waiting applications, and a queue's to this and the later ones.
    let first = if by_user_limit { 0 } else { position };
    for other_position in first..cluster.apps.len() {
        let other = &cluster.apps[other_position];
        let shares_limit = if by_user_limit { other.user == app.user } else { other.queue == app.queue };
        if shares_limit && other.wait == Some(Wait::Unexplained) {
            usage::set_wait(&mut cluster, other_position, Wait::Held { by_user_limit });
        }
    }
    let mut configuration = Configuration::clone(&cluster.configuration);
    rules_of(cluster.scheduler).withdraw_inference(app.queue, &mut configuration);
    resolve(Arc::new(configuration), cluster.nodes(), cluster.load())
}

/// The score is the number of containers of one request that are sure to start after the requests ahead of it.
fn evaluate(cluster: &Cluster, nodes: &[Node], position: usize, ask: usize) -> Evaluation {
    let app = &cluster.apps[position];
    let is_served_in_order = |other: &App| {
        let both_wait_for_am = other.wait.is_some() && app.wait.is_some();
        other.queue == app.queue && (cluster.queues[app.queue].policy == Policy::Fifo || both_wait_for_am)
    };
    let goes_first = |other: usize| other < position || (other > position && !is_served_in_order(&cluster.apps[other]));
    let pending = PendingRequests::new(cluster, goes_first);
    let unchanged = Scenarios::of(cluster);

    let mut blocking_limits = Vec::new();
    let [low, expected, high] = [Case::Worst, Case::Likely, Case::Best].map(|case| {
        let scenarios = pending.served(case).unwrap_or(&unchanged);
        let scenario = scenarios.under(Assumptions::all(cluster.calculator(), case));
        let open = OpenRequest::new(scenarios.cluster(), nodes, position, ask);
        let wanted = open.request.wanted;

        let mut limits: Vec<Limit> = Vec::new();
        if app.is_held() {
            limits.extend(scenario.running_limits(&open.request));
        }
        let has_passed_am_limit = app.is_activated() && scenario.scheduler.charges_am_at_activation();
        if app.wait.is_some() && !has_passed_am_limit {
            limits.extend(scenario.am_limits(&open.request));
        }
        let may_start = app.is_activated() && limits.iter().all(|limit| limit.allows > 0);
        limits.extend(open.limits(&scenario));
        limits.retain(|limit| limit.allows < wanted);
        limits.order_by_key(|limit| limit.allows);
        blocking_limits.extend(limits);
        if may_start { open.allows(&scenario).min(wanted) } else { 0 }
    });
    let low = low.min(expected);
    let high = high.max(expected);
    let running = app.workers();
    let containers = Range { expected: running + expected, low: running + low, high: running + high };
    Evaluation { score: low, containers, unconfirmed: Vec::new(), blocking_limits }
}

/// Returns the owner's fixes. Each of them means killing the application and submitting it again.
fn resubmission_fixes(cluster: &Cluster, position: usize, ask: usize, caller: &Caller) -> Vec<Fix> {
    let app = &cluster.apps[position];
    let job = equivalent_job(cluster, app, ask, caller);
    let mut after_kill = changes::without_app(cluster, position, app.asks[ask].size);
    if app.is_held() {
        // The limit on running applications may be visible only through this application, and still applies.
        after_kill.apps.push(App { asks: Vec::new(), ..app.clone() });
    }
    let predictor = Predictor::new(&after_kill);
    let unchanged = predictor.predict(&job);
    let mut fixes = user::fixes(&predictor, &job, &unchanged);
    if unchanged.has_room {
        // The model cannot see what blocks the application, so only another queue is known to help.
        let running = running_apps::running_apps_of(scheduler_of(cluster.scheduler), &after_kill, &app.user);
        let is_blocked_by_queue = app.wait == Some(Wait::Unexplained) && running == 0;
        fixes.retain(|fix| is_blocked_by_queue && matches!(fix.changes[..], [Change::Queue(_)]));
    }
    if app.wait.is_some() {
        for fix in &mut fixes {
            fix.containers = Range { expected: 1, low: 1, high: 1 };
        }
    } else {
        fixes.retain(|fix| !matches!(fix.changes[..], [Change::Count(count)] if count <= app.workers()));
    }
    fixes
}

/// Describes the application as a job. If it still waits for its AM, nothing is known about its workers.
fn equivalent_job(cluster: &Cluster, app: &App, ask: usize, caller: &Caller) -> Job {
    let ask = &app.asks[ask];
    let queue = &cluster.queues[app.queue];
    let waits_for_am = app.wait.is_some();
    let used_beside_workers = app.used - ask.size.times(app.workers());
    let am = match app.am {
        _ if waits_for_am => ask.size,
        Some(am) => am,
        None if used_beside_workers[MEMORY] > 0 => used_beside_workers,
        None => Resources::new(1024, 1),
    };
    let owner =
        if caller.user == app.user { caller.clone() } else { Caller { user: app.user.clone(), ..Caller::default() } };
    let accepts_path = scheduler_of(cluster.scheduler).accepts_full_queue_paths(cluster);
    let label_of = |partition: &str| (!partition.is_empty()).then(|| partition.to_owned());
    let sizes = cluster.types.names().iter().cloned().zip(ask.size.values().iter().copied());
    Job {
        owner,
        queue: Some(if accepts_path { &queue.path } else { queue.name() }.to_owned()),
        name: Some(app.name.clone()),
        count: if waits_for_am { 0 } else { app.workers() + ask.count },
        priority: Some(app.priority),
        memory_mb: ask.size[MEMORY],
        vcores: ask.size[VCORES],
        others: sizes.skip(VCORES + 1).filter(|&(_, value)| value > 0).collect(),
        label: label_of(&ask.partition),
        am_memory_mb: am[MEMORY],
        am_vcores: am[VCORES].max(1),
        am_label: label_of(&app.am_partition).filter(|label| *label != ask.partition),
        ..Job::default()
    }
}
