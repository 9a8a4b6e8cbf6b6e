//! The steps of a collection in order: fetch the items, remove their secrets, and write the archive.

use std::collections::BTreeMap;
use std::io::Write;
use std::sync::Arc;

use yarn_client::bundle::{Bundle, FORMAT, Finding, Manifest, StoredCaller, key};
use yarn_client::{Daemon, Source};
use yarn_error::{Error, Result};
use yarn_logs::container_logs::AppHistory;

use super::cluster_state::{self, ClusterState};
use super::command_runner::CommandRunner;
use super::plan::{BundleKind, DiagnosticCommand, Limits, Plan};
use super::progress::ProgressReporter;
use super::recorder::Recorder;
use super::scrub::scrub_bundle;
use super::session::Session;
use super::staging::StagingFile;
use super::{cleanup, container_logs, container_threads, daemon_logs, daemon_threads, debug_log, write};

pub struct Collected {
    pub manifest: Manifest,
    /// The size of the bundle's file.
    pub bytes: u64,
    /// The IDs of the applications that could not be found, each with its error.
    pub unknown_apps: Vec<(String, Error)>,
}

pub fn collect(
    plan: &Plan,
    source: &dyn Source,
    progress: &dyn ProgressReporter,
    runner: &dyn CommandRunner,
) -> Result<Collected> {
    write::check_writable(&plan.file, plan.overwrite)?;
    if let Some(names_file) = &plan.names_file {
        write::check_writable(names_file, plan.overwrite)?;
        if write::is_same_file(names_file, &plan.file) {
            return Err(Error::new("--names-file and --file are the same file").help("give them different names"));
        }
    }
    let session = Session::new(plan, source, progress)?;
    cleanup::run_with_cleanup(&session.cleanup, source, progress, || {
        let (mut manifest, state) = fetch_items(&session, runner)?;
        let bytes = scrub_and_write(&session, &mut manifest, &state, runner)?;
        Ok(Collected { manifest, bytes, unknown_apps: state.unknown_apps })
    })
}

/// Fetches everything into the session's staging file, and returns a manifest for it.
fn fetch_items(session: &Session, runner: &dyn CommandRunner) -> Result<(Manifest, ClusterState)> {
    let Session { plan, source, progress, .. } = *session;
    progress.start_step("cluster state");
    let recorder = Recorder::new(source);
    let app_history = AppHistory::new(&recorder, plan.log_server.as_deref());
    let mut state = cluster_state::fetch(session, &recorder, &app_history)?;
    let collected_at = source.now();
    let origin = source.origin();
    if state.apps.is_empty() && !state.unknown_apps.is_empty() {
        let (_, error) = state.unknown_apps.remove(0);
        return Err(error);
    }
    record_command_requests(plan, &recorder, &state, runner);

    if let Some(requested) = &plan.thread_dumps {
        progress.start_step("container thread dumps");
        let caller = state.snapshot.as_ref().map_or_else(|| source.caller(), |snapshot| snapshot.caller.clone());
        for app in &state.apps {
            container_threads::collect(session, &app_history, app, requested, &caller)?;
        }
    }
    progress.start_step("container logs");
    let node_managers = container_logs::collect(session, &app_history, &state.apps)?;
    recorder.store(&session.staging)?;

    if plan.kind != BundleKind::Cluster {
        let mut daemons = select_daemons(session, node_managers);
        // The logs are fetched first, because a daemon also writes each thread dump to its log.
        progress.start_step("daemon logs");
        daemon_logs::collect(session, &daemons, &state.apps, collected_at)?;
        if plan.kind == BundleKind::App {
            daemons.retain(|daemon| *daemon != Daemon::ResourceManager);
        }
        progress.start_step("daemon thread dumps");
        daemon_threads::collect(session, daemons)?;
    }
    if let Some(duration) = plan.debug_log {
        progress.start_step("scheduler DEBUG log");
        let scheduler = state.snapshot.as_ref().map(|snapshot| snapshot.cluster.scheduler);
        debug_log::collect(session, duration, scheduler)?;
    }

    let caller = source.caller();
    let manifest = Manifest {
        format: FORMAT,
        tool: concat!("yarn-collect ", env!("CARGO_PKG_VERSION")).to_owned(),
        kind: plan.kind.name().to_owned(),
        time: humantime::format_rfc3339_millis(collected_at).to_string(),
        source: origin,
        release: state.release.clone(),
        applications: state.apps.iter().map(|app| app.id.to_string()).collect(),
        caller: StoredCaller {
            user: caller.user,
            groups: caller.groups,
            groups_from_cluster: caller.groups_from_cluster,
        },
        anonymized: plan.anonymize,
        caps: size_limits_by_flag(plan.limits),
        notes: session.notes(),
        items: session.staging.items(),
        ..Manifest::default()
    };
    Ok((manifest, state))
}

