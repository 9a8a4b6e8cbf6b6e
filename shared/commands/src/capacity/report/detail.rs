//! The details of one leaf queue: its settings, limits, users and applications.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{App, NO_LABEL, Order, Queue, ResourceTypes, Resources, Snapshot};
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::{Size, SizeIfShown, brief};
use yarn_scheduler::{QueueState, scheduler_of};

use crate::report_parts::CheckRow;
use crate::report_parts::columns::{age_cell, app_state};

const MAX_APPS_ON_SCREEN: usize = 30;
/// From this width, the table of applications has a column for their names.
const WIDE_SCREEN: usize = 100;
const USAGE_COLUMNS: [&str; 3] = ["USED GiB", "RESERVED", "PENDING"];

#[derive(Serialize, JsonSchema)]
pub struct QueueDetail {
    path: String,
    /// The settings that are known, under the scheduler's own property names.
    settings: BTreeMap<&'static str, String>,
    /// The limits for a new job of the user.
    limits: Vec<CheckRow>,
    users: Vec<UserRow>,
    applications: Vec<AppRow>,
}

#[derive(Serialize, JsonSchema)]
struct UserRow {
    user: String,
    apps: usize,
    #[serde(flatten)]
    usage: Usage,
}

#[derive(Serialize, JsonSchema)]
struct AppRow {
    id: String,
    name: String,
    user: String,
    state: &'static str,
    age_seconds: Option<u64>,
    containers: Option<u64>,
    #[serde(flatten)]
    usage: Usage,
    #[serde(skip)]
    is_am_registered: bool,
}

#[derive(Serialize, JsonSchema)]
struct Usage {
    used: SizeIfShown,
    reserved: SizeIfShown,
    /// The sum of the pending requests.
    needed: SizeIfShown,
}

impl Usage {
    fn cells(&self) -> [String; 3] {
        [&self.used, &self.reserved, &self.needed].map(|size| match &size.0 {
            Some(size) => brief(size.memory_mb),
            None => "?".to_owned(),
        })
    }
}

/// Builds the rows for one partition. Without a label, usage in all partitions is included.
struct RowBuilder<'a> {
    queue: &'a Queue,
    partition: &'a str,
    types: &'a ResourceTypes,
}

impl RowBuilder<'_> {
    fn includes(&self, partition: &str) -> bool {
        self.partition == NO_LABEL || partition == self.partition
    }

    fn used_by(&self, app: &App) -> Resources {
        if self.partition == NO_LABEL { app.used } else { app.used_in(self.partition) }
    }

    fn pending_for(&self, app: &App) -> Resources {
        app.asks.iter().filter(|ask| self.includes(&ask.partition)).map(|ask| ask.size.times(ask.count)).sum()
    }

    fn size_if(&self, is_known: bool, amount: Resources) -> SizeIfShown {
        SizeIfShown(is_known.then(|| Size::new(self.types, amount)))
    }

    fn app_row(&self, app: &App) -> AppRow {
        AppRow {
            id: app.id.to_string(),
            name: app.name.clone(),
            user: app.user.clone(),
            state: app_state(app),
            age_seconds: app.age.map(|age| age.as_secs()),
            containers: (!app.details_hidden).then_some(app.containers),
            usage: Usage {
                used: self.size_if(app.shows_sizes(), self.used_by(app)),
                reserved: self.size_if(app.shows_sizes(), app.reserved),
                needed: self.size_if(app.shows_sizes(), self.pending_for(app)),
            },
            is_am_registered: app.registered,
        }
    }

    /// Returns a row for each user, with the largest usage first.
    fn user_rows(&self, apps: &[&App]) -> Vec<UserRow> {
        let mut apps_by_user = BTreeMap::<&str, Vec<&App>>::new();
        // The queue lists its users even if their applications are hidden.
        for user in &self.queue.users {
            apps_by_user.insert(&user.name, Vec::new());
        }
        for app in apps {
            apps_by_user.entry(&app.user).or_default().push(app);
        }
        let mut rows: Vec<_> = apps_by_user.iter().map(|(user, apps)| self.user_row(user, apps)).collect();
        rows.order_by_key(|row| Reverse(row.usage.used.0.as_ref().map(|used| used.memory_mb)));
        rows
    }

    fn user_row(&self, user: &str, apps: &[&App]) -> UserRow {
        let reserved: Resources = apps.iter().map(|app| app.reserved).sum();
        let pending: Resources = apps.iter().map(|app| self.pending_for(app)).sum();
        let mut used: Resources = apps.iter().map(|app| self.used_by(app)).sum();
        let mut app_count = apps.len();
        // The queue's own figures for the user include hidden applications, and count reservations as used.
        let queue_user = self.queue.user(user);
        if let Some(queue_user) = queue_user {
            let in_partition = queue_user.used.iter().filter(|(partition, _)| self.includes(partition));
            let used_and_reserved: Resources = in_partition.map(|(_, &used)| used).sum();
            used = (used_and_reserved - reserved).non_negative();
            app_count = app_count.max((queue_user.active_apps + queue_user.pending_apps) as usize);
        }
        let is_complete = apps.len() == app_count && apps.iter().all(|app| app.shows_sizes());
        let usage = Usage {
            used: self.size_if(is_complete || queue_user.is_some(), used),
            reserved: self.size_if(is_complete, reserved),
            needed: self.size_if(is_complete, pending),
        };
        UserRow { user: user.to_owned(), apps: app_count, usage }
    }
}

