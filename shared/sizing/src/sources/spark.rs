//! What Spark records about an application. An event log and the REST API both fill these types.

use std::collections::BTreeMap;

use yarn_model::periods::most_overlapping;

use super::{MEASURING_INTERVAL_MS, Settings, VIRTUAL_CHECK, VIRTUAL_RATIO, java_float, jvm_size_mb, virtual_ratio_in};
use crate::kill::Kill;
use crate::run::{
    Activity, Coverage, Framework, ManagedMemory, Request, Role, RoleRun, Run, Unmeasured, Usage, share, to_mb,
};

pub const DRIVER: &str = "driver";
const PROCESS_TREE: &str = "spark.executor.processTreeMetrics.enabled";
const POLLING_INTERVAL: &str = "spark.executor.metrics.pollingInterval";
/// `spark.yarn.isPython` is missing if the program chose its master itself, but PySpark always sets this.
const SET_BY_PYSPARK: &str = "spark.serializer.objectStreamReset";
const DEFAULT_HEARTBEAT_MS: f64 = 10_000.0;
const DEFAULT_MEMORY_FRACTION: f64 = 0.6;
/// A heap's garbage remains until it is collected, so even a few samples of it are an upper bound on much of the run.
pub const REQUIRED_HEAP_SAMPLES: u64 = 2;
/// A Python process frees memory at once, and a driver's peaks are short.
const REQUIRED_PROCESS_SAMPLES: u64 = 10;
/// The endings of the names of the settings that are used. No other setting is kept, because it may be a secret.
const USED_SETTINGS: [&str; 26] = [
    "spark.master",
    "spark.submit.deployMode",
    "spark.yarn.queue",
    "spark.yarn.isPython",
    "spark.yarn.unmanagedAM.enabled",
    "spark.r.shell.command",
    SET_BY_PYSPARK,
    "spark.executor.memory",
    "spark.driver.memory",
    "spark.yarn.am.memory",
    "spark.executor.pyspark.memory",
    ".memoryOverhead",
    ".memoryOverheadFactor",
    ".minMemoryOverhead",
    ".cores",
    ".nodeLabelExpression",
    "spark.task.cpus",
    "spark.memory.offHeap.enabled",
    "spark.memory.offHeap.size",
    "spark.memory.fraction",
    POLLING_INTERVAL,
    PROCESS_TREE,
    "spark.executor.heartbeatInterval",
    "spark.dynamicAllocation.enabled",
    VIRTUAL_CHECK,
    VIRTUAL_RATIO,
];

/// Returns a setting as it is kept, or None if it is not used. Of a JVM's options, only `-Xms` is kept.
pub fn used_setting(name: &str, value: &str) -> Option<(String, String)> {
    if name.starts_with("spark.") && name.ends_with("JavaOptions") {
        return Some((name.to_owned(), format!("-Xms{}m", jvm_size_mb(value, "-Xms")?)));
    }
    let is_ours = name.starts_with("spark.") || name.starts_with("yarn.nodemanager.");
    let is_used = is_ours && USED_SETTINGS.iter().any(|ending| name.ends_with(ending));
    is_used.then(|| (name.to_owned(), value.to_owned()))
}

/// Returns the major and the minor number of a version such as `3.3.2.3.3.7190.0-91`.
pub fn parse_version(version: &str) -> Option<(u32, u32)> {
    let mut numbers = version.split(|character: char| !character.is_ascii_digit());
    Some((numbers.next()?.parse().ok()?, numbers.next()?.parse().ok()?))
}

/// The largest values of one JVM's metrics, in bytes. Each is 0 if it was never sampled.
#[derive(Clone, Copy, Debug, Default)]
pub struct Peaks {
    pub heap: i64,
    /// Metaspace, compiled code and direct buffers.
    pub jvm_non_heap: i64,
    pub managed_on_heap: i64,
    pub storage_on_heap: i64,
    pub managed_off_heap: i64,
    pub jvm_resident: i64,
    pub python_resident: i64,
    pub other_resident: i64,
    /// All processes together.
    pub resident: i64,
    pub virtual_memory: i64,
}

