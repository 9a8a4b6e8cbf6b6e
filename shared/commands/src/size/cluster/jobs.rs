//! Groups applications into jobs, and reads a bounded number of their runs in parallel.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};

use yarn_client::rest::{history, in_parallel};
use yarn_collect::ProgressReporter;
use yarn_error::Error;
use yarn_model::history::AppReport;
use yarn_model::{AppId, Order};
use yarn_sizing::{Framework, JobKey, Run};

use super::reader::RunReader;

#[derive(Default)]
pub struct JobRuns {
    /// The run that the user asked about, or else the latest one, is first.
    pub runs: Vec<Run>,
    /// The ID of each application that was asked for figures and had none, with the reason.
    pub failures: Vec<(String, Error)>,
}

pub fn key_of(app: &AppReport, is_anonymized: bool) -> JobKey {
    let new_key = if is_anonymized { JobKey::with_exact_name } else { JobKey::new };
    new_key(&app.name, &app.user, Framework::from_application_type(&app.application_type))
}

/// Reads the applications with these IDs, each together with the latest other runs of its job.
pub fn read_with_recent_runs(
    reader: &RunReader,
    ids: &[AppId],
    runs_per_job: usize,
    progress: Option<&dyn ProgressReporter>,
    errors: &mut Vec<(String, Error)>,
) -> Vec<JobRuns> {
    let mut given = Vec::new();
    let mut forgotten = Vec::new();
    for (&id, report) in ids.iter().zip(in_parallel(ids, |&id| history::app_report(reader.source, id))) {
        let outcome = match report {
            Ok(app) => {
                given.push(app);
                continue;
            }
            Err(error) if error.is_absent => reader.read_forgotten(id, error),
            Err(error) => Err(error),
        };
        match outcome {
            Ok(runs) => forgotten.push(JobRuns { runs, failures: Vec::new() }),
            Err(error) => errors.push((id.to_string(), error)),
        }
    }

    let mut apps_by_user = BTreeMap::new();
    let mut unlisted = Vec::new();
    let is_anonymized = reader.source.is_anonymized();
    let mut jobs = group(&given, is_anonymized);
    for app in given.iter().filter(|_| runs_per_job > 1) {
        apps_by_user.entry(&app.user).or_insert_with(|| history::app_reports(reader.source, None, Some(&app.user)));
    }
    for job in &mut jobs {
        let key = key_of(job[0], is_anonymized);
        match apps_by_user.get(&job[0].user) {
            Some(Ok(apps)) => {
                let others =
                    apps.value.iter().rev().filter(|app| !ids.contains(&app.id) && key_of(app, is_anonymized) == key);
                job.extend(others.take(runs_per_job.saturating_sub(job.len())));
            }
            Some(Err(error)) => unlisted.push((job[0].id.to_string(), error)),
            None => {}
        }
    }
    let mut jobs = read_jobs(reader, &jobs, progress);
    for run in jobs.iter_mut().filter_map(|job| job.runs.first_mut()) {
        if let Some((_, error)) = unlisted.iter().find(|(id, _)| *id == run.id) {
            run.gaps.push(format!("The job's other runs could not be listed ({}).", error.message));
        }
    }
    jobs.extend(forgotten);
    jobs
}

/// Reads the latest run of each job, then the one before it, and so on, until `max_apps` are read.
///
/// The jobs with the most allocated memory come first. Returns the jobs, and the number of jobs that were left out.
pub fn read_selection(
    reader: &RunReader,
    apps: &[AppReport],
    runs_per_job: usize,
    max_apps: usize,
    progress: Option<&dyn ProgressReporter>,
) -> (Vec<JobRuns>, usize) {
    let mut jobs = group(apps, reader.source.is_anonymized());
    jobs.order_by_key(|job| Reverse(job.iter().fold(0_u64, |sum, app| sum.saturating_add(app.memory_mb_seconds))));
    let left_out = jobs.len().saturating_sub(max_apps);
    jobs.truncate(max_apps);

    let mut chosen = vec![Vec::new(); jobs.len()];
    let rounds = (0..runs_per_job).flat_map(|round| {
        jobs.iter().enumerate().filter_map(move |(position, job)| Some((position, *job.get(round)?)))
    });
    for (position, app) in rounds.take(max_apps) {
        chosen[position].push(app);
    }
    (read_jobs(reader, &chosen, progress), left_out)
}

/// Returns the applications of each job, the latest first.
fn group(apps: &[AppReport], is_anonymized: bool) -> Vec<Vec<&AppReport>> {
    let mut by_key: BTreeMap<JobKey, Vec<&AppReport>> = BTreeMap::new();
    for app in apps {
        by_key.entry(key_of(app, is_anonymized)).or_default().push(app);
    }
    let mut jobs: Vec<_> = by_key.into_values().collect();
    for job in &mut jobs {
        job.order_by_key(|app| Reverse(app.id));
    }
    jobs
}

fn read_jobs(reader: &RunReader, jobs: &[Vec<&AppReport>], progress: Option<&dyn ProgressReporter>) -> Vec<JobRuns> {
    let apps = jobs.concat();
    let done = AtomicU64::new(0);
    let results = in_parallel(&apps, |app| {
        let result = reader.read(app);
        if let Some(progress) = progress {
            progress.set_progress(done.fetch_add(1, Ordering::Relaxed) + 1, apps.len() as u64);
        }
        result
    });
    let mut results = results.into_iter();
    let mut read = Vec::new();
    for job in jobs {
        let mut job_runs = JobRuns::default();
        for (app, result) in job.iter().zip(results.by_ref()) {
            job_runs.runs.extend(result.runs);
            job_runs.failures.extend(result.error.map(|error| (app.id.to_string(), error)));
        }
        read.push(job_runs);
    }
    read
}
