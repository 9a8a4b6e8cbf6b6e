//! Draws a ranking, as a table and as TSV.

use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::counted;

use super::job_screen::gib_hours_text;
use super::ranking::{Amounts, Group, Ranking};
use crate::report_parts::columns::optional_cell;
use crate::report_parts::header;
use crate::report_parts::past::{SelectionInfo, draw_gaps};
use crate::size::flags::GroupBy;

const MAX_ROWS: usize = 30;

pub fn draw(screen: &mut Screen, ranking: &Ranking, selection: &SelectionInfo) {
    screen.paragraph(Tone::Strong, &summary(&ranking.total, selection));
    screen.blank();
    if !ranking.groups.is_empty() {
        draw_table(screen, ranking);
    }
    if let Some(forgotten) = &ranking.forgotten {
        screen.field("Missing", Tone::Doubt, &forgotten.text);
    }
    draw_gaps(screen, &[ranking.gaps.as_slice(), &selection.gaps].concat());
}

fn summary(total: &Amounts, selection: &SelectionInfo) -> String {
    let filters = selection.describe_filters();
    if total.runs == 0 {
        return format!("No application{filters} has ended.{}", selection.hint_at_other_users());
    }
    let allocated = gib_hours_text(total.allocated_gib_hours);
    let held = format!("{}{filters} held {allocated} GiB-hours", counted(total.runs, "application"));
    let Some(wasted) = total.wasted_gib_hours else { return format!("{held}. None of them was measured.") };
    let mut summary = format!("{held}, and smaller containers would free {}.", gib_hours_text(wasted));
    if total.unmeasured_runs > 0 {
        let unmeasured = gib_hours_text(total.unmeasured_gib_hours);
        summary +=
            &format!(" There is no measurement for {} of them, with {unmeasured} GiB-hours.", total.unmeasured_runs);
    }
    summary
}

fn draw_table(screen: &mut Screen, ranking: &Ranking) {
    let mut columns = match ranking.by {
        GroupBy::Name => vec![Column::text("JOB"), Column::text("USER")],
        GroupBy::User => vec![Column::text("USER")],
        GroupBy::Queue => vec![Column::text("QUEUE")],
    };
    columns.extend(["RUNS", "WASTED", "ALLOCATED", "UNMEASURED", "VCORE-HOURS"].map(Column::number));
    let row = |Group { name, user, amounts, .. }: &Group| {
        let mut cells = vec![name.clone()];
        cells.extend(user.clone());
        cells.push(amounts.runs.to_string());
        cells.push(amounts.wasted_gib_hours.map_or("?".to_owned(), gib_hours_text));
        cells.extend(
            [amounts.allocated_gib_hours, amounts.unmeasured_gib_hours, amounts.vcore_hours].map(gib_hours_text),
        );
        (Tone::Plain, cells)
    };
    screen.table(&columns, ranking.groups.iter().take(MAX_ROWS).map(row).collect());
    if ranking.groups.len() > MAX_ROWS {
        screen.paragraph(Tone::Dim, &format!("{} more; -o tsv lists them all.", ranking.groups.len() - MAX_ROWS));
    }
    screen.blank();
    let note = "Memory is in GiB-hours. An application counts whole, in the interval in which it ended. The waste of a \
                job's recent runs is applied to all of its runs.";
    screen.field("Note", Tone::Dim, note);
}

pub fn tsv(ranking: &Ranking) -> Vec<Vec<String>> {
    let titles = "name user runs wasted_gib_hours allocated_gib_hours vcore_hours unmeasured_runs unmeasured_gib_hours";
    let mut rows = vec![header(titles)];
    for Group { name, user, amounts, .. } in &ranking.groups {
        rows.push(vec![
            name.clone(),
            optional_cell(user.as_ref()),
            amounts.runs.to_string(),
            optional_cell(amounts.wasted_gib_hours),
            amounts.allocated_gib_hours.to_string(),
            amounts.vcore_hours.to_string(),
            amounts.unmeasured_runs.to_string(),
            amounts.unmeasured_gib_hours.to_string(),
        ]);
    }
    rows
}
