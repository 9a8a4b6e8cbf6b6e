//! Takes nodes out of a cluster, and finds out what becomes of their containers.

use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use yarn_model::{AppId, Cluster, MEMORY, NO_LABEL, Node, NodeId, NodeSet, ResourceRequest, Resources, Wait};

use super::serve::{activate, likely_scenario, serve};
use crate::container_request::ContainerRequest;
use crate::resolve::resolve;
use crate::usage;

pub struct Drain {
    /// Positions in the list of nodes.
    pub nodes: BTreeSet<usize>,
    pub apps: Vec<RunningApp>,
    /// `yarn.resourcemanager.am.max-attempts`. An application's own limit is not shown.
    pub max_attempts: u32,
}

pub struct RunningApp {
    pub id: AppId,
    /// The number of its current attempt.
    pub attempt: u32,
    pub containers: Vec<RunningContainer>,
}

pub struct RunningContainer {
    /// `None` for a worker of an application whose containers could not be listed.
    pub node: Option<NodeId>,
    pub size: Resources,
    pub is_am: bool,
}

/// What one application loses.
pub struct Loss {
    pub app: AppId,
    pub loses_am: bool,
    /// With its AM, an application loses its containers on all nodes.
    pub containers: u64,
    pub amount: Resources,
    pub replaced: u64,
    last_attempt: Option<LastAttempt>,
    /// The workers that it asks for again.
    workers: Vec<ResourceRequest>,
    /// The part of `amount` that could not be listed, and is taken to be on the drained nodes.
    unlisted_on_drained: Resources,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LastAttempt {
    /// YARN fails the application.
    Fails,
    /// YARN starts another attempt, because the loss of a node does not count. Spark and MapReduce count it.
    CountedByFramework,
}

pub struct DrainEffect {
    pub last_attempts: Vec<(AppId, LastAttempt)>,
    /// The containers on the nodes that belong to no application whose containers could be listed.
    pub unlisted_containers: u64,
    pub unlisted: Resources,
    /// Whether that much is free on the other nodes, once the listed containers are placed.
    pub unlisted_fit: bool,
    /// The partitions that have usable nodes now, and none afterwards.
    pub emptied_partitions: Vec<String>,
    /// The sizes that are running or requested and fit on no node afterwards, with their applications.
    pub unplaceable: BTreeMap<Resources, BTreeSet<AppId>>,
    /// Each partition whose largest possible container shrinks, with its memory before and after.
    pub smaller_containers: Vec<(String, i64, i64)>,
}

/// Returns the cluster without the nodes and without the containers that end with them.
pub fn remove_nodes(cluster: &Cluster, nodes: &[Node], drain: &Drain) -> (Cluster, Vec<Loss>) {
    let positions: BTreeMap<_, _> = nodes.iter().enumerate().map(|(position, node)| (&node.id, position)).collect();
    let mut remaining = nodes.to_vec();
    let mut changed = cluster.clone();
    let mut losses = Vec::new();
    let mut unlisted = UnlistedUsage::new(nodes, &positions, drain);
    let app_positions: BTreeMap<_, _> =
        cluster.apps.iter().enumerate().map(|(position, app)| (app.id, position)).collect();
    for app in &drain.apps {
        let Some(&position) = app_positions.get(&app.id) else { continue };
        let node_of = |container: &RunningContainer| positions.get(container.node.as_ref()?).copied();
        let is_drained =
            |container: &RunningContainer| node_of(container).is_some_and(|node| drain.nodes.contains(&node));
        let loses_am = app.containers.iter().any(|container| container.is_am && is_drained(container));
        let lost: Vec<_> = app.containers.iter().filter(|container| loses_am || is_drained(container)).collect();
        if lost.is_empty() {
            continue;
        }
        let mut loss = Loss {
            app: app.id,
            loses_am,
            containers: lost.len() as u64,
            amount: lost.iter().map(|container| container.size).sum(),
            replaced: 0,
            last_attempt: if loses_am { last_attempt(cluster, app.attempt, drain.max_attempts) } else { None },
            workers: Vec::new(),
            unlisted_on_drained: Resources::NONE,
        };
        if loses_am {
            usage::unreserve(&mut changed, position);
        }
        for container in lost {
            let mut partition = &cluster.apps[position].am_partition;
            if let Some(node) = node_of(container).or_else(|| unlisted.take(partition, container.size)) {
                if container.node.is_none() && drain.nodes.contains(&node) {
                    loss.unlisted_on_drained += container.size;
                }
                remaining[node].free += container.size;
                partition = &nodes[node].partition;
            }
            release(&mut changed, position, container, partition, &mut loss);
        }
        if loss.last_attempt == Some(LastAttempt::Fails) {
            usage::count_app(&mut changed, position, -1);
            changed.apps[position].asks.clear();
        }
        losses.push(loss);
    }

    let kept = remaining.into_iter().enumerate().filter(|(position, _)| !drain.nodes.contains(position));
    let kept: Vec<_> = kept.map(|(_, node)| node).collect();
    let mut load = changed.load();
    load.forget_am_limits();
    load.forget_fair_shares();
    let node_set = NodeSet { is_incomplete: cluster.hides_nodes, ..NodeSet::new(&kept) };
    (resolve(cluster.configuration.clone(), node_set, load), losses)
}

/// For each partition, the memory on each node that no listed container explains, with the node's position.
struct UnlistedUsage<'a>(BTreeMap<&'a str, BinaryHeap<(i64, usize)>>);

