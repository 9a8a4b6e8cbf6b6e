//! The connection to a cluster's past applications, with the configuration and the nodes that all of them need.

use std::sync::OnceLock;

use yarn_client::rest::{self, history};
use yarn_client::{Daemon, Source};
use yarn_config::properties::Properties;
use yarn_error::Result;
use yarn_model::history::{Container, NodeReport};
use yarn_model::{Gaps, Parsed};

/// Reads past applications. It fetches the configuration and the nodes once, and only if they are needed.
pub struct AppHistory<'a> {
    pub(super) source: &'a dyn Source,
    /// The value of `--log-server`.
    pub(super) log_server: Option<&'a str>,
    conf: OnceLock<Fetched<Properties>>,
    nodes: OnceLock<Fetched<Vec<NodeReport>>>,
}

struct Fetched<T> {
    value: T,
    gaps: Gaps,
}

impl<'a> AppHistory<'a> {
    pub fn new(source: &'a dyn Source, log_server: Option<&'a str>) -> Self {
        Self { source, log_server, conf: OnceLock::new(), nodes: OnceLock::new() }
    }

    /// Returns the ResourceManager's configuration, or this host's if that cannot be read.
    pub fn conf(&self) -> &Properties {
        &self.fetch_conf().value
    }

    /// Returns what could not be read of the configuration. It explains why a history server may be unknown.
    pub(super) fn conf_gaps(&self) -> &Gaps {
        &self.fetch_conf().gaps
    }

    fn fetch_conf(&self) -> &Fetched<Properties> {
        self.conf.get_or_init(|| {
            let mut gaps = Gaps::default();
            let value = match rest::read_conf(self.source) {
                Ok(conf) => gaps.unpack(conf),
                Err(error) => {
                    gaps.add(format!(
                        "The ResourceManager's configuration could not be read ({}), so only the history servers in \
                         this host's yarn-site.xml are known.",
                        error.message
                    ));
                    self.source.site()
                }
            };
            Fetched { value, gaps }
        })
    }

    pub fn nodes(&self) -> &[NodeReport] {
        &self.fetch_nodes().value
    }

    pub(super) fn node_gaps(&self) -> &Gaps {
        &self.fetch_nodes().gaps
    }

    fn fetch_nodes(&self) -> &Fetched<Vec<NodeReport>> {
        self.nodes.get_or_init(|| {
            let mut gaps = Gaps::default();
            let value = optional_list(history::nodes(self.source), "The list of nodes", &mut gaps);
            Fetched { value, gaps }
        })
    }

    /// Returns the node that a container ran on.
    ///
    /// A NodeManager that restarts on another port is listed twice. The entry with the same ID is preferred, and then
    /// an entry that is still in the cluster.
    pub(super) fn node_of(&self, container: &Container) -> Option<&NodeReport> {
        let on_host = self.nodes().iter().filter(|node| Some(node.host()) == container.host.as_deref());
        on_host.min_by_key(|node| (Some(&node.id) != container.node_id.as_ref(), node.has_left_cluster()))
    }

    /// Returns the container's NodeManager. Its address comes from the ResourceManager or a history server, never
    /// from a log.
    pub fn node_manager_of(&self, container: &Container) -> Option<Daemon> {
        let address = match &container.web_address {
            Some(address) => address,
            None => self.node_of(container).filter(|node| !node.has_left_cluster())?.web_address.as_ref()?,
        };
        Some(Daemon::Other(self.with_node_scheme(address)))
    }

    /// Adds the scheme to a NodeManager's `host:port` behind a gateway, where only `yarn.http.policy` shows it.
    pub fn with_node_scheme(&self, address: &str) -> String {
        if address.contains("://") || !yarn_client::may_hide_scheme(&self.source.origin()) {
            return address.to_owned();
        }
        match self.conf().get("yarn.http.policy") {
            Some(policy) if policy.eq_ignore_ascii_case("HTTPS_ONLY") => format!("https://{address}"),
            Some(_) => format!("http://{address}"),
            None => address.to_owned(),
        }
    }
}

/// Returns a list that an answer does not depend on. An error becomes a gap, unless the server has no such list.
pub fn optional_list<T>(reply: Result<Parsed<Vec<T>>>, description: &str, gaps: &mut Gaps) -> Vec<T> {
    match reply {
        Ok(list) => gaps.unpack(list),
        Err(error) if error.is_absent => Vec::new(),
        Err(error) => {
            gaps.add(format!("{description} could not be read ({}).", error.message));
            Vec::new()
        }
    }
}
