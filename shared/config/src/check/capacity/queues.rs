//! Checks each queue's place in the tree, and its settings other than capacities.

use std::collections::{BTreeMap, BTreeSet};

use yarn_model::format::decimal;

use super::file::{DeclaredQueue, Kind, QueueFile};
use crate::acl;
use crate::check::acls;
use crate::check::catalogue::{
    BAD_VALUE, DUPLICATE, LABELS, LIFETIME, QUEUE_STATE, QUEUE_TREE, UNKNOWN_POLICY, USER_WEIGHT,
};
use crate::check::java::{self, ClassSetting};
use crate::check::problem::Consequence::{Doubtful, Harmful, Refused};
use crate::check::problem::Problem;
use crate::values::max_allocation;

const SCHEDULER_PACKAGE: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler";
const LABELS_NAME: &str = "accessible-node-labels";
const DEFAULT_LABEL_NAME: &str = "default-node-label-expression";

pub fn check(file: &QueueFile, problems: &mut Vec<Problem>) {
    let checks = [
        place_in_tree,
        listed_twice,
        state,
        ordering_policy,
        management_policy,
        allocation_syntax,
        lifetime,
        labels_of_parent,
        missing_label,
        default_label,
    ];
    for queue in &file.queues {
        problems.extend(checks.iter().filter_map(|check| check(file, queue)));
        user_weights(file, queue, problems);
    }
    if !file.rules.takes_full_paths {
        same_leaf_names(file, problems);
    }
    problems.extend(acls_not_enforced(file));
}

fn place_in_tree(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let path = &queue.path;
    if queue.parent.is_none() && queue.children.is_empty() && queue.kind != Kind::Flexible {
        let problem = Problem::new(&QUEUE_TREE, Refused, "root has no child queue".to_owned()).in_queue(path);
        return Some(problem.corrected_by("List the top queues in yarn.scheduler.capacity.root.queues."));
    }
    if file.is_on(path, "reservable") && queue.kind != Kind::Reservable {
        let message = format!("{path} is a parent, and only a leaf can be reservable");
        let problem = file.setting(path, "reservable").problem(&QUEUE_TREE, Refused, message);
        return Some(problem.corrected_by("Move the setting to a leaf queue."));
    }
    None
}

fn listed_twice(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let mut seen = BTreeSet::new();
    let &child = queue.children.iter().find(|&child| !seen.insert(child))?;
    let setting = file.setting(&queue.path, "queues");
    Some(setting.problem(&DUPLICATE, Doubtful, format!("{} lists {} twice", setting.key, file.queues[child].name())))
}

fn same_leaf_names(file: &QueueFile, problems: &mut Vec<Problem>) {
    let mut by_name = BTreeMap::new();
    for leaf in file.queues.iter().filter(|queue| queue.kind == Kind::Leaf) {
        if let Some(other) = by_name.insert(leaf.name(), &leaf.path) {
            let message = format!("{other} and {} have the same name, which this release does not allow", leaf.path);
            problems.push(file.setting(&leaf.path, "queues").problem(&QUEUE_TREE, Refused, message));
        }
    }
}

fn state(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let state = file.value(&queue.path, "state")?;
    let setting = file.setting(&queue.path, "state");
    if state.eq_ignore_ascii_case("STOPPED") {
        return None;
    }
    if !state.eq_ignore_ascii_case("RUNNING") {
        let problem =
            setting.problem(&QUEUE_STATE, Refused, format!("{} is '{state}', which is no state", setting.key));
        return Some(problem.corrected_by("Write RUNNING or STOPPED, without spaces around it."));
    }
    let parent = file.parent_of(queue).filter(|parent| file.rules.inherits_stopped_state && file.is_stopped(parent))?;
    let message = format!("{} is RUNNING, and its parent {} is STOPPED", queue.path, parent.path);
    Some(setting.problem(&QUEUE_STATE, Refused, message).corrected_by("Stop this queue too, or remove its state."))
}

