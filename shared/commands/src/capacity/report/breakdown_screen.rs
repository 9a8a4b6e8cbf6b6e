//! Draws the table of `--by user` or `--by app`.

use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{SizeIfShown, brief, counted, memory};

use super::breakdown::{Amounts, AppUsageRow, Breakdown, HIDDEN_ROW, UserUsageRow};
use crate::report_parts::columns::age_cell;

const MAX_ROWS: usize = 25;
/// From this width, the table of applications has all its columns.
const WIDE_SCREEN: usize = 120;

/// Which of the optional columns for amounts are shown.
struct Layout {
    /// The memory that 100% stands for.
    total_mb: i64,
    is_detailed: bool,
    shows_reserved: bool,
    shows_other_partitions: bool,
}

impl Layout {
    fn new(total: &Amounts, is_detailed: bool) -> Self {
        Self {
            total_mb: total.used_mb().unwrap_or(0),
            is_detailed,
            shows_reserved: is_detailed && total.reserved.0.as_ref().is_some_and(|size| size.memory_mb > 0),
            shows_other_partitions: is_detailed && total.other_partitions_mb > 0,
        }
    }

    /// Takes one value for each column, and keeps those that are shown.
    fn select<T>(&self, [used, share, vcores, reserved, pending, other]: [T; 6]) -> Vec<T> {
        let columns = [
            (true, used),
            (self.is_detailed, share),
            (self.is_detailed, vcores),
            (self.shows_reserved, reserved),
            (true, pending),
            (self.shows_other_partitions, other),
        ];
        columns.into_iter().filter(|(is_shown, _)| *is_shown).map(|(_, value)| value).collect()
    }

    fn columns(&self) -> Vec<Column> {
        self.select(["USED", "SHARE", "VCORES", "RESERVED", "PENDING", "OTHER"].map(Column::number))
    }

    fn cells(&self, amounts: &Amounts) -> Vec<String> {
        let used = amounts.used.0.as_ref();
        self.select([
            memory_cell(&amounts.used, amounts.is_used_incomplete),
            used.map_or("?".to_owned(), |size| format!("{}%", percent(size.memory_mb, self.total_mb))),
            used.map_or("?".to_owned(), |size| size.vcores.to_string()),
            memory_cell(&amounts.reserved, amounts.is_pending_incomplete),
            memory_cell(&amounts.pending, amounts.is_pending_incomplete),
            brief(amounts.other_partitions_mb),
        ])
    }

    fn legend(&self) -> String {
        let mut text = "Memory is in GiB; T means TiB.".to_owned();
        if self.is_detailed {
            text += " SHARE is the part of the memory in use.";
        }
        if self.shows_other_partitions {
            text += " OTHER is what is used in other partitions.";
        }
        text
    }
}

fn memory_cell(size: &SizeIfShown, is_incomplete: bool) -> String {
    match &size.0 {
        None => "?".to_owned(),
        Some(size) if is_incomplete => format!("{}+?", brief(size.memory_mb)),
        Some(size) => brief(size.memory_mb),
    }
}

fn percent(part: i64, whole: i64) -> i64 {
    (part as f64 * 100.0 / whole.max(1) as f64).round() as i64
}

fn tone(amounts: &Amounts) -> Tone {
    let is_waiting = amounts.pending.0.as_ref().is_some_and(|size| size.memory_mb > 0);
    if is_waiting { Tone::Doubt } else { Tone::Plain }
}

