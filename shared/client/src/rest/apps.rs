//! `/apps`: the applications that have not ended.

use std::collections::{BTreeMap, BTreeSet};

use yarn_error::Result;
use yarn_model::{AppState, Cluster, Parsed};

use super::app_info::AppInfo;
use super::parallel::in_parallel;
use super::placeholders::add_placeholders;
use super::scheduler_reader::{LeafWithDemand, SchedulerReader};
use super::stream;
use crate::{Request, Source};

/// With more queues than this, one list of all applications is faster than a list for each queue.
const MAX_QUEUE_REQUESTS: usize = 8;

#[derive(Default)]
pub struct Reply {
    apps: Vec<AppInfo>,
    /// The leaves whose applications are wanted. `None` means all leaves.
    leaves: Option<Vec<LeafWithDemand>>,
}

pub fn read_all(source: &dyn Source) -> Result<Parsed<Reply>> {
    Ok(stream::list(source, Request::UnfinishedApps, "apps", "app")?.map(|apps| Reply { apps, leaves: None }))
}

/// Reads the applications of some leaves. If that fails, it reads all applications.
pub fn read_in_leaves(source: &dyn Source, leaves: Vec<LeafWithDemand>) -> Result<Parsed<Reply>> {
    let mut lists: Option<Vec<_>> = None;
    if leaves.len() <= MAX_QUEUE_REQUESTS {
        lists = in_parallel(&leaves, |leaf| read_in_leaf(source, leaf)).into_iter().collect();
    }
    let mut skipped = Vec::new();
    let apps = match lists {
        Some(lists) => lists.into_iter().flat_map(|list| list.noting(&mut skipped)).collect(),
        None => read_all(source)?.noting(&mut skipped).apps,
    };
    Ok(Parsed { value: Reply { apps, leaves: Some(leaves) }, skipped })
}

/// Releases differ in which name of a queue the filter takes. So a list with fewer applications than the scheduler
/// counts is not trusted.
fn read_in_leaf(source: &dyn Source, leaf: &LeafWithDemand) -> Option<Parsed<Vec<AppInfo>>> {
    let mut apps = stream::list::<AppInfo>(source, Request::AppsOfQueue(leaf.path.clone()), "apps", "app").ok()?;
    apps.value.retain(|app| app.queue == leaf.path);
    (apps.value.len() as u64 >= leaf.apps).then_some(apps)
}

/// Adds the applications to the cluster's load. `reply` is `None` if they could not be listed.
pub fn add_to(cluster: &mut Cluster, reply: Option<Reply>, reader: &dyn SchedulerReader) {
    let was_read = reply.is_some();
    let Reply { mut apps, leaves } = reply.unwrap_or_default();
    apps.retain(|app| matches!(app.state, AppState::Accepted | AppState::Running) && !app.id.is_empty());
    let mut expected_count: u64 = cluster.queues.iter().map(|queue| queue.apps()).sum();
    if let Some(leaves) = &leaves {
        let paths = leaves.iter().map(|leaf| leaf.path.as_str());
        let names: BTreeSet<_> = paths.flat_map(|path| path.rsplit('.').take(1).chain([path])).collect();
        apps.retain(|app| names.contains(app.queue.as_str()));
        expected_count = leaves.iter().map(|leaf| leaf.apps).sum();
    }
    apps.sort_by_cached_key(AppInfo::app_id);
    cluster.apps_complete = was_read && apps.len() as u64 >= expected_count && !apps.iter().any(AppInfo::is_hidden);

    // An application names its queue by the full path or by the last part, depending on the release.
    let mut leaves_by_name = BTreeMap::new();
    for leaf in cluster.leaves() {
        leaves_by_name.insert(cluster.queues[leaf].name(), leaf);
        leaves_by_name.insert(cluster.queues[leaf].path.as_str(), leaf);
    }
    let to_model = |app: &AppInfo| {
        let leaf = reader.only_leaf().or(leaves_by_name.get(app.queue.as_str()).copied())?;
        Some(app.to_model(cluster, leaf))
    };
    cluster.apps = apps.iter().filter_map(to_model).collect();

    reader.reconcile_apps(cluster);
    if !cluster.apps_complete {
        add_placeholders(cluster);
    }
}
