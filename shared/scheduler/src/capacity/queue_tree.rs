//! Follows one node heartbeat down the queue tree, to see whether a request gets a container.
//!
//! Each parent gives a child its own limit minus what its other children use. A request that does not fit in its
//! queue's headroom also blocks others: later applications of the same leaf get nothing, and the headroom is withheld
//! from the sibling queues that are served after it.

use yarn_model::{App, Case, MEMORY, Order, Policy, QueueId, ROOT, Resources};

use super::user_limit::UserState;
use crate::assumptions::Unknown;
use crate::container_request::ContainerRequest;
use crate::interface::Scenario;

/// Another application's pending request in the same partition.
pub struct OtherRequest<'a> {
    pub request: ContainerRequest<'a>,
    pub app: &'a App,
}

/// Returns the most that a queue could use, given what the other queues use now.
pub fn current_limit(scenario: &Scenario, queue: QueueId, partition: &str) -> Resources {
    let request = ContainerRequest::new(queue, "", partition, Resources::NONE);
    let tree = QueueTree { scenario, request: &request, added: Resources::NONE, others: &[] };
    scenario.calculator.round_down(tree.limit(queue))
}

/// Returns `used` as a fraction of the queue's guarantee. Queues are served from the lowest value to the highest, and
/// a queue without a guarantee is served last.
pub fn used_capacity(scenario: &Scenario, queue: QueueId, partition: &str, used: Resources) -> f64 {
    let share_of = |amount| scenario.calculator.dominant(amount, scenario.total(partition)).share;
    let guarantee = share_of(scenario.guarantee(queue, partition));
    if guarantee > 0.0 { share_of(used) / guarantee } else { f64::INFINITY }
}

/// The queue tree after `request` has added `added` to the usage of its queues.
pub struct QueueTree<'a> {
    pub scenario: &'a Scenario<'a>,
    pub request: &'a ContainerRequest<'a>,
    pub added: Resources,
    /// The requests that may block this one, sorted by queue.
    pub others: &'a [OtherRequest<'a>],
}

