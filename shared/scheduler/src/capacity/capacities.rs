//! Derives each queue's guarantee and maximum from `capacity` and `maximum-capacity`.
//!
//! The float widths and the order of operations are the scheduler's. One bit can move a limit by a whole container.

use std::collections::{BTreeMap, BTreeSet};

use yarn_model::{
    Capacity, Cluster, Configuration, NO_LABEL, PartitionSettings, QueueId, QueueSettings, ROOT, Resources,
};

use super::capacity_vectors;
use crate::calculator::ResourceCalculator;

/// A queue's guarantee and maximum in one partition.
#[derive(Clone, Copy, Default)]
struct Limits {
    guarantee: Resources,
    maximum: Resources,
    guarantee_fraction: f32,
    maximum_fraction: f32,
    /// The absolute maximum that the queue sets or inherits. It may exceed the cluster.
    configured_maximum: Option<Resources>,
}

/// What the derivation in one partition needs.
struct Partition<'a> {
    configuration: &'a Configuration,
    name: &'a str,
    total: Resources,
    cluster_total: Resources,
    calculator: ResourceCalculator,
}

pub fn derive(configuration: &Configuration, totals: &BTreeMap<String, Resources>, cluster: &mut Cluster) {
    let calculator = ResourceCalculator {
        kind: cluster.calculator(),
        minimum_allocation: cluster.settings.minimum.likely,
        resource_types: cluster.types.count(),
    };
    let cluster_total = totals.values().copied().sum();
    let configured = configuration.queues.iter().flat_map(|queue| queue.settings.partitions.keys());
    let labels: BTreeSet<&str> = configured.map(String::as_str).filter(|name| !name.is_empty()).collect();

    for name in std::iter::once(NO_LABEL).chain(labels) {
        let total = totals.get(name).copied().unwrap_or_default();
        let partition = Partition { configuration, name, total, cluster_total, calculator };
        for (id, limits) in partition.limits_of_all(cluster).into_iter().enumerate() {
            let Some(limits) = limits else { continue };
            let share = cluster.queues[id].share_mut(name);
            share.guarantee_fraction = limits.guarantee_fraction;
            share.maximum_fraction = limits.maximum_fraction;
            if configuration.rules.keeps_effective_resources {
                share.guarantee = Some(limits.guarantee);
                share.maximum = Some(limits.maximum);
            }
        }
    }
}

/// Returns whether a queue is in absolute mode, which applies to all of its partitions.
pub fn is_absolute(settings: &QueueSettings) -> bool {
    settings.partitions.values().any(|partition| matches!(partition.capacity.value(), Some(Capacity::Absolute(_))))
}

/// Returns a percentage as a fraction, or `otherwise` if the capacity is not a percentage.
fn fraction_of(capacity: Option<&Capacity>, otherwise: f32) -> f32 {
    match capacity {
        Some(Capacity::Percent(percent)) => *percent as f32 / 100.0,
        _ => otherwise,
    }
}