fn ordering_policy(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let policy = file.value(&queue.path, "ordering-policy")?.trim();
    let setting = file.setting(&queue.path, "ordering-policy");
    let is_leaf = queue.kind == Kind::Leaf;
    if !(if is_leaf { file.rules.file.has_app_ordering } else { file.rules.file.has_queue_ordering }) {
        return None;
    }
    let for_leaves = ["fifo", "fair", "fifo-with-partitions", "fifo-for-pending-apps"];
    let for_leaves = if file.rules.has_mapping_rules { &for_leaves[..] } else { &for_leaves[..3] };
    let name = format!("the ordering-policy of the {} {}", if is_leaf { "leaf" } else { "parent" }, queue.path);
    let known = ClassSetting {
        name: &name,
        short_names: if is_leaf { for_leaves } else { &["utilization", "priority-utilization"] },
        classes: &[
            "policy.FifoOrderingPolicy",
            "policy.FairOrderingPolicy",
            "policy.FifoOrderingPolicyWithExclusivePartitions",
            "policy.FifoOrderingPolicyForPendingApps",
        ][..if is_leaf { 4 } else { 0 }],
        package: SCHEDULER_PACKAGE,
        check: &UNKNOWN_POLICY,
        consequence: Refused,
    };
    Some(setting.locate(known.problem_with(policy)?))
}

fn management_policy(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let name = "auto-create-child-queue.management-policy";
    let class = file.value(&queue.path, name).filter(|_| queue.kind == Kind::Managed)?;
    let setting = file.setting(&queue.path, name);
    let known = ClassSetting {
        name: &setting.key,
        short_names: &[],
        classes: &["capacity.queuemanagement.GuaranteedOrZeroCapacityOverTimePolicy"],
        package: SCHEDULER_PACKAGE,
        check: &UNKNOWN_POLICY,
        consequence: Refused,
    };
    Some(setting.locate(known.problem_with(class)?))
}

fn allocation_syntax(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let list = file.value(&queue.path, "maximum-allocation").filter(|_| file.rules.inherits_max_allocation)?;
    let setting = file.setting(&queue.path, "maximum-allocation");
    if list.split(',').all(|entry| entry.contains('=')) && max_allocation(list, &Default::default()).is_some() {
        let running = file.context.running.filter(|running| !running.node_groups.is_empty())?;
        let mut names = list.split(',').filter_map(|entry| Some(entry.split_once('=')?.0.trim()));
        let name = names.find(|name| running.types.position(name).is_none())?;
        let message = format!("{} names {name}, and the cluster has no such resource", setting.key);
        let problem = setting.problem(&BAD_VALUE, Refused, message);
        return Some(problem.corrected_by("Remove it, or add it to yarn.resource-types and restart first."));
    }
    let problem =
        setting.problem(&BAD_VALUE, Refused, format!("{} is '{list}', which is no list of resources", setting.key));
    Some(problem.corrected_by("Write it like memory-mb=8192,vcores=4."))
}

fn lifetime(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let seconds = |queue: &DeclaredQueue, name| java::long(file.value(&queue.path, name)?).filter(|&value| value >= 0);
    let default = seconds(queue, "default-application-lifetime").filter(|_| file.rules.file.has_lifetimes)?;
    let maximum = file.path_to_root(queue).find_map(|queue| seconds(queue, "maximum-application-lifetime"))?;
    let is_exempt = queue.parent.is_none() && file.rules.has_mapping_rules;
    if maximum == 0 || default <= maximum || is_exempt {
        return None;
    }
    let setting = file.setting(&queue.path, "default-application-lifetime");
    Some(setting.problem(&LIFETIME, Refused, format!("{} is {default} s, and the maximum is {maximum} s", setting.key)))
}

/// The root may use every label, whatever the file says.
fn accessible_labels(file: &QueueFile, queue: &DeclaredQueue) -> Vec<String> {
    let mut below_root = file.path_to_root(queue).filter(|queue| queue.parent.is_some());
    acl::names(below_root.find_map(|queue| file.value(&queue.path, LABELS_NAME)).unwrap_or("*")).collect()
}

fn allows(labels: &[String], label: &str) -> bool {
    labels.iter().any(|own| own == "*" || own == label)
}

fn labels_of_parent(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let own = file.value(&queue.path, LABELS_NAME)?;
    let parent = file.parent_of(queue)?;
    let of_parent = accessible_labels(file, parent);
    let label = acl::names(own).find(|label| !allows(&of_parent, label))?;
    let message = format!("{} has the label {label}, and its parent {} does not", queue.path, parent.path);
    let problem = file.setting(&queue.path, LABELS_NAME).problem(&LABELS, Refused, message);
    Some(problem.corrected_by(format!("Add {label} to {}.{LABELS_NAME}.", parent.path)))
}

fn is_missing_from_cluster(file: &QueueFile, label: &str) -> bool {
    let Some(running) = file.context.running.filter(|running| !running.node_groups.is_empty()) else { return false };
    label != "*" && running.labels.iter().all(|known| known.name != label)
}

