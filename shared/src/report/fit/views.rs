//! The table and TSV views of a [`FitReport`].

use super::{FitReport, NodeRow};
use crate::report::Report;
use crate::report::screen::{Column, Screen, Tone};
use crate::report::units::decimal;
use crate::schedule::Verdict;

const LABEL_WIDTH: usize = 11;

impl Report for FitReport {
    fn draw(&self, screen: &mut Screen) {
        let tone = match self.verdict {
            Verdict::Fits => Tone::Good,
            Verdict::Maybe | Verdict::Partial => Tone::Doubt,
            Verdict::Waits | Verdict::Refused => Tone::Bad,
        };
        screen.paragraph(tone, &self.summary);
        // A lone refusal is all in the summary.
        if self.verdict != Verdict::Refused || self.limits.len() > 1 {
            screen.blank();
            self.draw_limits(screen);
        }
        screen.blank();
        self.draw_prose(screen);
        if let Some(nodes) = &self.nodes {
            screen.blank();
            draw_nodes(screen, nodes);
        }
    }

    /// One row for the answer, or with `--nodes` one for each node.
    fn tsv(&self) -> Vec<Vec<String>> {
        let header = |titles: &str| titles.split(' ').map(str::to_owned).collect();
        if let Some(nodes) = &self.nodes {
            let row = |node: &NodeRow| {
                let numbers = [
                    node.containers as i64,
                    node.free.memory_mb,
                    node.total.memory_mb,
                    node.free.vcores,
                    node.total.vcores,
                    node.fits as i64,
                ];
                let words =
                    [node.id.clone(), node.state.clone(), node.rack.clone(), node.label.clone().unwrap_or_default()];
                words.into_iter().chain(numbers.map(|number| number.to_string())).chain([node.health.clone()]).collect()
            };
            let titles =
                header("node state rack label containers free_memory_mb memory_mb free_vcores vcores fits health");
            return [titles].into_iter().chain(nodes.iter().map(row)).collect();
        }
        let range = self.max_containers;
        let mut row = vec![json_word(self.verdict)];
        row.extend([self.requested, range.expected, range.low, range.high].map(|number| number.to_string()));
        row.extend([self.queue.clone().unwrap_or_default(), self.binding_ids().join(","), json_word(self.outlook)]);
        vec![header("verdict requested expected low high queue binding outlook"), row]
    }
}

/// The word that JSON has for a value.
fn json_word(value: impl serde::Serialize) -> String {
    serde_json::to_value(value).ok().and_then(|value| value.as_str().map(str::to_owned)).unwrap_or_default()
}

impl FitReport {
    fn binding_ids(&self) -> Vec<&'static str> {
        let mut ids = Vec::new();
        for limit in self.limits.iter().filter(|limit| limit.binding) {
            if !ids.contains(&limit.id) {
                ids.push(limit.id);
            }
        }
        ids
    }

    fn draw_limits(&self, screen: &mut Screen) {
        let rows = self.limits.iter().map(|limit| {
            let (tone, mark) = if limit.binding { (Tone::Strong, ">") } else { (Tone::Plain, "") };
            let allows = limit.allows.map_or("ok".to_owned(), |allows| allows.to_string());
            (tone, vec![mark.to_owned(), limit.title.clone(), allows, limit.because.clone()])
        });
        screen.table(
            &[Column::word(""), Column::text("LIMIT"), Column::number("ALLOWS"), Column::text("BECAUSE")],
            rows.collect(),
        );
    }

    fn draw_prose(&self, screen: &mut Screen) {
        let assumed = self.assumptions.iter().map(|assumption| {
            let settle =
                assumption.settled_by.as_ref().map(|flag| format!(" Settle it with {flag}.")).unwrap_or_default();
            (if assumption.widens_range { "Unknown" } else { "Assumed" }, format!("{}{settle}", assumption.text))
        });
        let cluster = &self.cluster;
        let source = format!("{}: Hadoop {}, {} scheduler.", cluster.source, cluster.release, cluster.scheduler);
        let explain = self
            .binding_ids()
            .first()
            .filter(|_| self.verdict != Verdict::Fits)
            .map(|id| ("Next", format!("yarn-fit --explain {id}")));
        let notes = self.notes.iter().map(|note| ("Note", note.clone()));
        for (label, text) in
            notes.chain(self.prose.iter().cloned()).chain([("Cluster", source)]).chain(assumed).chain(explain)
        {
            let tone = if label == "Note" || label == "Unknown" { Tone::Doubt } else { Tone::Dim };
            screen.labelled(&format!("{label:LABEL_WIDTH$}"), tone, &text);
        }
    }
}

fn draw_nodes(screen: &mut Screen, nodes: &[NodeRow]) {
    let gib = |mb: i64| decimal((mb as f64 / 102.4).floor() / 10.0);
    let others: std::collections::BTreeSet<_> = nodes.iter().flat_map(|node| node.total.resources.keys()).collect();
    // A column that is the same for every node says nothing.
    let varies = |of: fn(&NodeRow) -> &str| nodes.iter().any(|node| of(node) != of(&nodes[0]));
    let (racks, labels) = (varies(|node| &node.rack), nodes.iter().any(|node| node.label.is_some()));

    let mut columns = vec![Column::text("NODE")];
    columns.extend(
        [(racks, "RACK"), (labels, "LABEL")]
            .into_iter()
            .filter(|&(shown, _)| shown)
            .map(|(_, title)| Column::text(title)),
    );
    columns.extend(["RUNS", "FREE GiB", "VCORES"].map(Column::number));
    columns.extend(others.iter().map(|name| Column::number(&name.rsplit('/').next().unwrap_or(name).to_uppercase())));
    columns.push(Column::number("FITS"));

    let rows = nodes.iter().map(|node| {
        let mut cells = vec![node.id.clone()];
        cells.extend(racks.then(|| node.rack.clone()));
        cells.extend(labels.then(|| node.label.clone().unwrap_or_default()));
        cells.extend([
            node.containers.to_string(),
            format!("{}/{}", gib(node.free.memory_mb), gib(node.total.memory_mb)),
        ]);
        cells.push(format!("{}/{}", node.free.vcores, node.total.vcores));
        let of = |size: &super::Size, name: &String| size.resources.get(name).copied().unwrap_or(0);
        cells.extend(others.iter().map(|name| format!("{}/{}", of(&node.free, name), of(&node.total, name))));
        cells.push(if node.state == "RUNNING" { node.fits.to_string() } else { node.state.to_lowercase() });
        (if node.fits > 0 { Tone::Plain } else { Tone::Dim }, cells)
    });
    screen.table(&columns, rows.collect());
    for node in nodes.iter().filter(|node| node.state != "RUNNING" && !node.health.is_empty()) {
        screen.paragraph(Tone::Plain, &format!("{}: {}", node.id, node.health));
    }
}
