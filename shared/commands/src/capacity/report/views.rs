//! The table and TSV views of the report.

use std::cmp::Reverse;

use yarn_model::{Order, Severity};
use yarn_output::report::Report;
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{counted, either, memory, ranged};

use super::finding::FindingRow;
use super::model::CapacityReport;
use super::queue::QueueRow;
use super::tree;
use crate::report_parts::{NodeRow, header};

const MAX_RANKED_QUEUES: usize = 20;
const MAX_FINDINGS: usize = 15;

impl Report for CapacityReport {
    fn draw(&self, screen: &mut Screen) {
        let options = self.options;
        let cluster = &self.envelope.cluster;
        if let Some(breakdown) = &self.breakdown {
            breakdown.draw(screen, &self.scope(), &self.user, options.expand);
            screen.blank();
        }
        self.draw_headline(screen);
        if let Some(resident) = &cluster.resident {
            resident.draw(screen, cluster.used.memory_mb, cluster.total.memory_mb);
        }
        screen.blank();
        if options.nodes {
            NodeRow::draw_all(screen, &self.nodes, options.expand);
        } else if options.has_container_size && self.detail.is_none() {
            self.draw_ranked_queues(screen);
        } else if !options.check && options.by.is_none() {
            tree::draw(screen, &self.queues, &self.user, self.container.memory_mb, options.expand);
            screen.blank();
            if let Some(detail) = &self.detail {
                detail.draw(screen, &self.user, &self.container, options.expand);
            }
        }
        screen.blank();
        self.draw_findings(screen);
        screen.blank();
        if cluster.label.is_none() && !cluster.labels.is_empty() && self.labels_of_all_nodes.is_none() {
            let text = format!("This is the default partition. For another, pass --label {}.", either(&cluster.labels));
            screen.field("Labels", Tone::Dim, &text);
        }
        cluster.info.draw(screen);
        for assumption in &self.envelope.assumptions {
            assumption.draw(screen);
        }
    }

    /// Returns a row for each queue. `--by`, `--nodes` and `--check` select other rows.
    fn tsv(&self) -> Vec<Vec<String>> {
        if let Some(breakdown) = &self.breakdown {
            return breakdown.tsv();
        }
        if self.options.nodes {
            return NodeRow::tsv(&self.nodes);
        }
        let mut rows = Vec::new();
        if self.options.check {
            rows.push(header(FindingRow::TSV));
            rows.extend(self.findings.iter().map(FindingRow::tsv));
        } else {
            rows.push(header(QueueRow::TSV));
            rows.extend(self.queues.iter().map(QueueRow::tsv));
        }
        rows
    }
}

impl CapacityReport {
    /// Says which part of the cluster the report is about.
    fn scope(&self) -> String {
        let cluster = &self.envelope.cluster;
        let queue = self.queues.first().filter(|_| self.options.queue.is_some());
        let partition = match &cluster.label {
            Some(label) => Some(format!("the partition {label}")),
            None if !cluster.labels.is_empty() => Some("the default partition".to_owned()),
            None => None,
        };
        match (queue, partition) {
            (Some(queue), Some(partition)) => format!("in {} on {partition}", queue.path),
            (Some(queue), None) => format!("in {}", queue.path),
            (None, Some(partition)) => format!("on {partition}"),
            (None, None) => "on the cluster".to_owned(),
        }
    }

    fn draw_headline(&self, screen: &mut Screen) {
        let errors = self.findings.iter().filter(|finding| finding.severity == Severity::Error).count();
        let warnings = self.findings.len() - errors;
        let (tone, mut text) = match (errors, warnings) {
            (0, 0) => (Tone::Good, "Nothing is wrong".to_owned()),
            (0, _) => (Tone::Doubt, counted(warnings, "warning")),
            _ => (Tone::Bad, format!("{} and {}", counted(errors, "error"), counted(warnings, "warning"))),
        };
        let cluster = &self.envelope.cluster;
        if let Some(labels) = &self.labels_of_all_nodes {
            let findings = if self.findings.is_empty() { String::new() } else { format!("{text}. ") };
            let text = format!(
                "{findings}Every usable node has a label, so a job without one gets no node of its own. \
                 To see those nodes, pass --label {}.",
                either(labels)
            );
            return screen.paragraph(if errors > 0 { Tone::Bad } else { Tone::Doubt }, &text);
        }
        text += &format!(". In use: {} of {}", memory(cluster.used.memory_mb), memory(cluster.total.memory_mb));
        text += &format!(", {} of {}", cluster.used.vcores, counted(cluster.total.vcores, "vcore"));
        for (name, total) in &cluster.total.resources {
            text += &format!(", {} of {total} {name}", cluster.used.resources.get(name).unwrap_or(&0));
        }
        if cluster.reserved.memory_mb > 0 {
            text += &format!(", with {} reserved", memory(cluster.reserved.memory_mb));
        }
        text += &format!(". Usable nodes: {} of {}", cluster.usable_nodes, cluster.nodes);
        if let Some(label) = &cluster.label {
            text += &format!(" with the label {label}");
        }
        screen.paragraph(tone, &format!("{text}."));
    }

    /// Draws the leaf queues in the order of how many containers a new job would get.
    fn draw_ranked_queues(&self, screen: &mut Screen) {
        let mut leaves: Vec<_> =
            self.queues.iter().filter_map(|queue| Some((queue, queue.available.as_ref()?))).collect();
        leaves.order_by_key(|(_, available)| {
            Reverse((available.max_containers.expected, available.max_containers.low, available.starts))
        });
        let shown = if self.options.expand { leaves.len() } else { MAX_RANKED_QUEUES };
        let rows = leaves.iter().take(shown).map(|(queue, available)| {
            let tone = if available.max_containers.expected > 0 { Tone::Plain } else { Tone::Dim };
            let limit = format!("{} ({})", available.limit_title, available.limit.unwrap_or_default());
            (tone, vec![queue.path.clone(), ranged(available.max_containers), limit])
        });
        let title = format!("Containers of {} that a new job of {} would get now:", self.container, self.user);
        screen.paragraph(Tone::Plain, &title);
        screen
            .table(&[Column::text("QUEUE"), Column::number("CONTAINERS"), Column::text("LIMITED BY")], rows.collect());
        if leaves.len() > shown {
            screen.paragraph(Tone::Dim, &format!("And {} more; --expand lists all.", leaves.len() - shown));
        }
    }

    fn draw_findings(&self, screen: &mut Screen) {
        let shown = if self.options.expand || self.options.check { self.findings.len() } else { MAX_FINDINGS };
        for finding in self.findings.iter().take(shown) {
            finding.draw(screen);
        }
        if self.findings.len() > shown {
            screen.paragraph(Tone::Dim, &format!("And {} more; --check lists all.", self.findings.len() - shown));
        }
    }
}
