//! Each limit's ID, what it means and how to lift it.

use serde::Serialize;

use super::screen::{Screen, Tone};
use super::{Report, SCHEMA, units};
use crate::error::{Error, Result};
use crate::schedule::LimitId;

pub struct Entry {
    limit: LimitId,
    pub id: &'static str,
    meaning: &'static str,
    user: &'static str,
    admin: &'static str,
}

const fn entry(limit: LimitId, id: &'static str, [meaning, user, admin]: [&'static str; 3]) -> Entry {
    Entry { limit, id, meaning, user, admin }
}

/// In the order of [`LimitId`].
#[rustfmt::skip]
const ENTRIES: [Entry; 21] = [
    entry(LimitId::QueueAmLimit, "queue.am-limit", [
        "Application masters may hold only a share of their queue, and that share is spent. New applications stay in ACCEPTED even when nodes are idle.",
        "Use a smaller AM or another queue, or wait for an application of this queue to end.",
        "Raise the queue's maximum-am-resource-percent (Capacity) or maxAMShare (Fair).",
    ]),
    entry(LimitId::UserAmLimit, "user.am-limit", [
        "One user's application masters may hold only a part of the queue's AM share, and that part is spent.",
        "Use a smaller AM or another queue, or wait for one of your applications in this queue to end.",
        "Raise the queue's user-limit-factor or maximum-am-resource-percent.",
    ]),
    entry(LimitId::QueueMaxRunning, "queue.max-running", [
        "The queue, or one above it, already runs as many applications as it may. The next one is accepted and held.",
        "Use another queue, or wait for an application to end.",
        "Raise the queue's max-parallel-apps (Capacity) or maxRunningApps (Fair).",
    ]),
    entry(LimitId::UserMaxRunning, "user.max-running", [
        "The user already runs as many applications as they may, counted over all queues.",
        "Wait for one of your applications to end, or stop one.",
        "Raise yarn.scheduler.capacity.user.NAME.max-parallel-apps (Capacity) or the user's maxRunningApps (Fair).",
    ]),
    entry(LimitId::UserLimit, "user.limit", [
        "One user may hold the queue's guarantee times user-limit-factor, and less while others are asking. The test comes before each container is added, so the last one may cross the limit.",
        "Ask for fewer or smaller containers, use a larger queue, or end another of your applications in this one.",
        "Raise the queue's user-limit-factor, or minimum-user-limit-percent if several users share it.",
    ]),
    entry(LimitId::QueueMaxCapacity, "queue.max-capacity", [
        "The queue, or one above it, is at its maximum, though the cluster has room.",
        "Ask for fewer or smaller containers, use another queue, or wait.",
        "Raise that queue's maximum-capacity (Capacity) or maxResources (Fair).",
    ]),
    entry(LimitId::NodesFull, "nodes.full", [
        "All nodes of the partition together lack the memory, vcores or other resource for one more container.",
        "Wait, or ask for less of the resource that runs out.",
        "Add nodes, or turn on preemption so that queues get their guarantee back.",
    ]),
    entry(LimitId::NodesFragmented, "nodes.fragmented", [
        "Together the nodes have room for one more container, but no single node has.",
        "Use smaller containers, or a size that divides the nodes' memory.",
        "Add nodes.",
    ]),
    entry(LimitId::NodesReserved, "nodes.reserved", [
        "A node has room, but is kept closed until another application's larger container fits on it.",
        "Wait for that application to get its container.",
        "Add nodes, or have the application that reserves use smaller containers.",
    ]),
    entry(LimitId::NodesTooSmall, "nodes.too-small", [
        "No node of the partition could hold the container even when empty. YARN accepts the request and never meets it.",
        "Use smaller containers, or another label.",
        "Add a larger node to the partition.",
    ]),
    entry(LimitId::QueueNoNodes, "queue.no-nodes", [
        "The partition has no usable node: none has registered, all are unhealthy, or none carries the label.",
        "Use another label. On a cluster that grows on demand, pass --elastic.",
        "Start the NodeManagers, read their health reports with --nodes, or label some nodes.",
    ]),
    entry(LimitId::QueueUnknown, "queue.unknown", [
        "No queue has that name, and none would be created. Names are case-sensitive.",
        "Name an existing leaf queue.",
        "Add the queue, or map the user to one.",
    ]),
    entry(LimitId::QueueAmbiguous, "queue.ambiguous", [
        "Several queues have that short name.",
        "Give the full path, starting with root.",
        "Rename one of the queues.",
    ]),
    entry(LimitId::QueueNotLeaf, "queue.not-leaf", [
        "That is a parent queue. Only leaves take applications.",
        "Name one of the leaves below it.",
        "Map the user to a leaf below it.",
    ]),
    entry(LimitId::QueueStopped, "queue.stopped", [
        "The queue, or one above it, is stopped and takes no new applications.",
        "Use another queue.",
        "Set the queue's state to RUNNING and run yarn rmadmin -refreshQueues.",
    ]),
    entry(LimitId::QueueMaxApplications, "queue.max-applications", [
        "The cluster, the queue or the user's part of it holds as many applications, running and waiting, as it may.",
        "Submit again once some have ended, or use another queue.",
        "Raise maximum-applications, for the queue or for the scheduler.",
    ]),
    entry(LimitId::QueuePlacementRejected, "queue.placement-rejected", [
        "The placement rules give the application no queue, or the one it names takes only mapped applications.",
        "Name a queue that the rules accept, or leave the queue out.",
        "Change the queue mappings (Capacity) or queuePlacementPolicy (Fair).",
    ]),
    entry(LimitId::QueueZeroResource, "queue.zero-resource", [
        "The queue's maxResources allows none of a resource that the container asks for. A maximum written as memory and vcores alone allows no GPUs.",
        "Use another queue.",
        "Write maxResources as name=value pairs that include the resource.",
    ]),
    entry(LimitId::RequestOverMaximum, "request.over-maximum", [
        "The container is larger than the maximum allocation of the cluster or the queue, or than the largest node.",
        "Use smaller containers. Overhead counts towards the size.",
        "Raise yarn.scheduler.maximum-allocation-mb or -vcores, or the queue's own maximum allocation.",
    ]),
    entry(LimitId::RequestInvalidLabel, "request.invalid-label", [
        "The node label does not exist, the queue may not use it, or labels are off.",
        "Use a label that the queue may use, or none.",
        "Add the label to the queue's accessible-node-labels, and give the queue capacity there.",
    ]),
    entry(LimitId::RequestUnknownResource, "request.unknown-resource", [
        "The cluster does not count a resource of that name.",
        "Check the name; GPUs are yarn.io/gpu.",
        "Declare it in yarn.resource-types.",
    ]),
];

