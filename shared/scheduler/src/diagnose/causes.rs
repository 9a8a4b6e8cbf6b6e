//! Finds the limits that keep one pending request from getting all its containers.

use std::collections::BTreeSet;

use yarn_model::{Calculator, Case};

use super::open_request::OpenRequest;
use super::waiting_am::activation_causes;
use crate::assumptions::{Assumptions, Unknown};
use crate::interface::{Counts, Scenario};
use crate::limit::{Limit, LimitId, PossibleCause};
use crate::limits::common::OwnReservations;
use crate::scenarios::Scenarios;

/// The limits that restrict the request if one unknown does not have its likely value.
struct Alternative {
    unknown: Unknown,
    limits: Vec<Limit>,
}

/// Returns each limit that allows fewer containers than the request asks for, and adds what is uncertain to `unknowns`.
///
/// `unreserved` is the cluster without the application's own reservations, and `actual` is the cluster with them.
pub fn causes_of(
    request: &OpenRequest,
    unreserved: &Scenarios,
    actual: &Scenarios,
    unknowns: &mut BTreeSet<Unknown>,
) -> Vec<PossibleCause> {
    let cluster = unreserved.cluster();
    let likely = Assumptions::all(cluster.calculator(), Case::Likely);
    let limits = restricting_limits(request, &unreserved.under(likely));
    let is_blocked = limits.iter().any(Limit::blocks);
    let mut alternatives = alternatives(request, unreserved);

    let mut causes = Vec::new();
    for limit in limits {
        let agrees = |other: &Limit| other.is_same_as(&limit) && other.blocks() == limit.blocks();
        let mut certain = true;
        for alternative in alternatives.iter().filter(|alternative| !alternative.limits.iter().any(agrees)) {
            certain = false;
            if alternative.unknown != Unknown::ReservedNodes || !cluster.reservations.is_empty() {
                unknowns.insert(alternative.unknown);
            }
        }
        causes.push(PossibleCause { limit, certain });
    }

    let at_activation =
        activation_causes(&unreserved.under(likely), request.app, &request.request, is_blocked, unknowns);
    if at_activation.is_empty() && !is_blocked {
        // The request does wait, so a limit that blocks it in a less likely scenario is the best explanation.
        let limits = restricting_limits(request, &actual.under(likely));
        alternatives.push(Alternative { unknown: Unknown::OwnReservations, limits });
        if let Some(found) = alternatives.into_iter().find(|alternative| alternative.limits.iter().any(Limit::blocks)) {
            let has_hidden_limit = found.limits.iter().any(Limit::is_hidden);
            unknowns.insert(if has_hidden_limit { Unknown::LabelShare } else { found.unknown });
            return found.limits.into_iter().map(PossibleCause::uncertain).collect();
        }
    }
    in_order_of_importance(at_activation, causes)
}

fn restricting_limits(request: &OpenRequest, scenario: &Scenario) -> Vec<Limit> {
    let mut limits = request.limits(scenario);
    limits.retain(|limit| limit.allows < request.request.wanted && limit.details_as::<OwnReservations>().is_none());
    limits
}

fn alternatives(request: &OpenRequest, scenarios: &Scenarios) -> Vec<Alternative> {
    let cluster = scenarios.cluster();
    let alternative = |unknown, calculator, case| {
        let scenario = scenarios.under(Assumptions::all(calculator, case));
        Alternative { unknown, limits: restricting_limits(request, &scenario) }
    };
    let mut alternatives = vec![
        alternative(Unknown::ReservedNodes, cluster.calculator(), Case::Best),
        alternative(Unknown::ReservedNodes, cluster.calculator(), Case::Worst),
    ];
    if cluster.settings.calculator.is_none() {
        alternatives.push(alternative(Unknown::Calculator, Calculator::Dominant, Case::Likely));
    }
    alternatives
}

/// Puts the limits on activation first, unless no node could ever run the container. Raising them would not help then.
fn in_order_of_importance(
    mut at_activation: Vec<PossibleCause>,
    on_containers: Vec<PossibleCause>,
) -> Vec<PossibleCause> {
    // Without nodes the AM limit is zero too, and explains nothing.
    if on_containers.iter().any(|cause| cause.limit.id == LimitId::QUEUE_NO_NODES) {
        at_activation.retain(|cause| cause.limit.id.definition().counts == Counts::RunningApps);
    }
    let is_impossible =
        |cause: &PossibleCause| matches!(cause.limit.id, LimitId::QUEUE_NO_NODES | LimitId::NODES_TOO_SMALL);
    let (mut causes, others): (Vec<_>, Vec<_>) = on_containers.into_iter().partition(is_impossible);
    causes.extend(at_activation);
    causes.extend(others);
    causes
}
