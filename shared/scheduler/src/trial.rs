//! Adds what a trial submission has shown to the model.

use std::sync::Arc;

use yarn_model::{Cluster, Configuration, MEMORY, Policy, QueueId, Setting, Submission, Trial};

use super::resolve::resolve_with_knowledge;

/// Resolves the cluster again with the trial as evidence. `user_weight` is the weight that its queue showed.
pub fn add_trial(cluster: &mut Cluster, trial: &Trial, user_weight: Option<f32>) {
    let mut configuration = Configuration::clone(&cluster.configuration);
    let submissions = Arc::make_mut(&mut configuration.submissions);
    submissions.trial = Some(trial.clone());
    if let Some(path) = trial.queue() {
        let own = submissions.by_user.entry(trial.user.clone()).or_default();
        own.list.retain(|submission| submission.id != Some(trial.app));
        own.list.push(Submission { id: Some(trial.app), queue: path.to_owned(), ..Submission::default() });
        if trial.is_runnable() == Some(true) {
            own.most_running = own.most_running.max(trial.apps_before.running_of_user + 1);
        }
        if let Some(leaf) = cluster.queue_at(path)
            && user_weight.is_some()
        {
            let weights = &mut configuration.queues[leaf].settings.user_weights;
            weights.insert(trial.user.clone(), Setting::from_rest(user_weight));
        }
    }
    *cluster = resolve_with_knowledge(cluster, configuration);
}

/// Returns whether a leaf of the Fair Scheduler would divide some share among all its runnable applications.
pub fn gives_every_app_a_share(cluster: &Cluster, leaf: QueueId) -> bool {
    let has_share = |id: QueueId| {
        let queue = &cluster.queues[id];
        queue.policy != Policy::Fifo && queue.fair.steady_share[MEMORY] > 0
    };
    cluster.path_to_root(leaf).all(has_share)
}
