//! Takes a snapshot of a cluster: sends all requests at once, and resolves the cluster from the replies.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use yarn_config::capacity::uses_store;
use yarn_config::properties::Properties;
use yarn_config::site::{self, SourcedProperties};
use yarn_error::Result;
use yarn_model::history::AppReport;
use yarn_model::{
    Caller, Cluster, Configuration, Gap, MEMORY, Node, NodeSet, Order, Parsed, ROOT, ResourceTypes, SettingSource,
    Skipped, Snapshot,
};
use yarn_scheduler::{resolve_running, resolve_with_knowledge, scheduler_of};

use super::parallel::join;
use super::release::Release;
use super::scheduler_reader::{ConfigurationSources, SchedulerReader, Shown};
use super::{apps, conf, labels, metrics, nodes, release, reply, reservations, scheduler, scheduler_conf, submissions};
use crate::{Request, Source};

/// With more applications than this, it is faster to wait for `/scheduler` and list only the queues that matter.
const MAX_APPS_TO_LIST_ALL: i64 = 100;
/// Nodes register with a new active ResourceManager within a few heartbeats.
const REGISTRATION_TIME: Duration = Duration::from_secs(3);

/// How much of the cluster a command needs.
#[derive(Clone, Copy, PartialEq)]
enum Scope {
    AllApps,
    /// Also the caller's finished applications.
    AllAppsAndHistory,
    /// The caller's finished applications, and those with open requests. The usage of the others is part of their
    /// queues' usage.
    AppsWithRequests,
    /// No applications and no nodes.
    QueuesOnly,
}

/// Returns the whole cluster. `resources` are names of resource types that the model must not drop.
pub fn fetch_snapshot(source: &dyn Source, resources: &[&str]) -> Result<Snapshot> {
    Ok(retry_after_failover(source, resources, Scope::AllApps)?.0)
}

/// Returns the whole cluster, and the caller's earlier applications as evidence for a new submission.
pub fn fetch_snapshot_with_history(source: &dyn Source, resources: &[&str]) -> Result<Snapshot> {
    Ok(retry_after_failover(source, resources, Scope::AllAppsAndHistory)?.0)
}

/// Returns enough to predict a new job. Applications without open requests may be left out.
pub fn fetch_snapshot_for_job(source: &dyn Source, resources: &[&str]) -> Result<Snapshot> {
    Ok(retry_after_failover(source, resources, Scope::AppsWithRequests)?.0)
}

/// Returns only the queues and labels, for looking up or completing their names.
pub fn fetch_queues(source: &dyn Source) -> Result<Snapshot> {
    Ok(take_snapshot(source, &[], Scope::QueuesOnly)?.0)
}

/// The settings that a snapshot's configuration was read from.
pub struct RawSettings {
    /// `/conf`, or this host's `yarn-site.xml` if that cannot be read.
    pub site: SourcedProperties,
    /// The content of the scheduler's configuration store.
    pub store: Option<Properties>,
}

/// Returns the whole cluster, and its settings as text.
pub fn fetch_snapshot_and_settings(source: &dyn Source) -> Result<(Snapshot, RawSettings)> {
    retry_after_failover(source, &[], Scope::AllApps)
}

/// Replies from before and after a failover are not consistent, so the snapshot is then taken again.
fn retry_after_failover(source: &dyn Source, resources: &[&str], scope: Scope) -> Result<(Snapshot, RawSettings)> {
    let mut has_failed_over = false;
    loop {
        let origin = source.origin();
        let taken = take_snapshot(source, resources, scope);
        if source.origin() == origin {
            let (mut snapshot, settings) = taken?;
            if has_failed_over {
                snapshot.gaps.push(Gap::Failover);
                snapshot.cluster.hides_nodes = true;
            }
            return Ok((snapshot, settings));
        }
        has_failed_over = true;
        source.pause(REGISTRATION_TIME);
    }
}

/// The replies that a snapshot is made of. Only the nodes and the scheduler are required.
struct Replies {
    nodes: nodes::Reply,
    scheduler: Result<Box<dyn SchedulerReader>>,
    conf: Result<Properties>,
    store: Option<Properties>,
    overview: Result<conf::Overview>,
    earlier_apps: Vec<AppReport>,
    apps: Result<apps::Reply>,
    labels: Result<Option<labels::Reply>>,
    metrics: Result<metrics::Metrics>,
    caller: Caller,
    skipped: Vec<Skipped>,
}

