//! `yarn-why`.

use std::process::ExitCode;

use super::look::inferred;
use super::{Status, ids, look, queue_named, require_apps, run};
use crate::cli::WhyFlags;
use crate::error::{Error, Result};
use crate::model::{AppId, Scheduler, Snapshot};
use crate::report::{Console, Explained, WhyReport};
use crate::rest;
use crate::schedule::{self, Diagnosis};
use crate::source::Source;

/// For how many applications the costly parts are done: a request each, or a search for fixes.
const MOST_IN_DEPTH: usize = 24;

/// Runs `yarn-why`: prints the answers and the errors, and returns the exit status.
pub fn yarn_why(flags: &WhyFlags) -> ExitCode {
    run(&flags.common, |console| {
        let mut errors = Vec::new();
        let ids = given_ids(flags, &mut errors)?;
        ids::unless_only_error(ids.as_ref().is_none_or(|ids| !ids.is_empty()), &errors)?;
        let (source, snapshot) = look(&flags.common, console, &[])?;
        let (report, status) = answer(flags, console, source.as_ref(), snapshot, ids, &mut errors)?;
        console.answer(&report)?;
        errors.iter().for_each(|(_, error)| console.error(error));
        source.lacking().iter().filter(|_| errors.is_empty()).for_each(|text| console.warn(text));
        Ok(status)
    })
}

pub(super) fn report(flags: &WhyFlags, console: &Console, source: &dyn Source) -> Result<(WhyReport, Status)> {
    let mut errors = Vec::new();
    let ids = given_ids(flags, &mut errors)?;
    answer(flags, console, source, inferred(&flags.common, rest::look(source, &[])?), ids, &mut errors)
}

fn answer(
    flags: &WhyFlags,
    console: &Console,
    source: &dyn Source,
    mut snapshot: Snapshot,
    ids: Option<Vec<AppId>>,
    errors: &mut Vec<(String, Error)>,
) -> Result<(WhyReport, Status)> {
    require_apps(&snapshot)?;
    let position =
        |snapshot: &Snapshot, id: AppId| snapshot.cluster.apps.iter().position(|app| app.id == id && !app.unseen);
    let (positions, selection) = match &ids {
        Some(ids) => (ids.iter().filter_map(|&id| position(&snapshot, id)).collect(), None),
        None => select(flags, &snapshot).map(|(positions, selection)| (positions, Some(selection)))?,
    };
    let mut explained = explain(flags, console, source, &mut snapshot, &positions);

    let absent: Vec<_> = ids.iter().flatten().copied().filter(|&id| position(&snapshot, id).is_none()).collect();
    for (id, outcome) in absent.iter().zip(rest::absent_app(source, &snapshot, &absent)) {
        match outcome {
            Ok(outcome) => explained.push(Explained::Absent(outcome)),
            Err(error) => errors.push((id.to_string(), error)),
        }
    }
    let id_of = |explained: &Explained| match explained {
        Explained::Unfinished { diagnosis, .. } => snapshot.cluster.apps[diagnosis.app].id,
        Explained::Absent(outcome) => outcome.id,
    };
    explained.sort_by_cached_key(|one| ids.iter().flatten().position(|&id| id == id_of(one)));

    let is_held = |one: &Explained| match one {
        Explained::Unfinished { diagnosis, .. } => !diagnosis.blockers.is_empty(),
        Explained::Absent(outcome) => outcome.is_stalled(),
    };
    let status = if errors.is_empty() { Status::found_if(explained.iter().any(is_held)) } else { Status::NoAnswer };
    Ok((WhyReport::new(&snapshot, &explained, errors, selection), status))
}

/// None when the applications are to be selected. An argument without an ID goes to `errors`.
fn given_ids(flags: &WhyFlags, errors: &mut Vec<(String, Error)>) -> Result<Option<Vec<AppId>>> {
    Ok(Some(ids::given(&flags.given, flags.ids, errors)?).filter(|_| flags.ids || !flags.given.is_empty()))
}

