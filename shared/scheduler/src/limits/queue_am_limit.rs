//! `queue.am-limit`: the resources that the ApplicationMasters of a queue may use together.
//!
//! Each scheduler has its own rule, in `capacity/queue_am_limit.rs` and `fair/max_am_share.rs`.

use yarn_model::format::decimal;

use crate::interface::{Counts, LimitDefinition};
use crate::limit::{Details, ExplainContext, Figures, LimitId};

impl LimitId {
    pub const QUEUE_AM_LIMIT: Self = Self("queue.am-limit");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_AM_LIMIT,
    title: |limit, _| format!("AM limit of {}", limit.queue_name()),
    counts: Counts::AmResources,
    meaning: "ApplicationMasters may use only a part of their queue, and that part is used up. New applications \
        stay in ACCEPTED even when nodes are idle.",
    user_can: "Use a smaller AM or another queue, or wait for an application in this queue to end.",
    admin_can: "Raise the queue's maximum-am-resource-percent (Capacity) or maxAMShare (Fair).",
    ..LimitDefinition::DEFAULT
};

/// The details of a queue's or a user's AM limit. Amounts are of `resource`.
#[derive(Debug, PartialEq)]
pub struct AmResources {
    pub resource: usize,
    pub used: i64,
    pub needed: i64,
    /// `None` if the check is turned off.
    pub limit: Option<i64>,
    pub max_am_share: Option<MaxAmShare>,
    /// Whether the AM exceeds the limit, but starts because it is the first in its queue.
    pub starts_as_first_am: bool,
}

/// The Fair Scheduler's `maxAMShare`, and the amount that it is multiplied by.
#[derive(Debug, PartialEq)]
pub struct MaxAmShare {
    pub share: f32,
    pub base: i64,
}

impl Details for AmResources {
    fn explain(&self, context: &ExplainContext) -> String {
        let amount = |value| context.amount(self.resource, value);
        let Some(limit) = self.limit else {
            return "not limited (maxAMShare is -1)".to_owned();
        };
        let mut text = format!(
            "AMs use {} and this one needs {}; the limit is {}",
            amount(self.used),
            amount(self.needed),
            amount(limit)
        );
        if let Some(MaxAmShare { share, base }) = self.max_am_share {
            let assumed = if context.snapshot.cluster.settings.hides_am_shares { "assumed " } else { "" };
            text += &format!(" ({assumed}maxAMShare {} x {})", decimal(share.into()), amount(base));
        }
        if self.starts_as_first_am {
            text += "; the first AM of a queue always starts";
        }
        text
    }

    fn figures(&self) -> Figures {
        Figures { resource: Some(self.resource), needed: Some(self.needed), used: Some(self.used), limit: self.limit }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{GIB, TestCluster, job};

    #[test]
    fn the_first_am_of_a_capacity_queue_starts_although_it_exceeds_the_limit() {
        let mut test = TestCluster::capacity();
        test.share("root.etl").am_fraction = Some(0.01);
        let mut job = job(1);
        job.am_memory_mb = 2 * GIB;
        let limit = test.limit(&job, DEFINITION.id);
        assert!(!limit.blocks());
        assert_eq!(
            test.explain(&limit),
            "AMs use 0 GiB and this one needs 2 GiB; the limit is 1 GiB; the first AM of a queue always starts"
        );
    }
}
