//! Checks `<queuePlacementPolicy>`.

use crate::check::catalogue::{PLACEMENT_POLICY, UNKNOWN_KEY};
use crate::check::context::Context;
use crate::check::problem::Consequence::{Doubtful, Refused};
use crate::check::problem::Problem;
use crate::xml::Element;

const RULES: [&str; 7] =
    ["specified", "user", "primaryGroup", "secondaryGroupExistingQueue", "nestedUserQueue", "default", "reject"];

pub fn check(policy: &Element, context: &Context, problems: &mut Vec<Problem>) {
    let has_parent_rules = context.rules.file.fair_has_parent_rules;
    // Older releases take every element for a rule.
    let (rules, others): (Vec<_>, Vec<_>) =
        policy.children.iter().partition(|child| is_rule(child) || !has_parent_rules);
    for other in others {
        let message = format!("<{}> in queuePlacementPolicy is ignored", other.name);
        problems
            .push(Problem::new(&UNKNOWN_KEY, Doubtful, message).at(&other.location).suggesting(&other.name, ["rule"]));
    }
    let Some((last, earlier)) = rules.split_last() else {
        let problem = refused(policy, "queuePlacementPolicy has no rule".to_owned());
        problems.push(problem.corrected_by("Add rules, or remove the element."));
        return;
    };
    let count_before = problems.len();
    for rule in &rules {
        problems.extend(unknown_name(rule).or_else(|| parent_fault(rule, has_parent_rules)));
    }
    if problems.len() > count_before {
        return;
    }
    if let Some(rule) = earlier.iter().find(|rule| is_terminal(rule, has_parent_rules)) {
        let mut problem = refused(
            rule,
            format!("the rule {} always applies, so the rules after it are never reached", name_of(rule)),
        );
        let only_warns = context.site.properties.flag("yarn.scheduler.fair.no-terminal-rule.check") == Some(true);
        if only_warns && has_parent_rules {
            problem.consequence = Doubtful;
        }
        problems.push(problem.corrected_by("Remove the later rules, or give this one create=\"false\"."));
    }
    if !is_terminal(last, has_parent_rules) {
        let problem =
            refused(last, format!("an application can get past the last rule, {}, without a queue", name_of(last)));
        problems.push(problem.corrected_by("End the list with <rule name=\"default\"/> or <rule name=\"reject\"/>."));
    }
}

fn refused(element: &Element, message: String) -> Problem {
    Problem::new(&PLACEMENT_POLICY, Refused, message).at(&element.location)
}

fn is_rule(element: &Element) -> bool {
    element.name.eq_ignore_ascii_case("rule")
}

fn name_of(rule: &Element) -> &str {
    rule.attribute("name").unwrap_or_default()
}

fn parent_of(rule: &Element) -> Option<&Element> {
    rule.children.iter().rfind(|child| is_rule(child))
}

fn unknown_name(rule: &Element) -> Option<Problem> {
    let name = name_of(rule);
    let message = match name {
        _ if RULES.contains(&name) => return None,
        "" => "a placement rule has no name".to_owned(),
        _ => format!("there is no placement rule '{name}'"),
    };
    Some(
        refused(rule, message)
            .corrected_by(format!("Write one of these: {}.", RULES.join(", ")))
            .suggesting(name, RULES),
    )
}

fn parent_fault(rule: &Element, has_parent_rules: bool) -> Option<Problem> {
    let name = name_of(rule);
    let is_nested = name == "nestedUserQueue";
    let Some(parent) = parent_of(rule) else {
        let problem = refused(rule, "nestedUserQueue has no rule inside it".to_owned());
        return is_nested.then(|| problem.corrected_by("Put the rule that chooses the parent queue inside it."));
    };
    if !is_nested && !has_parent_rules {
        return None;
    }
    if let Some(problem) = unknown_name(parent) {
        return Some(problem);
    }
    let parent_name = name_of(parent);
    let is_same_kind = parent_name == name || (is_nested && parent_name == "user");
    let is_illegal = is_same_kind
        || ["reject", "nestedUserQueue"].contains(&parent_name)
        || ["default", "specified", "reject"].contains(&name);
    let problem = refused(parent, format!("the rule {parent_name} cannot be inside the rule {name}"));
    (has_parent_rules && is_illegal).then(|| problem.corrected_by("Use another rule to choose the parent queue."))
}

/// Returns whether no application gets past the rule.
fn is_terminal(rule: &Element, has_parent_rules: bool) -> bool {
    let creates =
        rule.attribute("create").is_none_or(|create| create.is_empty() || create.eq_ignore_ascii_case("true"));
    let by_itself = match name_of(rule) {
        "reject" => true,
        "user" | "primaryGroup" => creates,
        "default" => creates || !has_parent_rules,
        "nestedUserQueue" => creates && has_parent_rules,
        _ => false,
    };
    by_itself && (!has_parent_rules || parent_of(rule).is_none_or(|parent| is_terminal(parent, true)))
}
