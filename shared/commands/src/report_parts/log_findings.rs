//! The ID of each finding of `yarn-schedlog`, what it means, and what to do about it.

use yarn_error::Result;
use yarn_rmlog::FindingId;
use yarn_scheduler::LimitId;

use crate::report_parts::catalogue;
use crate::report_parts::catalogue::Explanation;

enum Entry {
    /// The finding is a limit that the other commands report too.
    Limit(LimitId),
    /// The ID, and then the meaning, what a user can do, and what an admin can do.
    Own(&'static str, [&'static str; 3]),
}

/// One entry for each [`FindingId`], in the same order.
#[rustfmt::skip]
const ENTRIES: [(FindingId, Entry); 17] = [
    (FindingId::FailedStart, Entry::Own("rm.start-failed", [
        "The ResourceManager failed while it was starting, and exited. Common causes are an invalid configuration file, a port that is in use, and a keytab or state store that cannot be read.",
        "Wait. Until a ResourceManager is active, no application is accepted and no container is allocated.",
        "Fix what the exception names, then start the ResourceManager again. The stack trace follows the sample line in the log.",
    ])),
    (FindingId::FinishedApp, Entry::Own("schedule.finished-app", [
        "The scheduler found a node that is reserved for a finished application. If this happens once, it is a harmless race between scheduler threads. If it continues, the reservation has leaked, and the node gets no containers.",
        "No action is needed. An application that needs the node waits, or runs on another node.",
        "A few of these are harmless. If they continue for one node, restart its NodeManager to drop the reservation, or fail over to the other ResourceManager.",
    ])),
    (FindingId::RemovedNode, Entry::Own("schedule.removed-node", [
        "A scheduler thread tried to schedule on a node that had just been removed, and skipped it. This happens with asynchronous or continuous scheduling when a node is lost, is decommissioned or reconnects.",
        "No action is needed. No container is placed on that node.",
        "This is harmless at the time of the node's removal. If it continues afterwards, the scheduler has a stale node: fail over to the other ResourceManager.",
    ])),
    (FindingId::StuckReservation, Entry::Own("reservation.stuck", [
        "A container did not fit on a node, so the scheduler reserved the node for it, and retries at every heartbeat. No other application gets a container on that node until enough of its containers have finished.",
        "Ask for smaller containers, which fit more easily.",
        "Use --node to see what runs on the node. To end the wait, have this application use smaller containers, or enable preemption.",
    ])),
    (FindingId::QueueAmLimit, Entry::Limit(LimitId::QUEUE_AM_LIMIT)),
    (FindingId::UserAmLimit, Entry::Limit(LimitId::USER_AM_LIMIT)),
    (FindingId::QueueMaxRunning, Entry::Limit(LimitId::QUEUE_MAX_RUNNING)),
    (FindingId::UserMaxRunning, Entry::Limit(LimitId::USER_MAX_RUNNING)),
    (FindingId::NodeLost, Entry::Limit(LimitId::NODE_LOST)),
    (FindingId::NodeUnhealthy, Entry::Limit(LimitId::NODE_UNHEALTHY)),
    (FindingId::NodeFlapping, Entry::Own("node.flapping", [
        "A node keeps going out of service and coming back, and loses its containers each time. A common cause is a disk near the health threshold: each cleanup frees just enough space for the node to become healthy again.",
        "No action is needed. The node's containers are retried on other nodes.",
        "Decommission the node until it is repaired. If the cause is a disk, set yarn.nodemanager.disk-health-checker.disk-utilization-watermark-low-per-disk-percentage well below the threshold.",
    ])),
    (FindingId::PreemptionStorm, Entry::Own("preemption.storm", [
        "The scheduler killed many containers in a short time, to give another queue its guaranteed resources. The work of those containers is lost.",
        "Keep a long job within its queue's guarantee, or have it write checkpoints.",
        "Lower the borrowing queue's maximum, or slow preemption with yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round (Capacity) or fairSharePreemptionTimeout (Fair).",
    ])),
    (FindingId::ProposalFailures, Entry::Own("proposal.failures", [
        "The Capacity Scheduler first proposes an allocation and then commits it. Many proposals could not be committed. Either its threads compete for the same resources, or a limit rejects the same proposal again and again.",
        "No action is needed. Containers may be allocated more slowly.",
        "Lower yarn.scheduler.capacity.schedule-asynchronously.maximum-threads. If the failures are for one application, yarn-why shows the limit that blocks it.",
    ])),
    (FindingId::JvmPause, Entry::Own("jvm.pause", [
        "The ResourceManager's JVM paused, because of garbage collection or because its host stalled. Nothing is scheduled during a pause. With high availability, the ResourceManager can also lose its ZooKeeper session.",
        "No action is needed. Submissions and containers are delayed by the length of the pause.",
        "In the log, the lines after the sample show whether a garbage collector ran. If so, raise the heap size or lower yarn.resourcemanager.max-completed-applications. If not, check the host for swapping or other stalls.",
    ])),
    (FindingId::Backlog, Entry::Own("events.backlog", [
        "Events arrived faster than the ResourceManager's dispatcher or scheduler could handle them. Heartbeats and submissions wait in the same event queue, so everything is delayed.",
        "Submit fewer applications at once, and use fewer, larger containers.",
        "A short peak is harmless. If it lasts, take thread dumps with yarn-collect scheduler, and look for a slow state store, timeline server or DNS.",
    ])),
    (FindingId::Silence, Entry::Own("log.silence", [
        "The log has a gap, although containers were running and logging was steady before and after it. The ResourceManager may have been stalled, or it may have had nothing to do.",
        "Check whether your job made progress during the gap.",
        "Compare the gap with the garbage collection log and the host's system log. Check that the log's disk was not full.",
    ])),
    (FindingId::Flood, Entry::Own("log.flood", [
        "A few messages fill the log, far more often than the scheduler's work explains. Useful lines are rotated out sooner, and writing the messages slows the scheduler.",
        "If they are about your application's reservations, ask for smaller containers.",
        "Add each setting to log4j.properties, or apply it until the next restart with yarn daemonlog -setlevel. A setting also hides the logger's other messages of the same level.",
    ])),
];

