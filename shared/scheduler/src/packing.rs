//! Packs containers of one size onto the nodes of a partition.

use std::collections::BTreeMap;

use yarn_model::{Case, NodeGroup, Order, Resources, is_same_partition};

use super::assumptions::Unknown;
use super::interface::Scenario;
use super::node_space::{NodeCount, NodeSpace, NodeTotals};

pub struct Packing<'a> {
    scenario: &'a Scenario<'a>,
    size: Resources,
    groups: Vec<Group<'a>>,
    /// The free resources of the node on which the AM was placed.
    free_on_am_node: Resources,
}

/// Equal nodes. This holds references to stay small: a large cluster has a thousand groups, and each check reads all.
#[derive(Clone, Copy)]
struct Group<'a> {
    total: &'a Resources,
    /// `None` for the node on which the AM was placed.
    free: Option<&'a Resources>,
    containers_per_node: u64,
    unreserved_nodes: u64,
    reserved_nodes: u64,
}

impl Group<'_> {
    fn nodes(&self) -> u64 {
        self.unreserved_nodes + self.reserved_nodes
    }
}

/// The nodes on which the AM would take the space of equally many workers.
struct AmCandidates {
    nodes: u64,
    first_group: usize,
}

impl<'a> Packing<'a> {
    pub fn new(scenario: &'a Scenario<'a>, partition: &str, size: Resources) -> Self {
        Self::on_nodes(scenario, partition, size, None)
    }

    /// Packs onto `allowed_nodes` only, if given. The reserved nodes are among those only in the worst case.
    pub fn on_nodes(
        scenario: &'a Scenario<'a>,
        partition: &str,
        size: Resources,
        allowed_nodes: Option<&'a [NodeGroup]>,
    ) -> Self {
        let node_groups = allowed_nodes.unwrap_or(&scenario.cluster.node_groups);
        let mut groups = Vec::with_capacity(node_groups.len() + 1);
        for group in node_groups.iter().filter(|group| is_same_partition(&group.partition, partition)) {
            groups.push(Group {
                total: &group.total,
                free: Some(&group.free),
                containers_per_node: scenario.calculator.how_many(size, group.free),
                unreserved_nodes: group.nodes,
                reserved_nodes: 0,
            });
        }
        let reservations = &scenario.cluster.reservations;
        if !reservations.is_empty() {
            groups.order_by_key(|group| group.containers_per_node);
        }
        let mut packing = Self { scenario, size, groups, free_on_am_node: Resources::NONE };
        if allowed_nodes.is_none() || scenario.assumptions.case(Unknown::ReservedNodes) == Case::Worst {
            for reservation in reservations.iter().filter(|reservation| reservation.partition == partition) {
                packing.mark_reserved(reservation.size, reservation.nodes);
            }
        }
        packing
    }

    /// Returns how many more nodes a request of this size could reserve.
    pub fn reservable_nodes(&self) -> u64 {
        let reservable = self.groups.iter().filter(|group| self.may_be_reserved(group, self.size));
        reservable.map(|group| group.unreserved_nodes).sum()
    }

    /// Places the AM on one node. Any node with space may send the next heartbeat, so the likely node is one of the
    /// largest class, where nodes are classed by how many workers the AM displaces on them.
    pub fn place_am(&mut self, am: Resources) {
        let calculator = &self.scenario.calculator;
        let free_after_am = |group: &Group| {
            let mut free = *self.free(group);
            for resource in 0..calculator.resource_types {
                free[resource] -= am[resource];
            }
            free
        };
        let mut by_displaced = BTreeMap::new();
        for (index, group) in self.groups.iter().enumerate() {
            if group.unreserved_nodes > 0 && calculator.fits(am, *self.free(group)) {
                let displaced = group.containers_per_node - calculator.how_many(self.size, free_after_am(group));
                let candidates = by_displaced.entry(displaced).or_insert(AmCandidates { nodes: 0, first_group: index });
                candidates.nodes += group.unreserved_nodes;
            }
        }
        let chosen = match self.scenario.assumptions.case(Unknown::AmNode) {
            Case::Worst => by_displaced.values().next_back(),
            Case::Likely => by_displaced.values().max_by_key(|candidates| candidates.nodes),
            Case::Best => by_displaced.values().next(),
        };
        let Some(chosen) = chosen else { return };
        self.free_on_am_node = free_after_am(&self.groups[chosen.first_group]);
        let group = &mut self.groups[chosen.first_group];
        group.unreserved_nodes -= 1;
        let am_node = Group {
            total: group.total,
            free: None,
            containers_per_node: calculator.how_many(self.size, self.free_on_am_node),
            unreserved_nodes: 1,
            reserved_nodes: 0,
        };
        self.groups.push(am_node);
    }

