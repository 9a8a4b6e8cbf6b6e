//! The table that ranks the nodes.

use std::cmp::Reverse;

use yarn_failure::NodeStats;
use yarn_model::Order;
use yarn_output::screen::{Column, Screen, Tone};

use super::cells::MAX_ROWS;

const NOTE: &str = "Only ApplicationMasters are counted, because the ResourceManager keeps no record of other \
    containers. Kills, preemptions and failures that an ApplicationMaster reported itself do not count against its node.";

/// Returns the node's causes with their counts, the most frequent first.
pub fn list_causes(node: &NodeStats) -> String {
    let mut causes = Vec::from_iter(&node.causes);
    causes.order_by_key(|(_, count)| Reverse(**count));
    let causes: Vec<String> = causes.iter().map(|(id, count)| format!("{id} ({count})")).collect();
    causes.join(", ")
}

pub fn draw(screen: &mut Screen, nodes: &[NodeStats]) {
    let columns = [
        Column::word("NODE"),
        Column::number("FAILED"),
        Column::number("ATTEMPTS"),
        Column::number("RATE"),
        Column::number("JOBS"),
        Column::text("CAUSES"),
    ];
    let mut rows = Vec::new();
    for node in nodes.iter().take(MAX_ROWS) {
        let cells = vec![
            node.node.clone(),
            node.failed.to_string(),
            node.attempts.to_string(),
            format!("{}%", node.failed * 100 / node.attempts),
            node.failed_jobs.to_string(),
            list_causes(node),
        ];
        rows.push((Tone::Plain, cells));
    }
    screen.table(&columns, rows);
    screen.blank();

    let mut note = NOTE.to_owned();
    if nodes.len() > MAX_ROWS {
        note += &format!(" These are the worst {MAX_ROWS} of {} nodes.", nodes.len());
    }
    screen.field("Note", Tone::Dim, &note);
}
