//! The Capacity Scheduler's rule for `queue.max-capacity`: `maximum-capacity` of the leaf and of each parent.

use std::sync::Arc;

use yarn_model::{NO_LABEL, QueueId, ROOT};

use super::blocking_requests::blocking_requests;
use super::own_reservations::limit_with_own_reservations;
use super::queue_tree::{OtherRequest, QueueTree};
use crate::container_request::{ContainerRequest, MAX_MODELLED_REQUESTS};
use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::{Limit, LimitId, allowed_by_all};
use crate::limits::queue_max_capacity::{self as shared, QueueMaximum};
use crate::node_space::NodeSpace;
use crate::search::{count_allocations, first_true};

pub const DEFINITION: LimitDefinition = LimitDefinition { rule: Rule::Containers(add_limits), ..shared::DEFINITION };

fn add_limits(scenario: &Scenario, request: &ContainerRequest, space: &NodeSpace, limits: &mut Vec<Limit>) {
    let (maximums, others) = if request.is_borrowing {
        (vec![maximum_when_borrowing(scenario, request)], Vec::new())
    } else {
        maximums(scenario, request)
    };
    limits.extend(maximums);
    let with_own_reservations = limit_with_own_reservations(scenario, request, &others, space, limits);
    remove_inherited_maximums(scenario, request, space, limits);
    limits.extend(with_own_reservations);

    // The root's maximum is the whole partition. Only reservations can fill it before the nodes are full.
    let cluster = scenario.cluster;
    if cluster.reservations.iter().any(|reservation| reservation.partition == request.partition) {
        for limit in limits.iter_mut().filter(|limit| limit.queue.as_ref() == Some(&cluster.queues[ROOT].path)) {
            limit.id = LimitId::NODES_RESERVED;
        }
    }
}

/// A request that borrows idle nodes may use the whole partition, whatever its queue's share of it is. An earlier
/// request of the same leaf that could borrow too, and has no headroom there, still blocks it.
fn maximum_when_borrowing(scenario: &Scenario, request: &ContainerRequest) -> Limit {
    let limit = maximum_of(scenario, request, ROOT);
    let others = other_borrowers(scenario, request);
    if others.is_empty() || scenario.is_approximate {
        return limit;
    }
    let total = scenario.total(request.partition);
    let is_blocked = |allocated| {
        QueueTree { scenario, request, added: request.added_usage(allocated), others: &others }
            .is_blocked_in_leaf(total)
    };
    let allowed = first_true(0, limit.allows, is_blocked).unwrap_or(limit.allows);
    match limit.details_as::<QueueMaximum>() {
        Some(&details) if allowed < limit.allows => {
            let details = Arc::new(QueueMaximum { is_blocked_by_earlier_request: true, ..details });
            Limit { allows: allowed, details, ..limit }
        }
        _ => limit,
    }
}

fn other_borrowers<'a>(scenario: &Scenario<'a>, request: &ContainerRequest<'a>) -> Vec<OtherRequest<'a>> {
    let mut others = Vec::new();
    for &index in &scenario.app_index().by_queue[request.queue] {
        let app = &scenario.cluster.apps[index];
        let may_borrow = app.wait.is_none() || (app.is_activated() && scenario.cluster.settings.ams_borrow);
        if Some(index) == request.app || !may_borrow || app.has_hidden_sizes() {
            continue;
        }
        for ask in app.asks.iter().filter(|ask| ask.partition == NO_LABEL) {
            others.push(OtherRequest {
                request: ContainerRequest::of(index, app, ask).borrowing(request.partition),
                app,
            });
        }
    }
    others.truncate(MAX_MODELLED_REQUESTS);
    others
}

