//! Checks the queue mappings: their syntax, and the queues that they lead to.

use std::collections::BTreeSet;

use serde_json::Value;
use yarn_model::Action;

use super::file::{DeclaredQueue, Kind, QueueFile};
use crate::capacity::json_rule;
use crate::check::catalogue::{MAPPING_SYNTAX, MAPPING_TARGET, NO_EFFECT};
use crate::check::java::ClassSetting;
use crate::check::problem::Consequence::{Doubtful, Refused};
use crate::check::problem::Problem;
use crate::values::file_name;

const PLACEMENT_RULES: &str = "yarn.scheduler.queue-placement-rules";
const BY_APP_NAME: &str = "yarn.scheduler.queue-placement-rules.app-name";
const VARIABLES: [&str; 6] = ["%user", "%primary_group", "%secondary_group", "%application", "%specified", "%default"];

pub fn check(file: &QueueFile, problems: &mut Vec<Problem>) {
    let mut add = |name: &str, found: Vec<Problem>| {
        problems.extend(found.into_iter().map(|problem| problem.at(file.location(name))));
    };
    add(PLACEMENT_RULES, rule_classes(file));
    add("workflow-priority-mappings", workflow_priorities(file));
    let format = file.settings.untrimmed("mapping-rule-format").filter(|_| file.rules.has_mapping_rules);
    match format {
        None | Some("legacy") => {
            add(
                "queue-mappings",
                file.settings.list("queue-mappings").filter_map(|text| by_user(file, text)).collect(),
            );
            if file.rules.has_mapping_rules {
                add(BY_APP_NAME, file.all.list(BY_APP_NAME).filter_map(|text| by_app_name(file, text)).collect());
                add("mapping-rule-json", ignored(file, "mapping-rule-json", "is not json"));
            }
        }
        Some("json") => {
            let name = if file.settings.get("mapping-rule-json").is_some() {
                "mapping-rule-json"
            } else {
                "mapping-rule-json-file"
            };
            add(name, json_rules(file));
            add("queue-mappings", ignored(file, "queue-mappings", "is json"));
        }
        Some(other) => {
            let problem = syntax(format!("mapping-rule-format is '{other}', which is no format"));
            add("mapping-rule-format", vec![problem.corrected_by("Write legacy or json.")]);
        }
    }
}

fn syntax(message: String) -> Problem {
    Problem::new(&MAPPING_SYNTAX, Refused, message)
}

fn ignored(file: &QueueFile, name: &str, reason: &str) -> Vec<Problem> {
    if file.settings.get(name).is_none() {
        return Vec::new();
    }
    let problem =
        Problem::new(&NO_EFFECT, Doubtful, format!("{name} is ignored, because mapping-rule-format {reason}"));
    vec![problem.corrected_by("Change the format, or remove the setting.")]
}

/// Hadoop skips empty parts.
fn parts(text: &str) -> Vec<&str> {
    text.split(':').map(str::trim).filter(|part| !part.is_empty()).collect()
}

fn rule_classes(file: &QueueFile) -> Vec<Problem> {
    let known = ClassSetting {
        name: "a placement rule",
        short_names: &["user-group", "app-name"],
        classes: &["UserGroupMappingPlacementRule", "AppNameMappingPlacementRule", "CSMappingPlacementRule"],
        package: "org.apache.hadoop.yarn.server.resourcemanager.placement",
        check: &MAPPING_SYNTAX,
        consequence: Refused,
    };
    let mut seen = BTreeSet::new();
    let rules = file.all.list(PLACEMENT_RULES).filter(|_| file.rules.keeps_effective_resources);
    let check = |rule| {
        if seen.insert(rule) {
            return known.problem_with(rule);
        }
        Some(syntax(format!("{PLACEMENT_RULES} lists {rule} twice")).corrected_by("List it once."))
    };
    rules.filter_map(check).collect()
}

fn workflow_priorities(file: &QueueFile) -> Vec<Problem> {
    let is_valid = |text: &&str| matches!(parts(text)[..], [_, _, priority] if priority.parse::<i32>().is_ok());
    let mappings = file.settings.list("workflow-priority-mappings").filter(|_| file.rules.file.has_workflow_priorities);
    let problem = |text| {
        syntax(format!("the workflow priority '{text}' cannot be parsed")).corrected_by("Write WORKFLOW:QUEUE:NUMBER.")
    };
    mappings.filter(|text| !is_valid(text)).map(problem).collect()
}

fn by_user(file: &QueueFile, text: &str) -> Option<Problem> {
    match parts(text)[..] {
        ["u" | "g", _, path] => target(file, &format!("the mapping '{text}'"), path),
        _ => Some(
            syntax(format!("the mapping '{text}' cannot be parsed"))
                .corrected_by("Write u:USER:QUEUE or g:GROUP:QUEUE."),
        ),
    }
}

fn by_app_name(file: &QueueFile, text: &str) -> Option<Problem> {
    match parts(text)[..] {
        [_, path] => target(file, &format!("the mapping '{text}'"), path),
        _ => Some(syntax(format!("the mapping '{text}' cannot be parsed")).corrected_by("Write APPLICATION:QUEUE.")),
    }
}

