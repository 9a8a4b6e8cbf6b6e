//! Reads the runs that the arguments or the filters stand for.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::UNIX_EPOCH;

use yarn_client::rest::{self, history, in_parallel};
use yarn_collect::ProgressReporter;
use yarn_error::{Error, Result};
use yarn_logs::event_logs::EventLog;
use yarn_model::Order;
use yarn_model::history::AppReport;
use yarn_sizing::{ForgottenPeriod, JobKey, Run};

use super::cluster::{self, JobRuns, RunReader};
use super::flags::SizeFlags;
use super::spark_run;
use crate::report_parts::past::SelectionInfo;
use crate::steps::selection;

/// Hadoop's default since 2.8, for a cluster whose configuration cannot be read.
const DEFAULT_KEPT_APPS: u64 = 1000;

/// The applications that filters selected.
pub struct Selected {
    pub apps: Vec<AppReport>,
    pub info: SelectionInfo,
    pub forgotten: Option<ForgottenPeriod>,
    /// The number of jobs that were not read because of `--max-apps`.
    pub unread_jobs: usize,
    pub is_anonymized: bool,
}

/// Reads event logs, and groups their applications into jobs. A log without an answer is added to `errors`.
pub fn from_logs(
    logs: &[EventLog],
    progress: &dyn ProgressReporter,
    errors: &mut Vec<(String, Error)>,
) -> Vec<JobRuns> {
    let done = AtomicU64::new(0);
    let results = in_parallel(logs, |log| -> Result<Vec<Run>> {
        let applications = log.read();
        progress.set_progress(done.fetch_add(1, Ordering::Relaxed) + 1, logs.len() as u64);
        applications?.into_iter().map(|application| spark_run::to_run(application, "the event log")).collect()
    });
    let mut jobs: BTreeMap<JobKey, JobRuns> = BTreeMap::new();
    for (log, result) in logs.iter().zip(results) {
        match result {
            Ok(runs) => {
                for run in runs {
                    jobs.entry(JobKey::of(&run)).or_default().runs.push(run);
                }
            }
            Err(error) => errors.push((log.name(), error)),
        }
    }
    for job in jobs.values_mut() {
        job.runs.order_by_key(|run| Reverse(run.started));
        // Two copies of one log must not count as twice the samples.
        job.runs
            .dedup_by(|one, other| (&one.id, one.started, one.coverage) == (&other.id, other.started, other.coverage));
    }
    jobs.into_values().collect()
}

pub fn from_selection(
    flags: &SizeFlags,
    reader: &RunReader,
    progress: &dyn ProgressReporter,
) -> Result<(Vec<JobRuns>, Selected)> {
    let (apps, info) =
        selection::select(&flags.past.selection, &flags.common, false, reader.source, &reader.app_history)?;
    let forgotten = find_forgotten_period(reader, &info);
    let (jobs, unread_jobs) =
        cluster::read_selection(reader, &apps, flags.runs.into(), flags.max_apps as usize, Some(progress));
    Ok((jobs, Selected { apps, info, forgotten, unread_jobs, is_anonymized: reader.source.is_anonymized() }))
}

fn find_forgotten_period(reader: &RunReader, info: &SelectionInfo) -> Option<ForgottenPeriod> {
    let since_ms = info.since?.duration_since(UNIX_EPOCH).ok()?.as_millis() as u64;
    let rm_started_ms = rest::read_release(reader.source).ok()?.id;
    let kept = info.kept.unwrap_or(DEFAULT_KEPT_APPS);
    // The ResourceManager's limit counts the applications of all users and queues.
    let all = history::app_reports(reader.source, None, None).ok()?.value;
    yarn_sizing::forgotten_period(&all, since_ms, kept, rm_started_ms)
}