impl Peaks {
    pub fn merge(&mut self, other: &Self) {
        self.heap = self.heap.max(other.heap);
        self.jvm_non_heap = self.jvm_non_heap.max(other.jvm_non_heap);
        self.managed_on_heap = self.managed_on_heap.max(other.managed_on_heap);
        self.storage_on_heap = self.storage_on_heap.max(other.storage_on_heap);
        self.managed_off_heap = self.managed_off_heap.max(other.managed_off_heap);
        self.jvm_resident = self.jvm_resident.max(other.jvm_resident);
        self.python_resident = self.python_resident.max(other.python_resident);
        self.other_resident = self.other_resident.max(other.other_resident);
        self.resident = self.resident.max(other.resident);
        self.virtual_memory = self.virtual_memory.max(other.virtual_memory);
    }
}

/// An executor, or the driver. Times are in milliseconds since 1970.
#[derive(Clone, Debug, Default)]
pub struct Executor {
    pub added: Option<u64>,
    pub removed: Option<u64>,
    /// True if it belongs to a resource profile other than the default one, which has other sizes.
    pub has_other_profile: bool,
    pub tasks: u64,
    pub task_ms: f64,
    pub peaks: Peaks,
    pub kill: Option<Kill>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct TaskTotals {
    pub run_ms: f64,
    pub cpu_ms: f64,
    pub gc_ms: f64,
    pub has_spilled: bool,
    /// The most execution memory of one task, in bytes. Spark counts it exactly, and does not sample it.
    pub execution_peak: i64,
}

#[derive(Clone, Debug, Default)]
pub struct Application {
    pub id: String,
    pub name: String,
    pub user: String,
    pub version: Option<(u32, u32)>,
    pub started: Option<u64>,
    /// The application's end, or the last time that is known of it.
    pub last_seen: u64,
    pub coverage: Coverage,
    pub settings: Settings,
    /// By ID. The driver is one of them.
    pub executors: BTreeMap<String, Executor>,
    /// The peaks of executors that are no longer listed, if there are any.
    pub unlisted_peaks: Option<Peaks>,
    pub tasks: TaskTotals,
    /// Whether tasks ran Python, R or a pipe. It is None if the source does not show the stages' operators.
    pub has_external_tasks: Option<bool>,
    pub gaps: Vec<String>,
}

/// What Spark asked YARN for.
pub struct Requests {
    pub executor: Request,
    /// The parts of the executor's `reserved_mb`.
    pub off_heap_mb: i64,
    pub pyspark_mb: i64,
    /// The driver in cluster mode, or else the ApplicationMaster. It is None if that is unmanaged.
    pub master: Option<(Role, Request)>,
}

impl Application {
    pub fn into_run(self, requests: Requests) -> Run {
        let mut roles = vec![self.executor_role(&requests)];
        if let Some((role, request)) = requests.master {
            let usage = match role {
                Role::Driver => self.driver_usage(&request),
                _ => Usage { unmeasured: Some(Unmeasured::NotRecorded), ..Usage::default() },
            };
            roles.push(RoleRun { role, request, usage, count: 1, seconds: self.duration_ms() / 1000.0 });
        }
        let mut gaps = self.gaps.clone();
        if self.executors.values().any(|executor| executor.has_other_profile) {
            gaps.push("Executors of other resource profiles are left out; the program sets their sizes.".to_owned());
        }
        Run {
            activity: self.activity(&requests.executor),
            has_measuring_settings: self.is_true(PROCESS_TREE)
                && self.interval_ms(POLLING_INTERVAL).is_some_and(|ms| ms <= MEASURING_INTERVAL_MS),
            assumes_no_external_program: self.has_external_tasks.is_none() && !self.has_external_workers(),
            virtual_ratio: virtual_ratio_in(&self.settings),
            queue: self.settings.get("spark.yarn.queue").cloned(),
            id: self.id,
            name: self.name,
            user: self.user,
            framework: Framework::Spark,
            started: self.started,
            coverage: self.coverage,
            roles,
            gaps,
            ..Run::default()
        }
    }

    fn workers(&self) -> impl Iterator<Item = &Executor> {
        let others = self.executors.iter().filter(|(id, _)| *id != DRIVER).map(|(_, executor)| executor);
        others.filter(|executor| !executor.has_other_profile)
    }

