//! Checks a scheduler's file: would a refresh accept it, would a restart accept it, and does it do what it says?
//!
//! Hadoop stops at the first fault. These checks go on, and return every `Problem` with its line.

mod acls;
mod capacity;
pub mod catalogue;
mod context;
mod document;
mod fair;
mod java;
mod problem;
mod size;

use std::collections::BTreeMap;

pub use context::Context;
pub use document::{Document, parse_document, read_document, scheduler_of_file};
pub use problem::{Check, Consequence, Problem, nearest};
use yarn_model::Order;

use super::properties::{Properties, definitions};
use super::xml::Element;

/// Returns the problems of a file that may not even be well-formed, the most serious first.
pub fn check_document(document: &Document, context: &Context) -> Vec<Problem> {
    let (root, doctype) = match document {
        Document::Parsed { root, doctype } => (root, doctype),
        Document::Malformed(problem) => return vec![problem.clone()],
    };
    let mut problems = check_file(root, context);
    if doctype.is_some() && root.name == "allocations" && context.rules.file.fair_refuses_doctype {
        let message = "the Fair Scheduler allows no DOCTYPE".to_owned();
        let problem = Problem::new(&catalogue::MALFORMED_XML, Consequence::Refused, message).at(doctype.as_ref());
        problems.insert(0, problem.corrected_by("Remove it, and write out the entities that it defines."));
    }
    problems
}

/// Returns the problems of `capacity-scheduler.xml` or of an allocation file, the most serious first.
pub fn check_file(root: &Element, context: &Context) -> Vec<Problem> {
    if root.name == "allocations" {
        return sorted(fair::check(root, context), context);
    }
    let mut problems = capacity::check(&definitions(root), context);
    capacity::check_elements(root, &mut problems);
    sorted(problems, context)
}

/// Returns the problems of the Capacity Scheduler's configuration store.
pub fn check_store(store: &Properties, context: &Context) -> Vec<Problem> {
    sorted(capacity::check(&store.definitions(), context), context)
}

/// Returns every setting of a file by name, for comparing two files. A queue's settings start with its path.
pub fn settings_by_name(root: &Element, site: &Properties) -> BTreeMap<String, String> {
    if root.name == "allocations" {
        fair::settings_by_name(root)
    } else {
        capacity::settings_by_name(&definitions(root), site)
    }
}

/// Returns the scheduler's settings in its store, under the same names as those of a file.
pub fn store_settings_by_name(store: &Properties) -> BTreeMap<String, String> {
    let mut own = store.definitions();
    own.retain(|definition| definition.name.starts_with(super::capacity::PREFIX));
    capacity::settings_by_name(&own, &Properties::default())
}

fn sorted(problems: Vec<Problem>, context: &Context) -> Vec<Problem> {
    let mut problems: Vec<_> = problems.into_iter().filter_map(|problem| unless_loaded(problem, context)).collect();
    for problem in &mut problems {
        problem.message = with_visible_spaces(&problem.message);
        // The ResourceManager's environment may define the variable.
        problem.is_certain &= !problem.message.contains("${") || problem.check.id == catalogue::BAD_VALUE.id;
    }
    problems.order_by_key(|problem| (std::cmp::Reverse(problem.consequence.severity()), problem.location.clone()));
    problems.dedup_by(|one, other| one.message == other.message && one.location == other.location);
    problems
}

/// The ResourceManager has a class that its running configuration names, unless it looks for it only when it starts.
fn unless_loaded(problem: Problem, context: &Context) -> Option<Problem> {
    let Some(class) = &problem.foreign_class else { return Some(problem) };
    let of_file = context.running_settings.into_iter().flatten().map(|(_, value)| value.as_str());
    let mut values = of_file.chain(context.site.properties.iter().map(|(_, value)| value));
    if !values.any(|value| value.split(',').any(|name| name.trim() == class)) {
        return Some(problem);
    }
    (problem.consequence == Consequence::FailsRestart)
        .then_some(Problem { consequence: Consequence::Doubtful, ..problem })
}

/// A value that Hadoop refuses for such a character would otherwise look right.
fn with_visible_spaces(text: &str) -> String {
    let is_invisible =
        |letter: char| !letter.is_ascii() && (letter.is_whitespace() || matches!(letter, '\u{200b}' | '\u{feff}'));
    let show =
        |letter: char| if is_invisible(letter) { format!("<U+{:04X}>", u32::from(letter)) } else { letter.to_string() };
    text.chars().map(show).collect()
}
