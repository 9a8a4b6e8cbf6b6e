//! The table and TSV views of the report.

use yarn_logs::daemon_logs::ZoneBasis;
use yarn_model::Severity;
use yarn_output::report::Report;
use yarn_output::screen::{Column, Screen, Tone};
use yarn_rmlog::{Interval, SkipReason};

use super::finding::FindingRow;
use super::format::{counted, duration, join_with_and, percent, prefixed, with_commas};
use super::model::{BusiestRow, SchedlogReport, Subject};
use crate::report_parts::{header, json_word};

const MAX_BUSIEST: usize = 5;
const MAX_SKIPS: usize = 8;
const MAX_CHANGES: usize = 12;

impl Report for SchedlogReport {
    fn draw(&self, screen: &mut Screen) {
        let is_empty = self.display.span.is_none() || (self.display.selection.is_filtered() && self.totals.events == 0);
        let headline = if is_empty { self.empty_headline() } else { self.headline() };
        screen.paragraph(Tone::Strong, &headline);
        screen.blank();
        if !is_empty && !self.display.is_check {
            match &self.timeline {
                Some(timeline) => timeline.draw(screen),
                None => self.draw_summary(screen),
            }
        }
        screen.blank();
        for finding in &self.findings {
            finding.draw(screen);
        }
        self.draw_log_info(screen);
        for note in &self.notes {
            screen.field("Note", Tone::Dim, &note.text);
        }
        for assumption in &self.envelope.assumptions {
            assumption.draw(screen);
        }
        let first_app = self.findings.iter().find_map(|finding| finding.applications.first());
        if let (Some(app), None) = (first_app, &self.timeline) {
            screen.field("Next", Tone::Strong, &format!("For the timeline of one application, add --app {app}"));
        }
    }

    /// Returns the rows for `--check`. Without it, events are printed as they are read.
    fn tsv(&self) -> Vec<Vec<String>> {
        let mut rows = vec![header(FindingRow::TSV)];
        rows.extend(self.findings.iter().map(FindingRow::tsv));
        rows
    }
}

impl SchedlogReport {
    fn empty_headline(&self) -> String {
        let selection = &self.display.selection;
        if self.display.span.is_some() {
            let node = prefixed(" for ", selection.node.as_ref());
            let queue = prefixed(" in the queue ", selection.queue.as_ref());
            return format!("The log has no events{node}{queue}.");
        }
        let since = prefixed(" from ", selection.since.map(|end| self.display.times.bound(end)));
        let until = prefixed(" up to ", selection.until.map(|end| self.display.times.bound(end)));
        let start = prefixed("; it begins at ", self.display.log_start.map(|time| self.display.times.long(time)));
        format!("The log has no entry{since}{until}{start}.")
    }

    fn headline(&self) -> String {
        let mut counts = Vec::new();
        for (severity, noun) in [(Severity::Error, "error"), (Severity::Warning, "warning")] {
            let count = self.findings.iter().filter(|finding| finding.severity == severity).count();
            if count > 0 {
                counts.push(counted(count as u64, noun));
            }
        }
        let findings = if counts.is_empty() { "No findings".to_owned() } else { join_with_and(&counts) };
        match &self.timeline {
            Some(timeline) if self.display.is_check => format!("{findings}. {}", timeline.headline),
            Some(timeline) => timeline.headline.clone(),
            None => format!(
                "{findings}. In {} the scheduler allocated {}{}.",
                duration(self.display.span.map_or(0, Interval::milliseconds)),
                counted(self.totals.allocated, "container"),
                prefixed(" in ", self.display.selection.queue.as_ref()),
            ),
        }
    }

    fn draw_summary(&self, screen: &mut Screen) {
        self.draw_activity(screen);
        self.draw_totals(screen);
        draw_busiest(screen, "BUSIEST QUEUE", &self.queues);
        draw_busiest(screen, "BUSIEST APPLICATION", &self.applications);
        draw_busiest(screen, "BUSIEST NODE", &self.nodes);
        self.draw_skips(screen);
        self.draw_changes(screen);
    }

