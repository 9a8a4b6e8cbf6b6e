//! The Capacity Scheduler's properties as a whole: the queue tree and the settings of the cluster.

use std::collections::BTreeSet;

use yarn_error::Result;
use yarn_model::{
    AutoCreationSettings, Calculator, Cluster, Configuration, NO_LABEL, Origin, QueueConfiguration, QueueId,
    ResourceTypes, Setting, SettingSource,
};

use super::mappings;
use super::queue_settings::queue_settings;
use crate::acl;
use crate::properties::Properties;
use crate::site::SourcedProperties;
use crate::stale::{self, Difference};
use crate::values::{count_limit, parse_as_java};
use crate::xml::Element;

pub const PREFIX: &str = "yarn.scheduler.capacity.";
const STORE_CLASS: &str = "yarn.scheduler.configuration.store.class";
const PLACEMENT_RULES: &str = "yarn.scheduler.queue-placement-rules";

/// Returns whether the scheduler takes its configuration from a store, and not from the file.
pub fn uses_store(site: &Properties) -> bool {
    site.get(STORE_CLASS).is_some_and(|store| store != "file")
}

pub struct CapacityFile<'a> {
    site: &'a SourcedProperties,
    /// The scheduler's properties, without their common prefix.
    scheduler: SourcedProperties,
    /// The properties that start with `PLACEMENT_RULES`, without that prefix.
    placement_rules: Properties,
}

impl<'a> CapacityFile<'a> {
    /// Reads the file on top of the ResourceManager's configuration, as the scheduler does.
    pub fn parse(root: &Element, path: &str, site: &'a SourcedProperties) -> Result<Self> {
        let mut all = site.properties.clone();
        all.load(root, path)?;
        Ok(Self::new(all, SettingSource::File, site))
    }

    pub fn from_store(store: &Properties, site: &'a SourcedProperties) -> Self {
        let mut all = site.properties.clone();
        all.override_with(store);
        Self::new(all, SettingSource::Store, site)
    }

    fn new(mut all: Properties, source: SettingSource, site: &'a SourcedProperties) -> Self {
        all.expand(|_| None);
        let scheduler = SourcedProperties { properties: all.below(PREFIX), source, is_complete: true };
        Self { site, scheduler, placement_rules: all.below(PLACEMENT_RULES) }
    }

    /// Returns only the scheduler's properties that the ResourceManager's own configuration has.
    pub fn absent(site: &'a SourcedProperties) -> Self {
        let scheduler = SourcedProperties { is_complete: false, ..site.below(PREFIX) };
        Self { site, scheduler, placement_rules: site.properties.below(PLACEMENT_RULES) }
    }

    /// Returns the queues that the file declares. Their settings are unknown until `merge_into` fills them in.
    pub fn declared_queues(&self) -> Vec<QueueConfiguration> {
        let mut queues = Vec::new();
        let mut seen = BTreeSet::new();
        let mut unvisited = vec![("root".to_owned(), None)];
        while let Some((path, parent)) = unvisited.pop() {
            if !seen.insert(path.clone()) {
                continue;
            }
            let children: Vec<_> = self.scheduler.properties.list(&format!("{path}.queues")).collect();
            for child in children.iter().rev() {
                unvisited.push((format!("{path}.{child}"), Some(queues.len())));
            }
            let managed = self.is_on(&path, "auto-create-child-queue.enabled");
            let mut auto_creation = None;
            if managed || self.is_on(&path, "auto-queue-creation-v2.enabled") {
                auto_creation = Some(Box::new(AutoCreationSettings { managed, ..AutoCreationSettings::default() }));
            }
            let is_leaf = children.is_empty() && auto_creation.is_none() && !self.is_on(&path, "reservable");
            queues.push(QueueConfiguration { path, parent, is_leaf, auto_creation, ..QueueConfiguration::default() });
        }
        queues
    }

