//! Answers whether a user may submit to a queue, for callers that have a cluster and no scenario.

use yarn_model::{Caller, Cluster, QueueId};

use super::limits::queue_acl_denied::{Access, check_acls};
use super::registry::scheduler_of;

/// Returns what the ACLs say about a submission by `caller` to a leaf queue.
pub fn access(cluster: &Cluster, leaf: QueueId, caller: &Caller) -> Access {
    check_acls(scheduler_of(cluster.scheduler), cluster, leaf, caller)
}

/// Returns false only if the ACLs are known to deny a submission to the queue at `path`.
pub fn may_submit_to(cluster: &Cluster, path: &str, caller: &Caller) -> bool {
    cluster.queue_at(path).is_none_or(|leaf| access(cluster, leaf, caller) != Access::Closed)
}
