//! Creates scenarios of one cluster that share a cache.

use std::borrow::Cow;
use std::rc::Rc;

use yarn_model::Cluster;

use super::assumptions::Assumptions;
use super::cache::{Cache, ClusterSize};
use super::interface::Scenario;
use super::registry::scheduler_of;

/// A cluster that no longer changes, so that its scenarios can share their results.
pub struct Scenarios<'a> {
    cluster: Cow<'a, Cluster>,
    size: Rc<ClusterSize>,
    cache: Rc<Cache>,
}

impl<'a> Scenarios<'a> {
    pub fn of(cluster: &'a Cluster) -> Self {
        Self::new(Cow::Borrowed(cluster))
    }

    pub fn new(cluster: Cow<'a, Cluster>) -> Self {
        Self { size: Rc::new(ClusterSize::of(&cluster)), cache: Rc::default(), cluster }
    }

    pub fn cluster(&self) -> &Cluster {
        &self.cluster
    }

    /// Returns a copy that borrows the cluster and shares the cache.
    pub fn borrowed(&self) -> Scenarios<'_> {
        self.sharing_cache(&self.cluster)
    }

    /// Returns the scenarios of `cluster` with this cache. It may differ only by one application's reservations, and
    /// only that application's requests may be checked in it.
    pub fn sharing_cache<'b>(&self, cluster: &'b Cluster) -> Scenarios<'b> {
        Scenarios { cluster: Cow::Borrowed(cluster), size: self.size.clone(), cache: self.cache.clone() }
    }

    /// Returns the scenario with these assumptions.
    pub fn under(&self, assumptions: Assumptions) -> Scenario<'_> {
        let scheduler = scheduler_of(self.cluster.scheduler);
        Scenario::with_cache(scheduler, &self.cluster, assumptions, self.size.clone(), self.cache.clone())
    }
}
