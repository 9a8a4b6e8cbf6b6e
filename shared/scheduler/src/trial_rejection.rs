//! Turns the message with which the ResourceManager rejected a trial into a limit.

use yarn_model::{Cluster, Trial, TrialResult};

use super::limit::{Limit, LimitId};
use super::limits::common::Message;

/// Words of the ResourceManager's rejections, each with its limit. Any other rejection comes from queue placement.
const REJECTIONS: [(&str, LimitId); 9] = [
    ("does not have permission", LimitId::QUEUE_ACL_DENIED),
    ("cannot submit applications", LimitId::QUEUE_ACL_DENIED),
    ("unknown queue", LimitId::QUEUE_UNKNOWN),
    ("ambiguous", LimitId::QUEUE_AMBIGUOUS),
    ("non-leaf", LimitId::QUEUE_NOT_LEAF),
    ("not a leaf", LimitId::QUEUE_NOT_LEAF),
    ("is STOPPED", LimitId::QUEUE_STOPPED),
    ("already has", LimitId::QUEUE_MAX_APPLICATIONS),
    ("application limit reached", LimitId::QUEUE_MAX_APPLICATIONS),
];

/// Returns the limit that rejected the trial, unless applications have ended since and may have lifted it.
pub fn rejection(cluster: &Cluster, trial: &Trial) -> Option<Limit> {
    let TrialResult::Rejected(message) = &trial.result else { return None };
    let known = REJECTIONS.iter().find(|(words, _)| message.contains(words));
    let id = known.map_or(LimitId::QUEUE_PLACEMENT_REJECTED, |&(_, id)| id);
    if id == LimitId::QUEUE_MAX_APPLICATIONS && cluster.apps_in_all_queues() < trial.apps_before.in_cluster {
        return None;
    }
    let first_line = message.lines().next().unwrap_or_default();
    let reason = first_line.rsplit("Exception: ").next().unwrap_or_default().trim_end_matches(['.', ' ']);
    Some(Limit::new(id, Message(format!("it rejected the trial with \"{reason}\""))))
}
