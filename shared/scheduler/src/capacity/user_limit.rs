//! `user.limit`: how much of a leaf queue one user may use.
//!
//! The limit is checked before a container is added, so the last container may exceed it. The limit itself changes with
//! every allocation.

use yarn_model::format::{counted, decimal};
use yarn_model::{NO_LABEL, Queue, QueueUser, Resources};

use crate::container_request::ContainerRequest;
use crate::interface::{Counts, LimitDefinition, Rule, Scenario};
use crate::limit::{Details, ExplainContext, Figures, Limit, LimitId};
use crate::node_space::NodeSpace;
use crate::search::count_allocations;

impl LimitId {
    pub const USER_LIMIT: Self = Self("user.limit");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::USER_LIMIT,
    rule: Rule::Containers(add_limit),
    title: |_, user| format!("{user}'s user limit"),
    per_user: true,
    counts: Counts::UsedResources,
    meaning: "One user may use the queue's guarantee times user-limit-factor, and less while other users have \
        pending requests. The limit is checked before each container is added, so the last container may \
        exceed it.",
    user_can: "Ask for fewer or smaller containers, use a larger queue, or end another of your applications in \
        this queue.",
    admin_can: "Raise the queue's user-limit-factor, or minimum-user-limit-percent if several users share the \
        queue.",
};

fn add_limit(scenario: &Scenario, request: &ContainerRequest, _: &NodeSpace, limits: &mut Vec<Limit>) {
    let after = |containers| UserState::of_requester(scenario, request, request.added_usage(containers));
    let allows = count_allocations(request.wanted, |containers| after(containers).is_within_limit());
    let details = after(allows).details(after(0).used());
    let path = &scenario.cluster.queues[request.queue].path;
    limits.push(Limit::new(DEFINITION.id, details).in_queue(path).in_partition(request.partition).allowing(allows));
}

/// One user of the request's queue, after the request has added `added` to the queue's usage.
pub struct UserState<'a> {
    pub scenario: &'a Scenario<'a>,
    pub request: &'a ContainerRequest<'a>,
    pub added: Resources,
    pub user: &'a str,
    /// The container size that `user` is asking for.
    pub size: Resources,
}

struct ComputedLimit {
    amount: Resources,
    /// Whether the limit comes from dividing the queue among its active users.
    is_divided: bool,
}

impl<'a> UserState<'a> {
    /// Returns the state of the user who makes the request.
    pub fn of_requester(scenario: &'a Scenario<'a>, request: &'a ContainerRequest<'a>, added: Resources) -> Self {
        Self { scenario, request, added, user: request.user, size: request.size }
    }

    pub fn is_within_limit(&self) -> bool {
        self.scenario.compare(self.used(), self.limit().amount).is_le()
    }

    /// Returns by how much the user exceeds the limit in each resource, or nothing if they are within it.
    pub fn excess(&self) -> Resources {
        if self.is_within_limit() { Resources::NONE } else { self.used() - self.limit().amount }
    }

    /// Returns whether the user limit forbids releasing a reservation in exchange for a container. In a labelled
    /// partition, Hadoop compares the user's usage of the default partition with the limit for the label.
    pub fn forbids_unreserving(&self) -> bool {
        if self.request.partition == NO_LABEL || self.is_within_limit() {
            return false;
        }
        let unlabelled = self.queue().user(self.user).map_or(Resources::NONE, |user| user.used(NO_LABEL));
        self.scenario.compare(unlabelled, self.limit().amount).is_gt()
    }

    fn queue(&self) -> &Queue {
        &self.scenario.cluster.queues[self.request.queue]
    }

    fn used(&self) -> Resources {
        self.used_by(self.user)
    }

    fn used_by(&self, name: &str) -> Resources {
        let used = self.queue().user(name).map_or(Resources::NONE, |user| user.used(self.request.partition));
        if name == self.request.user { used + self.added } else { used }
    }

    /// Returns the queue's users except the one who makes the request.
    fn other_users(&self) -> impl Iterator<Item = &QueueUser> {
        self.queue().users.iter().filter(|user| user.name != self.request.user)
    }

    fn other_active_users(&self) -> impl Iterator<Item = &QueueUser> {
        self.other_users().filter(|user| user.asking)
    }

    /// Returns what Hadoop counts as the queue's usage here. Newer releases add up each user's dominant share, so a
    /// queue whose users have different dominant resources looks fuller than it is.
    fn consumed(&self) -> Resources {
        let calculator = &self.scenario.calculator;
        let partition = self.request.partition;
        if !self.scenario.cluster.rules.user_limit_by_usage {
            return self.scenario.used(self.request.queue, partition) + self.added;
        }
        let total = self.scenario.total(partition);
        let usages = self.other_users().map(|user| user.used(partition)).chain([self.used_by(self.request.user)]);
        calculator.scale_up(total, usages.map(|used| calculator.dominant(used, total).share as f32).sum())
    }

    fn limit(&self) -> ComputedLimit {
        let scenario = self.scenario;
        let calculator = &scenario.calculator;
        let partition = self.request.partition;
        let total = scenario.total(partition);
        let step = if scenario.cluster.rules.user_limit_by_usage { calculator.minimum_allocation } else { self.size };

        let guarantee = calculator.max(scenario.guarantee(self.request.queue, partition), step, total);
        let consumed = self.consumed();
        let current_capacity =
            if calculator.compare(consumed, guarantee, total).is_lt() { guarantee } else { consumed + step };

        let percent = f64::from(self.queue().user_limit_percent);
        let minimum_share = current_capacity.scale(percent).map(|value| (value + 99) / 100);
        let share = calculator.max(self.even_share(current_capacity, step), minimum_share, total);
        let maximum = match self.factor() {
            Some(factor) => guarantee.scale(f64::from(factor)),
            None if self.request.is_borrowing => total,
            None => calculator.round_down(scenario.maximum(self.request.queue, partition)),
        };
        let is_divided = calculator.compare(share, maximum, total).is_lt();
        let unweighted = calculator.round_up(if is_divided { share } else { maximum });
        ComputedLimit { amount: calculator.scale_down(unweighted, self.queue().user_weight(self.user)), is_divided }
    }

