//! Allocates containers to the requests that are already pending, as the scheduler will before it serves a new job.

use std::borrow::Cow;
use std::collections::BTreeSet;

use yarn_model::{App, Case, Cluster, NodeGroup, Reservation, Resources, Wait, is_same_partition};

use super::assumptions::{Assumptions, Unknown};
use super::calculator::ResourceCalculator;
use super::container_request::{ContainerRequest, MAX_MODELLED_REQUESTS};
use super::interface::Scenario;
use super::limit::Limit;
use super::node_space::NodeSpace;
use super::packing::Packing;
use super::registry::scheduler_of;
use super::scenarios::Scenarios;
use super::usage;

/// The cluster after its pending requests are served.
///
/// In the likely case the visible requests are served first. In the worst case so are those of hidden applications,
/// and requests that do not fit reserve more nodes. In the best case none is served first.
pub struct PendingRequests {
    worst: Option<Scenarios<'static>>,
    likely: Option<Scenarios<'static>>,
}

impl PendingRequests {
    /// `goes_first` selects, by index, the applications that are served before the one being predicted.
    pub fn new(cluster: &Cluster, goes_first: impl Fn(usize) -> bool) -> Self {
        let after = |case| serve_all(cluster, &goes_first, case).map(|served| Scenarios::new(Cow::Owned(served)));
        Self { worst: after(Case::Worst), likely: after(Case::Likely) }
    }

    /// Returns `None` if no pending request gets anything in this case.
    pub fn served(&self, case: Case) -> Option<&Scenarios<'static>> {
        match case {
            Case::Worst => self.worst.as_ref(),
            Case::Likely => self.likely.as_ref(),
            Case::Best => None,
        }
    }
}

/// What one request gets.
struct Assignment {
    allocated: u64,
    reserved: u64,
    /// Whether the request is for an AM that is not yet counted in its queue's AM usage.
    adds_am_usage: bool,
}

/// Gives each request what its limits allow, in order of submission. Returns `None` if that changes nothing.
pub fn serve_all(cluster: &Cluster, goes_first: &dyn Fn(usize) -> bool, case: Case) -> Option<Cluster> {
    // A request that is still pending is more likely to be blocked by a reservation than to have a free node.
    let assumptions = Assumptions::only(cluster.calculator(), Unknown::ReservedNodes, Case::Worst);
    let mut initial = Scenario::new(scheduler_of(cluster.scheduler), cluster, assumptions);
    initial.is_approximate = cluster.apps.iter().filter(|app| !app.asks.is_empty()).count() > MAX_MODELLED_REQUESTS;
    let is_worst = case == Case::Worst;

    let mut changed: Option<Cluster> = None;
    let mut sizes_without_space = BTreeSet::new();
    for (index, app) in cluster.apps.iter().enumerate() {
        if !goes_first(index) || !app.is_activated() || (app.has_hidden_sizes() && !is_worst) {
            continue;
        }
        for (ask_index, ask) in app.asks.iter().enumerate() {
            let is_node_restricted = !ask.places.is_empty() || !app.blacklist.is_empty();
            if is_node_restricted && !is_worst {
                continue;
            }
            let scenario = initial.with_load(changed.as_ref().unwrap_or(cluster));
            let request = ContainerRequest::of(index, app, ask);
            let Some(assignment) = assign(&scenario, app, &request, is_worst, &mut sizes_without_space) else {
                continue;
            };
            let changed = changed.get_or_insert_with(|| cluster.clone());
            record(changed, &initial.calculator, &request, &assignment);

            let changed_app = &mut changed.apps[index];
            changed_app.asks[ask_index].count -= assignment.allocated;
            changed_app.used += ask.size.times(assignment.allocated);
            changed_app.reserved += ask.size.times(assignment.reserved);
            if assignment.allocated > 0 {
                changed_app.wait = None;
            }
        }
    }
    let mut changed = changed?;
    for app in &mut changed.apps {
        app.asks.retain(|ask| ask.count > 0);
    }
    Some(changed)
}

