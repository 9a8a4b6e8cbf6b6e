//! `yarn-why`: why is this application waiting?

pub mod flags;
mod progress;
pub mod report;

use std::process::ExitCode;

use flags::WhyFlags;
use progress::{Limits, Progress};
use report::{Explanation, ProgressAnswer, Selected, WhyReport};
use yarn_client::{Demo, Source, rest};
use yarn_error::{Error, Result};
use yarn_logs::container_logs::AppHistory;
use yarn_model::{App, AppId, Snapshot, Trace};
use yarn_output::console::Console;
use yarn_scheduler::Diagnosis;

use super::definition::{Completion, Definition, generated_files};
use super::run::{Status, print_errors_and_gaps, run};
use super::steps::diagnoses::{Blacklists, MAX_DETAILED_APPS, diagnose_all};
use super::steps::ids;
use super::steps::selection::UserFilter;
use super::steps::snapshot::{fetch_snapshot, queue_named, require_apps, with_inferred_settings};

pub const DEFINITION: Definition = Definition {
    name: "yarn-why",
    summary: "why is this application waiting?",
    flags: <WhyFlags as clap::CommandFactory>::command,
    arguments: Some(Completion::WaitingApps),
    queues: Completion::Queues,
    takes_files: false,
    demo: Demo::WITHOUT_LOGS,
    demo_arguments: "--user nobody",
    files: generated_files!("yarn-why"),
};

/// Runs `yarn-why`: prints the answers and the errors, and returns the exit status.
pub fn yarn_why(flags: &WhyFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| {
        let mut errors = Vec::new();
        let ids = ids::parse_if_given(&flags.given, flags.ids, &mut errors)?;
        let (source, snapshot) = fetch_snapshot(&flags.common, console, &[])?;
        let (report, status) = answer(flags, console, source.as_ref(), snapshot, ids, errors)?;
        console.answer(&report)?;
        print_errors_and_gaps(console, &report.errors(), Some(source.as_ref()));
        Ok(status)
    })
}

/// Returns the report for a source that is already open.
pub(super) fn report(flags: &WhyFlags, console: &Console, source: &dyn Source) -> Result<(WhyReport, Status)> {
    let mut errors = Vec::new();
    let ids = ids::parse_if_given(&flags.given, flags.ids, &mut errors)?;
    let snapshot = with_inferred_settings(&flags.common, rest::fetch_snapshot(source, &[])?);
    answer(flags, console, source, snapshot, ids, errors)
}

/// Explains the applications with these IDs. Without IDs, it explains those that the flags select.
fn answer(
    flags: &WhyFlags,
    console: &Console,
    source: &dyn Source,
    mut snapshot: Snapshot,
    ids: Option<Vec<AppId>>,
    mut errors: Vec<(String, Error)>,
) -> Result<(WhyReport, Status)> {
    require_apps(&snapshot)?;
    let mut positions = Vec::new();
    let mut absent = Vec::new();
    let mut selection = None;
    if let Some(ids) = &ids {
        for &id in ids {
            match snapshot.cluster.apps.iter().position(|app| app.id == id && !app.is_placeholder) {
                Some(position) => positions.push(position),
                None => absent.push(id),
            }
        }
    } else {
        let selected;
        (positions, selected) = select(flags, &snapshot)?;
        selection = Some(selected);
    }

    let mut explanations = explain(flags, console, source, &mut snapshot, &positions);
    // A list of waiting applications is grouped by blocker, and does not show their progress.
    if ids.is_some() || positions.len() == 1 {
        add_progress(flags, source, &snapshot, &mut explanations);
    }
    for (id, outcome) in absent.iter().zip(rest::absent_app(source, &snapshot, &absent)) {
        match outcome {
            Ok(outcome) => explanations.push(Explanation::NotInScheduler(outcome)),
            Err(error) => errors.push((id.to_string(), error)),
        }
    }
    if let Some(ids) = &ids {
        explanations.sort_by_cached_key(|explanation| ids.iter().position(|&id| id == explanation.app_id(&snapshot)));
    }
    let status = Status::of_inputs(&errors, explanations.iter().any(Explanation::is_blocked));
    Ok((WhyReport::new(&snapshot, &explanations, &errors, selection), status))
}

