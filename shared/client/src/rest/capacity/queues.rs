//! Splits the Capacity Scheduler's queue tree into settings, load and the values that the scheduler has derived.

use std::collections::BTreeMap;

use yarn_config::acl;
use yarn_config::capacity::{parse_capacity, queue_settings};
use yarn_config::site::SourcedProperties;
use yarn_config::values::count_limit;
use yarn_model::{
    Acl, AutoCreationSettings, Capacity, CapacityEntry, Configuration, DerivedSize, DerivedValue, MEMORY, NO_LABEL,
    Origin, PartitionLoad, PartitionSettings, Policy, QueueConfiguration, QueueId, QueueLoad, QueueSettings, QueueUser,
    ResourceTypes, SchedulerKind, Setting, SettingSource, VCORES,
};

use super::queue_info::{Capacities, CapacityQueueInfo, TemplateProperty, UserInfo};
use crate::rest::scheduler_reader::Shown;
use crate::rest::wire::{self, Amount, Lenient, Wrapped};

pub fn add_tree(shown: &mut Shown, root: &CapacityQueueInfo) {
    let configuration = &mut shown.configuration;
    configuration.scheduler = SchedulerKind::Capacity;
    // Vendors backport newer schedulers to older releases, so the reply overrides the release number.
    let rules = &mut configuration.rules;
    rules.takes_full_paths |= root.queues.0.iter().any(|queue| queue.queue_path.is_some());
    if let Some(capacities) = root.capacities.0.first() {
        rules.keeps_effective_resources = capacities.effective_min_resource.is_some();
    }
    if root.max_parallel_apps.is_some() {
        rules.limits_running_apps = true;
        rules.shows_running_limits = true;
    }
    // Flexible queue creation, which this field belongs to, came after the features below.
    if root.queues.0.iter().any(|queue| queue.creation_method.is_some()) {
        rules.has_mapping_rules = true;
        rules.maps_named_leaf = false;
        rules.has_absolute_templates = true;
    }
    if mixes_capacity_modes(root, &configuration.types) {
        configuration.rules.has_capacity_vectors = true;
        configuration.settings.legacy_queue_mode = Setting::inferred(false);
    }
    add_queue(shown, root, None);
    sum_up_parents(shown);

    // A leaf is shown as preemptable only if the preemption monitor is on.
    let mut leaves = shown.configuration.queues.iter().filter(|queue| queue.is_leaf);
    let has_preemption = leaves.any(|leaf| leaf.settings.preemptable.is_on());
    shown.configuration.settings.preemption = Setting::inferred(has_preemption);
    let usages = shown.load.queues.iter().flat_map(|queue| queue.partitions.values());
    shown.allocations.rounded_memory.extend(usages.filter_map(|usage| Some(usage.am_limit?[MEMORY])));
}

/// Returns whether some siblings, or the resources of one queue, mix percentages, weights and amounts. The legacy queue
/// mode does not allow that.
fn mixes_capacity_modes(parent: &CapacityQueueInfo, types: &ResourceTypes) -> bool {
    let children = &parent.queues.0;
    let vectors = children.iter().filter_map(|child| capacity_vector(child.capacities.0.first()?, types));
    let entries = vectors.flat_map(|vector| [vector.entry(MEMORY), vector.entry(VCORES)]);
    // A capacity of zero is valid beside any other kind.
    let non_zero = entries.filter(|entry| !matches!(entry, CapacityEntry::Percent(0.0) | CapacityEntry::Absolute(0)));
    let modes: Vec<_> = non_zero.map(|entry| std::mem::discriminant(&entry)).collect();
    modes.windows(2).any(|pair| pair[0] != pair[1]) || children.iter().any(|child| mixes_capacity_modes(child, types))
}

fn capacity_vector(capacities: &Capacities, types: &ResourceTypes) -> Option<Capacity> {
    parse_capacity(&capacities.queue_capacity_vector_info.as_ref()?.configured_capacity_vector, types)
}

/// Sets each parent's usage to the sum of its children's. The reply has no usage for the root queue.
fn sum_up_parents(shown: &mut Shown) {
    let loads = &mut shown.load.queues;
    for (id, queue) in shown.configuration.queues.iter().enumerate().rev() {
        let Some(parent) = queue.parent else { continue };
        for (partition, usage) in loads[id].partitions.clone() {
            let sum = loads[parent].partitions.entry(partition).or_default();
            sum.used += usage.used;
            sum.reserved += usage.reserved;
            sum.pending += usage.pending;
        }
    }
}

