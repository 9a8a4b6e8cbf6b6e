//! The trait for what each scheduler makes of its configuration, and the rules that the schedulers share.

use std::collections::BTreeMap;

use yarn_model::{
    Calculator, Cluster, ClusterSettings, Configuration, Enforcement, Load, Node, Queue, QueueConfiguration, QueueId,
    QueueSettings, ResourceTypes, Resources, Setting, SettingSource, UNLIMITED,
};

use super::config_change::{ConfigChange, Subject};
use super::interface::Scenario;
use super::limit::Limit;

/// How a scheduler derives limits from its configuration, and how that configuration is inferred and changed.
/// The `Scheduler` trait describes what the scheduler then does with those limits.
pub trait ConfigurationRules: Sync {
    /// Fills in the settings in effect and the derived limits. `cluster` already has its queue tree, nodes and load.
    /// `totals` has the resources of each partition. The time taken must be linear in the number of queues.
    fn derive(&self, configuration: &Configuration, totals: &BTreeMap<String, Resources>, cluster: &mut Cluster);

    /// Does what `refreshQueues` does besides loading `configuration`: it drops from `load` the values that the
    /// scheduler would compute again. `before` has the same queues as `load`.
    fn refresh(&self, _before: &Cluster, _configuration: &mut Configuration, _load: &mut Load) {}

    /// Returns the settings of a queue that would be created below `parent`. `creator` is the nearest ancestor that
    /// existed before.
    fn new_queue(&self, _cluster: &Cluster, _creator: QueueId, _parent: QueueId, _is_leaf: bool) -> NewQueue {
        NewQueue::default()
    }

    /// Sets hidden settings that the reported limits reveal. `flag` is the calculator that the user has named.
    fn infer_from_limits(
        &self,
        _cluster: &Cluster,
        _nodes: &[Node],
        _flag: Option<Calculator>,
        _configuration: &mut Configuration,
    ) {
    }

    /// Sets hidden settings that the running and waiting applications reveal. It runs after `infer_from_limits`.
    fn infer_from_applications(&self, _scenario: &Scenario, _configuration: &mut Configuration) {}

    /// Replaces inferred settings of a leaf with Hadoop's defaults, after another cause has been found for the
    /// waiting applications that they were inferred from.
    fn withdraw_inference(&self, _leaf: QueueId, _configuration: &mut Configuration) {}

    /// Returns the changes that may lift a limit, the most direct one first.
    fn changes_for(&self, _cluster: &Cluster, _subject: &Subject, _limit: &Limit) -> Vec<ConfigChange> {
        Vec::new()
    }

    /// Returns the name under which a change is written in the scheduler's file, if that file has such a setting.
    fn property_name(&self, _cluster: &Cluster, _subject: &Subject, _change: &ConfigChange) -> Option<String> {
        None
    }

    /// Formats an amount of resources for the scheduler's file.
    fn format_amount(&self, types: &ResourceTypes, amount: Resources) -> String {
        resource_list(types, amount, "memory-mb")
    }

    /// Completes the configuration of a file with what a refresh keeps from the running scheduler.
    fn keep_on_refresh(&self, _running: &Cluster, _proposed: &mut Configuration) {}

    /// Returns whether the running queue `id` stays after a refresh with a file that has its parent and not the queue.
    fn outlasts_refresh(&self, _running: &Cluster, _id: QueueId, _parent: &QueueConfiguration) -> bool {
        true
    }

    /// Changes the settings that a new queue would get into those that the existing queue `id`, which was created on
    /// first use, has after a refresh. `parent` is its parent after the refresh.
    fn refresh_created_queue(&self, _running: &Cluster, _id: QueueId, _parent: &Queue, _settings: &mut QueueSettings) {}

    /// Returns a leaf's AM limit in the default partition while a refresh is under way, if that is another one.
    fn am_limit_during_refresh(&self, _scenario: &Scenario, _leaf: QueueId) -> Option<Resources> {
        None
    }

    /// Returns a queue's settings in effect under their names in the file. A setting that is not known is left out.
    fn settings_in_effect(&self, _cluster: &Cluster, _id: QueueId) -> Vec<(String, String)> {
        Vec::new()
    }

    /// Returns the limits within a leaf queue.
    fn leaf_limits(&self, _scenario: &Scenario, _leaf: QueueId, _partition: &str) -> LeafLimits {
        LeafLimits::default()
    }

    /// Returns where preemption ends for a leaf. `ideal_mb` is its part if each parent is divided by shares and demands.
    fn preemption_bounds(
        &self,
        _scenario: &Scenario,
        _leaf: QueueId,
        _partition: &str,
        ideal_mb: i64,
    ) -> PreemptionBounds {
        PreemptionBounds { claimed_mb: ideal_mb, kept_mb: ideal_mb }
    }

    /// Returns the names under which a submission may reach a leaf queue, the shortest first.
    fn submission_names(&self, _cluster: &Cluster, _leaf: QueueId) -> Vec<String> {
        Vec::new()
    }
}

#[derive(Clone, Copy)]
pub struct PreemptionBounds {
    /// The queue preempts others until it has this much, if it asks for it.
    pub claimed_mb: i64,
    /// Others do not preempt the queue below this.
    pub kept_mb: i64,
}

/// A limit is `None` if the queue does not have it, or if it is not known.
#[derive(Clone, Copy, Default)]
pub struct LeafLimits {
    /// What all AMs of the queue may use.
    pub am: Option<Resources>,
    /// What one user may use while no other user has requests.
    pub user: Option<Resources>,
}

#[derive(Default)]
pub struct NewQueue {
    pub settings: QueueSettings,
    /// False if a template or a default that applies to the queue cannot be read.
    pub settings_known: bool,
}

/// Returns who checks submissions, for a scheduler that does check them.
pub fn acl_enforcement(settings: &ClusterSettings) -> Enforcement {
    if settings.has_external_authorizer.is_on() { Enforcement::External } else { Enforcement::On }
}

/// Returns a queue's maximum allocation. A resource that the queue does not set is inherited.
pub fn max_allocation(
    own: &Setting<Resources>,
    inherited: Option<Resources>,
    of_cluster: Resources,
) -> Option<Resources> {
    let Some(mut maximum) = own.get() else { return inherited };
    let base = inherited.unwrap_or(of_cluster);
    maximum = maximum.zip(base, |own, base| if own < UNLIMITED { own } else { base });
    // The scheduler does not accept a file in which a queue's maximum exceeds the cluster's.
    if own.source() == Some(SettingSource::File) {
        maximum = maximum.each_min(of_cluster);
    }
    Some(maximum)
}

/// Formats resources as `name=value` pairs. The schedulers differ in their name for memory.
pub fn resource_list(types: &ResourceTypes, amount: Resources, memory_name: &str) -> String {
    let other_names = types.names().iter().skip(1).map(String::as_str);
    let names = std::iter::once(memory_name).chain(other_names);
    let pairs: Vec<_> = names.zip(amount.values()).map(|(name, value)| format!("{name}={value}")).collect();
    pairs.join(",")
}
