//! The allocation file as a whole: the queue tree, the users, and how it compares with a running cluster.

use std::collections::BTreeMap;

use yarn_error::{Error, Result};
use yarn_model::{
    AutoCreationSettings, Capacity, CapacityEntry, Cluster, Configuration, MEMORY, NO_LABEL, Origin, Queue,
    QueueConfiguration, QueueId, QueueSettings, ReleaseRules, ResourceTypes, Setting, SettingSource, UNLIMITED,
};

use super::placement_policy;
use super::queue_settings::{maximum, parsed, queue_defaults, queue_settings, setting};
use crate::site::SourcedProperties;
use crate::stale::{self, Difference};
use crate::values::{count_limit, file_name};
use crate::xml::Element;

const DEFAULT_QUEUE: &str = "root.default";

pub struct AllocationFile<'a> {
    allocations: &'a Element,
    /// The `<queue>` elements by path.
    declared: BTreeMap<String, &'a Element>,
}

pub fn allocation_file_name(site: &SourcedProperties) -> &str {
    site.properties.get("yarn.scheduler.fair.allocation.file").map_or("fair-scheduler.xml", file_name)
}

/// Sets what the Fair Scheduler takes from `yarn-site.xml`.
pub fn merge_site_settings(configuration: &mut Configuration, site: &SourcedProperties) {
    configuration.settings.preemption = site.flag("yarn.scheduler.fair.preemption");
    configuration.placement = placement_policy::placement(None, site);
}

impl<'a> AllocationFile<'a> {
    pub fn parse(root: &'a Element, path: &str) -> Result<Self> {
        if root.name != "allocations" {
            let message = format!("{path} is not an allocation file: its root is <{}>, not <allocations>", root.name);
            return Err(Error::new(message).help("check that it is the right file"));
        }
        let mut declared = BTreeMap::new();
        collect_queues(root, "root", &mut declared);
        Ok(Self { allocations: root, declared })
    }

    /// Returns the queues that exist after a start with this file. Their settings are unknown until `merge_into` fills
    /// them in.
    pub fn declared_queues(&self, rules: ReleaseRules) -> Vec<QueueConfiguration> {
        let mut paths: Vec<_> = self.declared.keys().map(String::as_str).collect();
        if !rules.fair_omits_default_queue {
            paths.push(DEFAULT_QUEUE);
        }
        let mut queues = vec![QueueConfiguration { path: "root".to_owned(), ..QueueConfiguration::default() }];
        let mut ids = BTreeMap::from([("root", 0)]);
        for path in paths {
            // A name with dots declares the parents on its path too.
            let ends = path.match_indices('.').map(|(end, _)| end).chain([path.len()]);
            let mut parent = None;
            for end in ends {
                let own_path = &path[..end];
                let id = *ids.entry(own_path).or_insert(queues.len());
                if id == queues.len() {
                    let is_leaf = !self.is_marked_as_parent(own_path);
                    queues.push(QueueConfiguration {
                        path: own_path.to_owned(),
                        parent,
                        is_leaf,
                        ..Default::default()
                    });
                }
                if let Some(parent) = parent {
                    queues[parent].is_leaf = false;
                }
                parent = Some(id);
            }
        }
        queues
    }

    fn is_marked_as_parent(&self, path: &str) -> bool {
        self.declared.get(path).is_some_and(|queue| {
            queue.attribute("type") == Some("parent") || queue.children_named("reservation").next().is_some()
        })
    }

