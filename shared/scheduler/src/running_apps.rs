//! Counts the applications that running-app limits apply to.

use std::collections::BTreeMap;

use yarn_model::{Cluster, QueueId};

use super::interface::Scheduler;
use super::limit::{Details, ExplainContext, Figures};

/// Returns the number of runnable applications in and below a queue. This includes those that wait for their AM.
pub fn runnable(cluster: &Cluster, id: QueueId) -> u64 {
    let queue = &cluster.queues[id];
    let in_children: u64 = queue.children.iter().map(|&child| runnable(cluster, child)).sum();
    let active = in_children + queue.active_apps;
    let with_pending = active + queue.pending_apps;
    // Some releases count non-runnable applications as pending. Those are the ones over the limit.
    match queue.max_running {
        Some(limit) => with_pending.min(limit.max(active)),
        None => with_pending,
    }
}

/// Returns whether a queue or one of its parents is known to be at its running-app limit.
pub fn is_at_running_limit(cluster: &Cluster, queue: QueueId) -> bool {
    let is_at_limit = |id: QueueId| cluster.queues[id].max_running.is_some_and(|limit| runnable(cluster, id) >= limit);
    cluster.path_to_root(queue).any(is_at_limit)
}

/// Returns the number of runnable applications of a user, in all queues. A scenario has it in its `app_index`.
pub fn running_apps_of(scheduler: &dyn Scheduler, cluster: &Cluster, user: &str) -> u64 {
    running_apps_by_user(scheduler, cluster).get(user).copied().unwrap_or(0)
}

pub fn running_apps_by_user<'a>(scheduler: &dyn Scheduler, cluster: &'a Cluster) -> BTreeMap<&'a str, u64> {
    let mut running = BTreeMap::new();
    if scheduler.shows_queue_users() {
        for user in cluster.queues.iter().flat_map(|queue| &queue.users) {
            *running.entry(user.name.as_str()).or_default() += user.active_apps + user.pending_apps;
        }
    } else {
        for app in cluster.apps.iter().filter(|app| !app.is_placeholder && !app.is_held()) {
            *running.entry(app.user.as_str()).or_default() += 1;
        }
    }
    running
}

/// The details of a queue's or a user's running-app limit.
#[derive(Debug, PartialEq)]
pub struct RunningApps {
    pub running: u64,
    /// `None` if the limit is only inferred from the applications that it blocks.
    pub limit: Option<u64>,
}

impl Details for RunningApps {
    fn explain(&self, _: &ExplainContext) -> String {
        match self.limit {
            Some(limit) => format!("{} running; the limit is {limit}", self.running),
            None => {
                format!("{} running; the limit is not shown, and is inferred from the apps that wait", self.running)
            }
        }
    }

    fn figures(&self) -> Figures {
        let limit = self.limit.map(|limit| limit as i64);
        Figures { resource: None, needed: Some(1), used: Some(self.running as i64), limit }
    }
}
