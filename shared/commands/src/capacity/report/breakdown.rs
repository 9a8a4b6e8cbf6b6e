//! The rows of `--by user` and `--by app`, in JSON and in TSV.

use std::cmp::Reverse;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{App, Cluster, MEMORY, Order, Resources, VCORES};
use yarn_output::units::{Size, SizeIfShown};
use yarn_scheduler::{PartitionSummary, scheduler_of};

use crate::capacity::flags::GroupBy;
use crate::capacity::usage::{HiddenUsage, Leaves, Usage, UserUsage};
use crate::report_parts::columns::{app_state, header, optional_cell};

/// What the TSV and the table show in the first column for the usage that belongs to no row.
pub const HIDDEN_ROW: &str = "(hidden)";
const AMOUNT_COLUMNS: &str = "used_mb used_vcores reserved_mb pending_mb other_partitions_mb";

#[derive(Serialize, JsonSchema)]
pub struct Breakdown {
    /// With `--by user`: the users, with the largest usage first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub users: Option<Vec<UserUsageRow>>,
    /// With `--by app`: the applications, with the largest usage first.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub applications: Option<Vec<AppUsageRow>>,
    /// With `--by`: the usage that an ACL hides, and that is therefore in no row. It is null if nothing is hidden.
    pub hidden_usage: Option<HiddenRow>,
    /// With `--by`: the sum of the rows and of `hidden_usage`.
    pub total_usage: Amounts,
}

#[derive(Serialize, JsonSchema)]
pub struct Amounts {
    /// Allocated to running containers.
    pub used: SizeIfShown,
    pub reserved: SizeIfShown,
    /// The sum of the pending requests.
    pub pending: SizeIfShown,
    /// The memory that is allocated in other partitions, as far as it is shown.
    pub other_partitions_mb: i64,
    #[serde(skip)]
    pub is_used_incomplete: bool,
    #[serde(skip)]
    pub is_pending_incomplete: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct UserUsageRow {
    pub user: String,
    #[serde(flatten)]
    pub amounts: Amounts,
    pub running_apps: u64,
    pub waiting_apps: u64,
    /// How many of those applications an ACL hides. What they add to an amount may be in `hidden_usage` instead.
    pub hidden_apps: u64,
    /// The age of the user's oldest application that is not hidden.
    pub oldest_age_seconds: Option<u64>,
}

#[derive(Serialize, JsonSchema)]
pub struct AppUsageRow {
    pub id: String,
    pub name: String,
    pub user: String,
    pub queue: String,
    pub state: &'static str,
    pub age_seconds: Option<u64>,
    /// The running containers, including the AM.
    pub containers: Option<u64>,
    #[serde(flatten)]
    pub amounts: Amounts,
}

#[derive(Serialize, JsonSchema)]
pub struct HiddenRow {
    #[serde(flatten)]
    pub amounts: Amounts,
    /// The applications that no row counts.
    pub unlisted_apps: u64,
}

impl Amounts {
    /// An incomplete amount is a lower bound. If that bound is zero, the amount is shown as hidden.
    fn new(cluster: &Cluster, usage: Usage, is_used_incomplete: bool, is_pending_incomplete: bool) -> Self {
        let size = |amount: Resources, is_incomplete: bool| {
            let is_hidden = is_incomplete && amount.is_none();
            SizeIfShown((!is_hidden).then(|| Size::new(&cluster.types, amount)))
        };
        Self {
            used: size(usage.used, is_used_incomplete),
            reserved: size(usage.reserved, is_pending_incomplete),
            pending: size(usage.pending, is_pending_incomplete),
            other_partitions_mb: usage.used_elsewhere[MEMORY],
            is_used_incomplete,
            is_pending_incomplete,
        }
    }

    pub fn used_mb(&self) -> Option<i64> {
        self.used.0.as_ref().map(|size| size.memory_mb)
    }

