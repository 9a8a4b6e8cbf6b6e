//! The table of the queues that change.

use yarn_model::{MEMORY, Order, Resources, VCORES};
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{decimal, memory};
use yarn_scheduler::plan::Limits;

use super::rows::{Edit, LimitsRow, PartitionRow, QueueRow};

const MAX_QUEUES: usize = 20;

type Limit = fn(&Limits) -> Option<Resources>;

/// Each changed limit is one row, so that the table fits a narrow terminal.
pub fn draw(screen: &mut Screen, queues: &[QueueRow], share_name: &str, expand: bool) {
    // Other nodes change every limit of every queue in the same way, so the shares say enough.
    let is_resized = queues.first().is_some_and(|root| root.all_partitions().any(|partition| partition.has_changed));
    let is_brief = |queue: &QueueRow| is_resized && !expand && queue.settings.is_empty();
    let mut changed: Vec<_> = queues.iter().filter(|queue| queue.changed).collect();
    let count = changed.len();
    if count > MAX_QUEUES && !expand {
        // The queues that were edited come first, and then the busiest.
        changed.order_by_key(|queue| (queue.settings.is_empty(), -queue.default_partition.used.memory_mb));
        changed.truncate(MAX_QUEUES);
        changed.order_by_key(|queue| queue.path.split('.').collect::<Vec<_>>());
    }
    let mut rows = Vec::new();
    for queue in &changed {
        for partition in queue.all_partitions() {
            rows.extend(rows_of(queue, partition, queues, share_name, is_brief(queue)));
        }
    }
    if rows.is_empty() {
        return;
    }
    let has_notes = rows.iter().any(|row| !row[4].is_empty());
    let columns = [
        Column::text("QUEUE"),
        Column::word("LIMIT"),
        Column::word("GiB"),
        Column::word("VCORES"),
        Column::text("CHANGED"),
    ];
    let is_beside = has_notes && notes_fit(&rows, screen.width());
    let shown = if is_beside { columns.len() } else { columns.len() - 1 };
    let table = rows.iter().filter(|row| is_beside || !row[1].is_empty());
    let table: Vec<_> = table.map(|row| (Tone::Plain, row[..shown].to_vec())).collect();
    if !table.is_empty() {
        screen.table(&columns[..shown], table);
    }
    if has_notes && !is_beside {
        draw_notes_below(screen, &rows);
    }
    if count > changed.len() {
        screen.paragraph(Tone::Dim, &format!("And {} more queues; --expand lists all.", count - changed.len()));
    }
}

/// Returns whether the last column can wrap without breaking the name of a setting or of a queue.
fn notes_fit(rows: &[[String; 5]], width: usize) -> bool {
    const GAP: usize = 2;
    const WIDEST_TITLE: usize = "VCORES".len();
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).fold(WIDEST_TITLE, usize::max);
    let longest_word = rows.iter().flat_map(|row| row[4].split(' ')).map(|word| word.chars().count()).max();
    // The table narrows its widest column first, and that must not be the one of the queues.
    let notes = longest_word.unwrap_or(0).max(widest(0).min(widest(4)));
    (0..4).map(|column| widest(column) + GAP).sum::<usize>() + notes <= width
}

fn draw_notes_below(screen: &mut Screen, rows: &[[String; 5]]) {
    screen.blank();
    let mut queue = "";
    let mut label = "Changed";
    for [name, .., note] in rows {
        queue = if name.is_empty() { queue } else { name };
        if !note.is_empty() {
            screen.field(std::mem::take(&mut label), Tone::Strong, &format!("{queue}: {note}"));
        }
    }
}

