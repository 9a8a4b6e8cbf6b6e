//! A limit that blocks an application, and the applications that use the limited resources.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{App, Snapshot};
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{Size, SizeIfShown, certainty, counted, either};
use yarn_scheduler::{Blocker, Holder, LimitId, UserHolding};

use crate::report_parts::LimitRow;
use crate::report_parts::columns::age_cell;

const MAX_IN_JSON: usize = 10;
const MAX_ON_SCREEN: usize = 5;

#[derive(Serialize, JsonSchema)]
pub struct BlockerRow {
    #[serde(flatten)]
    pub row: LimitRow,
    /// `certain` or `likely`.
    pub certainty: &'static str,
    /// The ten applications that use the most of what the limit allows.
    held_by: Vec<AppUsage>,
    /// The same usage, summed by user.
    held_by_users: Vec<UserUsage>,
    /// The number of all applications that use what the limit allows.
    holders: usize,
    #[serde(skip)]
    pub limit_id: LimitId,
    #[serde(skip)]
    pub is_certain: bool,
}

#[derive(Serialize, JsonSchema)]
struct AppUsage {
    id: String,
    name: String,
    user: String,
    queue: String,
    #[serde(flatten)]
    size: SizeIfShown,
    age_seconds: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
struct UserUsage {
    user: String,
    apps: usize,
    #[serde(flatten)]
    size: SizeIfShown,
}

impl BlockerRow {
    pub fn new(blocker: &Blocker, app: &App, snapshot: &Snapshot) -> Self {
        let cluster = &snapshot.cluster;
        let mut row = LimitRow::new(&blocker.limit, &app.user, snapshot);
        if let Some(restriction) = node_restriction(blocker, app) {
            row.because = format!("{restriction}: {}", row.because);
        }
        let app_usage = |holder: &Holder| {
            let other = &cluster.apps[holder.app];
            AppUsage {
                id: other.id.to_string(),
                name: other.name.clone(),
                user: other.user.clone(),
                queue: cluster.queues[other.queue].path.clone(),
                size: SizeIfShown((!holder.is_hidden).then(|| Size::new(&cluster.types, holder.amount))),
                age_seconds: other.age.map(|age| age.as_secs()),
            }
        };
        let user_usage = |holding: &UserHolding| UserUsage {
            user: holding.user.clone(),
            apps: holding.apps,
            size: SizeIfShown(holding.amount.map(|amount| Size::new(&cluster.types, amount))),
        };
        Self {
            row,
            certainty: certainty(blocker.certain),
            held_by: blocker.holders.apps.iter().take(MAX_IN_JSON).map(app_usage).collect(),
            held_by_users: blocker.holders.users.iter().take(MAX_IN_JSON).map(user_usage).collect(),
            holders: blocker.holders.apps.len(),
            limit_id: blocker.limit.id,
            is_certain: blocker.certain,
        }
    }

    /// Draws the applications that use what the limit allows.
    pub fn draw_usage(&self, screen: &mut Screen) {
        if self.held_by.is_empty() {
            return;
        }
        let columns = [
            Column::word("USED BY"),
            Column::text("USER"),
            Column::text("SIZE"),
            Column::number("AGE"),
            Column::text("NAME"),
        ];
        let rows = self.held_by.iter().take(MAX_ON_SCREEN).map(|app| {
            let age = age_cell(app.age_seconds);
            (Tone::Plain, vec![app.id.clone(), app.user.clone(), app.size.to_string(), age, app.name.clone()])
        });
        screen.table(&columns, rows.collect());
        if self.holders > MAX_ON_SCREEN {
            let describe = |user: &UserUsage| format!("{} {} ({})", user.user, user.size, counted(user.apps, "app"));
            let users: Vec<_> = self.held_by_users.iter().take(MAX_ON_SCREEN).map(describe).collect();
            let more = self.holders - MAX_ON_SCREEN;
            screen.paragraph(Tone::Dim, &format!("And {more} more. By user: {}", users.join("; ")));
        }
        screen.blank();
    }
}

/// Describes how the request's locality or the application's blacklist restricts the nodes, if it does.
fn node_restriction(blocker: &Blocker, app: &App) -> Option<String> {
    let nodes_allowed = blocker.nodes_allowed?;
    let ask = app.asks.get(blocker.ask)?;
    let mut reasons = Vec::new();
    if !ask.places.is_empty() {
        reasons.push(format!("must run on {}", either(&ask.places)));
    }
    match app.blacklist.len() {
        0 => {}
        1 => reasons.push("has blacklisted 1 host or rack".to_owned()),
        count => reasons.push(format!("has blacklisted {count} hosts or racks")),
    }
    Some(format!("it {}, which leaves {}", reasons.join(" and "), counted(nodes_allowed, "node")))
}
