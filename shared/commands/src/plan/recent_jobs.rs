//! Finds the recent jobs that changed placement rules would send elsewhere.

use std::time::{Duration, UNIX_EPOCH};

use yarn_client::rest::{QueuePaths, history};
use yarn_client::{Source, look_up_user};
use yarn_config::site::static_groups;
use yarn_model::{Caller, Cluster};
use yarn_output::units::either;
use yarn_scheduler::plan::{self, MovedJobs, RecentJob};

use super::baseline::Baseline;
use crate::report_parts::Assumption;

const RECENT: Duration = Duration::from_secs(7 * 24 * 3600);

/// `refreshed` is the cluster with the new rules.
pub fn moved(
    source: &dyn Source,
    baseline: &Baseline,
    refreshed: &Cluster,
    assumptions: &mut Vec<Assumption>,
) -> Vec<MovedJobs> {
    let running = &baseline.snapshot.cluster;
    if !plan::rules_may_differ(running, refreshed) {
        return Vec::new();
    }
    let unfinished = running.apps.iter().filter(|app| !app.is_placeholder);
    let mut jobs: Vec<_> = unfinished
        .map(|app| RecentJob {
            id: app.id,
            name: app.name.clone(),
            user: app.user.clone(),
            queue: running.queues[app.queue].path.clone(),
        })
        .collect();
    let since = source.now().duration_since(UNIX_EPOCH).unwrap_or_default().saturating_sub(RECENT).as_millis() as u64;
    match history::app_reports(source, Some(since), None) {
        Ok(reports) => {
            let paths = QueuePaths::of(running);
            // A job that never started may have been rejected, and then shows the queue that it asked for.
            let has_run =
                reports.value.into_iter().filter(|app| app.finished >= Some(since) && app.am_container.is_some());
            for app in has_run {
                jobs.push(RecentJob {
                    id: app.id,
                    queue: paths.full_path(&app.queue).to_owned(),
                    name: app.name,
                    user: app.user,
                });
            }
        }
        Err(error) => {
            let text = format!("Only unfinished jobs were tried with the new placement rules: {}.", error.message);
            assumptions.push(Assumption::assumed("recent-jobs", text));
        }
    }

    let look_up = |user: &str| match static_groups(&baseline.settings.site, user) {
        Some(groups) => Caller { user: user.to_owned(), groups: Some(groups), groups_from_cluster: true },
        None if user == baseline.snapshot.caller.user => baseline.snapshot.caller.clone(),
        None if source.is_bundle() => Caller { user: user.to_owned(), ..Caller::default() },
        None => look_up_user(user),
    };
    let (moved, unjudged) = plan::moved_jobs(running, refreshed, &jobs, look_up);
    if !unjudged.is_empty() {
        let text =
            format!("The placement rules use groups, and this host does not know those of {}.", either(&unjudged));
        assumptions.push(Assumption::unknown("groups", text));
    }
    moved
}
