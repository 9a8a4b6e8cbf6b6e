//! Reads application reports from the ResourceManager.

use serde::Deserialize;
use yarn_error::{Error, Result};
use yarn_model::history::{AppReport, Container};
use yarn_model::{AppId, AppState, ContainerId, FinalStatus, Gaps, LogAggregationStatus, Order, Parsed, TRIAL_TYPE};

use super::time::optional_time;
use crate::history::HistoryRequest;
use crate::rest::{one_app, read, release, stream};
use crate::{Request, Source};

#[derive(Deserialize)]
struct Reply {
    app: WireApp,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WireApp {
    id: String,
    name: String,
    user: String,
    queue: String,
    application_type: String,
    state: AppState,
    final_status: FinalStatus,
    diagnostics: String,
    started_time: i64,
    launch_time: i64,
    finished_time: i64,
    memory_seconds: i64,
    vcore_seconds: i64,
    log_aggregation_status: Option<LogAggregationStatus>,
    am_container_logs: String,
    am_host_http_address: Option<String>,
    master_node_id: Option<String>,
    #[serde(rename = "amRPCAddress")]
    am_rpc_address: Option<String>,
}

impl From<WireApp> for AppReport {
    fn from(wire: WireApp) -> Self {
        let am_id = ContainerId::find_all(&wire.am_container_logs).next();
        Self {
            id: AppId::find_all(&wire.id).next().unwrap_or_default(),
            name: wire.name,
            user: wire.user,
            queue: wire.queue,
            application_type: wire.application_type,
            state: wire.state,
            final_status: wire.final_status,
            diagnostics: wire.diagnostics,
            started: optional_time(wire.started_time),
            launched: optional_time(wire.launch_time),
            finished: optional_time(wire.finished_time),
            memory_mb_seconds: wire.memory_seconds.max(0) as u64,
            vcore_seconds: wire.vcore_seconds.max(0) as u64,
            log_aggregation: wire.log_aggregation_status.unwrap_or_default(),
            am_container: am_id.map(|id| Container::on_node(id, wire.master_node_id, wire.am_host_http_address)),
            am_port: wire.am_rpc_address.and_then(|address| address.rsplit_once(':')?.1.parse().ok()),
            // The start time is zero for a caller who may not view the application.
            is_viewable: wire.started_time > 0,
            ..Self::default()
        }
    }
}

/// Reads one application. The error is `is_absent` only if a ResourceManager answered that it does not know the ID.
pub fn app_report(source: &dyn Source, id: AppId) -> Result<AppReport> {
    match read::<Reply>(source, Request::App(id)) {
        Ok(reply) => {
            let mut gaps = Gaps::default();
            let wire = gaps.unpack(reply).app;
            Ok(AppReport { id, gaps, ..wire.into() })
        }
        Err(error) if error.is_absent => {
            let cluster = release::read(source).map_err(|error| Error { is_absent: false, ..error })?;
            Err(one_app::unknown(source, cluster.id, id))
        }
        Err(error) => Err(clarify_error(source, error)),
    }
}

/// Lists applications in order of submission, without the trials of `yarn-fit`. The list may include some that do not match the filters.
pub fn app_reports(
    source: &dyn Source,
    ended_since_ms: Option<u64>,
    user: Option<&str>,
) -> Result<Parsed<Vec<AppReport>>> {
    let request = Request::History(HistoryRequest::Apps { ended_since_ms, user: user.map(str::to_owned) });
    let reply =
        stream::list::<WireApp>(source, request, "apps", "app").map_err(|error| clarify_error(source, error))?;
    Ok(reply.map(|wire_apps| {
        let with_id = wire_apps.into_iter().filter(|wire| !wire.id.is_empty() && wire.application_type != TRIAL_TYPE);
        let mut apps: Vec<AppReport> = with_id.map(AppReport::from).collect();
        apps.order_by_key(|app| app.id);
        apps
    }))
}

/// If the server that sent an HTTP error is not a ResourceManager, returns the error that says so.
fn clarify_error(source: &dyn Source, error: Error) -> Error {
    if error.response.is_none() {
        return error;
    }
    release::read(source).err().unwrap_or(error)
}