fn rows_of(
    queue: &QueueRow,
    partition: &PartitionRow,
    all: &[QueueRow],
    share_name: &str,
    is_brief: bool,
) -> Vec<[String; 5]> {
    let limits: [(&str, Limit); 5] = [
        (share_name, |limits| Some(limits.share)),
        ("minimum", |limits| Some(limits.guarantee)),
        ("maximum", |limits| Some(limits.maximum)),
        ("AM limit", |limits| limits.am_limit),
        ("user limit", |limits| limits.user_limit),
    ];
    // Only the Fair Scheduler has a minimum that is not the share.
    let has_minimum = share_name != "guarantee";
    let shown = limits
        .into_iter()
        .take(if is_brief { 1 } else { usize::MAX })
        .filter(|(name, _)| *name != "minimum" || has_minimum);
    let changes: Vec<_> = shown.filter_map(|(name, limit)| Some((name, cells(partition, limit)?))).collect();
    let notes = notes(queue, partition, all);
    let mut name = queue.path.clone();
    if let Some(label) = &partition.label {
        name += &format!(" [{label}]");
    }
    let row = |line: usize| {
        let (limit, [memory, vcores]) = changes.get(line).cloned().unwrap_or_default();
        let name = if line == 0 { name.clone() } else { String::new() };
        [name, limit.to_owned(), memory, vcores, notes.get(line).cloned().unwrap_or_default()]
    };
    (0..changes.len().max(notes.len())).map(row).collect()
}

/// Returns the memory and the vcores of a limit, if it changes.
fn cells(partition: &PartitionRow, limit: Limit) -> Option<[String; 2]> {
    let of = |row: &Option<LimitsRow>| row.as_ref().map_or(Some(Resources::NONE), |row| limit(&row.limits));
    let (before, after) = of(&partition.before).zip(of(&partition.after))?;
    let cell = |before: String, after: String| if before == after { after } else { format!("{before} -> {after}") };
    Limits::differ(before, after).then(|| {
        [cell(gib(before[MEMORY]), gib(after[MEMORY])), cell(before[VCORES].to_string(), after[VCORES].to_string())]
    })
}

fn gib(memory_mb: i64) -> String {
    let gib = memory_mb as f64 / 1024.0;
    if gib < 100.0 { decimal((gib * 10.0).round() / 10.0) } else { format!("{gib:.0}") }
}

pub fn describe(edit: &Edit) -> String {
    let value = |value: &Option<String>| match value.as_deref() {
        None => "not set".to_owned(),
        Some(text) if text.is_empty() || text.starts_with(' ') => format!("'{text}'"),
        Some(text) => text.to_owned(),
    };
    format!("{} {} -> {}", edit.setting, value(&edit.before), value(&edit.after))
}

fn notes(queue: &QueueRow, partition: &PartitionRow, all: &[QueueRow]) -> Vec<String> {
    let mut notes = Vec::new();
    if partition.label.is_none() {
        notes.extend(queue.settings.iter().map(describe));
        match (&partition.before, &partition.after) {
            (None, _) => notes.push("added".to_owned()),
            (_, None) => notes.push("removed".to_owned()),
            _ if notes.is_empty() && partition.has_changed => notes.extend(cause_elsewhere(queue, all)),
            _ => {}
        }
    }
    if partition.preempted.memory_mb > 0 {
        let [used, taken] = [&partition.used, &partition.preempted].map(|size| memory(size.memory_mb));
        notes.push(format!("uses {used}; preemption would take {taken}"));
    }
    notes
}

/// Returns the nearest queue whose size was changed, among the ancestors and their children.
fn cause_elsewhere(queue: &QueueRow, all: &[QueueRow]) -> Option<String> {
    let resizes = |edit: &Edit| ["capacity", "Resources", "weight"].iter().any(|name| edit.setting.ends_with(name));
    let is_resized = |other: &&QueueRow| {
        let partition = &other.default_partition;
        other.settings.iter().any(resizes) || partition.before.is_none() || partition.after.is_none()
    };
    let parent_of = |path: &'_ str| path.rsplit_once('.').map(|(parent, _)| parent.len());
    let closeness = |other: &QueueRow| {
        let is_ancestor = queue.path.starts_with(&format!("{}.", other.path));
        let shared = if is_ancestor { other.path.len() } else { parent_of(&other.path)? };
        queue.path.starts_with(&format!("{}.", &other.path[..shared])).then_some((is_ancestor, shared))
    };
    let (_, cause) = all.iter().filter(is_resized).filter_map(|other| Some((closeness(other)?, &other.path))).max()?;
    Some(format!("follows from {cause}"))
}
