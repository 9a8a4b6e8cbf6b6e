//! `queue.ambiguous`: several queues have the short name.

use yarn_model::format::either;
use yarn_model::{Cluster, Order, QueueId};

use super::common::Message;
use crate::interface::LimitDefinition;
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const QUEUE_AMBIGUOUS: Self = Self("queue.ambiguous");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_AMBIGUOUS,
    title: |_, _| "queue name".to_owned(),
    meaning: "Several queues have that short name.",
    user_can: "Give the full path, starting with root.",
    admin_can: "Rename one of the queues.",
    ..LimitDefinition::DEFAULT
};

pub fn reject(cluster: &Cluster, name: &str, queues: &[QueueId]) -> Limit {
    let mut paths: Vec<_> = queues.iter().map(|&id| cluster.queues[id].path.clone()).collect();
    paths.order();
    Limit::new(DEFINITION.id, Message(format!("the name '{name}' is ambiguous; did you mean {}?", either(&paths))))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job_in};

    #[test]
    fn both_full_paths_are_offered() {
        let mut test = TestCluster::capacity();
        test.add_queue("root.team.etl", 0.0, true);
        let limit = test.limit(&job_in("etl"), DEFINITION.id);
        assert_eq!(test.explain(&limit), "the name 'etl' is ambiguous; did you mean root.etl or root.team.etl?");
    }
}
