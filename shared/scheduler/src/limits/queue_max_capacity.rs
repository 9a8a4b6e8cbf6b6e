//! `queue.max-capacity`: the maximum of a leaf queue and of each queue above it.
//!
//! Each scheduler has its own rule, in `capacity/maximum_capacity.rs` and `fair/max_resources.rs`.

use crate::interface::{Counts, LimitDefinition};
use crate::limit::{Details, ExplainContext, Figures, LimitId};

impl LimitId {
    pub const QUEUE_MAX_CAPACITY: Self = Self("queue.max-capacity");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_MAX_CAPACITY,
    title: |limit, _| format!("maximum of {}", limit.queue_path()),
    counts: Counts::UsedResources,
    meaning: "The queue, or a queue above it, is at its maximum, although the cluster has free resources.",
    user_can: "Ask for fewer or smaller containers, use another queue, or wait.",
    admin_can: "Raise that queue's maximum-capacity (Capacity) or maxResources (Fair).",
    ..LimitDefinition::DEFAULT
};

/// The details of a queue's maximum. Amounts are of `resource`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct QueueMaximum {
    pub resource: usize,
    pub used: i64,
    pub needed: i64,
    pub maximum: i64,
    /// Whether the maximum is checked before a container is added, so that the last container may exceed it.
    pub may_be_exceeded: bool,
    /// Whether an earlier request that does not fit keeps this one from using the rest of the maximum.
    pub is_blocked_by_earlier_request: bool,
}

impl Details for QueueMaximum {
    fn explain(&self, context: &ExplainContext) -> String {
        let amount = |value| context.amount(self.resource, value);
        let mut text = format!("using {}; the maximum is {}", amount(self.used), amount(self.maximum));
        if self.may_be_exceeded {
            text += "; the last container may exceed it";
        }
        if self.is_blocked_by_earlier_request {
            text += "; an earlier request that does not fit blocks the rest";
        }
        text
    }

    fn figures(&self) -> Figures {
        Figures {
            resource: Some(self.resource),
            needed: Some(self.needed),
            used: Some(self.used),
            limit: Some(self.maximum),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, gib, job};

    #[test]
    fn the_usage_includes_the_new_am() {
        let mut test = TestCluster::capacity();
        test.share("root.etl").maximum = Some(gib(8));
        let limit = test.limit(&job(1), DEFINITION.id);
        assert_eq!(limit.title("alice"), "maximum of root.etl");
        assert_eq!(test.explain(&limit), "using 1 GiB; the maximum is 8 GiB");
    }
}
