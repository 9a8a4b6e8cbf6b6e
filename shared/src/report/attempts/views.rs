//! The table and TSV views of `yarn-attempts`.

use std::time::Duration;

use super::{Application, AttemptsReport, Changes, ContainerRow, Row};
use crate::failure::causes::NONE;
use crate::failure::{NodeRecord, is_setup};
use crate::report::Report;
use crate::report::parts::header;
use crate::report::screen::{Column, Screen, Tone};
use crate::report::units::{age, counted};

/// Of a selection or of the nodes, so many are listed. JSON and TSV have them all.
const MOST_ROWS: usize = 30;
const TIMELINE: u64 = 16;

fn cell(value: Option<impl ToString>) -> String {
    value.map(|value| value.to_string()).unwrap_or_default()
}

fn duration(seconds: Option<u64>) -> String {
    seconds.map_or("?".into(), |seconds| age(Duration::from_secs(seconds)))
}

impl Report for AttemptsReport {
    fn draw(&self, screen: &mut Screen) {
        if let Some(selection) = self.selection.as_ref().filter(|_| self.applications.is_empty()) {
            let wider = if selection.user.is_some() { " --all shows every user's." } else { "" };
            screen.paragraph(
                Tone::Strong,
                &format!("The ResourceManager knows no application{}.{wider}", selection.words()),
            );
        } else if !self.applications.is_empty() {
            self.draw_verdict(screen);
        }
        let has_containers = self.applications.iter().flat_map(|app| &app.attempts).any(|row| row.containers.is_some());
        match (&self.nodes, &self.selection) {
            _ if self.applications.is_empty() => {}
            (Some(nodes), _) => draw_nodes(screen, nodes),
            (None, Some(_)) if self.applications.len() > 1 && !has_containers => self.draw_history(screen),
            (None, _) => self.applications.iter().for_each(|app| app.draw(screen)),
        }
        screen.blank();
        self.changes.iter().for_each(|changes| changes.draw(screen));
        let latest =
            self.applications.iter().rev().flat_map(|app| app.attempts.iter().rev()).find(|row| row.cause != NONE.id);
        if let Some(row) = latest.filter(|_| self.nodes.is_none()) {
            screen.field("Next", Tone::Strong, &format!("yarn-exit {}", row.id));
        }
        self.selection.iter().for_each(|selection| selection.draw_limits(screen));
    }

    fn tsv(&self) -> Vec<Vec<String>> {
        if let Some(nodes) = &self.nodes {
            let row = |node: &NodeRecord| {
                vec![
                    node.node.clone(),
                    node.attempts.to_string(),
                    node.failed.to_string(),
                    node.failed_jobs.to_string(),
                    causes(node),
                ]
            };
            return [header("node attempts failed failed_jobs causes")]
                .into_iter()
                .chain(nodes.iter().map(row))
                .collect();
        }
        let attempts = || self.applications.iter().flat_map(|app| app.attempts.iter().map(move |row| (app, row)));
        if attempts().any(|(_, row)| row.containers.is_some()) {
            let rows = attempts().flat_map(|(app, row)| {
                let cells = |one: &ContainerRow| {
                    vec![
                        app.id.clone(),
                        row.number.to_string(),
                        one.id.clone(),
                        cell(one.node.as_ref()),
                        cell(one.exit_code),
                        cell(one.logs.as_ref()),
                    ]
                };
                row.containers.iter().flatten().map(cells)
            });
            return [header("application attempt container node exit_code logs")].into_iter().chain(rows).collect();
        }
        let row = |(app, row): (&Application, &Row)| {
            let [node, started, finished, logs] =
                [&row.node, &row.started, &row.finished, &row.logs].map(|text| cell(text.as_ref()));
            vec![
                app.id.clone(),
                app.name.clone(),
                row.number.to_string(),
                node,
                started,
                finished,
                cell(row.exit_code),
                row.cause.into(),
                logs,
            ]
        };
        [header("application name attempt node started finished exit_code cause logs")]
            .into_iter()
            .chain(attempts().map(row))
            .collect()
    }
}

