//! Searches for changes that the job's owner can make.

use yarn_model::{MEMORY, Order, QueueId};

use super::fix::{Change, Fix};
use crate::job::Job;
use crate::predict::{Prediction, Predictor};
use crate::registry::{rules_of, scheduler_of};
use crate::search::first_true;
use crate::simulation::JobOutcome;

/// A container is shrunk by at most this factor. Anything smaller would be another job.
const MAX_SHRINK_FACTOR: i64 = 4;
const MIN_AM_MEMORY_MB: i64 = 512;
/// Memory is lowered in steps of about this size, or of the scheduler's own step if that is larger.
const MEMORY_STEP_MB: i64 = 256;
const MAX_SUGGESTED_QUEUES: usize = 2;

/// Returns the changes with which the job is sure to fit. `now` is the job's current prediction.
pub fn fixes(predictor: &Predictor, job: &Job, now: &Prediction) -> Vec<Fix> {
    let mut fixes: Vec<_> = with_lower_count(&[], job, now).into_iter().collect();
    fixes.extend(single_changes(predictor, job, now));
    if fixes.is_empty() && job.count > 1 {
        // No single change gives the job all its containers, so look for one that lets it start.
        for fix in single_changes(predictor, &changed(job, &Change::Count(1)), now) {
            let prediction = predictor.predict(&changed(job, &fix.changes[0]));
            fixes.extend(with_lower_count(&fix.changes, job, &prediction));
        }
    }
    fixes
}

fn changed(job: &Job, change: &Change) -> Job {
    let mut job = job.clone();
    match change.clone() {
        Change::Count(count) => job.count = count,
        Change::Memory(mb) => job.memory_mb = mb,
        Change::Vcores(vcores) => job.vcores = vcores,
        Change::AmMemory(mb) => job.am_memory_mb = mb,
        Change::AmVcores(vcores) => job.am_vcores = vcores,
        Change::Queue(name) => job.queue = Some(name),
        Change::Label(label) => job.label = label,
    }
    job
}

/// Adds to `changes` the number of workers that is sure to start, if that is some but not all of them.
fn with_lower_count(changes: &[Change], job: &Job, prediction: &Prediction) -> Option<Fix> {
    let count = prediction.room.low;
    if count == 0 || count >= job.count {
        return None;
    }
    let changes = [changes, &[Change::Count(count)]].concat();
    let unconfirmed = if prediction.workers.low < count { prediction.doubted_limits() } else { Vec::new() };
    Some(Fix { changes, settings: Vec::new(), containers: prediction.room, unconfirmed })
}

fn single_changes(predictor: &Predictor, job: &Job, now: &Prediction) -> Vec<Fix> {
    let mut fixes = smaller_containers(predictor, job);
    fixes.extend(other_queues(predictor, job, now));
    fixes.extend(other_label(predictor, job));
    fixes
}

/// Returns the fix if the job is sure to fit with this change.
fn try_change(predictor: &Predictor, job: &Job, change: Change) -> Option<Fix> {
    let prediction = predictor.predict(&changed(job, &change));
    fix_if_it_fits(change, &prediction)
}

fn fix_if_it_fits(change: Change, prediction: &Prediction) -> Option<Fix> {
    if !prediction.has_room {
        return None;
    }
    Some(Fix {
        changes: vec![change],
        settings: Vec::new(),
        containers: prediction.room,
        unconfirmed: prediction.unconfirmed(),
    })
}

fn smaller_containers(predictor: &Predictor, job: &Job) -> Vec<Fix> {
    let cluster = predictor.cluster;
    // Finds the largest multiple of `step` that fits, below `current` and not below `smallest`.
    let shrink = |change: fn(i64) -> Change, current: i64, smallest: i64, step: i64| {
        let most_steps = (current - 1) / step;
        let fewest_steps = ((smallest + step - 1) / step).max(1);
        let largest_reduction = u64::try_from(most_steps - fewest_steps).ok()?;
        let reduced_by = |steps: u64| try_change(predictor, job, change((most_steps - steps as i64) * step));
        reduced_by(largest_reduction)?;
        reduced_by(first_true(0, largest_reduction, |steps| reduced_by(steps).is_some())?)
    };
    let increment = scheduler_of(cluster.scheduler).allocation_increment(cluster).likely[MEMORY].max(1);
    let step = increment * (MEMORY_STEP_MB / increment).max(1);
    let smallest = |mb: i64| (mb / MAX_SHRINK_FACTOR).max(cluster.settings.minimum.likely[MEMORY]);

    let mut fixes = Vec::new();
    if job.count > 0 {
        fixes.extend(shrink(Change::Memory, job.memory_mb, smallest(job.memory_mb), step));
        fixes.extend(shrink(Change::Vcores, job.vcores, 1, 1));
    }
    fixes.extend(shrink(Change::AmMemory, job.am_memory_mb, smallest(job.am_memory_mb).max(MIN_AM_MEMORY_MB), step));
    fixes.extend(shrink(Change::AmVcores, job.am_vcores, 1, 1));
    fixes
}

/// Returns the queues in the same partition that have room for the most workers.
fn other_queues(predictor: &Predictor, job: &Job, now: &Prediction) -> Vec<Fix> {
    let cluster = predictor.cluster;
    let mut candidates = Vec::new();
    for leaf in cluster.leaves() {
        // Naming the predicted queue can help only if the job names none, because then its placement may be in doubt.
        if job.queue.is_some() && now.queue.as_ref() == Some(&cluster.queues[leaf].path) {
            continue;
        }
        let simulation = predictor.simulate_in(leaf, job);
        let is_same_partition = now.queue.is_none() || simulation.partition == now.likely.partition;
        if simulation.outcome == JobOutcome::Starts && simulation.workers >= job.count && is_same_partition {
            candidates.push((leaf, simulation.workers));
        }
    }
    // The queues that have accepted the user before come first.
    let is_new_to_user = |leaf: QueueId| {
        let latest = cluster.submissions().latest_in(&job.owner.user, &cluster.queues[leaf].path);
        !cluster.settings.file_read && latest.is_none_or(|submission| submission.is_denied)
    };
    candidates.order_by_key(|&(leaf, workers)| (is_new_to_user(leaf), std::cmp::Reverse(workers)));
    let fixes = candidates.iter().take(4 * MAX_SUGGESTED_QUEUES).filter_map(|&(leaf, _)| move_to(predictor, job, leaf));
    fixes.take(MAX_SUGGESTED_QUEUES).collect()
}

/// Returns the fix with the first queue name that places the job in `leaf` and is sure to fit.
fn move_to(predictor: &Predictor, job: &Job, leaf: QueueId) -> Option<Fix> {
    let cluster = predictor.cluster;
    rules_of(cluster.scheduler).submission_names(cluster, leaf).into_iter().find_map(|name| {
        let change = Change::Queue(name);
        let prediction = predictor.predict(&changed(job, &change));
        if prediction.queue.as_ref() != Some(&cluster.queues[leaf].path) {
            return None;
        }
        fix_if_it_fits(change, &prediction)
    })
}

/// Returns the label, or the absence of a label, that has room for the most workers.
fn other_label(predictor: &Predictor, job: &Job) -> Option<Fix> {
    let labels = predictor.cluster.labels.iter().map(|label| Some(label.name.clone())).chain([None]);
    let other_labels = labels.filter(|label| *label != job.label);
    let fixes = other_labels.filter_map(|label| try_change(predictor, job, Change::Label(label)));
    fixes.max_by_key(|fix| fix.containers.low)
}
