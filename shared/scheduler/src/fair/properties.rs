//! Which elements of the allocation file lift which limit, and their names.

use yarn_model::{Cluster, NO_LABEL, QueueId};

use crate::config_change::{ConfigChange, Subject};
use crate::limit::{Limit, LimitId};

pub fn changes_for(cluster: &Cluster, limit: &Limit) -> Vec<ConfigChange> {
    let queue = limit.queue.as_deref().and_then(|path| cluster.queue_at(path));
    // If the AM usage may have leaked and cannot be checked, no share is sure to be large enough.
    let may_hide_leak = cluster.rules.leaks_am_share && !cluster.apps_complete;
    match (limit.id, queue) {
        (LimitId::QUEUE_AM_LIMIT, Some(queue)) if may_hide_leak => vec![ConfigChange::AmShareOff(queue)],
        _ if limit.is_hidden() => Vec::new(),
        (LimitId::QUEUE_AM_LIMIT, Some(queue)) => vec![ConfigChange::AmShare(queue)],
        (LimitId::QUEUE_AM_LEAK, Some(queue)) => vec![ConfigChange::AmShareOff(queue)],
        (LimitId::QUEUE_MAX_CAPACITY | LimitId::QUEUE_ZERO_RESOURCE, Some(queue)) => {
            let ceiling = cluster.total(NO_LABEL);
            cluster.path_to_root(queue).map(|queue| ConfigChange::MaxAmount { queue, ceiling }).collect()
        }
        // A limit whose value is hidden may belong to any ancestor or to the user, so raising one proves nothing.
        (LimitId::QUEUE_MAX_RUNNING, Some(queue)) if limit.figures().limit.is_some() => {
            vec![ConfigChange::MaxRunning(queue)]
        }
        (LimitId::USER_MAX_RUNNING, _) => vec![ConfigChange::UserMaxRunning],
        _ => ConfigChange::for_max_allocation(cluster, limit, None).into_iter().collect(),
    }
}

/// Returns `queue[PATH].ELEMENT` or `user[NAME].ELEMENT`.
pub fn property_name(cluster: &Cluster, subject: &Subject, change: &ConfigChange) -> Option<String> {
    let of_queue = |queue: &QueueId, element: &str| Some(format!("queue[{}].{element}", cluster.queues[*queue].path));
    match change {
        ConfigChange::MaxAmount { queue, .. } => of_queue(queue, "maxResources"),
        ConfigChange::AmShare(queue) | ConfigChange::AmShareOff(queue) => of_queue(queue, "maxAMShare"),
        ConfigChange::MaxRunning(queue) => of_queue(queue, "maxRunningApps"),
        ConfigChange::UserMaxRunning => Some(format!("user[{}].maxRunningApps", subject.user)),
        _ => None,
    }
}
