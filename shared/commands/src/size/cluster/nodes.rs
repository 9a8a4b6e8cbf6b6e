//! Collects an application's container metrics from the NodeManagers. Each NodeManager is asked only once.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;

use yarn_client::rest::{history, in_parallel, usage};
use yarn_client::{Daemon, Source, lock};
use yarn_error::Result;
use yarn_logs::container_logs::AppHistory;
use yarn_model::history::AppReport;
use yarn_sizing::sources::containers::ContainerMetrics;

/// On a cluster of up to this many nodes, all are asked. On a larger one, this many of an application's own are.
const MAX_NODES_PER_APP: usize = 32;
const MAX_NODES: usize = 256;

#[derive(Default)]
pub struct NodeMetrics {
    by_node: Mutex<BTreeMap<Daemon, Result<Vec<ContainerMetrics>>>>,
}

impl NodeMetrics {
    /// Fails only if no NodeManager could be read.
    pub fn of_app(
        &self,
        source: &dyn Source,
        app_history: &AppHistory,
        app: &AppReport,
    ) -> Result<Vec<ContainerMetrics>> {
        let mut nodes = nodes_to_ask(source, app_history, app);
        let mut by_node = lock(&self.by_node);
        nodes.retain(|node| !by_node.contains_key(node));
        let nodes: Vec<_> = nodes.into_iter().take(MAX_NODES_PER_APP.min(MAX_NODES - by_node.len())).collect();
        let replies = in_parallel(&nodes, |node| usage::container_metrics(source, node));
        by_node.extend(nodes.into_iter().zip(replies));
        if by_node.values().all(Result::is_err)
            && let Some(Err(error)) = by_node.values().next()
        {
            return Err(error.clone());
        }
        let containers = by_node.values().flatten().flatten();
        Ok(containers.filter(|container| container.id.attempt.app == app.id).copied().collect())
    }
}

fn nodes_to_ask(source: &dyn Source, app_history: &AppHistory, app: &AppReport) -> BTreeSet<Daemon> {
    let nodes: Vec<_> = app_history.nodes().iter().filter(|node| !node.has_left_cluster()).collect();
    if nodes.len() <= MAX_NODES_PER_APP {
        let addresses = nodes.iter().filter_map(|node| node.web_address.as_ref());
        return addresses.map(|address| Daemon::Other(app_history.with_node_scheme(address))).collect();
    }
    let mut containers = Vec::from_iter(app.am_container.clone());
    if let Some(am) = app.am_container.as_ref().filter(|_| !app.has_ended()) {
        containers.extend(history::running_containers(source, am.id.attempt).unwrap_or_default().value);
    }
    containers.iter().filter_map(|container| app_history.node_manager_of(container)).collect()
}
