//! Collects thread dumps of an application's running containers, with jstack or with a signal.

mod permission;
mod signal;

use std::collections::BTreeSet;
use std::fmt::Display;

use yarn_client::bundle::{Item, Outcome, key};
use yarn_client::rest::{history, in_parallel};
use yarn_client::{Daemon, DaemonRequest, Request};
use yarn_error::{Error, Result};
use yarn_logs::container_logs::AppHistory;
use yarn_model::history::{AppReport, Container};
use yarn_model::{Caller, ContainerId};

use super::daemon_threads::{DUMP_COUNT, JVM_DUMP_HEADING};
use super::session::Session;

/// How much of the end of a launch script is read to find the container's command.
const LAUNCH_SCRIPT_TAIL_BYTES: u64 = 256 << 10;
const JVM_FRAMEWORKS: [&str; 4] = ["SPARK", "MAPREDUCE", "TEZ", "FLINK"];

/// What kind of process a container starts.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Process {
    Jvm,
    Other,
    Unknown,
}

/// Dumps the containers of `app` that are in `requested`. If none of them is, it dumps every container with a JVM.
pub fn collect(
    session: &Session,
    app_history: &AppHistory,
    app: &AppReport,
    requested: &[ContainerId],
    caller: &Caller,
) -> Result<()> {
    session.source.reset_timeout();
    if let Err(error) = permission::check(session.source, app_history.conf(), app, caller.clone()) {
        store_failure(session, app.id, Outcome::Forbidden, &error);
        return Ok(());
    }
    let mut containers = match running_containers(session, app_history, app) {
        Ok(containers) => containers,
        Err(error) => {
            store_failure(session, app.id, Outcome::from_error(&error), &error);
            return Ok(());
        }
    };
    let requested: BTreeSet<_> = requested.iter().copied().filter(|id| id.attempt.app == app.id).collect();
    for &id in &requested {
        if containers.iter().all(|container| container.id != id) {
            store_failure(session, id, Outcome::Failed, &Error::new(format!("{id} is not running")));
        }
    }
    containers.retain(|container| requested.is_empty() || requested.contains(&container.id));
    let containers = dump_with_jstack(session, app_history, app, containers)?;

    let processes = in_parallel(&containers, |container| detect_process(session, app_history, app, container));
    let mut targets = Vec::new();
    let mut risky_targets = 0;
    for (container, &process) in containers.iter().zip(&processes) {
        if process == Process::Jvm {
            targets.push(container);
        } else if !requested.is_empty() {
            targets.push(container);
            risky_targets += 1;
        }
    }
    if requested.is_empty() {
        report_skipped(session, app, &processes);
    }
    if targets.is_empty() {
        return Ok(());
    }
    if !session.progress.confirm(&signal_warning(app, targets.len(), risky_targets)) {
        store_failure(session, app.id, Outcome::Failed, &Error::new("the user declined to send the signal"));
        return Ok(());
    }
    signal::dump(session, app_history, app, &targets)
}

/// Records why there is no thread dump of an application or a container.
fn store_failure(session: &Session, id: impl Display, outcome: Outcome, error: &Error) {
    session.staging.add_without_file(Item::new(format!("container-threads/{id}"), "").with_error(outcome, error));
}

/// Records how many containers get no signal because they are not known to run a JVM.
fn report_skipped(session: &Session, app: &AppReport, processes: &[Process]) {
    let count = |kind| processes.iter().filter(|&&process| process == kind).count();
    let unknown = count(Process::Unknown);
    if unknown > 0 {
        let message = format!(
            "no signal was sent to containers whose launch script cannot be read ({unknown}), because they may not \
             run a JVM; to signal one, give its ID, which works from Hadoop 3.3 on"
        );
        store_failure(session, app.id, Outcome::Failed, &Error::new(message));
    }
    let other = count(Process::Other);
    if other > 0 {
        session.add_note(format!(
            "No signal was sent to containers of {} that start no JVM ({other}). To signal one, give its ID.",
            app.id
        ));
    }
}

fn signal_warning(app: &AppReport, targets: usize, risky_targets: usize) -> String {
    let risk =
        if risky_targets > 0 { format!(", {risky_targets} of them not known to start a JVM") } else { String::new() };
    format!(
        "this sends SIGQUIT to every process in containers of {} ({targets} in total{risk}). A JVM prints its threads \
         and continues. Any other process, such as PySpark's Python, can be killed, and the job may then fail.",
        app.id
    )
}

fn running_containers(session: &Session, app_history: &AppHistory, app: &AppReport) -> Result<Vec<Container>> {
    let containers = match app_history.attempts(app)?.pop() {
        Some(attempt) if !app.has_ended() => {
            history::running_containers(session.source, attempt.id).map_err(signal::explain_missing_endpoint)?.value
        }
        _ => Vec::new(),
    };
    if containers.is_empty() {
        return Err(Error::new(format!("{} has no running container", app.id)));
    }
    Ok(containers)
}

/// Dumps the containers on NodeManagers that have a jstack endpoint, which needs no signal. Returns the others.
fn dump_with_jstack(
    session: &Session,
    app_history: &AppHistory,
    app: &AppReport,
    mut containers: Vec<Container>,
) -> Result<Vec<Container>> {
    let nodes: BTreeSet<_> = containers.iter().filter_map(|container| app_history.node_manager_of(container)).collect();
    let nodes: Vec<_> = nodes.into_iter().collect();
    let request = |node: &Daemon| Request::Daemon(DaemonRequest::AppJstack(node.clone(), app.id, DUMP_COUNT));
    let replies = in_parallel(&nodes, |node| session.source.fetch(&request(node)));
    for (node, reply) in nodes.iter().zip(replies) {
        if let Ok(dump) = reply
            && memchr::memmem::find(&dump, JVM_DUMP_HEADING.as_bytes()).is_some()
        {
            let key = key::container_threads(&key::daemon_name(node), &app.id.to_string());
            session.staging.add(Item::new(key, session.source.describe(&request(node))), &dump)?;
            containers.retain(|container| app_history.node_manager_of(container).as_ref() != Some(node));
        }
    }
    Ok(containers)
}

/// Decides by the command in the launch script. Hadoop 2 keeps no script with the logs, so the application type is
/// used if there is none.
fn detect_process(session: &Session, app_history: &AppHistory, app: &AppReport, container: &Container) -> Process {
    session.source.reset_timeout();
    let tail = app_history.list_logs(app, container).and_then(|listing| {
        app_history.read_tail(app, container, &listing, "launch_container.sh", LAUNCH_SCRIPT_TAIL_BYTES)
    });
    let script = tail.map(|tail| tail.bytes).unwrap_or_default();
    if let Some((_, command)) = String::from_utf8_lossy(&script).rsplit_once("\nexec ") {
        let runs_java = command.split([' ', '"', '(']).any(|word| word == "java" || word.ends_with("/java"));
        return if runs_java { Process::Jvm } else { Process::Other };
    }
    let application_type = app.application_type.to_uppercase();
    let is_jvm_framework = JVM_FRAMEWORKS.iter().any(|framework| application_type.contains(framework));
    if is_jvm_framework { Process::Jvm } else { Process::Unknown }
}
