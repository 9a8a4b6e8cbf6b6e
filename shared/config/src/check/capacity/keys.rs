//! Checks each property by itself: its name, the type of its value, and whether it appears twice.

use std::collections::{BTreeMap, BTreeSet};

use super::file::{DeclaredQueue, Kind, LABEL_PREFIX, QueueFile};
use super::known_settings::{self, KnownSetting, OF_QUEUES, OF_SCHEDULER, TEMPLATES, ValueType};
use crate::capacity::PREFIX;
use crate::check::catalogue::{
    BAD_VALUE, DUPLICATE, NO_EFFECT, OUT_OF_RANGE, PERCENT_FOR_FRACTION, TEMPLATE_NEEDED, UNKNOWN_KEY, UNKNOWN_QUEUE,
    UNRESOLVED_VARIABLE, UNSUPPORTED,
};
use crate::check::problem::Consequence::{self, Doubtful, FailsRefresh, Harmful, Refused};
use crate::check::problem::{Problem, nearest};
use crate::check::{acls, java};
use crate::properties::Definition;
use crate::xml::Element;

pub fn check(file: &QueueFile, definitions: &[Definition], problems: &mut Vec<Problem>) {
    let mut earlier = BTreeMap::<&str, &Definition>::new();
    let mut unknown_queues = BTreeSet::new();
    for definition in definitions.iter().filter(|definition| definition.value.is_some()) {
        if let Some(first) = earlier.insert(definition.name, definition) {
            problems.extend(duplicate(file, first, definition));
            continue;
        }
        let Some(name) = definition.name.strip_prefix(PREFIX) else {
            problems.extend(wrong_prefix(definition.name).map(|problem| problem.at(definition.location)));
            continue;
        };
        let Some(problem) = check_property(file, name) else { continue };
        // A queue that was left out of its parent's list is reported once, and not for each of its settings.
        if problem.check.id != UNKNOWN_QUEUE.id || unknown_queues.insert(problem.queue.clone()) {
            problems.push(problem.at(file.location(name)));
        }
    }
}

/// Finds the properties that Hadoop skips, because the element of their name or value is misspelt.
pub fn check_elements(element: &Element, problems: &mut Vec<Problem>) {
    const PARTS: [&str; 6] = ["name", "value", "description", "final", "source", "tag"];
    if element.name != "property" {
        return element.children.iter().for_each(|child| check_elements(child, problems));
    }
    let is_missing = |part: &&str| element.text_of(part).or(element.attribute(part)).is_none();
    let Some(missing) = ["name", "value"].into_iter().find(is_missing) else { return };
    if let Some(other) = element.children.iter().find(|child| !PARTS.contains(&child.name.as_str())) {
        let message = format!("this property is ignored, because it has <{}> and no <{missing}>", other.name);
        let problem = Problem::new(&UNKNOWN_KEY, Doubtful, message).at(&other.location);
        problems.push(problem.corrected_by(format!("Did you mean <{missing}>?")));
    }
}

fn duplicate(file: &QueueFile, first: &Definition, second: &Definition) -> Option<Problem> {
    let [one, other] = [first.value?.trim(), second.value?.trim()];
    if one == other {
        return None;
    }
    let name = first.name.trim_start_matches(PREFIX);
    let line = first.location.map_or(0, |location| location.line);
    let used = file.all.get(first.name).unwrap_or_default();
    let message = format!("{name} is '{other}' here and '{one}' on line {line}; Hadoop uses '{used}'");
    Some(Problem::new(&DUPLICATE, Doubtful, message).at(second.location))
}

/// Any other property may be a variable, or a setting of the ResourceManager.
fn wrong_prefix(name: &str) -> Option<Problem> {
    let rest = match name.split_once("root.") {
        Some((start, _)) if start.is_empty() || nearest(start, [PREFIX]).is_some() => &name[start.len()..],
        _ => {
            let rest = name.splitn(4, '.').nth(3)?;
            nearest(&name[..name.len() - rest.len()], [PREFIX])?;
            known_settings::find(OF_SCHEDULER, rest)?;
            rest
        }
    };
    let problem = Problem::new(&UNKNOWN_KEY, Doubtful, format!("{name} is ignored"));
    Some(problem.corrected_by(format!("Did you mean {PREFIX}{rest}?")))
}

