//! The Fair Scheduler's settings and limits that a plan compares.

use yarn_model::{Case, Cluster, MEMORY, NO_LABEL, Policy, QueueId, QueueSettings, Resources, SettingSource, VCORES};

use super::shares::{am_base, fair_share};
use crate::configuration_rules::{LeafLimits, PreemptionBounds};
use crate::interface::Scenario;
use crate::setting_text::{SettingList, number};

/// Returns `maxAMShare` if it is known exactly. It is infinite if the check is turned off.
fn known_am_share(cluster: &Cluster, leaf: QueueId) -> Option<f32> {
    let is_inferred = cluster.configuration.queues[leaf].settings.am_share.source() == Some(SettingSource::Inferred);
    let share = cluster.queues[leaf].fair.am_share.filter(|_| !is_inferred)?;
    Some(share.likely)
}

pub fn leaf_limits(scenario: &Scenario, leaf: QueueId) -> LeafLimits {
    let limit = |share: f32| {
        if share.is_finite() {
            am_base(scenario, leaf, Case::Likely).scale(share.min(1.0).into())
        } else {
            scenario.maximum(leaf, NO_LABEL)
        }
    };
    LeafLimits { am: known_am_share(scenario.cluster, leaf).map(limit), user: None }
}

/// A queue is starved below its minimum, or below a fraction of its fair share. Each counts only with its own timeout.
pub fn preemption_bounds(scenario: &Scenario, leaf: QueueId) -> PreemptionBounds {
    const DEFAULT_THRESHOLD: f32 = 0.5;
    let cluster = scenario.cluster;
    let configuration = &cluster.configuration;
    let inherited = || {
        let of_queues = cluster.path_to_root(leaf).map(|id| &configuration.queues[id].settings);
        of_queues.chain([&configuration.queue_defaults])
    };
    // Without the file, both timeouts are assumed.
    let has = |timeout: fn(&QueueSettings) -> bool| !cluster.settings.file_read || inherited().any(timeout);
    let share_mb = fair_share(scenario, leaf, Case::Likely)[MEMORY];
    let mut claimed_mb = 0;
    if has(|settings| settings.has_fair_share_timeout.is_on()) {
        let threshold = inherited().find_map(|settings| settings.preemption_threshold.get());
        claimed_mb = (share_mb as f64 * f64::from(threshold.unwrap_or(DEFAULT_THRESHOLD).clamp(0.0, 1.0))) as i64;
    }
    if has(|settings| settings.has_min_share_timeout.is_on()) {
        claimed_mb = claimed_mb.max(scenario.guarantee(leaf, NO_LABEL)[MEMORY]);
    }
    PreemptionBounds { claimed_mb, kept_mb: share_mb }
}

pub fn settings_in_effect(cluster: &Cluster, id: QueueId) -> Vec<(String, String)> {
    let queue = &cluster.queues[id];
    let own = &cluster.configuration.queues[id].settings;
    let share = queue.share(NO_LABEL);
    let amount = |amount: Resources| format!("{} mb, {} vcores", amount[MEMORY], amount[VCORES]);
    let mut list = SettingList::default();
    if let Some(weight) = queue.fair.weight.filter(|_| own.weight.source() != Some(SettingSource::Inferred)) {
        list.add("weight", number(weight.likely as f32));
    }
    list.add("minResources", amount(share.guarantee.unwrap_or_default()));
    let total = cluster.total(NO_LABEL);
    let maximum = share.maximum.filter(|maximum| [MEMORY, VCORES].iter().any(|&one| maximum[one] < total[one]));
    list.add("maxResources", maximum.map_or("none".to_owned(), amount));
    let policy = match queue.policy {
        Policy::Fifo => "fifo",
        Policy::Fair => "fair",
        Policy::Drf => "drf",
    };
    list.add("schedulingPolicy", policy);
    list.add("maxRunningApps", queue.max_running.map_or("none".to_owned(), |limit| limit.to_string()));
    list.add_if_known("allowPreemptionFrom", &own.preemptable, Some(queue.preemptable));
    if let Some(share) = known_am_share(cluster, id).filter(|_| queue.is_leaf) {
        list.add("maxAMShare", number(if share.is_finite() { share } else { -1.0 }));
    }
    list.into_vec()
}