/// Runs the commands through the recorder, so that the bundle has every reply that they need.
fn record_command_requests(plan: &Plan, recorder: &Recorder, state: &ClusterState, runner: &dyn CommandRunner) {
    for &command in BundleKind::Cluster.commands() {
        recorder.reset_timeout();
        runner.run(command, &[], recorder);
    }
    if plan.kind == BundleKind::App {
        for &command in BundleKind::App.commands() {
            recorder.reset_timeout();
            runner.run(command, &state.app_ids(), recorder);
        }
        recorder.reset_timeout();
        runner.request_usage(&state.app_ids(), plan, recorder);
    }
}

/// Returns the ResourceManager and the first `--max-nodes` different NodeManagers.
fn select_daemons(session: &Session, mut node_managers: Vec<Daemon>) -> Vec<Daemon> {
    let mut seen = std::collections::BTreeSet::new();
    node_managers.retain(|node| seen.insert(key::daemon_name(node)));
    let max_nodes = session.plan.limits.nodes;
    if node_managers.len() > max_nodes {
        session.add_note(format!(
            "Logs and thread dumps were requested from {max_nodes} of {} NodeManagers (--max-nodes).",
            node_managers.len()
        ));
        node_managers.truncate(max_nodes);
    }
    [vec![Daemon::ResourceManager], node_managers].concat()
}

/// Returns the size limits that apply to this kind of bundle. The others are zero.
fn size_limits_by_flag(limits: Limits) -> BTreeMap<String, u64> {
    let flags = [
        ("max-container-log", limits.container_log_bytes),
        ("max-daemon-log", limits.daemon_log_bytes),
        ("max-size", limits.total_log_bytes),
    ];
    flags.into_iter().filter(|&(_, bytes)| bytes > 0).map(|(flag, bytes)| (flag.to_owned(), bytes)).collect()
}

/// Removes secrets, completes the manifest and writes the bundle. Returns the size of its file.
fn scrub_and_write(
    session: &Session,
    manifest: &mut Manifest,
    state: &ClusterState,
    runner: &dyn CommandRunner,
) -> Result<u64> {
    let Session { plan, source, progress, .. } = *session;
    progress.start_step("removing secrets");
    let findings_before = run_commands(plan, manifest, &session.staging, state, runner)?;
    let scrubbed = Arc::new(StagingFile::new(write::parent_directory(&plan.file))?);
    let replacements = scrub_bundle(manifest, &session.staging, &scrubbed, progress)?;
    manifest.anonymized |= source.is_anonymized();
    manifest.complete = !manifest.items.iter().any(|item| item.outcome.is_missing());
    manifest.findings = run_commands(plan, manifest, &scrubbed, state, runner)?;
    note_changed_findings(manifest, &findings_before);

    progress.start_step("writing the bundle");
    write::check_size(manifest)?;
    let summary = runner.summary(manifest);
    let bytes = write::write_atomically(&plan.file, plan.overwrite, &session.cleanup, |file| {
        write::write_archive(file, manifest, &summary, &scrubbed, progress)
    })?;
    if let Some(names_file) = &plan.names_file {
        let table = runner.names_table(&replacements);
        let result = write::write_atomically(names_file, plan.overwrite, &session.cleanup, |mut file| {
            file.write_all(table.as_bytes())
        });
        if let Err(error) = result {
            // The error says that no bundle was written.
            let _ = std::fs::remove_file(&plan.file);
            return Err(error);
        }
    }
    Ok(bytes)
}

/// Runs the summary's commands on the staged items, as a reader of the bundle would.
fn run_commands(
    plan: &Plan,
    manifest: &Manifest,
    staging: &Arc<StagingFile>,
    state: &ClusterState,
    runner: &dyn CommandRunner,
) -> Result<Vec<Finding>> {
    let bundle = Bundle::new(manifest.clone(), staging.clone())?;
    let mut commands = plan.kind.commands().to_vec();
    // yarn-why has nothing to explain about applications that have ended.
    if plan.kind == BundleKind::App && state.apps.iter().all(|app| app.has_ended()) {
        commands.retain(|&command| command != DiagnosticCommand::Why);
    }
    Ok(commands.into_iter().map(|command| runner.run(command, &state.app_ids(), &bundle)).collect())
}

/// Adds a note for each command whose findings or exit status differ from those before scrubbing.
fn note_changed_findings(manifest: &mut Manifest, findings_before: &[Finding]) {
    for (before, after) in findings_before.iter().zip(&manifest.findings) {
        if before.ids != after.ids || before.status != after.status {
            let ids = if before.ids.is_empty() { "nothing".to_owned() } else { before.ids.join(", ") };
            manifest.notes.push(format!(
                "Removing secrets or names changed the answer of `{}`. Before that, it found {ids}.",
                after.command
            ));
        }
    }
}
