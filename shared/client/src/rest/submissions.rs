//! Reads the caller's earlier applications, which show where placement rules send them and which ACLs admit them.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use yarn_error::Result;
use yarn_model::history::AppReport;
use yarn_model::periods::most_overlapping;
use yarn_model::{AppId, AppState, Cluster, FinalStatus, Order, Submission, Submissions, Wait};

use super::history::WireApp;
use super::stream;
use crate::{Request, Source};

/// The scheduler rejects an application with these words if a queue's ACL denies it. The queue's name follows.
const DENIED_BY_ACL: &str = " cannot submit applications to queue ";

/// An application with a value that cannot be read is left out, which only loses evidence.
pub fn read(source: &dyn Source, user: &str) -> Result<Vec<AppReport>> {
    let reply = stream::list::<WireApp>(source, Request::AppsOfUser(user.to_owned()), "apps", "app")?;
    Ok(reply.value.into_iter().map(AppReport::from).filter(|app| app.user == user).collect())
}

/// Combines the earlier applications of `user` with the unfinished applications of all users.
pub fn to_model(cluster: &Cluster, user: &str, earlier: &[AppReport]) -> Submissions {
    let mut submissions = Submissions::default();
    let own = submissions.by_user.entry(user.to_owned()).or_default();
    let paths = QueuePaths::of(cluster);
    own.list = earlier.iter().filter_map(|app| to_submission(app, &paths)).collect();
    own.most_running = most_at_once(earlier);

    let mut in_list = BTreeMap::<&str, u64>::new();
    for app in cluster.apps.iter().filter(|app| !app.is_placeholder) {
        let queue = cluster.queues[app.queue].path.clone();
        let submission = Submission { id: Some(app.id), name: app.name.clone(), queue, ..Submission::default() };
        submissions.by_user.entry(app.user.clone()).or_default().list.push(submission);
        let is_runnable = !app.is_held() && app.wait != Some(Wait::Unexplained);
        *in_list.entry(&app.user).or_default() += u64::from(is_runnable);
    }
    for own in submissions.by_user.values_mut() {
        own.list.order_by_key(|submission| submission.id);
        own.list.dedup_by_key(|submission| submission.id);
    }

    let mut in_queues = BTreeMap::<&str, u64>::new();
    for queue in &cluster.queues {
        for user in &queue.users {
            *in_queues.entry(&user.name).or_default() += user.active_apps + user.pending_apps;
            let own = submissions.by_user.entry(user.name.clone()).or_default();
            if user.active_apps + user.pending_apps > 0 && own.list.iter().all(|listed| listed.queue != queue.path) {
                own.list.push(Submission { queue: queue.path.clone(), ..Submission::default() });
            }
        }
    }
    for (user, running) in in_list.into_iter().chain(in_queues) {
        let own = submissions.by_user.entry(user.to_owned()).or_default();
        own.most_running = own.most_running.max(running);
    }
    submissions
}

fn has_started(app: &AppReport) -> bool {
    app.launched.is_some() || app.memory_mb_seconds > 0 || app.am_container.is_some()
}

/// Returns `None` if it shows nothing: it has no queue yet, or it failed for an unknown reason before it started.
fn to_submission(app: &AppReport, paths: &QueuePaths) -> Option<Submission> {
    let (queue, is_denied) = match app.state {
        AppState::Accepted | AppState::Running | AppState::Finished | AppState::Killed => (&*app.queue, false),
        AppState::Failed if has_started(app) => (&*app.queue, false),
        AppState::Failed => (app.diagnostics.split_once(DENIED_BY_ACL)?.1.split(['(', ' ']).next()?, true),
        _ => return None,
    };
    (app.id != AppId::default()).then(|| Submission {
        id: Some(app.id),
        name: app.name.clone(),
        queue: paths.full_path(queue).to_owned(),
        is_denied,
        has_succeeded: app.final_status == FinalStatus::Succeeded,
    })
}

/// An application names its queue by the full path or by the end of it, depending on the release.
pub struct QueuePaths<'a> {
    /// `None` for an ending that several leaves have.
    by_ending: BTreeMap<&'a str, Option<&'a str>>,
}

impl<'a> QueuePaths<'a> {
    pub fn of(cluster: &'a Cluster) -> Self {
        let mut by_ending = BTreeMap::new();
        for leaf in cluster.leaves() {
            let path = cluster.queues[leaf].path.as_str();
            for (dot, _) in path.match_indices('.') {
                by_ending.entry(&path[dot + 1..]).and_modify(|found| *found = None).or_insert(Some(path));
            }
        }
        Self { by_ending }
    }

    /// Returns the name itself unless it is the ending of exactly one leaf's path.
    pub fn full_path<'b>(&'b self, name: &'b str) -> &'b str {
        self.by_ending.get(name).copied().flatten().unwrap_or(name)
    }
}

/// Counts from the launch of each AM, because an application may have been held before that.
///
/// Not every application shows its launch. A queue releases a user's held applications in the order of submission, so
/// an application was no longer held when a later one in its queue ran.
fn most_at_once(apps: &[AppReport]) -> u64 {
    let mut latest_first: Vec<_> = apps.iter().collect();
    latest_first.order_by_key(|app| Reverse(app.started));
    let mut released_by = BTreeMap::<&str, u64>::new();
    let mut periods = Vec::new();
    for app in latest_first {
        let end = match &app.state {
            AppState::Accepted | AppState::Running => u64::MAX,
            state if state.is_final() => app.finished.unwrap_or(0),
            _ => continue,
        };
        let released = released_by.entry(&app.queue).or_insert(u64::MAX);
        if let Some(launched) = app.launched {
            *released = launched.min(*released);
        } else if has_started(app) {
            *released = end.saturating_sub(1).min(*released);
        }
        if end > *released {
            periods.push((*released, end));
        }
    }
    most_overlapping(periods)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn an_application_without_a_launch_time_counts_once_a_later_one_in_its_queue_has_run() {
        let app = |started, state, queue: &str| AppReport {
            started: Some(started),
            finished: Some(50),
            memory_mb_seconds: u64::from(state == AppState::Finished),
            state,
            queue: queue.into(),
            ..AppReport::default()
        };
        assert_eq!(most_at_once(&[app(10, AppState::Accepted, "etl"), app(20, AppState::Finished, "etl")]), 2);
        assert_eq!(most_at_once(&[app(30, AppState::Accepted, "etl"), app(20, AppState::Finished, "etl")]), 1);
        assert_eq!(most_at_once(&[app(10, AppState::Accepted, "bi"), app(20, AppState::Finished, "etl")]), 1);
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn the_most_at_once_is_the_most_at_any_instant(runs in prop::collection::vec((0..20_u64, 0..20_u64), 0..12)) {
            let app = |(index, &(launch, end)): (usize, &(u64, u64))| {
                let queue = index.to_string();
                AppReport { queue, launched: (launch > 0).then_some(launch), finished: Some(end), state: AppState::Finished, ..AppReport::default() }
            };
            let at = |now| runs.iter().filter(|&&(launch, end)| launch > 0 && (launch..end).contains(&now)).count();
            let apps: Vec<_> = runs.iter().enumerate().map(app).collect();
            prop_assert_eq!(most_at_once(&apps), (0..20).map(at).max().unwrap() as u64);
        }
    }
}
