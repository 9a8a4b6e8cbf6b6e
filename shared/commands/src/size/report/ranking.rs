//! Ranks jobs, users or queues by the memory that they waste.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_error::Error;
use yarn_model::Order;
use yarn_model::history::AppReport;
use yarn_output::units::counted;
use yarn_sizing::{ForgottenPeriod, JobAdvice, Totals};

use super::job::{error_sentence, gib_hours, rounded};
use super::next;
use crate::report_parts::past::timestamp;
use crate::size::cluster::key_of;
use crate::size::flags::GroupBy;
use crate::size::gather::Selected;

#[derive(Serialize, JsonSchema)]
pub struct Ranking {
    pub by: GroupBy,
    /// The most wasted memory first, and then the most allocated.
    pub groups: Vec<Group>,
    pub total: Amounts,
    /// Set if the ResourceManager no longer lists the applications of the interval's start.
    pub forgotten: Option<Forgotten>,
    /// Why jobs have no measurement.
    pub gaps: Vec<String>,
    /// The command that looks closer at the first group.
    pub next: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct Group {
    /// The user, the queue, or the job's name. If the runs' names differ, it has `#` for their dates and numbers.
    pub name: String,
    /// The job's user. It is null in a ranking of users or queues.
    pub user: Option<String>,
    /// The group's latest application.
    pub latest: String,
    #[serde(flatten)]
    pub amounts: Amounts,
}

#[derive(Serialize, JsonSchema)]
pub struct Amounts {
    pub runs: u64,
    pub allocated_gib_hours: f64,
    pub vcore_hours: f64,
    /// What the advice would free, in the jobs that were measured. It is null if none was.
    pub wasted_gib_hours: Option<f64>,
    /// The runs of jobs that have no measurement.
    pub unmeasured_runs: u64,
    /// The part of `allocated_gib_hours` that those runs held.
    pub unmeasured_gib_hours: f64,
}

#[derive(Serialize, JsonSchema)]
pub struct Forgotten {
    /// Applications that ended before this time are missing. It is null if the caller may not see the time.
    before: Option<String>,
    pub text: String,
}

impl From<Totals> for Amounts {
    fn from(totals: Totals) -> Self {
        Self {
            runs: totals.runs,
            allocated_gib_hours: gib_hours(totals.allocated),
            vcore_hours: rounded(totals.vcore_seconds / 3600.0),
            wasted_gib_hours: (totals.unmeasured_runs < totals.runs).then(|| gib_hours(totals.wasted)),
            unmeasured_runs: totals.unmeasured_runs,
            unmeasured_gib_hours: gib_hours(totals.unmeasured),
        }
    }
}

impl Ranking {
    /// `failures` has one error for each job that was read and had no figures.
    pub fn new<'a>(
        by: GroupBy,
        selected: &'a Selected,
        jobs: impl Iterator<Item = &'a JobAdvice>,
        failures: &[(String, Error)],
    ) -> Self {
        let shares_by_id: BTreeMap<_, _> = jobs.map(|job| (job.current().id.as_str(), job.wasted_share())).collect();
        let job_of = |app| key_of(app, selected.is_anonymized);
        let share_of = |app: &'a AppReport| Some((job_of(app), *shares_by_id.get(app.id.to_string().as_str())?));
        let shares: BTreeMap<_, _> = selected.apps.iter().filter_map(share_of).collect();
        let mut total = Totals::default();
        let mut grouped: BTreeMap<_, (Totals, Vec<&AppReport>)> = BTreeMap::new();
        for app in &selected.apps {
            let job = job_of(app);
            let share = shares.get(&job).copied().flatten();
            let group = match by {
                GroupBy::Name => (job.name, Some(job.user)),
                GroupBy::User => (job.user, None),
                GroupBy::Queue => (app.queue.clone(), None),
            };
            let (totals, apps) = grouped.entry(group).or_default();
            totals.add(app, share);
            apps.push(app);
            total.add(app, share);
        }

        let mut groups = Vec::new();
        for ((pattern, user), (totals, apps)) in grouped {
            let has_one_name = by == GroupBy::Name && apps.iter().all(|app| app.name == apps[0].name);
            let name = if has_one_name { apps[0].name.clone() } else { pattern };
            groups.push(Group { name, user, latest: apps[apps.len() - 1].id.to_string(), amounts: totals.into() });
        }
        let rank = |group: &Group| (group.amounts.wasted_gib_hours.unwrap_or(0.0), group.amounts.allocated_gib_hours);
        groups.order_by(|one, other| rank(other).partial_cmp(&rank(one)).unwrap_or(std::cmp::Ordering::Equal));

        let partly_measured = shares.values().filter(|share| share.is_none()).count();
        Self {
            by,
            next: groups.first().map(|group| next::for_group(&group.name, &group.latest, by, &selected.info)),
            groups,
            total: total.into(),
            forgotten: selected.forgotten.map(Forgotten::new),
            gaps: gaps(failures, partly_measured, selected.unread_jobs),
        }
    }
}

/// Returns one sentence for each kind of error, with its first example.
fn gaps(failures: &[(String, Error)], partly_measured: usize, unread_jobs: usize) -> Vec<String> {
    let mut by_next_step: BTreeMap<_, Vec<&Error>> = BTreeMap::new();
    for (id, error) in failures {
        by_next_step.entry(error.help.as_ref().map(|help| help.replace(id, ""))).or_default().push(error);
    }
    let mut gaps = Vec::new();
    for errors in by_next_step.values() {
        gaps.push(format!("{} without figures: {}", counted(errors.len(), "job"), error_sentence(errors[0])));
    }
    if partly_measured > 0 {
        gaps.push(format!(
            "{} with too few figures; yarn-size ID says what is missing.",
            counted(partly_measured, "job")
        ));
    }
    if unread_jobs > 0 {
        gaps.push(format!(
            "{} with the least allocated memory; raise --max-apps to read more.",
            counted(unread_jobs, "job")
        ));
    }
    gaps
}

impl Forgotten {
    fn new(period: ForgottenPeriod) -> Self {
        let (before_ms, reason) = match period {
            ForgottenPeriod::Evicted { before_ms } => {
                (before_ms, "it keeps only the latest ones (yarn.resourcemanager.max-completed-applications)")
            }
            ForgottenPeriod::Restarted { before_ms } => (Some(before_ms), "it started then"),
        };
        let before = before_ms.map(timestamp);
        let part = before.as_ref().map_or("at the start of the interval".to_owned(), |time| format!("before {time}"));
        Self { before, text: format!("The ResourceManager has no applications that ended {part}, because {reason}.") }
    }
}
