//! `/apps`, and what the queues' books can learn from it.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::wire::{self, Amount, List, Wrapped};
use crate::model::{App, Ask, Cluster, MEMORY, NO_LABEL, QueueId, Resources, Scheduler, Wait};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Reply {
    #[serde(default)]
    apps: Wrapped<WireApp>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireApp {
    id: String,
    user: String,
    queue: String,
    state: String,
    diagnostics: String,
    /// Zero when the caller may not view the application. Its sizes and requests are then blank too.
    started_time: i64,
    unmanaged_application: bool,
    #[serde(rename = "allocatedMB")]
    allocated_mb: i64,
    #[serde(rename = "allocatedVCores")]
    allocated_vcores: i64,
    #[serde(rename = "reservedMB")]
    reserved_mb: i64,
    #[serde(rename = "reservedVCores")]
    reserved_vcores: i64,
    resource_requests: List<WireRequest>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireRequest {
    resource_name: String,
    capability: Amount,
    num_containers: i64,
    node_label_expression: Option<String>,
    priority: Priority,
}

#[derive(Deserialize)]
#[serde(untagged)]
enum Priority {
    Number(i64),
    Object { priority: i64 },
}

pub fn fill(cluster: &mut Cluster, reply: Option<Reply>) {
    let was_read = reply.is_some();
    let mut listed = reply.map(|reply| reply.apps.0).unwrap_or_default();
    listed.retain(|app| app.state == "ACCEPTED" || app.state == "RUNNING");
    listed.sort_by_cached_key(|app| {
        app.id.split('_').skip(1).map(|number| number.parse().unwrap_or(0)).collect::<Vec<u64>>()
    });
    let booked: u64 = cluster.queues.iter().map(|queue| queue.apps()).sum();
    cluster.apps_complete = was_read && listed.len() as u64 >= booked && listed.iter().all(|app| app.started_time > 0);

    // Applications name their queue in full or by its last part, depending on the release.
    let names = cluster
        .leaves()
        .flat_map(|leaf| [(cluster.queues[leaf].name(), leaf), (cluster.queues[leaf].path.as_str(), leaf)]);
    let leaves: BTreeMap<_, _> = names.collect();
    let only_leaf = cluster.leaves().next().filter(|_| cluster.scheduler == Scheduler::Fifo);
    let placed = listed.iter().filter_map(|app| Some((app, only_leaf.or(leaves.get(app.queue.as_str()).copied())?)));
    cluster.apps = placed.map(|(app, leaf)| app.to_model(cluster, leaf)).collect();

    match cluster.scheduler {
        Scheduler::Capacity if cluster.rules.shows_partitions => mark_held(cluster),
        Scheduler::Capacity => settle_old_capacity(cluster),
        Scheduler::Fair => settle_fair(cluster),
        Scheduler::Fifo => {}
    }
    if !cluster.apps_complete {
        add_stand_ins(cluster);
    }
}

impl WireApp {
    fn to_model(&self, cluster: &Cluster, queue: QueueId) -> App {
        let anywhere = || self.resource_requests.0.iter().filter(|request| request.resource_name == "*");
        let partitioned = cluster.scheduler == Scheduler::Capacity;
        let ask = |request: &WireRequest| Ask {
            partition: request.node_label_expression.clone().filter(|_| partitioned).unwrap_or_default(),
            size: request.capability.to_model(&cluster.types),
            count: wire::count(request.num_containers),
        };
        // The AM's request has priority 0, and 2.7 keeps listing it once it is met.
        let for_am =
            |request: &&WireRequest| matches!(request.priority, Priority::Number(0) | Priority::Object { priority: 0 });
        let waits = self.state == "ACCEPTED" && self.allocated_mb <= 0 && !self.diagnostics.contains("AM container");
        let asks: Vec<_> = anywhere().map(ask).filter(|ask| ask.count > 0 && ask.size[MEMORY] > 0).collect();
        // Only memory and vcores are shown as reserved. The other resources follow from the request.
        let reserved = match &asks[..] {
            [only] => only.size.times(wire::count(self.reserved_mb / only.size[MEMORY])),
            _ => Resources::new(self.reserved_mb, self.reserved_vcores).non_negative(),
        };
        App {
            user: self.user.clone(),
            queue,
            used: Resources::new(self.allocated_mb, self.allocated_vcores).non_negative(),
            reserved,
            am: if self.unmanaged_application {
                Some(Resources::NONE)
            } else {
                anywhere().find(for_am).map(|request| ask(request).size)
            },
            wait: waits.then(|| wait(&self.diagnostics)),
            asks,
            unseen: false,
        }
    }
}

fn wait(diagnostics: &str) -> Wait {
    let says = |words| diagnostics.contains(words);
    if says("limit of runnable applications") {
        Wait::Held { by_user_limit: says("The user") }
    } else if says("AM resource limit exceeded") || says("maximum AM resource") || says("cluster resource is empty") {
        Wait::AmShare
    } else if says("is Activated") || says("Resource request") {
        Wait::Room
    } else {
        Wait::Unexplained
    }
}

/// The Capacity Scheduler writes no diagnostic for an application that a running-app limit holds.
fn mark_held(cluster: &mut Cluster) {
    let mut unmarked: Vec<_> = cluster.queues.iter().map(|queue| queue.held_apps).collect();
    for app in cluster.apps.iter_mut().rev().filter(|app| app.wait == Some(Wait::Unexplained)) {
        if unmarked[app.queue] > 0 {
            unmarked[app.queue] -= 1;
            app.wait = Some(Wait::Held { by_user_limit: false });
        }
    }
}

/// 2.7 has no diagnostics, and does not say who is asking. A user's pending applications are their latest.
fn settle_old_capacity(cluster: &mut Cluster) {
    let mut marked = BTreeMap::<(QueueId, String), u64>::new();
    for app in cluster.apps.iter_mut().rev() {
        let Some(user) = cluster.queues[app.queue].users.iter_mut().find(|user| user.name == app.user) else {
            continue;
        };
        user.asking |= !app.asks.is_empty();
        if app.wait.is_some() {
            let marked = marked.entry((app.queue, app.user.clone())).or_default();
            *marked += 1;
            app.wait = Some(if *marked <= user.pending_apps { Wait::AmShare } else { Wait::Room });
        }
    }
}

fn settle_fair(cluster: &mut Cluster) {
    let smallest = cluster.settings.minimum.likely;
    for app in &cluster.apps {
        let queue = &mut cluster.queues[app.queue];
        if matches!(app.wait, Some(Wait::Held { .. })) && queue.pending_apps > 0 {
            queue.pending_apps -= 1;
            queue.held_apps += 1;
        }
        // 2.7 shows no AM account, so it is summed from the AMs that run.
        let share = queue.share_mut(NO_LABEL);
        if share.am_limit.is_none() && app.wait.is_none() {
            share.am_used += app.am.unwrap_or(smallest);
        }
    }
}

/// Demand that the queues show and no visible application accounts for still competes for room.
/// Its containers' size is hidden, so it is taken to fill any gap.
fn add_stand_ins(cluster: &mut Cluster) {
    let size = cluster.settings.minimum.likely;
    for leaf in cluster.leaves().collect::<Vec<_>>() {
        let queue = &cluster.queues[leaf];
        let user = match queue.users.iter().find(|user| user.asking) {
            Some(user) => user.name.clone(),
            None if cluster.scheduler == Scheduler::Fair => String::new(),
            None => continue,
        };
        let unseen = queue.shares.iter().map(|(partition, share)| {
            let asks = cluster.apps.iter().filter(|app| app.queue == leaf).flat_map(|app| &app.asks);
            let seen: Resources =
                asks.filter(|ask| ask.partition == *partition).map(|ask| ask.size.times(ask.count)).sum();
            Ask {
                partition: partition.clone(),
                size,
                count: ((share.pending - seen)[MEMORY] / size[MEMORY].max(1)).max(0) as u64,
            }
        });
        let asks: Vec<_> = unseen.filter(|ask| ask.count > 0).collect();
        if !asks.is_empty() {
            cluster.apps.push(App { user, queue: leaf, asks, unseen: true, ..App::default() });
        }
    }
}
