//! `/nodes`.

#[cfg(test)]
mod tests;
mod xml;

use std::io::{BufRead, BufReader};

use serde::Deserialize;
use yarn_error::Result;
use yarn_model::{MEMORY, Node, NodeId, NodeState, Order, Parsed, ResourceTypes, VCORES};

use super::wire::{Amount, List, not_null};
use super::{stream, wire};
use crate::{Request, Source};

#[derive(Default)]
pub struct Reply(Vec<NodeInfo>);

const BUFFER_BYTES: usize = 64 << 10;

/// Asks for XML first, because the ResourceManager writes it faster. If anything in it is unexpected, the JSON is
/// read, whose reader can leave out single values and name them.
pub fn read(source: &dyn Source) -> Result<Parsed<Reply>> {
    let first_try = if source.offers_xml() { read_as_xml(source) } else { None };
    Ok(first_try.unwrap_or_else(|| stream::list(source, Request::Nodes, "nodes", "node"))?.map(Reply))
}

/// Returns `None` if a request for JSON might do better.
fn read_as_xml(source: &dyn Source) -> Option<Result<Parsed<Vec<NodeInfo>>>> {
    let request = Request::NodesAsXml;
    let mut parsed = None;
    let mut is_json = false;
    let result = source.stream(&request, &mut |reply| {
        let mut reply = BufReader::with_capacity(BUFFER_BYTES, reply);
        // A proxy may not pass on the `Accept` header.
        is_json = reply.fill_buf()?.starts_with(b"{");
        parsed = if is_json {
            Some(stream::parse_list(source, &request, &mut reply, "nodes", "node")?)
        } else {
            xml::parse(&mut reply)?.map(|value| Ok(Parsed { value, skipped: Vec::new() }))
        };
        Ok(())
    });
    let Err(error) = result else { return parsed };
    let may_depend_on_format = match error.http_status() {
        Some(status) => matches!(status, 404 | 406 | 415 | 500),
        None => error.is_damaged && !is_json,
    };
    (!may_depend_on_format).then_some(Err(error))
}

#[derive(Debug, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct NodeInfo {
    id: NodeId,
    state: NodeState,
    #[serde(default)]
    rack: String,
    #[serde(default)]
    health_report: String,
    #[serde(default)]
    node_labels: List<String>,
    #[serde(default)]
    num_containers: i64,
    #[serde(default, rename = "usedMemoryMB")]
    used_memory: i64,
    #[serde(default, rename = "availMemoryMB")]
    free_memory: i64,
    #[serde(default)]
    used_virtual_cores: i64,
    #[serde(default)]
    available_virtual_cores: i64,
    #[serde(default, deserialize_with = "not_null")]
    used_resource: Option<Amount>,
    #[serde(default, deserialize_with = "not_null")]
    available_resource: Option<Amount>,
    /// This is the only size that is shown for a node that is out of service.
    #[serde(default, deserialize_with = "not_null")]
    total_resource: Option<Amount>,
    /// Hadoop 2.7 does not have this.
    resource_utilization: Option<Utilization>,
}

#[derive(Debug, Deserialize, PartialEq)]
struct Utilization {
    /// Zero until the first sample, and if the NodeManager's container monitor is off.
    #[serde(default, rename = "aggregatedContainersPhysicalMemoryMB")]
    resident_mb: i64,
}

impl Reply {
    pub fn resource_names(&self) -> impl Iterator<Item = &str> {
        let amounts = self.0.iter().filter_map(|node| node.available_resource.as_ref());
        amounts.flat_map(|amount| amount.others.iter().map(|(name, _)| name.as_str()))
    }

    /// Converts the nodes. Their labels are ignored unless the scheduler supports partitions.
    pub fn into_model(self, types: &ResourceTypes, supports_partitions: bool) -> Vec<Node> {
        let convert = |amount: Option<Amount>| amount.unwrap_or_default().to_model(types);
        let nodes = self.0.into_iter().map(|node| {
            let used = convert(node.used_resource).with(MEMORY, node.used_memory).with(VCORES, node.used_virtual_cores);
            let free = convert(node.available_resource)
                .with(MEMORY, node.free_memory)
                .with(VCORES, node.available_virtual_cores);
            let label = node.node_labels.0.into_iter().next().unwrap_or_default();
            Node {
                id: node.id,
                rack: node.rack,
                state: node.state,
                health: node.health_report,
                partition: if supports_partitions { label } else { String::new() },
                containers: wire::count(node.num_containers),
                total: if (used + free).is_none() { convert(node.total_resource) } else { used + free },
                free,
                resident_mb: node.resource_utilization.map(|used| used.resident_mb).filter(|&mb| mb > 0),
            }
        });
        let mut nodes: Vec<_> = nodes.collect();
        nodes.order_by(|a, b| a.id.cmp(&b.id));
        nodes
    }
}