fn check_property(file: &QueueFile, name: &str) -> Option<Problem> {
    if let Some(known) = known_settings::find(OF_SCHEDULER, name) {
        return unsupported(file, name, known).or_else(|| check_value(file, name, known, Refused));
    }
    let Some((queue, rest)) = split_at_queue(file, name) else { return Some(outside_queues(file, name)) };
    let (template, own_name) = split_template(rest);
    let Some(known) = known_settings::find(OF_QUEUES, own_name) else {
        return unknown_in_queue(file, name, queue, rest);
    };
    let problem = if let Some(problem) = unsupported(file, name, known) {
        problem
    } else if let Some(template) = template {
        // The scheduler parses a template only for the queues that it has created from it.
        let if_invalid = if has_created_queue(file, queue, template) { FailsRefresh } else { Harmful };
        unused_template(name, queue, template).or_else(|| check_value(file, name, known, if_invalid))?
    } else if known.is_for_leaves && !matches!(queue.kind, Kind::Leaf | Kind::Reservable) {
        on_parent(name, queue, own_name)
    } else {
        check_value(file, name, known, Refused)?
    };
    Some(problem.in_queue(&queue.path))
}

/// Returns the declared queue with the longest path that `name` starts with, and the rest of the name.
fn split_at_queue<'a>(file: &'a QueueFile, name: &'a str) -> Option<(&'a DeclaredQueue, &'a str)> {
    name.rmatch_indices('.').find_map(|(dot, _)| Some((file.queue_at(&name[..dot])?, &name[dot + 1..])))
}

fn split_template(name: &str) -> (Option<&'static str>, &str) {
    let found = TEMPLATES.into_iter().find_map(|template| Some((Some(template), name.strip_prefix(template)?)));
    found.unwrap_or((None, name))
}

/// Splits a name into what may be a queue's path and a known setting of queues.
fn split_at_setting(name: &str) -> Option<(&str, &str)> {
    let mut splits = name.match_indices('.').map(|(dot, _)| (&name[..dot], &name[dot + 1..]));
    splits.find(|(_, setting)| known_settings::find(OF_QUEUES, split_template(setting).1).is_some())
}

fn unsupported(file: &QueueFile, name: &str, known: &KnownSetting) -> Option<Problem> {
    if (known.is_supported)(&file.rules) || file.rules.is_vendor_build {
        return None;
    }
    Some(Problem::new(&UNSUPPORTED, Doubtful, format!("{name} is ignored, because this release does not have it")))
}

fn has_created_queue(file: &QueueFile, parent: &DeclaredQueue, template: &str) -> bool {
    let Some(running) = file.context.running else { return false };
    let Some(id) = running.queue_at(&parent.path) else { return false };
    let children = running.queues[id].children.iter().map(|&child| &running.queues[child]);
    let mut created = children.filter(|child| file.queue_at(&child.path).is_none());
    created.any(|child| !template.contains(if child.is_leaf { "parent-" } else { "leaf-" }))
}

fn unused_template(name: &str, queue: &DeclaredQueue, template: &str) -> Option<Problem> {
    let (kind, switch) = match template {
        "leaf-queue-template." => (Kind::Managed, "auto-create-child-queue.enabled"),
        _ => (Kind::Flexible, "auto-queue-creation-v2.enabled"),
    };
    if queue.kind == kind {
        return None;
    }
    let problem = Problem::new(&NO_EFFECT, Doubtful, format!("{name} is ignored, because {switch} is not on"));
    Some(problem.corrected_by(format!("Set {}.{switch} to true, or remove the template.", queue.path)))
}

