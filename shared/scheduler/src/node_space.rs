//! The results of packing containers of one size onto the nodes of a partition.

use std::collections::BTreeMap;

use yarn_model::format::counted;
use yarn_model::{Case, is_same_partition};

use super::limit::{Details, ExplainContext, Figures};
use super::search::first_true;

/// How many containers fit, in total and per node.
#[derive(Default)]
pub struct NodeSpace {
    pub containers: u64,
    /// The nodes, by how many containers fit on each.
    pub by_containers: BTreeMap<u64, NodeCount>,
}

#[derive(Clone, Copy, Default)]
pub struct NodeCount {
    pub nodes: u64,
    /// How many of them the scheduler reserves once no more containers fit.
    pub reservable: u64,
}

/// What a job has after some rounds of heartbeats.
struct Assignments {
    allocated: u64,
    reserved: u64,
}

impl Assignments {
    fn total(&self) -> u64 {
        self.allocated.saturating_add(self.reserved)
    }
}

impl NodeSpace {
    /// Returns how many of a job's first `assignments` are reservations and not containers, if it keeps asking.
    ///
    /// In each round of heartbeats every node gets one container, or is reserved if it is full. Only the order within
    /// the last round is random.
    pub fn reservations_among_first(&self, assignments: u64, case: Case) -> u64 {
        let max_rounds = self.by_containers.keys().next_back().unwrap_or(&0) + 1;
        let Some(last_round) = first_true(1, max_rounds, |rounds| self.after(rounds).total() > assignments) else {
            return 0;
        };
        let before = self.after(last_round - 1);
        let after = self.after(last_round);
        let remaining = assignments - before.total();
        let new_reservations = after.reserved - before.reserved;
        if case == Case::Worst {
            return before.reserved + new_reservations.min(remaining);
        }
        let expected = remaining as f64 * new_reservations as f64 / (after.total() - before.total()) as f64;
        before.reserved + expected.round() as u64
    }

    fn after(&self, rounds: u64) -> Assignments {
        let mut result = Assignments { allocated: 0, reserved: 0 };
        for (&containers, count) in &self.by_containers {
            result.allocated = result.allocated.saturating_add(containers.min(rounds).saturating_mul(count.nodes));
            if containers < rounds {
                result.reserved += count.reservable;
            }
        }
        result
    }
}

/// Totals over the nodes, from which the `nodes.*` limits tell why no more containers fit.
#[derive(Debug, PartialEq)]
pub struct NodeTotals {
    /// How many containers fit.
    pub containers: u64,
    /// How many would fit if all free resources were on one node.
    pub containers_if_combined: u64,
    /// How many more would fit on the nodes that are reserved.
    pub containers_on_reserved_nodes: u64,
    /// Whether one container would fit on some node if that node were empty.
    pub fits_an_empty_node: bool,
    /// The resource that runs out first. The next three fields are amounts of it.
    pub resource: usize,
    pub needed: i64,
    pub free: i64,
    pub largest_node: i64,
    pub usable_nodes: u64,
    pub nodes_with_space: u64,
    pub reserved_nodes: u64,
}

impl Details for NodeTotals {
    fn explain(&self, context: &ExplainContext) -> String {
        let amount = |value| context.amount(self.resource, value);
        let mut text = if self.usable_nodes == 0 {
            "there is no usable node".to_owned()
        } else if self.fits_an_empty_node {
            let nodes = counted(self.usable_nodes, "node");
            format!("{} free; the container fits on {} of {nodes}", amount(self.free), self.nodes_with_space)
        } else if self.needed > self.largest_node {
            format!("needs {}; the largest node has {}", amount(self.needed), amount(self.largest_node))
        } else {
            "no single node has all the resources that the container needs".to_owned()
        };
        if self.reserved_nodes > 0 {
            text += &describe_nodes(self.reserved_nodes, "reserved");
        }
        for (state, count) in unusable_nodes_by_state(context) {
            text += &describe_nodes(count, &state);
        }
        text
    }

    fn figures(&self) -> Figures {
        Figures { resource: Some(self.resource), needed: Some(self.needed), used: None, limit: Some(self.free) }
    }
}

fn describe_nodes(count: u64, state: &str) -> String {
    let verb = if count == 1 { "is" } else { "are" };
    format!("; {} {verb} {state}", counted(count, "node"))
}

fn unusable_nodes_by_state(context: &ExplainContext) -> BTreeMap<String, u64> {
    let mut counts = BTreeMap::new();
    for &index in &context.snapshot.unusable {
        let node = &context.snapshot.nodes[index];
        if is_same_partition(&node.partition, &context.limit.partition) {
            *counts.entry(node.state.as_str().to_lowercase()).or_default() += 1;
        }
    }
    counts
}
