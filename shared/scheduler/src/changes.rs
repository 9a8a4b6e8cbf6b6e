//! The same cluster with another configuration, other nodes or another load.

use std::sync::Arc;

use yarn_model::{
    App, Case, Cluster, Configuration, Load, MEMORY, NodeGroup, QueueId, Resources, Wait, is_same_partition,
};

use super::assumptions::Assumptions;
use super::container_request::ContainerRequest;
use super::interface::Scenario;
use super::limit::Limit;
use super::registry::{rules_of, scheduler_of};
use super::resolve::resolve;
use super::usage;

/// Returns the cluster after `refreshQueues` has loaded this configuration. Waiting applications are not activated yet.
pub fn refreshed(cluster: &Cluster, mut configuration: Configuration) -> Cluster {
    let mut load = cluster.load();
    rules_of(cluster.scheduler).refresh(cluster, &mut configuration, &mut load);
    resolve(Arc::new(configuration), cluster.nodes(), load)
}

/// Returns the cluster after every application has ended.
pub fn idle(cluster: &Cluster) -> Cluster {
    let mut nodes = cluster.nodes();
    nodes.draining.clear();
    for group in &mut nodes.groups {
        group.free = group.total;
    }
    let load = Load {
        has_skipped_values: cluster.has_skipped_values,
        corrections: cluster.corrections.clone(),
        ..Load::default()
    };
    resolve(cluster.configuration.clone(), nodes, load)
}

/// Returns the cluster after these nodes have joined.
pub fn with_added_nodes(cluster: &Cluster, added: NodeGroup) -> Cluster {
    let mut load = cluster.load();
    load.forget_fair_shares();
    for queue in &mut load.queues {
        if let Some(partition) = queue.partitions.get_mut(&added.partition) {
            partition.forget_am_limits();
        }
    }
    let mut nodes = cluster.nodes();
    nodes.groups.push(added);
    resolve(cluster.configuration.clone(), nodes, load)
}

/// Returns the cluster with one more pending application in `leaf`.
pub fn with_pending_app(cluster: &Cluster, leaf: QueueId) -> Cluster {
    let mut load = cluster.load();
    load.queues[leaf].pending_apps += 1;
    load.forget_fair_shares();
    resolve(cluster.configuration.clone(), cluster.nodes(), load)
}

/// Returns the cluster after the application at `position` has been killed. `container` is the size of its workers.
pub fn without_app(cluster: &Cluster, position: usize, container: Resources) -> Cluster {
    let app = &cluster.apps[position];
    let mut changed = cluster.clone();
    usage::unreserve(&mut changed, position);
    usage::count_app(&mut changed, position, -1);
    for partition in cluster.queues[app.queue].shares.keys() {
        let used = app.used_in(partition);
        let request = ContainerRequest::new(app.queue, &app.user, partition, container);
        usage::add_usage(&mut changed, &request, Resources::NONE - used);

        let runs_am_here = app.am_partition == *partition && app.wait.is_none();
        let am = if runs_am_here { app.am.unwrap_or_default() } else { Resources::NONE };
        let workers = ((used - am)[MEMORY] / container[MEMORY].max(1)).max(0) as u64;
        free_containers(&mut changed.node_groups, partition, container, workers);
        free_containers(&mut changed.node_groups, partition, am, 1);
    }
    changed.apps.remove(position);

    let is_users_request = |other: &App| other.queue == app.queue && other.user == app.user && !other.asks.is_empty();
    let is_still_asking = changed.apps.iter().any(is_users_request);
    if let Some(user) = changed.queues[app.queue].users.iter_mut().find(|user| user.name == app.user) {
        user.asking &= is_still_asking;
    }
    for queue in &mut changed.queues {
        queue.fair.share = None;
    }
    activate_waiting_apps(&mut changed, |other| other.user == app.user || other.queue == app.queue);
    changed
}

/// Frees `count` containers. Which nodes they ran on is hidden, so they are taken off the fullest nodes.
pub fn free_containers(groups: &mut Vec<NodeGroup>, partition: &str, size: Resources, mut count: u64) {
    let may_run_one = |group: &&mut NodeGroup| {
        is_same_partition(&group.partition, partition) && (group.total - group.free)[MEMORY] >= size[MEMORY]
    };
    while count > 0 && !size.is_none() {
        let Some(fullest) = groups.iter_mut().filter(may_run_one).min_by_key(|group| group.free[MEMORY]) else {
            return;
        };
        let nodes = fullest.nodes.min(count);
        let freed = NodeGroup { nodes, free: (fullest.free + size).each_min(fullest.total), ..fullest.clone() };
        fullest.nodes -= nodes;
        count -= nodes;
        groups.retain(|group| group.nodes > 0);
        groups.push(freed);
    }
}

/// Activates, in order of submission, the waiting applications that now pass the limits on running applications and
/// on AMs. A hidden limit on running applications cannot be checked, so `may_run` says for which applications such a
/// limit may have been lifted.
pub fn activate_waiting_apps(cluster: &mut Cluster, may_run: impl Fn(&App) -> bool) {
    let scheduler = scheduler_of(cluster.scheduler);
    let assumptions = Assumptions::all(cluster.calculator(), Case::Likely);
    let all_allow = |limits: Vec<Limit>| limits.iter().all(|limit| limit.allows > 0);
    for position in 0..cluster.apps.len() {
        if cluster.apps[position].is_activated() {
            continue;
        }
        let app = cluster.apps[position].clone();
        let Some(ask) = app.asks.first() else { continue };
        let am = ContainerRequest::of(position, &app, ask);
        if app.is_held() {
            if !may_run(&app) || !all_allow(Scenario::new(scheduler, cluster, assumptions).known_running_limits(&am)) {
                continue;
            }
            usage::set_wait(cluster, position, Wait::AmShare { by_user_limit: false });
        }
        if all_allow(Scenario::new(scheduler, cluster, assumptions).am_limits(&am)) {
            usage::set_wait(cluster, position, Wait::Room);
        }
    }
}
