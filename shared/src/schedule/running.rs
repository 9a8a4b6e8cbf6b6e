//! Limits on how many applications run at once. An application over one is held before anything else is tested.

use super::fair;
use super::guess::Unknown;
use super::limit::{Basis, Limit, LimitId};
use super::view::{Claim, View};
use crate::model::{Cluster, Lean, NO_LABEL, QueueId, Scheduler, Wait};

pub fn limits(view: &View, claim: &Claim) -> Vec<Limit> {
    let mut limits = known_limits(view, claim);
    if limits.iter().all(|limit| limit.allows > 0) {
        limits.extend(unseen_limit(view, claim));
    }
    limits
}

pub fn known_limits(view: &View, claim: &Claim) -> Vec<Limit> {
    let cluster = view.cluster;
    let mut limits: Vec<_> = user_limit(view, claim).into_iter().collect();
    for id in cluster.lineage(claim.queue) {
        let queue = &cluster.queues[id];
        if let Some(limit) = queue.max_running {
            let running = runnable(cluster, id);
            let basis = Basis::RunningApps { running, limit: Some(limit) };
            limits.push(Limit::gate(LimitId::QueueMaxRunning, Some(&queue.path), NO_LABEL, running < limit, basis));
        }
    }
    limits
}

/// Applications that count as running, which includes those that still wait for their AM.
pub fn runnable(cluster: &Cluster, id: QueueId) -> u64 {
    let queue = &cluster.queues[id];
    let below: u64 = queue.children.iter().map(|&child| runnable(cluster, child)).sum();
    let counted = below + queue.active_apps + queue.pending_apps;
    // Where held applications cannot be told from pending ones, those over the limit are the held ones.
    counted.min(queue.max_running.map_or(counted, |limit| limit.max(below + queue.active_apps)))
}

pub fn is_full(cluster: &Cluster, queue: QueueId) -> bool {
    cluster.queues[queue].max_running.is_some_and(|limit| runnable(cluster, queue) >= limit)
}

pub fn running_apps_of(cluster: &Cluster, user: &str) -> u64 {
    if cluster.scheduler == Scheduler::Capacity {
        let own = cluster.queues.iter().filter_map(|queue| queue.user(user));
        return own.map(|own| own.active_apps + own.pending_apps).sum();
    }
    cluster.apps.iter().filter(|app| app.user == user && !app.unseen && !app.is_held()).count() as u64
}

fn user_limit(view: &View, claim: &Claim) -> Option<Limit> {
    let settings = &view.cluster.settings;
    let limit = settings.user_max_running.get(claim.user).copied().or(settings.default_user_max_running)?;
    let running = running_apps_of(view.cluster, claim.user);
    let basis = Basis::RunningApps { running, limit: Some(limit) };
    Some(Limit::gate(LimitId::UserMaxRunning, None, NO_LABEL, running < limit, basis))
}

/// A limit that is not shown gives itself away by the applications that it already holds.
fn unseen_limit(view: &View, claim: &Claim) -> Option<Limit> {
    let (cluster, lean) = (view.cluster, view.guess.lean(Unknown::RunningLimit));
    let queue = &cluster.queues[claim.queue];
    let queue_limits_known = cluster.rules.shows_running_limits || cluster.settings.file_read;
    let own_running = running_apps_of(cluster, claim.user);
    let by_user = |open| {
        Limit::gate(
            LimitId::UserMaxRunning,
            None,
            NO_LABEL,
            open,
            Basis::RunningApps { running: own_running, limit: None },
        )
    };
    let by_queue = |open| {
        let basis = Basis::RunningApps { running: runnable(cluster, claim.queue), limit: None };
        Limit::gate(LimitId::QueueMaxRunning, Some(&queue.path), NO_LABEL, open, basis)
    };

    let mut suspected = None;
    for app in &cluster.apps {
        let Some(Wait::Held { by_user_limit }) = app.wait else { continue };
        let by_user_limit =
            by_user_limit || (queue_limits_known && !cluster.lineage(app.queue).any(|queue| is_full(cluster, queue)));
        let (same_user, same_queue) = (app.user == claim.user, app.queue == claim.queue);
        if same_user && by_user_limit {
            return Some(by_user(false));
        } else if queue_limits_known {
            // A limit that holds someone else is often the default for everyone.
            if by_user_limit && !cluster.settings.file_read && own_running >= running_apps_of(cluster, &app.user) {
                suspected = suspected.or(Some(by_user(lean != Lean::Worst)));
            }
        } else if same_user && same_queue {
            return Some(by_queue(false));
        } else if same_queue {
            suspected = Some(by_queue(lean == Lean::Best));
        } else {
            suspected = suspected.or(Some(by_queue(lean != Lean::Worst)));
        }
    }
    if cluster.scheduler == Scheduler::Fair && !cluster.settings.file_read && own_running > 1 {
        // Without diagnostics a held application looks like one that the AM share stops, unless that share is unused.
        for am in fair::waiting_beside_room(view).filter(|am| am.user == claim.user) {
            let share_unused = cluster.queues[am.queue].share(NO_LABEL).am_used.is_none();
            if lean == Lean::Worst || (lean == Lean::Likely && share_unused) {
                return Some(by_user(false));
            }
        }
    }
    if !cluster.apps_complete && lean == Lean::Worst {
        // Applications that are not listed may be this user's, and held or counted against their limit.
        let waits_unlisted = cluster
            .queues
            .iter()
            .map(|queue| queue.held_apps + if cluster.scheduler == Scheduler::Fair { queue.pending_apps } else { 0 })
            .sum::<u64>()
            > cluster
                .apps
                .iter()
                .filter(|app| app.is_held() || (cluster.scheduler == Scheduler::Fair && app.wait.is_some()))
                .count() as u64;
        let uncounted = cluster.scheduler == Scheduler::Fair
            && cluster.apps.iter().all(|app| app.unseen)
            && user_limit(view, claim).is_some();
        if waits_unlisted || uncounted {
            return Some(by_user(false));
        }
    }
    let unlisted = queue.held_apps > 0 && !queue_limits_known;
    suspected.or_else(|| unlisted.then(|| by_queue(lean == Lean::Best))).filter(|limit| limit.allows == 0)
}
