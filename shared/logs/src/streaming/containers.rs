//! Selects the containers of an application whose logs are read.

use yarn_failure::WorkerFailures;
use yarn_model::history::{Attempt, Container};
use yarn_model::{ContainerId, Gaps, MissingLog};

use super::cursor::Cursor;
use super::file_names::FileSelection;
use super::files::{AppLogs, ContainerLogs};
use super::last_lines::Start;
use super::lines::{LineSink, Lines};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Scope {
    /// The ApplicationMaster of the last attempt that has one.
    LastAm,
    /// The ApplicationMaster of every attempt.
    Ams,
    Failed,
    All,
    Ids(Vec<ContainerId>),
}

#[derive(Clone, Debug)]
pub struct ContainerSelection {
    pub scope: Scope,
    /// Only the containers of this attempt.
    pub attempt: Option<u32>,
}

impl ContainerSelection {
    pub fn includes_attempt_of(&self, id: ContainerId) -> bool {
        self.attempt.is_none_or(|number| number == id.attempt.number)
    }

    /// Returns the selected containers in order. What could not be read is added to `gaps`.
    pub fn find(&self, logs: AppLogs, gaps: &mut Gaps) -> Vec<Container> {
        logs.source.reset_timeout();
        let mut containers = match &self.scope {
            Scope::LastAm if self.attempt.is_none() => last_am(logs, gaps).into_iter().collect(),
            Scope::LastAm | Scope::Ams => ams(logs, gaps),
            Scope::Failed => failed(logs, gaps),
            Scope::All => all(logs, gaps),
            Scope::Ids(ids) => with_ids(logs, ids, gaps),
        };
        containers.retain(|container| self.includes_attempt_of(container.id));
        containers
    }
}

/// The application's report usually has it, which saves a request.
fn last_am(logs: AppLogs, gaps: &mut Gaps) -> Option<Container> {
    let reported = logs.app.am_container.clone().filter(|am| am.node_id.is_some() && am.web_address.is_some());
    reported.or_else(|| ams(logs, gaps).pop())
}

pub fn ams(logs: AppLogs, gaps: &mut Gaps) -> Vec<Container> {
    logs.history.known_attempts(logs.app, gaps).into_iter().filter_map(|attempt| attempt.am_container).collect()
}

fn all(logs: AppLogs, gaps: &mut Gaps) -> Vec<Container> {
    let (containers, unread) = logs.history.containers(logs.app);
    gaps.merge(&unread);
    containers
}

/// A container that no server lists is kept, so that the reason is given when its logs are requested.
fn with_ids(logs: AppLogs, ids: &[ContainerId], gaps: &mut Gaps) -> Vec<Container> {
    let mut known = ams(logs, gaps);
    if !ids.iter().all(|&id| known.iter().any(|am| am.id == id)) {
        known = all(logs, gaps);
    }
    let find = |id| known.iter().find(|container| container.id == id).cloned();
    ids.iter().map(|&id| find(id).unwrap_or_else(|| Container::new(id))).collect()
}

/// Returns the ApplicationMasters of the failed attempts, and the workers that are reported to have failed.
fn failed(logs: AppLogs, gaps: &mut Gaps) -> Vec<Container> {
    let attempts = logs.history.known_attempts(logs.app, gaps);
    let mut failed_ids = Vec::new();
    for (position, attempt) in attempts.iter().enumerate() {
        let Attempt { am_container: Some(am), .. } = attempt else { continue };
        if position + 1 < attempts.len() || logs.app.has_failed() {
            failed_ids.push(am.id);
        }
        match failed_workers(logs, am) {
            Ok(workers) => failed_ids.extend(workers),
            Err(missing) => gaps.add_missing_log(&missing),
        }
    }
    let mut containers = all(logs, gaps);
    containers.retain(|container| {
        let has_failed_exit =
            container.id.is_worker() && container.exit_code.is_some_and(yarn_failure::is_worker_failure);
        has_failed_exit || failed_ids.contains(&container.id)
    });
    containers
}

fn failed_workers(logs: AppLogs, am: &Container) -> Result<Vec<ContainerId>, MissingLog> {
    let logs = logs.open(am)?;
    let mut failures = WorkerFailures::default();
    // In reverse order, a rotated file comes before the current one.
    for file in logs.files().iter().rev().filter(|file| FileSelection::AllLogs.includes(&file.name)) {
        let result;
        (failures, result) = Cursor::read_once(&logs, file, Start::find(&logs, file, None)?, failures);
        result?;
    }
    Ok(failures.failed.into_iter().collect())
}

impl LineSink for WorkerFailures {
    fn accept(&mut self, logs: &ContainerLogs, lines: Lines) {
        self.read(&String::from_utf8_lossy(lines.new_text()), logs.container.id.attempt);
    }
}