fn on_parent(name: &str, queue: &DeclaredQueue, own_name: &str) -> Problem {
    let path = &queue.path;
    let message = format!("{name} is ignored, because {path} is a parent and its leaves do not inherit the setting");
    let template = match queue.kind {
        Kind::Managed => "leaf-queue-template",
        Kind::Flexible => "auto-queue-creation-v2.leaf-template",
        _ => {
            return Problem::new(&NO_EFFECT, Doubtful, message)
                .corrected_by(format!("Set {own_name} on each leaf queue."));
        }
    };
    Problem::new(&TEMPLATE_NEEDED, Doubtful, message)
        .corrected_by(format!("Did you mean {path}.{template}.{own_name}?"))
}

/// Explains a name that does not start with `root.`.
fn outside_queues(file: &QueueFile, name: &str) -> Problem {
    let problem = Problem::new(&UNKNOWN_KEY, Doubtful, format!("{name} is ignored"));
    match split_at_setting(name) {
        Some((path, _)) if nearest_queue(file, path).is_some() => unknown_queue(file, name, path),
        _ if known_settings::find(OF_QUEUES, name).is_some() => {
            problem.corrected_by(format!("It is a setting of queues. Put a queue's path before {name}."))
        }
        _ => suggest_setting(file, problem, name, OF_SCHEDULER),
    }
}

/// Explains a name that starts with the path of `queue`, and goes on with `rest`, which is no known setting.
fn unknown_in_queue(file: &QueueFile, name: &str, queue: &DeclaredQueue, rest: &str) -> Option<Problem> {
    if rest.strip_prefix(LABEL_PREFIX).is_some_and(|label| !label.contains('.')) {
        let problem = Problem::new(&BAD_VALUE, Refused, format!("{name} names a label and no setting"));
        return Some(problem.in_queue(&queue.path).corrected_by(format!("Did you mean {name}.capacity?")));
    }
    let (template, own_name) = split_template(rest);
    let problem = Problem::new(&UNKNOWN_KEY, Doubtful, format!("{name} is ignored")).in_queue(&queue.path);
    let is_misspelt_group = template.is_some() || OF_QUEUES.iter().any(|known| starts_alike(known.pattern, own_name));
    let Some((child, setting)) = split_at_setting(rest).filter(|_| !is_misspelt_group) else {
        return Some(suggest_setting(file, problem, own_name, OF_QUEUES));
    };
    // A created queue may have settings, a `*` stands for any queue, and a removed queue must be marked as stopped.
    let is_removed = setting == "state" && file.settings.get(name) == Some("STOPPED");
    if queue.creates_queues() || child.contains('*') || is_removed {
        return None;
    }
    Some(unknown_queue(file, name, &format!("{}.{child}", queue.path)))
}

/// Returns whether both names have several parts, and the same first one.
fn starts_alike(one: &str, other: &str) -> bool {
    one.split_once('.').zip(other.split_once('.')).is_some_and(|(one, other)| one.0 == other.0)
}

fn suggest_setting(file: &QueueFile, problem: Problem, name: &str, settings: &[KnownSetting]) -> Problem {
    if !file.may_suggest() {
        return problem;
    }
    let spellings: Vec<_> = settings.iter().map(|setting| setting.spelled_like(name)).collect();
    let written =
        name.replace("max-", "maximum-").replace("submit_jobs", "submit_applications").replace("_jobs", "_queue");
    let written = if nearest(name, ["max-parallel-apps"]).is_some() { name } else { &written };
    problem.suggesting(written, spellings.iter().map(String::as_str))
}

fn nearest_queue<'a>(file: &'a QueueFile, path: &str) -> Option<&'a str> {
    if !file.may_suggest() {
        return None;
    }
    let paths = || file.queues.iter().map(|queue| queue.path.as_str());
    let ending = format!(".{}", path.trim_start_matches("root.")).to_lowercase();
    if let Some(found) = paths().find(|known| format!(".{known}").to_lowercase().ends_with(&ending)) {
        return Some(found);
    }
    // Every path starts with `root.`, which would make all of them look alike.
    let found = nearest(&ending[1..], paths().map(|known| known.trim_start_matches("root.")))?;
    paths().find(|known| known.trim_start_matches("root.") == found)
}

