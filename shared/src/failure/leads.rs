//! Which other containers a master's log points to.

use std::collections::BTreeMap;

use super::exit_code;
use super::text::{Origin, Text};
use crate::model::{AttemptId, ContainerId};

/// Not if the master stopped the worker, or it had no part in its own end.
pub fn is_failure(exit_code: i32) -> bool {
    ![0, -100, -102, -105, -106, -107].contains(&exit_code)
}

/// The workers of this attempt that a log names, each with the host that stands beside it, if that is one of `hosts`.
pub fn named_containers(
    log: &str,
    attempt: AttemptId,
    is_host: impl Fn(&str) -> bool,
) -> BTreeMap<ContainerId, Option<String>> {
    let mut named = BTreeMap::new();
    for line in log.lines().filter(|line| line.contains("container_")) {
        let mut containers = ContainerId::find_all(line).filter(|id| id.attempt == attempt && id.number > 1);
        let Some(container) = containers.next().filter(|first| containers.all(|other| other == *first)) else {
            continue;
        };
        let host: &mut Option<String> = named.entry(container).or_default();
        if host.is_none() {
            let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '-');
            *host = words.map(|word| word.trim_end_matches('.')).find(|word| is_host(word)).map(str::to_owned);
        }
    }
    named
}

/// The MapReduce task that failed the job.
pub fn failed_task(diagnostics: &str) -> Option<&str> {
    word_after(diagnostics, "Task failed ").filter(|task| task.starts_with("task_"))
}

/// The workers that failed, the first first. Those of the task that failed the job come before all others.
pub fn failed_containers(log: &str, attempt: AttemptId, task: Option<&str>) -> Vec<ContainerId> {
    let is_worker = |id: &ContainerId| id.attempt == attempt && id.number > 1;
    let decisive = task.map(|task| task.replacen("task_", "attempt_", 1));
    let (mut containers_of_tries, mut failed) = (BTreeMap::new(), Vec::new());
    for line in log.lines() {
        let task_try =
            line.find("attempt_").filter(|&at| !line[..at].ends_with("app")).and_then(|at| word_after(&line[at..], ""));
        let container = ContainerId::find_all(line).find(is_worker);
        if let Some((task_try, container)) = task_try.zip(container) {
            containers_of_tries.insert(task_try, container);
        }
        let try_failed =
            [" - exited : ", "Timed out after", "to FAIL", ": Error: "].iter().any(|words| line.contains(words));
        if let Some(task_try) = task_try.filter(|_| try_failed) {
            let is_decisive = decisive.as_ref().is_some_and(|task| task_try.starts_with(task));
            failed.extend(containers_of_tries.get(task_try).map(|container| (!is_decisive, *container)));
        } else if let Some(container) = container.filter(|_| line.contains("xit") || line.contains("is terminated")) {
            let exits = exit_code::find(&Text::new(Origin::default(), line.as_bytes()));
            let has_failed = exits.first().map_or(line.contains("is terminated"), |exit| is_failure(exit.number));
            failed.extend(has_failed.then_some((true, container)));
        }
    }
    failed.sort_by_key(|(is_minor, _)| *is_minor);
    let mut seen = std::collections::BTreeSet::new();
    failed.into_iter().map(|(_, container)| container).filter(|container| seen.insert(*container)).collect()
}

fn word_after<'a>(text: &'a str, words: &str) -> Option<&'a str> {
    text.split_once(words)?.1.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next()
}
