//! A queue that does not exist yet, and that the job would create.

use std::borrow::Cow;
use std::sync::Arc;

use yarn_model::{Cluster, Configuration, Origin, QueueConfiguration, QueueId};

use super::registry::rules_of;
use super::resolve::resolve;

/// Returns the cluster with a new leaf at `path`, and the leaf's ID. `under` is the leaf's nearest existing ancestor.
/// Any parents between the two are created too.
pub fn create(cluster: &Cluster, under: QueueId, path: &str) -> (Cluster, QueueId) {
    let start = cluster.queues[under].path.len() + 1;
    let parent_ends = path.match_indices('.').map(|(end, _)| end).filter(|&end| end > start);
    let mut changed = Cow::Borrowed(cluster);
    let mut parent = under;
    for end in parent_ends.chain([path.len()]) {
        let is_leaf = end == path.len();
        let new = rules_of(cluster.scheduler).new_queue(&changed, under, parent, is_leaf);
        let mut configuration = Configuration::clone(&changed.configuration);
        parent = configuration.add_queue(QueueConfiguration {
            path: path[..end].to_owned(),
            parent: Some(parent),
            is_leaf,
            origin: Origin::Planned { settings_known: new.settings_known },
            settings: new.settings,
            auto_creation: None,
        });
        changed = Cow::Owned(resolve(Arc::new(configuration), changed.nodes(), changed.load()));
    }
    (changed.into_owned(), parent)
}