fn fetch_replies(source: &dyn Source, scope: Scope) -> Result<Replies> {
    std::thread::scope(|threads| {
        // The slowest requests go first.
        let scheduler = threads.spawn(|| scheduler::read(source));
        let conf = threads.spawn(|| {
            let conf = conf::read_conf(source);
            let mut store = None;
            if scope != Scope::QueuesOnly {
                store = scheduler_conf::read_store(source, conf.as_ref().ok().map(|conf| &conf.value));
            }
            (conf, store)
        });
        let nodes =
            threads.spawn(|| if scope == Scope::QueuesOnly { Ok(Parsed::default()) } else { nodes::read(source) });
        let lists_all_apps = matches!(scope, Scope::AllApps | Scope::AllAppsAndHistory);
        let all_apps = lists_all_apps.then(|| threads.spawn(|| apps::read_all(source)));
        let labels = threads.spawn(|| reply::read::<Option<labels::Reply>>(source, Request::Labels));
        let overview = threads.spawn(|| conf::read_overview(source));
        let caller = threads.spawn(|| {
            let caller = source.caller();
            let mut earlier_apps = Vec::new();
            if matches!(scope, Scope::AllAppsAndHistory | Scope::AppsWithRequests) {
                // Without them, the answer says what it could not confirm.
                earlier_apps = submissions::read(source, &caller.user).unwrap_or_default();
            }
            (caller, earlier_apps)
        });
        let metrics = reply::read::<metrics::Metrics>(source, Request::Metrics);

        let has_many_apps = metrics.as_ref().is_ok_and(|reply| reply.value.unfinished_apps() > MAX_APPS_TO_LIST_ALL);
        let early_apps = match all_apps {
            Some(thread) => Some(join(thread)),
            None if scope == Scope::QueuesOnly => Some(Ok(Parsed::default())),
            None if has_many_apps => None,
            None => Some(apps::read_all(source)),
        };
        let scheduler = join(scheduler);
        let apps = early_apps.unwrap_or_else(|| {
            match scheduler.as_ref().ok().and_then(|reply| reply.value.leaves_with_demand()) {
                Some(leaves) => apps::read_in_leaves(source, leaves),
                None => apps::read_all(source),
            }
        });

        let (conf, store) = join(conf);
        let (caller, earlier_apps) = join(caller);
        let mut skipped = Vec::new();
        Ok(Replies {
            nodes: join(nodes)?.noting(&mut skipped),
            scheduler: scheduler.map(|reply| reply.noting(&mut skipped)),
            conf: optional(conf.map(|reply| reply.noting(&mut skipped)))?,
            apps: optional(apps.map(|reply| reply.noting(&mut skipped)))?,
            labels: optional(join(labels).map(|reply| reply.noting(&mut skipped)))?,
            metrics: optional(metrics.map(|reply| reply.noting(&mut skipped)))?,
            overview: optional(join(overview))?,
            store,
            caller,
            earlier_apps,
            skipped,
        })
    })
}

/// A snapshot can do without a reply that was denied. A reply that was damaged in transit is an error, because the
/// other replies may be damaged too.
fn optional<T>(reply: Result<T>) -> Result<Result<T>> {
    match reply {
        Err(error) if error.is_damaged => Err(error),
        other => Ok(other),
    }
}

