//! Creates a [`Scenario`], and reads the sizes of partitions and queues from it.

use std::rc::Rc;

use yarn_model::{Case, Cluster, NO_LABEL, QueueId, ROOT, Resources, of_partition};

use super::assumptions::{Assumptions, Unknown};
use super::cache::{Cache, ClusterSize};
use super::calculator::ResourceCalculator;
use super::interface::{Scenario, Scheduler};

impl<'a> Scenario<'a> {
    pub fn new(scheduler: &'static dyn Scheduler, cluster: &'a Cluster, assumptions: Assumptions) -> Self {
        Self::with_cache(scheduler, cluster, assumptions, Rc::new(ClusterSize::of(cluster)), Rc::default())
    }

    pub(super) fn with_cache(
        scheduler: &'static dyn Scheduler,
        cluster: &'a Cluster,
        assumptions: Assumptions,
        size: Rc<ClusterSize>,
        cache: Rc<Cache>,
    ) -> Self {
        let calculator = ResourceCalculator {
            kind: assumptions.calculator,
            minimum_allocation: cluster.settings.minimum.pick(assumptions.case(Unknown::Allocation)),
            resource_types: cluster.types.count(),
        };
        Self {
            scheduler,
            cluster,
            assumptions,
            calculator,
            cluster_total: size.total,
            is_approximate: false,
            size,
            cache,
        }
    }

    /// Returns the same cluster under other assumptions.
    pub fn under(&self, assumptions: Assumptions) -> Self {
        Self::with_cache(self.scheduler, self.cluster, assumptions, self.size.clone(), self.cache.clone())
    }

    /// Returns this scenario for a cluster that has the same nodes and a different load.
    pub fn with_load<'b>(&self, cluster: &'b Cluster) -> Scenario<'b> {
        let scenario =
            Scenario::with_cache(self.scheduler, cluster, self.assumptions, self.size.clone(), Rc::default());
        Scenario { is_approximate: self.is_approximate, ..scenario }
    }

    /// Returns the total resources of a partition.
    pub fn total(&self, partition: &str) -> Resources {
        of_partition(&self.size.by_partition, partition).copied().unwrap_or_default()
    }

    /// Returns the largest amount of each resource that any node has, or `None` if there is no node.
    pub fn largest_node(&self) -> Option<Resources> {
        self.size.largest_node
    }

    pub fn guarantee(&self, queue: QueueId, partition: &str) -> Resources {
        let share = self.cluster.queues[queue].share(partition);
        share.guarantee.unwrap_or_else(|| self.calculator.scale_up(self.total(partition), share.guarantee_fraction))
    }

    pub fn maximum(&self, queue: QueueId, partition: &str) -> Resources {
        if queue == ROOT && !self.scheduler.root_can_have_maximum() {
            return self.total(partition);
        }
        let share = self.cluster.queues[queue].share(partition);
        share.maximum.unwrap_or_else(|| self.calculator.scale_down(self.total(partition), share.maximum_fraction))
    }

    pub fn used(&self, queue: QueueId, partition: &str) -> Resources {
        self.cluster.queues[queue].share(partition).used
    }

    /// Compares two amounts by their dominant share of the whole cluster.
    pub fn compare(&self, left: Resources, right: Resources) -> std::cmp::Ordering {
        self.calculator.compare(left, right, self.cluster_total)
    }

    /// Returns the partition of a request with this node label, or with none.
    pub fn partition_for<'b>(&'b self, leaf: Option<QueueId>, label: Option<&'b str>) -> &'b str {
        if !self.scheduler.supports_partitions() {
            return NO_LABEL;
        }
        let queue_default = leaf.and_then(|leaf| self.cluster.queues[leaf].default_label.as_deref());
        label.or(queue_default).unwrap_or(NO_LABEL)
    }

    /// Returns the non-exclusive partitions whose idle nodes a request for `partition` may also use.
    pub fn borrowable_partitions(&self, partition: &str) -> impl Iterator<Item = &'a str> + use<'a> {
        let may_borrow = partition == NO_LABEL && self.scheduler.supports_partitions();
        let assume_exclusive = self.assumptions.case(Unknown::Exclusivity) != Case::Best;
        let labels = if may_borrow { &self.cluster.labels[..] } else { &[] };
        labels.iter().filter(move |label| !label.exclusive.unwrap_or(assume_exclusive)).map(|label| &*label.name)
    }

    /// Returns the largest container that is configured for a leaf queue.
    pub fn configured_maximum_allocation(&self, leaf: QueueId) -> Resources {
        let cluster_maximum = self.cluster.settings.maximum.pick(self.assumptions.case(Unknown::Allocation));
        self.cluster.queues[leaf].max_allocation.unwrap_or(cluster_maximum)
    }

    /// Returns the largest container that a leaf queue accepts, which the largest node of any partition also limits.
    pub fn maximum_allocation(&self, leaf: QueueId) -> Resources {
        let configured = self.configured_maximum_allocation(leaf);
        self.largest_node().map_or(configured, |node| configured.each_min(node))
    }

    /// Rounds the size of a request as the scheduler does.
    pub fn normalize(&self, leaf: Option<QueueId>, requested: Resources) -> Resources {
        let increment = self.scheduler.allocation_increment(self.cluster);
        let increment = increment.pick(self.assumptions.case(Unknown::Allocation));
        let maximum = leaf.map_or(Resources::UNLIMITED, |leaf| self.maximum_allocation(leaf));
        self.calculator.normalize(requested, increment, maximum)
    }
}