impl QueueDetail {
    /// Returns `None` for a parent queue.
    pub fn new(snapshot: &Snapshot, state: &QueueState, partition: &str) -> Option<Self> {
        let prediction = state.prediction.as_ref()?;
        let cluster = &snapshot.cluster;
        let queue = &cluster.queues[state.id];
        let apps: Vec<_> = cluster.apps.iter().filter(|app| app.queue == state.id && !app.is_placeholder).collect();
        let settings = scheduler_of(cluster.scheduler).queue_settings(queue, partition);
        let builder = RowBuilder { queue, partition, types: &cluster.types };
        Some(Self {
            path: queue.path.clone(),
            settings: settings.into_iter().filter_map(|(name, value)| Some((name, value?))).collect(),
            limits: prediction.likely.checks.iter().map(|check| CheckRow::new(check, snapshot)).collect(),
            users: builder.user_rows(&apps),
            applications: apps.iter().map(|app| builder.app_row(app)).collect(),
        })
    }

    pub fn draw(&self, screen: &mut Screen, user: &str, container: &Size, expand: bool) {
        if !self.settings.is_empty() {
            let settings: Vec<_> = self.settings.iter().map(|(name, value)| format!("{name}={value}")).collect();
            screen.field("Settings", Tone::Dim, &settings.join(", "));
            screen.blank();
        }
        screen.paragraph(Tone::Plain, &format!("For a new job of {user} with containers of {container}:"));
        CheckRow::draw_all(screen, &self.limits);
        screen.blank();
        if !self.users.is_empty() {
            self.draw_users(screen);
            screen.blank();
            self.draw_apps(screen, expand);
        }
    }

    fn draw_users(&self, screen: &mut Screen) {
        let mut columns = vec![Column::text("USER"), Column::number("APPS")];
        columns.extend(USAGE_COLUMNS.map(Column::number));
        let mut rows = Vec::new();
        for user in &self.users {
            let mut cells = vec![user.user.clone(), user.apps.to_string()];
            cells.extend(user.usage.cells());
            rows.push((Tone::Plain, cells));
        }
        screen.table(&columns, rows);
    }

    fn draw_apps(&self, screen: &mut Screen, expand: bool) {
        let shown = if expand { self.applications.len() } else { MAX_APPS_ON_SCREEN };
        let shows_name = screen.width() >= WIDE_SCREEN;
        let mut columns = vec![Column::word("APPLICATION"), Column::text("USER"), Column::number("AGE")];
        columns.extend(USAGE_COLUMNS.map(Column::number));
        if shows_name {
            columns.push(Column::text("NAME"));
        }
        let mut rows = Vec::new();
        for app in self.applications.iter().take(shown) {
            let mut cells = vec![app.id.clone(), app.user.clone(), age_cell(app.age_seconds)];
            cells.extend(app.usage.cells());
            if shows_name {
                cells.push(app.name.clone());
            }
            let tone = if app.is_am_registered { Tone::Plain } else { Tone::Doubt };
            rows.push((tone, cells));
        }
        screen.table(&columns, rows);
        if self.applications.len() > shown {
            screen.paragraph(Tone::Dim, &format!("And {} more; --expand lists all.", self.applications.len() - shown));
        }
    }
}