    /// Returns an active user's equal part. Newer releases divide what the active users use by their weights, and
    /// older ones divide the queue's current capacity by their number.
    fn even_share(&self, current_capacity: Resources, step: Resources) -> Resources {
        let divide = |amount: Resources, by: f32| {
            amount.map(|value| if by > 0.0 { (value as f32 / by).ceil() as i64 } else { 0 })
        };
        if !self.scenario.cluster.rules.user_limit_by_usage {
            return divide(current_capacity, self.other_active_users().count() as f32 + 1.0);
        }
        let used_by_others: Resources = self.other_active_users().map(|user| user.used(self.request.partition)).sum();
        let weight_of_others: f32 = self.other_active_users().map(|user| user.weight).sum();
        let requester = self.request.user;
        divide(used_by_others + self.used_by(requester) + step, weight_of_others + self.queue().user_weight(requester))
    }

    /// Returns `user-limit-factor`, if it applies.
    fn factor(&self) -> Option<f32> {
        let has_no_guarantee = self.scenario.guarantee(self.request.queue, self.request.partition).is_none();
        if self.request.is_borrowing || (has_no_guarantee && self.scenario.cluster.rules.uncaps_empty_guarantee) {
            return None;
        }
        self.queue().user_limit_factor
    }

    /// Describes the limit in this state, for a user who used `initially_used` before the first container.
    fn details(&self, initially_used: Resources) -> UserLimit {
        let scenario = self.scenario;
        let dominant = |amount| scenario.calculator.dominant(amount, scenario.cluster_total);
        let ComputedLimit { amount: limit, is_divided } = self.limit();

        // The usage and the limit may have different dominant resources. Both are stated in that of the usage.
        let resource = dominant(self.used()).resource;
        let of_limit = dominant(limit);
        let stated_limit = if of_limit.resource == resource {
            limit[resource]
        } else {
            (of_limit.share * scenario.cluster_total[resource] as f64) as i64
        };

        let source = if is_divided {
            LimitSource::ActiveUsers {
                users: self.other_active_users().count() + 1,
                percent: self.queue().user_limit_percent,
            }
        } else if let Some(factor) = self.factor() {
            let differs_only_by_rounding =
                stated_limit - limit[resource] < scenario.calculator.minimum_allocation[resource];
            let resource = if differs_only_by_rounding { resource } else { of_limit.resource };
            let guarantee = scenario.guarantee(self.request.queue, self.request.partition)[resource];
            LimitSource::Factor { resource, guarantee, factor, weight: self.queue().user_weight(self.user) }
        } else {
            LimitSource::QueueMaximum
        };
        UserLimit { resource, used: initially_used[resource], needed: self.size[resource], limit: stated_limit, source }
    }
}

/// The details of the user limit. Amounts are of `resource`.
#[derive(Debug, PartialEq)]
struct UserLimit {
    resource: usize,
    /// What the user uses before the first container, including the new job's AM.
    used: i64,
    needed: i64,
    limit: i64,
    source: LimitSource,
}

#[derive(Debug, PartialEq)]
enum LimitSource {
    /// `resource` is the dominant resource of the guarantee, which may differ from the user's.
    Factor { resource: usize, guarantee: i64, factor: f32, weight: f32 },
    /// The queue is divided among the users who have pending requests.
    ActiveUsers { users: usize, percent: f32 },
    /// No factor applies, so only the queue's maximum or the partition limits the user.
    QueueMaximum,
}

impl Details for UserLimit {
    fn explain(&self, context: &ExplainContext) -> String {
        let source = match self.source {
            LimitSource::Factor { resource, guarantee, factor, weight } => {
                let mut text =
                    format!("guarantee {} x factor {}", context.amount(resource, guarantee), decimal(factor.into()));
                if weight != 1.0 {
                    text += &format!(" x weight {}", decimal(weight.into()));
                }
                if resource == self.resource { text } else { format!("the same share of the cluster as {text}") }
            }
            LimitSource::ActiveUsers { users, percent } => {
                format!("shared by {}, at least {}% each", counted(users, "active user"), decimal(percent.into()))
            }
            LimitSource::QueueMaximum => "the queue's maximum".to_owned(),
        };
        let amount = |value| context.amount(self.resource, value);
        format!("using {}; the user limit is {} ({source})", amount(self.used), amount(self.limit))
    }

    fn figures(&self) -> Figures {
        Figures {
            resource: Some(self.resource),
            needed: Some(self.needed),
            used: Some(self.used),
            limit: Some(self.limit),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn the_last_container_exceeds_the_limit() {
        let test = TestCluster::capacity();
        let limit = test.limit(&job(1), DEFINITION.id);
        // The AM and three workers use 7 GiB, which is within the limit, so a fourth worker is allocated.
        assert_eq!(limit.allows, 4);
        assert_eq!(test.explain(&limit), "using 1 GiB; the user limit is 8 GiB (guarantee 8 GiB x factor 1)");
    }
}
