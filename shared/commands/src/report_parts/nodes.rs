//! The table of nodes.

use std::collections::{BTreeMap, BTreeSet};

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{Node, NodeState, ResourceTypes};
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{Size, decimal};

use super::columns::{header, label, optional_cell};

/// With more nodes than this, the screen groups them by label and size.
const MAX_LISTED: usize = 40;
/// From this width, the table has a column for the state and always one for the rack.
const WIDE_SCREEN: usize = 110;

#[derive(Serialize, JsonSchema)]
pub struct NodeRow {
    id: String,
    #[serde(serialize_with = "serialize_state")]
    #[schemars(with = "String")]
    state: NodeState,
    rack: String,
    label: Option<String>,
    health: String,
    containers: u64,
    total: Size,
    free: Size,
    /// The resident memory of its containers. It is null if the node does not report it.
    resident_mb: Option<i64>,
    /// How many containers of the requested size fit on it.
    fits: Option<u64>,
}

fn serialize_state<S: serde::Serializer>(state: &NodeState, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(state.as_str())
}

impl NodeRow {
    pub fn new(node: &Node, fits: Option<u64>, types: &ResourceTypes) -> Self {
        Self {
            id: node.id.to_string(),
            state: node.state.clone(),
            rack: node.rack.clone(),
            label: label(&node.partition),
            health: node.health.clone(),
            containers: node.containers,
            total: Size::new(types, node.total),
            free: Size::new(types, node.free),
            resident_mb: node.resident_mb,
            fits,
        }
    }

    pub fn tsv(nodes: &[Self]) -> Vec<Vec<String>> {
        let mut rows = vec![header(
            "node state rack label containers free_memory_mb memory_mb free_vcores vcores fits health resident_mb",
        )];
        for node in nodes {
            rows.push(vec![
                node.id.clone(),
                node.state.to_string(),
                node.rack.clone(),
                optional_cell(node.label.as_ref()),
                node.containers.to_string(),
                node.free.memory_mb.to_string(),
                node.total.memory_mb.to_string(),
                node.free.vcores.to_string(),
                node.total.vcores.to_string(),
                optional_cell(node.fits),
                node.health.clone(),
                optional_cell(node.resident_mb),
            ]);
        }
        rows
    }

    /// Draws the table, and then the nodes that are out of service. `expand` lists every node.
    pub fn draw_all(screen: &mut Screen, nodes: &[Self], expand: bool) {
        let (running, out_of_service): (Vec<_>, Vec<_>) =
            nodes.iter().partition(|node| node.state == NodeState::Running);
        if expand || nodes.len() <= MAX_LISTED {
            let groups: Vec<_> = nodes.iter().map(|node| Group { name: node.id.clone(), nodes: vec![node] }).collect();
            draw_groups(screen, "NODE", &groups);
        } else {
            draw_groups(screen, "NODES", &group_by_size(running));
        }
        let listed = if expand { out_of_service.len() } else { MAX_LISTED / 2 };
        for node in out_of_service.iter().take(listed) {
            let mut text = format!("{} is {}", node.id, node.state.as_str().to_lowercase());
            if !node.health.is_empty() {
                text += &format!(": {}", node.health);
            }
            screen.paragraph(Tone::Plain, &text);
        }
        if out_of_service.len() > listed {
            let more = out_of_service.len() - listed;
            screen.paragraph(Tone::Plain, &format!("{more} more are out of service; -o tsv lists every node."));
        }
    }
}

/// One row of the table: a single node, or all nodes with the same label and size.
struct Group<'a> {
    name: String,
    nodes: Vec<&'a NodeRow>,
}

