//! `yarn-size`: says how much memory a job should ask for.

mod cluster;
pub mod flags;
mod gather;
mod input;
pub mod report;
mod scheduling;
mod source;
mod spark_run;

use std::process::ExitCode;

use cluster::{JobRuns, RunReader};
use flags::{DEFAULT_RUNS, GroupBy, SizeFlags};
use gather::Selected;
use input::Inputs;
use report::{JobReport, Ranking, SizeReport};
use yarn_client::{Demo, Source, rest};
use yarn_collect::ProgressReporter;
use yarn_error::{Error, Result};
use yarn_model::{AppId, Snapshot};
use yarn_output::progress::Progress;
use yarn_sizing::{Action, Coverage, JobAdvice, Policy, Reason, Rounding};

use super::definition::{Completion, Definition, generated_files};
use super::report_parts::{Assumption, ClusterInfo};
use super::run::{Status, print_errors_and_gaps, run};
use super::steps::ids;
use super::steps::snapshot::with_inferred_settings;

pub const DEFINITION: Definition = Definition {
    name: "yarn-size",
    summary: "how much memory should this job ask for?",
    flags: <SizeFlags as clap::CommandFactory>::command,
    arguments: Some(Completion::RecentApps),
    queues: Completion::Queues,
    takes_files: true,
    demo: Demo::WITHOUT_LOGS,
    demo_arguments: "--all",
    files: generated_files!("yarn-size"),
};

/// Runs `yarn-size`: prints the answer and the errors, and returns the exit status.
pub fn yarn_size(flags: &SizeFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| {
        let mut errors = Vec::new();
        let inputs = input::from_flags(flags, &mut errors)?;
        let has_inputs = inputs.as_ref().is_none_or(|inputs| !inputs.apps.is_empty() || !inputs.logs.is_empty());
        ids::fail_if_only_error(has_inputs, &errors)?;

        let source = source::open(flags, inputs.as_ref(), console);
        let source = source.as_deref().map_err(Error::clone);
        let progress = Progress::new(flags.common.display(), false);
        progress.start_step("reading the runs");
        let gathered = read_runs(flags, inputs, source.clone(), &progress, &mut errors);
        progress.finish();
        let (jobs, selected) = gathered?;

        let report = build_report(flags, jobs, selected, source.clone(), &mut errors)?;
        console.answer(&report)?;
        print_errors_and_gaps(console, &report.errors(), None);
        let is_check = flags.check || flags.common.quiet;
        Ok(Status::of_inputs(&errors, is_check && report.has_changes()))
    })
}

/// Sends the requests that an answer about these applications needs, so that a recording source keeps the replies.
pub(super) fn request_usage(
    source: &dyn Source,
    apps: &[AppId],
    log_server: Option<&str>,
    history_server: Option<&str>,
) {
    let reader = RunReader::new(source, log_server, history_server);
    cluster::read_with_recent_runs(&reader, apps, DEFAULT_RUNS.into(), None, &mut Vec::new());
}

fn read_runs(
    flags: &SizeFlags,
    inputs: Option<Inputs>,
    source: Result<&dyn Source>,
    progress: &dyn ProgressReporter,
    errors: &mut Vec<(String, Error)>,
) -> Result<(Vec<JobRuns>, Option<Selected>)> {
    let reader =
        source.map(|source| RunReader::new(source, flags.past.log_server.as_deref(), flags.history_server.as_deref()));
    let Some(inputs) = inputs else {
        let (jobs, selected) = gather::from_selection(flags, &reader?, progress)?;
        return Ok((jobs, Some(selected)));
    };
    let mut jobs = gather::from_logs(&inputs.logs, progress, errors);
    match reader {
        Ok(reader) => {
            reader.source.reset_timeout();
            let latest_runs = jobs.iter_mut().flat_map(|job| job.runs.iter_mut().take(flags.runs.into()));
            for run in latest_runs.take(flags.max_apps as usize) {
                reader.look_up_outcome(run);
            }
            reader.source.reset_timeout();
            jobs.extend(cluster::read_with_recent_runs(
                &reader,
                &inputs.apps,
                flags.runs.into(),
                Some(progress),
                errors,
            ));
        }
        Err(error) => errors.extend(inputs.apps.iter().map(|id| (id.to_string(), error.clone()))),
    }
    Ok((jobs, None))
}