    /// Returns why the running cluster does not use this file, as the rest of a sentence that starts with its path.
    pub fn mismatch(&self, running: &Cluster) -> Option<String> {
        if uses_store(&self.site.properties) {
            let store = self.site.properties.get(STORE_CLASS)?;
            return Some(format!("is not in use: the scheduler keeps its configuration in the {store} store"));
        }
        let declared: BTreeSet<_> = self.declared_queues().into_iter().map(|queue| queue.path).collect();
        if let Some(path) = declared.iter().find(|path| running.queue_at(path).is_none()) {
            return Some(format!("is out of date: the cluster has no queue {path}"));
        }
        let is_missing = |&id: &QueueId| !declared.contains(&running.queues[id].path) && self.must_declare(running, id);
        if let Some(missing) = (0..running.queues.len()).find(is_missing) {
            return Some(format!("is out of date: it does not have the queue {}", running.queues[missing].path));
        }
        let is_declared = |queue: &QueueConfiguration| declared.contains(&queue.path);
        let (path, difference) = stale::first_difference(running, is_declared, |merged| self.merge_settings(merged))?;
        Some(format!("is out of date: {} of {path} differs from the cluster's", property_name(difference)))
    }

    /// Returns false for a queue that the scheduler may have created. Not every release marks those as created.
    fn must_declare(&self, running: &Cluster, id: QueueId) -> bool {
        let queue = &running.queues[id];
        let Some(parent) = queue.parent else { return true };
        let parent_path = &running.queues[parent].path;
        queue.origin == Origin::Configured
            && running.path_to_root(parent).all(|ancestor| running.queues[ancestor].auto_creation.is_none())
            && !self.is_on(parent_path, "auto-create-child-queue.enabled")
            && !self.is_on(parent_path, "reservable")
    }

    /// Fills in the settings that the configuration does not know yet. `read_file` returns the text of another file in
    /// the configuration directory, for JSON mapping rules.
    pub fn merge_into(
        &self,
        configuration: &mut Configuration,
        read_file: impl FnOnce(&str) -> Result<Option<String>>,
    ) -> Result<()> {
        self.merge_settings(configuration);
        configuration.placement =
            mappings::placement(&self.scheduler, &self.placement_rules, configuration.rules, read_file)?;
        Ok(())
    }

    fn merge_settings(&self, configuration: &mut Configuration) {
        configuration.file_read = self.scheduler.is_complete;
        if configuration.rules.is_vendor_build {
            // A file uses a later release's feature only if the vendor has added it.
            let properties = &self.scheduler.properties;
            configuration.rules.has_mapping_rules |= properties.get("mapping-rule-format").is_some();
            configuration.rules.has_global_user_limits |= properties.get("mapping-rule-format").is_some();
        }
        self.merge_cluster_settings(configuration);

        let defaults = &mut configuration.queue_defaults;
        defaults.partition_mut(NO_LABEL).am_fraction = self.scheduler.parsed("maximum-am-resource-percent");
        defaults.max_running = self.limit("max-parallel-apps");
        if configuration.rules.has_global_user_limits {
            defaults.user_limit_percent = self.scheduler.parsed("minimum-user-limit-percent");
            defaults.user_limit_factor = self.scheduler.parsed("user-limit-factor");
        }
        let per_queue = self.scheduler.properties.parsed::<u64>("global-queue-max-application");
        defaults.max_apps = self.scheduler.setting(per_queue.filter(|&limit| limit > 0).map(Some));

        for queue in &mut configuration.queues {
            let own = self.scheduler.below(&format!("{}.", queue.path));
            let mut settings = queue_settings(&own, &configuration.types);
            // A queue that the scheduler has created takes its ACL from a template.
            if own.is_complete && queue.origin == Origin::Configured {
                let submit = own.properties.untrimmed("acl_submit_applications");
                let administer = own.properties.untrimmed("acl_administer_queue");
                settings.acl = Setting::Set(acl::of_queue(submit, administer, queue.parent.is_none()), own.source);
            }
            if !configuration.rules.enforces_queue_max_allocation {
                settings.max_allocation = Setting::Default;
            }
            queue.settings.fill_from(settings);
            merge_auto_creation(queue, &own, &configuration.types);
            if let Some(creation) = &mut queue.auto_creation {
                let depth = "auto-queue-creation-v2.maximum-queue-depth";
                creation.max_depth = own.parsed(depth).or(&self.scheduler.parsed(depth)).clone();
            }
        }
    }

