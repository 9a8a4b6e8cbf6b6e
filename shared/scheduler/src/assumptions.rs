//! The values that the ResourceManager hides, and what a scenario assumes about each of them.

use yarn_model::{Calculator, Case};

/// Something that the ResourceManager does not show and that can change a prediction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Unknown {
    /// Which queue the placement rules choose.
    Placement,
    /// Which resource calculator the scheduler uses.
    Calculator,
    /// How many nodes there are besides those listed.
    Nodes,
    /// The minimum, maximum and increment of a container's size.
    Allocation,
    /// On which node the AM starts.
    AmNode,
    /// Which nodes are reserved.
    ReservedNodes,
    /// How many full nodes the job itself reserves before it has used all free space.
    OwnReservations,
    /// Whether the pending requests of other applications are served first.
    PendingRequests,
    /// The Capacity Scheduler's AM limit, which it recomputes from a value that it does not show.
    AmLimit,
    /// The Fair Scheduler's `maxAMShare`, and the weights that determine the fair share.
    AmShare,
    /// A running-app limit that can only be inferred from the applications that it blocks.
    RunningLimit,
    /// Whether multi-node placement has stalled on a reservation.
    MultiNodeStall,
    /// A queue's share of a labelled partition.
    LabelShare,
    /// Whether a node label is exclusive.
    Exclusivity,
    /// The settings of a queue that does not exist yet.
    NewQueue,
    /// Whether the queue's ACLs allow the user to submit.
    Acl,
    /// A value in a reply that could not be read.
    Skipped,
}

impl Unknown {
    /// The unknowns that have a worst and a best case. For the others, each possible value is tried.
    pub const WITH_BOUNDS: [Self; 13] = [
        Self::Allocation,
        Self::AmNode,
        Self::ReservedNodes,
        Self::OwnReservations,
        Self::PendingRequests,
        Self::AmLimit,
        Self::AmShare,
        Self::RunningLimit,
        Self::MultiNodeStall,
        Self::LabelShare,
        Self::Exclusivity,
        Self::NewQueue,
        Self::Acl,
    ];
}

/// A resource calculator, and the worst, likely or best case for each unknown.
#[derive(Clone, Copy, Debug)]
pub struct Assumptions {
    pub calculator: Calculator,
    case: Case,
    /// One unknown that has a different case from the rest.
    exception: Option<(Unknown, Case)>,
    /// The worst case that is assumed for ACLs and for limits on running applications.
    worst_for_rules: Case,
}

impl Assumptions {
    /// Assumes `case` for every unknown.
    pub fn all(calculator: Calculator, case: Case) -> Self {
        Self { calculator, case, exception: None, worst_for_rules: Case::Worst }
    }

    /// Assumes `case` for one unknown, and the likely case for the rest.
    pub fn only(calculator: Calculator, unknown: Unknown, case: Case) -> Self {
        Self { exception: Some((unknown, case)), ..Self::all(calculator, Case::Likely) }
    }

    /// Assumes the likely case for one unknown, and `case` for the rest.
    pub fn except(calculator: Calculator, unknown: Unknown, case: Case) -> Self {
        Self { exception: Some((unknown, Case::Likely)), ..Self::all(calculator, case) }
    }

    /// Assumes no worse than `case` for ACLs and for limits on running applications.
    pub fn with_rules_at_least(self, case: Case) -> Self {
        Self { worst_for_rules: case, ..self }
    }

    pub fn case(&self, unknown: Unknown) -> Case {
        let case = match self.exception {
            Some((excepted, case)) if excepted == unknown => case,
            _ => self.case,
        };
        if matches!(unknown, Unknown::Acl | Unknown::RunningLimit) { case.max(self.worst_for_rules) } else { case }
    }
}
