//! Requests the state of the cluster, and of the applications that are collected, from the ResourceManager.
//!
//! The source is a `Recorder`, which stores each reply or error for the bundle. Many results are therefore unused here.

use yarn_client::rest::running_containers::running_apps;
use yarn_client::rest::{history, in_parallel};
use yarn_client::{DaemonRequest, Request, Source, rest};
use yarn_error::{Error, Result};
use yarn_logs::container_logs::AppHistory;
use yarn_model::history::AppReport;
use yarn_model::{AppId, Order, Snapshot};

use super::plan::BundleKind;
use super::session::Session;

/// For how many related applications the expensive replies are collected, although the user did not ask for them.
const MAX_RELATED_APPS: usize = 24;
/// For how many waiting applications the attempts are collected, which list the blacklisted nodes.
const MAX_BLACKLISTS: usize = 200;
/// For how many running applications the containers are listed, which `yarn-plan --drain` needs.
const MAX_CONTAINER_LISTS: usize = 500;

pub struct ClusterState {
    /// The Hadoop release.
    pub release: String,
    /// None if a reply that the snapshot needs is missing or unreadable.
    pub snapshot: Option<Snapshot>,
    /// The requested applications that were found.
    pub apps: Vec<AppReport>,
    /// The IDs of the requested applications that were not found, each with its error.
    pub unknown_apps: Vec<(String, Error)>,
}

impl ClusterState {
    pub fn app_ids(&self) -> Vec<AppId> {
        self.apps.iter().map(|app| app.id).collect()
    }
}

/// Fails only if the source is not a ResourceManager. Any other failure is recorded in the bundle.
pub fn fetch(session: &Session, source: &dyn Source, app_history: &AppHistory) -> Result<ClusterState> {
    let plan = session.plan;
    let snapshot = rest::fetch_snapshot_with_history(source, &[]);
    let Some(release) = fetch_release(source) else {
        return Err(snapshot.err().unwrap_or_else(|| Error::new("the ResourceManager does not report its release")));
    };
    if let Err(error) = &snapshot {
        session.add_note(format!("The cluster's state is incomplete: {}.", error.message));
    }
    let mut state = ClusterState { release, snapshot: snapshot.ok(), apps: Vec::new(), unknown_apps: Vec::new() };

    source.reset_timeout();
    let reports = in_parallel(&plan.apps, |&id| app_history.app_report(id));
    for (id, report) in plan.apps.iter().zip(reports) {
        match report {
            Ok(app) => state.apps.push(app),
            Err(error) => state.unknown_apps.push((id.to_string(), error)),
        }
    }
    if !state.apps.is_empty() {
        record_attempts(source, app_history, &state.apps);
    }
    if plan.kind == BundleKind::Scheduler {
        source.reset_timeout();
        let _ = source.fetch(&Request::Daemon(DaemonRequest::SchedulerConf));
    }
    if let Some(snapshot) = &state.snapshot {
        record_waiting_apps(session, source, snapshot);
        if plan.kind == BundleKind::Scheduler {
            source.reset_timeout();
            let _ = running_apps(source, &snapshot.cluster, &snapshot.nodes, MAX_CONTAINER_LISTS);
        }
    }
    Ok(state)
}

fn fetch_release(source: &dyn Source) -> Option<String> {
    let (info, _) = rest::json::parse::<serde_json::Value>(&source.fetch(&Request::Info).ok()?).ok()?;
    info["clusterInfo"]["resourceManagerVersion"].as_str().map(str::to_owned)
}

/// Records the list of all applications, and the attempts of `apps` and of other applications with the same names.
fn record_attempts(source: &dyn Source, app_history: &AppHistory, apps: &[AppReport]) {
    source.reset_timeout();
    let all_apps = history::app_reports(source, None, None).unwrap_or_default().value;
    let is_rerun =
        |other: &&AppReport| other.is_viewable && apps.iter().any(|app| app.name == other.name && app.id != other.id);
    let reruns = all_apps.iter().rev().filter(is_rerun).take(MAX_RELATED_APPS);
    let apps_and_reruns: Vec<_> = apps.iter().chain(reruns).collect();
    in_parallel(&apps_and_reruns, |app| {
        let attempts = app_history.attempts(app).unwrap_or_default();
        if app.is_unknown_to_rm {
            return;
        }
        for attempt in &attempts {
            source.reset_timeout();
            let _ = history::attempt_diagnostics(source, attempt.id);
        }
    });
}

/// Records the blacklists and the scheduler's activities for the applications that are waiting for containers.
fn record_waiting_apps(session: &Session, source: &dyn Source, snapshot: &Snapshot) {
    let plan = session.plan;
    let waiting = || snapshot.cluster.apps.iter().filter(|app| app.needs_containers() && !app.is_placeholder);
    source.reset_timeout();
    if plan.kind == BundleKind::Scheduler {
        let registered: Vec<_> = waiting().filter(|app| app.registered).take(MAX_BLACKLISTS).collect();
        in_parallel(&registered, |app| {
            let _ = source.fetch(&Request::Attempts(app.id));
        });
    }
    if !plan.activities {
        return;
    }
    let mut ids: Vec<_> = waiting().map(|app| app.id).collect();
    // The requested applications come first.
    ids.order_by_key(|id| !plan.apps.contains(id));
    ids.truncate(MAX_RELATED_APPS);
    source.reset_timeout();
    rest::trace(source, snapshot, &ids);
    source.reset_timeout();
    if plan.kind == BundleKind::Scheduler
        && let Err(error) = source.fetch(&Request::Daemon(DaemonRequest::BulkActivities))
    {
        session.add_note(format!(
            "Bulk activities were not collected; they need the Capacity Scheduler of Hadoop 3.4 or later: {}.",
            error.message
        ));
    }
}
