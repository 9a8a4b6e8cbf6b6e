//! The properties of one Capacity Scheduler queue.

use std::collections::BTreeSet;

use yarn_model::{
    Capacity, MEMORY, NO_LABEL, PartitionSettings, Policy, QueueSettings, ResourceTypes, Resources, Setting, VCORES,
};

use crate::properties::Properties;
use crate::site::SourcedProperties;
use crate::values::{self, count_limit, parse_as_java};

/// Reads the settings of a queue or a template, except its ACL. The properties are named without the queue's prefix.
pub fn queue_settings(queue: &SourcedProperties, types: &ResourceTypes) -> QueueSettings {
    let properties = &queue.properties;
    let mut settings = QueueSettings {
        stopped: queue.setting(properties.get("state").map(|state| !state.eq_ignore_ascii_case("RUNNING"))),
        labels: queue.setting(accessible_labels(properties)),
        default_label: queue.setting(properties.get("default-node-label-expression").map(str::to_owned)),
        max_allocation: queue.setting(max_allocation(properties, types)),
        preemptable: queue.setting(properties.flag("disable_preemption").map(|disabled| !disabled)),
        priority: queue.parsed("priority"),
        default_app_priority: queue.parsed("default-application-priority"),
        allows_zero_sum: queue.flag("allow-zero-capacity-sum"),
        policy: queue.setting(properties.get("ordering-policy").map(ordering_policy)),
        max_apps: queue.setting(properties.parsed::<u64>("maximum-applications").map(Some)),
        max_running: queue.setting(properties.parsed("max-parallel-apps").map(count_limit)),
        user_limit_percent: queue.parsed("minimum-user-limit-percent"),
        user_limit_factor: queue.parsed("user-limit-factor"),
        ..QueueSettings::default()
    };

    settings.partitions.insert(NO_LABEL.to_owned(), partition_settings(queue, types));
    let labelled = queue.below("accessible-node-labels.");
    let labels: BTreeSet<_> = labelled.properties.iter().filter_map(|(name, _)| name.split('.').next()).collect();
    for label in labels {
        settings.partitions.insert(label.to_owned(), partition_settings(&labelled.below(&format!("{label}.")), types));
    }

    for (name, value) in properties.below("user-settings.").iter() {
        if let Some(user) = name.strip_suffix(".weight")
            && let Some(weight) = parse_as_java(value)
        {
            settings.user_weights.insert(user.to_owned(), Setting::Set(weight, queue.source));
        }
    }
    settings
}

/// Parses a `capacity` or `maximum-capacity`: `30`, `2w`, `[memory=4096,vcores=4]` or `[memory=30%,vcores=2w]`.
pub fn parse_capacity(text: &str, types: &ResourceTypes) -> Option<Capacity> {
    if text.starts_with('[') {
        return values::resource_entries(&without_decimal_units(text), 0, types).map(Capacity::from_entries);
    }
    let number = |text: &str| parse_as_java::<f64>(text).filter(|number| number.is_finite());
    if let Some(weight) = text.strip_suffix('w') {
        return number(weight).map(Capacity::Weight);
    }
    // A maximum of -1 means 100.
    number(text).map(|percent| Capacity::Percent(if percent == -1.0 { 100.0 } else { percent.max(0.0) }))
}

/// In a capacity, `M`, `G` and `T` are powers of 1000. This rewrites such amounts in MiB.
/// Hadoop skips an amount with a unit that it does not know, such as `GB` or `g`.
fn without_decimal_units(list: &str) -> String {
    let convert = |entry: &str| {
        let (name, value) = entry.split_once('=')?;
        let unit = value.trim().trim_start_matches(|letter: char| !letter.is_alphabetic());
        if !["", "w", "M", "G", "T", "Mi", "Gi", "Ti"].contains(&unit) {
            return Some(format!("{name}=0"));
        }
        let mut units = [('M', 1e6), ('G', 1e9), ('T', 1e12)].into_iter();
        let bytes = units.find_map(|(unit, bytes)| Some(value.strip_suffix(unit)?.parse::<f64>().ok()? * bytes))?;
        Some(format!("{name}={}", (bytes / 1024.0 / 1024.0) as i64))
    };
    let entries = list.trim_end_matches(']').split(',').map(|entry| convert(entry).unwrap_or_else(|| entry.to_owned()));
    entries.collect::<Vec<_>>().join(",")
}

fn partition_settings(partition: &SourcedProperties, types: &ResourceTypes) -> PartitionSettings {
    let capacity =
        |name| partition.setting(partition.properties.get(name).and_then(|text| parse_capacity(text, types)));
    PartitionSettings {
        capacity: capacity("capacity"),
        maximum: capacity("maximum-capacity"),
        am_fraction: partition.parsed("maximum-am-resource-percent"),
    }
}

/// A value of one space means no labels, while a missing property inherits the parent's labels.
fn accessible_labels(queue: &Properties) -> Option<Vec<String>> {
    queue.untrimmed("accessible-node-labels")?;
    Some(queue.list("accessible-node-labels").map(str::to_owned).collect())
}

fn ordering_policy(name: &str) -> Policy {
    match name {
        "fair" | "priority-utilization" => Policy::Fair,
        _ => Policy::Fifo,
    }
}

fn max_allocation(queue: &Properties, types: &ResourceTypes) -> Option<Resources> {
    if let Some(listed) = queue.get("maximum-allocation").and_then(|text| values::max_allocation(text, types)) {
        return Some(listed);
    }
    let mut maximum = Resources::UNLIMITED;
    for (resource, name) in [(MEMORY, "maximum-allocation-mb"), (VCORES, "maximum-allocation-vcores")] {
        if let Some(value) = queue.parsed::<i64>(name).filter(|&value| value >= 0) {
            maximum = maximum.with(resource, value);
        }
    }
    (maximum != Resources::UNLIMITED).then_some(maximum)
}