impl<'a> UnlistedUsage<'a> {
    fn new(nodes: &'a [Node], positions: &BTreeMap<&NodeId, usize>, drain: &Drain) -> Self {
        let mut unlisted_mb: Vec<_> = nodes.iter().map(|node| (node.total - node.free)[MEMORY]).collect();
        for container in drain.apps.iter().flat_map(|app| &app.containers) {
            if let Some(&position) = container.node.as_ref().and_then(|node| positions.get(node)) {
                unlisted_mb[position] -= container.size[MEMORY];
            }
        }
        let mut by_partition = BTreeMap::<_, BinaryHeap<_>>::new();
        for (position, node) in nodes.iter().enumerate().filter(|(_, node)| node.containers > 0) {
            by_partition.entry(node.partition.as_str()).or_default().push((unlisted_mb[position], position));
        }
        Self(by_partition)
    }

    /// Returns the most likely node of a container that could not be listed.
    fn take(&mut self, partition: &str, size: Resources) -> Option<usize> {
        let mut fullest = self.0.get_mut(partition)?.peek_mut().filter(|fullest| fullest.0 >= size[MEMORY])?;
        fullest.0 -= size[MEMORY];
        Some(fullest.1)
    }
}

fn last_attempt(cluster: &Cluster, attempt: u32, max_attempts: u32) -> Option<LastAttempt> {
    if max_attempts == 1 && cluster.rules.counts_lost_single_attempt {
        return Some(LastAttempt::Fails);
    }
    (attempt >= max_attempts).then_some(LastAttempt::CountedByFramework)
}

/// Takes one container off the usage, and notes that the application will ask for it again.
fn release(cluster: &mut Cluster, position: usize, container: &RunningContainer, partition: &str, loss: &mut Loss) {
    let app = cluster.apps[position].clone();
    let size = container.size;
    usage::add_usage(cluster, &ContainerRequest::new(app.queue, &app.user, partition, size), Resources::NONE - size);
    cluster.apps[position].used = (app.used - size).non_negative();
    cluster.apps[position].containers = app.containers.saturating_sub(1);

    // A container without a label may have borrowed a node of a non-exclusive partition.
    let is_shared = cluster.labels.iter().any(|label| label.name == partition && label.exclusive == Some(false));
    let has_borrowed = is_shared && cluster.queues[app.queue].share(partition).guarantee_fraction == 0.0;
    let partition = if has_borrowed { NO_LABEL } else { partition };
    let request = ResourceRequest { partition: partition.to_owned(), size, count: 1, ..ResourceRequest::default() };
    if container.is_am {
        cluster.apps[position].am = Some(size);
        cluster.apps[position].asks = vec![request];
        usage::set_wait(cluster, position, Wait::AmShare { by_user_limit: false });
    } else if let Some(alike) = loss.workers.iter_mut().find(|ask| ask.size == size && ask.partition == partition) {
        alike.count += 1;
    } else {
        loss.workers.push(request);
    }
}

