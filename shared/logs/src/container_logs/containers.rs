//! Finds all containers of an application, by combining every source that knows some of them.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use yarn_client::Daemon;
use yarn_client::rest::logs::{self, LogError};
use yarn_client::rest::{history, in_parallel};
use yarn_model::history::{AppReport, Attempt, Container, NodeReport};
use yarn_model::{AttemptId, Gaps, MissingLog};

use super::app_history::{AppHistory, optional_list};

/// On a cluster up to this size, every node is asked. On a larger one, only nodes with a known container are asked.
const MAX_NODES_TO_ASK_ALL: usize = 32;
/// This much of each ApplicationMaster log is searched for container IDs.
const MAX_AM_LOG_BYTES: u64 = 8 << 20;

impl AppHistory<'_> {
    /// Returns the containers that can still be found, in order, and what could not be read.
    pub fn containers(&self, app: &AppReport) -> (Vec<Container>, Gaps) {
        let mut gaps = app.gaps.clone();
        let attempts = self.known_attempts(app, &mut gaps);
        let mut found: Vec<Container> = attempts.iter().filter_map(|attempt| attempt.am_container.clone()).collect();

        if let Some(attempt) = attempts.last()
            && !app.has_ended()
            && !app.is_access_denied()
        {
            let running = history::running_containers(self.source, attempt.id);
            found.extend(optional_list(running, "The list of running containers", &mut gaps));
        }

        let from_timeline = in_parallel(&attempts, |attempt| {
            let mut attempt_gaps = Gaps::default();
            let containers = self.containers_on_timeline(attempt.id, &mut attempt_gaps);
            (containers, attempt_gaps)
        });
        for (containers, attempt_gaps) in from_timeline {
            found.extend(containers);
            gaps.merge(&attempt_gaps);
        }

        let with_stored_logs = self.containers_with_stored_logs(app, &mut gaps);
        if with_stored_logs.is_empty() {
            for result in in_parallel(&attempts, |attempt| self.workers_in_am_log(app, attempt)) {
                match result {
                    Ok(workers) => found.extend(workers),
                    Err(missing) => gaps.add_missing_log(&missing),
                }
            }
            found.extend(self.containers_in_node_directories(app, &found, &mut gaps));
            gaps.merge(self.node_gaps());
        }
        found.extend(with_stored_logs);
        (self.merge_duplicates(found), gaps)
    }

    /// Merges the reports on each container, and adds its NodeManager's web address.
    fn merge_duplicates(&self, containers: Vec<Container>) -> Vec<Container> {
        let mut by_id = BTreeMap::new();
        for mut container in containers {
            let address = container.web_address.take().or_else(|| self.node_of(&container)?.web_address.clone());
            container.web_address = address.map(|address| self.with_node_scheme(&address));
            match by_id.entry(container.id) {
                Entry::Vacant(entry) => {
                    entry.insert(container);
                }
                Entry::Occupied(mut entry) => entry.get_mut().merge(container),
            }
        }
        by_id.into_values().collect()
    }

    /// Returns the workers that a log names. A host in the log is used only if the ResourceManager lists it as a node.
    pub fn workers_named_in(&self, log: &str, attempt: AttemptId) -> Vec<Container> {
        let known_hosts = self.nodes().iter().map(NodeReport::host).collect();
        let workers = yarn_failure::worker_hosts(log, attempt, &known_hosts);
        workers.into_iter().map(|(id, host)| Container::on_host(id, host)).collect()
    }

    fn workers_in_am_log(&self, app: &AppReport, attempt: &Attempt) -> Result<Vec<Container>, MissingLog> {
        let Some(am_container) = &attempt.am_container else { return Ok(Vec::new()) };
        let logs = self.read_failure_logs(app, am_container, MAX_AM_LOG_BYTES)?;
        let mut workers = self.workers_named_in(&logs.plain_text(), attempt.id);
        workers.retain(|worker| worker.host.is_some());
        Ok(workers)
    }

    /// Returns the containers that have a log directory on a node.
    pub fn containers_in_node_directories(
        &self,
        app: &AppReport,
        known: &[Container],
        gaps: &mut Gaps,
    ) -> Vec<Container> {
        if !app.is_viewable || self.source.bundled_logs(app.id).is_some() {
            return Vec::new();
        }
        let known_hosts: BTreeSet<&str> = known.iter().filter_map(|container| container.host.as_deref()).collect();
        let is_small_cluster = self.nodes().len() <= MAX_NODES_TO_ASK_ALL;
        let mut nodes = Vec::new();
        for node in self.nodes() {
            let is_candidate = !node.has_left_cluster() && (is_small_cluster || known_hosts.contains(node.host()));
            if is_candidate && let Some(web_address) = &node.web_address {
                nodes.push((&node.id, web_address));
            }
        }
        let replies = in_parallel(&nodes, |(_, web_address)| {
            logs::containers_on_node(self.source, &Daemon::Other(self.with_node_scheme(web_address)), app.id)
        });

        let mut found = Vec::new();
        let mut errors = Vec::new();
        for (&(node_id, web_address), reply) in nodes.iter().zip(replies) {
            match reply {
                Ok(ids) => {
                    for id in ids {
                        found.push(Container::on_node(id, Some(node_id.to_string()), Some(web_address.clone())));
                    }
                }
                Err(LogError::Unavailable(reason)) => errors.push(reason),
                // On a secure cluster only admins may list the directory. The AM's log names the containers too.
                Err(LogError::Forbidden | LogError::NotFound | LogError::Aggregated) => {}
            }
        }
        if let Some(reason) = errors.first() {
            gaps.add(format!("{} of {} nodes did not list their containers ({reason}).", errors.len(), nodes.len()));
        }
        found
    }
}
