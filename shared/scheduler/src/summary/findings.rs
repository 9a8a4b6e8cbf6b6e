//! Finds the problems of a cluster: blocked applications, starved or stopped queues, and nodes that cannot be used.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use yarn_model::{App, Case, Cluster, MEMORY, NO_LABEL, Node, Order, QueueId, ROOT, Resources, Severity};

use super::queues::{PartitionSummary, QueueState};
use crate::assumptions::Assumptions;
use crate::container_request::ContainerRequest;
use crate::diagnose::{Blocker, Diagnosis};
use crate::interface::Scenario;
use crate::limit::{Limit, LimitId};
use crate::limits::{node_lost, node_unhealthy, nodes_stranded, queue_am_leak, queue_starved};
use crate::registry::scheduler_of;

/// An application that is not running after this time is reported, even if no visible limit blocks it.
const SLOW_START: Duration = Duration::from_secs(300);
/// Free memory that cannot be used is reported from this percentage of the partition.
const UNUSABLE_MEMORY_PERCENT: i64 = 10;

#[derive(Clone, Debug)]
pub struct Finding {
    pub id: LimitId,
    pub severity: Severity,
    pub certain: bool,
    pub queue: Option<String>,
    /// The indexes of the applications that it blocks.
    pub apps: Vec<usize>,
    /// Whether those applications restrict their own nodes, so that the finding says nothing about other nodes.
    pub is_node_restricted: bool,
    pub evidence: Evidence,
}

impl Finding {
    fn new(id: LimitId, severity: Severity, evidence: Evidence) -> Self {
        Self { id, severity, certain: true, queue: None, apps: Vec::new(), is_node_restricted: false, evidence }
    }

    fn in_queue(self, path: &str) -> Self {
        Self { queue: Some(path.to_owned()), ..self }
    }
}

#[derive(Clone, Debug)]
pub enum Evidence {
    Limit(Limit),
    /// Indexes in the snapshot's nodes.
    Nodes(Vec<usize>),
    Starved {
        used_mb: i64,
        guarantee_mb: i64,
    },
    /// Free memory that cannot be used, and the number of nodes that have it.
    Stranded {
        memory_mb: i64,
        nodes: u64,
    },
    Stopped {
        apps: u64,
    },
    /// The queue shows waiting applications or pending memory that no listed application accounts for.
    Hidden {
        waiting_apps: u64,
        pending_mb: i64,
    },
}

/// Returns the findings, errors first. `diagnoses` are those of the waiting applications in the summarized queues.
pub fn findings(
    cluster: &Cluster,
    nodes: &[Node],
    summary: &PartitionSummary,
    diagnoses: &[Diagnosis],
) -> Vec<Finding> {
    let assumptions = Assumptions::all(cluster.calculator(), Case::Best);
    let scenario = Scenario::new(scheduler_of(cluster.scheduler), cluster, assumptions);
    let mut all = blocked_apps(cluster, diagnoses);
    let reported_apps = all.iter().flat_map(|finding| &finding.apps);
    let reported_leaves: BTreeSet<_> = reported_apps.map(|&app| cluster.apps[app].queue).collect();
    let mut by_leaf = vec![Vec::new(); cluster.queues.len()];
    for diagnosis in diagnoses {
        by_leaf[cluster.apps[diagnosis.app].queue].push(diagnosis);
    }
    let may_starve = may_have_borrower(cluster, summary);
    for leaf in summary.queues.iter().filter(|state| cluster.queues[state.id].is_leaf) {
        let starved = starvation(cluster, summary, leaf, &by_leaf[leaf.id]).filter(|_| may_starve);
        if starved.is_none() && !reported_leaves.contains(&leaf.id) {
            all.extend(hidden_demand(&scenario, leaf.id, &summary.partition));
        }
        all.extend(starved);
        all.extend(queue_warnings(&scenario, leaf.id, &summary.partition));
    }
    all.extend(unusable_nodes(cluster, nodes, summary));
    all.extend(unusable_memory(cluster, summary));

    let mut distinct: Vec<Finding> = Vec::new();
    let mut listed = BTreeSet::new();
    for mut finding in all {
        finding.certain &= !cluster.has_skipped_values;
        let is_new = listed.insert((finding.id, finding.queue.clone()));
        if is_new || !finding.apps.is_empty() {
            distinct.push(finding);
        }
    }
    distinct.order_by_key(|finding| Reverse(finding.severity));
    distinct
}