impl Breakdown {
    /// `scope` says where the usage is, such as "in root.etl". `caller` is the user whom the ACLs apply to.
    pub fn draw(&self, screen: &mut Screen, scope: &str, caller: &str, expand: bool) {
        screen.paragraph(Tone::Strong, &self.summary(scope, caller));
        screen.blank();
        let is_detailed = self.users.is_some() || screen.width() >= WIDE_SCREEN;
        let layout = Layout::new(&self.total_usage, is_detailed);
        let (columns, mut rows) = match &self.users {
            Some(users) => user_table(users, &layout),
            None => app_table(self.applications.as_deref().unwrap_or_default(), &layout),
        };
        if rows.is_empty() && self.hidden_usage.is_none() {
            return;
        }
        let omitted = if expand { 0 } else { rows.len().saturating_sub(MAX_ROWS) };
        rows.truncate(rows.len() - omitted);
        let sum_row = |title: &str, amounts: &Amounts| {
            let mut cells = vec![title.to_owned()];
            cells.extend(layout.cells(amounts));
            cells.resize(columns.len(), String::new());
            cells
        };
        if let Some(hidden) = &self.hidden_usage {
            rows.push((Tone::Dim, sum_row(HIDDEN_ROW, &hidden.amounts)));
        }
        rows.push((Tone::Strong, sum_row("total", &self.total_usage)));
        screen.table(&columns, rows);

        let mut legend = layout.legend();
        let elsewhere_mb = self.total_usage.other_partitions_mb;
        if elsewhere_mb > 0 && !layout.shows_other_partitions {
            legend += &format!(" Another {} is used in other partitions.", memory(elsewhere_mb));
        }
        if self.users.is_some() {
            legend += " APPS is running+waiting applications.";
        }
        if let Some(hidden) = &self.hidden_usage {
            legend += &format!(" An ACL hides from {caller} what is shown as ?, and {HIDDEN_ROW} is the sum of that.");
            if hidden.unlisted_apps > 0 {
                legend +=
                    &format!(" It includes {} that cannot be listed.", counted(hidden.unlisted_apps, "application"));
            }
        }
        if omitted > 0 {
            legend += &format!(" The total includes {omitted} more; --expand lists all.");
        }
        screen.paragraph(Tone::Dim, &legend);
    }

    /// Returns the name of the first row, and its amounts.
    fn largest(&self) -> Option<(String, &Amounts)> {
        if let Some(users) = &self.users {
            return users.first().map(|user| (user.user.clone(), &user.amounts));
        }
        let app = self.applications.as_ref()?.first()?;
        Some((format!("{} ({}) of {}", app.id, app.name, app.user), &app.amounts))
    }

    fn summary(&self, scope: &str, caller: &str) -> String {
        let total_mb = self.total_usage.used_mb().unwrap_or(0);
        if total_mb == 0 {
            return format!("No memory is in use {scope}.");
        }
        let hidden_mb = self.hidden_usage.as_ref().and_then(|hidden| hidden.amounts.used_mb()).unwrap_or(0);
        let hidden = format!("An ACL hides from {caller} who uses {}", memory(hidden_mb));
        let largest = self.largest().and_then(|(name, amounts)| Some((name, amounts.used_mb()?)));
        let Some((name, used_mb)) = largest.filter(|(_, used_mb)| *used_mb > 0) else {
            return format!("{hidden} {scope}. That is all the memory in use.");
        };
        let share = format!("{} of the {} in use ({}%)", memory(used_mb), memory(total_mb), percent(used_mb, total_mb));
        if hidden_mb == 0 {
            format!("{name} uses the most memory {scope}: {share}.")
        } else {
            format!("{hidden} {scope}. Of the rest, {name} uses the most: {share}.")
        }
    }
}

type Table = (Vec<Column>, Vec<(Tone, Vec<String>)>);

fn user_table(users: &[UserUsageRow], layout: &Layout) -> Table {
    let mut columns = vec![Column::text("USER")];
    columns.extend(layout.columns());
    columns.extend(["APPS", "OLDEST"].map(Column::number));
    let mut rows = Vec::new();
    for user in users {
        let mut cells = vec![user.user.clone()];
        cells.extend(layout.cells(&user.amounts));
        cells.push(match user.waiting_apps {
            0 => user.running_apps.to_string(),
            waiting => format!("{}+{waiting}", user.running_apps),
        });
        cells.push(age_cell(user.oldest_age_seconds));
        rows.push((tone(&user.amounts), cells));
    }
    (columns, rows)
}

fn app_table(apps: &[AppUsageRow], layout: &Layout) -> Table {
    let mut columns = vec![Column::word("APPLICATION")];
    columns.extend(layout.columns());
    columns.extend([Column::number("AGE"), Column::text("USER")]);
    if layout.is_detailed {
        columns.push(Column::text("QUEUE"));
    }
    columns.push(Column::text("NAME"));
    let mut rows = Vec::new();
    for app in apps {
        let mut cells = vec![app.id.clone()];
        cells.extend(layout.cells(&app.amounts));
        cells.extend([age_cell(app.age_seconds), app.user.clone()]);
        if layout.is_detailed {
            cells.push(app.queue.clone());
        }
        cells.push(app.name.clone());
        rows.push((tone(&app.amounts), cells));
    }
    (columns, rows)
}