impl AttemptsReport {
    fn draw_verdict(&self, screen: &mut Screen) {
        let sure = if self.certainty == Some("certain") { "" } else { " likely" };
        let (tone, verdict) = match (&self.node, self.pattern) {
            (Some(node), _) => (Tone::Bad, format!("It is{sure} the node {node} (bad-node): ")),
            (None, Some(_)) => (Tone::Bad, format!("It is{sure} the job (bad-job): ")),
            (None, None) => (if self.has_failure() { Tone::Doubt } else { Tone::Good }, String::new()),
        };
        screen.paragraph(tone, &(verdict + &self.evidence));
        screen.blank();
    }

    fn draw_history(&self, screen: &mut Screen) {
        let latest = &self.applications[self.applications.len().saturating_sub(MOST_ROWS)..];
        let names_differ = latest.iter().any(|app| app.name != latest[0].name);
        let is_wide = screen.width() >= 120;
        let rows = latest.iter().flat_map(|app| {
            let row = move |attempt: Option<&Row>| {
                let is_first = attempt.is_none_or(|row| row.number == app.attempts[0].number);
                let own = |text: &str| if is_first { text.to_owned() } else { String::new() };
                let result = attempt.map_or(app.cause.to_owned(), |row| app.result(row));
                let mut cells = vec![own(&app.id)];
                cells.extend(
                    is_wide
                        .then(|| {
                            [
                                own(if names_differ { &app.name } else { &app.queue }),
                                cell(attempt.map_or(app.started.as_ref(), |row| row.started.as_ref())),
                            ]
                        })
                        .into_iter()
                        .flatten(),
                );
                cells.extend([
                    cell(attempt.map(|row| row.number)),
                    cell(attempt.and_then(|row| row.node.as_ref())),
                    duration(attempt.map_or(app.seconds, |row| row.run_seconds)),
                    result,
                ]);
                (Tone::Plain, cells)
            };
            app.attempts.iter().map(Some).chain(app.attempts.is_empty().then_some(None)).map(row)
        });
        let mut columns = vec![Column::word("APPLICATION")];
        columns.extend(
            is_wide
                .then(|| [Column::text(if names_differ { "NAME" } else { "QUEUE" }), Column::word("STARTED")])
                .into_iter()
                .flatten(),
        );
        columns.extend([Column::number("#"), Column::text("NODE"), Column::number("RAN"), Column::word("RESULT")]);
        screen.table(&columns, rows.collect());
        if latest.len() < self.applications.len() {
            screen.paragraph(
                Tone::Dim,
                &format!("These are the last {MOST_ROWS} of {}; -o tsv lists all.", self.applications.len()),
            );
        }
    }
}

fn causes(node: &NodeRecord) -> String {
    let mut causes: Vec<_> = node.causes.iter().collect();
    causes.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
    causes.iter().map(|(id, count)| format!("{id} ({count})")).collect::<Vec<_>>().join(", ")
}

fn draw_nodes(screen: &mut Screen, nodes: &[NodeRecord]) {
    let row = |node: &NodeRecord| {
        let share = format!("{}%", node.failed * 100 / node.attempts);
        (
            Tone::Plain,
            vec![
                node.node.clone(),
                node.failed.to_string(),
                node.attempts.to_string(),
                share,
                node.failed_jobs.to_string(),
                causes(node),
            ],
        )
    };
    let columns = [
        Column::word("NODE"),
        Column::number("FAILED"),
        Column::number("RAN"),
        Column::number("SHARE"),
        Column::number("JOBS"),
        Column::text("CAUSES"),
    ];
    screen.table(&columns, nodes.iter().take(MOST_ROWS).map(row).collect());
    screen.blank();
    let cut = if nodes.len() > MOST_ROWS {
        format!(" These are the worst {MOST_ROWS} of {}.", nodes.len())
    } else {
        String::new()
    };
    let counted = "Application masters only: the ResourceManager keeps no record of workers. Kills, preemptions and failures that a master reported itself do not count against its node.";
    screen.field("Counted", Tone::Dim, &format!("{counted}{cut}"));
}

impl Application {
    fn result(&self, row: &Row) -> String {
        match row.cause {
            cause if cause == NONE.id => self.outcome.to_lowercase(),
            cause => cause.to_owned(),
        }
    }

