//! The timeline server's account of applications, which outlives the ResourceManager's.

use serde::Deserialize;

use super::time;
use crate::error::Result;
use crate::model::history::{Attempt, Container, Run};
use crate::model::{AppId, AttemptId, ContainerId};
use crate::rest::read;
use crate::rest::wire::{Lenient, Wrapped};
use crate::source::history::{History, Server};
use crate::source::{Request, Source};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct WireApp {
    app_state: String,
    #[serde(flatten)]
    rest: Details,
}

/// An attempt has some of an application's fields.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Details {
    name: String,
    user: String,
    queue: String,
    #[serde(rename = "type")]
    application_type: String,
    final_app_status: String,
    diagnostics_info: String,
    started_time: Lenient,
    finished_time: Lenient,
    app_attempt_id: String,
    am_container_id: String,
}

pub fn run(source: &dyn Source, server: &Server, id: AppId) -> Result<Run> {
    let WireApp { app_state, rest } = read(source, Request::History(History::TimelineApp(server.clone(), id)))?;
    Ok(Run {
        id,
        name: rest.name,
        user: rest.user,
        queue: rest.queue,
        application_type: rest.application_type,
        state: app_state,
        final_status: rest.final_app_status,
        diagnostics: rest.diagnostics_info,
        started: time(rest.started_time.0 as i64),
        finished: time(rest.finished_time.0 as i64),
        is_forgotten: true,
        ..Run::default()
    })
}

/// Each with its diagnostics.
pub fn attempts(source: &dyn Source, server: &Server, app: AppId) -> Result<Vec<(Attempt, String)>> {
    let attempt = |wire: Details| {
        let id = AttemptId { app, number: wire.app_attempt_id.rsplit('_').next()?.parse().ok()? };
        let (started, finished) = (time(wire.started_time.0 as i64), time(wire.finished_time.0 as i64));
        let master = ContainerId::parse(&wire.am_container_id).map(|id| Container::new(id, None, None));
        Some((Attempt { id, started, finished, master, logs_url: None }, wire.diagnostics_info))
    };
    let listed: Wrapped<Details> = read(source, Request::History(History::TimelineAttempts(server.clone(), app)))?;
    let mut attempts: Vec<_> = listed.0.into_iter().filter_map(attempt).collect();
    attempts.sort_by_key(|(attempt, _)| attempt.id);
    Ok(attempts)
}

pub fn containers(source: &dyn Source, server: &Server, id: AttemptId) -> Result<Vec<Container>> {
    super::containers(source, History::TimelineContainers(server.clone(), id))
}
