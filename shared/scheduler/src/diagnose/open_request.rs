//! One pending request of an existing application, with the nodes that it may use.

use std::borrow::Cow;

use yarn_model::{App, Cluster, Node, NodeGroup};

use crate::container_request::ContainerRequest;
use crate::interface::Scenario;
use crate::limit::{Limit, allowed_by_all};
use crate::usage;

/// Returns the cluster without the reservations of the application at `index`, because they do not block it.
pub fn without_own_reservations(cluster: &Cluster, index: usize) -> Cow<'_, Cluster> {
    let mut unreserved = Cow::Borrowed(cluster);
    if !cluster.apps[index].reserved.is_none() {
        usage::unreserve(unreserved.to_mut(), index);
    }
    unreserved
}

pub struct OpenRequest<'a> {
    pub app: &'a App,
    pub request: ContainerRequest<'a>,
    /// The nodes that it may use, if its hosts or its blacklist exclude some of the partition.
    allowed_nodes: Option<Vec<NodeGroup>>,
}

impl<'a> OpenRequest<'a> {
    pub fn new(cluster: &'a Cluster, nodes: &[Node], app_index: usize, ask_index: usize) -> Self {
        let app = &cluster.apps[app_index];
        let ask = &app.asks[ask_index];
        let is_among = |node: &Node, names: &[String]| names.iter().any(|name| node.is_at(name));
        let is_allowed = |node: &&Node| {
            node.partition == ask.partition
                && !is_among(node, &app.blacklist)
                && (ask.places.is_empty() || is_among(node, &ask.places))
        };
        let is_node_restricted = !ask.places.is_empty() || !app.blacklist.is_empty();
        let allowed_nodes = is_node_restricted.then(|| NodeGroup::group(nodes.iter().filter(is_allowed)));
        Self { app, request: ContainerRequest::of(app_index, app, ask), allowed_nodes }
    }

    /// Returns how many nodes the request may use, if that is not the whole partition.
    pub fn allowed_node_count(&self) -> Option<u64> {
        self.allowed_nodes.as_ref().map(|groups| groups.iter().map(|group| group.nodes).sum())
    }

    /// Returns the limits on its containers in its own partition.
    pub fn limits(&self, scenario: &Scenario) -> Vec<Limit> {
        scenario.container_limits(&self.request, self.allowed_nodes.as_deref())
    }

    /// Returns how many containers the limits allow, including those in partitions that it may borrow.
    pub fn allows(&self, scenario: &Scenario) -> u64 {
        let mut allowed = allowed_by_all(&self.limits(scenario));
        let is_for_am = self.app.wait.is_some();
        if self.allowed_nodes.is_some() || (is_for_am && !scenario.cluster.settings.ams_borrow) {
            return allowed;
        }
        for partition in scenario.borrowable_partitions(self.request.partition) {
            let limits = scenario.container_limits(&self.request.borrowing(partition), None);
            allowed = allowed.saturating_add(allowed_by_all(&limits));
        }
        allowed
    }
}