    fn merge_cluster_settings(&self, configuration: &mut Configuration) {
        let scheduler = &self.scheduler;
        let settings = &mut configuration.settings;
        let class = scheduler.properties.get("resource-calculator");
        let calculator =
            class.map(|class| if class.contains("Dominant") { Calculator::Dominant } else { Calculator::Memory });
        settings.calculator.fill_from(scheduler.setting(calculator));
        settings.legacy_queue_mode.fill_from(scheduler.flag("legacy-queue-mode.enabled"));
        settings.preemption.fill_from(self.site.flag("yarn.resourcemanager.scheduler.monitor.enable"));
        settings.preempts_within_queues =
            self.site.flag("yarn.resourcemanager.monitor.capacity.preemption.intra-queue-preemption.enabled");
        settings.ignored_over_capacity =
            self.site.parsed("yarn.resourcemanager.monitor.capacity.preemption.max_ignored_over_capacity");
        settings.max_apps = scheduler.parsed("maximum-applications");
        settings.places_on_many_nodes = scheduler.flag("multi-node-placement-enabled");
        settings.continues_looking = scheduler.flag("reservations-continue-look-all-nodes");
        if !configuration.rules.limits_running_apps {
            return;
        }
        settings.default_user_max_running = self.limit("user.max-parallel-apps");
        for (name, value) in scheduler.properties.below("user.").iter() {
            if let Some(user) = name.strip_suffix(".max-parallel-apps")
                && let Some(limit) = parse_as_java(value)
            {
                settings.user_max_running.insert(user.to_owned(), Setting::Set(limit, scheduler.source));
            }
        }
    }

    fn limit(&self, name: &str) -> Setting<Option<u64>> {
        self.scheduler.setting(self.scheduler.properties.parsed(name).map(count_limit))
    }

    fn is_on(&self, path: &str, name: &str) -> bool {
        self.scheduler.flag(&format!("{path}.{name}")).is_on()
    }
}

fn property_name(difference: Difference) -> &'static str {
    match difference {
        Difference::Guarantee => "capacity",
        Difference::Maximum => "maximum-capacity",
        Difference::AmPercent => "maximum-am-resource-percent",
        Difference::State => "state",
        Difference::Acl => "the ACL",
        Difference::Labels => "accessible-node-labels",
        Difference::DefaultLabel => "default-node-label-expression",
        Difference::MaxAllocation => "the maximum allocation",
        Difference::Preemption => "disable_preemption",
        Difference::Priority => "priority",
        Difference::AppPriority => "default-application-priority",
        Difference::Policy => "ordering-policy",
        Difference::MaxApps => "maximum-applications",
        Difference::MaxRunning => "max-parallel-apps",
        Difference::UserLimitPercent => "minimum-user-limit-percent",
        Difference::UserLimitFactor => "user-limit-factor",
        Difference::UserWeight => "a user's weight",
    }
}

fn merge_auto_creation(queue: &mut QueueConfiguration, own: &SourcedProperties, types: &ResourceTypes) {
    // Older releases do not show that a parent is managed.
    if queue.auto_creation.is_none() && !queue.is_leaf && own.flag("auto-create-child-queue.enabled").is_on() {
        queue.auto_creation = Some(Box::new(AutoCreationSettings { managed: true, ..AutoCreationSettings::default() }));
    }
    let Some(creation) = &mut queue.auto_creation else { return };
    if creation.managed {
        creation.max_children = own.parsed("auto-create-child-queue.max-queues");
        let template = own.below("leaf-queue-template.");
        if creation.template.is_none() && template.properties.iter().next().is_some() {
            creation.template = Some(queue_settings(&template, types));
        }
        return;
    }
    creation.max_children = own.parsed("auto-queue-creation-v2.max-queues");
    if creation.template.is_none() && own.is_complete {
        let for_all = own.properties.below("auto-queue-creation-v2.template.");
        let for_leaves = own.properties.below("auto-queue-creation-v2.leaf-template.");
        let pairs = for_all.iter().chain(for_leaves.iter());
        let properties = pairs.map(|(name, value)| (name.to_owned(), value.to_owned())).collect();
        let template = SourcedProperties { properties, source: own.source, is_complete: true };
        creation.template = Some(queue_settings(&template, types));
    }
}
