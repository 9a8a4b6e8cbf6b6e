//! The Fair Scheduler.

mod configuration;
mod derive;
mod infer;
mod max_am_share;
mod max_resources;
mod new_queue;
mod placement;
mod preemption;
mod properties;
mod refresh_effect;
mod shares;
mod waiting_ams;
mod zero_resource;

pub use configuration::FairRules;
use yarn_model::format::{decimal, memory};
use yarn_model::{App, Cluster, Estimate, Policy, Queue, QueueId, Resources};

use super::assumptions::Unknown;
use super::container_request::ContainerRequest;
use super::destination::Placement;
use super::interface::{LimitDefinition, QueueUsage, Scenario, Scheduler};
use super::job::Job;
use super::limit::PossibleCause;

const LIMITS: &[LimitDefinition] = &[zero_resource::DEFINITION, max_am_share::DEFINITION, max_resources::DEFINITION];

pub struct FairScheduler;

impl Scheduler for FairScheduler {
    fn limits(&self) -> &'static [LimitDefinition] {
        LIMITS
    }

    fn place(&self, cluster: &Cluster, job: &Job) -> Placement {
        placement::place(cluster, job)
    }

    fn queue_usage(&self, scenario: &Scenario, queue: QueueId, partition: &str) -> QueueUsage {
        let cluster = scenario.cluster;
        let maximums = cluster.path_to_root(queue).map(|id| scenario.maximum(id, partition));
        QueueUsage {
            used: scenario.used(queue, partition),
            guarantee: cluster.queues[queue].fair.steady_share.each_max(scenario.guarantee(queue, partition)),
            maximum: maximums.fold(scenario.total(partition), Resources::each_min),
        }
    }

    fn config_file(&self) -> Option<&'static str> {
        Some("fair-scheduler.xml")
    }

    fn debug_log_file(&self) -> &'static str {
        "yarn-fair-scheduler-debug.log"
    }

    fn share_name(&self) -> &'static str {
        "fair share"
    }

    fn describe_queue_usage(&self, used_mb: i64, _guarantee_mb: i64, maximum_mb: i64) -> Option<String> {
        Some(format!("The queue uses {} and may use {}.", memory(used_mb), memory(maximum_mb)))
    }

    fn queue_settings(&self, queue: &Queue, _partition: &str) -> Vec<(&'static str, Option<String>)> {
        let known_am_share = queue.fair.am_share.filter(|share| share.worst == share.best);
        let am_share = known_am_share.map(|share| if share.likely.is_finite() { share.likely } else { -1.0 });
        let policy = match queue.policy {
            Policy::Fifo => "fifo",
            Policy::Fair => "fair",
            Policy::Drf => "drf",
        };
        vec![
            ("maxAMShare", am_share.map(|share| decimal(share.into()))),
            ("maxRunningApps", queue.max_running.map(|limit| limit.to_string())),
            ("schedulingPolicy", Some(policy.to_owned())),
        ]
    }

    fn accepts_full_queue_paths(&self, _cluster: &Cluster) -> bool {
        true
    }

    /// `maxResources` is shown as an amount even if it is a percentage, and never larger than the cluster.
    fn may_hide_queue_maximums(&self, cluster: &Cluster) -> bool {
        !cluster.settings.file_read
    }

    fn allocation_increment(&self, cluster: &Cluster) -> Estimate<Resources> {
        cluster.settings.increment
    }

    fn root_can_have_maximum(&self) -> bool {
        true
    }

    fn counts_non_runnable_apps_as_pending(&self) -> bool {
        true
    }

    fn suspects_user_running_limit(&self, scenario: &Scenario, am: &ContainerRequest) -> bool {
        waiting_ams::suspects_user_running_limit(scenario, am)
    }

    fn am_limit_unknown(&self) -> Unknown {
        Unknown::AmShare
    }

    fn guess_why_am_waits(
        &self,
        scenario: &Scenario,
        app: &App,
        am: &ContainerRequest,
        has_other_cause: bool,
    ) -> Option<Vec<PossibleCause>> {
        // The releases that leak AM resources are those that do not show them.
        let hides_am_usage = scenario.cluster.rules.leaks_am_share;
        hides_am_usage.then(|| waiting_ams::guess_why_am_waits(scenario, app, am, has_other_cause))
    }

    fn preemptable_mb(&self, scenario: &Scenario, victim: QueueId, _leaf: QueueId, _partition: &str) -> i64 {
        preemption::preemptable_mb(scenario, victim)
    }

    fn preemption_needs_timeout(&self) -> bool {
        true
    }
}
