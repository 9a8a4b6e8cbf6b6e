//! Finds every worker whose failure an ApplicationMaster's log reports, whether or not the job survived it.

use std::collections::{BTreeMap, BTreeSet};

use yarn_model::{AttemptId, ContainerId};

use super::exit_code;
use super::text::{Origin, Text};

/// MapReduce says these of a task attempt, and names its container only when it starts.
const TASK_ATTEMPT_FAILURES: [&str; 4] = [" - exited : ", "Timed out after", "to FAIL", ": Error: "];

/// Reads the log of one attempt's ApplicationMaster, a few lines at a time.
#[derive(Default)]
pub struct WorkerFailures {
    container_of_task_attempt: BTreeMap<String, ContainerId>,
    pub failed: BTreeSet<ContainerId>,
}

impl WorkerFailures {
    pub fn read(&mut self, log: &str, attempt: AttemptId) {
        for line in log.lines() {
            let worker = ContainerId::find_all(line).find(|id| id.attempt == attempt && id.is_worker());
            let task_attempt = find_task_attempt(line);
            if let (Some(task_attempt), Some(worker)) = (task_attempt, worker) {
                self.container_of_task_attempt.insert(task_attempt.to_owned(), worker);
            }
            match task_attempt.filter(|_| TASK_ATTEMPT_FAILURES.iter().any(|phrase| line.contains(phrase))) {
                Some(task_attempt) => self.failed.extend(self.container_of_task_attempt.get(task_attempt)),
                None => self.failed.extend(worker.filter(|_| reports_failed_exit(line))),
            }
        }
    }
}

/// Returns the ID of a MapReduce task attempt. An `appattempt_` is not one.
fn find_task_attempt(line: &str) -> Option<&str> {
    let mut words = line.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    if line.contains("attempt_") { words.find(|word| word.starts_with("attempt_")) } else { None }
}

fn reports_failed_exit(line: &str) -> bool {
    // This matches "exit" and "Exit", and avoids parsing most lines.
    line.contains("xit") && {
        let exits = exit_code::find_mentions(&Text::new(Origin::default(), line.as_bytes()));
        exits.first().is_some_and(|exit| exit_code::is_worker_failure(exit.code))
    }
}