    fn tsv(&self) -> [String; 5] {
        let memory = |size: &SizeIfShown| optional_cell(size.0.as_ref().map(|size| size.memory_mb));
        let vcores = optional_cell(self.used.0.as_ref().map(|size| size.vcores));
        let elsewhere = self.other_partitions_mb.to_string();
        [memory(&self.used), vcores, memory(&self.reserved), memory(&self.pending), elsewhere]
    }
}

fn largest_first(usage: &Usage) -> Reverse<[i64; 4]> {
    Reverse([usage.used[MEMORY], usage.used[VCORES], usage.used_elsewhere[MEMORY], usage.pending[MEMORY]])
}

impl Breakdown {
    pub fn new(cluster: &Cluster, summary: &PartitionSummary, by: GroupBy) -> Self {
        let leaves = Leaves::new(cluster, summary);
        let mut visible = Usage::default();
        match by {
            GroupBy::User => {
                let (users, hidden) = leaves.by_user();
                let mut users = Vec::from_iter(users);
                users.order_by_key(|(_, user)| largest_first(&user.usage));
                users.iter().for_each(|(_, user)| visible += user.usage);
                let rows = users.iter().map(|(name, user)| UserUsageRow::new(cluster, name, user));
                Self { users: Some(rows.collect()), ..Self::totals(cluster, visible, hidden) }
            }
            GroupBy::App => {
                let (apps, hidden) = leaves.by_app();
                let mut apps: Vec<_> = apps.iter().map(|app| (app, Usage::of_app(app, &summary.partition))).collect();
                apps.order_by_key(|(app, usage)| (largest_first(usage), app.id));
                apps.iter().for_each(|(_, usage)| visible += *usage);
                let rows = apps.iter().map(|(app, usage)| AppUsageRow::new(cluster, app, *usage));
                Self { applications: Some(rows.collect()), ..Self::totals(cluster, visible, hidden) }
            }
        }
    }

    fn totals(cluster: &Cluster, visible: Usage, hidden: Option<HiddenUsage>) -> Self {
        let mut total = visible;
        let mut is_pending_incomplete = false;
        let hidden_usage = hidden.map(|hidden| {
            total += hidden.usage;
            is_pending_incomplete = !scheduler_of(cluster.scheduler).shows_pending_resources(cluster);
            let amounts = Amounts::new(cluster, hidden.usage, false, is_pending_incomplete);
            HiddenRow { amounts, unlisted_apps: hidden.unlisted_apps }
        });
        let total_usage = Amounts::new(cluster, total, false, is_pending_incomplete);
        Self { users: None, applications: None, hidden_usage, total_usage }
    }

    /// The last row has what is hidden, so that each column sums to the total.
    pub fn tsv(&self) -> Vec<Vec<String>> {
        let mut rows = Vec::new();
        if let Some(users) = &self.users {
            rows.push(header(&format!(
                "user {AMOUNT_COLUMNS} running_apps waiting_apps hidden_apps oldest_age_seconds"
            )));
            rows.extend(users.iter().map(UserUsageRow::tsv));
        }
        if let Some(apps) = &self.applications {
            rows.push(header(&format!("id {AMOUNT_COLUMNS} containers age_seconds state user queue name")));
            rows.extend(apps.iter().map(AppUsageRow::tsv));
        }
        if let Some(hidden) = &self.hidden_usage {
            let mut cells = vec![HIDDEN_ROW.to_owned()];
            cells.extend(hidden.amounts.tsv());
            cells.resize(rows[0].len(), String::new());
            rows.push(cells);
        }
        rows
    }
}

impl UserUsageRow {
    fn new(cluster: &Cluster, name: &str, user: &UserUsage) -> Self {
        Self {
            user: name.to_owned(),
            amounts: Amounts::new(cluster, user.usage, user.is_used_incomplete, user.hidden_apps > 0),
            running_apps: user.running_apps,
            waiting_apps: user.waiting_apps,
            hidden_apps: user.hidden_apps,
            oldest_age_seconds: user.oldest.map(|age| age.as_secs()),
        }
    }

    fn tsv(&self) -> Vec<String> {
        let mut cells = vec![self.user.clone()];
        cells.extend(self.amounts.tsv());
        cells.extend([self.running_apps, self.waiting_apps, self.hidden_apps].map(|count| count.to_string()));
        cells.push(optional_cell(self.oldest_age_seconds));
        cells
    }
}

impl AppUsageRow {
    fn new(cluster: &Cluster, app: &App, usage: Usage) -> Self {
        Self {
            id: app.id.to_string(),
            name: app.name.clone(),
            user: app.user.clone(),
            queue: cluster.queues[app.queue].path.clone(),
            state: app_state(app),
            age_seconds: app.age.map(|age| age.as_secs()),
            containers: (!app.details_hidden).then_some(app.containers),
            amounts: Amounts::new(cluster, usage, !app.shows_sizes(), !app.shows_sizes()),
        }
    }

    fn tsv(&self) -> Vec<String> {
        let mut cells = vec![self.id.clone()];
        cells.extend(self.amounts.tsv());
        cells.extend([optional_cell(self.containers), optional_cell(self.age_seconds), self.state.to_owned()]);
        cells.extend([self.user.clone(), self.queue.clone(), self.name.clone()]);
        cells
    }
}