fn add_queue(shown: &mut Shown, info: &CapacityQueueInfo, parent: Option<QueueId>) {
    let Some(name) = info.name() else { return };
    let configuration = &shown.configuration;
    let types = &configuration.types;
    let mut settings = settings(info, configuration);
    let mut derived = vec![DerivedValue::MaxAppsPerUser(info.max_applications_per_user.and_then(count_limit))];

    let default_partition = [default_partition(info)];
    let partitions = if info.capacities.0.is_empty() { &default_partition } else { &info.capacities.0[..] };
    for capacities in partitions {
        let partition = &capacities.partition_name;
        settings.partitions.insert(partition.clone(), partition_settings(info, capacities, parent, configuration));
        let size = |amount: &Option<Amount>, percent: Lenient| {
            DerivedSize::new(amount.as_ref().map(|amount| amount.to_model(types)), percent.0 as f32)
        };
        let guarantee = size(&capacities.effective_min_resource, capacities.absolute_capacity);
        let maximum = size(&capacities.effective_max_resource, capacities.absolute_max_capacity);
        derived.push(DerivedValue::Guarantee { partition: partition.clone(), size: guarantee });
        derived.push(DerivedValue::Maximum { partition: partition.clone(), size: maximum });
    }

    let queue = QueueConfiguration {
        path: parent.map_or(name.to_owned(), |parent| format!("{}.{name}", configuration.queues[parent].path)),
        parent,
        is_leaf: info.is_leaf(),
        origin: match info.creation_method.as_deref() {
            Some("dynamicFlexible") => Origin::Dynamic,
            _ if info.is_auto_created_leaf_queue => Origin::Mapped,
            _ => Origin::Configured,
        },
        settings,
        auto_creation: auto_creation(info, types).map(Box::new),
    };
    let load = load(info, types);
    let id = shown.add_queue(queue, load, derived);
    for child in &info.queues.0 {
        add_queue(shown, child, Some(id));
    }
}

/// Returns the capacities of a release that does not show partitions.
fn default_partition(info: &CapacityQueueInfo) -> Capacities {
    Capacities {
        capacity: info.capacity,
        max_capacity: info.max_capacity,
        absolute_capacity: info.absolute_capacity.unwrap_or(Lenient(100.0)),
        absolute_max_capacity: info.absolute_max_capacity.unwrap_or(Lenient(100.0)),
        ..Capacities::default()
    }
}

fn settings(info: &CapacityQueueInfo, configuration: &Configuration) -> QueueSettings {
    let types = &configuration.types;
    let policy = info.ordering_policy_info.as_deref().map(|name| match name {
        "fair" | "priority-utilization" => Policy::Fair,
        _ => Policy::Fifo,
    });
    let mut settings = QueueSettings {
        stopped: Setting::from_rest(info.state.as_ref().map(|state| state != "RUNNING")),
        acl: Setting::from_rest(acl(info)),
        labels: Setting::from_rest(Some(info.node_labels.0.clone())),
        max_allocation: Setting::from_rest(info.maximum_allocation.as_ref().map(|maximum| maximum.to_bound(types))),
        preemptable: Setting::from_rest(Some(!info.preemption_disabled)),
        priority: Setting::from_rest(info.queue_priority),
        default_app_priority: Setting::from_rest(info.default_priority),
        policy: Setting::from_rest(policy),
        max_apps: Setting::from_rest(info.max_applications.map(count_limit)),
        ..QueueSettings::default()
    };
    if configuration.rules.shows_partitions {
        let label = info.default_node_label_expression.clone().filter(|label| label != "<DEFAULT_PARTITION>");
        settings.default_label = Setting::from_rest(Some(label.unwrap_or_default()));
    }
    if configuration.rules.shows_running_limits {
        settings.max_running = Setting::from_rest(Some(info.max_parallel_apps.and_then(count_limit)));
    }
    if info.is_leaf() {
        settings.user_limit_percent = Setting::from_rest(Some(info.user_limit.0 as f32));
        settings.user_limit_factor = Setting::from_rest(Some(info.user_limit_factor.0 as f32));
    }
    for user in &info.users.0 {
        if let Some(weight) = user.user_weight {
            settings.user_weights.insert(user.username.clone(), Setting::from_rest(Some(weight.0 as f32)));
        }
    }
    settings
}

fn partition_settings(
    info: &CapacityQueueInfo,
    shown: &Capacities,
    parent: Option<QueueId>,
    configuration: &Configuration,
) -> PartitionSettings {
    let types = &configuration.types;
    let is_absolute = info.is_absolute_resource || shown.configured_min_resource.memory > 0;
    let uses_vectors = configuration.settings.legacy_queue_mode.get() == Some(false);
    let capacity = if parent.is_none() {
        Capacity::Percent(configured_percent(shown.absolute_capacity))
    } else if uses_vectors && let Some(vector) = capacity_vector(shown, types) {
        vector
    } else if is_absolute {
        Capacity::Absolute(shown.configured_min_resource.to_model(types))
    } else if let Some(weight) = shown.weight.filter(|weight| weight.0 >= 0.0) {
        Capacity::Weight(weight.0)
    } else {
        Capacity::Percent(configured_percent(shown.capacity))
    };
    let maximum = if shown.configured_max_resource.memory > 0 {
        Setting::from_rest(Some(Capacity::Absolute(shown.configured_max_resource.to_model(types))))
    } else if is_absolute && !uses_vectors {
        Setting::Default
    } else if shown.absolute_max_capacity.0 == 0.0 {
        // `maxCapacity` shows 0 as 100.
        Setting::from_rest(Some(Capacity::Percent(0.0)))
    } else {
        Setting::from_rest(Some(Capacity::Percent(configured_percent(shown.max_capacity))))
    };
    PartitionSettings {
        capacity: Setting::from_rest(Some(capacity)),
        maximum,
        am_fraction: Setting::from_rest(shown.am_percent.map(|percent| (round_percent(percent) / 100.0) as f32)),
    }
}