    /// Returns why the running cluster does not use this file, as the rest of a sentence that starts with its path.
    ///
    /// Any queue may have been created on first use, so a queue that is missing from the file proves nothing.
    pub fn mismatch(&self, running: &Cluster, site: &SourcedProperties) -> Option<String> {
        let declared = self.declared_queues(ReleaseRules { fair_omits_default_queue: true, ..running.rules });
        if let Some(queue) = declared.iter().find(|queue| running.queue_at(&queue.path).is_none()) {
            return Some(format!("is out of date: the cluster has no queue {}", queue.path));
        }
        let is_declared = |queue: &QueueConfiguration| self.declared.contains_key(&queue.path);
        let (path, name) = match stale::first_difference(running, is_declared, |merged| self.merge_into(merged, site)) {
            Some((path, difference)) => (path, element_name(difference)),
            None => (0..running.queues.len())
                .find_map(|id| Some((running.queues[id].path.clone(), self.differing_setting(running, id)?)))?,
        };
        Some(format!("is out of date: {name} of {path} differs from the cluster's"))
    }

    /// Compares what also applies to a queue that the file does not declare.
    fn differing_setting(&self, running: &Cluster, id: QueueId) -> Option<&'static str> {
        let queue = &running.queues[id];
        let parent = &running.queues[queue.parent?];
        let own_limit = self.declared.get(&queue.path).and_then(|own| parsed(own, "maxRunningApps"));
        let max_running = own_limit.or(parsed(self.allocations, "queueMaxAppsDefault")).and_then(count_limit);
        if queue.is_leaf && max_running != queue.max_running {
            return Some("maxRunningApps");
        }

        let reported = running.configuration.queues[id].settings.partition(NO_LABEL).maximum.value();
        let is_limited = reported.and_then(Capacity::absolute).is_some_and(|maximum| maximum[MEMORY] < UNLIMITED);
        if is_limited && self.maximum_of(&queue.path, &running.types).value().is_none() {
            return Some("maxResources");
        }