/// The short applications that the flags pick, and that choice in words.
fn select(flags: &WhyFlags, snapshot: &Snapshot) -> Result<(Vec<usize>, String)> {
    let cluster = &snapshot.cluster;
    let queue = flags.queue.as_deref().map(|name| queue_named(snapshot, name)).transpose()?;
    let user = (!flags.all && queue.is_none()).then_some(&snapshot.caller.user);
    let is_picked = |&position: &usize| {
        let app = &cluster.apps[position];
        app.is_short()
            && user.is_none_or(|user| app.user == *user)
            && queue.is_none_or(|queue| cluster.is_within(app.queue, queue))
            && flags.name.as_ref().is_none_or(|name| app.name.contains(name))
    };
    let whose = match (user, queue) {
        (Some(user), _) => format!("of {user}"),
        (None, Some(queue)) => format!("in {}", cluster.queues[queue].path),
        (None, None) => "on the cluster".to_owned(),
    };
    let named = flags.name.as_ref().map(|name| format!(" with '{name}' in the name")).unwrap_or_default();
    let hides = user.is_none() && !cluster.apps_complete;
    let seen = if hides { format!(" that {} can see", snapshot.caller.user) } else { String::new() };
    Ok(((0..cluster.apps.len()).filter(is_picked).collect(), whose + &named + &seen))
}

fn explain(
    flags: &WhyFlags,
    console: &Console,
    source: &dyn Source,
    snapshot: &mut Snapshot,
    positions: &[usize],
) -> Vec<Explained> {
    let diagnoses = diagnose_all(source, snapshot, positions, true);
    let (cluster, held) = (&snapshot.cluster, || diagnoses.iter().filter(|diagnosis| !diagnosis.blockers.is_empty()));
    let traced: Vec<_> = held()
        .filter(|_| flags.activities)
        .take(MOST_IN_DEPTH)
        .map(|diagnosis| cluster.apps[diagnosis.app].id)
        .collect();
    let traces = match cluster.scheduler {
        _ if traced.is_empty() => Vec::new(),
        Scheduler::Capacity => rest::trace(source, snapshot, &traced),
        Scheduler::Fair | Scheduler::Fifo => {
            console.warn("--activities adds nothing: only the Capacity Scheduler keeps a trace");
            Vec::new()
        }
    };

    let mut searched: Vec<&Diagnosis> = Vec::new();
    let mut explained = Vec::new();
    for diagnosis in &diagnoses {
        let (app, blockers) = (&cluster.apps[diagnosis.app], &diagnosis.blockers);
        let same_group = |other: &&Diagnosis| {
            let firsts = other.blockers.first().zip(blockers.first());
            firsts.is_some_and(|(theirs, own)| {
                theirs.limit.is_same_as(&own.limit)
                    && (!own.limit.id.is_per_user() || cluster.apps[other.app].user == app.user)
            })
        };
        let searches =
            positions.len() <= MOST_IN_DEPTH || (searched.len() < MOST_IN_DEPTH && !searched.iter().any(same_group));
        searched.extend(searches.then_some(diagnosis));
        let fixes = searches.then(|| schedule::fixes_for(cluster, &snapshot.nodes, diagnosis, &snapshot.caller));
        let trace = traced.iter().zip(&traces).find(|(id, _)| **id == app.id).map(|(_, trace)| trace.clone());
        explained.push(Explained::Unfinished { diagnosis: diagnosis.clone(), fixes, trace });
    }
    explained
}

/// A blacklist costs a request, so it is read where nothing else is sure to explain the wait, and `thorough`ly for a few more.
pub fn diagnose_all(
    source: &dyn Source,
    snapshot: &mut Snapshot,
    positions: &[usize],
    thorough: bool,
) -> Vec<Diagnosis> {
    let diagnose =
        |snapshot: &Snapshot, position: usize| schedule::diagnose(&snapshot.cluster, &snapshot.nodes, position);
    let mut diagnoses = schedule::diagnose_each(&snapshot.cluster, &snapshot.nodes, positions);
    let is_sure = |diagnosis: &Diagnosis| diagnosis.blockers.first().is_none_or(|first| first.certain);
    let has_workers_to_place =
        |diagnosis: &&Diagnosis| snapshot.cluster.apps[diagnosis.app].registered && !diagnosis.blockers.is_empty();
    let mut candidates: Vec<_> =
        diagnoses.iter().filter(has_workers_to_place).filter(|diagnosis| thorough || !is_sure(diagnosis)).collect();
    candidates.sort_by_key(|diagnosis| is_sure(diagnosis));
    let read: Vec<_> = candidates.iter().take(MOST_IN_DEPTH).map(|diagnosis| diagnosis.app).collect();
    rest::read_blacklists(source, &mut snapshot.cluster, &read);
    for diagnosis in diagnoses.iter_mut().filter(|diagnosis| !snapshot.cluster.apps[diagnosis.app].blacklist.is_empty())
    {
        *diagnosis = diagnose(snapshot, diagnosis.app);
    }
    diagnoses
}
