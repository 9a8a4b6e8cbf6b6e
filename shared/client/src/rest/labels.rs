//! `/get-node-labels`.

use std::collections::BTreeMap;

use serde::Deserialize;
use yarn_model::{Label, Node, QueueConfiguration};

use super::wire::{Lenient, List};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Reply {
    node_label_info: List<NodeLabelInfo>,
    /// Hadoop 2.7 lists only names, and all of its labels are exclusive.
    node_labels: List<String>,
}

#[derive(Deserialize)]
struct NodeLabelInfo {
    name: String,
    exclusivity: Lenient,
}

/// Returns the cluster's labels. Without a reply, they are the labels that the nodes have or the queues name.
pub fn to_model(reply: Option<Reply>, nodes: &[Node], queues: &[QueueConfiguration]) -> Vec<Label> {
    let mut exclusivity = BTreeMap::new();
    let mut mentioned: Vec<_> = nodes.iter().map(|node| &node.partition).collect();
    match reply {
        Some(reply) => {
            for label in reply.node_label_info.0 {
                exclusivity.insert(label.name, Some(label.exclusivity.is_true()));
            }
            for name in reply.node_labels.0 {
                exclusivity.insert(name, Some(true));
            }
        }
        None => mentioned.extend(queues.iter().filter_map(|queue| queue.settings.labels.value()).flatten()),
    }
    for name in mentioned {
        if !name.is_empty() && name != "*" && !exclusivity.contains_key(name) {
            exclusivity.insert(name.clone(), None);
        }
    }
    exclusivity.into_iter().map(|(name, exclusive)| Label { name, exclusive }).collect()
}