fn unknown_queue(file: &QueueFile, name: &str, path: &str) -> Problem {
    let message = format!("{name} is ignored, because the file declares no queue {path}");
    let problem = Problem::new(&UNKNOWN_QUEUE, Doubtful, message).in_queue(path);
    match nearest_queue(file, path) {
        Some(known) => problem.corrected_by(format!("Did you mean {known}?")),
        None => problem,
    }
}

/// `if_invalid` is what a number that does not parse leads to.
fn check_value(file: &QueueFile, name: &str, known: &KnownSetting, if_invalid: Consequence) -> Option<Problem> {
    let value = file.settings.untrimmed(name)?;
    let is_number = matches!(known.value, ValueType::Integer | ValueType::Long | ValueType::Float);
    if value.contains("${") {
        let consequence = if is_number || name.ends_with("capacity") { if_invalid } else { Doubtful };
        let message = format!("{name} is '{}', and that variable has no value", value.trim());
        return Some(Problem::new(&UNRESOLVED_VARIABLE, consequence, message).uncertain());
    }
    let (is_valid, wanted) = match known.value {
        // This is the only number that the scheduler does not trim.
        ValueType::Integer if name.ends_with(".max-parallel-apps") => (value.parse::<i32>().is_ok(), "a whole number"),
        ValueType::Integer => (java::integer(value).is_some(), "a whole number"),
        ValueType::Long => (java::long(value).is_some(), "a whole number"),
        ValueType::Float => (java::float(value).is_some(), "a number"),
        ValueType::Boolean => (file.settings.flag(name).is_some(), "true or false"),
        ValueType::Text if matches!(known.pattern, "acl_submit_applications" | "acl_administer_queue") => {
            return acls::syntax_problem(name, value);
        }
        ValueType::Text if known.pattern == "acl_application_max_priority" && (known.is_supported)(&file.rules) => {
            return acls::priority_problem(name, value, if_invalid);
        }
        ValueType::Text => return None,
    };
    if is_valid {
        return check_range(name, java::float(value)?);
    }
    let problem = if is_number {
        Problem::new(&BAD_VALUE, if_invalid, format!("{name} is '{value}', which is not {wanted}"))
    } else {
        Problem::new(&BAD_VALUE, Doubtful, format!("{name} is '{value}', so Hadoop takes its default"))
    };
    Some(problem.corrected_by(format!("Write {wanted} and nothing else.")))
}

/// Hadoop accepts all of these values.
fn check_range(name: &str, value: f32) -> Option<Problem> {
    let problem = match name.rsplit('.').next()? {
        "maximum-am-resource-percent" if value > 1.0 => {
            let message = format!("{name} is {value}, which Hadoop reads as {}%", value * 100.0);
            Problem::new(&PERCENT_FOR_FRACTION, Harmful, message)
                .corrected_by(format!("For {value}%, write {}.", value / 100.0))
        }
        "user-limit-factor" if value <= 0.0 && value != -1.0 => {
            Problem::new(&OUT_OF_RANGE, Harmful, format!("{name} is {value}, so every submission is rejected"))
                .corrected_by("Write a factor above 0. To close a queue, set its state to STOPPED.")
        }
        "maximum-applications" if value == 0.0 => {
            Problem::new(&OUT_OF_RANGE, Doubtful, format!("{name} is 0, so every submission is rejected"))
                .corrected_by("Write a number above 0. To close a queue, set its state to STOPPED.")
        }
        "minimum-user-limit-percent" if !(1.0..=100.0).contains(&value) && value != 0.0 => {
            Problem::new(&OUT_OF_RANGE, Doubtful, format!("{name} is {value}, which Hadoop reads as {value}%"))
                .corrected_by("Write a percentage from 1 to 100.")
        }
        _ => return None,
    };
    Some(problem)
}