fn take_snapshot(source: &dyn Source, resources: &[&str], scope: Scope) -> Result<(Snapshot, RawSettings)> {
    let info = release::read(source)?;
    let replies = fetch_replies(source, scope)?;
    let mut shown = Shown::default();
    let mut gaps = Vec::new();
    if !Release::is_tested(&info.version) {
        gaps.push(Gap::UntestedRelease);
    }
    if !replies.skipped.is_empty() {
        shown.load.has_skipped_values = replies.skipped.iter().any(Skipped::could_change_answer);
        gaps.push(Gap::Skipped(replies.skipped));
    }

    let site = site_properties(replies.conf, source, &mut gaps);
    let reader = replies.scheduler.or_else(|error| scheduler::from_conf(&site).ok_or(error))?;
    let resource_names = replies.nodes.resource_names().chain(site.properties.list("yarn.resource-types"));
    shown.configuration.types = resource_types(resource_names, resources, &mut gaps);
    shown.configuration.rules = Release::rules_of(&info.version);
    reader.read_into(&mut shown);

    let supports_partitions = scheduler_of(shown.configuration.scheduler).supports_partitions();
    let nodes = replies.nodes.into_model(&shown.configuration.types, supports_partitions);
    if let Err(error) = &replies.labels {
        gaps.push(Gap::Labels { reason: error.message.clone() });
    }
    let labels = replies.labels.ok().map(Option::unwrap_or_default);
    shown.configuration.labels = labels::to_model(labels, &nodes, &shown.configuration.queues);
    // Releases before 3.4 have no overview, and it adds little to `/conf`.
    if let Err(error) = &replies.overview
        && !error.is_absent
        && !site.is_complete
    {
        gaps.push(Gap::Overview { reason: error.message.clone() });
    }

    let unlisted_nodes = replies.metrics.as_ref().ok().and_then(|metrics| metrics.unlisted_nodes(&nodes));
    let node_set = NodeSet { is_incomplete: unlisted_nodes.is_some(), ..NodeSet::new(&nodes) };
    let from_rest = resolve_from_rest(shown, node_set, &site, replies.overview.ok());
    let mut configuration = Configuration::clone(&from_rest.configuration);
    let sources = ConfigurationSources { site: &site, store: replies.store.as_ref(), files: source };
    let file = reader.merge_file(&from_rest, &mut configuration, &sources)?;
    let mut cluster = resolve_with_knowledge(&from_rest, configuration);

    let reason = replies.apps.as_ref().err().map(|error| error.message.clone());
    apps::add_to(&mut cluster, replies.apps.ok(), reader.as_ref());
    if !cluster.apps_complete {
        gaps.push(Gap::Apps { reason });
    }
    if let Err(error) = &replies.metrics {
        let reason = error.message.clone();
        gaps.push(if cluster.rules.shows_partitions { Gap::Metrics { reason } } else { Gap::Reservations { reason } });
    }
    gaps.extend(unlisted_nodes);
    reservations::add_to(&mut cluster, replies.metrics.ok());
    let submissions = submissions::to_model(&cluster, &replies.caller.user, &replies.earlier_apps);
    Arc::make_mut(&mut cluster.configuration).submissions = Arc::new(submissions);

    let snapshot = Snapshot {
        origin: source.origin(),
        release: info.version,
        cluster_id: info.id,
        taken: source.now(),
        caller: with_static_groups(replies.caller, &site),
        cluster,
        unusable: unusable_positions(&nodes),
        nodes,
        file,
        has_scheduler_store: uses_store(&site.properties),
        gaps,
    };
    Ok((snapshot, RawSettings { site, store: replies.store }))
}

/// Returns `/conf`, or this host's `yarn-site.xml` if `/conf` cannot be read.
fn site_properties(conf: Result<Properties>, source: &dyn Source, gaps: &mut Vec<Gap>) -> SourcedProperties {
    match conf {
        Ok(properties) => SourcedProperties { properties, source: SettingSource::Conf, is_complete: true },
        Err(error) => {
            gaps.push(Gap::Configuration { reason: error.message });
            SourcedProperties { properties: source.site(), source: SettingSource::ClientFile, is_complete: false }
        }
    }
}

/// Resolves the cluster without the scheduler's file and without applications.
fn resolve_from_rest(
    mut shown: Shown,
    nodes: NodeSet,
    site: &SourcedProperties,
    overview: Option<conf::Overview>,
) -> Cluster {
    let configuration = &mut shown.configuration;
    let evidence = &mut shown.allocations;
    evidence.reported_maximum = configuration.queues[ROOT].settings.max_allocation.get();
    if let Some(overview) = overview {
        evidence.reported_minimum = Some(overview.minimum_allocation.to_model(&configuration.types));
        evidence.reported_maximum = Some(overview.maximum_allocation.to_bound(&configuration.types));
    }
    for group in &nodes.groups {
        evidence.largest_node = evidence.largest_node.each_max(group.total);
        evidence.rounded_memory.push((group.total - group.free)[MEMORY]);
    }
    site::merge_into(configuration, site, evidence);
    shown.mark_inherited_max_allocations();
    resolve_running(shown.configuration, nodes, shown.load, &shown.derived)
}

/// The ResourceManager's static mapping overrides the groups that this host knows.
fn with_static_groups(caller: Caller, site: &SourcedProperties) -> Caller {
    match site::static_groups(site, &caller.user) {
        Some(groups) => Caller { groups: Some(groups), groups_from_cluster: true, ..caller },
        None => caller,
    }
}

fn unusable_positions(nodes: &[Node]) -> Vec<usize> {
    (0..nodes.len()).filter(|&position| !nodes[position].is_usable()).collect()
}

/// The model has a fixed number of resource types. The `required` ones are registered first.
fn resource_types<'a>(names: impl Iterator<Item = &'a str>, required: &[&str], gaps: &mut Vec<Gap>) -> ResourceTypes {
    let unique: BTreeSet<_> = names.collect();
    let mut names = Vec::from_iter(unique);
    names.order_by_key(|name| !required.contains(name));
    let mut types = ResourceTypes::default();
    let mut dropped = Vec::new();
    for name in names {
        if !types.register(name) {
            dropped.push(name.to_owned());
        }
    }
    if !dropped.is_empty() {
        gaps.push(Gap::ResourceTypes { dropped });
    }
    types
}
