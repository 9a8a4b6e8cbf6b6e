//! Infers the weights and AM shares, which the Fair Scheduler does not show.

use yarn_model::{Case, Cluster, Configuration, Estimate, MEMORY, NO_LABEL, QueueId, Resources, Setting, VCORES, Wait};

use super::shares::{DEFAULT_AM_SHARE, am_base};
use super::waiting_ams::ams_waiting_without_cause;
use crate::interface::Scenario;

/// The smallest `maxAMShare` that is considered possible if there is no evidence.
const SMALL_AM_SHARE: f32 = 0.1;
/// The factor by which a weight may differ from its estimate, if a minimum or maximum hides the real one.
pub const WEIGHT_SPREAD: f64 = 5.0;

pub fn weights(cluster: &Cluster, configuration: &mut Configuration) {
    for (id, queue) in cluster.queues.iter().enumerate() {
        if queue.fair.weight.is_none() {
            configuration.queues[id].settings.weight = Setting::inferred(weight(cluster, id));
        }
    }
}

/// The steady fair shares of siblings have the ratio of their weights, unless a minimum or maximum limits them.
fn weight(cluster: &Cluster, id: QueueId) -> Estimate<f64> {
    let queue = &cluster.queues[id];
    let parent = &cluster.queues[queue.parent.unwrap_or(id)];
    if parent.fair.steady_share[MEMORY] == 0 {
        return Estimate { worst: 1.0 / WEIGHT_SPREAD, likely: 1.0, best: WEIGHT_SPREAD };
    }
    let steady = queue.fair.steady_share[MEMORY];
    let share = queue.share(NO_LABEL);
    let is_at_minimum = share.guarantee.is_some_and(|minimum| steady <= minimum[MEMORY]);
    let is_at_maximum = share.maximum.is_some_and(|maximum| steady >= maximum[MEMORY]);
    let likely = steady as f64;
    Estimate {
        worst: if is_at_minimum { likely / WEIGHT_SPREAD } else { likely },
        likely,
        best: if is_at_maximum { likely * WEIGHT_SPREAD } else { likely },
    }
}

pub fn am_shares(scenario: &Scenario, configuration: &mut Configuration) {
    for leaf in scenario.cluster.leaves() {
        let queue = &scenario.cluster.queues[leaf];
        let inferred = am_share(scenario, leaf);
        // The reported AM limit overrides the file, which may be out of date.
        let has_am_limit = queue.share(NO_LABEL).am_limit.is_some_and(|limit| !limit.is_none());
        let possible = inferred.worst - 0.01..=inferred.best + 0.01;
        let keeps_file_value = queue.fair.am_share.is_some_and(|file| !has_am_limit || possible.contains(&file.likely));
        if !keeps_file_value {
            configuration.queues[leaf].settings.am_share = Setting::inferred(inferred);
        }
    }
}

/// Returns the range of `maxAMShare` for a queue about which nothing is known.
pub fn unknown_am_share() -> Estimate<f32> {
    Estimate { worst: SMALL_AM_SHARE, likely: DEFAULT_AM_SHARE, best: f32::INFINITY }
}

/// The reported AM limit is `maxAMShare` times the fair share at the time when an AM was last checked. That fair share
/// was between the steady fair share and the queue's maximum, which gives a range for `maxAMShare`.
fn am_share(scenario: &Scenario, leaf: QueueId) -> Estimate<f32> {
    let cluster = scenario.cluster;
    let queue = &cluster.queues[leaf];
    let share = queue.share(NO_LABEL);
    let maximums = cluster.path_to_root(leaf).map(|queue| scenario.maximum(queue, NO_LABEL));
    let maximum_mb = maximums.fold(scenario.cluster_total, Resources::each_min)[MEMORY];
    let base_mb = am_base(scenario, leaf, Case::Likely)[MEMORY];
    let Some(limit) = share.am_limit else { return am_share_without_limit(scenario, leaf, maximum_mb, base_mb) };
    if limit.is_none() {
        // Checking an AM always sets the limit, unless the check is turned off.
        return if share.am_used.is_none() { unknown_am_share() } else { Estimate::exact(f32::INFINITY) };
    }

    let ratio = |part: i64, whole: i64| (part as f64 / whole.max(1) as f64) as f32;
    let rounded = (ratio(limit[MEMORY], base_mb) * 100.0).round() / 100.0;
    let rounded_gives_limit = ((base_mb as f64 * f64::from(rounded)).ceil() as i64 - limit[MEMORY]).abs() <= 1;
    let is_current = cluster.apps.iter().any(|app| app.queue == leaf && matches!(app.wait, Some(Wait::AmShare { .. })));
    if is_current && rounded_gives_limit {
        return Estimate::exact(rounded);
    }
    let maximum_vcores = scenario.maximum(leaf, NO_LABEL)[VCORES];
    let worst = ratio(limit[MEMORY] - 1, maximum_mb).max(ratio(limit[VCORES] - 1, maximum_vcores));
    let best = ratio(limit[MEMORY], queue.fair.steady_share[MEMORY].min(base_mb)).min(1.0).max(worst);
    if rounded_gives_limit && (worst..=best).contains(&rounded) {
        return Estimate { worst, likely: rounded, best };
    }
    Estimate { worst, likely: DEFAULT_AM_SHARE.clamp(worst, best), best }
}

/// For releases that show no AM limit. The running AMs passed the check, and an AM that waits although resources are
/// free did not.
fn am_share_without_limit(scenario: &Scenario, leaf: QueueId, maximum_mb: i64, base_mb: i64) -> Estimate<f32> {
    let used_mb = scenario.cluster.queues[leaf].share(NO_LABEL).am_used[MEMORY];
    let mut share = unknown_am_share();
    share.worst = share.worst.max(used_mb as f32 / maximum_mb.max(1) as f32);
    share.likely = share.likely.max(share.worst);
    for am in ams_waiting_without_cause(scenario).filter(|am| am.queue == leaf) {
        let upper_bound = (used_mb + am.size[MEMORY] - 1) as f32 / base_mb.max(1) as f32;
        if upper_bound < share.likely {
            share.best = share.best.min(share.likely);
            share.likely = SMALL_AM_SHARE.max(used_mb as f32 / base_mb.max(1) as f32).min(upper_bound);
        } else {
            share.best = share.best.min(upper_bound);
        }
        share.worst = share.worst.min(share.likely);
    }
    share
}