    fn duration_ms(&self) -> f64 {
        self.started.map_or(0.0, |started| self.last_seen.saturating_sub(started) as f64)
    }

    /// Returns when each executor was held. Under dynamic allocation that is only a part of the run.
    fn held_periods(&self) -> impl Iterator<Item = (u64, u64)> {
        self.workers().filter_map(|executor| Some((executor.added?, executor.removed.unwrap_or(self.last_seen))))
    }

    fn held_ms(&self) -> f64 {
        self.held_periods().map(|(start, end)| end.saturating_sub(start) as f64).sum()
    }

    fn most_executors_at_once(&self) -> u64 {
        most_overlapping(self.held_periods().map(|(start, end)| (start, end.max(start.saturating_add(1)))))
    }

    fn is_true(&self, name: &str) -> bool {
        self.settings.get(name).is_some_and(|value| value.trim().eq_ignore_ascii_case("true"))
    }

    fn has_external_driver(&self) -> bool {
        self.is_true("spark.yarn.isPython")
            || [SET_BY_PYSPARK, "spark.r.shell.command"].iter().any(|name| self.settings.contains_key(*name))
    }

    fn has_external_workers(&self) -> bool {
        self.has_external_tasks.unwrap_or_else(|| self.has_external_driver())
    }

    fn task_cpus(&self) -> i64 {
        self.settings.get("spark.task.cpus").and_then(|cpus| cpus.trim().parse().ok()).unwrap_or(1).max(1)
    }

    fn task_slots(&self, request: &Request) -> i64 {
        (request.vcores / self.task_cpus()).max(1)
    }

    fn interval_ms(&self, name: &str) -> Option<f64> {
        let text = self.settings.get(name)?.trim().to_ascii_lowercase();
        let ms = text.parse().ok().or_else(|| Some(humantime::parse_duration(&text).ok()?.as_secs_f64() * 1000.0));
        ms.filter(|ms| *ms >= 1.0)
    }

    fn heartbeat_ms(&self) -> f64 {
        self.interval_ms("spark.executor.heartbeatInterval").unwrap_or(DEFAULT_HEARTBEAT_MS)
    }

    fn executor_role(&self, requests: &Requests) -> RoleRun {
        let request = requests.executor.clone();
        let mut peaks = self.unlisted_peaks.unwrap_or_default();
        for executor in self.workers() {
            peaks.merge(&executor.peaks);
        }
        let has_external = self.has_external_workers();
        let mut usage = self.usage(&peaks, &request, has_external);
        // These parts have their own room in the container.
        usage.overhead_used_mb -= to_mb(peaks.python_resident).min(requests.pyspark_mb);
        if usage.container_peak_mb.is_some() {
            usage.overhead_used_mb -= to_mb(peaks.managed_off_heap).min(requests.off_heap_mb);
        }

        // An executor's sample is recorded only while a task runs.
        let slots = self.task_slots(&request);
        let busy_ms = self.workers().map(|executor| executor.task_ms).sum::<f64>() / slots as f64;
        let interval_ms = self.interval_ms(POLLING_INTERVAL).unwrap_or(self.heartbeat_ms());
        usage.samples = if peaks.heap > 0 { ((busy_ms / interval_ms) as u64).max(1) } else { 0 };
        usage.required_samples = if has_external { REQUIRED_PROCESS_SAMPLES } else { REQUIRED_HEAP_SAMPLES };

        if let Some(managed) = &mut usage.managed {
            // Each running task gets only its share of the execution memory.
            let execution_mb =
                to_mb(self.tasks.execution_peak).saturating_mul(slots).saturating_sub(requests.off_heap_mb);
            managed.peak_mb = managed.peak_mb.max(execution_mb.saturating_add(to_mb(peaks.storage_on_heap)));
        }
        usage.has_spilled = self.tasks.has_spilled;
        usage.gc_share = share(self.tasks.gc_ms, self.tasks.run_ms).unwrap_or(0.0);
        usage.kills = self.kills();
        let count = self.most_executors_at_once();
        // Executors that are no longer listed are taken to have been as busy as the others.
        let listed_share = self.unlisted_peaks.and(share(busy_ms * slots as f64, self.tasks.run_ms));
        let seconds = self.held_ms() / 1000.0 / listed_share.filter(|share| *share > 0.0).unwrap_or(1.0);
        RoleRun { role: Role::Executor, request, usage, count, seconds }
    }

