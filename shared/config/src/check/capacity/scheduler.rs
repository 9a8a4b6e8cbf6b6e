//! Checks the settings of the scheduler as a whole: its calculator, its allocation limits and its multi-node policies.

use yarn_model::format::amount;
use yarn_model::{Calculator, MEMORY, ResourceTypes, VCORES};

use super::file::QueueFile;
use crate::check::catalogue::{MAXIMUM_ALLOCATION, NEEDS_RESTART, UNKNOWN_CLASS, UNKNOWN_POLICY};
use crate::check::java::{self, ClassSetting};
use crate::check::problem::Consequence::{Doubtful, FailsRestart, Refused};
use crate::check::problem::Problem;

const MULTI_NODE_POLICY: &str = "multi-node-sorting.policy";

pub fn check(file: &QueueFile, problems: &mut Vec<Problem>) {
    problems.extend(calculator(file).map(|problem| problem.at(file.location("resource-calculator"))));
    for resource in [MEMORY, VCORES] {
        problems.extend(minimum_allocation(file, resource));
        queue_allocations(file, resource, problems);
    }
    if file.rules.file.has_multi_node_policies {
        multi_node_policies(file, problems);
    }
}

fn calculator(file: &QueueFile) -> Option<Problem> {
    let setting = ClassSetting {
        name: "resource-calculator",
        short_names: &[],
        classes: &["DefaultResourceCalculator", "DominantResourceCalculator"],
        package: "org.apache.hadoop.yarn.util.resource",
        check: &UNKNOWN_CLASS,
        consequence: FailsRestart,
    };
    if let Some(problem) = file.settings.get(setting.name).and_then(|class| setting.problem_with(class)) {
        return Some(problem);
    }
    let running = file.context.running?;
    if file.calculator() == Calculator::Memory && running.types.count() > 2 {
        let message =
            format!("the cluster has the resource {}, which needs the dominant calculator", running.types.names()[2]);
        let correction = format!("Set resource-calculator to {}.DominantResourceCalculator.", setting.package);
        return Some(Problem::new(&UNKNOWN_CLASS, FailsRestart, message).corrected_by(correction));
    }
    let (in_use, _) = running.settings.calculator?;
    let message =
        "the file has another resource-calculator than the running scheduler, and a refresh does not change it";
    (in_use != file.calculator()).then(|| Problem::new(&NEEDS_RESTART, Doubtful, message.to_owned()))
}

pub fn default_maximum_allocation(resource: usize) -> i64 {
    if resource == MEMORY { 8192 } else { 4 }
}

pub fn allocation_name(which: &str, resource: usize) -> String {
    format!("yarn.scheduler.{which}-allocation-{}", if resource == MEMORY { "mb" } else { "vcores" })
}

/// Returns the cluster's maximum allocation. If only a range is known, this is its upper end.
fn cluster_maximum(file: &QueueFile, resource: usize) -> Option<i64> {
    let name = allocation_name("maximum", resource);
    match file.context.running {
        Some(running) if file.location(&name).is_none() => Some(running.settings.maximum.best[resource]),
        _ => {
            let default = default_maximum_allocation(resource);
            file.all.get(&name).and_then(java::long).or(file.context.site.is_complete.then_some(default))
        }
    }
}

fn minimum_allocation(file: &QueueFile, resource: usize) -> Option<Problem> {
    let name = allocation_name("minimum", resource);
    let maximum_name = allocation_name("maximum", resource);
    let default = if resource == MEMORY { 1024 } else { 1 };
    let minimum = file.all.get(&name).and_then(java::long).or(file.context.site.is_complete.then_some(default))?;
    let maximum = cluster_maximum(file, resource).unwrap_or(i64::MAX);
    if (1..=maximum).contains(&minimum) {
        return None;
    }
    let message = format!("{name} is {minimum}, and must be positive and at most {maximum_name}");
    let problem = Problem::new(&MAXIMUM_ALLOCATION, Refused, message);
    Some(problem.at(file.location(&name).or(file.location(&maximum_name))).corrected_by("Correct one of the two."))
}

fn queue_allocations(file: &QueueFile, resource: usize, problems: &mut Vec<Problem>) {
    let Some(of_cluster) = cluster_maximum(file, resource) else { return };
    let format = |value| amount(&ResourceTypes::default(), resource, value);
    for queue in &file.queues {
        let Some((name, own)) = file.own_max_allocation(&queue.path, resource) else { continue };
        if own > of_cluster {
            let setting = file.setting(&queue.path, name);
            let message = format!("{} is {}, and the cluster allows {}", setting.key, format(own), format(of_cluster));
            problems.push(setting.problem(&MAXIMUM_ALLOCATION, Refused, message));
        }
    }
}

fn multi_node_policies(file: &QueueFile, problems: &mut Vec<Problem>) {
    let of_queues = file.queues.iter().map(|queue| format!("{}.{MULTI_NODE_POLICY}", queue.path));
    for name in of_queues.chain([MULTI_NODE_POLICY.to_owned()]) {
        let Some(policy) = file.settings.get(&name) else { continue };
        let class_name = format!("{MULTI_NODE_POLICY}.{policy}.class");
        let Some(class) = file.settings.get(&class_name) else {
            let problem = Problem::new(&UNKNOWN_POLICY, Refused, format!("{name} is '{policy}', which has no class"));
            problems.push(problem.at(file.location(&name)).corrected_by(format!("Set {class_name}.")));
            continue;
        };
        let setting = ClassSetting {
            name: &class_name,
            short_names: &[],
            classes: &["ResourceUsageMultiNodeLookupPolicy"],
            package: "org.apache.hadoop.yarn.server.resourcemanager.scheduler.placement",
            check: &UNKNOWN_POLICY,
            consequence: Refused,
        };
        problems.extend(setting.problem_with(class).map(|problem| problem.at(file.location(&class_name))));
    }
}
