//! Counts of events: in total, and for each queue, application and node.

use std::collections::VecDeque;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{AppId, NodeState, host_of};

use super::activity::Activity;
use super::bounded::{RecentMap, TopMap, Weighted};
use super::event::{Event, EventKind, Name, SkipReason};

const MAX_NAMES: usize = 14_000;
const MAX_CHANGES: usize = 200;

/// Counts of lines and events.
#[derive(Clone, Debug, Default, Serialize, JsonSchema)]
pub struct Totals {
    pub lines: u64,
    pub bytes: u64,
    pub entries: u64,
    pub debug_entries: u64,
    /// Entries that report no event.
    pub other_entries: u64,
    /// Lines that belong to no entry.
    pub unknown_lines: u64,
    pub events: u64,
    pub submitted: u64,
    pub finished: u64,
    pub allocated: u64,
    pub released: u64,
    pub preempted: u64,
    pub reserved: u64,
    pub reservation_retries: u64,
    pub still_reserved: u64,
    pub proposals_accepted: u64,
    pub proposals_failed: u64,
    pub queue_skips: u64,
    pub node_changes: u64,
    pub rm_changes: u64,
    pub jvm_pauses: u64,
}

/// The containers of one queue, application or node.
#[derive(Clone, Debug, Default)]
pub struct ContainerCounts {
    pub allocated: u64,
    pub reserved: u64,
    pub preempted: u64,
    /// The user and the queue are set only for an application.
    pub user: Option<Name>,
    pub queue: Option<Name>,
}

impl Weighted for ContainerCounts {
    fn weight(&self) -> u64 {
        self.allocated + self.reserved + self.preempted
    }
}

impl ContainerCounts {
    fn add(&mut self, kind: EventKind) {
        self.allocated += u64::from(kind == EventKind::Allocated);
        self.reserved += u64::from(kind == EventKind::Reserved);
        self.preempted += u64::from(kind == EventKind::Preempted);
    }
}

impl Weighted for u64 {
    fn weight(&self) -> u64 {
        *self
    }
}

/// A queue that the scheduler skipped, with the reason and the partition.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SkippedQueue {
    pub queue: Name,
    pub reason: SkipReason,
    pub partition: Option<Name>,
}

#[derive(Default)]
pub struct Summary {
    pub totals: Totals,
    pub entries: Activity,
    pub allocations: Activity,
    pub queues: TopMap<Name, ContainerCounts, MAX_NAMES>,
    pub apps: TopMap<AppId, ContainerCounts, MAX_NAMES>,
    pub nodes: TopMap<Name, ContainerCounts, MAX_NAMES>,
    /// The number of allocations whose node is not logged.
    pub without_node: u64,
    /// The number of allocations whose queue is not logged.
    pub without_queue: u64,
    pub skips: TopMap<SkippedQueue, u64, MAX_NAMES>,
    /// The latest state changes of the nodes and the ResourceManager, except those counted in `joined`.
    pub changes: VecDeque<Event>,
    /// How often a node became RUNNING that the log had not shown out of service.
    pub joined: u64,
    hosts_out_of_service: RecentMap<Name, (), MAX_NAMES>,
}

impl Totals {
    fn add(&mut self, kind: EventKind) {
        self.events += u64::from(kind != EventKind::StillReserved);
        let counter = match kind {
            EventKind::Submitted => &mut self.submitted,
            EventKind::Finished => &mut self.finished,
            EventKind::Allocated => &mut self.allocated,
            EventKind::Released => &mut self.released,
            EventKind::Preempted => &mut self.preempted,
            EventKind::Reserved => &mut self.reserved,
            EventKind::ReservationRetried => &mut self.reservation_retries,
            EventKind::StillReserved => &mut self.still_reserved,
            EventKind::ProposalAccepted => &mut self.proposals_accepted,
            EventKind::ProposalFailed => &mut self.proposals_failed,
            EventKind::Skipped(_) => &mut self.queue_skips,
            EventKind::NodeState => &mut self.node_changes,
            EventKind::RmState(_) => &mut self.rm_changes,
            EventKind::JvmPause => &mut self.jvm_pauses,
            _ => return,
        };
        *counter += 1;
    }
}

impl Summary {
    pub fn add(&mut self, event: &Event) {
        self.totals.add(event.kind);
        match (event.kind, &event.queue) {
            (EventKind::Allocated | EventKind::Reserved | EventKind::Preempted, _) => self.count_container(event),
            (EventKind::Skipped(reason), Some(queue)) => {
                let skipped = SkippedQueue { queue: queue.clone(), reason, partition: event.detail.clone() };
                *self.skips.entry(skipped, || 0) += 1;
            }
            (EventKind::NodeState | EventKind::RmState(_), _) => self.add_state_change(event),
            _ => {}
        }
    }

    fn count_container(&mut self, event: &Event) {
        if event.kind == EventKind::Allocated {
            self.allocations.add(event.time);
            self.without_node += u64::from(event.node.is_none());
            self.without_queue += u64::from(event.queue.is_none());
        }
        if let Some(queue) = &event.queue {
            self.queues.entry(queue.clone(), ContainerCounts::default).add(event.kind);
        }
        if let Some(node) = &event.node {
            self.nodes.entry(node.clone(), ContainerCounts::default).add(event.kind);
        }
        if let Some(app) = event.app {
            let counts = self.apps.entry(app, ContainerCounts::default);
            counts.add(event.kind);
            if event.user.is_some() {
                counts.user.clone_from(&event.user);
            }
            if event.queue.is_some() {
                counts.queue.clone_from(&event.queue);
            }
        }
    }

    fn add_state_change(&mut self, event: &Event) {
        if let Some(host) = event.node.as_deref().map(host_of) {
            if event.node_state() != Some(NodeState::Running) {
                self.hosts_out_of_service.insert(host.into(), ());
            } else if self.hosts_out_of_service.remove(host).is_none() {
                self.joined += 1;
                return;
            }
        }
        if self.changes.len() == MAX_CHANGES {
            self.changes.pop_front();
        }
        self.changes.push_back(event.clone());
    }

    /// Adds the counts for a leaf queue's name to those for its full path, if exactly one path ends in that name.
    pub fn merge_queue_names(&mut self) {
        let queues = &mut self.queues.all;
        let mut paths_by_leaf = rustc_hash::FxHashMap::<Name, Vec<Name>>::default();
        for path in queues.keys() {
            if let Some((_, leaf)) = path.rsplit_once('.') {
                paths_by_leaf.entry(leaf.into()).or_default().push(path.clone());
            }
        }
        for (leaf, paths) in paths_by_leaf {
            if let [path] = &paths[..]
                && let Some(by_name) = queues.remove(&leaf)
                && let Some(by_path) = queues.get_mut(path)
            {
                by_path.allocated += by_name.allocated;
                by_path.reserved += by_name.reserved;
                by_path.preempted += by_name.preempted;
            }
        }
    }
}