pub fn id(limit: LimitId) -> &'static str {
    ENTRIES[limit as usize].id
}

const _: () = {
    let mut position = 0;
    while position < ENTRIES.len() {
        assert!(ENTRIES[position].limit as usize == position);
        position += 1;
    }
};

#[derive(Serialize)]
pub struct Explanation {
    schema: u32,
    id: &'static str,
    meaning: &'static str,
    user_can: &'static str,
    admin_can: &'static str,
}

pub fn explain(id: &str) -> Result<Explanation> {
    let Some(entry) = ENTRIES.iter().find(|entry| entry.id == id) else {
        let all = || ENTRIES.iter().map(|entry| entry.id.to_owned());
        let near: Vec<_> = all()
            .filter(|known| known.contains(id) || strsim::normalized_damerau_levenshtein(known, id) > 0.7)
            .collect();
        let help = if near.is_empty() {
            format!("the IDs are {}", all().collect::<Vec<_>>().join(", "))
        } else {
            format!("did you mean {}?", units::either(&near))
        };
        return Err(Error::new(format!("no limit has the ID '{id}'")).help(help));
    };
    Ok(Explanation {
        schema: SCHEMA,
        id: entry.id,
        meaning: entry.meaning,
        user_can: entry.user,
        admin_can: entry.admin,
    })
}

impl Report for Explanation {
    fn draw(&self, screen: &mut Screen) {
        screen.paragraph(Tone::Strong, self.id);
        screen.paragraph(Tone::Plain, self.meaning);
        screen.blank();
        screen.labelled("You can      ", Tone::Strong, self.user_can);
        screen.labelled("An admin can ", Tone::Strong, self.admin_can);
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        let rows = [["id", "meaning", "user_can", "admin_can"], [self.id, self.meaning, self.user_can, self.admin_can]];
        rows.iter().map(|row| row.iter().map(|&cell| cell.to_owned()).collect()).collect()
    }
}
