//! Sends SIGQUIT to containers through the ResourceManager, and reads the thread dumps from their logs.

use std::collections::BTreeMap;
use std::time::Duration;

use yarn_client::bundle::{Item, key};
use yarn_client::rest::in_parallel;
use yarn_client::{DaemonRequest, Request};
use yarn_error::{Error, Result};
use yarn_logs::container_logs::AppHistory;
use yarn_model::history::{AppReport, Container};

use crate::daemon_threads::{DUMP_COUNT, JVM_DUMP_HEADING};
use crate::session::Session;

/// The default interval of a NodeManager's heartbeats. A signal reaches the node with its next heartbeat.
const HEARTBEAT: Duration = Duration::from_secs(1);
/// How many heartbeats to wait for the dumps to appear in the logs.
const MAX_HEARTBEATS: usize = 10;

#[derive(Clone)]
struct SignalState {
    /// The sizes of the container's log files before the first signal, by name.
    sizes_before: BTreeMap<String, u64>,
    signals_sent: usize,
}

pub fn dump(session: &Session, app_history: &AppHistory, app: &AppReport, containers: &[&Container]) -> Result<()> {
    session.source.reset_timeout();
    // A container whose logs cannot be listed gets no signal, because its dump could not be read.
    let states = in_parallel(containers, |container| {
        let listing = app_history.list_logs(app, container).map_err(|missing| Error::new(missing.message))?;
        let sizes_before = listing.files.into_iter().map(|file| (file.name, file.size)).collect();
        Ok(SignalState { sizes_before, signals_sent: 0 })
    });
    let mut targets: Vec<_> = containers.iter().copied().zip(states).collect();
    send_signals(session, &mut targets);

    let dumps = in_parallel(&targets, |(container, state)| {
        wait_for_dumps(session, app_history, app, container, &state.clone()?)
    });
    for (container, dumps) in containers.iter().zip(dumps) {
        let host = container.host.as_deref().unwrap_or("unknown");
        let key = key::container_threads(host, &container.id.to_string());
        let item = Item::new(key, session.source.describe(&signal_request(container)));
        match dumps {
            Ok(dumps) => session.staging.add(item, &dumps)?,
            Err(error) => session.staging.add_without_file(item.failed(&error)),
        }
    }
    Ok(())
}

fn signal_request(container: &Container) -> Request {
    Request::Daemon(DaemonRequest::SignalThreadDump(container.id))
}

/// Signals the containers in rounds. After a failure, a container gets no more signals.
fn send_signals(session: &Session, targets: &mut [(&Container, Result<SignalState>)]) {
    for round in 0..DUMP_COUNT {
        session.progress.set_progress(round as u64, DUMP_COUNT as u64);
        for (container, result) in targets.iter_mut() {
            let Ok(state) = result else { continue };
            if state.signals_sent < round {
                continue;
            }
            match session.source.fetch(&signal_request(container)) {
                Ok(_) => state.signals_sent += 1,
                Err(error) if round == 0 => *result = Err(explain_missing_endpoint(error)),
                // The container has probably ended. Its earlier dumps are still collected.
                Err(_) => {}
            }
        }
        let is_last_round = round + 1 == DUMP_COUNT;
        session.wait(if is_last_round { HEARTBEAT } else { session.plan.dump_interval.max(HEARTBEAT) });
    }
}

/// Replaces the error of a release that does not have the endpoints for containers.
pub fn explain_missing_endpoint(error: Error) -> Error {
    match error.http_status() {
        Some(404 | 405) => Error::new(
            "containers can be signalled over REST from Hadoop 3.3 on; from 2.8 on, use `yarn container -signal`",
        ),
        _ => error,
    }
}

/// Reads the container's logs until they have a dump for each signal, or until the time is up.
fn wait_for_dumps(
    session: &Session,
    app_history: &AppHistory,
    app: &AppReport,
    container: &Container,
    state: &SignalState,
) -> Result<Vec<u8>> {
    let mut dumps = Vec::new();
    for _ in 0..MAX_HEARTBEATS {
        dumps = read_new_dumps(session, app_history, app, container, &state.sizes_before)?;
        if memchr::memmem::find_iter(&dumps, JVM_DUMP_HEADING).count() >= state.signals_sent {
            break;
        }
        session.wait(HEARTBEAT);
    }
    if dumps.is_empty() {
        return Err(Error::new(format!("{} got the signal, and wrote no dump to its logs", container.id)));
    }
    Ok(dumps)
}

/// Returns what each log file has gained, from its first new dump on. A JVM writes dumps to its standard output.
fn read_new_dumps(
    session: &Session,
    app_history: &AppHistory,
    app: &AppReport,
    container: &Container,
    sizes_before: &BTreeMap<String, u64>,
) -> Result<Vec<u8>> {
    let listing = app_history.list_logs(app, container).map_err(|missing| Error::new(missing.message))?;
    let mut dumps = Vec::new();
    for file in &listing.files {
        let size_before = sizes_before.get(&file.name).copied().unwrap_or(0);
        if file.size <= size_before {
            continue;
        }
        let tail = app_history
            .read_tail(app, container, &listing, &file.name, session.plan.limits.container_log_bytes)
            .map_err(|missing| Error::new(missing.message))?;
        let new_length = tail.size.saturating_sub(size_before) as usize;
        let new_text = &tail.bytes[tail.bytes.len().saturating_sub(new_length)..];
        if let Some(heading) = memchr::memmem::find(new_text, JVM_DUMP_HEADING.as_bytes()) {
            // The dump starts one line before its heading, with the time.
            let start = memchr::memrchr_iter(b'\n', &new_text[..heading]).nth(1).map_or(0, |newline| newline + 1);
            dumps.extend_from_slice(&new_text[start..]);
        }
    }
    Ok(dumps)
}
