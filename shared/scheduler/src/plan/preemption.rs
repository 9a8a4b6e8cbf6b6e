//! Estimates what preemption takes from each application.
//!
//! Each parent's memory is divided among its children by their shares, up to what they ask for. From that, the
//! scheduler tells how much each leaf claims and keeps. A leaf loses what it does not keep, as far as others claim it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use yarn_model::{AppId, Case, Cluster, MEMORY, Order, Policy, QueueId, ROOT, Resources, Wait};

use crate::assumptions::Assumptions;
use crate::changes::free_containers;
use crate::container_request::ContainerRequest;
use crate::interface::Scenario;
use crate::registry::{rules_of, scheduler_of};
use crate::usage;

/// What one application loses in one partition.
pub struct Preempted {
    pub app: AppId,
    pub queue: QueueId,
    pub partition: String,
    pub containers: u64,
    /// The average size of its containers.
    pub size: Resources,
}

pub fn is_confirmed(cluster: &Cluster) -> bool {
    !scheduler_of(cluster.scheduler).preemption_needs_timeout() || cluster.settings.file_read
}

/// Takes the containers off the cluster, and returns them.
pub fn preempt(cluster: &mut Cluster) -> Vec<Preempted> {
    if !cluster.settings.preemption {
        return Vec::new();
    }
    let assumptions = Assumptions::all(cluster.calculator(), Case::Likely);
    let scenario = Scenario::new(scheduler_of(cluster.scheduler), cluster, assumptions);
    let partitions = cluster.queues[ROOT].shares.keys();
    let taken: Vec<_> =
        partitions.flat_map(|partition| Partition { scenario: &scenario, name: partition }.victims()).collect();
    for victim in &taken {
        let Some(app) = cluster.apps.iter_mut().find(|app| app.id == victim.app) else { continue };
        let lost = victim.size.times(victim.containers);
        app.used = (app.used - lost).non_negative();
        let user = app.user.clone();
        let request = ContainerRequest::new(victim.queue, &user, &victim.partition, victim.size);
        usage::add_usage(cluster, &request, Resources::NONE - lost);
        free_containers(&mut cluster.node_groups, &victim.partition, victim.size, victim.containers);
    }
    taken
}

struct Partition<'a> {
    scenario: &'a Scenario<'a>,
    name: &'a str,
}

/// What one child brings to the division of its parent's memory.
#[derive(Clone, Copy)]
struct Claim {
    share: i64,
    demand: i64,
}

