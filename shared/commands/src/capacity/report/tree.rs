//! Draws the queue tree, with one line for each queue.

use std::collections::BTreeSet;

use yarn_model::Order;
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{brief, counted, memory};
use yarn_scheduler::Verdict;

use super::queue::{QueueRow, RunState};

/// With more queues than this, the least interesting ones are hidden.
const MAX_ROWS: usize = 40;
/// From this width, the bars are longer, and vcores and AM resources are shown with their limits.
const WIDE_SCREEN: usize = 110;
const BAR_LEGEND: &str = "USAGE: # used, + used above the guarantee, - guaranteed but unused, . up to the maximum.";
const COLUMN_LEGEND: &str =
    "GUAR is the guarantee. Memory is in GiB; T means TiB. APPS is running+waiting applications.";

pub fn draw(screen: &mut Screen, queues: &[QueueRow], user: &str, container_mb: i64, expand: bool) {
    let is_wide = screen.width() >= WIDE_SCREEN;
    let shown = if expand { queues.iter().collect() } else { most_interesting(queues) };
    let mut columns = vec![Column::text("QUEUE"), Column::word("USAGE")];
    columns.extend(["USED/GUAR/MAX", "VCORES", "AM", "APPS", "PENDING", "AVAIL"].map(Column::number));
    screen.table(&columns, shown.iter().map(|queue| (tone(queue), cells(queue, is_wide))).collect());

    let am = if is_wide { "AM is used/limit." } else { "AM is the used part of the AM limit." };
    let available = format!("AVAIL is what a new job of {user} would get, in containers of {}.", memory(container_mb));
    screen.paragraph(Tone::Dim, &format!("{BAR_LEGEND} {COLUMN_LEGEND} {am} {available}"));
    if shown.len() < queues.len() {
        let hidden = counted(queues.len() - shown.len(), "more queue");
        screen.paragraph(
            Tone::Dim,
            &format!("And {hidden}. Name a queue to see its part of the tree, or pass --expand."),
        );
    }
}

fn tone(queue: &QueueRow) -> Tone {
    if !queue.leaf {
        Tone::Strong
    } else if queue.has_waiting_work() {
        Tone::Doubt
    } else {
        Tone::Plain
    }
}

fn cells(queue: &QueueRow, is_wide: bool) -> Vec<String> {
    let name = if queue.depth == 0 { &queue.path } else { queue.path.rsplit('.').next().unwrap_or_default() };
    let indent = if is_wide { "  " } else { " " }.repeat(queue.depth);
    let bar_width = if is_wide { 20 } else { 8 };
    let sizes = [&queue.used, &queue.guarantee, &queue.maximum];
    let vcores =
        if is_wide { sizes.map(|size| size.vcores.to_string()).join("/") } else { queue.used.vcores.to_string() };
    let am = match (queue.am_used_mb, queue.am_limit_mb) {
        (Some(used), Some(limit)) if is_wide => format!("{}/{}", brief(used), brief(limit)),
        (Some(used), Some(limit)) if limit > 0 => format!("{}%", used * 100 / limit),
        (Some(used), None) if is_wide => brief(used),
        _ => String::new(),
    };
    let apps = match queue.waiting_apps {
        0 => queue.running_apps.to_string(),
        waiting => format!("{}+{waiting}", queue.running_apps),
    };
    let pending = if queue.pending.memory_mb > 0 { brief(queue.pending.memory_mb) } else { String::new() };
    let available = match &queue.available {
        None => String::new(),
        Some(_) if queue.state == RunState::Stopped => "stopped".to_owned(),
        Some(available) if available.starts => brief(available.memory_mb),
        Some(available) if available.verdict == Verdict::Refused => "rejected".to_owned(),
        Some(_) => "waits".to_owned(),
    };
    let memory = sizes.map(|size| brief(size.memory_mb)).join("/");
    vec![format!("{indent}{name}"), bar(queue, bar_width), memory, vcores, am, apps, pending, available]
}

/// Selects the top-level queues, then those with waiting work, then the fullest, up to `MAX_ROWS`.
fn most_interesting(queues: &[QueueRow]) -> Vec<&QueueRow> {
    let mut ranked: Vec<_> = queues.iter().collect();
    // A parent never ranks below its children, so no queue is shown without its parent.
    ranked.order_by_key(|queue| (queue.depth > 1, !queue.has_waiting_work(), -queue.used.memory_mb, queue.depth));
    let kept: BTreeSet<_> = ranked.iter().take(MAX_ROWS).map(|queue| &queue.path).collect();
    queues.iter().filter(|queue| kept.contains(&queue.path)).collect()
}

/// Returns a bar whose full width stands for the queue's maximum.
fn bar(queue: &QueueRow, width: usize) -> String {
    let to_width = |mb: i64| (mb as f64 / queue.maximum.memory_mb.max(1) as f64 * width as f64).ceil() as usize;
    let used = to_width(queue.used.memory_mb);
    let guaranteed = to_width(queue.guarantee.memory_mb);
    let is_above_guarantee = queue.used.memory_mb > queue.guarantee.memory_mb;
    let symbol = |position: usize| match (position < used, position < guaranteed) {
        // Rounding must not hide that the queue is above its guarantee.
        (true, _) if is_above_guarantee && position + 1 == used => '+',
        (true, true) => '#',
        (true, false) => '+',
        (false, true) => '-',
        (false, false) => '.',
    };
    (0..width).map(symbol).collect()
}
