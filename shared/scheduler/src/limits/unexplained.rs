//! `unknown`: a request is pending, and no visible limit blocks it.

use super::common::Message;
use crate::interface::LimitDefinition;
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const UNEXPLAINED: Self = Self("unknown");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::UNEXPLAINED,
    title: |_, _| "no visible limit".to_owned(),
    meaning: "A request is pending, and no visible limit blocks it. It may be between two node heartbeats, or \
        waiting for a preferred node or a placement constraint.",
    user_can: "Run the command again in a few seconds. With the Capacity Scheduler, try yarn-why --activities.",
    admin_can: "Read the ResourceManager's log for this application.",
    ..LimitDefinition::DEFAULT
};

/// Returns this result for a waiting application, unless the `tightest` limit that was found blocks it.
pub fn detect(tightest: Option<&Limit>) -> Option<Limit> {
    if tightest.is_some_and(Limit::blocks) {
        return None;
    }
    let message = "no visible limit blocks it; it may be between two node heartbeats";
    Some(Limit::new(DEFINITION.id, Message(message.to_owned())))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_that_still_allows_containers_does_not_explain_a_wait() {
        let limit = Limit::new(LimitId::NODES_FULL, Message(String::new()));
        assert!(detect(Some(&limit)).is_none());
        assert!(detect(Some(&limit.allowing(1))).is_some());
        assert!(detect(None).is_some());
    }
}