    fn draw_activity(&self, screen: &mut Screen) {
        let Some(activity) = &self.activity else { return };
        screen.field("Log entries", Tone::Dim, &sparkline(&activity.entries));
        screen.field("Allocations", Tone::Dim, &sparkline(&activity.allocated));
        let legend = format!(
            "Each bar is {}. Peak entries: {}. Peak allocations: {}.",
            duration(activity.step_ms),
            with_commas(peak(&activity.entries)),
            with_commas(peak(&activity.allocated)),
        );
        screen.field("", Tone::Dim, &legend);
    }

    fn draw_totals(&self, screen: &mut Screen) {
        let totals = &self.totals;
        let mut field = |label: &str, text: &str| screen.field(label, Tone::Dim, text);
        field("Applications", &count_list(&[(totals.submitted, "submitted"), (totals.finished, "finished")]));
        let containers =
            [(totals.allocated, "allocated"), (totals.released, "released"), (totals.preempted, "of them preempted")];
        field("Containers", &count_list(&containers));
        let reservations = [
            (totals.reserved, "made"),
            (totals.reservation_retries, "retries"),
            (totals.still_reserved, "open at the end of the log"),
        ];
        field("Reservations", &count_list(&reservations));

        let accepted = totals.proposals_accepted;
        let failed = totals.proposals_failed;
        if accepted + failed > 0 {
            let mut text = format!("{} accepted, {} failed", with_commas(accepted), with_commas(failed));
            if failed > 0 {
                text += &format!(" ({})", percent(failed, accepted + failed));
            }
            field("Proposals", &text);
        } else if self.display.expects_proposals && totals.allocated > 0 && !self.display.selection.is_filtered() {
            field("Proposals", "none logged");
        }
        if totals.node_changes > 0 {
            let mut text = format!("{} joined", with_commas(self.display.nodes_joined));
            let other_changes = totals.node_changes - self.display.nodes_joined;
            if other_changes > 0 {
                text += &format!(", {}", counted(other_changes, "other state change"));
            }
            field("Nodes", &text);
        }
        if totals.jvm_pauses > 0 {
            field("JVM pauses", &with_commas(totals.jvm_pauses));
        }
        if let Some(gap) = self.display.longest_silence {
            let start = self.display.times.short(gap.first);
            field("Longest gap", &format!("{} without an entry, from {start}", duration(gap.milliseconds())));
        }
    }

    fn draw_skips(&self, screen: &mut Screen) {
        let mut rows = Vec::new();
        for skip in self.skips.iter().take(MAX_SKIPS) {
            let partition = match &skip.label {
                Some(label) => format!("the partition {label}"),
                None => "the default partition".to_owned(),
            };
            let reason = match skip.skip_reason {
                SkipReason::NoAccess => format!("no access to {partition}"),
                SkipReason::NoDemand => format!("no pending requests in {partition}"),
            };
            rows.push((Tone::Plain, vec![skip.queue.clone(), with_commas(skip.count), reason]));
        }
        let columns = [Column::word("SKIPPED QUEUE"), Column::number("TIMES"), Column::text("REASON")];
        draw_shortened_table(screen, &columns, rows, self.skips.len() as u64, "more");
    }

    fn draw_changes(&self, screen: &mut Screen) {
        let mut rows = Vec::new();
        for change in &self.changes[self.changes.len().saturating_sub(MAX_CHANGES)..] {
            let daemon = change.node.clone().unwrap_or_else(|| "ResourceManager".into());
            rows.push((Tone::Plain, vec![self.display.times.short(change.log_time), daemon, change.state.clone()]));
        }
        let total = self.totals.node_changes + self.totals.rm_changes - self.display.nodes_joined;
        let columns = [Column::word("TIME"), Column::text("DAEMON"), Column::word("NEW STATE")];
        draw_shortened_table(screen, &columns, rows, total, "earlier");
    }