/// Returns the positions of the waiting applications that the flags select, and a description of that selection.
fn select(flags: &WhyFlags, snapshot: &Snapshot) -> Result<(Vec<usize>, Selected)> {
    let cluster = &snapshot.cluster;
    let caller = &snapshot.caller.user;
    let queue = flags.queue.as_deref().map(|name| queue_named(snapshot, name)).transpose()?;
    let matches = |app: &App| {
        !app.is_placeholder
            && queue.is_none_or(|queue| cluster.is_within(app.queue, queue))
            && flags.name.as_ref().is_none_or(|name| app.name.contains(name))
    };
    let matching = (0..cluster.apps.len()).filter(|&position| matches(&cluster.apps[position]));
    let (mut positions, mut running): (Vec<_>, Vec<_>) =
        matching.partition(|&position| cluster.apps[position].needs_containers());

    let users = UserFilter::new(&flags.common, flags.all, queue.is_some(), flags.name.is_some());
    let belongs_to_caller = |&position: &usize| cluster.apps[position].user == *caller;
    let is_caller_only = users.is_caller_only(positions.iter().any(belongs_to_caller));
    if is_caller_only {
        positions.retain(belongs_to_caller);
        running.retain(belongs_to_caller);
    }

    let mut description = match queue.map(|queue| &cluster.queues[queue].path) {
        Some(path) if is_caller_only => format!("of {caller} in {path}"),
        Some(path) => format!("in {path}"),
        None if is_caller_only => format!("of {caller}"),
        None => "on the cluster".to_owned(),
    };
    if let Some(name) = &flags.name {
        description += &format!(" with '{name}' in the name");
    }
    if cluster.has_skipped_values {
        description += " that could be read";
    } else if !is_caller_only && !cluster.apps_complete {
        description += &format!(" that {caller} can see");
    }
    let running = running.into_iter().map(|position| cluster.apps[position].id).collect();
    Ok((positions, Selected { description, running }))
}

fn explain(
    flags: &WhyFlags,
    console: &Console,
    source: &dyn Source,
    snapshot: &mut Snapshot,
    positions: &[usize],
) -> Vec<Explanation> {
    let diagnoses = diagnose_all(source, snapshot, positions, Blacklists::IfBlocked);
    let cluster = &snapshot.cluster;
    let traces = if flags.activities { record_activities(console, source, snapshot, &diagnoses) } else { Vec::new() };

    let mut searched: Vec<&Diagnosis> = Vec::new();
    let mut explanations = Vec::new();
    for diagnosis in &diagnoses {
        // In a long list, fixes are searched only for the first application with each cause.
        let is_searched = positions.len() <= MAX_DETAILED_APPS
            || (searched.len() < MAX_DETAILED_APPS
                && !searched.iter().any(|other| other.has_same_cause(diagnosis, cluster)));
        let mut fixes = None;
        if is_searched {
            searched.push(diagnosis);
            fixes = Some(yarn_scheduler::fixes_for(cluster, &snapshot.nodes, diagnosis, &snapshot.caller));
        }
        let app_id = cluster.apps[diagnosis.app].id;
        let trace = traces.iter().find(|(id, _)| *id == app_id).map(|(_, trace)| trace.clone());
        explanations.push(Explanation::InScheduler { diagnosis: diagnosis.clone(), fixes, trace, progress: None });
    }
    explanations
}

/// Reads the progress of the running applications. Each one costs several requests.
fn add_progress(flags: &WhyFlags, source: &dyn Source, snapshot: &Snapshot, explanations: &mut [Explanation]) {
    let mut running = Vec::new();
    for explanation in explanations {
        let Explanation::InScheduler { diagnosis, progress, .. } = explanation else { continue };
        let app = &snapshot.cluster.apps[diagnosis.app];
        if app.registered && !app.details_hidden && running.len() < MAX_DETAILED_APPS {
            running.push((app, progress));
        }
    }
    let history = AppHistory::new(source, None);
    let limits = Limits::new(flags.stalled_after);
    let apps: Vec<&App> = running.iter().map(|(app, _)| *app).collect();
    let answers = rest::in_parallel(&apps, |app| {
        let evidence = progress::gather(source, &history, app, limits.without_task);
        ProgressAnswer { progress: Progress::new(app.id, &evidence, limits), gaps: evidence.gaps }
    });
    for ((_, progress), answer) in running.into_iter().zip(answers) {
        *progress = Some(Box::new(answer));
    }
}

/// Records the scheduler's activities for the blocked applications.
fn record_activities(
    console: &Console,
    source: &dyn Source,
    snapshot: &Snapshot,
    diagnoses: &[Diagnosis],
) -> Vec<(AppId, Trace)> {
    let blocked = diagnoses.iter().filter(|diagnosis| !diagnosis.blockers.is_empty());
    let ids: Vec<_> =
        blocked.take(MAX_DETAILED_APPS).map(|diagnosis| snapshot.cluster.apps[diagnosis.app].id).collect();
    if ids.is_empty() {
        return Vec::new();
    }
    if !yarn_scheduler::scheduler_of(snapshot.cluster.scheduler).records_activities() {
        console.warn("--activities adds nothing: only the Capacity Scheduler records activities");
        return Vec::new();
    }
    let traces = rest::trace(source, snapshot, &ids);
    ids.into_iter().zip(traces).collect()
}
