//! The table and TSV views of the report.

use std::cmp::Reverse;

use yarn_model::Order;
use yarn_output::report::Report;
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::counted;
use yarn_scheduler::LimitId;

use super::application::AppRow;
use super::blocker::BlockerRow;
use super::model::{Selected, WhyReport};
use crate::report_parts::columns::{age_cell, header, optional_cell};
use crate::report_parts::{FixRow, LimitRow, catalogue};

const MAX_APPS_PER_GROUP: usize = 10;
const MAX_DIAGNOSTICS_WORDS: usize = 60;

impl Report for WhyReport {
    fn draw(&self, screen: &mut Screen) {
        match &self.selection {
            Some(selection) if self.applications.is_empty() => draw_none_waiting(screen, selection),
            Some(selection) if self.applications.len() > 1 => {
                draw_groups(screen, &self.applications, &selection.description);
            }
            _ => {
                for app in &self.applications {
                    draw_app(screen, app);
                }
            }
        }
        screen.blank();
        self.envelope.cluster.draw(screen);
        for assumption in &self.envelope.assumptions {
            assumption.draw(screen);
        }
    }

    /// Returns a row for each application, with its first blocker.
    fn tsv(&self) -> Vec<Vec<String>> {
        let mut rows = vec![header(
            "id state user queue age_seconds started requested blocker certainty blocker_queue name stalled quiet_seconds",
        )];
        for app in &self.applications {
            let blocker = app.blockers.first();
            rows.push(vec![
                app.id.clone(),
                app.state.clone(),
                app.user.clone(),
                app.queue.clone(),
                optional_cell(app.age_seconds),
                optional_cell(app.containers.map(|containers| containers.started)),
                optional_cell(app.containers.map(|containers| containers.requested)),
                optional_cell(blocker.map(|blocker| blocker.row.id)),
                optional_cell(blocker.map(|blocker| blocker.certainty)),
                optional_cell(blocker.and_then(|blocker| blocker.row.queue.as_ref())),
                app.name.clone(),
                optional_cell(app.progress.as_ref().map(|progress| progress.stalled)),
                optional_cell(app.progress.as_ref().and_then(|progress| progress.quiet_seconds)),
            ]);
        }
        rows
    }
}

fn draw_none_waiting(screen: &mut Screen, selection: &Selected) {
    screen.paragraph(Tone::Good, &format!("No application {} is waiting for containers.", selection.description));
    if let Some(latest) = selection.running.last() {
        let running = counted(selection.running.len(), "application");
        screen.blank();
        screen.field("Running", Tone::Dim, &format!("{running}. To see whether one is making progress, give its ID:"));
        screen.command(&format!("yarn-why {latest}"));
    }
}

/// Groups the applications by their first blocker, with the largest group first.
fn group_by_blocker(apps: &[AppRow]) -> Vec<Vec<&AppRow>> {
    let key = |app: &AppRow| {
        app.blockers.first().map(|first| (first.row.id, first.row.title.clone(), first.row.queue.clone()))
    };
    let mut groups: Vec<Vec<&AppRow>> = Vec::new();
    for app in apps {
        match groups.iter_mut().find(|group| key(group[0]) == key(app)) {
            Some(group) => group.push(app),
            None => groups.push(vec![app]),
        }
    }
    groups.order_by_key(|group| Reverse(group.len()));
    groups
}

fn draw_groups(screen: &mut Screen, apps: &[AppRow], selection: &str) {
    let groups = group_by_blocker(apps);
    let headline = format!(
        "{} {selection} are blocked, by {}.",
        counted(apps.len(), "application"),
        counted(groups.len(), "limit")
    );
    screen.paragraph(Tone::Bad, &headline);
    for group in groups {
        draw_group(screen, &group);
    }
    screen.blank();
    let next = "The fixes are for the first application of each group. For the details of one, run yarn-why ID.";
    screen.field("Next", Tone::Dim, next);
}