impl Partition<'_> {
    fn used_mb(&self, queue: QueueId) -> i64 {
        self.scenario.used(queue, self.name)[MEMORY]
    }

    /// Returns the memory that each queue uses or asks for, within its maximum and its user limits.
    fn demands(&self) -> Vec<i64> {
        let cluster = self.scenario.cluster;
        let rules = rules_of(cluster.scheduler);
        let mut asked = BTreeMap::<(QueueId, &str), i64>::new();
        for app in cluster.apps.iter().filter(|app| app.wait.is_none() || app.wait == Some(Wait::Room)) {
            *asked.entry((app.queue, &app.user)).or_default() += app.asked_in(self.name)[MEMORY];
        }
        let mut demands = vec![0; cluster.queues.len()];
        for ((leaf, user), asked_mb) in asked.into_iter().filter(|(_, asked_mb)| *asked_mb > 0) {
            let limit = rules.leaf_limits(self.scenario, leaf, self.name).user.map_or(i64::MAX, |limit| limit[MEMORY]);
            let used = cluster.queues[leaf].user(user).map_or(0, |user| user.used(self.name)[MEMORY]);
            demands[leaf] += asked_mb.min((limit - used).max(0));
        }
        for (id, queue) in cluster.queues.iter().enumerate().rev() {
            if queue.is_leaf {
                let maximum = self.scenario.maximum(id, self.name)[MEMORY];
                let kept = if queue.preemptable { 0 } else { self.used_mb(id) };
                demands[id] = (demands[id] + self.used_mb(id)).min(maximum).max(kept);
            }
            if let Some(parent) = queue.parent {
                demands[parent] = (demands[parent] + demands[id]).min(self.scenario.maximum(parent, self.name)[MEMORY]);
            }
        }
        demands
    }

    /// Returns the memory that each queue should have.
    fn ideal_shares(&self, demands: &[i64]) -> Vec<i64> {
        let cluster = self.scenario.cluster;
        let claim = |&child: &QueueId| Claim {
            share: self.scenario.scheduler.queue_usage(self.scenario, child, self.name).guarantee[MEMORY],
            demand: demands[child],
        };
        let mut ideal = vec![0; cluster.queues.len()];
        ideal[ROOT] = self.scenario.total(self.name)[MEMORY];
        for (id, queue) in cluster.queues.iter().enumerate() {
            let claims: Vec<_> = queue.children.iter().map(claim).collect();
            for (&child, part) in queue.children.iter().zip(divide(ideal[id], &claims)) {
                ideal[child] = part;
            }
        }
        ideal
    }

    fn victims(&self) -> Vec<Preempted> {
        let cluster = self.scenario.cluster;
        let demands = self.demands();
        let ideal = self.ideal_shares(&demands);
        let rules = rules_of(cluster.scheduler);
        let of_leaf = |leaf: QueueId| (leaf, rules.preemption_bounds(self.scenario, leaf, self.name, ideal[leaf]));
        let bounds: BTreeMap<_, _> =
            cluster.leaves().filter(|&leaf| demands[leaf] > 0 || self.used_mb(leaf) > 0).map(of_leaf).collect();
        let busy_leaves = || bounds.keys().copied();
        let may_preempt = |&leaf: &QueueId| cluster.queues[leaf].fair.preempts != Some(false);
        let missing = |leaf: QueueId| (bounds[&leaf].claimed_mb.min(demands[leaf]) - self.used_mb(leaf)).max(0);
        let Some(neediest) = busy_leaves().filter(may_preempt).max_by_key(|&leaf| missing(leaf)) else {
            return Vec::new();
        };
        let needed: i64 = busy_leaves().filter(may_preempt).map(missing).sum();

        let excess = |leaf: QueueId| match self.used_mb(leaf) - bounds[&leaf].kept_mb {
            excess if excess <= 0 || !cluster.queues[leaf].preemptable => 0,
            excess => excess.min(self.scenario.scheduler.preemptable_mb(self.scenario, leaf, neediest, self.name)),
        };
        let excesses: Vec<_> =
            busy_leaves().map(|leaf| (leaf, excess(leaf))).filter(|(_, excess)| *excess > 0).collect();
        let available: i64 = excesses.iter().map(|(_, excess)| excess).sum();
        let part = (needed as f64 / available.max(1) as f64).min(1.0);
        excesses.into_iter().flat_map(|(leaf, excess)| self.take_from(leaf, (excess as f64 * part) as i64)).collect()
    }

    /// Takes whole workers, from the applications that the queue serves last. AMs are spared.
    fn take_from(&self, leaf: QueueId, mut memory_mb: i64) -> Vec<Preempted> {
        let cluster = self.scenario.cluster;
        let mut apps: Vec<_> = cluster.apps.iter().rev().filter(|app| app.queue == leaf && app.workers() > 0).collect();
        match cluster.queues[leaf].policy {
            Policy::Fifo => apps.order_by_key(|app| app.priority),
            Policy::Fair | Policy::Drf => apps.order_by_key(|app| Reverse(app.used[MEMORY])),
        }
        let mut taken = Vec::new();
        for app in apps {
            let am = app.am.unwrap_or(app.used.map(|value| value / app.containers as i64));
            let size = (app.used - am).map(|value| value / app.workers() as i64);
            if memory_mb <= 0 || size[MEMORY] <= 0 {
                continue;
            }
            let here = (app.used_in(self.name)[MEMORY] / size[MEMORY]) as u64;
            let containers = (memory_mb as u64).div_ceil(size[MEMORY] as u64).min(app.workers()).min(here);
            memory_mb -= size.times(containers)[MEMORY];
            if containers > 0 {
                taken.push(Preempted { app: app.id, queue: leaf, partition: self.name.to_owned(), containers, size });
            }
        }
        taken
    }
}

/// Divides `whole` in proportion to the shares. What a claim does not need goes to the others, and claims without a
/// share get only what is left.
fn divide(whole: i64, claims: &[Claim]) -> Vec<i64> {
    let mut order: Vec<_> = (0..claims.len()).collect();
    let need = |claim: Claim| (claim.share <= 0, claim.demand as f64 / claim.share.max(1) as f64);
    order.order_by(|&one, &other| {
        need(claims[one]).partial_cmp(&need(claims[other])).unwrap_or(std::cmp::Ordering::Equal)
    });

    let mut parts = vec![0; claims.len()];
    let mut remaining = whole;
    let mut shares: i64 = claims.iter().map(|claim| claim.share.max(0)).sum();
    for (served, &position) in order.iter().enumerate() {
        let claim = claims[position];
        let fraction =
            if shares > 0 { claim.share as f64 / shares as f64 } else { 1.0 / (claims.len() - served) as f64 };
        parts[position] = claim.demand.min((remaining as f64 * fraction) as i64);
        remaining -= parts[position];
        shares -= claim.share.max(0);
    }
    parts
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn each_claim_gets_its_share_or_its_demand_and_nothing_is_left_while_one_wants_more(
            pairs in prop::collection::vec((0..1000_i64, 0..3000_i64), 1..8),
            spare in 0..2000_i64,
        ) {
            let claims: Vec<_> = pairs.iter().map(|&(share, demand)| Claim { share, demand }).collect();
            let whole = spare + claims.iter().map(|claim| claim.share).sum::<i64>();
            let parts = divide(whole, &claims);
            for (claim, &part) in claims.iter().zip(&parts) {
                prop_assert!(part <= claim.demand && part + 1 >= claim.share.min(claim.demand));
            }
            let wanted = whole.min(claims.iter().map(|claim| claim.demand).sum());
            prop_assert!((wanted - claims.len() as i64..=wanted).contains(&parts.iter().sum()));
        }
    }
}
