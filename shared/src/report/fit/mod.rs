//! The report of `yarn-fit`. Its fields are the JSON keys, which are promised.

mod assumptions;
mod sentences;
mod views;

use serde::Serialize;

use super::units::Size;
use super::{SCHEMA, catalogue, limit};
use crate::model::{Calculator, Node, ResourceTypes, Scheduler, Snapshot};
use crate::schedule::{Basis, Finding, Fit, Job, Outlook, Prediction, Range, Refusal, Stage, Verdict};
use assumptions::Assumption;

#[derive(Clone, Copy, Debug)]
pub struct FitOptions {
    pub nodes: bool,
    pub elastic: bool,
    /// The user said nothing about the AM's size.
    pub default_am: bool,
}

#[derive(Serialize)]
pub struct FitReport {
    schema: u32,
    verdict: Verdict,
    summary: String,
    user: String,
    queue: Option<String>,
    queue_created: bool,
    label: Option<String>,
    am_label: Option<String>,
    requested: u64,
    container: Size,
    am: Size,
    max_containers: Range,
    limits: Vec<LimitRow>,
    outlook: Outlook,
    idle: Idle,
    elastic: Option<Elastic>,
    preemption: Option<Preemption>,
    totals: Option<Totals>,
    fixes: [(); 0],
    assumptions: Vec<Assumption>,
    notes: Vec<String>,
    cluster: ClusterInfo,
    #[serde(skip_serializing_if = "Option::is_none")]
    nodes: Option<Vec<NodeRow>>,
    /// The screen's sentences about values that JSON has as numbers.
    #[serde(skip)]
    prose: Vec<(&'static str, String)>,
}

#[derive(Serialize)]
struct LimitRow {
    id: &'static str,
    /// None for a check that is passed.
    allows: Option<u64>,
    binding: bool,
    stage: Stage,
    queue: Option<String>,
    label: Option<String>,
    resource: Option<String>,
    needed: Option<i64>,
    used: Option<i64>,
    limit: Option<i64>,
    title: String,
    because: String,
}

#[derive(Serialize)]
struct Idle {
    verdict: Verdict,
    max_containers: Range,
    binding: Vec<&'static str>,
}

#[derive(Serialize)]
struct Elastic {
    more_nodes: u64,
    more_am_nodes: u64,
    node: Size,
}

#[derive(Serialize)]
struct Preemption {
    memory_mb: i64,
    containers: u64,
}

#[derive(Serialize)]
struct Totals {
    job: Size,
    cluster: Size,
    cluster_free: Size,
    queue_used: Size,
    queue_guarantee: Size,
    queue_maximum: Size,
}

#[derive(Serialize)]
struct ClusterInfo {
    source: String,
    release: String,
    scheduler: &'static str,
    calculator: &'static str,
    time: String,
}

#[derive(Serialize)]
struct NodeRow {
    id: String,
    state: String,
    rack: String,
    label: Option<String>,
    health: String,
    containers: u64,
    total: Size,
    free: Size,
    fits: u64,
}

fn label(partition: &str) -> Option<String> {
    (!partition.is_empty()).then(|| partition.to_owned())
}

impl FitReport {
    pub fn new(snapshot: &Snapshot, job: &Job, fit: &Fit, options: FitOptions) -> Self {
        let (types, now) = (&snapshot.cluster.types, &fit.now);
        let size = |amount| Size::new(types, amount);
        let words = sentences::Sentences { snapshot, job, fit, options };
        Self {
            schema: SCHEMA,
            verdict: now.verdict,
            summary: words.summary(),
            user: job.owner.user.clone(),
            queue: now.queue.clone(),
            queue_created: now.creates_queue,
            label: label(&now.likely.partition),
            am_label: label(&now.likely.am_partition),
            requested: job.count,
            container: size(now.likely.worker),
            am: size(now.likely.am),
            max_containers: now.workers,
            limits: now.likely.findings.iter().map(|finding| LimitRow::new(finding, snapshot)).collect(),
            outlook: fit.outlook,
            idle: Idle {
                verdict: fit.idle.verdict,
                max_containers: fit.idle.workers,
                binding: binding(&fit.idle).map(|finding| catalogue::id(finding.limit.id)).collect(),
            },
            elastic: fit.growth.as_ref().map(|growth| Elastic {
                more_nodes: growth.nodes,
                more_am_nodes: growth.am_nodes,
                node: size(growth.node),
            }),
            preemption: fit
                .reclaim
                .map(|reclaim| Preemption { memory_mb: reclaim.memory_mb, containers: reclaim.containers }),
            totals: fit.totals.map(|totals| Totals {
                job: size(totals.job),
                cluster: size(totals.partition),
                cluster_free: size(totals.free),
                queue_used: size(totals.used),
                queue_guarantee: size(totals.guarantee),
                queue_maximum: size(totals.maximum),
            }),
            fixes: [],
            assumptions: assumptions::list(snapshot, job, fit),
            notes: words.notes(),
            cluster: ClusterInfo::new(snapshot, now.calculator),
            nodes: options.nodes.then(|| {
                snapshot
                    .nodes
                    .iter()
                    .zip(&fit.room_by_node)
                    .map(|(node, &fits)| NodeRow::new(node, fits, types))
                    .collect()
            }),
            prose: words.prose(),
        }
    }
}

fn binding(prediction: &Prediction) -> impl Iterator<Item = &Finding> {
    prediction.likely.findings.iter().filter(|finding| finding.binding)
}

impl LimitRow {
    fn new(finding: &Finding, snapshot: &Snapshot) -> Self {
        let own = &finding.limit;
        let (needed, used, limit) = match own.basis {
            Basis::AmShare { needed, used, limit, .. } => (Some(needed), Some(used), limit),
            Basis::UserLimit { needed, used, limit, .. } | Basis::Maximum { needed, used, limit, .. } => {
                (Some(needed), Some(used), Some(limit))
            }
            Basis::Nodes { needed, free, .. } => (Some(needed), None, Some(free)),
            Basis::RunningApps { running, limit } => (Some(1), Some(running as i64), limit.map(|limit| limit as i64)),
            Basis::Refused(Refusal::OverMaximum { needed, limit, .. }) => (Some(needed), None, Some(limit)),
            Basis::Refused(Refusal::TooManyApps { apps, limit, .. }) => {
                (Some(1), Some(apps as i64), Some(limit as i64))
            }
            Basis::Refused(_) | Basis::Hidden | Basis::Stalled { .. } => (None, None, None),
        };
        let gate = matches!(own.basis, Basis::AmShare { .. } | Basis::RunningApps { .. });
        let for_am = if finding.stage == Stage::Am && !gate { ", for the AM" } else { "" };
        Self {
            id: catalogue::id(own.id),
            allows: own.bound(),
            binding: finding.binding,
            stage: finding.stage,
            queue: own.queue.clone(),
            label: label(&own.partition),
            resource: own.kind().map(|kind| snapshot.cluster.types.names()[kind].clone()),
            needed,
            used,
            limit,
            title: limit::title(own, &snapshot.caller.user) + for_am,
            because: limit::because(own, snapshot),
        }
    }
}

impl ClusterInfo {
    fn new(snapshot: &Snapshot, calculator: Calculator) -> Self {
        Self {
            source: snapshot.origin.clone(),
            release: snapshot.release.clone(),
            scheduler: match snapshot.cluster.scheduler {
                Scheduler::Capacity => "capacity",
                Scheduler::Fair => "fair",
                Scheduler::Fifo => "fifo",
            },
            calculator: match calculator {
                Calculator::Memory => "memory",
                Calculator::Dominant => "dominant",
            },
            time: humantime::format_rfc3339_seconds(snapshot.taken).to_string(),
        }
    }
}

impl NodeRow {
    fn new(node: &Node, fits: u64, types: &ResourceTypes) -> Self {
        Self {
            id: node.id.clone(),
            state: node.state.clone(),
            rack: node.rack.clone(),
            label: label(&node.partition),
            health: node.health.clone(),
            containers: node.containers,
            total: Size::new(types, node.total),
            free: Size::new(types, node.free),
            fits,
        }
    }
}
