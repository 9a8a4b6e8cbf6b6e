//! Each release's wire shapes and quirks, turned into the model.

mod activities;
mod app_books;
mod apps;
mod capacity;
mod fair;
mod files;
pub mod history;
mod labels;
pub mod logs;
mod nodes;
mod one_app;
mod release;
mod reservations;
mod scheduler;
mod settings;
mod wire;

use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::model::{Cluster, Gap, Pool, ResourceTypes, Scheduler, Snapshot};
use crate::source::{Request, Source};
use release::Release;

pub use activities::trace;
pub use one_app::{absent_app, read_blacklists};
pub use settings::read_conf;

/// Asks for everything at once and builds the model. `wanted` are resource names that must get a place in it.
pub fn look(source: &dyn Source, wanted: &[&str]) -> Result<Snapshot> {
    let (info, scheduler, nodes, conf, apps, labels, metrics, overview, mut caller) = std::thread::scope(|scope| {
        // The slowest go first.
        let nodes = scope.spawn(|| read::<nodes::Reply>(source, Request::Nodes));
        let scheduler = scope.spawn(|| read::<scheduler::Reply>(source, Request::Scheduler));
        let apps = scope.spawn(|| read::<apps::Reply>(source, Request::UnfinishedApps));
        let conf = scope.spawn(|| settings::read_conf(source));
        let labels = scope.spawn(|| read::<Option<labels::Reply>>(source, Request::Labels));
        let metrics = scope.spawn(|| read::<reservations::Metrics>(source, Request::Metrics));
        let overview = scope.spawn(|| read::<settings::Overview>(source, Request::SchedulerOverview));
        let caller = scope.spawn(|| source.caller());
        let info = release::read(source);
        (
            info,
            join(scheduler),
            join(nodes),
            join(conf),
            join(apps),
            join(labels),
            join(metrics),
            join(overview),
            join(caller),
        )
    });
    let (info, nodes) = (info?, nodes?);
    let release = Release::parse(&info.version);
    let mut gaps = Vec::from_iter((!Release::is_tested(&info.version)).then_some(Gap::UntestedRelease));

    let mut cluster = Cluster { rules: release.rules(), ..Cluster::default() };
    let conf = match conf {
        Ok(conf) => settings::Conf { properties: conf, complete: true },
        Err(error) => {
            gaps.push(Gap::Configuration { reason: error.message });
            settings::Conf { properties: source.site(), complete: false }
        }
    };
    cluster.types =
        resource_types(nodes.resource_names().chain(conf.properties.list("yarn.resource-types")), wanted, &mut gaps);
    scheduler::fill(&mut cluster, scheduler, &conf, source)?;
    let nodes = nodes.into_model(&cluster.types, cluster.scheduler == Scheduler::Capacity);
    cluster.pools = Pool::group(&nodes);
    for node in nodes.iter().filter(|node| node.state == "DECOMMISSIONING") {
        *cluster.draining.entry(node.partition.clone()).or_default() += node.total - node.free;
    }
    labels::fill(&mut cluster, labels.ok().map(Option::unwrap_or_default), &nodes);
    settings::fill(&mut cluster, &conf, overview.ok(), release);
    settings::map_groups(&mut caller, &conf);
    let file = files::fill(&mut cluster, &conf, release, source)?;
    let reason = apps.as_ref().err().map(|error| error.message.clone());
    apps::fill(&mut cluster, apps.ok());
    reservations::fill(&mut cluster, metrics.ok());
    gaps.extend((!cluster.apps_complete).then_some(Gap::Apps { reason }));
    Ok(Snapshot {
        origin: source.origin(),
        release: info.version,
        cluster_id: info.id,
        taken: source.now(),
        caller,
        cluster,
        nodes,
        file,
        gaps,
    })
}

pub fn join<T>(thread: std::thread::ScopedJoinHandle<T>) -> T {
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

/// Does `work` for each item, a few at a time, and keeps the order.
pub fn in_parallel<T: Sync, R: Send>(items: &[T], work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    const AT_ONCE: usize = 8;
    std::thread::scope(|scope| {
        let batches = items.chunks(items.len().div_ceil(AT_ONCE).max(1));
        let threads: Vec<_> =
            batches.map(|batch| scope.spawn(|| batch.iter().map(&work).collect::<Vec<_>>())).collect();
        threads.into_iter().flat_map(join).collect()
    })
}

fn read<T: DeserializeOwned>(source: &dyn Source, request: Request) -> Result<T> {
    serde_json::from_slice(&source.ask(&request)?).map_err(|cause| malformed(source, request, cause))
}

fn malformed(source: &dyn Source, request: Request, cause: impl std::fmt::Display) -> Error {
    let cause: String = cause.to_string().chars().take(200).collect();
    Error::new(format!("{} is not what a ResourceManager sends: {cause}", source.describe(&request)))
        .help("try again; if it lasts, check for a proxy or login page in between")
}

fn resource_types<'a>(names: impl Iterator<Item = &'a str>, wanted: &[&str], gaps: &mut Vec<Gap>) -> ResourceTypes {
    let mut names: Vec<_> = names.collect::<std::collections::BTreeSet<_>>().into_iter().collect();
    names.sort_by_key(|name| !wanted.contains(name));
    let mut types = ResourceTypes::default();
    let dropped: Vec<_> = names.into_iter().filter(|name| !types.register(name)).map(str::to_owned).collect();
    gaps.extend((!dropped.is_empty()).then_some(Gap::ResourceTypes { dropped }));
    types
}