    fn draw_log_info(&self, screen: &mut Screen) {
        let log = &self.log;
        if let Some(span) = self.display.span {
            let basis = match log.zone_from {
                ZoneBasis::Daemon => ", the ResourceManager's time zone",
                ZoneBasis::Log => ", inferred from the log",
                ZoneBasis::Given | ZoneBasis::Host => "",
            };
            let text = format!(
                "{} to {} in {}{basis}.",
                self.display.times.long(span.first),
                self.display.times.short(span.last),
                log.zone
            );
            screen.field("Interval", Tone::Dim, &text);
        }
        let mut text = match &log.files[..] {
            [only] => only.clone(),
            all => counted(all.len() as u64, "file"),
        };
        text += &prefixed(" of ", log.source.as_ref());
        text += &format!(": {}", counted(self.totals.lines, "line"));
        if self.totals.debug_entries > 0 {
            text += " with DEBUG";
        }
        text += &prefixed(", Hadoop ", log.release.as_ref());
        if let Some(scheduler) = log.scheduler {
            text += &format!(", {} scheduler", json_word(scheduler));
        }
        screen.field("Log", Tone::Dim, &format!("{text}."));
    }
}

/// Returns a list such as "3 made, 9 retries". Counts of zero are left out, except for the first.
fn count_list(counts: &[(u64, &str)]) -> String {
    let mut parts = Vec::new();
    for &(count, label) in counts {
        if count > 0 || parts.is_empty() {
            parts.push(format!("{} {label}", with_commas(count)));
        }
    }
    parts.join(", ")
}

/// Draws the first rows, without the columns in which all of them have zero.
fn draw_busiest(screen: &mut Screen, title: &str, rows: &[BusiestRow]) {
    const TITLES: [&str; 3] = ["ALLOCATED", "RESERVED", "PREEMPTED"];
    let counts = |row: &BusiestRow| [row.allocated, row.reserved, row.preempted];
    let rows = &rows[..rows.len().min(MAX_BUSIEST)];
    let shown: Vec<_> = (0..TITLES.len()).filter(|&column| rows.iter().any(|row| counts(row)[column] > 0)).collect();
    if shown.is_empty() {
        return;
    }
    let has_user = rows.iter().any(|row| row.user.is_some());
    let mut columns = vec![Column::word(title)];
    columns.extend(shown.iter().map(|&column| Column::number(TITLES[column])));
    if has_user {
        columns.push(Column::text("USER"));
    }
    let mut table = Vec::new();
    for row in rows {
        let (Subject::Id(name) | Subject::Name(name)) = &row.subject;
        let mut cells = vec![name.clone()];
        cells.extend(shown.iter().map(|&column| with_commas(counts(row)[column])));
        if has_user {
            cells.push(row.user.clone().unwrap_or_default());
        }
        table.push((Tone::Plain, cells));
    }
    screen.blank();
    screen.table(&columns, table);
}

/// Draws the rows, and says how many of `total` are left out. `adjective` describes those, as in "And 3 earlier".
fn draw_shortened_table(
    screen: &mut Screen,
    columns: &[Column],
    rows: Vec<(Tone, Vec<String>)>,
    total: u64,
    adjective: &str,
) {
    let left_out = total - rows.len() as u64;
    if !rows.is_empty() {
        screen.blank();
        screen.table(columns, rows);
    }
    if left_out > 0 {
        screen.paragraph(Tone::Dim, &format!("And {} {adjective}; -o tsv lists all.", with_commas(left_out)));
    }
}

fn peak(counts: &[u64]) -> u64 {
    counts.iter().copied().max().unwrap_or(0)
}

/// Returns one bar for each count. A count of zero is a dot.
fn sparkline(counts: &[u64]) -> String {
    const BARS: [char; 9] = ['·', '▁', '▂', '▃', '▄', '▅', '▆', '▇', '█'];
    let peak = peak(counts).max(1);
    counts.iter().map(|&count| BARS[(count * 8).div_ceil(peak) as usize]).collect()
}