fn build_report(
    flags: &SizeFlags,
    jobs: Vec<JobRuns>,
    selected: Option<Selected>,
    source: Result<&dyn Source>,
    errors: &mut Vec<(String, Error)>,
) -> Result<SizeReport> {
    let snapshot = source.clone().and_then(|source| fetch_snapshot(flags, source));
    let rounding = snapshot.as_ref().ok().and_then(scheduling::rounding);
    let policy = Policy { headroom: flags.headroom, rounding: rounding.unwrap_or(Rounding::NONE) };
    let default_group = (selected.is_some() && flags.past.selection.name.is_none()).then_some(GroupBy::Name);
    let group_by = flags.by.or(default_group);

    let mut advised = Vec::new();
    let mut unmeasured = Vec::new();
    for JobRuns { runs, failures } in jobs {
        match yarn_sizing::advise(runs, &policy) {
            Some(advice) => advised.push((advice, failures)),
            None => unmeasured.extend(failures.into_iter().next()),
        }
    }
    // In a ranking, a job without figures is counted as such. Otherwise it is an input without an answer.
    let ranking = match selected.as_ref().zip(group_by) {
        Some((selected, by)) => Some(Ranking::new(by, selected, advised.iter().map(|(advice, _)| advice), &unmeasured)),
        None => {
            errors.append(&mut unmeasured);
            None
        }
    };
    ids::fail_if_only_error(!advised.is_empty() || ranking.is_some(), errors)?;

    let caller = snapshot.as_ref().ok().map(|snapshot| snapshot.caller.user.as_str());
    let mut reports = Vec::new();
    for (advice, failures) in &advised {
        let fit = snapshot
            .as_ref()
            .ok()
            .filter(|_| ranking.is_none())
            .and_then(|snapshot| scheduling::compare(snapshot, advice));
        reports.push(JobReport::new(advice, failures, fit, &policy, caller));
    }
    let cluster = match (&snapshot, &source) {
        (Ok(snapshot), _) => Some(ClusterInfo::new(snapshot)),
        (Err(_), Ok(source)) => Some(ClusterInfo::fetch(*source)),
        (Err(_), Err(_)) => None,
    };
    let mut assumptions =
        if rounding.is_none() && !reports.is_empty() { vec![not_rounded(snapshot.err())] } else { Vec::new() };
    if ranking.is_none() {
        assumptions.extend(advised.iter().filter_map(|(advice, _)| assumed_outcome(advice)));
        assumptions.extend(advised.iter().filter_map(|(advice, _)| assumed_no_external_program(advice)));
    }
    Ok(SizeReport::new(cluster, assumptions, errors, reports, ranking, selected))
}

fn fetch_snapshot(flags: &SizeFlags, source: &dyn Source) -> Result<Snapshot> {
    source.reset_timeout();
    Ok(with_inferred_settings(&flags.common, rest::fetch_snapshot_for_job(source, &[])?))
}

/// `error` is why the scheduler could not be read. Without one, the scheduler hides its step.
fn not_rounded(error: Option<Error>) -> Assumption {
    let reason = error.map_or("the ResourceManager does not show it".to_owned(), |error| error.message);
    Assumption::assumed("allocation-step", format!("Sizes are not rounded to the scheduler's step: {reason}."))
}

/// A driver that fails between two jobs ends its event log just as one that succeeds.
fn assumed_outcome(advice: &JobAdvice) -> Option<Assumption> {
    let complete = || advice.runs.iter().filter(|run| run.coverage == Coverage::Complete && !run.roles.is_empty());
    let shrinks = advice.roles.iter().any(|role| role.action == Action::Shrink);
    let run = complete().next().filter(|_| shrinks && !complete().any(|run| run.has_known_outcome))?;
    let text =
        format!("{} did all of its work. Its last job succeeded, but how its driver ended is not recorded.", run.id);
    Some(Assumption::assumed("outcome", text))
}

/// A program that a task starts may use the memory of an empty heap, and only the process tree measures it.
fn assumed_no_external_program(advice: &JobAdvice) -> Option<Assumption> {
    let shrinks_heap = advice.roles.iter().any(|role| role.reason == Reason::UnusedHeap);
    let run = advice.runs.iter().find(|run| shrinks_heap && run.assumes_no_external_program)?;
    let text = format!(
        "The tasks of {} start no other program, as pipe() and TRANSFORM do. Only its event log shows that.",
        run.id
    );
    Some(Assumption::assumed("external-programs", text).settled_by("yarn-size EVENT_LOG".to_owned()))
}
