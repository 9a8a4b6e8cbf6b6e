//! The elements of one queue in the allocation file, and the defaults for all queues.

use std::str::FromStr;

use yarn_model::{
    Capacity, Estimate, NO_LABEL, Policy, QueueSettings, ResourceTypes, Setting, SettingSource, UNLIMITED,
};

use crate::acl;
use crate::values::{self, count_limit};
use crate::xml::Element;

/// Reads a `<queue>` element. An empty element stands for a queue that the file does not declare.
pub fn queue_settings(queue: &Element, is_root: bool, types: &ResourceTypes) -> QueueSettings {
    let acl = acl::of_queue(queue.text_of("aclSubmitApps"), queue.text_of("aclAdministerApps"), is_root);
    let max_allocation = queue.text_of("maxContainerAllocation").and_then(|text| values::max_allocation(text, types));
    let policy = queue.text_of("schedulingPolicy").or(queue.text_of("schedulingMode"));
    let mut settings = QueueSettings {
        acl: setting(Some(acl)),
        max_allocation: setting(max_allocation),
        preemptable: setting(parsed(queue, "allowPreemptionFrom")),
        policy: setting(policy.map(scheduling_policy)),
        max_running: setting(parsed(queue, "maxRunningApps").map(count_limit)),
        weight: setting(parsed(queue, "weight").filter(|weight: &f64| weight.is_finite()).map(Estimate::exact)),
        am_share: setting(parsed(queue, "maxAMShare").map(am_share)),
        has_preemption_timeout: setting(has_preemption_timeout(queue).then_some(true)),
        has_fair_share_timeout: has_any(queue, &["fairSharePreemptionTimeout"]),
        has_min_share_timeout: has_any(queue, &["minSharePreemptionTimeout"]),
        preemption_threshold: setting(parsed(queue, "fairSharePreemptionThreshold")),
        ..QueueSettings::default()
    };
    // The scheduler ignores a minimum that is a percentage.
    let minimum = queue.text_of("minResources").filter(|text| !text.contains('%'));
    let minimum = minimum.and_then(|text| values::resource_entries(text, 0, types));
    let partition = settings.partition_mut(NO_LABEL);
    partition.capacity = setting(minimum.map(Capacity::from_entries));
    partition.maximum = maximum(queue, "maxResources", types);
    settings
}

/// Reads the defaults for queues from the `<allocations>` element.
pub fn queue_defaults(allocations: &Element, types: &ResourceTypes) -> QueueSettings {
    let mut defaults = QueueSettings {
        policy: setting(allocations.text_of("defaultQueueSchedulingPolicy").map(scheduling_policy)),
        max_running: setting(parsed(allocations, "queueMaxAppsDefault").map(count_limit)),
        weight: Setting::Default,
        am_share: setting(parsed(allocations, "queueMaxAMShareDefault").map(am_share)),
        has_preemption_timeout: setting(has_preemption_timeout(allocations).then_some(true)),
        has_fair_share_timeout: has_any(
            allocations,
            &["defaultFairSharePreemptionTimeout", "fairSharePreemptionTimeout"],
        ),
        has_min_share_timeout: has_any(allocations, &["defaultMinSharePreemptionTimeout"]),
        preemption_threshold: setting(parsed(allocations, "defaultFairSharePreemptionThreshold")),
        ..QueueSettings::default()
    };
    defaults.partition_mut(NO_LABEL).maximum = maximum(allocations, "queueMaxResourcesDefault", types);
    defaults
}

/// Reads the child element `name` as a maximum.
pub fn maximum(element: &Element, name: &str, types: &ResourceTypes) -> Setting<Capacity> {
    setting(element.text_of(name).and_then(|text| parse_maximum(text, types)))
}

fn parse_maximum(text: &str, types: &ResourceTypes) -> Option<Capacity> {
    if let Some(percent) = text.trim().strip_suffix('%').and_then(|number| number.trim().parse().ok()) {
        return Some(Capacity::Percent(percent));
    }
    // The old form, which names only memory and vcores, allows none of any other resource.
    let missing = if text.contains('=') { UNLIMITED } else { 0 };
    values::resource_entries(text, missing, types).map(Capacity::from_entries)
}

/// Returns the policy with this short name or class name.
pub fn scheduling_policy(name: &str) -> Policy {
    match name.to_ascii_lowercase().as_str() {
        "fifo" => Policy::Fifo,
        name if name == "drf" || name.contains("dominant") => Policy::Drf,
        _ => Policy::Fair,
    }
}

/// Parses the text of the child element `name`.
pub fn parsed<T: FromStr>(element: &Element, name: &str) -> Option<T> {
    values::parse_as_java(element.text_of(name)?)
}

/// Wraps a value that the file has or does not have.
pub fn setting<T>(value: Option<T>) -> Setting<T> {
    value.map_or(Setting::Default, |value| Setting::Set(value, SettingSource::File))
}

/// A share of -1 turns the check off.
fn am_share(share: f32) -> Estimate<f32> {
    Estimate::exact(if share < 0.0 { f32::INFINITY } else { share })
}

fn has_any(element: &Element, names: &[&str]) -> Setting<bool> {
    setting(names.iter().any(|name| element.text_of(name).is_some()).then_some(true))
}

fn has_preemption_timeout(element: &Element) -> bool {
    element.children.iter().any(|child| child.name.ends_with("PreemptionTimeout"))
}
