//! Finds the worker containers that an ApplicationMaster's log mentions.

use std::collections::{BTreeMap, BTreeSet};

use yarn_model::{AttemptId, ContainerId};

/// Returns the attempt's workers that the log names, each with its host if a known host is on the same line.
pub fn worker_hosts(
    log: &str,
    attempt: AttemptId,
    known_hosts: &BTreeSet<&str>,
) -> BTreeMap<ContainerId, Option<String>> {
    let mut hosts = BTreeMap::<ContainerId, Option<String>>::new();
    for line in log.lines().filter(|line| line.contains("container_")) {
        let mut workers = workers_in(line, attempt);
        let Some(worker) = workers.next() else { continue };
        // A line with several containers does not show which of them ran on the host.
        if workers.any(|other| other != worker) {
            continue;
        }
        let host = hosts.entry(worker).or_default();
        if host.is_none() {
            *host = host_in(line, known_hosts).map(str::to_owned);
        }
    }
    hosts
}

fn workers_in(line: &str, attempt: AttemptId) -> impl Iterator<Item = ContainerId> {
    ContainerId::find_all(line).filter(move |id| id.attempt == attempt && id.is_worker())
}

fn host_in<'a>(line: &'a str, known_hosts: &BTreeSet<&str>) -> Option<&'a str> {
    let words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '.' && c != '-');
    words.map(|word| word.trim_end_matches('.')).find(|word| known_hosts.contains(word))
}

/// Returns the ID of the MapReduce task that made the job fail.
pub fn failed_task(diagnostics: &str) -> Option<&str> {
    let (_, rest) = diagnostics.split_once("Task failed ")?;
    rest.starts_with("task_").then(|| leading_id(rest))
}

pub fn leading_id(text: &str) -> &str {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default()
}
