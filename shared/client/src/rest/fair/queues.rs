//! The Fair Scheduler's queue tree.

use serde::Deserialize;
use yarn_config::fair::scheduling_policy;
use yarn_config::values::count_limit;
use yarn_model::{
    Capacity, DerivedSize, DerivedValue, NO_LABEL, PartitionLoad, QueueConfiguration, QueueId, QueueLoad,
    QueueSettings, ResourceTypes, Setting, UNLIMITED,
};

use crate::rest::scheduler_reader::Shown;
use crate::rest::wire::{self, Amount, List, not_null};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct FairQueueInfo {
    pub queue_name: String,
    scheduling_policy: String,
    #[serde(deserialize_with = "not_null")]
    max_apps: Option<i64>,
    /// Only a leaf has these two.
    #[serde(deserialize_with = "not_null")]
    num_active_apps: Option<i64>,
    #[serde(deserialize_with = "not_null")]
    num_pending_apps: Option<i64>,
    #[serde(deserialize_with = "not_null")]
    preemptable: Option<bool>,
    min_resources: Amount,
    /// The scheduler never shows more than the size of the cluster here.
    max_resources: Amount,
    used_resources: Amount,
    cluster_resources: Amount,
    steady_fair_resources: Amount,
    fair_resources: Amount,
    #[serde(deserialize_with = "not_null")]
    am_used_resources: Option<Amount>,
    #[serde(deserialize_with = "not_null")]
    am_max_resources: Option<Amount>,
    #[serde(deserialize_with = "not_null")]
    demand_resources: Option<Amount>,
    #[serde(deserialize_with = "not_null")]
    reserved_resources: Option<Amount>,
    #[serde(deserialize_with = "not_null")]
    max_container_allocation: Option<Amount>,
    /// Hadoop 2.7 lists the children here. Later releases have one unnamed object here, with the children in `queue`.
    child_queues: List<FairQueueInfo>,
    queue: List<FairQueueInfo>,
}

impl FairQueueInfo {
    fn children(&self) -> impl Iterator<Item = &Self> {
        let entries = self.child_queues.0.iter().flat_map(|entry| entry.queue.0.iter().chain([entry]));
        entries.filter(|child| !child.queue_name.is_empty())
    }

    /// Returns the parents that use resources and list no child.
    pub fn parents_without_children(&self) -> Vec<&str> {
        if self.children().next().is_none() && self.num_active_apps.is_none() && self.used_resources.memory > 0 {
            return vec![&self.queue_name];
        }
        self.children().flat_map(Self::parents_without_children).collect()
    }

    /// Adds this queue and all queues below it.
    pub fn add_to(&self, shown: &mut Shown, parent: Option<QueueId>) {
        let types = &shown.configuration.types;
        let queue = QueueConfiguration {
            path: self.queue_name.clone(),
            parent,
            is_leaf: self.num_active_apps.is_some(),
            settings: self.settings(types),
            ..QueueConfiguration::default()
        };
        let maximum = DerivedSize::Amount(self.max_resources.to_model(types));
        let derived = vec![
            DerivedValue::Maximum { partition: NO_LABEL.to_owned(), size: maximum },
            DerivedValue::SteadyFairShare(self.steady_fair_resources.to_model(types)),
        ];
        let load = self.load(types);
        let id = shown.add_queue(queue, load, derived);
        for child in self.children() {
            child.add_to(shown, Some(id));
        }
    }

    fn settings(&self, types: &ResourceTypes) -> QueueSettings {
        let max_allocation = self.max_container_allocation.as_ref().map(|maximum| maximum.to_bound(types));
        let mut settings = QueueSettings {
            max_allocation: Setting::from_rest(max_allocation),
            preemptable: Setting::from_rest(self.preemptable),
            policy: Setting::from_rest(Some(scheduling_policy(&self.scheduling_policy))),
            max_running: Setting::from_rest(Some(self.max_apps.and_then(count_limit))),
            ..QueueSettings::default()
        };
        // A maximum that equals the size of the cluster is taken to mean no limit.
        let total = self.cluster_resources.to_model(types);
        let maximum = self.max_resources.to_model(types);
        let maximum = maximum.zip(total, |maximum, total| if maximum < total { maximum } else { UNLIMITED });
        let partition = settings.partition_mut(NO_LABEL);
        partition.capacity = Setting::from_rest(Some(Capacity::Absolute(self.min_resources.to_model(types))));
        partition.maximum = Setting::from_rest(Some(Capacity::Absolute(maximum)));
        settings
    }

    fn load(&self, types: &ResourceTypes) -> QueueLoad {
        let convert = |amount: &Option<Amount>| amount.as_ref().map(|amount| amount.to_model(types));
        let used = self.used_resources.to_model(types);
        let usage = PartitionLoad {
            used,
            reserved: convert(&self.reserved_resources).unwrap_or_default(),
            pending: convert(&self.demand_resources).map(|demand| (demand - used).non_negative()).unwrap_or_default(),
            am_used: convert(&self.am_used_resources).unwrap_or_default(),
            am_limit: convert(&self.am_max_resources),
            user_am_limit: None,
        };
        QueueLoad {
            active_apps: wire::count(self.num_active_apps.unwrap_or(0)),
            pending_apps: wire::count(self.num_pending_apps.unwrap_or(0)),
            partitions: [(NO_LABEL.to_owned(), usage)].into(),
            fair_share: Some(self.fair_resources.to_model(types)),
            ..QueueLoad::default()
        }
    }
}
