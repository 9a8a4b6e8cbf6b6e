//! Simulates one job in one scenario: its submission, its AM, and then its workers.

use yarn_model::{NO_LABEL, Node, QueueId, Resources};

use super::calculator::UNBOUNDED;
use super::container_request::ContainerRequest;
use super::interface::Scenario;
use super::job::Job;
use super::limit::{Limit, allowed_by_all};
use super::limits::request_unknown_resource::worker_size;

/// The step of a job at which a limit is checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    Submission,
    Am,
    Workers,
}

/// A limit, and its effect on the job.
#[derive(Clone, Debug)]
pub struct Check {
    pub stage: Stage,
    /// Whether this limit determines the result.
    pub binding: bool,
    pub limit: Limit,
}

/// What happens to the job, from worst to best.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum JobOutcome {
    Rejected,
    Waits,
    Starts,
}

#[derive(Clone, Debug)]
pub struct Simulation {
    pub outcome: JobOutcome,
    /// How many workers the job would get if it kept asking.
    pub workers: u64,
    /// The size of one worker, after rounding.
    pub worker: Resources,
    /// The size of the AM, after rounding.
    pub am: Resources,
    pub partition: String,
    pub am_partition: String,
    pub checks: Vec<Check>,
}

impl Simulation {
    /// Rounds the job's sizes and chooses its partitions, without checking any limit.
    pub fn prepare(scenario: &Scenario, leaf: Option<QueueId>, job: &Job) -> Self {
        let cluster = scenario.cluster;
        let worker = worker_size(cluster, job).unwrap_or(Resources::new(job.memory_mb, job.vcores));
        let mut simulation = Self {
            outcome: JobOutcome::Rejected,
            workers: 0,
            worker: scenario.normalize(leaf, worker),
            am: Resources::NONE,
            partition: scenario.partition_for(leaf, job.label.as_deref()).to_owned(),
            am_partition: NO_LABEL.to_owned(),
            checks: Vec::new(),
        };
        if job.has_am() {
            let am_label = job.am_label.as_deref().or(cluster.settings.am_label.as_deref()).or(job.label.as_deref());
            simulation.am = scenario.normalize(leaf, job.am_size());
            simulation.am_partition = scenario.partition_for(leaf, am_label).to_owned();
        }
        simulation
    }

    /// Returns the simulation of a job that gets no queue.
    pub fn rejected(scenario: &Scenario, job: &Job, rejection: Limit) -> Self {
        let checks = vec![Check { stage: Stage::Submission, binding: true, limit: rejection }];
        Self { checks, ..Self::prepare(scenario, None, job) }
    }

    /// Simulates a job in a leaf queue.
    pub fn run(scenario: &Scenario, leaf: QueueId, job: &Job) -> Self {
        let prepared = Self::prepare(scenario, Some(leaf), job);
        let rejections = prepared.rejections(scenario, leaf, job);
        if !rejections.is_empty() {
            return Self { checks: rejections, ..prepared };
        }

        let priority = priority(scenario, leaf, job);
        let request = |partition, size| ContainerRequest {
            priority,
            ..ContainerRequest::new(leaf, &job.owner.user, partition, size)
        };
        let am = request(&prepared.am_partition, prepared.am);
        let (mut checks, am_partition) = check_am(scenario, am);
        let am_starts = !checks.iter().any(|check| check.binding);

        let mut own_request = request(&prepared.partition, prepared.worker);
        own_request.wanted = if job.stops_at_count { job.count } else { UNBOUNDED };
        let borrowed = scenario.borrowable_partitions(own_request.partition).map(|other| own_request.borrowing(other));
        let mut workers = 0_u64;
        for mut request in std::iter::once(own_request).chain(borrowed) {
            if request.partition == am_partition {
                request.new_am = prepared.am;
            }
            let limits = scenario.container_limits(&request, None);
            let allowed = allowed_by_all(&limits);
            workers = workers.saturating_add(allowed);
            for limit in limits {
                checks.push(Check { stage: Stage::Workers, binding: am_starts && limit.allows == allowed, limit });
            }
        }
        if am_starts {
            Self { outcome: JobOutcome::Starts, workers, checks, ..prepared }
        } else {
            Self { outcome: JobOutcome::Waits, checks, ..prepared }
        }
    }