        let mut siblings = parent.children.iter().map(|&sibling| &running.queues[sibling]);
        let sibling = siblings.find(|sibling| follows_weight(sibling))?;
        (follows_weight(queue) && !self.weights_match_shares(queue, sibling)).then_some("the weight")
    }

    /// Returns whether two siblings' steady fair shares have the ratio of their weights in the file.
    fn weights_match_shares(&self, one: &Queue, other: &Queue) -> bool {
        let weight =
            |queue: &Queue| self.declared.get(&queue.path).and_then(|own| parsed(own, "weight")).unwrap_or(1.0);
        let left = one.fair.steady_share[MEMORY] as f64 * weight(other);
        let right = other.fair.steady_share[MEMORY] as f64 * weight(one);
        (left - right).abs() <= 0.05 * left.max(right) + weight(one) + weight(other)
    }

    /// Returns the maximum that the file gives a queue, whether or not it declares the queue.
    fn maximum_of(&self, path: &str, types: &ResourceTypes) -> Setting<Capacity> {
        let parent_path = path.rsplit_once('.').map(|(parent, _)| parent);
        let parent = parent_path.and_then(|parent| self.declared.get(parent));
        let own = match (self.declared.get(path), parent) {
            (Some(queue), _) => maximum(queue, "maxResources", types),
            (None, Some(parent)) => maximum(parent, "maxChildResources", types),
            (None, None) => Setting::Default,
        };
        if own.value().is_some() {
            return own;
        }
        maximum(self.allocations, "queueMaxResourcesDefault", types)
    }

    /// Fills in the settings that the configuration does not know yet.
    pub fn merge_into(&self, configuration: &mut Configuration, site: &SourcedProperties) {
        let types = &configuration.types;
        configuration.file_read = true;
        configuration.placement = placement_policy::placement(Some(self.allocations), site);
        configuration.queue_defaults = queue_defaults(self.allocations, types);

        let settings = &mut configuration.settings;
        settings.default_user_max_running = setting(parsed(self.allocations, "userMaxAppsDefault").map(count_limit));
        for user in self.allocations.children_named("user") {
            if let Some(name) = user.attribute("name")
                && let Some(limit) = parsed(user, "maxRunningApps")
            {
                settings.user_max_running.insert(name.to_owned(), setting(Some(limit)));
            }
        }

        let undeclared = Element::default();
        for queue in &mut configuration.queues {
            let declared = self.declared.get(&queue.path).copied();
            let is_root = queue.parent.is_none();
            if declared.is_none() && !is_root && queue.path != DEFAULT_QUEUE {
                queue.origin = Origin::Dynamic;
            }
            let element = declared.unwrap_or(&undeclared);
            let mut settings = queue_settings(element, is_root, types);
            settings.partition_mut(NO_LABEL).maximum = self.maximum_of(&queue.path, types);
            if !configuration.rules.fair_has_max_allocation {
                settings.max_allocation = Setting::Default;
            }
            queue.settings.fill_from(settings);

            if configuration.rules.fair_has_child_maximum && element.text_of("maxChildResources").is_some() {
                let mut template = QueueSettings::default();
                template.partition_mut(NO_LABEL).maximum = maximum(element, "maxChildResources", types);
                let creation = AutoCreationSettings { template: Some(template), ..AutoCreationSettings::default() };
                queue.auto_creation = Some(Box::new(creation));
            }
        }
    }

    /// Completes the maximums of a running cluster. The REST API limits a maximum to the size of the cluster, and
    /// shows a percentage as an amount. The file says what happens when the cluster grows.
    pub fn refine_maximums(&self, configuration: &mut Configuration, running: &Cluster) {
        let total = running.total(NO_LABEL);
        for (queue, resolved) in configuration.queues.iter_mut().zip(&running.queues) {
            let written = self.maximum_of(&queue.path, &running.types);
            let Some(written) = written.value() else { continue };
            let Some(reported) = resolved.share(NO_LABEL).maximum else { continue };
            let mut source = SettingSource::File;
            let mut entries = Vec::new();
            for resource in 0..ResourceTypes::MOST {
                let entry = written.entry(resource);
                if entry.amount_of(total[resource]).min(total[resource]) == reported[resource] {
                    entries.push(entry);
                    continue;
                }
                // The value comes from the cluster, and only its form from the file.
                source = SettingSource::Rest;
                entries.push(match entry {
                    CapacityEntry::Percent(_) => {
                        CapacityEntry::Percent(100.0 * reported[resource] as f64 / total[resource].max(1) as f64)
                    }
                    _ => CapacityEntry::Absolute(reported[resource]),
                });
            }
            queue.settings.partition_mut(NO_LABEL).maximum = Setting::Set(Capacity::from_entries(entries), source);
        }
    }
}

fn element_name(difference: Difference) -> &'static str {
    match difference {
        Difference::Guarantee => "minResources",
        Difference::Maximum => "maxResources",
        Difference::MaxAllocation => "maxContainerAllocation",
        Difference::Preemption => "allowPreemptionFrom",
        Difference::Policy => "schedulingPolicy",
        Difference::MaxRunning => "maxRunningApps",
        _ => "a setting",
    }
}

/// Returns whether a queue's steady fair share lies strictly between its minimum and its maximum.
fn follows_weight(queue: &Queue) -> bool {
    let share = queue.share(NO_LABEL);
    let steady = queue.fair.steady_share[MEMORY];
    share.guarantee.is_some_and(|minimum| steady > minimum[MEMORY])
        && share.maximum.is_some_and(|maximum| steady < maximum[MEMORY])
}

/// The top level may or may not name the root queue. `pool` is an old name for `queue`.
fn collect_queues<'a>(element: &'a Element, path: &str, declared: &mut BTreeMap<String, &'a Element>) {
    for child in element.children.iter().filter(|child| child.name == "queue" || child.name == "pool") {
        let name = child.attribute("name").unwrap_or_default().trim();
        let is_root = element.name == "allocations" && name.eq_ignore_ascii_case("root");
        let child_path = if is_root { "root".to_owned() } else { format!("{path}.{name}") };
        collect_queues(child, &child_path, declared);
        declared.insert(child_path, child);
    }
}
