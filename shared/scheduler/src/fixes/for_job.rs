//! Fixes for a job that has not been submitted yet.

use yarn_model::Cluster;

use super::admin::{self, Evaluation};
use super::fix::Fix;
use super::user;
use crate::config_change::Subject;
use crate::job::Job;
use crate::predict::{Prediction, Predictor, predict};

/// Returns the owner's fixes, followed by at most one for an administrator. `now` is the job's current prediction.
pub fn for_job(predictor: &Predictor, job: &Job, now: &Prediction) -> Vec<Fix> {
    let cluster = predictor.cluster;
    let mut fixes = user::fixes(predictor, job, now);

    let mut limits = now.likely.checks.iter().map(|check| &check.limit);
    let nodes_are_full = limits.any(|limit| limit.id.is_about_nodes() && limit.allows < job.count);
    // No setting adds resources to nodes. With labels, a setting may still open another partition to the job.
    if nodes_are_full && cluster.labels.is_empty() {
        return fixes;
    }
    let subject = Subject {
        user: &job.owner.user,
        leaf: now.queue.as_deref().and_then(|path| cluster.queue_at(path)),
        size: now.likely.worker.each_max(now.likely.am),
    };
    fixes.extend(admin::fix(cluster, &subject, 1, |changed| evaluate(changed, job)));
    fixes
}

/// The score is 1 if there is sure to be room for the job, and otherwise 0.
fn evaluate(cluster: &Cluster, job: &Job) -> Evaluation {
    let prediction = predict(cluster, job);
    let unconfirmed = prediction.unconfirmed();
    let checks = [prediction.likely, prediction.worst].into_iter().flat_map(|simulation| simulation.checks);
    let binding_limits = checks.filter(|check| check.binding).map(|check| check.limit);
    Evaluation {
        score: u64::from(prediction.has_room),
        containers: prediction.room,
        unconfirmed,
        blocking_limits: binding_limits.filter(|limit| limit.allows < job.count.max(1)).collect(),
    }
}
