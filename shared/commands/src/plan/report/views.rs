//! The table and TSV views of the report.

use yarn_output::report::Report;
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{counted, either, memory};
use yarn_scheduler::plan::{ChangeKind, LossReason, Submitted};

use super::finding::FindingRow;
use super::model::PlanReport;
use super::queue_table::{self, describe};
use super::rows::{AccessRow, AppRow, Edit, PlacementRow};
use crate::report_parts::header;

const MAX_ROWS: usize = 20;
/// The assumption that names the running file, which only repeats what an unchanged file says.
const RUNNING_FILE: &str = "scheduler-file";

impl Report for PlanReport {
    fn draw(&self, screen: &mut Screen) {
        let (tone, headline) = self.headline();
        screen.paragraph(tone, &headline);
        let is_plain = self.envelope.assumptions.iter().all(|assumption| assumption.id == RUNNING_FILE);
        if self.is_unchanged() && self.findings.is_empty() && is_plain {
            return;
        }
        screen.blank();
        for finding in &self.findings {
            finding.draw_for_plan(screen, self.file.as_deref());
        }
        screen.blank();
        queue_table::draw(screen, &self.queues, self.share_name, self.expand);
        screen.blank();
        self.draw_applications(screen);
        screen.blank();
        self.draw_list(screen, "Access", self.access.iter().map(access_sentence).collect());
        self.draw_list(screen, "Placement", self.placements.iter().map(placement_sentence).collect());
        let label = if self.queues.iter().any(|queue| queue.changed) { "Also edited" } else { "Edited" };
        self.draw_list(screen, label, self.other_edits().map(describe).collect());
        screen.blank();
        if let Some(cluster) = &self.envelope.cluster {
            cluster.draw(screen);
        }
        for assumption in &self.envelope.assumptions {
            assumption.draw(screen);
        }
        if let Some(next) = &self.next {
            screen.blank();
            screen.field("Next", Tone::Strong, &next.text);
            screen.command(&next.command);
        }
    }

    /// Returns a row for each finding.
    fn tsv(&self) -> Vec<Vec<String>> {
        [header(FindingRow::TSV)].into_iter().chain(self.findings.iter().map(FindingRow::plan_tsv)).collect()
    }
}

impl PlanReport {
    fn shown_rows(&self) -> usize {
        if self.expand { usize::MAX } else { MAX_ROWS }
    }

    fn draw_rest(&self, screen: &mut Screen, count: usize) {
        if count > self.shown_rows() {
            screen.paragraph(Tone::Dim, &format!("And {} more; --expand lists all.", count - MAX_ROWS));
        }
    }

    fn draw_list(&self, screen: &mut Screen, label: &str, lines: Vec<String>) {
        for (number, line) in lines.iter().take(self.shown_rows()).enumerate() {
            screen.field(if number == 0 { label } else { "" }, Tone::Strong, line);
        }
        self.draw_rest(screen, lines.len());
    }

    fn draw_applications(&self, screen: &mut Screen) {
        if self.applications.is_empty() {
            return;
        }
        let row = |app: &AppRow| {
            let tone = if app.last_attempt { Tone::Bad } else { Tone::Plain };
            (tone, vec![app.id.clone(), app.user.clone(), app.queue.clone(), app_change(app)])
        };
        let columns = [Column::word("APPLICATION"), Column::text("USER"), Column::text("QUEUE"), Column::text("WOULD")];
        screen.table(&columns, self.applications.iter().take(self.shown_rows()).map(row).collect());
        self.draw_rest(screen, self.applications.len());
    }

    /// Returns the edits that the table of queues does not show.
    fn other_edits(&self) -> impl Iterator<Item = &Edit> {
        let settings = self
            .queues
            .iter()
            .flat_map(|queue| queue.settings.iter().map(|edit| format!("{}.{}", queue.path, edit.setting)));
        let shown: std::collections::BTreeSet<_> = settings.collect();
        self.edits.iter().flatten().filter(move |edit| !shown.contains(&edit.setting))
    }
}

fn app_change(app: &AppRow) -> String {
    let containers = format!("{} ({})", counted(app.containers, "container"), memory(app.size.memory_mb));
    let workers = format!("{} ({})", counted(app.containers.saturating_sub(1), "worker"), memory(app.size.memory_mb));
    let replaced = match app.replaced {
        Some(replaced) if replaced == app.containers => ", and get all again".to_owned(),
        Some(0) => ", and get none again".to_owned(),
        Some(replaced) => format!(", and get {replaced} of {} again", app.containers),
        None => String::new(),
    };
    match app.change {
        ChangeKind::Starts => "start".to_owned(),
        ChangeKind::Grows => format!("get {containers}"),
        ChangeKind::Preempted => format!("lose {containers} to preemption"),
        ChangeKind::LosesContainers => format!("lose {containers}{replaced}"),
        ChangeKind::LosesAm if app.containers == 1 && app.last_attempt => "lose its last AM".to_owned(),
        ChangeKind::LosesAm if app.containers == 1 && app.replaced == Some(1) => {
            "lose its AM, and start again".to_owned()
        }
        ChangeKind::LosesAm if app.containers == 1 => "lose its AM, and wait".to_owned(),
        ChangeKind::LosesAm if app.last_attempt => format!("lose its last AM and {workers}"),
        ChangeKind::LosesAm => format!("lose its AM and {workers}{replaced}"),
    }
}

fn members(users: &[String], groups: &[String]) -> String {
    let names: Vec<_> = users.iter().cloned().chain(groups.iter().map(|group| format!("the group {group}"))).collect();
    either(&names).replace(" or ", " and ")
}

fn access_sentence(row: &AccessRow) -> String {
    let queue = &row.queue;
    let is_closed = row.allowed_users.is_empty() && row.allowed_groups.is_empty();
    match row.reason {
        LossReason::Removed => format!("Nobody could submit to {queue}, which would no longer be a leaf queue."),
        LossReason::Stopped => format!("Nobody could submit to {queue}, which would be stopped."),
        LossReason::Acl if is_closed => format!("Nobody could submit to {queue}, because its ACLs would name nobody."),
        LossReason::Acl if row.everyone => {
            format!(
                "Only {} could submit to {queue}, which is open to everyone now.",
                members(&row.allowed_users, &row.allowed_groups)
            )
        }
        LossReason::Acl => format!("The ACLs of {queue} would no longer name {}.", members(&row.users, &row.groups)),
    }
}

fn placement_sentence(row: &PlacementRow) -> String {
    let jobs = counted(row.applications.len(), "recent job");
    let result = row.to.as_ref().map_or("be rejected".to_owned(), |queue| format!("go to {queue}"));
    let condition = match row.submitted {
        Submitted::AnyWay => "",
        Submitted::WithoutQueue => ", if submitted without a queue",
        Submitted::WithQueue => ", if submitted with that queue's name",
    };
    format!("{jobs} of {} in {} would {result}{condition}.", row.user, row.from)
}
