//! The settings of a queue that the Fair Scheduler would create on first use.

use yarn_model::{Capacity, Cluster, Estimate, NO_LABEL, QueueId, ROOT, Resources, Setting};

use super::infer::{WEIGHT_SPREAD, unknown_am_share};
use crate::configuration_rules::NewQueue;

pub fn new_queue(cluster: &Cluster, parent: QueueId) -> NewQueue {
    let creation = cluster.configuration.queues[parent].auto_creation.as_ref();
    let mut settings = creation.and_then(|creation| creation.template.clone()).unwrap_or_default();
    if cluster.settings.file_read {
        return NewQueue { settings, settings_known: true };
    }
    settings.weight = Setting::inferred(likely_weight(cluster, parent));
    settings.am_share = Setting::inferred(unknown_am_share());
    settings.policy = Setting::inferred(cluster.queues[ROOT].policy);
    let mut children = cluster.queues[parent].children.iter().copied();
    if let Some(sibling) = children.find(|&child| cluster.is_user_queue(child)) {
        // It was created in the same way, so it shows the parent's `maxChildResources`.
        let created = &cluster.configuration.queues[sibling].settings;
        settings.partition_mut(NO_LABEL).maximum = created.partition(NO_LABEL).maximum.clone();
        settings.max_running = created.max_running.clone();
        return NewQueue { settings, settings_known: true };
    }
    NewQueue { settings, settings_known: !all_children_have_a_maximum(cluster, parent) }
}

/// Inferred weights have no unit, so the default weight of 1 is assumed to be that of the lightest sibling.
fn likely_weight(cluster: &Cluster, parent: QueueId) -> Estimate<f64> {
    let weights = cluster.queues[parent].children.iter().filter_map(|&child| cluster.queues[child].fair.weight);
    let lightest = weights.map(|weight| weight.likely).filter(|&weight| weight > 0.0).reduce(f64::min).unwrap_or(1.0);
    Estimate { worst: lightest / WEIGHT_SPREAD, likely: lightest, best: lightest * WEIGHT_SPREAD }
}

/// A default maximum for new queues is rare, and would show on all the existing ones.
fn all_children_have_a_maximum(cluster: &Cluster, parent: QueueId) -> bool {
    let children = cluster.queues[parent].children.iter().copied();
    let mut children = children.filter(|&child| cluster.queues[child].name() != "default").peekable();
    let has_maximum = |child: QueueId| {
        let maximum = cluster.configuration.queues[child].settings.partition(NO_LABEL).maximum.value();
        maximum != Some(&Capacity::Absolute(Resources::UNLIMITED))
    };
    children.peek().is_some() && children.all(has_maximum)
}
