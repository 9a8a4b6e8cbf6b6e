//! Reads applications from the timeline server, which keeps them longer than the ResourceManager does.

use serde::Deserialize;
use yarn_error::Result;
use yarn_model::history::{AppReport, Attempt, Container, TimelineAttempt, TimelineDetails};
use yarn_model::{AppId, AppState, AttemptId, ContainerId, FinalStatus, Gaps, Order, Parsed};

use super::containers::read_containers;
use super::time::optional_time;
use crate::history::{HistoryRequest, Server};
use crate::rest::wire::{Lenient, Wrapped};
use crate::rest::{malformed, read};
use crate::{Request, Source};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireApp {
    app_id: String,
    app_state: AppState,
    name: String,
    user: String,
    queue: String,
    #[serde(rename = "type")]
    application_type: String,
    final_app_status: FinalStatus,
    diagnostics_info: String,
    started_time: Lenient,
    finished_time: Lenient,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct WireAttempt {
    app_attempt_id: String,
    am_container_id: String,
    diagnostics_info: String,
    started_time: Lenient,
    finished_time: Lenient,
}

/// Reads an application without its attempts.
pub fn app_report(source: &dyn Source, server: &Server, id: AppId) -> Result<AppReport> {
    let request = Request::History(HistoryRequest::TimelineApp(server.clone(), id));
    let mut gaps = Gaps::default();
    let wire: WireApp = gaps.unpack(read(source, request.clone())?);
    if wire.app_id.is_empty() && wire.app_state == AppState::Unknown {
        return Err(malformed(source, request, "it describes no application"));
    }
    // Only the ResourceManager reports an application's end. If it lost the application, the state here never changes.
    let mut details = TimelineDetails::default();
    let mut state = wire.app_state;
    if !state.is_final() && state != AppState::Unknown {
        details.unfinished_state = Some(state);
        state = AppState::Unknown;
    }
    Ok(AppReport {
        id,
        name: wire.name,
        user: wire.user,
        queue: wire.queue,
        application_type: wire.application_type,
        state,
        final_status: wire.final_app_status,
        diagnostics: wire.diagnostics_info,
        started: optional_time(wire.started_time.0 as i64),
        finished: optional_time(wire.finished_time.0 as i64),
        is_unknown_to_rm: true,
        timeline: Some(details),
        gaps,
        ..AppReport::default()
    })
}

/// Lists an application's attempts in order.
pub fn attempts(source: &dyn Source, server: &Server, app: AppId) -> Result<Parsed<Vec<TimelineAttempt>>> {
    let request = Request::History(HistoryRequest::TimelineAttempts(server.clone(), app));
    let reply = read::<Wrapped<WireAttempt>>(source, request)?;
    Ok(reply.map(|list| {
        let mut attempts: Vec<_> = list.0.into_iter().filter_map(|wire| wire.into_attempt(app)).collect();
        attempts.order_by_key(|entry| entry.attempt.id);
        attempts
    }))
}

impl WireAttempt {
    fn into_attempt(self, app: AppId) -> Option<TimelineAttempt> {
        let attempt = Attempt {
            id: AttemptId { app, number: AttemptId::find(&self.app_attempt_id)?.number },
            started: optional_time(self.started_time.0 as i64),
            finished: optional_time(self.finished_time.0 as i64),
            am_container: ContainerId::parse(&self.am_container_id).map(Container::new),
            logs_url: None,
        };
        Some(TimelineAttempt { attempt, diagnostics: self.diagnostics_info })
    }
}

pub fn containers(source: &dyn Source, server: &Server, attempt: AttemptId) -> Result<Parsed<Vec<Container>>> {
    read_containers(source, HistoryRequest::TimelineContainers(server.clone(), attempt))
}
