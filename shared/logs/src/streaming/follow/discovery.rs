//! Finds the containers that have started since the last round.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use yarn_client::rest::history;
use yarn_model::history::Container;
use yarn_model::{ContainerId, Gaps};

use crate::streaming::containers::{self, ContainerSelection, Scope};
use crate::streaming::files::AppLogs;

/// How often the nodes' log directories are listed. They show containers that ended between two rounds.
const DIRECTORY_INTERVAL: Duration = Duration::from_secs(10);

#[derive(Default)]
pub struct Discovery {
    /// The ApplicationMasters of all attempts, in order.
    ams: Vec<Container>,
    /// With `Scope::LastAm`, earlier attempts than this are not followed.
    first_attempt: u32,
    last_directory_listing: Option<Instant>,
    has_searched_after_end: bool,
}

#[derive(Default)]
pub struct Found {
    /// Selected containers. Some may be known already.
    pub containers: Vec<Container>,
    /// Those that the ResourceManager lists as running.
    pub running: BTreeSet<ContainerId>,
    pub gaps: Gaps,
}

impl Discovery {
    pub fn ams(&self) -> &[Container] {
        &self.ams
    }

    /// Searches everywhere, as for an application that is not followed.
    pub fn start(&mut self, logs: AppLogs, selection: &ContainerSelection) -> Found {
        let mut gaps = Gaps::default();
        let containers = selection.find(logs, &mut gaps);
        if selection.scope == Scope::LastAm {
            self.first_attempt = containers.last().map_or(0, |am| am.id.attempt.number);
        }
        self.last_directory_listing = Some(Instant::now());
        self.has_searched_after_end = logs.app.has_ended();
        let mut found = self.update(logs, selection, &[]);
        found.containers.extend(containers);
        // While the application runs, what is missing now may be found later.
        if logs.app.has_ended() {
            found.gaps.merge(&gaps);
        }
        found
    }

    /// Uses only requests whose cost does not grow with the logs. `known` are the containers that are followed.
    pub fn update(&mut self, logs: AppLogs, selection: &ContainerSelection, known: &[Container]) -> Found {
        let AppLogs { source, history: app_history, app } = logs;
        let mut found = Found::default();
        let is_last_search = app.has_ended() && !std::mem::replace(&mut self.has_searched_after_end, true);
        let current_am = app.am_container.as_ref().map(|am| am.id);
        source.reset_timeout();
        // Behind a gateway, the application's report may not name its ApplicationMaster.
        if is_last_search || current_am.is_none() || current_am != self.ams.last().map(|am| am.id) {
            let listed = containers::ams(logs, &mut Gaps::default());
            if listed.len() >= self.ams.len() {
                self.ams = listed;
            }
        }
        found.containers.extend(self.ams.iter().filter(|am| am.id.attempt.number >= self.first_attempt).cloned());
        found.running.extend(current_am.filter(|_| !app.has_ended()));

        if matches!(selection.scope, Scope::All | Scope::Ids(_)) {
            if let Some(am) = self.ams.last().filter(|_| !app.has_ended()) {
                // Hadoop 2.7 has no such list. The other sources find the same containers a little later.
                let running = history::running_containers(source, am.id.attempt).unwrap_or_default().value;
                found.running.extend(running.iter().map(|container| container.id));
                found.containers.extend(running);
            }
            let is_listing_due = self.last_directory_listing.is_none_or(|last| last.elapsed() > DIRECTORY_INTERVAL);
            if selection.scope == Scope::All && (is_last_search || (is_listing_due && !app.has_ended())) {
                self.last_directory_listing = Some(Instant::now());
                found.containers.extend(app_history.containers_in_node_directories(app, known, &mut found.gaps));
            }
            // Logs leave the nodes only after they have been aggregated, so this comes last.
            if selection.scope == Scope::All && is_last_search {
                found.containers.extend(app_history.containers_with_stored_logs(app, &mut found.gaps));
            } else {
                found.gaps = Gaps::default();
            }
        }
        found.containers.retain(|container| match &selection.scope {
            Scope::Ids(ids) => ids.contains(&container.id),
            _ => selection.includes_attempt_of(container.id),
        });
        found
    }
}
