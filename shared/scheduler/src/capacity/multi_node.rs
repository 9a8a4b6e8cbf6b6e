//! The Capacity Scheduler's rule for `nodes.reserved` under multi-node placement.
//!
//! Before Hadoop 3.4 the scheduler may propose a reserved node for a container, reject its own proposal, and propose
//! it again. Every request that is served after that one then gets nothing, although other nodes are free.

use yarn_model::{App, Case, Cluster};

use crate::assumptions::Unknown;
use crate::container_request::{ContainerRequest, MAX_MODELLED_REQUESTS};
use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::Limit;
use crate::limits::common::Message;
use crate::limits::nodes_reserved as shared;
use crate::node_space::NodeSpace;

pub const DEFINITION: LimitDefinition = LimitDefinition { rule: Rule::Containers(add_limit), ..shared::DEFINITION };

fn add_limit(scenario: &Scenario, request: &ContainerRequest, _: &NodeSpace, limits: &mut Vec<Limit>) {
    let cluster = scenario.cluster;
    if !is_stalled(cluster, scenario.assumptions.case(Unknown::MultiNodeStall)) {
        return;
    }
    if cluster.reservations.iter().any(|reservation| reservation.partition == request.partition) {
        let message = "with multi-node placement, a reserved node can stop all allocation in this release";
        limits.push(Limit::new(DEFINITION.id, Message(message.to_owned())).in_partition(request.partition));
    }
}

fn is_stalled(cluster: &Cluster, case: Case) -> bool {
    let settings = &cluster.configuration.settings;
    let is_enabled = &settings.places_on_many_nodes;
    cluster.rules.reservation_stalls_many_nodes
        && match case {
            Case::Worst => is_enabled.is_on() || (is_enabled.is_unknown() && settings.looks_stalled),
            Case::Likely => is_enabled.is_on() && settings.looks_stalled,
            Case::Best => false,
        }
}

/// Returns whether a request stays open beside a reservation although nothing that the model knows blocks it. That is
/// the only sign of multi-node placement that the REST API gives.
pub fn looks_stalled(scenario: &Scenario) -> bool {
    let cluster = scenario.cluster;
    if !cluster.rules.reservation_stalls_many_nodes || cluster.reservations.is_empty() {
        return false;
    }
    let is_visible = |app: &App| app.is_activated() && !app.has_hidden_sizes();
    let asking = cluster.apps.iter().enumerate().filter(|(_, app)| is_visible(app));
    let requests = asking.flat_map(|(index, app)| {
        let any_node = app.asks.iter().filter(|ask| ask.places.is_empty());
        any_node.map(move |ask| ContainerRequest::of(index, app, ask))
    });
    let mut sample = requests.take(MAX_MODELLED_REQUESTS);
    sample.any(|request| !scenario.container_limits(&request, None).iter().any(Limit::blocks))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use yarn_model::{NO_LABEL, Reservation, Setting};

    use crate::predict::predict;
    use crate::test_cluster::{TestCluster, gib, job};

    #[test]
    fn only_a_reservation_under_multi_node_placement_can_stop_everything() {
        for (is_enabled, reserved_nodes, low) in [(true, 1, 0), (true, 0, 4), (false, 1, 4)] {
            let mut test = TestCluster::capacity();
            test.cluster.rules.reservation_stalls_many_nodes = true;
            Arc::make_mut(&mut test.cluster.configuration).settings.places_on_many_nodes = Setting::changed(is_enabled);
            if reserved_nodes > 0 {
                test.cluster.reserve(Reservation { partition: NO_LABEL.into(), size: gib(9), nodes: reserved_nodes });
            }
            assert_eq!(predict(&test.cluster, &job(1)).workers.low, low);
        }
    }
}