fn json_rules(file: &QueueFile) -> Vec<Problem> {
    let text = match (file.settings.get("mapping-rule-json"), file.settings.get("mapping-rule-json-file")) {
        (Some(inline), _) => inline.to_owned(),
        (None, Some(path)) => match (file.context.read_file)(file_name(path)) {
            Some(text) => text,
            None => {
                let problem = Problem::new(&MAPPING_SYNTAX, Doubtful, format!("the rules in {path} were not checked"));
                return vec![problem.uncertain().corrected_by("Put a copy of that file beside this one.")];
            }
        },
        (None, None) => return Vec::new(),
    };
    let document: Value = match serde_json::from_str(&text) {
        Ok(document) => document,
        Err(cause) => {
            return vec![syntax(format!("the mapping rules are not JSON: {cause}")).corrected_by("Correct the JSON.")];
        }
    };
    let rules = document["rules"].as_array().into_iter().flatten();
    rules.zip(1..).filter_map(|(rule, number)| one_json_rule(file, rule, number)).collect()
}

fn one_json_rule(file: &QueueFile, rule: &Value, number: usize) -> Option<Problem> {
    let name = format!("mapping rule {number}");
    let fallback = rule["fallbackResult"].as_str();
    if let Some(fallback) = fallback.filter(|fallback| !["skip", "reject", "placeDefault"].contains(fallback)) {
        let problem = syntax(format!("{name} has the unknown fallbackResult '{fallback}'"));
        return Some(problem.corrected_by("Write skip, reject or placeDefault."));
    }
    if rule["matches"] == "" || (rule["type"] == "group" && rule["matches"] == "*") {
        let problem = syntax(format!("{name} has {} as its matches", rule["matches"]));
        return Some(problem.corrected_by("Write a name. Only a rule of the type user may match *."));
    }
    match json_rule(rule).map(|rule| rule.action) {
        Ok(Action::Place { path, .. }) => target(file, &name, &path),
        Ok(Action::SetDefault(_) | Action::Reject) => None,
        Err(_) => Some(syntax(format!("{name} lacks a field, or has an unknown type or policy: {rule}"))),
    }
}

fn target(file: &QueueFile, mapping: &str, path: &str) -> Option<Problem> {
    let reason =
        if file.rules.has_mapping_rules { by_rule_engine(file, path) } else { by_older_rules(file, path) }.err()?;
    let problem = Problem::new(&MAPPING_TARGET, Refused, format!("{mapping} leads to no leaf queue: {reason}"));
    if !file.may_suggest() {
        return Some(problem);
    }
    let leaves = file.queues.iter().filter(|queue| queue.kind == Kind::Leaf);
    let uses_paths = file.rules.takes_full_paths && path.contains('.');
    let names = leaves.map(|leaf| if uses_paths { &leaf.path } else { leaf.name() }).filter(|name| *name != path);
    Some(problem.suggesting(path.rsplit('.').next().filter(|_| !uses_paths).unwrap_or(path), names))
}

/// Finds a queue by its own name or, if the release allows it, by its path. The error is why there is none.
fn find<'a>(file: &'a QueueFile, name: &str) -> Result<&'a DeclaredQueue, String> {
    if let Some(queue) = file.queue_at(name).filter(|_| file.rules.takes_full_paths) {
        return Ok(queue);
    }
    let mut named: Vec<_> = file.queues.iter().filter(|queue| queue.name() == name).collect();
    if !file.rules.takes_full_paths {
        // These releases keep one queue for each name.
        named.truncate(1);
    }
    match named[..] {
        [only] => Ok(only),
        [one, other, ..] => Err(format!("{name} may be {} or {}", one.path, other.path)),
        [] if file.queue_at(name).is_some() => Err("this release takes only the last part of a path".to_owned()),
        [] => Err(format!("there is no queue {name}")),
    }
}

fn require_leaf(queue: &DeclaredQueue) -> Result<(), String> {
    if queue.kind == Kind::Leaf { Ok(()) } else { Err(format!("{} is a parent", queue.path)) }
}

fn by_older_rules(file: &QueueFile, path: &str) -> Result<(), String> {
    let has_managed_parents = file.rules.keeps_effective_resources;
    let variables = if has_managed_parents { &VARIABLES[..3] } else { &VARIABLES[..2] };
    if variables.contains(&path) {
        return Ok(());
    }
    let reason = match find(file, path) {
        Ok(queue) => return require_leaf(queue),
        Err(reason) => reason,
    };
    let Some((parent, _)) = path.rsplit_once('.').filter(|_| has_managed_parents) else { return Err(reason) };
    if VARIABLES[1..3].contains(&parent) || find(file, parent)?.kind == Kind::Managed {
        return Ok(());
    }
    Err(format!("{parent} does not create queues"))
}

fn by_rule_engine(file: &QueueFile, path: &str) -> Result<(), String> {
    let parts: Vec<_> = path.split('.').collect();
    let fixed = parts.iter().take_while(|part| !VARIABLES.contains(part)).count();
    let Some((first, rest)) = parts[..fixed].split_first() else { return Ok(()) };
    let full_path = [&[find(file, first)?.path.as_str()], rest].concat().join(".");
    let has_variable = fixed < parts.len();
    match file.queue_at(&full_path) {
        Some(queue) if !has_variable => return require_leaf(queue),
        Some(queue) if queue.kind == Kind::Leaf => {
            return Err(format!("the leaf {full_path} can have no queue below it"));
        }
        Some(_) => return Ok(()),
        None => {}
    }
    let ancestor = |levels: usize| file.queue_at(full_path.rsplitn(levels + 1, '.').nth(levels)?);
    let can_create = match ancestor(1) {
        Some(parent) => parent.creates_queues(),
        None => !has_variable && ancestor(2).is_some_and(|grandparent| grandparent.kind == Kind::Flexible),
    };
    if can_create { Ok(()) } else { Err(format!("there is no queue {full_path}, and no parent creates it")) }
}
