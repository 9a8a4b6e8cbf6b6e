//! A limit as it is shown, in JSON and in a table.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::Snapshot;
use yarn_output::screen::{Column, Screen, Tone};
use yarn_scheduler::{Check, Limit, Stage};

use super::columns::label;

#[derive(Clone, Serialize, JsonSchema)]
pub struct LimitRow {
    pub id: &'static str,
    /// How many containers it allows. It is null for a check that is passed and sets no number.
    pub allows: Option<u64>,
    pub queue: Option<String>,
    pub label: Option<String>,
    /// The resource that `needed`, `used` and `limit` are amounts of. Memory is in MB.
    pub resource: Option<String>,
    pub needed: Option<i64>,
    pub used: Option<i64>,
    pub limit: Option<i64>,
    pub title: String,
    /// The calculation, in words.
    pub because: String,
}

impl LimitRow {
    pub fn new(limit: &Limit, user: &str, snapshot: &Snapshot) -> Self {
        let figures = limit.figures();
        Self {
            id: limit.id.as_str(),
            allows: limit.bound(),
            queue: limit.queue.clone(),
            label: label(&limit.partition),
            resource: figures.resource.map(|kind| snapshot.cluster.types.names()[kind].clone()),
            needed: figures.needed,
            used: figures.used,
            limit: figures.limit,
            title: limit.title(user),
            because: limit.explain(snapshot),
        }
    }

    /// Draws a table of limits. Each row comes with whether to mark it with ">".
    pub fn draw_all<'a>(screen: &mut Screen, title: &str, rows: impl Iterator<Item = (bool, &'a Self)>) {
        let rows = rows.map(|(is_marked, row)| {
            let (tone, mark) = if is_marked { (Tone::Strong, ">") } else { (Tone::Plain, "") };
            let allows = row.allows.map_or("ok".to_owned(), |allows| allows.to_string());
            (tone, vec![mark.to_owned(), row.title.clone(), allows, row.because.clone()])
        });
        let columns = [Column::word(""), Column::text(title), Column::number("ALLOWS"), Column::text("DETAILS")];
        screen.table(&columns, rows.collect());
    }
}

/// A limit as it applies to a job that is not submitted yet.
#[derive(Serialize, JsonSchema)]
pub struct CheckRow {
    #[serde(flatten)]
    pub row: LimitRow,
    /// Whether this limit decides the answer.
    pub binding: bool,
    stage: Stage,
}

impl CheckRow {
    pub fn new(check: &Check, snapshot: &Snapshot) -> Self {
        let mut row = LimitRow::new(&check.limit, &snapshot.caller.user, snapshot);
        if check.stage == Stage::Am && !check.limit.is_checked_at_activation() {
            row.title += ", for the AM";
        }
        Self { row, binding: check.binding, stage: check.stage }
    }

    pub fn draw_all(screen: &mut Screen, checks: &[Self]) {
        LimitRow::draw_all(screen, "LIMIT", checks.iter().map(|check| (check.binding, &check.row)));
    }
}