    pub fn space(&self) -> NodeSpace {
        let calculator = &self.scenario.calculator;
        let mut space = NodeSpace { containers: self.containers(), by_containers: BTreeMap::new() };
        // The counts per node only serve to model the job's own reservations, which an approximate scenario ignores.
        if self.scenario.is_approximate {
            return space;
        }
        for group in &self.groups {
            let free = self.free(group);
            let has_minimum_left = |resource: usize| {
                let allocated = self.size[resource].saturating_mul(group.containers_per_node as i64);
                calculator.minimum_allocation[resource] <= free[resource].saturating_sub(allocated)
            };
            let count: &mut NodeCount = space.by_containers.entry(group.containers_per_node).or_default();
            count.nodes += group.unreserved_nodes;
            if calculator.fits(self.size, *group.total) && calculator.resources().all(has_minimum_left) {
                count.reservable += group.unreserved_nodes;
            }
        }
        space
    }

    pub fn totals(&self) -> NodeTotals {
        let calculator = &self.scenario.calculator;
        let mut free = Resources::NONE;
        let mut largest = Resources::NONE;
        for resource in 0..calculator.resource_types {
            let free_in = |group: &Group| self.free(group)[resource].max(0).saturating_mul(group.nodes() as i64);
            free = free.with(resource, self.groups.iter().map(free_in).fold(0, i64::saturating_add));
            largest = largest.with(resource, self.groups.iter().map(|group| group.total[resource]).fold(0, i64::max));
        }
        let usable_nodes = self.groups.iter().map(Group::nodes).sum();
        let fits_an_empty_node = self.groups.iter().any(|group| calculator.fits(self.size, *group.total));
        let nodes_are_too_small = usable_nodes > 0 && !fits_an_empty_node;
        let resource = calculator.scarcest(self.size, if nodes_are_too_small { largest } else { free });
        let with_space = self.groups.iter().filter(|group| calculator.fits(self.size, *self.free(group)));
        NodeTotals {
            containers: self.containers(),
            containers_if_combined: calculator.how_many(self.size, free),
            containers_on_reserved_nodes: self.containers_on(|group| group.reserved_nodes),
            fits_an_empty_node,
            resource,
            needed: self.size[resource],
            free: free[resource],
            largest_node: largest[resource],
            usable_nodes,
            nodes_with_space: with_space.map(|group| group.unreserved_nodes).sum(),
            reserved_nodes: self.groups.iter().map(|group| group.reserved_nodes).sum(),
        }
    }

    fn containers(&self) -> u64 {
        self.containers_on(|group| group.unreserved_nodes)
    }

    fn containers_on(&self, nodes: impl Fn(&Group) -> u64) -> u64 {
        let per_group = self.groups.iter().map(|group| group.containers_per_node.saturating_mul(nodes(group)));
        per_group.fold(0, u64::saturating_add)
    }

    fn free<'b>(&'b self, group: &Group<'b>) -> &'b Resources {
        group.free.unwrap_or(&self.free_on_am_node)
    }

    /// Returns whether a container of `size` would fit on these nodes if they were empty, but does not fit now.
    fn may_be_reserved(&self, group: &Group, size: Resources) -> bool {
        let calculator = &self.scenario.calculator;
        let free = *self.free(group);
        if calculator.fits(size, free) || !calculator.fits(size, *group.total) {
            return false;
        }
        !self.scenario.scheduler.skips_full_nodes() || calculator.fits(calculator.minimum_allocation, free)
    }

    /// Marks `nodes` nodes as reserved for containers of `size`. The ResourceManager does not say which they are: the
    /// worst case takes those with the most space, the best case those with the least, and the likely case a mix.
    fn mark_reserved(&mut self, size: Resources, nodes: u64) {
        let mut candidates: Vec<_> =
            (0..self.groups.len()).filter(|&index| self.may_be_reserved(&self.groups[index], size)).collect();
        let case = self.scenario.assumptions.case(Unknown::ReservedNodes);
        if case == Case::Worst {
            candidates.reverse();
        }
        let mut to_reserve = nodes;
        let mut candidate_nodes: u64 = candidates.iter().map(|&index| self.groups[index].unreserved_nodes).sum();
        for index in candidates {
            let group = &mut self.groups[index];
            let proportional = to_reserve as f64 * group.unreserved_nodes as f64 / candidate_nodes.max(1) as f64;
            let wanted = if case == Case::Likely { proportional.round() as u64 } else { to_reserve };
            let reserved = wanted.min(group.unreserved_nodes).min(to_reserve);
            candidate_nodes -= group.unreserved_nodes;
            to_reserve -= reserved;
            group.unreserved_nodes -= reserved;
            group.reserved_nodes += reserved;
        }
    }
}
