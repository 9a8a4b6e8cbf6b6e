//! The fields of the report. Their names are the documented JSON keys.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_config::check::Problem;
use yarn_model::{Order, QueueId, Resources, Severity, Snapshot};
use yarn_output::units::Size;
use yarn_scheduler::{Finding, Job, PartitionSummary};

use super::breakdown::Breakdown;
use super::detail::QueueDetail;
use super::finding::FindingRow;
use super::queue::QueueRow;
use super::resident::Resident;
use crate::capacity::flags::GroupBy;
use crate::envelope::Envelope;
use crate::report_parts::{Assumption, ClusterInfo, NodeRow, cluster_assumptions, label};

/// The flags that affect the report.
#[derive(Clone, Copy, Debug)]
pub struct CapacityOptions {
    /// The queue that was asked about.
    pub queue: Option<QueueId>,
    /// Whether `--mem` was given.
    pub has_container_size: bool,
    pub nodes: bool,
    pub by: Option<GroupBy>,
    pub check: bool,
    pub expand: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct CapacityReport {
    #[serde(flatten)]
    pub(super) envelope: Envelope<Overview>,
    /// The user that each queue's `available` is predicted for.
    pub(super) user: String,
    /// The container size that each queue's `available` counts.
    pub(super) container: Size,
    /// The queues in the order of the tree.
    pub(super) queues: Vec<QueueRow>,
    /// The details of the leaf queue that was asked about.
    pub(super) detail: Option<QueueDetail>,
    #[serde(flatten)]
    pub(super) breakdown: Option<Breakdown>,
    pub(super) nodes: Vec<NodeRow>,
    pub(super) findings: Vec<FindingRow>,
    /// Set if the report is about the default partition, and every usable node is in another.
    #[serde(skip)]
    pub(super) labels_of_all_nodes: Option<Vec<String>>,
    #[serde(skip)]
    pub(super) options: CapacityOptions,
}

/// The cluster, and the totals of one partition.
#[derive(Serialize, JsonSchema)]
pub(super) struct Overview {
    #[serde(flatten)]
    pub info: ClusterInfo,
    /// The partition that all amounts refer to. It is null for the default partition.
    pub label: Option<String>,
    /// All node labels of the cluster.
    pub labels: Vec<String>,
    pub total: Size,
    pub used: Size,
    free: Size,
    pub reserved: Size,
    /// How much of the allocated memory is resident. It is null if no node reports that.
    pub resident: Option<Resident>,
    pub nodes: usize,
    pub usable_nodes: usize,
}

impl Overview {
    fn new(snapshot: &Snapshot, summary: &PartitionSummary) -> Self {
        let cluster = &snapshot.cluster;
        let size = |amount| Size::new(&cluster.types, amount);
        let nodes = || snapshot.nodes.iter().filter(|node| node.partition == summary.partition);
        let groups = cluster.node_groups_in(&summary.partition);
        let free_on_nodes: Resources = groups.map(|group| group.free.times(group.nodes)).sum();
        Self {
            info: ClusterInfo::new(snapshot),
            label: label(&summary.partition),
            labels: cluster.labels.iter().map(|label| label.name.clone()).collect(),
            total: size(summary.total),
            used: size(summary.total - free_on_nodes),
            free: size(summary.free),
            reserved: size(summary.reserved),
            resident: Resident::sum(nodes()),
            nodes: nodes().count(),
            usable_nodes: nodes().filter(|node| node.is_usable()).count(),
        }
    }
}

impl CapacityReport {
    pub fn add_config_findings(&mut self, problems: &[Problem]) {
        self.findings.extend(problems.iter().map(FindingRow::of_config));
        self.findings.order_by_key(|finding| std::cmp::Reverse(finding.severity));
    }

    /// Returns whether a finding has at least this severity.
    pub fn has_finding_of(&self, lowest: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity >= lowest)
    }

    pub fn new(
        snapshot: &Snapshot,
        job: &Job,
        summary: &PartitionSummary,
        findings: &[Finding],
        options: CapacityOptions,
    ) -> Self {
        let types = &snapshot.cluster.types;

        let mut assumptions = Vec::new();
        let predictions = || summary.queues.iter().filter_map(|state| state.prediction.as_ref());
        if options.has_container_size && predictions().any(|prediction| prediction.room.low != prediction.room.high) {
            let text = "A range means that something is not known. Run yarn-fit for that queue to see what it is.";
            assumptions.push(Assumption::assumed("range", text));
        }
        if predictions().any(|prediction| !prediction.unconfirmed().is_empty()) {
            let text = "Each queue admits the job. yarn-fit says which of a queue's rules it cannot confirm.";
            assumptions.push(Assumption::assumed("allowed", text));
        }
        assumptions.extend(cluster_assumptions::for_cluster(snapshot));

        let mut nodes = Vec::new();
        for (node, &fits) in snapshot.nodes.iter().zip(&summary.containers_per_node) {
            // Without a label, the nodes of all partitions are listed.
            if summary.partition.is_empty() || node.partition == summary.partition {
                nodes.push(NodeRow::new(node, options.has_container_size.then_some(fits), types));
            }
        }
        let detail = match summary.queues.first() {
            Some(top) if options.queue.is_some() => QueueDetail::new(snapshot, top, &summary.partition),
            _ => None,
        };
        Self {
            envelope: Envelope::new(Overview::new(snapshot, summary), assumptions),
            user: job.owner.user.clone(),
            container: Size::new(types, summary.container),
            queues: summary.queues.iter().map(|state| QueueRow::new(snapshot, state, summary.queues[0].id)).collect(),
            detail,
            breakdown: options.by.map(|by| Breakdown::new(&snapshot.cluster, summary, by)),
            nodes,
            findings: findings.iter().map(|finding| FindingRow::new(finding, snapshot, summary)).collect(),
            labels_of_all_nodes: snapshot
                .cluster
                .labels_if_every_node_has_one()
                .filter(|_| summary.partition.is_empty()),
            options,
        }
    }
}
