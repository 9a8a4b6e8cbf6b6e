//! `queue.starved`: a queue is below its guarantee, and waits for resources that other queues have borrowed.

use crate::interface::LimitDefinition;
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const QUEUE_STARVED: Self = Self("queue.starved");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_STARVED,
    meaning: "The queue uses less than its guarantee and asks for more, but other queues have borrowed the \
        resources.",
    user_can: "Wait, or ask the users of the other queues to release containers.",
    admin_can: "Turn on preemption, or lower the maximums of the other queues.",
    ..LimitDefinition::DEFAULT
};

/// Returns whether a request of `needed_mb` in the queue at `path` fits in the unused part of the queue's guarantee,
/// and is blocked by what other queues use.
pub fn is_starved(path: &str, unused_guarantee_mb: i64, needed_mb: i64, blocker: &Limit) -> bool {
    let is_parent_maximum = blocker.id == LimitId::QUEUE_MAX_CAPACITY && blocker.queue.as_deref() != Some(path);
    let is_busy_nodes = matches!(blocker.id, LimitId::NODES_FULL | LimitId::NODES_FRAGMENTED | LimitId::NODES_RESERVED);
    needed_mb <= unused_guarantee_mb && (is_busy_nodes || is_parent_maximum)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::limits::common::Hidden;

    #[test]
    fn only_other_queues_can_starve_a_queue_and_only_within_its_guarantee() {
        let full = Limit::new(LimitId::NODES_FULL, Hidden);
        let maximum_of = |path| Limit::new(LimitId::QUEUE_MAX_CAPACITY, Hidden).in_queue(path);
        assert!(is_starved("root.a.b", 1024, 1024, &full));
        assert!(!is_starved("root.a.b", 1024, 2048, &full));
        assert!(is_starved("root.a.b", 1024, 1024, &maximum_of("root.a")));
        assert!(!is_starved("root.a.b", 1024, 1024, &maximum_of("root.a.b")));
    }
}
