//! Models a job that is stopped by its own reservations.
//!
//! The scheduler reserves a node that is too full for one more container, and counts the reservation as used. A job
//! can therefore reach a limit while other nodes still have space. The scheduler may then release a reservation in
//! exchange for a container on another node ("unreserve"), but not in every state of the queue tree. A job that asks
//! for few containers reserves few nodes, so in the best case this does not happen.

use std::sync::Arc;

use yarn_model::{Case, NO_LABEL, QueueId, Resources};

use super::queue_tree::{OtherRequest, QueueTree};
use super::user_limit::UserState;
use crate::assumptions::Unknown;
use crate::container_request::ContainerRequest;
use crate::interface::Scenario;
use crate::limit::Limit;
use crate::limits::common::OwnReservations;
use crate::node_space::NodeSpace;

/// Returns a copy of the tightest of `limits` that allows fewer containers, if the job's reservations cause that.
pub fn limit_with_own_reservations(
    scenario: &Scenario,
    request: &ContainerRequest,
    others: &[OtherRequest],
    space: &NodeSpace,
    limits: &[Limit],
) -> Option<Limit> {
    let case = scenario.assumptions.case(Unknown::OwnReservations);
    let tightest = limits.iter().min_by_key(|limit| limit.allows)?;
    let allowed = tightest.allows;
    if case == Case::Best || scenario.is_approximate || allowed == 0 || request.wanted < allowed {
        return None;
    }
    let mut reserved = space.reservations_among_first(allowed, case);
    if reserved == 0 {
        return None;
    }

    let at_limit = QueueTree { scenario, request, added: request.added_usage(allowed), others };
    // A borrowing request may release a reservation in another partition, which frees nothing in this one.
    let may_release_wrong_one = request.is_borrowing && case == Case::Worst;
    if may_unreserve(&at_limit) && !may_release_wrong_one {
        reserved = if keeps_last_reservation(&at_limit) { 1 } else { 0 };
    }
    let containers = allowed - reserved;
    if containers >= allowed.min(space.containers) {
        return None;
    }
    Some(Limit { allows: containers, details: Arc::new(OwnReservations { reserved, allowed }), ..tightest.clone() })
}

/// Returns whether a request that is at its limit may still exchange a reservation for a container. The scheduler does
/// that only if the leaf itself sees a shortage that releasing one reservation would cover.
fn may_unreserve(tree: &QueueTree) -> bool {
    let QueueTree { scenario, request, .. } = *tree;
    let cluster = scenario.cluster;
    let is_supported = request.partition == NO_LABEL || cluster.rules.trades_on_labels;
    if cluster.settings.keeps_reservations || !is_supported || tree.is_blocked_in_leaf(limit_of(tree, request.queue)) {
        return false;
    }
    let user = UserState::of_requester(scenario, request, tree.added);
    if !cluster.rules.queue_limit_per_resource {
        return one_reservation_covers_each_shortage(tree, &user);
    }

    // A parent counts only the reservations in the default partition, and a leaf only those of its first application.
    let is_full = |queue| scenario.compare(tree.used(queue), limit_of(tree, queue)).is_ge();
    let parent_refuses = request.partition != NO_LABEL && cluster.path_to_root(request.queue).skip(1).any(is_full);
    let own_apps = if request.app.is_some() { 1 } else { 0 };
    let has_other_apps = cluster.queues[request.queue].active_apps > own_apps;
    if parent_refuses || (has_other_apps && is_full(request.queue)) || user.forbids_unreserving() {
        return false;
    }
    let headroom = limit_of(tree, request.queue) - tree.used(request.queue);
    let shortage = scenario.calculator.max(request.size - headroom, user.excess(), scenario.cluster_total);
    !scenario.calculator.fits(shortage, Resources::NONE) && scenario.calculator.fits(shortage, request.size)
}

/// The rule of the oldest releases, which compute the shortage of a queue and of the user resource by resource.
fn one_reservation_covers_each_shortage(tree: &QueueTree, user: &UserState) -> bool {
    let QueueTree { scenario, request, .. } = *tree;
    let shortage = |queue, size| {
        let after = tree.used(queue) + size;
        let limit = limit_of(tree, queue);
        scenario.compare(after, limit).is_gt().then(|| after - limit)
    };
    let mut parents = scenario.cluster.path_to_root(request.queue).skip(1);
    let of_queues = shortage(request.queue, request.size)
        .or_else(|| parents.find_map(|parent| shortage(parent, scenario.calculator.minimum_allocation)));
    let is_covered = |shortage| scenario.compare(shortage, request.size).is_le();
    of_queues.is_none_or(is_covered) && is_covered(user.excess())
}

/// The oldest releases exchange the last reservation only if the leaf then stays strictly below its limit.
fn keeps_last_reservation(tree: &QueueTree) -> bool {
    let leaf = tree.request.queue;
    !tree.scenario.cluster.rules.queue_limit_per_resource
        && tree.scenario.compare(tree.used(leaf), tree.limit(leaf)).is_ge()
}

fn limit_of(tree: &QueueTree, queue: QueueId) -> Resources {
    if tree.request.is_borrowing { tree.scenario.total(tree.request.partition) } else { tree.limit(queue) }
}