/// Returns one finding for each group of applications that have the same cause.
fn blocked_apps(cluster: &Cluster, diagnoses: &[Diagnosis]) -> Vec<Finding> {
    let mut findings: Vec<Finding> = Vec::new();
    let mut positions = BTreeMap::new();
    for diagnosis in diagnoses {
        let Some(id) = diagnosis.cause() else { continue };
        let blocker = &diagnosis.blockers[0];
        let Some(severity) = severity_of(id, &cluster.apps[diagnosis.app], blocker) else { continue };
        let position = *positions.entry(diagnosis.cause_key(cluster)).or_insert(findings.len());
        if let Some(finding) = findings.get_mut(position) {
            finding.apps.push(diagnosis.app);
            finding.severity = finding.severity.max(severity);
            finding.certain |= blocker.certain;
        } else {
            let finding = Finding {
                id,
                severity,
                certain: blocker.certain,
                queue: blocker.limit.queue.clone(),
                apps: vec![diagnosis.app],
                is_node_restricted: blocker.nodes_allowed.is_some(),
                evidence: Evidence::Limit(blocker.limit.clone()),
            };
            findings.push(finding);
        }
    }
    findings
}

/// Returns how serious it is that the application waits for `cause`, or `None` if it is not worth reporting.
fn severity_of(cause: LimitId, app: &App, blocker: &Blocker) -> Option<Severity> {
    let is_slow = app.age.is_some_and(|age| age >= SLOW_START);
    match cause {
        LimitId::QUEUE_DEADLOCK => Some(Severity::Error),
        LimitId::UNEXPLAINED if app.wait.is_none() || !is_slow => None,
        // This is only a warning because the age is the application's, and its AM may have just been launched.
        LimitId::AM_NOT_REGISTERED => is_slow.then_some(Severity::Warning),
        _ if app.is_just_submitted() && !blocker.certain => Some(Severity::Warning),
        // A busy cluster is often full. That is an error only if an application has no worker at all.
        _ if cause.is_about_busy_nodes() && !app.has_no_worker() => Some(Severity::Warning),
        _ => Some(Severity::Error),
    }
}

/// Returns whether some leaf uses more than its guarantee. If only a part of the tree is summarized, that leaf may be
/// outside it.
fn may_have_borrower(cluster: &Cluster, summary: &PartitionSummary) -> bool {
    let is_whole_tree = summary.queues.first().is_some_and(|top| top.id == ROOT);
    let borrows = |other: &QueueState| cluster.queues[other.id].is_leaf && other.used[MEMORY] > other.guarantee[MEMORY];
    !is_whole_tree || summary.queues.iter().any(borrows)
}

fn starvation(
    cluster: &Cluster,
    summary: &PartitionSummary,
    leaf: &QueueState,
    diagnoses: &[&Diagnosis],
) -> Option<Finding> {
    let path = &cluster.queues[leaf.id].path;
    let used_mb = leaf.used[MEMORY];
    let guarantee_mb = leaf.guarantee[MEMORY];
    let mut apps = Vec::new();
    for diagnosis in diagnoses {
        let Some(blocker) = diagnosis.blockers.first() else { continue };
        let Some(ask) = cluster.apps[diagnosis.app].asks.get(blocker.ask) else { continue };
        if blocker.nodes_allowed.is_none()
            && ask.partition == summary.partition
            && queue_starved::is_starved(path, guarantee_mb - used_mb, ask.size[MEMORY], &blocker.limit)
        {
            apps.push(diagnosis.app);
        }
    }
    if apps.is_empty() {
        return None;
    }
    let finding = Finding::new(LimitId::QUEUE_STARVED, Severity::Error, Evidence::Starved { used_mb, guarantee_mb });
    Some(Finding { apps, ..finding.in_queue(path) })
}

/// Reports waiting applications that the caller may not see. Without this, the queue would appear to have no problem.
fn hidden_demand(scenario: &Scenario, leaf: QueueId, partition: &str) -> Option<Finding> {
    let cluster = scenario.cluster;
    if cluster.apps_complete {
        return None;
    }
    let queue = &cluster.queues[leaf];
    let visible = || scenario.apps_in(leaf).filter(|app| !app.is_placeholder && !app.details_hidden);
    let visible_waiting = visible().filter(|app| app.wait.is_some()).count() as u64;
    let visible_pending: Resources = visible().map(|app| app.asked_in(partition)).sum();
    let waiting_apps = (queue.pending_apps + queue.held_apps).saturating_sub(visible_waiting);
    let pending_mb = (queue.share(partition).pending - visible_pending)[MEMORY].max(0);
    if waiting_apps == 0 && pending_mb == 0 {
        return None;
    }
    let severity = if waiting_apps > 0 { Severity::Error } else { Severity::Warning };
    let finding = Finding::new(LimitId::UNEXPLAINED, severity, Evidence::Hidden { waiting_apps, pending_mb });
    Some(Finding { certain: false, ..finding.in_queue(&queue.path) })
}