    /// SIGTERM may also come from a node that shuts down. It counts as a full heap only if it repeated until the job failed.
    fn kills(&self) -> Vec<Kill> {
        let kills = || self.workers().filter_map(|executor| executor.kill);
        let is_heap = self.coverage == Coverage::Failed && kills().filter(|kill| *kill == Kill::LikelyHeap).count() > 1;
        kills().map(|kill| if kill == Kill::LikelyHeap && !is_heap { Kill::Suspected } else { kill }).collect()
    }

    fn driver_usage(&self, request: &Request) -> Usage {
        let peaks = self.executors.get(DRIVER).map(|driver| driver.peaks).unwrap_or_default();
        let samples = if peaks.heap > 0 { ((self.duration_ms() / self.heartbeat_ms()) as u64).max(1) } else { 0 };
        let mut usage = self.usage(&peaks, request, self.has_external_driver());
        if samples == 0 && usage.unmeasured != Some(Unmeasured::Spark2) {
            usage.unmeasured = Some(Unmeasured::NotRecorded);
        }
        Usage { samples, required_samples: REQUIRED_PROCESS_SAMPLES, ..usage }
    }

    /// Returns what the peaks of a JVM say. `has_external` is whether other processes ran beside it.
    fn usage(&self, peaks: &Peaks, request: &Request, has_external: bool) -> Usage {
        let has_process_tree = peaks.jvm_resident > 0 && (!has_external || peaks.resident > peaks.jvm_resident);
        let unmeasured = if self.version.is_some_and(|version| version < (3, 0)) {
            Some(Unmeasured::Spark2)
        } else if has_external && !has_process_tree {
            Some(Unmeasured::ExternalProcesses)
        } else if peaks.heap <= 0 {
            Some(Unmeasured::TooFewSamples)
        } else {
            None
        };
        let heap_peak_mb = (peaks.heap > 0).then(|| to_mb(peaks.heap));
        // The JVM's resident size has at least the heap's peak in it, so the rest is an upper bound on its other memory.
        let jvm_overhead_mb = to_mb(peaks.jvm_non_heap).max(to_mb(peaks.jvm_resident) - to_mb(peaks.heap));
        let fraction = self.settings.get("spark.memory.fraction").and_then(|fraction| java_float(fraction));
        let managed = ManagedMemory {
            peak_mb: to_mb(peaks.managed_on_heap),
            fraction: fraction.unwrap_or(DEFAULT_MEMORY_FRACTION),
        };
        Usage {
            container_peak_mb: has_process_tree.then(|| to_mb(peaks.resident)),
            heap_peak_mb,
            heap_used_mb: heap_peak_mb,
            overhead_used_mb: jvm_overhead_mb + to_mb(peaks.python_resident) + to_mb(peaks.other_resident),
            managed: Some(managed),
            virtual_overhead_mb: has_process_tree.then(|| to_mb(peaks.virtual_memory) - request.heap_mb.unwrap_or(0)),
            unmeasured,
            ..Usage::default()
        }
    }

    fn activity(&self, request: &Request) -> Option<Activity> {
        if !matches!(self.coverage, Coverage::Complete | Coverage::Running) {
            return None;
        }
        let task_ms = self.workers().map(|executor| executor.task_ms).sum();
        let cpu_share = share(self.tasks.cpu_ms, self.tasks.run_ms * self.task_cpus() as f64);
        Some(Activity {
            busy_share: share(task_ms, self.held_ms() * self.task_slots(request) as f64),
            // Spark counts only the CPU time of the task's own thread.
            cpu_share: cpu_share.filter(|_| !self.has_external_workers()),
            executors: self.workers().count() as u64,
            idle_executors: self.workers().filter(|executor| executor.tasks == 0).count() as u64,
            is_dynamic: self.is_true("spark.dynamicAllocation.enabled"),
        })
    }
}
