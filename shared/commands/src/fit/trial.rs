//! `--trial`: submits an application that takes no container, sees what the scheduler does with it, and kills it.

use std::time::Duration;

use yarn_client::rest::trial::{self, TrialApp};
use yarn_client::{Changes, Source, rest, run_with_cleanup};
use yarn_error::{Error, Result};
use yarn_model::{AppCounts, AppId, AppState, Cluster, Trial, TrialResult};
use yarn_output::console::Console;
use yarn_scheduler::scheduler_of;

/// The trial's name, unless placement may depend on the job's own name.
pub const TRIAL_NAME: &str = "yarn-fit trial";
/// The Fair Scheduler computes fair shares twice a second by default.
const SCHEDULER_UPDATE_TIME: Duration = Duration::from_secs(2);

pub struct TrialSubmission<'a> {
    pub user: &'a str,
    pub name: &'a str,
    /// The queue that the job names.
    pub requested: Option<&'a str>,
    /// The name under which the scheduler accepts that queue.
    pub queue: &'a str,
}

/// What a trial has shown.
pub struct Observation {
    pub trial: Trial,
    /// The user's weight in the queue, which is shown only while the user has an application there.
    pub user_weight: Option<f32>,
}

/// `before` is the cluster just before the trial. The inner error says why the trial showed nothing. The outer one is
/// returned if the trial may still be alive.
pub fn run(
    source: &dyn Source,
    console: &Console,
    before: &Cluster,
    submission: &TrialSubmission,
) -> Result<Result<Observation>> {
    let alive = Changes::default();
    let kill_after_signal = |alive: Option<AppId>| {
        if let Some(id) = alive
            && let Err(error) = trial::kill(source, id)
        {
            console.error(&error);
        }
    };
    run_with_cleanup(&alive, kill_after_signal, || {
        let observation = submit_and_observe(source, &alive, before, submission);
        let _guard = alive.delay_cleanup();
        if let Some(id) = alive.record(Option::take) {
            trial::kill(source, id)?;
        }
        Ok(observation)
    })
}

fn submit_and_observe(
    source: &dyn Source,
    alive: &Changes<Option<AppId>>,
    before: &Cluster,
    submission: &TrialSubmission,
) -> Result<Observation> {
    let id = trial::new_id(source)?;
    let rejection = {
        // A request that fails may still have reached the ResourceManager, so the ID is recorded first.
        let _guard = alive.delay_cleanup();
        alive.record(|alive| *alive = Some(id));
        trial::submit(source, id, submission.name, submission.queue)?
    };
    let (result, user_weight) = match rejection {
        Some(message) => (TrialResult::Rejected(message), None),
        None => observe(source, id, before, submission.user)?,
    };
    let apps_before = AppCounts {
        running_of_user: yarn_scheduler::running_apps_of(scheduler_of(before.scheduler), before, submission.user),
        in_cluster: before.apps_in_all_queues(),
    };
    let requested = submission.requested.map(str::to_owned);
    let trial = Trial { app: id, user: submission.user.to_owned(), requested, result, apps_before };
    Ok(Observation { trial, user_weight })
}

/// Returns what the scheduler did with the application, and the user's weight in its queue.
fn observe(source: &dyn Source, id: AppId, before: &Cluster, user: &str) -> Result<(TrialResult, Option<f32>)> {
    let app = trial::await_scheduler(source, id)?;
    if app.user != user {
        return Err(Error::new(format!("the ResourceManager took it for an application of {}, not {user}", app.user)));
    }
    match app.state {
        AppState::Accepted => {}
        AppState::Failed => return Ok((TrialResult::Rejected(app.diagnostics), None)),
        _ => return Err(Error::new(format!("{id} was killed by someone else"))),
    }
    let mut during = rest::fetch_queues(source)?.cluster;
    let queue = app.queue_path(&during);
    let is_runnable = if !during.rules.limits_running_apps {
        Some(true)
    } else if scheduler_of(during.scheduler).shows_queue_users() {
        trial::poll(SCHEDULER_UPDATE_TIME, || {
            let found = is_runnable_by_counts(before, &during, &queue, user);
            if found.is_none() {
                during = rest::fetch_queues(source).ok()?.cluster;
            }
            found
        })
    } else {
        is_runnable_by_fair_share(source, id, &app)
    };
    let user_weight = during.queue_at(&queue).and_then(|leaf| during.queues[leaf].user(user)).map(|user| user.weight);
    Ok((TrialResult::Accepted { queue, is_runnable }, user_weight))
}

/// A queue counts a runnable application for its user, and any other as held.
fn is_runnable_by_counts(before: &Cluster, during: &Cluster, path: &str, user: &str) -> Option<bool> {
    let counts = |cluster: &Cluster| {
        let Some(leaf) = cluster.queue_at(path) else { return (0, 0) };
        let queue = &cluster.queues[leaf];
        (queue.user(user).map_or(0, |user| user.active_apps + user.pending_apps), queue.held_apps)
    };
    let (runnable_before, held_before) = counts(before);
    let (runnable, held) = counts(during);
    match (runnable > runnable_before, held > held_before) {
        (true, false) => Some(true),
        (false, true) => Some(false),
        _ => None,
    }
}

/// No fair share proves that the trial is held only if a runnable application in its queue would have one.
fn is_runnable_by_fair_share(source: &dyn Source, id: AppId, app: &TrialApp) -> Option<bool> {
    let mut share_mb = None;
    trial::poll(SCHEDULER_UPDATE_TIME, || {
        share_mb = trial::fair_share_mb(source, id);
        share_mb.filter(|&mb| mb > 0)
    });
    if share_mb? > 0 {
        return Some(true);
    }
    let cluster = rest::fetch_queues(source).ok()?.cluster;
    yarn_scheduler::gives_every_app_a_share(&cluster, cluster.queue_at(&app.queue_path(&cluster))?).then_some(false)
}