/// Reports what blocks no application yet, but would block the next one.
fn queue_warnings(scenario: &Scenario, leaf: QueueId, partition: &str) -> Vec<Finding> {
    let cluster = scenario.cluster;
    let queue = &cluster.queues[leaf];
    let warning = |id, evidence| Finding::new(id, Severity::Warning, evidence).in_queue(&queue.path);
    let blocks_next_am = if queue.active_apps == 0 {
        // Only in an empty queue is it certain that no AM ended between two replies.
        queue_am_leak::detect(scenario, leaf, partition)
    } else {
        let small_am = cluster.settings.minimum.likely.each_max(Resources::new(1024, 1));
        let limits = scenario.am_limits(&ContainerRequest::new(leaf, "", partition, small_am));
        limits.into_iter().find(|limit| limit.id == LimitId::QUEUE_AM_LIMIT && limit.blocks())
    };
    let mut warnings = Vec::new();
    if let Some(limit) = blocks_next_am {
        warnings.push(warning(limit.id, Evidence::Limit(limit)));
    }
    if queue.stopped && queue.apps() > 0 {
        warnings.push(warning(LimitId::QUEUE_STOPPED, Evidence::Stopped { apps: queue.apps() }));
    }
    warnings
}

fn unusable_nodes(cluster: &Cluster, nodes: &[Node], summary: &PartitionSummary) -> Vec<Finding> {
    let mut findings = Vec::new();
    if cluster.node_groups.is_empty() || (summary.total.is_none() && summary.partition != NO_LABEL) {
        let unusable = (0..nodes.len()).filter(|&index| !nodes[index].is_usable()).collect();
        findings.push(Finding::new(LimitId::QUEUE_NO_NODES, Severity::Error, Evidence::Nodes(unusable)));
    }
    for (id, state) in [(LimitId::NODE_UNHEALTHY, node_unhealthy::STATE), (LimitId::NODE_LOST, node_lost::STATE)] {
        let in_state: Vec<_> = (0..nodes.len()).filter(|&index| nodes[index].state == state).collect();
        if !in_state.is_empty() {
            findings.push(Finding::new(id, Severity::Warning, Evidence::Nodes(in_state)));
        }
    }
    findings
}

/// Reports free memory on nodes that have no vcore left, or too little memory for any pending request.
fn unusable_memory(cluster: &Cluster, summary: &PartitionSummary) -> Vec<Finding> {
    let active_apps = cluster.apps.iter().filter(|app| app.is_activated() && !app.is_placeholder);
    let asks = active_apps.flat_map(|app| &app.asks).filter(|ask| ask.partition == summary.partition);
    let smallest_mb = asks.map(|ask| ask.size[MEMORY]).min().unwrap_or(cluster.settings.minimum.likely[MEMORY]);
    let reason_for = |free: Resources| {
        if nodes_stranded::is_stranded(cluster, free) {
            Some(LimitId::NODES_STRANDED)
        } else if (1..smallest_mb).contains(&free[MEMORY]) {
            Some(LimitId::NODES_FRAGMENTED)
        } else {
            None
        }
    };

    let mut findings = Vec::new();
    for id in [LimitId::NODES_STRANDED, LimitId::NODES_FRAGMENTED] {
        let mut free = Resources::NONE;
        let mut nodes = 0;
        for group in cluster.node_groups_in(&summary.partition) {
            if group.free != group.total && reason_for(group.free) == Some(id) {
                free += group.free.times(group.nodes);
                nodes += group.nodes;
            }
        }
        let memory_mb = free[MEMORY];
        if memory_mb > 0 && memory_mb >= summary.total[MEMORY] * UNUSABLE_MEMORY_PERCENT / 100 {
            findings.push(Finding::new(id, Severity::Warning, Evidence::Stranded { memory_mb, nodes }));
        }
    }
    findings
}
