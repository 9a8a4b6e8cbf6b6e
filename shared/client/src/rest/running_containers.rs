//! Reads on which nodes the containers of the running applications are.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Deserialize;
use yarn_error::Result;
use yarn_model::{App, Cluster, ContainerId, Node, NodeId, Order, Resources, host_of};
use yarn_scheduler::plan::{RunningApp, RunningContainer};

use super::parallel::in_parallel;
use super::reply::read;
use super::stream;
use super::wire::{Lenient, Wrapped};
use crate::history::HistoryRequest;
use crate::{Request, Source};

/// No application has more, so a damaged count cannot fill the memory.
const MAX_WORKERS: u64 = 1 << 20;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireApp {
    am_container_logs: String,
    am_host_http_address: String,
    master_node_id: Option<String>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireContainer {
    container_id: String,
    assigned_node_id: String,
    container_state: String,
    #[serde(rename = "allocatedMB")]
    allocated_mb: Lenient,
    #[serde(rename = "allocatedVCores")]
    allocated_vcores: Lenient,
}

/// An application's current AM.
struct Master {
    container: ContainerId,
    /// The node's ID or, on older releases, its web address.
    address: String,
    is_node_id: bool,
}

/// Returns the AMs of the applications that the caller may view.
fn masters(source: &dyn Source) -> Result<Vec<Master>> {
    let apps = stream::list::<WireApp>(source, Request::UnfinishedApps, "apps", "app")?.value;
    let master = |app: WireApp| {
        let container = ContainerId::find_all(&app.am_container_logs).next()?;
        let is_node_id = app.master_node_id.is_some();
        Some(Master { container, address: app.master_node_id.unwrap_or(app.am_host_http_address), is_node_id })
    };
    Ok(apps.into_iter().filter_map(master).collect())
}

/// Returns the applications that have an AM. Each one that also has workers takes a request, and only the `max_lists`
/// with the most containers are asked.
pub fn running_apps(
    source: &dyn Source,
    cluster: &Cluster,
    nodes: &[Node],
    max_lists: usize,
) -> Result<Vec<RunningApp>> {
    let apps: BTreeMap<_, _> = cluster.apps.iter().map(|app| (app.id, app)).collect();
    let masters = masters(source)?;
    let with_apps = masters.iter().filter_map(|master| Some((master, *apps.get(&master.container.attempt.app)?)));
    let mut running: Vec<_> = with_apps.filter(|(_, app)| app.wait.is_none()).collect();
    running.order_by_key(|(_, app)| (Reverse(app.containers), app.id));
    let ranked: Vec<_> = running.into_iter().enumerate().collect();
    let mut apps = in_parallel(&ranked, |&(rank, (master, app))| {
        let listed =
            if app.containers > 1 && rank < max_lists { listed_containers(source, cluster, master, app) } else { None };
        let containers = listed.unwrap_or_else(|| without_list(cluster, nodes, master, app));
        RunningApp { id: app.id, attempt: master.container.attempt.number, containers }
    });
    apps.order_by_key(|app| app.id);
    Ok(apps)
}

fn listed_containers(
    source: &dyn Source,
    cluster: &Cluster,
    master: &Master,
    app: &App,
) -> Option<Vec<RunningContainer>> {
    let request = Request::History(HistoryRequest::Containers(master.container.attempt));
    let mut listed = read::<Wrapped<WireContainer>>(source, request).ok()?.value.0;
    listed.retain(|container| container.container_state != "COMPLETE");
    // The list has only memory and vcores. The other resources are assumed to be spread evenly over the workers.
    let of_workers = average_worker(app, app.am.unwrap_or_default());
    let convert = |wire: WireContainer| {
        let is_am = ContainerId::parse(&wire.container_id) == Some(master.container);
        let shown = Resources::new(wire.allocated_mb.0 as i64, wire.allocated_vcores.0 as i64);
        let others = if is_am || cluster.types.count() == 2 { Resources::NONE } else { of_workers };
        let size = Resources::from_fn(|resource| if resource < 2 { shown[resource] } else { others[resource] });
        RunningContainer { node: Some(wire.assigned_node_id.into()), size, is_am }
    };
    (!listed.is_empty()).then(|| listed.into_iter().map(convert).collect())
}

fn average_worker(app: &App, am: Resources) -> Resources {
    (app.used - am).non_negative().map(|value| value / app.workers().max(1) as i64)
}

/// The list of applications shows only the AM's node.
fn without_list(cluster: &Cluster, nodes: &[Node], master: &Master, app: &App) -> Vec<RunningContainer> {
    let node = if master.is_node_id {
        Some(NodeId::from(master.address.clone()))
    } else {
        let on_host = nodes.iter().find(|node| node.containers > 0 && node.id.host() == host_of(&master.address));
        on_host.map(|node| node.id.clone())
    };
    let am = app.am.unwrap_or(cluster.settings.minimum.likely);
    let worker = |_| RunningContainer { node: None, size: average_worker(app, am), is_am: false };
    let workers = (0..app.workers().min(MAX_WORKERS)).map(worker);
    std::iter::once(RunningContainer { node, size: am, is_am: true }).chain(workers).collect()
}
