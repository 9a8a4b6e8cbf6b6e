//! The screen for a selection of applications: one table with a row for each attempt.

use yarn_output::screen::{Column, Screen, Tone};

use super::application::{Application, AttemptRow};
use super::cells::{MAX_ROWS, duration, host, or_empty};

/// From this width, the table also shows the name or the queue, and the start time.
const WIDE_SCREEN: usize = 120;

pub fn draw(screen: &mut Screen, applications: &[Application]) {
    let latest = &applications[applications.len().saturating_sub(MAX_ROWS)..];
    let names_differ = latest.iter().any(|app| app.name != latest[0].name);
    let is_wide = screen.width() >= WIDE_SCREEN;

    let mut columns = vec![Column::word("APPLICATION")];
    if is_wide {
        columns.push(Column::text(if names_differ { "NAME" } else { "QUEUE" }));
        columns.push(Column::word("STARTED"));
    }
    columns.extend([Column::number("#"), Column::word("NODE"), Column::number("RAN"), Column::word("RESULT")]);

    let mut rows = Vec::new();
    for app in latest {
        let mut entries: Vec<Entry> = app.attempts.iter().map(|attempt| Entry::of_attempt(app, attempt)).collect();
        if entries.is_empty() {
            entries.push(Entry::without_attempt(app));
        }
        let name_or_queue = if names_differ { &app.name } else { &app.queue };
        for (index, entry) in entries.into_iter().enumerate() {
            let in_first_row = |text: String| if index == 0 { text } else { String::new() };
            let mut cells = vec![in_first_row(app.id.to_string())];
            if is_wide {
                cells.push(in_first_row(name_or_queue.clone()));
                cells.push(or_empty(entry.started));
            }
            cells.extend([or_empty(&entry.number), host(screen, entry.node), duration(entry.seconds), entry.result]);
            rows.push((Tone::Plain, cells));
        }
    }
    screen.table(&columns, rows);
    if applications.len() > MAX_ROWS {
        screen.paragraph(
            Tone::Dim,
            &format!("These are the last {MAX_ROWS} of {}; -o tsv lists all.", applications.len()),
        );
    }
}

/// The values in one row of the table.
struct Entry<'a> {
    started: &'a Option<String>,
    number: Option<u32>,
    node: Option<&'a str>,
    seconds: Option<u64>,
    result: String,
}

impl<'a> Entry<'a> {
    fn of_attempt(app: &Application, attempt: &'a AttemptRow) -> Self {
        Self {
            started: &attempt.started,
            number: Some(attempt.number),
            node: attempt.node.as_deref(),
            seconds: attempt.run_seconds,
            result: app.result_of(attempt),
        }
    }

    fn without_attempt(app: &'a Application) -> Self {
        let result = app.cause.id.to_owned();
        Self { started: &app.started, number: None, node: None, seconds: app.duration_seconds, result }
    }
}