    fn draw(&self, screen: &mut Screen) {
        screen.blank();
        let left = match (self.has_ended, self.attempts_left, self.max_attempts) {
            (true, _, Some(most)) => format!(" of {most} allowed"),
            (false, Some(left), _) => format!(", with at most {left} more"),
            _ => String::new(),
        };
        let whose = if self.name.is_empty() {
            String::new()
        } else {
            format!(" ({}, {}, {})", self.name, self.user, self.queue)
        };
        screen.paragraph(
            Tone::Strong,
            &format!("{}{whose}: {}, {}{left}", self.id, self.outcome, counted(self.attempts.len(), "attempt")),
        );
        if self.attempts.is_empty() {
            return screen.paragraph(
                Tone::Plain,
                &if self.cause == NONE.id { String::new() } else { format!("It never started: {}.", self.cause) },
            );
        }
        let spans = || self.attempts.iter().filter_map(|row| row.span);
        let whole = spans().map(|span| span[0]).min().zip(spans().map(|span| span[2]).max());
        let row = |row: &Row| {
            let node = row.node.clone().unwrap_or("-".into());
            let bar = whole.zip(row.span).map(|(whole, span)| bar(whole, span, row.cause != NONE.id));
            (
                Tone::Plain,
                vec![
                    row.number.to_string(),
                    node,
                    duration(row.wait_seconds),
                    duration(row.run_seconds),
                    cell(row.exit_code),
                    self.result(row),
                    cell(bar),
                ],
            )
        };
        let columns = [
            Column::number("#"),
            Column::text("NODE"),
            Column::number("WAIT"),
            Column::number("RAN"),
            Column::number("EXIT"),
            Column::word("RESULT"),
            Column::word("TIMELINE"),
        ];
        screen.table(&columns, self.attempts.iter().map(row).collect());
        screen.blank();
        for row in &self.attempts {
            match &row.containers {
                Some(containers) => draw_containers(screen, row.number, containers),
                None => {
                    row.logs.iter().for_each(|url| screen.labelled(&format!("Logs {}", row.number), Tone::Dim, url))
                }
            }
            if let Some(host) = row.failed_on.as_ref().filter(|host| Some(*host) != row.node.as_ref()) {
                screen.paragraph(
                    Tone::Plain,
                    &format!("In attempt {} it was a worker on {host} that failed.", row.number),
                );
            }
        }
        for (number, gap) in self.gaps.iter().enumerate() {
            screen.field(if number == 0 { "Not read" } else { "" }, Tone::Doubt, gap);
        }
    }
}

/// Dots while it waited, a bar while it ran, and an x where it failed.
fn bar((first, last): (u64, u64), [start, launch, end]: [u64; 3], has_failed: bool) -> String {
    let column = |time: u64| ((time - first) * (TIMELINE - 1) / (last - first).max(1)) as usize;
    let (start, launch, end) = (column(start), column(launch), column(end));
    [" ".repeat(start), ".".repeat(launch - start), "=".repeat(end - launch), if has_failed { "x" } else { "=" }.into()]
        .concat()
}

fn draw_containers(screen: &mut Screen, attempt: u32, containers: &[ContainerRow]) {
    screen.blank();
    screen.paragraph(Tone::Strong, &format!("Attempt {attempt}: {} found", counted(containers.len(), "container")));
    for container in containers {
        let (node, exit) = (
            container.node.as_ref().map(|node| format!(" on {node}")),
            container.exit_code.map(|code| format!(", exit code {code}")),
        );
        screen.paragraph(Tone::Plain, &format!("{}{}{}", container.id, cell(node), cell(exit)));
        let files: Vec<_> = container
            .files
            .iter()
            .filter(|file| !is_setup(&file.name))
            .map(|file| format!("{} ({} B)", file.name, file.bytes))
            .collect();
        let listed = container
            .gap
            .clone()
            .unwrap_or_else(|| if files.is_empty() { "It wrote no log.".into() } else { files.join(", ") });
        [&listed].into_iter().chain(&container.logs).for_each(|text| screen.labelled(" ", Tone::Plain, text));
    }
}

impl Changes {
    fn draw(&self, screen: &mut Screen) {
        let changed: Vec<_> =
            self.changed.iter().map(|change| format!("{} {} to {}", change.what, change.from, change.to)).collect();
        let changed = if changed.is_empty() { "nothing that YARN shows".to_owned() } else { changed.join("; ") };
        let same = if self.unchanged.is_empty() {
            String::new()
        } else {
            format!(" About the same: {}.", self.unchanged.join(", "))
        };
        screen.field(
            "Changed",
            Tone::Strong,
            &format!(
                "From the last success, {}, to the first failure, {}: {changed}.{same}",
                self.last_success, self.first_failure
            ),
        );
    }
}