/// Returns what the request gets, if anything. Free space only shrinks, so a partition and size for which the nodes
/// have no space is added to `sizes_without_space` and not packed again.
fn assign<'a>(
    scenario: &Scenario,
    app: &App,
    request: &ContainerRequest<'a>,
    may_reserve: bool,
    sizes_without_space: &mut BTreeSet<(&'a str, Resources)>,
) -> Option<Assignment> {
    if sizes_without_space.contains(&(request.partition, request.size)) {
        return None;
    }
    // Most pending requests are blocked by their queue, which is much faster to check than the nodes.
    let one_container = ContainerRequest { wanted: 0, ..*request };
    if scenario.queue_limits(&one_container, &NodeSpace::default()).iter().any(Limit::blocks) {
        return None;
    }

    let packing = Packing::new(scenario, request.partition, request.size);
    let space = packing.space();
    let fitting = space.containers.min(request.wanted);
    let reserves = may_reserve && scenario.scheduler.counts_reservations_as_used() && fitting < request.wanted;
    let possible = if reserves { fitting + packing.reservable_nodes() } else { fitting };
    if possible == 0 {
        sizes_without_space.insert((request.partition, request.size));
        return None;
    }

    let adds_am_usage = match app.wait {
        None => false,
        Some(Wait::Unexplained) => true,
        Some(_) => !scenario.scheduler.charges_am_at_activation(),
    };
    if adds_am_usage && scenario.am_limits(request).iter().any(Limit::blocks) {
        return None;
    }
    let allowed = scenario.queue_limits(request, &space).iter().map(|limit| limit.allows).fold(possible, u64::min);
    if allowed == 0 {
        return None;
    }
    let allocated = allowed.min(fitting);
    Some(Assignment { allocated, reserved: allowed - allocated, adds_am_usage })
}

/// Adds an assignment to the usage of the queues and the nodes.
fn record(cluster: &mut Cluster, calculator: &ResourceCalculator, request: &ContainerRequest, assignment: &Assignment) {
    usage::add_usage(cluster, request, request.size.times(assignment.allocated + assignment.reserved));
    spread_over_nodes(&mut cluster.node_groups, calculator, request, assignment.allocated);
    if assignment.reserved > 0 {
        let partition = request.partition.to_owned();
        cluster.reserve(Reservation { partition, size: request.size, nodes: assignment.reserved });
    }
    if assignment.adds_am_usage && assignment.allocated > 0 {
        cluster.queues[request.queue].share_mut(request.partition).am_used += request.size;
    }
}

/// Places containers evenly on the nodes that have space, as a series of heartbeats does.
fn spread_over_nodes(
    groups: &mut Vec<NodeGroup>,
    calculator: &ResourceCalculator,
    request: &ContainerRequest,
    containers: u64,
) {
    let has_space = |group: &NodeGroup| {
        is_same_partition(&group.partition, request.partition) && calculator.fits(request.size, group.free)
    };
    let mut remaining = containers;
    while remaining > 0 {
        let nodes_with_space: u64 = groups.iter().filter(|group| has_space(group)).map(|group| group.nodes).sum();
        let Some(even_share) = remaining.checked_div(nodes_with_space) else { return };
        for index in 0..groups.len() {
            let group = &mut groups[index];
            if remaining == 0 || !has_space(group) {
                continue;
            }
            let per_node = even_share.max(1).min(calculator.how_many(request.size, group.free));
            let used_nodes = group.nodes.min(remaining / per_node);
            let unused = NodeGroup { nodes: group.nodes - used_nodes, ..group.clone() };
            group.nodes = used_nodes;
            group.free = group.free - request.size.times(per_node);
            remaining -= used_nodes * per_node;
            if unused.nodes > 0 {
                groups.push(unused);
            }
        }
    }
}