fn draw_group(screen: &mut Screen, apps: &[&AppRow]) {
    let Some(blocker) = apps[0].blockers.first() else { return };
    let limit = &blocker.row;
    let likely = if blocker.is_certain { "" } else { ", likely" };
    screen.blank();
    screen.paragraph(Tone::Strong, &format!("{} ({}{likely}): {}", limit.title, limit.id, limit.because));

    let columns = [
        Column::word("APPLICATION"),
        Column::text("USER"),
        Column::number("AGE"),
        Column::number("CONTAINERS"),
        Column::text("NAME"),
    ];
    let rows = apps.iter().take(MAX_APPS_PER_GROUP).map(|app| {
        let containers = match app.containers {
            Some(containers) => format!("{} of {}", containers.started, containers.requested),
            None if app.is_am_registered => "?".to_owned(),
            None => "no AM".to_owned(),
        };
        (Tone::Plain, vec![app.id.clone(), app.user.clone(), age_cell(app.age_seconds), containers, app.name.clone()])
    });
    screen.table(&columns, rows.collect());
    if apps.len() > MAX_APPS_PER_GROUP {
        screen.paragraph(Tone::Dim, &format!("And {} more; -o tsv lists all.", apps.len() - MAX_APPS_PER_GROUP));
    }
    draw_fixes(screen, apps[0], blocker);
}

fn draw_app(screen: &mut Screen, app: &AppRow) {
    let tone = match &app.progress {
        _ if !app.blockers.is_empty() => Tone::Bad,
        Some(progress) if progress.stalled => Tone::Doubt,
        _ => Tone::Good,
    };
    screen.blank();
    screen.paragraph(tone, &app.summary);
    screen.blank();
    if let Some(first) = app.blockers.first() {
        draw_blockers(screen, &app.blockers);
        first.draw_usage(screen);
        draw_fixes(screen, app, first);
        screen.blank();
    }
    if let Some(progress) = &app.progress {
        progress.draw(screen);
    }
    if let Some(position) = &app.place_in_line {
        let text = format!("{} of {} waiting for an AM in this queue.", position.place, position.of);
        screen.field("Position", Tone::Dim, &text);
    }
    if !app.diagnostics.is_empty() {
        let without_details = app.diagnostics.split(" Details :").next().unwrap_or_default();
        let words: Vec<_> = without_details.split_whitespace().take(MAX_DIAGNOSTICS_WORDS).collect();
        screen.field("Diagnostics", Tone::Dim, &words.join(" "));
    }
    if let Some(activities) = &app.activities {
        activities.draw(screen);
    }
    for assumption in &app.assumptions {
        assumption.draw(screen);
    }
}

fn draw_blockers(screen: &mut Screen, blockers: &[BlockerRow]) {
    // These two have no numbers, and the summary has said everything about them.
    if let [only] = blockers
        && matches!(only.limit_id, LimitId::AM_NOT_REGISTERED | LimitId::UNEXPLAINED)
    {
        return;
    }
    let mut rows = Vec::new();
    for blocker in blockers {
        let mut row = blocker.row.clone();
        if !blocker.is_certain {
            row.title += " (likely)";
        }
        rows.push(row);
    }
    LimitRow::draw_all(screen, "BLOCKER", rows.iter().enumerate().map(|(index, row)| (index == 0, row)));
    screen.blank();
}

/// Draws the fixes that were found, or else the general advice for the blocker.
fn draw_fixes(screen: &mut Screen, app: &AppRow, blocker: &BlockerRow) {
    if app.deadlock {
        let (user_can, admin_can) = catalogue::advice(LimitId::QUEUE_DEADLOCK);
        let text = format!(
            "AMs use all the resources, and each waits for another container, so waiting will not help. \
             {user_can} For an admin: {admin_can}"
        );
        screen.field("Deadlock", Tone::Bad, &text);
    }
    FixRow::draw_for_app(screen, &app.fixes, &app.id, app.containers.map(|containers| containers.requested));
    let (user_can, admin_can) = catalogue::advice(blocker.limit_id);
    if blocker.limit_id == LimitId::QUEUE_AM_LEAK {
        screen.field("Workaround", Tone::Strong, admin_can);
    } else if app.fixes.is_empty() {
        screen.advice(&user_can.replace(" ID ", &format!(" {} ", app.id)), admin_can);
    }
}
