//! Reads the state and the web address of each node from the ResourceManager.

use serde::Deserialize;
use yarn_error::Result;
use yarn_model::Parsed;
use yarn_model::history::NodeReport;

use super::time::optional_time;
use crate::rest::stream;
use crate::{Request, Source};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireNode {
    id: String,
    #[serde(rename = "nodeHTTPAddress")]
    web_address: String,
    state: String,
    health_report: String,
    last_health_update: i64,
}

impl From<WireNode> for NodeReport {
    fn from(wire: WireNode) -> Self {
        Self {
            id: wire.id.into(),
            web_address: Some(wire.web_address).filter(|address| !address.is_empty()),
            state: wire.state.into(),
            health_report: wire.health_report,
            last_health_update: optional_time(wire.last_health_update).unwrap_or(0),
        }
    }
}

pub fn nodes(source: &dyn Source) -> Result<Parsed<Vec<NodeReport>>> {
    let reply = stream::list::<WireNode>(source, Request::Nodes, "nodes", "node")?;
    Ok(reply.map(|nodes| nodes.into_iter().map(NodeReport::from).collect()))
}