const _: () = {
    let mut position = 0;
    while position < ENTRIES.len() {
        assert!(ENTRIES[position].0 as usize == position);
        position += 1;
    }
};

pub fn id(finding: FindingId) -> &'static str {
    match ENTRIES[finding as usize].1 {
        Entry::Limit(limit) => limit.as_str(),
        Entry::Own(id, _) => id,
    }
}

pub fn advice(finding: FindingId) -> &'static str {
    match ENTRIES[finding as usize].1 {
        // The usual advice points to yarn-capacity, but the node may have recovered since the log was written.
        Entry::Limit(LimitId::NODE_UNHEALTHY) => "Free disk space on the node, or fix what its health report names.",
        Entry::Limit(limit) => catalogue::advice(limit).1,
        Entry::Own(_, [.., admin]) => admin,
    }
}

/// Returns the explanations of the findings that are not limits, for `--explain`.
pub fn explanations() -> Vec<Explanation> {
    let explanation = |(_, entry): &(_, Entry)| match *entry {
        Entry::Own(id, texts) => Some(Explanation::new(id, texts)),
        Entry::Limit(_) => None,
    };
    ENTRIES.iter().filter_map(explanation).collect()
}

/// Returns the finding with this ID.
pub fn finding_named(name: &str) -> Result<FindingId> {
    let all = || ENTRIES.iter().map(|(finding, _)| *finding);
    match all().find(|&finding| id(finding) == name) {
        Some(finding) => Ok(finding),
        None => Err(catalogue::no_such("no finding of yarn-schedlog", name, all().map(id))),
    }
}