/// Returns a percentage as it was configured: 30, where the reply has 30.000002. The scheduler divides it by 100 and
/// the reply multiplies it again, which can change the last bit.
fn configured_percent(shown: Lenient) -> f64 {
    let rounded = round_percent(shown);
    if rounded as f32 / 100.0 * 100.0 == shown.0 as f32 { rounded } else { shown.0 }
}

fn round_percent(percent: Lenient) -> f64 {
    (percent.0 * 1e4).round() / 1e4
}

fn acl(info: &CapacityQueueInfo) -> Option<Acl> {
    let list = |access_type| {
        let shown = info.queue_acls.0.iter().find(|acl| acl.access_type == access_type)?;
        Some(shown.access_control_list.as_deref().unwrap_or_default())
    };
    Some(acl::union([list("SUBMIT_APP")?, list("ADMINISTER_QUEUE")?]))
}

fn auto_creation(info: &CapacityQueueInfo, types: &ResourceTypes) -> Option<AutoCreationSettings> {
    let template = |lists: &[&Wrapped<TemplateProperty>]| {
        let pair = |property: &TemplateProperty| {
            (property.name.trim_start_matches("leaf-queue-template.").to_owned(), property.value.clone())
        };
        let properties = lists.iter().flat_map(|list| &list.0).map(pair).collect();
        queue_settings(&SourcedProperties { properties, source: SettingSource::Rest, is_complete: true }, types)
    };
    let managed = info.is_managed_parent();
    let template = if managed {
        info.leaf_queue_template.as_ref().filter(|list| !list.0.is_empty()).map(|list| template(&[list]))
    } else if info.auto_creation_eligibility.as_deref() == Some("flexible") {
        Some(template(&[&info.auto_queue_template_properties, &info.auto_queue_leaf_template_properties]))
    } else {
        return None;
    };
    Some(AutoCreationSettings { managed, template, ..AutoCreationSettings::default() })
}

/// Returns a leaf's load. A parent's is left empty, and is summed up later.
fn load(info: &CapacityQueueInfo, types: &ResourceTypes) -> QueueLoad {
    let Some(active_apps) = info.num_active_applications.map(wire::count) else { return QueueLoad::default() };
    let pending_apps = wire::count(info.num_pending_applications);
    let convert = |amount: &Option<Amount>| amount.as_ref().map(|amount| amount.to_model(types));
    let mut partitions = BTreeMap::new();
    for usage in &info.resources.0 {
        let load = PartitionLoad {
            used: usage.used.to_model(types),
            reserved: usage.reserved.to_model(types),
            pending: usage.pending.to_model(types),
            am_used: usage.am_used.to_model(types),
            am_limit: convert(&usage.am_limit),
            user_am_limit: None,
        };
        partitions.insert(usage.partition_name.clone(), load);
    }
    if info.capacities.0.is_empty() {
        let load = partitions.entry(NO_LABEL.to_owned()).or_default();
        load.used = info.resources_used.to_model(types);
        load.am_used = info.used_am_resource.to_model(types);
        load.am_limit = convert(&info.am_resource_limit);
        load.user_am_limit = convert(&info.user_am_resource_limit);
    }
    QueueLoad {
        active_apps,
        pending_apps,
        held_apps: wire::count(info.num_applications).saturating_sub(active_apps + pending_apps),
        users: info.users.0.iter().map(|info| user(info, types)).collect(),
        partitions,
        ..QueueLoad::default()
    }
}

fn user(info: &UserInfo, types: &ResourceTypes) -> QueueUser {
    let mut user = QueueUser {
        name: info.username.clone(),
        weight: info.user_weight.map_or(1.0, |weight| weight.0 as f32),
        asking: info.is_active,
        active_apps: wire::count(info.num_active_applications),
        pending_apps: wire::count(info.num_pending_applications),
        ..QueueUser::default()
    };
    for usage in &info.resources.0 {
        user.used.insert(usage.partition_name.clone(), usage.used.to_model(types));
        user.am_used.insert(usage.partition_name.clone(), usage.am_used.to_model(types));
    }
    if info.resources.0.is_empty() {
        user.used.insert(NO_LABEL.to_owned(), info.resources_used.to_model(types));
        user.am_used.insert(NO_LABEL.to_owned(), info.am_resource_used.to_model(types));
    }
    user
}
