//! What the NodeManagers record about the containers of any framework.

use std::collections::{BTreeMap, BTreeSet};

use yarn_model::{ContainerId, Order};

use super::mapreduce::JVM_NON_HEAP_MB;
use super::spark::REQUIRED_HEAP_SAMPLES;
use crate::kill::Kill;
use crate::run::{Framework, Request, Role, RoleRun, Run, Unmeasured, Usage};

const REQUIRED_SAMPLES: u64 = 10;
/// The ResourceManager also counts the time before a container starts, so the metrics never cover all of it.
const COMPLETE_SHARE: f64 = 0.7;
const KILLED_FOR_VIRTUAL_MEMORY: i32 = -103;
const KILLED_FOR_PHYSICAL_MEMORY: i32 = -104;
/// The exit code after SIGKILL, which the kernel's out-of-memory killer sends.
const KILLED_BY_SIGNAL: i32 = 137;

/// The samples on which the NodeManager's own monitor decides to kill.
#[derive(Clone, Copy, Debug)]
pub struct ContainerMetrics {
    pub id: ContainerId,
    pub limit_mb: i64,
    pub vcores: i64,
    pub peak_mb: i64,
    pub samples: u64,
    pub seconds: f64,
    pub exit_code: i32,
}

/// Returns true if the metrics account for what the ResourceManager allocated, so that no container is missing.
pub fn are_complete(containers: &[ContainerMetrics], allocated_mb_seconds: u64) -> bool {
    let covered: f64 = containers.iter().map(|container| container.limit_mb as f64 * container.seconds).sum();
    allocated_mb_seconds > 0 && covered >= COMPLETE_SHARE * allocated_mb_seconds as f64
}

/// Returns one role for the ApplicationMaster, and one for each size of worker.
pub fn roles(containers: &[ContainerMetrics]) -> Vec<RoleRun> {
    let mut groups: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for container in containers {
        let role = if container.id.is_am() { Role::Am } else { Role::Worker };
        groups.entry((role, container.limit_mb)).or_default().push(container);
    }
    let mut roles = Vec::new();
    for ((role, limit_mb), group) in groups {
        let peak_mb = group.iter().map(|container| container.peak_mb).max();
        let usage = Usage {
            container_peak_mb: peak_mb,
            samples: group.iter().fold(0, |sum, container| sum.saturating_add(container.samples)),
            required_samples: REQUIRED_SAMPLES,
            kills: group.iter().filter_map(|container| kill_of(container)).collect(),
            ..Usage::default()
        };
        roles.push(RoleRun {
            role,
            request: Request { memory_mb: limit_mb, vcores: group[0].vcores, ..Request::default() },
            usage,
            count: if role == Role::Am { 1 } else { group.len() as u64 },
            seconds: group.iter().map(|container| container.seconds).sum(),
        });
    }
    roles
}

fn kill_of(container: &ContainerMetrics) -> Option<Kill> {
    match container.exit_code {
        KILLED_FOR_PHYSICAL_MEMORY => Some(Kill::Physical { used_mb: container.peak_mb, limit_mb: container.limit_mb }),
        // The metrics do not have the virtual memory that was used.
        KILLED_FOR_VIRTUAL_MEMORY => Some(Kill::Virtual { used_mb: 1, limit_mb: 1, physical_mb: container.peak_mb }),
        KILLED_BY_SIGNAL => Some(Kill::Suspected),
        _ => None,
    }
}

/// Adds the containers' peaks to a run of Spark or MapReduce, which may have measured only a part of each container.
pub fn add_peaks(run: &mut Run, containers: &[ContainerMetrics], is_complete: bool) {
    let is_spark = run.framework == Framework::Spark;
    if !is_spark && is_complete {
        add_task_peaks(run, containers);
    }
    for role in run.roles.iter_mut().filter(|role| is_spark || role.role.is_master()) {
        let own = || containers.iter().filter(|container| container.id.is_am() == role.role.is_master());
        let Some(peak_mb) = own().map(|container| container.peak_mb).max() else { continue };
        let samples = own().fold(0_u64, |sum, container| sum.saturating_add(container.samples));
        let usage = &mut role.usage;
        usage.overhead_used_mb = usage.overhead_used_mb.max(peak_mb - usage.heap_used_mb.unwrap_or(peak_mb));
        if !is_complete && usage.container_peak_mb.is_none() && usage.unmeasured.is_none() {
            // The peak of some containers must not make the overhead count as measured.
            continue;
        }
        usage.container_peak_mb = usage.container_peak_mb.max(Some(peak_mb));
        let shows_processes = is_complete && samples >= REQUIRED_SAMPLES && usage.heap_used_mb.is_some();
        if shows_processes && usage.unmeasured == Some(Unmeasured::ExternalProcesses) {
            // The heap still has only Spark's samples.
            usage.unmeasured = None;
            if role.role == Role::Executor {
                usage.required_samples = REQUIRED_HEAP_SAMPLES;
            }
        }
    }
}

/// Stands in for the maximum counter that Hadoop 2 lacks. Only its size says whether a container ran a map or a reduce.
fn add_task_peaks(run: &mut Run, containers: &[ContainerMetrics]) {
    let workers = || containers.iter().filter(|container| !container.id.is_am());
    let limits: BTreeSet<_> = workers().map(|container| container.limit_mb).collect();
    let mut roles: Vec<_> = run.roles.iter_mut().filter(|role| !role.role.is_master()).collect();
    if roles.len() != limits.len() {
        return;
    }
    roles.order_by_key(|role| role.request.memory_mb);
    for (RoleRun { request, usage, .. }, limit_mb) in roles.into_iter().zip(limits) {
        if usage.unmeasured != Some(Unmeasured::NoMaximumCounter) || usage.has_script {
            continue;
        }
        let own = || workers().filter(|container| container.limit_mb == limit_mb);
        let peak_mb = own().map(|container| container.peak_mb).max().unwrap_or(0);
        let heap_used_mb = (peak_mb - JVM_NON_HEAP_MB).clamp(0, request.heap_mb.unwrap_or(0));
        usage.container_peak_mb = Some(peak_mb);
        usage.heap_used_mb = Some(heap_used_mb);
        usage.overhead_used_mb = peak_mb - heap_used_mb;
        usage.samples = own().fold(0, |sum, container| sum.saturating_add(container.samples));
        usage.required_samples = REQUIRED_SAMPLES;
        usage.unmeasured = None;
    }
}
