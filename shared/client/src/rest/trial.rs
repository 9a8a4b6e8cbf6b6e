//! Submits a trial application, reads what became of it, and kills it.

use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;
use yarn_error::{Error, Result};
use yarn_model::{AppId, AppState, Cluster, TRIAL_TYPE};

use super::reply::{malformed, read};
use super::submissions::QueuePaths;
use crate::{Request, Source, TrialRequest};

/// How long the ResourceManager gets to accept the trial, or to kill it.
const STATE_CHANGE_TIME: Duration = Duration::from_secs(30);
const FIRST_PAUSE: Duration = Duration::from_millis(10);
const LONGEST_PAUSE: Duration = Duration::from_millis(500);

#[derive(Deserialize)]
struct Reply {
    app: TrialApp,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct TrialApp {
    pub user: String,
    pub state: AppState,
    pub diagnostics: String,
    queue: String,
}

impl TrialApp {
    pub fn queue_path(&self, cluster: &Cluster) -> String {
        QueuePaths::of(cluster).full_path(&self.queue).to_owned()
    }
}

/// Calls `attempt` at growing intervals until it returns a value or `limit` has passed.
pub fn poll<T>(limit: Duration, mut attempt: impl FnMut() -> Option<T>) -> Option<T> {
    let start = Instant::now();
    let mut pause = FIRST_PAUSE;
    loop {
        let found = attempt();
        if found.is_some() || start.elapsed() >= limit {
            return found;
        }
        std::thread::sleep(pause);
        pause = (pause * 2).min(LONGEST_PAUSE);
    }
}

pub fn new_id(source: &dyn Source) -> Result<AppId> {
    let request = Request::Trial(TrialRequest::NewId);
    let body = source.fetch(&request)?;
    let id = AppId::find_all(&String::from_utf8_lossy(&body)).next();
    id.ok_or_else(|| malformed(source, request, "it has no application ID"))
}

/// Returns the ResourceManager's message if it rejects the application at once.
pub fn submit(source: &dyn Source, id: AppId, name: &str, queue: &str) -> Result<Option<String>> {
    let request = TrialRequest::Submit { id, name: name.to_owned(), queue: queue.to_owned() };
    match source.fetch(&Request::Trial(request)) {
        Ok(_) => Ok(None),
        Err(error) => rejection(&error).map(Some).ok_or(error),
    }
}

/// Placement rules and ACLs reject a submission with a `BadRequestException`. Other errors are about the request.
fn rejection(error: &Error) -> Option<String> {
    let reply: Value = serde_json::from_str(&error.response.as_ref()?.text).ok()?;
    let exception = reply.get("RemoteException").unwrap_or(&reply);
    if exception["exception"] != "BadRequestException" {
        return None;
    }
    exception["message"].as_str().map(str::to_owned)
}

fn read_app(source: &dyn Source, id: AppId) -> Result<TrialApp> {
    source.reset_timeout();
    Ok(read::<Reply>(source, Request::App(id))?.value.app)
}

/// Waits until the scheduler has accepted or rejected the application.
pub fn await_scheduler(source: &dyn Source, id: AppId) -> Result<TrialApp> {
    let decided = poll(STATE_CHANGE_TIME, || match read_app(source, id) {
        Ok(app) if app.state != AppState::Accepted && !app.state.is_final() => None,
        outcome => Some(outcome),
    });
    decided.unwrap_or_else(|| Err(Error::new(format!("the scheduler neither accepted nor rejected {id}"))))
}

/// Returns once the application has ended, or if the ResourceManager does not know it.
pub fn kill(source: &dyn Source, id: AppId) -> Result<()> {
    let mut last_error = None;
    let has_ended = poll(STATE_CHANGE_TIME, || {
        last_error = source.fetch(&Request::Trial(TrialRequest::Kill(id))).err();
        // Unlike the kill, this request follows a failover.
        match read_app(source, id) {
            Ok(app) => app.state.is_final().then_some(()),
            Err(error) => error.is_absent.then_some(()),
        }
    });
    has_ended.ok_or_else(|| {
        let reason = last_error.map_or("it has not ended yet".to_owned(), |error| error.message);
        Error::new(format!("the trial {id} could not be killed: {reason}"))
            .help(format!("run `yarn application -kill {id}`; otherwise YARN ends it when its AM fails to register"))
    })
}

/// Returns the memory of the trial's fair share. The Fair Scheduler gives none to an application that is not runnable.
pub fn fair_share_mb(source: &dyn Source, id: AppId) -> Option<i64> {
    source.reset_timeout();
    let page = source.fetch(&Request::Trial(TrialRequest::FairSchedulerPage)).ok()?;
    let page = String::from_utf8_lossy(&page);
    let row = page.lines().find(|line| line.contains(&format!(">{id}</a>")))?;
    // The columns are ID, user, name, type, queue and fair share.
    let cells: Vec<_> = row.split("\",\"").collect();
    match cells[..] {
        [_, _, _, TRIAL_TYPE, _, share, ..] => share.parse().ok(),
        _ => None,
    }
}
