//! The Prometheus view: the reports of several partitions as gauges.

use std::collections::BTreeSet;

use yarn_model::Severity;
use yarn_output::prometheus::{Labels, Metrics};
use yarn_output::units::Size;

use super::breakdown::Amounts;
use super::model::CapacityReport;
use super::queue::RunState;
use crate::report_parts::json_word;

/// Returns the metrics for one report of each partition. Each report must have been made with `--by user`.
///
/// Applications are counted from the first report only. That of the default partition counts all of them.
pub fn to_metrics(reports: &[CapacityReport]) -> Metrics {
    let mut metrics = Metrics::default();
    for report in reports {
        let partition = report.envelope.cluster.label.as_deref().unwrap_or_default();
        add_partition(&mut metrics, report, partition);
        add_queues(&mut metrics, report, partition);
        add_users(&mut metrics, report, partition);
    }
    if let Some(first) = reports.first() {
        add_applications(&mut metrics, first);
        add_cluster(&mut metrics, first);
    }
    add_findings(&mut metrics, reports);
    metrics
}

/// Adds `OWNER_memory_KIND_bytes` and `OWNER_vcores_KIND`. `description` continues "Memory" and "Vcores".
fn add_size(metrics: &mut Metrics, [owner, kind]: [&str; 2], description: &str, labels: &Labels, size: &Size) {
    let name = format!("yarn_{owner}_memory_{kind}");
    metrics.add_memory(&name, &format!("Memory {description}."), labels, size.memory_mb);
    metrics.add(&format!("yarn_{owner}_vcores_{kind}"), &format!("Vcores {description}."), labels, size.vcores);
}

fn add_partition(metrics: &mut Metrics, report: &CapacityReport, partition: &str) {
    let overview = &report.envelope.cluster;
    let labels = [("partition", partition)];
    add_size(metrics, ["partition", "capacity"], "of the usable nodes", &labels, &overview.total);
    add_size(metrics, ["partition", "used"], "allocated to containers", &labels, &overview.used);
    add_size(metrics, ["partition", "reserved"], "reserved for pending requests", &labels, &overview.reserved);
    if let Some(resident) = &overview.resident {
        let help = "Resident memory of the containers, on the nodes that report it.";
        metrics.add_memory("yarn_partition_memory_resident", help, &labels, resident.memory_mb);
    }
    // An unused resource type is not in `used`, so the types come from the total.
    for (name, &total) in &overview.total.resources {
        let labels = [("partition", partition), ("resource", name)];
        let used = overview.used.resources.get(name).copied().unwrap_or(0);
        metrics.add("yarn_partition_resource_capacity", "Amount of a custom resource type.", &labels, total);
        metrics.add("yarn_partition_resource_used", "Allocated amount of a custom resource type.", &labels, used);
    }
    for (state, count) in [("usable", overview.usable_nodes), ("unusable", overview.nodes - overview.usable_nodes)] {
        let help = "Nodes, by whether they can run new containers.";
        metrics.add("yarn_partition_nodes", help, &[("partition", partition), ("state", state)], count as i64);
    }
}

fn add_queues(metrics: &mut Metrics, report: &CapacityReport, partition: &str) {
    for queue in &report.queues {
        let labels = [("queue", queue.path.as_str()), ("leaf", &queue.leaf.to_string()), ("partition", partition)];
        add_size(metrics, ["queue", "used"], "that the queue uses", &labels, &queue.used);
        add_size(metrics, ["queue", "guarantee"], "guaranteed to the queue", &labels, &queue.guarantee);
        add_size(metrics, ["queue", "maximum"], "that the queue may use", &labels, &queue.maximum);
        add_size(metrics, ["queue", "pending"], "of the queue's pending requests", &labels, &queue.pending);
        if let Some(mb) = queue.am_used_mb {
            metrics.add_memory("yarn_queue_am_memory_used", "Memory of the queue's ApplicationMasters.", &labels, mb);
        }
        if let Some(mb) = queue.am_limit_mb {
            let help = "Memory that the queue's ApplicationMasters may use.";
            metrics.add_memory("yarn_queue_am_memory_limit", help, &labels, mb);
        }
    }
}

fn add_users(metrics: &mut Metrics, report: &CapacityReport, partition: &str) {
    let Some(breakdown) = &report.breakdown else { return };
    for user in breakdown.users.iter().flatten() {
        let labels = [("user", user.user.as_str()), ("partition", partition)];
        add_amounts(metrics, "user", "the user's applications that no ACL hides", &labels, &user.amounts);
    }
    if let Some(hidden) = &breakdown.hidden_usage {
        let labels = [("partition", partition)];
        add_amounts(metrics, "hidden", "the applications that an ACL hides", &labels, &hidden.amounts);
    }
}

/// An amount that is not known has no sample.
fn add_amounts(metrics: &mut Metrics, owner: &str, applications: &str, labels: &Labels, amounts: &Amounts) {
    if let Some(used) = &amounts.used.0 {
        add_size(metrics, [owner, "used"], &format!("allocated to {applications}"), labels, used);
    }
    if let Some(pending) = &amounts.pending.0 {
        add_size(metrics, [owner, "pending"], &format!("requested by {applications}"), labels, pending);
    }
}

fn add_applications(metrics: &mut Metrics, report: &CapacityReport) {
    for queue in &report.queues {
        let labels = [("queue", queue.path.as_str()), ("leaf", &queue.leaf.to_string())];
        let help = "Applications in the queue. Those that are waiting have no ApplicationMaster yet.";
        for (state, count) in [("running", queue.running_apps), ("waiting", queue.waiting_apps)] {
            metrics.add("yarn_queue_applications", help, &[labels[0], labels[1], ("state", state)], count as i64);
        }
        let is_stopped = queue.state == RunState::Stopped;
        metrics.add("yarn_queue_stopped", "1 if the queue accepts no applications.", &labels, is_stopped.into());
    }
    for user in report.breakdown.iter().flat_map(|breakdown| breakdown.users.iter().flatten()) {
        let help = "Applications of the user. Those that are waiting have no ApplicationMaster yet.";
        for (state, count) in [("running", user.running_apps), ("waiting", user.waiting_apps)] {
            metrics.add("yarn_user_applications", help, &[("user", &user.user), ("state", state)], count as i64);
        }
    }
}

fn add_cluster(metrics: &mut Metrics, report: &CapacityReport) {
    let info = &report.envelope.cluster.info;
    let labels = [("release", info.release.as_deref().unwrap_or_default()), ("scheduler", &json_word(info.scheduler))];
    metrics.add("yarn_cluster_info", "Always 1. The labels describe the ResourceManager.", &labels, 1);
}

fn add_findings(metrics: &mut Metrics, reports: &[CapacityReport]) {
    // A finding about a node or an application appears in the report of several partitions.
    let mut findings = BTreeSet::new();
    for finding in reports.iter().flat_map(|report| &report.findings) {
        findings.insert((finding.severity, finding.id, finding.queue(), &finding.applications));
    }
    for severity in [Severity::Error, Severity::Warning] {
        let count = findings.iter().filter(|finding| finding.0 == severity).count();
        metrics.add("yarn_findings", "Findings of this severity.", &[("severity", &json_word(severity))], count as i64);
    }
    for (severity, id, queue, applications) in findings {
        let labels = [("id", id), ("severity", &json_word(severity)), ("queue", queue.unwrap_or_default())];
        metrics.add("yarn_finding", "Findings with this ID. yarn-capacity --explain ID describes it.", &labels, 1);
        let help = "Applications that the findings with this ID affect.";
        metrics.add("yarn_finding_applications", help, &labels, applications.len() as i64);
    }
}
