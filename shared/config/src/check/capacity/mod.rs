//! The checks of `capacity-scheduler.xml`.

mod amounts;
mod capacities;
mod children;
mod file;
mod keys;
mod known_settings;
mod mappings;
mod queues;
mod refresh;
mod scheduler;

use std::collections::{BTreeMap, BTreeSet};

use file::QueueFile;
pub use keys::check_elements;

use super::catalogue::{CAPACITY_SUM, NO_CAPACITY};
use super::context::Context;
use super::problem::{Consequence, Problem};
use crate::capacity::PREFIX;
use crate::properties::{Definition, Properties};

pub fn check(definitions: &[Definition], context: &Context) -> Vec<Problem> {
    let file = QueueFile::new(definitions, context);
    let mut problems = Vec::new();
    keys::check(&file, definitions, &mut problems);
    scheduler::check(&file, &mut problems);
    queues::check(&file, &mut problems);
    capacities::check(&file, &mut problems);
    children::check(&file, &mut problems);
    mappings::check(&file, &mut problems);
    if let Some(running) = context.running {
        refresh::check(&file, running, &mut problems);
    }
    without_repeated_sums(&file, problems)
}

/// A sum that is wrong already says that its parent's children lack capacity.
fn without_repeated_sums(file: &QueueFile, mut problems: Vec<Problem>) -> Vec<Problem> {
    let is_sum = |problem: &&Problem| problem.check.id == CAPACITY_SUM.id;
    let parents: BTreeSet<_> = problems.iter().filter(is_sum).filter_map(|problem| problem.queue.clone()).collect();
    problems.retain(|problem| {
        let parent = problem.queue.as_deref().and_then(|path| file.parent_of(file.queue_at(path)?));
        let is_unset = problem.check.id == NO_CAPACITY.id && problem.consequence == Consequence::Doubtful;
        !is_unset || parent.is_none_or(|parent| !parents.contains(&parent.path))
    });
    problems
}

pub fn settings_by_name(definitions: &[Definition], site: &Properties) -> BTreeMap<String, String> {
    let mut all = site.clone();
    for definition in definitions {
        all.define(definition);
    }
    all.expand(|_| None);
    let setting = |definition: &Definition| {
        let value = all.untrimmed(definition.name)?;
        // In an ACL, a leading space has a meaning.
        let value = if definition.name.contains(".acl_") { value } else { value.trim() };
        Some((definition.name.trim_start_matches(PREFIX).to_owned(), value.to_owned()))
    };
    definitions.iter().filter_map(setting).collect()
}
