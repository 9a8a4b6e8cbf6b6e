//! The Capacity Scheduler's `ConfigurationRules`.

use std::collections::BTreeMap;

use yarn_model::{
    Calculator, Cluster, CollectMap, Configuration, Load, NO_LABEL, Node, Queue, QueueConfiguration, QueueId,
    QueueSettings, ResourceTypes, Resources, Setting, SettingSource,
};

use super::{derive, infer, multi_node, new_queue, properties, refresh_effect};
use crate::config_change::{ConfigChange, Subject};
use crate::configuration_rules::{ConfigurationRules, LeafLimits, NewQueue, PreemptionBounds, resource_list};
use crate::interface::Scenario;
use crate::limit::Limit;

pub struct CapacityRules;

impl ConfigurationRules for CapacityRules {
    fn derive(&self, configuration: &Configuration, totals: &BTreeMap<String, Resources>, cluster: &mut Cluster) {
        derive::derive(configuration, totals, cluster);
    }

    fn refresh(&self, before: &Cluster, configuration: &mut Configuration, load: &mut Load) {
        if before.rules.shows_partitions {
            load.forget_am_limits();
        } else {
            refresh_with_hidden_am_percent(before, configuration, load);
        }
    }

    fn new_queue(&self, cluster: &Cluster, creator: QueueId, parent: QueueId, is_leaf: bool) -> NewQueue {
        new_queue::new_queue(cluster, creator, parent, is_leaf)
    }

    fn infer_from_limits(
        &self,
        cluster: &Cluster,
        nodes: &[Node],
        flag: Option<Calculator>,
        configuration: &mut Configuration,
    ) {
        if let Some(calculator) = flag {
            configuration.settings.calculator = Setting::Set(calculator, SettingSource::Flag);
        } else if let Some(calculator) = infer::calculator(cluster, nodes) {
            configuration.settings.calculator = Setting::inferred(calculator);
        }
    }

    fn infer_from_applications(&self, scenario: &Scenario, configuration: &mut Configuration) {
        configuration.settings.looks_stalled = multi_node::looks_stalled(scenario);
    }

    fn changes_for(&self, cluster: &Cluster, subject: &Subject, limit: &Limit) -> Vec<ConfigChange> {
        properties::changes_for(cluster, subject, limit)
    }

    fn property_name(&self, cluster: &Cluster, subject: &Subject, change: &ConfigChange) -> Option<String> {
        properties::property_name(cluster, subject, change)
    }

    fn format_amount(&self, types: &ResourceTypes, amount: Resources) -> String {
        format!("[{}]", resource_list(types, amount, "memory"))
    }

    fn keep_on_refresh(&self, running: &Cluster, proposed: &mut Configuration) {
        refresh_effect::keep_on_refresh(running, proposed);
    }

    fn outlasts_refresh(&self, running: &Cluster, id: QueueId, parent: &QueueConfiguration) -> bool {
        refresh_effect::outlasts_refresh(running, id, parent)
    }

    fn refresh_created_queue(&self, running: &Cluster, id: QueueId, parent: &Queue, settings: &mut QueueSettings) {
        refresh_effect::refresh_created_queue(running, id, parent, settings);
    }

    fn am_limit_during_refresh(&self, scenario: &Scenario, leaf: QueueId) -> Option<Resources> {
        refresh_effect::am_limit_during_refresh(scenario, leaf)
    }

    fn settings_in_effect(&self, cluster: &Cluster, id: QueueId) -> Vec<(String, String)> {
        refresh_effect::settings_in_effect(cluster, id)
    }

    fn leaf_limits(&self, scenario: &Scenario, leaf: QueueId, partition: &str) -> LeafLimits {
        refresh_effect::leaf_limits(scenario, leaf, partition)
    }

    fn preemption_bounds(
        &self,
        scenario: &Scenario,
        leaf: QueueId,
        partition: &str,
        ideal_mb: i64,
    ) -> PreemptionBounds {
        refresh_effect::preemption_bounds(scenario, leaf, partition, ideal_mb)
    }

    fn submission_names(&self, cluster: &Cluster, leaf: QueueId) -> Vec<String> {
        let queue = &cluster.queues[leaf];
        if !cluster.rules.takes_full_paths {
            vec![queue.name().to_owned()]
        } else if queue.name() == "default" {
            // Hidden mappings may redirect the name `default`, but not its full path.
            vec![queue.path.clone()]
        } else {
            vec![queue.name().to_owned(), queue.path.clone()]
        }
    }
}

/// Hadoop 2.7 shows the AM limits, but not the percentage behind them. So a reported limit is kept unless a setting
/// that it depends on has changed.
fn refresh_with_hidden_am_percent(before: &Cluster, configuration: &mut Configuration, load: &mut Load) {
    let old_ids = before.queues.iter().enumerate().map(|(id, queue)| (&queue.path, id)).collect_map();
    for queue in &mut configuration.queues {
        let Some(&id) = old_ids.get(&queue.path) else { continue };
        let old = &before.configuration.queues[id].settings;
        let new = &mut queue.settings;
        if new.partition(NO_LABEL).am_fraction.get() != old.partition(NO_LABEL).am_fraction.get() {
            load.queues[id].forget_am_limits();
        } else if new.user_limit_factor.get() != old.user_limit_factor.get() {
            if before.queues[id].share(NO_LABEL).am_fraction.is_none()
                && let Some(fraction) = infer::smallest_am_fraction(before, id)
            {
                new.partition_mut(NO_LABEL).am_fraction = Setting::inferred(fraction);
            }
            for partition in load.queues[id].partitions.values_mut() {
                partition.user_am_limit = None;
            }
        }
    }
}