    pub fn starts(&self) -> bool {
        self.outcome == JobOutcome::Starts
    }

    /// Returns the limits that determine the result.
    pub fn binding_limits(&self) -> impl Iterator<Item = &Limit> {
        self.checks.iter().filter(|check| check.binding).map(|check| &check.limit)
    }

    /// Returns how many of the workers borrow idle nodes of other partitions.
    pub fn workers_in_other_partitions(&self) -> u64 {
        let own =
            self.checks.iter().filter(|check| check.stage == Stage::Workers && check.limit.partition == self.partition);
        self.workers.saturating_sub(own.map(|check| check.limit.allows).min().unwrap_or(0))
    }

    /// Returns what the AM uses in the workers' partition.
    pub fn am_in_worker_partition(&self) -> Resources {
        if self.am_partition == self.partition { self.am } else { Resources::NONE }
    }

    /// Returns how many workers fit on each node before the AM is placed.
    pub fn containers_per_node(&self, scenario: &Scenario, nodes: &[Node]) -> Vec<u64> {
        let mut partitions: Vec<_> = scenario.borrowable_partitions(&self.partition).collect();
        partitions.push(&self.partition);
        let containers_on = |node: &Node| {
            let may_use = node.is_usable() && partitions.contains(&node.partition.as_str());
            if may_use { scenario.calculator.how_many(self.worker, node.free) } else { 0 }
        };
        nodes.iter().map(containers_on).collect()
    }

    /// Returns the reasons for which the ResourceManager would reject the submission or one of its requests.
    fn rejections(&self, scenario: &Scenario, leaf: QueueId, job: &Job) -> Vec<Check> {
        let mut rejections: Vec<Check> = Vec::new();
        let mut record = |stage, result: Result<(), Limit>| {
            let Err(limit) = result else { return };
            if rejections.last().is_none_or(|previous| previous.limit != limit) {
                rejections.push(Check { stage, binding: true, limit });
            }
        };
        record(Stage::Submission, scenario.authorize(leaf, &job.owner));
        record(Stage::Submission, scenario.admit(leaf, &job.owner));
        // A label that the job names is validated even by a scheduler that has no partitions.
        if job.has_am() {
            let label = job.am_label.as_deref().unwrap_or(&self.am_partition);
            record(Stage::Am, scenario.validate_request(leaf, job.am_size(), label));
        }
        let label = job.label.as_deref().unwrap_or(&self.partition);
        let size = worker_size(scenario.cluster, job);
        record(Stage::Workers, size.and_then(|size| scenario.validate_request(leaf, size, label)));
        rejections
    }
}

/// The scheduler lowers a priority to the cluster's maximum, which is 0 by default.
fn priority(scenario: &Scenario, leaf: QueueId, job: &Job) -> i64 {
    let cluster = scenario.cluster;
    let maximum = cluster.configuration.settings.max_app_priority.known_or_default(0).unwrap_or(i64::MAX);
    job.priority.unwrap_or(cluster.queues[leaf].default_app_priority).min(maximum)
}

/// Returns the limits on activating the application, followed by those that deny its AM a container. Also returns the
/// partition in which the AM starts.
fn check_am<'a>(scenario: &Scenario<'a>, am: ContainerRequest<'a>) -> (Vec<Check>, &'a str) {
    let mut limits = scenario.running_limits(&am);
    limits.extend(scenario.am_limits(&am));
    let mut partition = am.partition;
    if !am.size.is_none() {
        let mut blockers = scenario.container_limits(&am, None);
        blockers.retain(Limit::blocks);
        if !blockers.is_empty() && scenario.cluster.settings.ams_borrow {
            let has_space =
                |other: &&str| !scenario.container_limits(&am.borrowing(other), None).iter().any(Limit::blocks);
            if let Some(borrowed) = scenario.borrowable_partitions(am.partition).find(has_space) {
                partition = borrowed;
                blockers.clear();
            }
        }
        limits.extend(blockers);
    }
    let checks = limits.into_iter().map(|limit| Check { stage: Stage::Am, binding: limit.blocks(), limit });
    (checks.collect(), partition)
}