impl Group<'_> {
    fn sum(&self, value: impl Fn(&NodeRow) -> i64) -> i64 {
        self.nodes.iter().map(|node| value(node)).sum()
    }

    /// Returns the resident memory of the containers, or "-" if no node reports it.
    fn resident(&self) -> String {
        let reported = self.nodes.iter().filter_map(|node| node.resident_mb);
        reported.reduce(i64::saturating_add).map_or("-".to_owned(), gib_to_one_decimal)
    }

    /// Returns "used/total" for one resource, or "-" for a node that cannot run containers.
    fn usage(&self, amount: impl Fn(&Size) -> i64, format: impl Fn(i64) -> String) -> String {
        if !matches!(self.nodes[0].state, NodeState::Running | NodeState::Decommissioning) {
            return "-".to_owned();
        }
        let total = self.sum(|node| amount(&node.total));
        let free = self.sum(|node| amount(&node.free));
        format!("{}/{}", format(total - free), format(total))
    }
}

fn group_by_size(nodes: Vec<&NodeRow>) -> Vec<Group<'_>> {
    let mut by_size = BTreeMap::<_, Vec<_>>::new();
    for node in nodes {
        by_size.entry((&node.label, node.total.to_string())).or_default().push(node);
    }
    by_size.into_iter().map(|((_, size), nodes)| Group { name: format!("{} x {size}", nodes.len()), nodes }).collect()
}

fn draw_groups(screen: &mut Screen, title: &str, groups: &[Group]) {
    let nodes = || groups.iter().flat_map(|group| &group.nodes);
    let other_resources: BTreeSet<_> = nodes().flat_map(|node| node.total.resources.keys()).collect();
    let racks: BTreeSet<_> = nodes().map(|node| &node.rack).collect();
    let is_wide = screen.width() >= WIDE_SCREEN;
    let has_single_nodes = groups.iter().all(|group| group.nodes.len() == 1);
    let shows_state = has_single_nodes && is_wide;
    let shows_rack = has_single_nodes && (is_wide || racks.len() > 1);
    let shows_label = nodes().any(|node| node.label.is_some());
    let shows_resident = nodes().any(|node| node.resident_mb.is_some());
    let shows_fits = nodes().any(|node| node.fits.is_some());

    let mut columns = vec![Column::text(title)];
    for (is_shown, title) in [(shows_state, "STATE"), (shows_rack, "RACK"), (shows_label, "LABEL")] {
        if is_shown {
            columns.push(Column::text(title));
        }
    }
    columns.extend(["CONTAINERS", "USED GiB"].map(Column::number));
    if shows_resident {
        columns.push(Column::number("RESIDENT"));
    }
    columns.push(Column::number("VCORES"));
    for name in &other_resources {
        let short_name = name.rsplit('/').next().unwrap_or(name);
        columns.push(Column::number(&short_name.to_uppercase()));
    }
    if shows_fits {
        columns.push(Column::number("FITS"));
    }

    let mut rows = Vec::new();
    for group in groups {
        let first = group.nodes[0];
        let mut cells = vec![group.name.clone()];
        if shows_state {
            cells.push(first.state.to_string());
        }
        if shows_rack {
            cells.push(first.rack.clone());
        }
        if shows_label {
            cells.push(optional_cell(first.label.as_ref()));
        }
        cells.push(group.sum(|node| node.containers as i64).to_string());
        cells.push(group.usage(|size| size.memory_mb, gib_to_one_decimal));
        if shows_resident {
            cells.push(group.resident());
        }
        cells.push(group.usage(|size| size.vcores, |vcores| vcores.to_string()));
        for &name in &other_resources {
            cells.push(group.usage(|size| size.resources.get(name).copied().unwrap_or(0), |amount| amount.to_string()));
        }
        if shows_fits {
            cells.push(group.sum(|node| node.fits.unwrap_or(0) as i64).to_string());
        }
        let tone = if first.state == NodeState::Running { Tone::Plain } else { Tone::Bad };
        rows.push((tone, cells));
    }
    screen.table(&columns, rows);
}

fn gib_to_one_decimal(mb: i64) -> String {
    decimal((mb as f64 / 102.4).round() / 10.0)
}
