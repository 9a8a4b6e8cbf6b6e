//! How the Capacity Scheduler chooses a queue: by its queue mappings, or else by the name in the submission.

use yarn_model::{Cluster, Origin, Queue, QueueId};

use crate::destination::{Destination, Placement};
use crate::job::{DEFAULT_QUEUE, Job};
use crate::limit::{Limit, LimitId};
use crate::limits::queue_placement_rejected::{needs_mapping, too_many_queues};
use crate::limits::queue_unknown;
use crate::placement::RuleEvaluator;
use crate::queue_lookup::{MissingQueue, NameSource, QueueLookup};

/// How many levels below a configured parent the scheduler creates queues by default.
const AUTO_CREATION_DEPTH: usize = 2;

pub fn place(cluster: &Cluster, job: &Job) -> Placement {
    let mut rules = RuleEvaluator::new(&Lookup, cluster, job);
    let requested = rules.requested_queue();
    let existing = match requested {
        Destination::Queue(id) => Some(&cluster.queues[id]),
        _ => None,
    };
    let managed_leaf = existing.filter(|queue| queue.origin == Origin::Mapped);

    if rules.requested == DEFAULT_QUEUE || cluster.placement.overrides {
        if let Some(mapped) = rules.apply_rules() {
            return rules.finish(mapped);
        }
    } else if cluster.rules.maps_named_leaf && (managed_leaf.is_some() || matches!(requested, Destination::Rejected(_)))
    {
        // A submission may name the leaf of a managed parent if a mapping would send it to the same leaf.
        let mut trial = RuleEvaluator::new(&Lookup, cluster, job);
        let is_requested = |mapped: &Destination| match mapped {
            Destination::New { path, .. } => path.rsplit('.').next() == Some(rules.requested),
            other => *other == requested,
        };
        if let Some(mapped) = trial.apply_rules().filter(is_requested) {
            rules.route = trial.route;
            return rules.finish(mapped);
        }
    }

    if let Some(queue) = managed_leaf {
        let rejected = Destination::Rejected(needs_mapping(&queue.path));
        if cluster.placement.known {
            return rules.finish(rejected);
        }
        rules.alternatives.push(rejected);
    }
    if let Some(queue) = existing
        && !cluster.rules.takes_full_paths
        && queue.name() != rules.requested
    {
        if job.is_queue_literal {
            let rejection = queue_unknown::reject_full_path(rules.requested, queue.name());
            return rules.finish(Destination::Rejected(rejection));
        }
        rules.route.submit_as = Some(queue.name().to_owned());
    }
    rules.finish(requested)
}

/// A name is a full path or the last part of one.
struct Lookup;

impl QueueLookup for Lookup {
    fn queues_named(&self, cluster: &Cluster, name: &str) -> Vec<QueueId> {
        let has_name = |id: &QueueId| cluster.queues[*id].path == name || cluster.queues[*id].name() == name;
        (0..cluster.queues.len()).filter(has_name).collect()
    }

    /// A path may start with a parent's short name if it comes from a mapping, or if that parent creates queues.
    fn expand_name(&self, cluster: &Cluster, name: &str, source: NameSource) -> String {
        if let Some((first, rest)) = name.split_once('.')
            && let [parent] = self.queues_named(cluster, first)[..]
            && (source == NameSource::PlacementRule || cluster.queues[parent].auto_creation.is_some())
        {
            return format!("{}.{rest}", cluster.queues[parent].path);
        }
        name.to_owned()
    }

    fn auto_create(&self, cluster: &Cluster, queue: MissingQueue, source: NameSource) -> Option<Destination> {
        let parent = &cluster.queues[queue.ancestor];
        let creation = parent.auto_creation.as_ref()?;
        let is_allowed = if creation.managed {
            source == NameSource::PlacementRule && queue.missing_parents == 0
        } else {
            let ancestors = cluster.path_to_root(queue.ancestor);
            let (dynamic_parents, configured) = ancestors
                .map(|id| &cluster.queues[id])
                .enumerate()
                .find(|(_, queue)| queue.origin != Origin::Dynamic)?;
            let max_depth = configured.auto_creation.as_ref().and_then(|creation| creation.max_depth);
            queue.missing_parents + dynamic_parents < max_depth.unwrap_or(AUTO_CREATION_DEPTH)
        };
        if !is_allowed {
            return None;
        }
        match creation.max_children {
            Some(maximum) if parent.children.len() as u64 >= maximum => {
                Some(Destination::Rejected(too_many_queues(&parent.path, maximum)))
            }
            _ => Some(Destination::New { under: queue.ancestor, path: queue.path }),
        }
    }

    fn is_declared(&self, _queue: &Queue) -> bool {
        true
    }

    fn maps_each_user_separately(&self) -> bool {
        true
    }

    fn is_meant_for_created_queues(&self, queue: &Queue) -> bool {
        queue.auto_creation.is_some() && queue.parent.is_some()
    }

    fn has_only_one_leaf(&self, cluster: &Cluster) -> bool {
        matches!(&cluster.queues[..], [root, leaf] if root.auto_creation.is_none() && leaf.is_leaf)
    }

    /// A mapping does not check whether the parent can have one more child.
    fn rule_passes_on(&self, rejection: &Limit, _template: &str, may_create: bool) -> bool {
        may_create && rejection.id == LimitId::QUEUE_PLACEMENT_REJECTED
    }
}
