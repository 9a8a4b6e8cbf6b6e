//! How the Fair Scheduler chooses a queue: always by its `queuePlacementPolicy`.

use yarn_model::{Cluster, Origin, Queue, QueueId};

use crate::destination::{Destination, Placement};
use crate::job::Job;
use crate::limit::{Limit, LimitId};
use crate::limits::queue_placement_rejected::no_rule_matches;
use crate::placement::RuleEvaluator;
use crate::queue_lookup::{MissingQueue, NameSource, QueueLookup};

pub fn place(cluster: &Cluster, job: &Job) -> Placement {
    let mut rules = RuleEvaluator::new(&Lookup, cluster, job);
    let destination = rules.apply_rules().unwrap_or_else(|| Destination::Rejected(no_rule_matches()));
    rules.finish(destination)
}

/// Every name is a path below `root`.
struct Lookup;

impl QueueLookup for Lookup {
    fn queues_named(&self, cluster: &Cluster, name: &str) -> Vec<QueueId> {
        cluster.queue_at(&below_root(name)).into_iter().collect()
    }

    fn expand_name(&self, _cluster: &Cluster, name: &str, _source: NameSource) -> String {
        below_root(name)
    }

    fn auto_create(&self, cluster: &Cluster, queue: MissingQueue, _source: NameSource) -> Option<Destination> {
        if cluster.queues[queue.ancestor].is_leaf {
            return None;
        }
        Some(Destination::New { under: queue.ancestor, path: queue.path })
    }

    fn is_declared(&self, queue: &Queue) -> bool {
        queue.origin == Origin::Configured
    }

    fn maps_each_user_separately(&self) -> bool {
        false
    }

    fn is_meant_for_created_queues(&self, queue: &Queue) -> bool {
        !queue.is_leaf && queue.parent.is_some() && queue.children.is_empty()
    }

    fn has_only_one_leaf(&self, _cluster: &Cluster) -> bool {
        false
    }

    /// Every rule passes on a parent queue. The `specified` rule passes on any name, if it may create queues.
    fn rule_passes_on(&self, rejection: &Limit, template: &str, may_create: bool) -> bool {
        rejection.id == LimitId::QUEUE_NOT_LEAF || (may_create && template == "%specified")
    }
}

fn below_root(name: &str) -> String {
    if name == "root" || name.starts_with("root.") { name.to_owned() } else { format!("root.{name}") }
}
