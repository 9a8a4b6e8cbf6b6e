//! Node IDs, and the host name in an address.

use std::fmt;

/// A NodeManager's host and RPC port, such as `worker1:8041`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Deserialize)]
#[serde(transparent)]
pub struct NodeId(String);

impl NodeId {
    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn host(&self) -> &str {
        host_of(&self.0)
    }

    /// Returns whether `name` is this ID or its host.
    pub fn matches(&self, name: &str) -> bool {
        self.0 == name || self.host() == name
    }
}

impl From<String> for NodeId {
    fn from(id: String) -> Self {
        Self(id)
    }
}

impl fmt::Display for NodeId {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&self.0)
    }
}

/// Returns the host of `host`, `host:port` or a URL.
pub fn host_of(address: &str) -> &str {
    let without_scheme = address.rsplit_once("://").map_or(address, |(_, rest)| rest);
    let authority = without_scheme.split_once('/').map_or(without_scheme, |(authority, _)| authority);
    authority.rsplit_once(':').map_or(authority, |(host, _)| host)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_host_is_found_in_every_form_of_address() {
        for address in ["worker1", "worker1:8041", "http://worker1:8042/node/a:b", "https://worker1/"] {
            assert_eq!(host_of(address), "worker1", "{address}");
        }
    }

    #[test]
    fn a_node_matches_its_id_and_its_whole_host_name() {
        let id = NodeId("worker10:8041".into());
        assert!(id.matches("worker10") && id.matches("worker10:8041"));
        assert!(!id.matches("worker1") && !id.matches("worker10:8042"));
    }
}
