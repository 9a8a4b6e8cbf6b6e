//! `queue.unknown`: no queue has the name.

use yarn_model::format::either;
use yarn_model::{Cluster, Order, QueueId};

use super::common::Message;
use crate::interface::LimitDefinition;
use crate::limit::{Details, ExplainContext, Limit, LimitId};

impl LimitId {
    pub const QUEUE_UNKNOWN: Self = Self("queue.unknown");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_UNKNOWN,
    title: |_, _| "queue name".to_owned(),
    meaning: "No queue has that name, and none would be created. Names are case-sensitive.",
    user_can: "Use the name of an existing leaf queue.",
    admin_can: "Add the queue, or map the user to a queue.",
    ..LimitDefinition::DEFAULT
};

const MAX_SUGGESTIONS: usize = 5;
const MIN_SIMILARITY: f64 = 0.5;
/// The similarity of two names of which one contains the other.
const SUBSTRING_SIMILARITY: f64 = 0.6;

pub fn reject(cluster: &Cluster, name: &str) -> Limit {
    Limit::new(DEFINITION.id, UnknownQueue { name: name.to_owned(), similar: similar_leaves(cluster, name) })
}

/// Rejects a queue's full path, on a release that knows a queue only by its `name`.
pub fn reject_full_path(path: &str, name: &str) -> Limit {
    Limit::new(DEFINITION.id, Message(format!("this release knows no queue '{path}'; write it as '{name}'")))
}

/// Returns the paths of the leaf queues whose names are similar to `name`, the most similar first.
pub fn similar_leaves(cluster: &Cluster, name: &str) -> Vec<String> {
    let wanted = name.rsplit('.').next().unwrap_or_default().to_lowercase();
    let similarity = |leaf: QueueId| {
        let candidate = cluster.queues[leaf].name().to_lowercase();
        let by_spelling = strsim::normalized_damerau_levenshtein(&wanted, &candidate);
        let is_substring = candidate.contains(&wanted) || wanted.contains(&candidate);
        if is_substring && wanted.len() > 1 && candidate.len() > 1 {
            by_spelling.max(SUBSTRING_SIMILARITY)
        } else {
            by_spelling
        }
    };
    let mut scored: Vec<_> = cluster.leaves().map(|leaf| (leaf, similarity(leaf))).collect();
    scored.retain(|&(_, score)| score >= MIN_SIMILARITY);
    scored.order_by(|(_, a), (_, b)| b.total_cmp(a));
    scored.into_iter().take(MAX_SUGGESTIONS).map(|(leaf, _)| cluster.queues[leaf].path.clone()).collect()
}

#[derive(Debug, PartialEq)]
struct UnknownQueue {
    name: String,
    similar: Vec<String>,
}

impl Details for UnknownQueue {
    fn explain(&self, context: &ExplainContext) -> String {
        let advice = if self.similar.is_empty() {
            let cluster = &context.snapshot.cluster;
            let leaves: Vec<_> = cluster.leaves().map(|leaf| cluster.queues[leaf].path.clone()).collect();
            context.suggest_queues(&leaves)
        } else {
            format!("did you mean {}?", either(&self.similar))
        };
        format!("there is no queue '{}'; {advice}", self.name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::test_cluster::{TestCluster, job_in};

    #[test]
    fn a_similar_name_is_suggested_or_else_every_leaf() {
        let test = TestCluster::capacity();
        let explain = |name| test.explain(&test.limit(&job_in(name), DEFINITION.id));
        assert_eq!(explain("ETL"), "there is no queue 'ETL'; did you mean root.etl?");
        assert_eq!(explain("xyz"), "there is no queue 'xyz'; choose root.etl or root.team.reports");
    }
}
