//! What another configuration, drained nodes or added nodes would do to the queues and the applications.
//!
//! The changed cluster is resolved, and its pending requests are served. So are those of the unchanged cluster, and
//! only the difference is put down to the change.

mod access;
mod applications;
mod drain;
mod placement;
mod preemption;
mod queues;
mod refresh;
mod serve;

use std::borrow::Cow;

pub use access::{AccessLoss, LossReason, access_losses};
pub use applications::{AppChange, ChangeKind};
pub use drain::{Drain, DrainEffect, LastAttempt, RunningApp, RunningContainer};
pub use placement::{MovedJobs, RecentJob, Submitted, moved_jobs, rules_may_differ};
pub use queues::{Limits, QueueChange, SettingChange};
use yarn_model::{Cluster, Configuration, Node, NodeGroup};

use super::changes;

#[derive(Default)]
pub struct Proposal {
    /// The configuration that the new file alone gives.
    pub configuration: Option<Configuration>,
    pub drain: Option<Drain>,
    pub added_nodes: Option<NodeGroup>,
}

pub struct Effect {
    /// The cluster with the new configuration and the old nodes.
    pub refreshed: Option<Cluster>,
    /// Every queue that exists before or after the change, in the order of the tree.
    pub queues: Vec<QueueChange>,
    pub applications: Vec<AppChange>,
    pub drain: Option<DrainEffect>,
    /// False if a queue preempts only with a timeout that could not be read.
    pub is_preemption_confirmed: bool,
}

pub fn effect(running: &Cluster, nodes: &[Node], proposal: Proposal) -> Effect {
    let refreshed = proposal.configuration.map(|configuration| refresh::refreshed(running, configuration));
    let mut changed = Cow::Borrowed(refreshed.as_ref().unwrap_or(running));
    let mut losses = Vec::new();
    if let Some(drain) = &proposal.drain {
        let drained;
        (drained, losses) = drain::remove_nodes(&changed, nodes, drain);
        changed = Cow::Owned(drained);
    }
    if let Some(group) = proposal.added_nodes {
        changed = Cow::Owned(changes::with_added_nodes(&changed, group));
    }
    let mut queues = queues::compare(running, refreshed.as_ref(), &changed);

    let mut changed = changed.into_owned();
    let mut drain = None;
    if let Some(request) = &proposal.drain {
        changed = drain::replace_containers(changed, &mut losses);
        drain = Some(drain::summarize(running, &changed, nodes, request, &losses));
    }
    let without_change = serve::settle(running.clone());
    let with_change = serve::settle(changed);
    queues::add_preemption(&mut queues, &without_change, &with_change);
    let applications = applications::compare(running, &without_change, &with_change, losses);
    let is_preemption_confirmed = preemption::is_confirmed(&with_change.cluster);
    Effect { refreshed, queues, applications, drain, is_preemption_confirmed }
}
