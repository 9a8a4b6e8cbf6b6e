//! Finds the queue that a name refers to.

use yarn_model::{Cluster, Queue, QueueId};

use super::destination::Destination;
use super::limit::Limit;
use super::limits::{queue_ambiguous, queue_not_leaf, queue_unknown};

/// Where a queue name comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum NameSource {
    Submission,
    PlacementRule,
}

/// A leaf queue that does not exist.
pub struct MissingQueue {
    pub path: String,
    /// The closest queue above it that exists.
    pub ancestor: QueueId,
    /// How many parents between the two do not exist either.
    pub missing_parents: usize,
}

/// How one scheduler reads queue names.
pub trait QueueLookup {
    /// Returns the existing queues that a name may refer to.
    fn queues_named(&self, cluster: &Cluster, name: &str) -> Vec<QueueId>;

    /// Expands a name to a full path, as far as the scheduler does.
    fn expand_name(&self, cluster: &Cluster, name: &str, source: NameSource) -> String;

    /// Returns what happens to a submission to a missing queue, or `None` if the queue is not created there.
    fn auto_create(&self, cluster: &Cluster, queue: MissingQueue, source: NameSource) -> Option<Destination>;

    /// Returns whether a placement rule that may not create queues can use this one.
    fn is_declared(&self, queue: &Queue) -> bool;

    /// Returns whether a placement rule passes on a queue that is then rejected. Otherwise its fallback applies.
    fn rule_passes_on(&self, rejection: &Limit, template: &str, may_create: bool) -> bool;

    /// Returns whether placement rules can differ by user. Otherwise all users go through the same rules.
    fn maps_each_user_separately(&self) -> bool;

    /// Returns whether this parent exists so that queues are created below it.
    fn is_meant_for_created_queues(&self, queue: &Queue) -> bool;

    /// Returns whether there is one leaf queue, and no other can be created.
    fn has_only_one_leaf(&self, cluster: &Cluster) -> bool;

    /// Returns where a submission to `name` goes.
    fn find(&self, cluster: &Cluster, name: &str, source: NameSource) -> Destination {
        let path = self.expand_name(cluster, name, source);
        match self.queues_named(cluster, &path)[..] {
            [] => missing_queue(cluster, path)
                .and_then(|missing| self.auto_create(cluster, missing, source))
                .unwrap_or_else(|| Destination::Rejected(queue_unknown::reject(cluster, name))),
            [queue] => match queue_not_leaf::check(cluster, queue) {
                Ok(()) => Destination::Queue(queue),
                Err(rejection) => Destination::Rejected(rejection),
            },
            ref several => Destination::Rejected(queue_ambiguous::reject(cluster, name, several)),
        }
    }
}

/// Returns `None` if the path is malformed or no queue above it exists.
fn missing_queue(cluster: &Cluster, path: String) -> Option<MissingQueue> {
    if path.split('.').any(|part| part.trim().is_empty()) {
        return None;
    }
    let parent_paths = path.rmatch_indices('.').map(|(end, _)| &path[..end]);
    let (missing_parents, ancestor) =
        parent_paths.enumerate().find_map(|(missing, parent)| Some((missing, cluster.queue_at(parent)?)))?;
    Some(MissingQueue { path, ancestor, missing_parents })
}

/// Returns the leaf or parent queue that a person means by a full path or by the end of one.
pub fn queue_named(cluster: &Cluster, name: &str) -> Result<QueueId, Limit> {
    if let Some(exact) = cluster.queue_at(name) {
        return Ok(exact);
    }
    let suffix = format!(".{name}");
    let matches: Vec<_> = (0..cluster.queues.len()).filter(|&id| cluster.queues[id].path.ends_with(&suffix)).collect();
    match matches[..] {
        [] => Err(queue_unknown::reject(cluster, name)),
        [only] => Ok(only),
        _ => Err(queue_ambiguous::reject(cluster, name, &matches)),
    }
}
