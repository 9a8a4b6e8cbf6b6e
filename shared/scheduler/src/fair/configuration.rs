//! The Fair Scheduler's `ConfigurationRules`.

use std::collections::BTreeMap;

use yarn_model::{
    Calculator, Cluster, Configuration, Estimate, Load, MEMORY, NO_LABEL, Node, QueueConfiguration, QueueId,
    ResourceTypes, Resources, Setting, VCORES,
};

use super::shares::DEFAULT_AM_SHARE;
use super::{derive, infer, new_queue, properties, refresh_effect};
use crate::config_change::{ConfigChange, Subject};
use crate::configuration_rules::{ConfigurationRules, LeafLimits, NewQueue, PreemptionBounds, resource_list};
use crate::interface::Scenario;
use crate::limit::Limit;

pub struct FairRules;

impl ConfigurationRules for FairRules {
    fn derive(&self, configuration: &Configuration, totals: &BTreeMap<String, Resources>, cluster: &mut Cluster) {
        derive::derive(configuration, totals.get(NO_LABEL).copied().unwrap_or_default(), cluster);
    }

    fn refresh(&self, before: &Cluster, configuration: &mut Configuration, load: &mut Load) {
        let old_queues = &before.configuration.queues;
        let keeps_shares = old_queues.len() == configuration.queues.len()
            && old_queues.iter().zip(&configuration.queues).all(|(old, new)| gives_same_share(old, new));
        if !keeps_shares {
            load.forget_fair_shares();
        }
    }

    fn new_queue(&self, cluster: &Cluster, _creator: QueueId, parent: QueueId, _is_leaf: bool) -> NewQueue {
        new_queue::new_queue(cluster, parent)
    }

    fn infer_from_limits(
        &self,
        cluster: &Cluster,
        _nodes: &[Node],
        _flag: Option<Calculator>,
        configuration: &mut Configuration,
    ) {
        infer::weights(cluster, configuration);
    }

    fn infer_from_applications(&self, scenario: &Scenario, configuration: &mut Configuration) {
        infer::am_shares(scenario, configuration);
    }

    fn withdraw_inference(&self, leaf: QueueId, configuration: &mut Configuration) {
        if !configuration.file_read {
            configuration.queues[leaf].settings.am_share = Setting::inferred(Estimate::exact(DEFAULT_AM_SHARE));
        }
    }

    fn changes_for(&self, cluster: &Cluster, _subject: &Subject, limit: &Limit) -> Vec<ConfigChange> {
        properties::changes_for(cluster, limit)
    }

    fn property_name(&self, cluster: &Cluster, subject: &Subject, change: &ConfigChange) -> Option<String> {
        properties::property_name(cluster, subject, change)
    }

    fn format_amount(&self, types: &ResourceTypes, amount: Resources) -> String {
        if types.count() == 2 {
            format!("{} mb,{} vcores", amount[MEMORY], amount[VCORES])
        } else {
            resource_list(types, amount, "memory-mb")
        }
    }

    fn settings_in_effect(&self, cluster: &Cluster, id: QueueId) -> Vec<(String, String)> {
        refresh_effect::settings_in_effect(cluster, id)
    }

    fn leaf_limits(&self, scenario: &Scenario, leaf: QueueId, _partition: &str) -> LeafLimits {
        refresh_effect::leaf_limits(scenario, leaf)
    }

    fn preemption_bounds(
        &self,
        scenario: &Scenario,
        leaf: QueueId,
        _partition: &str,
        _ideal_mb: i64,
    ) -> PreemptionBounds {
        refresh_effect::preemption_bounds(scenario, leaf)
    }

    fn submission_names(&self, cluster: &Cluster, leaf: QueueId) -> Vec<String> {
        vec![cluster.queues[leaf].path.clone()]
    }
}

/// Returns whether two versions of a queue agree in every setting that fair shares depend on.
fn gives_same_share(old: &QueueConfiguration, new: &QueueConfiguration) -> bool {
    let old_limits = old.settings.partition(NO_LABEL);
    let new_limits = new.settings.partition(NO_LABEL);
    old.path == new.path
        && old.settings.weight.get() == new.settings.weight.get()
        && old.settings.policy.get() == new.settings.policy.get()
        && old_limits.capacity.value() == new_limits.capacity.value()
        && old_limits.maximum.value() == new_limits.maximum.value()
}