impl QueueTree<'_> {
    /// Returns whether the maximums of all queues allow one more container for the request.
    pub fn allows_container(&self) -> bool {
        let path: Vec<_> = self.scenario.cluster.path_to_root(self.request.queue).collect();
        let mut limit = Resources::NONE;
        for queue in path.into_iter().rev() {
            limit = self.limit_within_parent(queue, limit);
            if !self.may_assign_to(queue, limit) {
                return false;
            }
        }
        self.has_headroom(self.request.queue, self.request.size, limit) && !self.is_blocked_in_leaf(limit)
    }

    /// Returns whether a request that the leaf serves earlier blocks this one.
    pub fn is_blocked_in_leaf(&self, leaf_limit: Resources) -> bool {
        let mut earlier = self.others_in(self.request.queue).iter().filter(|other| self.is_served_earlier(other));
        earlier.any(|other| self.is_blocked_by_headroom(other, leaf_limit) || self.fails_at_commit(other, leaf_limit))
    }

    pub fn used(&self, queue: QueueId) -> Resources {
        let used = self.scenario.used(queue, self.request.partition);
        if self.scenario.cluster.is_within(self.request.queue, queue) { used + self.added } else { used }
    }

    /// Returns the limit that a queue gets from its parent.
    pub fn limit(&self, queue: QueueId) -> Resources {
        let parent = self.scenario.cluster.queues[queue].parent;
        let parent_limit = parent.map_or(Resources::NONE, |parent| self.limit(parent));
        self.limit_within_parent(queue, parent_limit)
    }

    fn may_assign_to(&self, queue: QueueId, limit: Resources) -> bool {
        let scenario = self.scenario;
        let used = self.used(queue);
        if scenario.cluster.rules.queue_limit_per_resource {
            scenario.compare(used, limit).is_lt()
                && scenario.calculator.fits(used + self.request.size, scenario.maximum(queue, self.request.partition))
        } else {
            // A parent does not know the size of the request, and checks the minimum allocation.
            queue == ROOT || scenario.compare(used + scenario.calculator.minimum_allocation, limit).is_le()
        }
    }

    fn others_in(&self, leaf: QueueId) -> &[OtherRequest<'_>] {
        let start_of = |queue| self.others.partition_point(|other| other.request.queue < queue);
        &self.others[start_of(leaf)..start_of(leaf + 1)]
    }

    fn limit_within_parent(&self, queue: QueueId, parent_limit: Resources) -> Resources {
        let Some(parent) = self.scenario.cluster.queues[queue].parent else {
            return self.scenario.total(self.request.partition);
        };
        self.child_limit(queue, parent_limit - self.withheld_headroom(parent, Some(queue), parent_limit))
    }

    /// Returns the parent's limit minus what the other children use, but at most the child's own maximum.
    fn child_limit(&self, child: QueueId, parent_limit: Resources) -> Resources {
        let scenario = self.scenario;
        let calculator = &scenario.calculator;
        let parent = scenario.cluster.queues[child].parent.unwrap_or(ROOT);
        let available = parent_limit - self.used(parent) + self.used(child);
        let maximum = scenario.maximum(child, self.request.partition);
        if scenario.cluster.rules.exact_leaf_maximum {
            calculator.min(maximum, calculator.round_down(available), scenario.cluster_total)
        } else {
            calculator.round_down(calculator.min(available, calculator.round_down(maximum), scenario.cluster_total))
        }
    }

    fn has_headroom(&self, leaf: QueueId, size: Resources, limit: Resources) -> bool {
        if self.scenario.cluster.rules.queue_limit_per_resource {
            self.scenario.calculator.fits(size, limit - self.used(leaf))
        } else {
            self.scenario.compare(self.used(leaf) + size, limit).is_le()
        }
    }

    /// Returns whether the leaf's ordering policy serves the other application before this request's.
    fn is_served_earlier(&self, other: &OtherRequest) -> bool {
        let cluster = self.scenario.cluster;
        match cluster.queues[self.request.queue].policy {
            Policy::Fifo if other.request.priority != self.request.priority => {
                other.request.priority > self.request.priority
            }
            Policy::Fifo => self.request.app.is_none() || other.request.app < self.request.app,
            Policy::Fair | Policy::Drf => {
                let own_usage = self.request.app.map_or(Resources::NONE, |app| cluster.apps[app].used) + self.added;
                other.app.used[MEMORY] <= own_usage[MEMORY]
            }
        }
    }

    /// Returns whether only the headroom of its leaf keeps the other request from being served.
    fn is_blocked_by_headroom(&self, other: &OtherRequest, leaf_limit: Resources) -> bool {
        let ContainerRequest { queue, size, .. } = other.request;
        let rules = self.scenario.cluster.rules;
        let limit = leaf_limit + other.app.reserved;
        let has_headroom = if rules.queue_limit_per_resource && !rules.blocks_per_resource {
            self.scenario.compare(limit - self.used(queue), size).is_ge()
        } else {
            self.has_headroom(queue, size, limit)
        };
        if has_headroom {
            return false;
        }
        // The oldest releases check the headroom first, so a user who is over the user limit also blocks others.
        !rules.user_limit_by_usage || self.is_within_user_limit(other)
    }

    /// Returns whether the other request is chosen at every heartbeat and then rejected by a parent's maximum, so that
    /// nobody gets a container. This happens when the dominant calculator hides that maximum from the leaf.
    fn fails_at_commit(&self, other: &OtherRequest, leaf_limit: Resources) -> bool {
        let scenario = self.scenario;
        let ContainerRequest { queue, size, partition, .. } = other.request;
        let exceeds_maximum = |id| !scenario.calculator.fits(self.used(id) + size, scenario.maximum(id, partition));
        scenario.cluster.rules.queue_limit_per_resource
            && !other.request.is_borrowing
            && scenario.assumptions.case(Unknown::PendingRequests) != Case::Best
            && self.has_headroom(queue, size, leaf_limit)
            && scenario.cluster.path_to_root(queue).any(exceeds_maximum)
            && self.is_within_user_limit(other)
    }

    fn is_within_user_limit(&self, other: &OtherRequest) -> bool {
        let mut user = UserState::of_requester(self.scenario, &other.request, Resources::NONE);
        if other.request.queue == self.request.queue {
            user.request = self.request;
            user.added = self.added;
        }
        user.is_within_limit()
    }

    /// Returns the headroom that blocked children of `parent` withhold from `child`. Without a `child`, returns what
    /// all of them withhold.
    fn withheld_headroom(&self, parent: QueueId, child: Option<QueueId>, parent_limit: Resources) -> Resources {
        let scenario = self.scenario;
        let mut withheld = Resources::NONE;
        if self.others.is_empty() || !scenario.cluster.rules.queue_limit_per_resource {
            return withheld;
        }
        for sibling in self.children_served_before(parent, child) {
            if scenario.calculator.fits(parent_limit - withheld, self.used(parent)) {
                break;
            }
            let limit = self.child_limit(sibling, parent_limit - withheld);
            if scenario.compare(self.used(sibling), limit).is_ge() {
                continue;
            }
            let requests = self.others_in(sibling);
            if !scenario.cluster.queues[sibling].is_leaf {
                withheld += self.withheld_headroom(sibling, None, limit);
            } else if requests.iter().any(|other| self.fails_at_commit(other, limit)) {
                return scenario.cluster_total;
            } else if requests.iter().any(|other| self.is_blocked_by_headroom(other, limit)) {
                withheld +=
                    scenario.calculator.max(limit - self.used(sibling), Resources::NONE, scenario.cluster_total);
            }
        }
        withheld
    }

    /// Returns the children of `parent` that have other requests and are served before `child`, in that order.
    fn children_served_before(&self, parent: QueueId, child: Option<QueueId>) -> Vec<QueueId> {
        let cluster = self.scenario.cluster;
        let child_above = |other: &OtherRequest| {
            cluster.path_to_root(other.request.queue).find(|&queue| cluster.queues[queue].parent == Some(parent))
        };
        let mut children: Vec<_> = self.others.iter().filter_map(child_above).collect();
        children.order();
        children.dedup();
        if let Some(child) = child {
            children.retain(|&sibling| sibling != child && self.is_served_before(sibling, child));
        }
        // The value is never negative, so its bits sort in the same order.
        children.sort_by_cached_key(|&queue| self.used_capacity(queue).to_bits());
        children
    }

    /// Priority decides between queues that are both under or both over their guarantee. Otherwise usage decides.
    fn is_served_before(&self, first: QueueId, second: QueueId) -> bool {
        let priority = |queue: QueueId| self.scenario.cluster.queues[queue].priority;
        let first_usage = self.used_capacity(first);
        let second_usage = self.used_capacity(second);
        if priority(first) != priority(second) && (first_usage < 1.0) == (second_usage < 1.0) {
            priority(first) > priority(second)
        } else {
            first_usage < second_usage
        }
    }

    fn used_capacity(&self, queue: QueueId) -> f64 {
        used_capacity(self.scenario, queue, self.request.partition, self.used(queue))
    }
}