/// Returns the maximums from the root down to the leaf, and the requests that may block this one.
fn maximums<'a>(scenario: &Scenario<'a>, request: &ContainerRequest) -> (Vec<Limit>, Vec<OtherRequest<'a>>) {
    let allows_container = |allocated, others: &[OtherRequest]| {
        QueueTree { scenario, request, added: request.added_usage(allocated), others }.allows_container()
    };
    let allowed_alone = count_allocations(request.wanted, |allocated| allows_container(allocated, &[]));
    let mut others = Vec::new();
    if !scenario.is_approximate && allowed_alone > 0 {
        others = blocking_requests(scenario, request, request.added_usage(allowed_alone));
    }
    let mut allowed = allowed_alone;
    if !others.is_empty() {
        // Other requests block this one only near its maximum, so the search goes backwards from there.
        let last = allowed_alone - 1;
        allowed -= first_true(0, last, |lost| allows_container(last - lost, &others)).unwrap_or(allowed_alone);
    }

    let path = scenario.cluster.path_to_root(request.queue);
    let mut maximums: Vec<_> = path.map(|queue| maximum_of(scenario, request, queue)).collect();
    maximums.reverse();
    // The result for the whole tree is exact. It is reported as the limit of the tightest queue.
    if let Some(tightest) = maximums.iter_mut().min_by_key(|limit| limit.allows) {
        tightest.allows = allowed;
        if allowed < allowed_alone
            && let Some(&details) = tightest.details_as::<QueueMaximum>()
        {
            tightest.details = Arc::new(QueueMaximum { is_blocked_by_earlier_request: true, ..details });
        }
    }
    for limit in &mut maximums {
        limit.allows = limit.allows.max(allowed);
    }
    (maximums, others)
}

/// Returns what one queue's maximum allows, ignoring all other queues.
fn maximum_of(scenario: &Scenario, request: &ContainerRequest, queue: QueueId) -> Limit {
    let calculator = &scenario.calculator;
    let rules = scenario.cluster.rules;
    let mut maximum = scenario.maximum(queue, request.partition);
    if queue != request.queue || !rules.exact_leaf_maximum {
        maximum = calculator.round_down(maximum);
    }
    if !rules.queue_limit_per_resource {
        // Only dominant shares are compared, so every resource may be used up to the maximum's dominant share.
        let share = calculator.dominant(maximum, scenario.cluster_total).share;
        maximum = maximum.each_max(scenario.cluster_total.scale(share));
    }
    let used = scenario.used(queue, request.partition) + request.new_am;
    let resource = calculator.scarcest(request.size, maximum - used);
    let details = QueueMaximum {
        resource,
        used: used[resource],
        needed: request.size[resource],
        maximum: maximum[resource],
        may_be_exceeded: false,
        is_blocked_by_earlier_request: false,
    };
    Limit::new(DEFINITION.id, details)
        .in_queue(&scenario.cluster.queues[queue].path)
        .in_partition(request.partition)
        .allowing(calculator.how_many(request.size, maximum - used))
}

/// Removes the maximums that only repeat a parent's, except for the highest one if nothing else explains the result.
fn remove_inherited_maximums(
    scenario: &Scenario,
    request: &ContainerRequest,
    space: &NodeSpace,
    limits: &mut Vec<Limit>,
) {
    let allowed = allowed_by_all(limits);
    let (own, inherited): (Vec<_>, Vec<_>) =
        limits.drain(..).partition(|limit| !is_inherited(scenario, request, limit));
    *limits = own;
    let is_explained = allowed >= space.containers || limits.iter().any(|limit| limit.allows == allowed);
    if !is_explained {
        limits.extend(inherited.into_iter().find(|limit| limit.allows == allowed));
    }
}

/// Returns whether the limit is the maximum of the root, or of a queue that may use as much as its parent.
fn is_inherited(scenario: &Scenario, request: &ContainerRequest, limit: &Limit) -> bool {
    let cluster = scenario.cluster;
    if limit.id != DEFINITION.id {
        return false;
    }
    let mut path = cluster.path_to_root(request.queue);
    let Some(queue) = path.find(|&queue| limit.queue.as_ref() == Some(&cluster.queues[queue].path)) else {
        return false;
    };
    let Some(parent) = cluster.queues[queue].parent else { return true };
    let parent_maximum = scenario.calculator.round_down(scenario.maximum(parent, &limit.partition));
    scenario.calculator.fits(parent_maximum, scenario.maximum(queue, &limit.partition))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, gib, job_in};

    #[test]
    fn a_maximum_that_a_leaf_inherits_is_reported_once_for_the_parent() {
        let mut test = TestCluster::capacity();
        test.share("root.team").maximum = Some(gib(8));
        test.share("root.team.reports").maximum = Some(gib(8));
        let simulation = test.simulate(&job_in("reports"));
        let maximums = simulation.checks.iter().map(|check| &check.limit).filter(|limit| limit.id == DEFINITION.id);
        let found: Vec<_> = maximums.map(|limit| (limit.queue_path(), limit.allows)).collect();
        assert_eq!(found, [("root.team", 3)]);
    }
}
