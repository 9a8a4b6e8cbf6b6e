//! The screen for a selection of failed applications: one line for each job.

use yarn_failure::causes::UNKNOWN;
use yarn_failure::{Cause, Outcome};
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::counted;

use super::explanation::Explanation;
use super::groups::{Group, Groups};
use super::jobs::FailedJob;
use crate::report_parts::past::SelectionInfo;

/// The screen lists this many lines. JSON and TSV have all of them.
const MAX_ROWS: usize = 60;
/// A list of causes, users or nodes shows this many names.
const MAX_NAMES: usize = 6;
/// On a narrower screen, the user and the application's ID leave too little room for the key line.
const MIN_WIDTH_FOR_IDS: usize = 140;

pub struct Overview<'a> {
    pub results: &'a [Explanation],
    pub jobs: &'a [FailedJob],
    pub groups: &'a Groups,
    pub selection: &'a SelectionInfo,
}

impl Overview<'_> {
    pub fn draw(&self, screen: &mut Screen) {
        let filters = self.selection.describe_filters();
        let failures: Vec<&Explanation> = self.results.iter().filter(|result| result.is_failure()).collect();
        if failures.is_empty() {
            let hint = self.selection.hint_at_other_users();
            if self.selection.gaps.is_empty() && self.results.is_empty() {
                screen.paragraph(Tone::Good, &format!("No application{filters} has failed.{hint}"));
            } else {
                screen.paragraph(
                    Tone::Doubt,
                    &format!("No application{filters} has failed, as far as could be read.{hint}"),
                );
            }
            return;
        }
        let applications = counted(failures.len(), "application");
        let verbs = if failures.len() == 1 { "failed or was killed" } else { "failed or were killed" };
        screen.paragraph(Tone::Bad, &format!("{applications}{filters} {verbs}."));
        screen.blank();
        let notes =
            if self.selection.name.is_some() { self.draw_runs(screen, &failures) } else { self.draw_jobs(screen) };
        screen.blank();
        screen.field("By cause", Tone::Strong, &list_names(&self.groups.cause));
        screen.field("By user", Tone::Strong, &list_names(&self.groups.user));
        screen.field("By node", Tone::Strong, &list_names(&self.groups.node));
        screen.field("Next", Tone::Strong, &notes.join(" "));
        let with_gaps = self.results.iter().filter(|result| !result.gaps.is_empty()).count();
        if with_gaps > 0 {
            let applications = counted(with_gaps, "application");
            let text = format!("Some logs or details of {applications} could not be read. 'yarn-exit ID' says why.");
            screen.field("Not read", Tone::Doubt, &text);
        }
    }

    /// Draws one line for each job, and returns the sentences that explain the table.
    fn draw_jobs(&self, screen: &mut Screen) -> Vec<String> {
        let shows_ids = screen.width() >= MIN_WIDTH_FOR_IDS;
        let mut columns = vec![Column::clipped("JOB")];
        if shows_ids {
            columns.extend([Column::word("USER"), Column::word("LATEST APPLICATION")]);
        }
        columns.extend([
            Column::number("RUNS"),
            Column::word("CAUSE"),
            Column::word("LATER"),
            Column::clipped("KEY LINE"),
        ]);
        let jobs = last_rows(self.jobs);
        let mut rows = Vec::new();
        for job in jobs {
            let mut cells = vec![job.name.clone()];
            if shows_ids {
                cells.extend([job.user.clone(), job.applications.last().map(ToString::to_string).unwrap_or_default()]);
            }
            cells.extend([
                job.applications.len().to_string(),
                marked(job.cause, job.is_certain),
                later_word(job).to_owned(),
            ]);
            cells.push(job.key_line.clone().unwrap_or_default());
            rows.push((Tone::Plain, cells));
        }
        screen.table(&columns, rows);

        let mut notes = common_notes(self.jobs.len(), "-o json", jobs.iter().map(|job| (job.cause, job.is_certain)));
        if !shows_ids {
            notes.insert(0, "'yarn-exit --name JOB' lists the runs of a job.".to_owned());
        }
        for (word, meaning) in LATER_WORDS {
            if jobs.iter().any(|job| later_word(job) == word) {
                notes.push(format!("LATER is '{word}' if {meaning}."));
            }
        }
        notes
    }

    /// Draws one line for each application, and returns the sentences that explain the table.
    fn draw_runs(&self, screen: &mut Screen, failures: &[&Explanation]) -> Vec<String> {
        let shown = last_rows(failures);
        let rows = shown.iter().map(|result| {
            let key_line = result.key_line.clone().unwrap_or_default();
            let name = result.fields.name.clone().unwrap_or_default();
            (Tone::Plain, vec![result.source.clone(), name, marked(result.cause, result.is_certain), key_line])
        });
        let columns =
            [Column::word("APPLICATION"), Column::clipped("NAME"), Column::word("CAUSE"), Column::clipped("KEY LINE")];
        screen.table(&columns, rows.collect());
        if let Some(latest) = self.jobs.last() {
            screen.blank();
            draw_later_run(screen, latest);
        }
        common_notes(failures.len(), "-o tsv", shown.iter().map(|result| (result.cause, result.is_certain)))
    }
}

const LATER_WORDS: [(&str, &str); 3] = [
    ("ok", "a later run succeeded"),
    ("ok*", "a later run succeeded whose name differs in its digits"),
    ("ended", "a later Spark run ended, but only its driver knows how"),
];

fn later_word(job: &FailedJob) -> &'static str {
    match &job.later_run {
        None => "-",
        Some(run) if run.outcome != Outcome::Succeeded => "ended",
        Some(run) if run.name == job.name => "ok",
        Some(_) => "ok*",
    }
}

pub fn draw_later_run(screen: &mut Screen, job: &FailedJob) {
    let Some(run) = &job.later_run else { return };
    let outcome = if run.outcome == Outcome::Succeeded { "succeeded" } else { "ended, but only its driver knows how" };
    screen.field("Later run", Tone::Strong, &format!("{} ({}) {outcome}.", run.id, run.name));
}

fn last_rows<T>(all: &[T]) -> &[T] {
    &all[all.len().saturating_sub(MAX_ROWS)..]
}

fn marked(cause: &Cause, is_certain: bool) -> String {
    if is_certain || *cause == UNKNOWN { cause.id.to_owned() } else { format!("{}?", cause.id) }
}

fn common_notes(total: usize, flag: &str, mut causes: impl Iterator<Item = (&'static Cause, bool)>) -> Vec<String> {
    let mut notes = vec!["'yarn-exit ID' shows the evidence and the advice.".to_owned()];
    if total > MAX_ROWS {
        notes.push(format!("These are the last {MAX_ROWS} of {total} lines, and {flag} has all."));
    }
    if causes.any(|(cause, is_certain)| marked(cause, is_certain) != cause.id) {
        notes.push("A ? marks a cause that is not certain.".to_owned());
    }
    notes
}

/// Returns a list such as "alice (3), bob, 2 more".
fn list_names(groups: &[Group]) -> String {
    if groups.is_empty() {
        return "-".to_owned();
    }
    let mut names = Vec::new();
    for group in groups.iter().take(MAX_NAMES) {
        names.push(if group.count > 1 { format!("{} ({})", group.name, group.count) } else { group.name.clone() });
    }
    if groups.len() > MAX_NAMES {
        names.push(format!("{} more", groups.len() - MAX_NAMES));
    }
    names.join(", ")
}
