//! Lists an application's attempts.

use yarn_client::rest::history;
use yarn_error::{Error, Result};
use yarn_model::history::{AppReport, Attempt};
use yarn_model::{Gaps, Order};

use super::app_history::AppHistory;

impl AppHistory<'_> {
    /// Lists the attempts in order.
    pub fn attempts(&self, app: &AppReport) -> Result<Vec<Attempt>> {
        self.list_attempts(app, &mut Gaps::default())
    }

    /// Lists the attempts in order. If that fails, the application's report still provides the last one.
    pub fn known_attempts(&self, app: &AppReport, gaps: &mut Gaps) -> Vec<Attempt> {
        let mut attempts = self.list_attempts(app, gaps).unwrap_or_else(|error| {
            gaps.add(format!("The attempts of {} could not be listed ({}).", app.id, error.message));
            Vec::new()
        });
        if let Some(last) = app.last_attempt()
            && attempts.iter().all(|listed| listed.id < last.id)
        {
            attempts.push(last);
        }
        attempts
    }

    fn list_attempts(&self, app: &AppReport, gaps: &mut Gaps) -> Result<Vec<Attempt>> {
        let mut attempts = if app.is_unknown_to_rm {
            self.attempts_from_history_servers(app, gaps)
        } else {
            gaps.unpack(history::attempts(self.source, app.id)?)
        };
        // Some releases report no end time. An attempt ends when the next one starts, or with the application.
        let mut end = app.finished;
        for attempt in attempts.iter_mut().rev() {
            attempt.finished = attempt.finished.or(end);
            end = attempt.started;
        }
        Ok(attempts)
    }

    /// Combines the timeline server's attempts with the ApplicationMaster containers that any server knows.
    fn attempts_from_history_servers(&self, app: &AppReport, gaps: &mut Gaps) -> Vec<Attempt> {
        let mut attempts: Vec<Attempt> = app.timeline_attempts().iter().map(|entry| entry.attempt.clone()).collect();
        let mut containers = Vec::new();
        for attempt in &attempts {
            containers.extend(self.containers_on_timeline(attempt.id, gaps));
        }
        containers.extend(self.containers_with_stored_logs(app, gaps));

        for container in containers.into_iter().filter(|container| container.id.is_am()) {
            match attempts.iter_mut().find(|attempt| attempt.id == container.id.attempt) {
                Some(Attempt { am_container: Some(known), .. }) => known.merge(container),
                Some(attempt) => attempt.am_container = Some(container),
                None => attempts.push(Attempt::of_am_container(container)),
            }
        }
        attempts.order_by_key(|attempt| attempt.id);
        attempts
    }

    pub(super) fn attempt_diagnostics(&self, app: &AppReport, attempt: &Attempt) -> Result<String> {
        if !app.is_unknown_to_rm {
            return history::attempt_diagnostics(self.source, attempt.id);
        }
        match app.timeline_attempts().iter().find(|entry| entry.attempt.id == attempt.id) {
            Some(entry) => Ok(entry.diagnostics.clone()),
            None => Err(Error::new("the ResourceManager no longer knows the application")),
        }
    }
}
