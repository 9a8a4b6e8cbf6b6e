//! The checks of the Fair Scheduler's allocation file.

mod amounts;
mod elements;
mod placement;
mod queues;

use std::collections::BTreeMap;

pub use queues::declared as declared_queues;

use super::catalogue::NO_EFFECT;
use super::context::Context;
use super::problem::{Consequence, Problem};
use crate::xml::Element;

pub fn check(allocations: &Element, context: &Context) -> Vec<Problem> {
    let mut problems = Vec::new();
    elements::check(allocations, "allocations", elements::OF_FILE, context, &mut problems);
    for user in allocations.children_named("user") {
        if user.attribute("name").is_none_or(str::is_empty) {
            let problem = Problem::new(&NO_EFFECT, Consequence::Doubtful, "a <user> has no name".to_owned());
            problems.push(problem.at(&user.location).corrected_by("Give it the attribute name."));
        }
        let owner = format!("the user {}", user.attribute("name").unwrap_or_default());
        elements::check(user, &owner, elements::OF_USERS, context, &mut problems);
    }
    queues::check(allocations, context, &mut problems);
    if let Some(policy) = allocations.children_named("queuePlacementPolicy").last() {
        placement::check(policy, context, &mut problems);
    }
    problems
}

pub fn settings_by_name(allocations: &Element) -> BTreeMap<String, String> {
    let mut settings = BTreeMap::new();
    let mut add_children = |prefix: String, element: &Element| {
        for child in element.children.iter().filter(|child| !queues::is_queue(child) && child.name != "user") {
            let rules: Vec<_> = child.children.iter().map(describe_rule).collect();
            let value = if rules.is_empty() { child.text.clone() } else { rules.join(", ") };
            settings.insert(format!("{prefix}{}", child.name), value);
        }
    };
    add_children(String::new(), allocations);
    for user in allocations.children_named("user") {
        add_children(format!("user.{}.", user.attribute("name").unwrap_or_default()), user);
    }
    for queue in queues::declared(allocations) {
        add_children(format!("{}.", queue.path), queue.element);
    }
    settings
}

/// Returns a placement rule like `nestedUserQueue(default(queue=users))`.
fn describe_rule(rule: &Element) -> String {
    let attributes = rule.attributes.iter().filter(|(name, _)| *name != "name");
    let parts: Vec<_> = attributes
        .map(|(name, value)| format!("{name}={value}"))
        .chain(rule.children.iter().map(describe_rule))
        .collect();
    let name = rule.attribute("name").unwrap_or(&rule.name);
    if parts.is_empty() { name.to_owned() } else { format!("{name}({})", parts.join(" ")) }
}
