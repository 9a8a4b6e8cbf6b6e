//! Changes to a cluster's usage and application counts, made in place as the scheduler would make them.

use yarn_model::{Cluster, MEMORY, QueueUser, Resources, Wait};

use super::container_request::ContainerRequest;
use super::registry::scheduler_of;

/// Adds `amount`, which may be negative, to the usage of the request's user, its queue and that queue's ancestors.
pub fn add_usage(cluster: &mut Cluster, request: &ContainerRequest, amount: Resources) {
    let mut next = Some(request.queue);
    while let Some(id) = next {
        add_to(&mut cluster.queues[id].share_mut(request.partition).used, amount);
        next = cluster.queues[id].parent;
    }
    if let Some(user) = cluster.queues[request.queue].users.iter_mut().find(|user| user.name == request.user) {
        add_to(user.used.entry(request.partition.to_owned()).or_default(), amount);
    }
}

fn add_to(usage: &mut Resources, amount: Resources) {
    *usage = (*usage + amount).non_negative();
}

/// Releases the nodes that the application at `position` has reserved.
pub fn unreserve(cluster: &mut Cluster, position: usize) {
    let app = cluster.apps[position].clone();
    let Some(ask) = app.asks.first() else { return };
    if scheduler_of(cluster.scheduler).counts_reservations_as_used() {
        add_usage(cluster, &ContainerRequest::of(position, &app, ask), Resources::NONE - app.reserved);
    }
    let mut remaining = (app.reserved[MEMORY] / ask.size[MEMORY]) as u64;
    for reservation in &mut cluster.reservations {
        if reservation.partition == ask.partition && reservation.size[MEMORY] >= ask.size[MEMORY] {
            let released = remaining.min(reservation.nodes);
            reservation.nodes -= released;
            remaining -= released;
        }
    }
    cluster.reservations.retain(|reservation| reservation.nodes > 0);
    cluster.apps[position].reserved = Resources::NONE;
}

/// Calls `action` with the application's reservations released, and then restores them.
pub fn while_unreserved<T>(cluster: &mut Cluster, position: usize, action: impl FnOnce(&Cluster) -> T) -> T {
    let path_to_root = cluster.path_to_root(cluster.apps[position].queue);
    let queues: Vec<_> = path_to_root.map(|id| (id, cluster.queues[id].clone())).collect();
    let reservations = cluster.reservations.clone();
    let reserved = cluster.apps[position].reserved;

    unreserve(cluster, position);
    let result = action(cluster);

    for (id, queue) in queues {
        cluster.queues[id] = queue;
    }
    cluster.reservations = reservations;
    cluster.apps[position].reserved = reserved;
    result
}

/// Changes why an application waits, and updates the counts and the AM usage of its queue and its user.
pub fn set_wait(cluster: &mut Cluster, position: usize, wait: Wait) {
    count_app(cluster, position, -1);
    cluster.apps[position].wait = Some(wait);
    count_app(cluster, position, 1);
}

/// Adds an application to the counts and the AM usage of its queue and its user. A `change` of -1 removes it.
pub fn count_app(cluster: &mut Cluster, position: usize, change: i64) {
    let scheduler = scheduler_of(cluster.scheduler);
    let app = &cluster.apps[position];
    let queue = &mut cluster.queues[app.queue];
    let adjust = |count: &mut u64| *count = count.saturating_add_signed(change);
    if app.is_held() {
        adjust(&mut queue.held_apps);
        return;
    }

    let is_active = app.wait.is_none() || (scheduler.charges_am_at_activation() && app.wait == Some(Wait::Room));
    let mut am = Resources::NONE;
    if is_active {
        let size = app.am.or(app.asks.first().map(|ask| ask.size)).unwrap_or_default();
        am = size.map(|value| value * change);
    }
    adjust(if is_active { &mut queue.active_apps } else { &mut queue.pending_apps });
    add_to(&mut queue.share_mut(&app.am_partition).am_used, am);

    if scheduler.shows_queue_users() && queue.user(&app.user).is_none() {
        let weight = queue.user_weight(&app.user);
        queue.users.push(QueueUser { name: app.user.clone(), weight, ..QueueUser::default() });
    }
    if let Some(user) = queue.users.iter_mut().find(|user| user.name == app.user) {
        adjust(if is_active { &mut user.active_apps } else { &mut user.pending_apps });
        add_to(user.am_used.entry(app.am_partition.clone()).or_default(), am);
    }
}
