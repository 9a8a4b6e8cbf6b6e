//! Computes the most that preemption could take from other applications for a job.

use yarn_model::{MEMORY, QueueId};

use super::changes;
use super::interface::Scenario;
use super::simulation::Simulation;

/// These are upper bounds: preemption works slowly, and takes only whole containers from nodes where that helps.
#[derive(Clone, Copy, Debug)]
pub struct Preemption {
    /// What other applications may lose.
    pub memory_mb: i64,
    /// How many more workers the job would get with that memory and all that is free.
    pub containers: u64,
    /// False if preemption needs a timeout in the scheduler's file, and the file was not read.
    pub confirmed: bool,
}

/// Returns `None` if the job's queue does not preempt. `most_workers` is what the job could get on an idle cluster.
pub fn bound_preemption(scenario: &Scenario, leaf: QueueId, job: &Simulation, most_workers: u64) -> Option<Preemption> {
    let cluster = scenario.cluster;
    let scheduler = scenario.scheduler;
    let has_timeout = cluster.queues[leaf].fair.preempts;
    if !cluster.settings.preemption || has_timeout == Some(false) {
        return None;
    }
    // The shares are computed again once the job's queue is active.
    let with_job = changes::with_pending_app(cluster, leaf);
    let scenario = Scenario::new(scheduler, &with_job, scenario.assumptions);
    let is_victim =
        |&queue: &QueueId| cluster.queues[queue].preemptable && scenario.used(queue, &job.partition)[MEMORY] > 0;
    let victims = cluster.leaves().filter(is_victim);
    let memory_mb: i64 = victims.map(|victim| scheduler.preemptable_mb(&scenario, victim, leaf, &job.partition)).sum();

    let mut workers = job.workers;
    if memory_mb > 0 {
        // Preemption can also gather free memory that is spread over the nodes, and cancel reservations.
        let available_mb = cluster.free(&job.partition)[MEMORY] + memory_mb - job.am_in_worker_partition()[MEMORY];
        let borrowed = job.workers_in_other_partitions();
        workers = ((available_mb.max(0) / job.worker[MEMORY].max(1)) as u64 + borrowed).min(most_workers);
    }
    Some(Preemption {
        memory_mb,
        containers: workers.saturating_sub(job.workers),
        confirmed: !scheduler.preemption_needs_timeout() || has_timeout.is_some(),
    })
}
