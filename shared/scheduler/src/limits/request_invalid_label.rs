//! `request.invalid-label`: the request's node label cannot be used.

use yarn_model::format::either;
use yarn_model::{NO_LABEL, QueueId};

use super::common::Message;
use crate::interface::{LimitDefinition, Rule, Scenario};
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const REQUEST_INVALID_LABEL: Self = Self("request.invalid-label");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::REQUEST_INVALID_LABEL,
    rule: Rule::RequestLabel(check),
    title: |_, _| "node label".to_owned(),
    meaning: "The node label does not exist, the queue may not use it, or node labels are turned off.",
    user_can: "Use a label that the queue may use, or no label.",
    admin_can: "Add the label to the queue's accessible-node-labels, and give the queue capacity in that \
        partition.",
    ..LimitDefinition::DEFAULT
};

fn check(scenario: &Scenario, leaf: QueueId, label: &str) -> Result<(), Limit> {
    if label == NO_LABEL {
        return Ok(());
    }
    let cluster = scenario.cluster;
    if !cluster.settings.labels_enabled {
        return Err(reject(format!("node labels are off, so '{label}' cannot be used")));
    }
    let mut labels: Vec<_> = cluster.labels.iter().map(|label| label.name.clone()).collect();
    if !labels.iter().any(|known| known == label) {
        return Err(unknown_label(label.to_owned(), labels));
    }
    let queue = &cluster.queues[leaf];
    if !queue.may_use(label) {
        labels.retain(|other| queue.may_use(other));
        let message = format!("{} may not use the label '{label}'; it may use {}", queue.path, either(&labels));
        return Err(reject(message).in_queue(&queue.path));
    }
    Ok(())
}

/// Rejects a label that is not among the cluster's `known` labels.
pub fn unknown_label(label: String, known: Vec<String>) -> Limit {
    reject(format!("there is no label '{label}'; the cluster has {}", either(&known)))
}

fn reject(message: String) -> Limit {
    Limit::new(DEFINITION.id, Message(message))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, gib, job};

    #[test]
    fn a_label_must_be_enabled_exist_and_be_accessible() {
        let mut test = TestCluster::capacity();
        let mut job = job(1);
        job.label = Some("gpu".into());
        let explain = |test: &TestCluster| test.explain(&test.limit(&job, DEFINITION.id));
        assert_eq!(explain(&test), "node labels are off, so 'gpu' cannot be used");
        test.add_label("ssd", gib(8));
        assert_eq!(explain(&test), "there is no label 'gpu'; the cluster has ssd");
        test.add_label("gpu", gib(8));
        test.queue("root.etl").labels = vec!["ssd".into()];
        assert_eq!(explain(&test), "root.etl may not use the label 'gpu'; it may use ssd");
    }
}