fn missing_label(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let label = acl::names(file.value(&queue.path, LABELS_NAME)?).find(|label| is_missing_from_cluster(file, label))?;
    let setting = file.setting(&queue.path, LABELS_NAME);
    let problem =
        setting.problem(&LABELS, Doubtful, format!("{} names {label}, and the cluster has no such label", setting.key));
    let known = file.context.running?.labels.iter().map(|label| label.name.as_str());
    Some(problem.corrected_by("Add it with yarn rmadmin -addToClusterNodeLabels.").suggesting(&label, known))
}

/// A queue inherits the default label only if it may use all of its parent's labels.
fn default_label_of<'a>(file: &'a QueueFile, queue: &'a DeclaredQueue) -> Option<(&'a DeclaredQueue, &'a str)> {
    for queue in file.path_to_root(queue) {
        if let Some(label) = file.value(&queue.path, DEFAULT_LABEL_NAME) {
            return Some((queue, label.trim()));
        }
        let own = accessible_labels(file, queue);
        if !accessible_labels(file, file.parent_of(queue)?).iter().all(|label| own.contains(label)) {
            return None;
        }
    }
    None
}

fn default_label(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let (owner, expression) = default_label_of(file, queue).filter(|_| queue.kind == Kind::Leaf)?;
    let setting = file.setting(&owner.path, DEFAULT_LABEL_NAME);
    let labels = || expression.split("&&").map(str::trim).filter(|label| !label.is_empty());
    let accessible = accessible_labels(file, queue);
    if let Some(label) = labels().find(|label| !allows(&accessible, label)) {
        let message = format!("the default label of {} is {label}, which the queue may not use", queue.path);
        let correction = format!("Add {label} to {}.{LABELS_NAME}.", queue.path);
        return Some(setting.problem(&LABELS, Refused, message).corrected_by(correction));
    }
    let label = labels().find(|label| is_missing_from_cluster(file, label))?;
    let message = format!("{} is {label}, and the cluster has no such label, so jobs are rejected", setting.key);
    Some(setting.problem(&LABELS, Harmful, message).corrected_by("Add the label to the cluster first."))
}

fn user_weights(file: &QueueFile, leaf: &DeclaredQueue, problems: &mut Vec<Problem>) {
    if leaf.kind != Kind::Leaf || !file.rules.has_user_weights {
        return;
    }
    let name = "minimum-user-limit-percent";
    let for_all = file.settings.get(name).filter(|_| file.rules.has_global_user_limits);
    let percent = file.value(&leaf.path, name).or(for_all).and_then(java::float).unwrap_or(100.0).min(100.0);
    let most = 100.0 / percent;
    let mut users = BTreeSet::new();
    for queue in file.path_to_root(leaf) {
        for (name, value) in file.settings.below(&format!("{}.user-settings.", queue.path)).iter() {
            let Some(user) = name.strip_suffix(".weight").filter(|user| users.insert(user.to_string())) else {
                continue;
            };
            let Some(weight) = java::float(value).filter(|weight| !(0.0..=most).contains(weight)) else { continue };
            let most = decimal(most.into());
            let message = format!("{user} has the weight {weight} in {}, which allows 0 to {most}", leaf.path);
            let setting = file.setting(&queue.path, &format!("user-settings.{name}"));
            problems.push(setting.problem(&USER_WEIGHT, Refused, message));
        }
    }
}

fn acls_not_enforced(file: &QueueFile) -> Option<Problem> {
    let submit = |queue: &DeclaredQueue| file.value(&queue.path, "acl_submit_applications");
    let is_open = |queue: &&DeclaredQueue| {
        acl::of_queue(submit(queue), file.value(&queue.path, "acl_administer_queue"), queue.parent.is_none()).everyone
    };
    let restricted =
        file.queues.iter().filter(|queue| queue.parent.is_some() && submit(queue).is_some_and(acls::restricts));
    let found: Vec<_> = restricted
        .filter_map(|queue| Some((queue.path.as_str(), file.path_to_root(queue).filter(is_open).last()?)))
        .collect();
    let (first, open) = found.first()?;
    let paths: Vec<_> = found.iter().map(|(path, _)| *path).collect();
    let problem = acls::not_enforced(&paths, &open.path, "acl_submit_applications and acl_administer_queue");
    Some(problem.at(file.location_in(first, "acl_submit_applications")))
}
