//! The Fair Scheduler's placement rules.

use yarn_model::{Action, Fallback, Matcher, Placement, Rule};

use crate::site::SourcedProperties;
use crate::xml::Element;

/// Returns the placement rules. `allocations` is the allocation file, if it was read. If the file has no
/// `queuePlacementPolicy`, the rules follow from two properties of `yarn-site.xml`.
pub fn placement(allocations: Option<&Element>, site: &SourcedProperties) -> Placement {
    let policy = allocations.and_then(|root| root.children_named("queuePlacementPolicy").last());
    let configured: Option<Vec<Rule>> = policy.and_then(|policy| rules_in(policy).map(parse_rule).collect());
    let known = match policy {
        Some(_) => configured.is_some(),
        None => allocations.is_some() && site.is_complete,
    };
    Placement { rules: configured.unwrap_or_else(|| default_rules(site)), known, overrides: true, escapes_dots: true }
}

fn default_rules(site: &SourcedProperties) -> Vec<Rule> {
    let is_on = |name: &str| site.properties.flag(&format!("yarn.scheduler.fair.{name}")).unwrap_or(true);
    let create = is_on("allow-undeclared-pools");
    let mut rules = vec![rule("specified", place("%specified", create))];
    if is_on("user-as-default-queue") {
        rules.push(rule("user-as-default-queue", place("root.%user", create)));
    }
    rules.push(rule("default", place("root.default", true)));
    rules
}

fn rule(text: &str, action: Action) -> Rule {
    Rule { matcher: Matcher::Anyone, action, fallback: Fallback::NextRule, text: text.to_owned() }
}

fn place(path: &str, create: bool) -> Action {
    Action::Place { path: path.to_owned(), create, create_parent: true }
}

/// Hadoop skips any other element.
fn rules_in(parent: &Element) -> impl Iterator<Item = &Element> {
    parent.children.iter().filter(|child| child.name.eq_ignore_ascii_case("rule"))
}

/// Returns `None` for a rule that Hadoop does not ship.
fn parse_rule(element: &Element) -> Option<Rule> {
    let name = element.attribute("name")?;
    // Hadoop treats an empty attribute as a missing one.
    let attribute = |name| element.attribute(name).filter(|value| !value.is_empty());
    let create = attribute("create").is_none_or(|create| create.eq_ignore_ascii_case("true"));
    let leaf = match name {
        "reject" => return Some(rule(name, Action::Reject)),
        "specified" => return Some(rule(name, place("%specified", create))),
        "default" => return Some(rule(name, place(attribute("queue").unwrap_or("root.default"), create))),
        "user" | "nestedUserQueue" => "%user",
        "primaryGroup" => "%primary_group",
        "secondaryGroupExistingQueue" => "%secondary_group",
        _ => return None,
    };
    let Some(nested) = rules_in(element).last() else {
        return Some(rule(name, place(&format!("root.{leaf}"), create)));
    };
    let parent_rule = parse_rule(nested)?;
    let Action::Place { path: parent, create: create_parent, .. } = parent_rule.action else { return None };
    let action = Action::Place { path: format!("{parent}.{leaf}"), create, create_parent };
    Some(rule(&format!("{name}({})", parent_rule.text), action))
}
