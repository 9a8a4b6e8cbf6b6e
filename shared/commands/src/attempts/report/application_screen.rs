//! The screen for one application: its attempts, their timeline and their containers.

use yarn_failure::is_setup_file;
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::counted;

use super::application::{Application, AttemptRow, AttemptTimes, ContainerRow};
use super::cells::{duration, host, or_empty};
use crate::report_parts::past::draw_gaps;

const TIMELINE_WIDTH: u64 = 16;

pub fn draw(screen: &mut Screen, app: &Application) {
    let attempts_are_unknown = app.attempts.is_empty() && app.may_have_unlisted_attempts;
    screen.blank();
    screen.paragraph(Tone::Strong, &title(app, attempts_are_unknown));
    if !app.attempts.is_empty() {
        draw_attempts(screen, app);
        screen.blank();
        for attempt in &app.attempts {
            draw_logs(screen, attempt);
        }
    } else if app.has_failure() && !attempts_are_unknown {
        screen.paragraph(Tone::Plain, &format!("It never started: {}.", app.cause.id));
    }
    draw_gaps(screen, &app.gaps);
}

fn title(app: &Application, attempts_are_unknown: bool) -> String {
    let mut title = app.id.to_string();
    if !app.name.is_empty() {
        title += &format!(" ({}, {}, {})", app.name, app.user, app.queue);
    }
    let attempts =
        if attempts_are_unknown { "attempts unknown".to_owned() } else { counted(app.attempts.len(), "attempt") };
    title += &format!(": {}, {attempts}", app.outcome);
    if app.has_ended {
        if let Some(max_attempts) = app.max_attempts {
            title += &format!(" of {max_attempts} allowed");
        }
    } else if let Some(attempts_left) = app.attempts_left {
        title += &format!(", with at most {attempts_left} more");
    }
    title
}

fn draw_attempts(screen: &mut Screen, app: &Application) {
    let columns = [
        Column::number("#"),
        Column::word("NODE"),
        Column::number("WAIT"),
        Column::number("RAN"),
        Column::number("EXIT"),
        Column::word("RESULT"),
        Column::word("TIMELINE"),
    ];
    let timeline = Timeline::new(&app.attempts);
    let mut rows = Vec::new();
    for attempt in &app.attempts {
        let cells = vec![
            attempt.number.to_string(),
            host(screen, attempt.node.as_deref()),
            duration(attempt.wait_seconds),
            duration(attempt.run_seconds),
            or_empty(&attempt.exit_code),
            app.result_of(attempt),
            attempt.times.map(|times| timeline.bar(times, attempt.has_failed())).unwrap_or_default(),
        ];
        rows.push((Tone::Plain, cells));
    }
    screen.table(&columns, rows);
}

/// The period from the start of the first attempt to the end of the last, in milliseconds.
struct Timeline {
    start: u64,
    end: u64,
}

impl Timeline {
    fn new(attempts: &[AttemptRow]) -> Self {
        let times = || attempts.iter().filter_map(|attempt| attempt.times);
        let start = times().map(|times| times.start).min().unwrap_or(0);
        let end = times().map(|times| times.end).max().unwrap_or(0);
        Self { start, end }
    }

    fn column(&self, time: u64) -> usize {
        let length = (self.end - self.start).max(1);
        ((time - self.start) * (TIMELINE_WIDTH - 1) / length) as usize
    }

    /// Returns dots for the wait, `=` for the run, and a final `x` for a failure.
    fn bar(&self, times: AttemptTimes, has_failed: bool) -> String {
        let start = self.column(times.start);
        let am_launch = self.column(times.am_launch);
        let end = self.column(times.end);
        let last = if has_failed { "x" } else { "=" };
        " ".repeat(start) + &".".repeat(am_launch - start) + &"=".repeat(end - am_launch) + last
    }
}

fn draw_logs(screen: &mut Screen, attempt: &AttemptRow) {
    let number = attempt.number;
    if let Some(containers) = &attempt.containers {
        screen.blank();
        screen.paragraph(Tone::Strong, &format!("Attempt {number}: {} found", counted(containers.len(), "container")));
        for container in containers {
            draw_container(screen, container);
        }
    } else if let Some(url) = &attempt.logs {
        screen.labelled(&format!("Logs {number}"), Tone::Dim, url);
    }
    if let Some(host) = &attempt.failed_on
        && attempt.failed_on != attempt.node
    {
        screen.paragraph(Tone::Plain, &format!("In attempt {number}, a worker container failed on {host}."));
    }
}

fn draw_container(screen: &mut Screen, container: &ContainerRow) {
    let mut title = container.id.to_string();
    if let Some(node) = &container.node {
        title += &format!(" on {node}");
    }
    if let Some(code) = container.exit_code {
        title += &format!(", exit code {code}");
    }
    screen.paragraph(Tone::Plain, &title);

    let logs = container.files.iter().filter(|file| !is_setup_file(&file.name));
    let logs: Vec<String> = logs.map(|file| format!("{} ({} B)", file.name, file.bytes)).collect();
    let description = match &container.gap {
        Some(gap) => gap.clone(),
        None if logs.is_empty() => "It wrote no log.".to_owned(),
        None => logs.join(", "),
    };
    screen.labelled(" ", Tone::Plain, &description);
    if let Some(url) = &container.logs {
        screen.labelled(" ", Tone::Plain, url);
    }
}
