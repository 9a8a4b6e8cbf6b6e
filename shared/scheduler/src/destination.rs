//! The result of queue placement.

use yarn_model::{AppId, Cluster, QueueId};

use super::limit::Limit;

/// Where a submission goes.
#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Queue(QueueId),
    /// A leaf queue that would be created, with any missing parents, below the existing queue `under`.
    New {
        under: QueueId,
        path: String,
    },
    Rejected(Limit),
}

impl Destination {
    pub fn path<'a>(&'a self, cluster: &'a Cluster) -> Option<&'a str> {
        match self {
            Self::Queue(leaf) => Some(&cluster.queues[*leaf].path),
            Self::New { path, .. } => Some(path),
            Self::Rejected(_) => None,
        }
    }
}

/// The queues in which a job may be placed.
pub struct Placement {
    pub likely: Destination,
    /// Where the job may go instead, because a rule cannot be read or evaluated.
    pub alternatives: Vec<Destination>,
    /// Whether the job is known to go to one of these queues. Otherwise a hidden rule may move or reject it.
    pub is_confirmed: bool,
    pub route: Route,
}

impl Placement {
    /// Returns a placement that is certain and that no rule made.
    pub fn in_queue(leaf: QueueId) -> Self {
        Self { likely: Destination::Queue(leaf), alternatives: Vec::new(), is_confirmed: true, route: Route::default() }
    }

    /// Returns the placement with another likely queue. The former one stays possible.
    pub fn corrected(&self, likely: Destination, evidence: PlacementEvidence) -> Self {
        let mut alternatives = self.alternatives.clone();
        let mut route = self.route.clone();
        if likely != self.likely {
            alternatives.push(self.likely.clone());
            route = Route::default();
        }
        route.evidence = Some(evidence);
        Self { likely, alternatives, is_confirmed: false, route }
    }

    /// Returns the placement in which the likely queue is the only one.
    pub fn confirmed(self) -> Self {
        Self { alternatives: Vec::new(), is_confirmed: true, ..self }
    }
}

/// How the job gets to its likely queue.
#[derive(Clone, Debug, Default)]
pub struct Route {
    /// The placement rule that chose the queue, if one did.
    pub rule: Option<String>,
    /// The queue name to submit with, if the scheduler would not accept the name that was given.
    pub submit_as: Option<String>,
    /// Existing queues whose names are similar to that of the queue that would be created.
    pub near: Vec<String>,
    /// Whether a rule uses the user's groups.
    pub uses_groups: bool,
    /// Whether a rule uses the application's name, and no name was given.
    pub needs_name: bool,
    pub evidence: Option<PlacementEvidence>,
}

/// What shows or suggests the job's queue, apart from the rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum PlacementEvidence {
    Trial(AppId),
    /// Another application of the user.
    Earlier(Option<AppId>),
    /// The cluster has, or creates, a queue for each user.
    UserQueues,
}