/// Lets the applications ask for their lost containers again, the AMs first, and counts how many they get.
pub fn replace_containers(mut cluster: Cluster, losses: &mut [Loss]) -> Cluster {
    let without_am: BTreeSet<_> = losses.iter().filter(|loss| loss.loses_am).map(|loss| loss.app).collect();
    activate(&mut cluster);
    cluster = serve(cluster, |app| without_am.contains(&app.id));

    let mut earlier_requests = BTreeMap::new();
    for loss in losses.iter() {
        let Some(app) = cluster.apps.iter_mut().find(|app| app.id == loss.app && app.wait.is_none()) else { continue };
        earlier_requests.insert(app.id, std::mem::replace(&mut app.asks, loss.workers.clone()));
        if let Some(user) = cluster.queues[app.queue].users.iter_mut().find(|user| user.name == app.user) {
            user.asking = true;
        }
    }
    cluster = serve(cluster, |app| earlier_requests.contains_key(&app.id));

    for loss in losses {
        let Some(app) = cluster.apps.iter_mut().find(|app| app.id == loss.app) else { continue };
        let Some(earlier) = earlier_requests.remove(&app.id) else { continue };
        loss.replaced = loss.containers - app.asks.iter().map(|ask| ask.count).sum::<u64>();
        app.asks.extend(earlier);
    }
    cluster
}

pub fn summarize(before: &Cluster, after: &Cluster, nodes: &[Node], drain: &Drain, losses: &[Loss]) -> DrainEffect {
    let drained: Vec<_> = drain.nodes.iter().map(|&position| &nodes[position]).collect();
    let ids: BTreeSet<_> = drained.iter().map(|node| &node.id).collect();
    let all_containers = drain.apps.iter().flat_map(|app| &app.containers);
    let listed: Vec<_> =
        all_containers.filter(|container| container.node.as_ref().is_some_and(|node| ids.contains(node))).collect();
    let used: Resources = drained.iter().filter(|node| node.containers > 0).map(|node| node.total - node.free).sum();
    let unlisted = (used - listed.iter().map(|container| container.size).sum()).non_negative();
    let already_counted: Resources = losses.iter().map(|loss| loss.unlisted_on_drained).sum();
    let partitions: BTreeSet<_> = drained.iter().filter(|node| node.is_usable()).map(|node| &node.partition).collect();
    let free_mb: i64 = partitions.iter().map(|partition| after.free(partition)[MEMORY]).sum();

    let largest_mb = |cluster: &Cluster, partition: &str| {
        let of_nodes = cluster.node_groups_in(partition).map(|group| group.total[MEMORY]).max()?;
        Some(of_nodes.min(cluster.settings.maximum.best[MEMORY]))
    };
    let mut emptied_partitions = Vec::new();
    let mut smaller_containers = Vec::new();
    for partition in partitions {
        match (largest_mb(before, partition), largest_mb(after, partition)) {
            (_, None) => emptied_partitions.push(partition.clone()),
            (Some(old), Some(new)) if new < old => smaller_containers.push((partition.clone(), old, new)),
            _ => {}
        }
    }
    DrainEffect {
        last_attempts: losses.iter().filter_map(|loss| Some((loss.app, loss.last_attempt?))).collect(),
        unlisted_containers: drained
            .iter()
            .map(|node| node.containers)
            .sum::<u64>()
            .saturating_sub(listed.len() as u64),
        unlisted,
        unlisted_fit: unlisted[MEMORY] - already_counted[MEMORY] <= free_mb,
        unplaceable: unplaceable(before, after, &emptied_partitions),
        emptied_partitions,
        smaller_containers,
    }
}

/// By now, the lost containers that were not replaced are open requests too.
fn unplaceable(before: &Cluster, after: &Cluster, emptied: &[String]) -> BTreeMap<Resources, BTreeSet<AppId>> {
    let calculator = likely_scenario(after).calculator;
    let fits_a_node = |cluster: &Cluster, ask: &ResourceRequest| {
        cluster.node_groups_in(&ask.partition).any(|group| calculator.fits(ask.size, group.total))
    };
    let mut by_size = BTreeMap::<_, BTreeSet<_>>::new();
    for app in after.apps.iter().filter(|app| !app.has_hidden_sizes()) {
        for ask in app.asks.iter().filter(|ask| !emptied.contains(&ask.partition)) {
            if !fits_a_node(after, ask) && fits_a_node(before, ask) {
                by_size.entry(ask.size).or_default().insert(app.id);
            }
        }
    }
    by_size
}