impl Partition<'_> {
    /// Returns the limits of every queue. A queue that is not configured for the partition has none.
    fn limits_of_all(&self, cluster: &Cluster) -> Vec<Option<Limits>> {
        let configuration = self.configuration;
        let uses_vectors =
            configuration.rules.has_capacity_vectors && configuration.settings.legacy_queue_mode.get() == Some(false);
        let mut all = vec![None; cluster.queues.len()];
        // The scheduler reads the root's capacity only for a label.
        let of_root = self.settings(ROOT).capacity.value().filter(|_| !self.name.is_empty());
        all[ROOT] = Some(self.in_proportion(fraction_of(of_root, 1.0), 1.0));
        for (id, queue) in cluster.queues.iter().enumerate().filter(|(_, queue)| !queue.children.is_empty()) {
            let parent = all[id].unwrap_or_default();
            let is_configured = |child: &QueueId| {
                self.name.is_empty() || configuration.queues[*child].settings.partitions.contains_key(self.name)
            };
            let children: Vec<_> = queue.children.iter().copied().filter(is_configured).collect();
            let limits = if uses_vectors {
                self.divide_by_vectors(id, &parent, &children)
            } else {
                self.divide_in_legacy_mode(&parent, &children)
            };
            for (child, limits) in children.into_iter().zip(limits) {
                all[child] = Some(limits);
            }
        }
        all
    }

    fn settings(&self, queue: QueueId) -> &PartitionSettings {
        self.configuration.queues[queue].settings.partition(self.name)
    }

    fn divide_in_legacy_mode(&self, parent: &Limits, children: &[QueueId]) -> Vec<Limits> {
        let mut weight_sum = 0.0_f32;
        let mut absolute_sum = Resources::NONE;
        for &child in children {
            match self.settings(child).capacity.value() {
                Some(Capacity::Weight(weight)) => weight_sum += *weight as f32,
                Some(Capacity::Absolute(amount)) => absolute_sum += *amount,
                _ => {}
            }
        }
        let limits_of = |&child: &QueueId| {
            let settings = self.settings(child);
            if is_absolute(&self.configuration.queues[child].settings) {
                return self.absolute(settings, parent, absolute_sum);
            }
            let guarantee = match settings.capacity.value() {
                Some(Capacity::Weight(weight)) if weight_sum > 1e-6 => *weight as f32 / weight_sum,
                capacity => fraction_of(capacity, 0.0),
            };
            let maximum = fraction_of(settings.maximum.value(), 1.0);
            self.in_proportion(guarantee * parent.guarantee_fraction, maximum * parent.maximum_fraction)
        };
        children.iter().map(limits_of).collect()
    }

    /// `absolute_sum` is the sum of the absolute capacities of the queue and its siblings.
    fn absolute(&self, settings: &PartitionSettings, parent: &Limits, absolute_sum: Resources) -> Limits {
        let mut guarantee = settings.capacity.value().and_then(Capacity::absolute).unwrap_or_default();
        // If the parent has less than its children are promised, all of them are scaled by the same ratio.
        if self.calculator.compare(parent.guarantee, absolute_sum, self.cluster_total).is_lt() {
            let configured = guarantee;
            guarantee = Resources::from_fn(|resource| match absolute_sum[resource] {
                0 => configured[resource],
                sum => (configured[resource] as f32 * (parent.guarantee[resource] as f32 / sum as f32)) as i64,
            });
        }
        let own_maximum = settings.maximum.value().and_then(Capacity::absolute).filter(|amount| !amount.is_none());
        let of_parent = parent.configured_maximum.unwrap_or(parent.maximum);
        let maximum = own_maximum.map_or(of_parent, |own| self.calculator.min(own, of_parent, self.total));
        let configured_maximum = own_maximum.or(parent.configured_maximum);
        Limits { configured_maximum, ..self.with_amounts(guarantee, maximum, parent) }
    }

    fn divide_by_vectors(&self, parent_id: QueueId, parent: &Limits, children: &[QueueId]) -> Vec<Limits> {
        let auto_creation = &self.configuration.queues[parent_id].auto_creation;
        let vector_parent = capacity_vectors::Parent {
            guarantee: parent.guarantee,
            maximum: parent.maximum,
            partition_total: self.total,
            is_managed: auto_creation.as_ref().is_some_and(|creation| creation.managed),
        };
        let settings: Vec<_> = children.iter().map(|&child| self.settings(child)).collect();
        let amounts = capacity_vectors::divide(&vector_parent, &settings, self.calculator.resource_types);
        amounts.into_iter().map(|child| self.with_amounts(child.guarantee, child.maximum, parent)).collect()
    }

    /// Returns the limits that are these fractions of the partition.
    fn in_proportion(&self, guarantee_fraction: f32, maximum_fraction: f32) -> Limits {
        Limits {
            guarantee: self.total.scale(f64::from(guarantee_fraction)),
            maximum: self.total.scale(f64::from(maximum_fraction)),
            guarantee_fraction,
            maximum_fraction,
            configured_maximum: None,
        }
    }

    fn with_amounts(&self, guarantee: Resources, maximum: Resources, parent: &Limits) -> Limits {
        Limits {
            guarantee,
            maximum,
            guarantee_fraction: self.ratio(guarantee, parent.guarantee) * parent.guarantee_fraction,
            maximum_fraction: self.ratio(maximum, parent.maximum) * parent.maximum_fraction,
            configured_maximum: None,
        }
    }

    /// Divides the dominant share of `part` by that of `whole`.
    fn ratio(&self, part: Resources, whole: Resources) -> f32 {
        let share = |amount| self.calculator.dominant(amount, self.cluster_total).share;
        if share(whole) > 0.0 { (share(part) / share(whole)) as f32 } else { 0.0 }
    }
}
