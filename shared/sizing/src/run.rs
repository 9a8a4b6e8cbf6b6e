//! One run of a job: what each kind of its containers asked for, and what it used. All sizes are in MiB.

use schemars::JsonSchema;
use serde::Serialize;

use super::kill::Kill;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    Spark,
    MapReduce,
    #[default]
    Other,
}

impl Framework {
    pub fn from_application_type(application_type: &str) -> Self {
        match application_type.to_ascii_uppercase().as_str() {
            "SPARK" => Self::Spark,
            "MAPREDUCE" => Self::MapReduce,
            _ => Self::Other,
        }
    }
}

/// A kind of container.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    Executor,
    Map,
    Reduce,
    Worker,
    Driver,
    Am,
}

impl Role {
    /// Returns true if the role runs in the ApplicationMaster's container.
    pub fn is_master(self) -> bool {
        matches!(self, Self::Driver | Self::Am)
    }
}

/// How much of the job's work the figures of a run cover.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Coverage {
    Complete,
    /// The run failed, so it may have stopped before its peak.
    Failed,
    Running,
    /// Some of the figures are lost, and they may have shown a higher peak or a kill.
    #[default]
    Partial,
}

#[derive(Clone, Debug, Default)]
pub struct Run {
    /// The application's ID. The attempts of one application are runs with the same ID.
    pub id: String,
    pub name: String,
    pub user: String,
    pub queue: Option<String>,
    pub framework: Framework,
    /// In milliseconds since 1970.
    pub started: Option<u64>,
    pub coverage: Coverage,
    /// True if the ResourceManager said how the program ended. It cannot for a Spark driver in client mode.
    pub has_known_outcome: bool,
    /// It is empty if the run has no figures.
    pub roles: Vec<RoleRun>,
    /// The limit on virtual memory as a multiple of the container's size. It is None if that is not checked.
    pub virtual_ratio: Option<f64>,
    /// True if the run already had the settings that measure it best.
    pub has_measuring_settings: bool,
    /// True if the source does not show whether tasks ran an external program, and they are assumed not to have.
    pub assumes_no_external_program: bool,
    pub activity: Option<Activity>,
    /// Where the figures came from, for display.
    pub sources: Vec<&'static str>,
    /// What could not be read, each with the next step.
    pub gaps: Vec<String>,
}

impl Run {
    pub fn master_mut(&mut self) -> Option<&mut RoleRun> {
        self.roles.iter_mut().find(|role| role.role.is_master())
    }
}

#[derive(Clone, Debug)]
pub struct RoleRun {
    pub role: Role,
    pub request: Request,
    pub usage: Usage,
    /// The largest number of containers at one time. For MapReduce it is the number of tasks.
    pub count: u64,
    /// The time for which the containers were held, added up.
    pub seconds: f64,
}

/// What one container asks for.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The whole container, before the scheduler rounds it.
    pub memory_mb: i64,
    /// None if the framework is not known, and so neither is its JVM.
    pub heap_mb: Option<i64>,
    /// The parts that have settings of their own, and are never changed: Spark's off-heap and PySpark memory.
    pub reserved_mb: i64,
    pub min_heap_mb: i64,
    pub min_overhead_mb: i64,
    pub vcores: i64,
    pub label: Option<String>,
    /// The options of a MapReduce JVM, which the advice repeats with another `-Xmx`.
    pub java_options: String,
    /// The setting that gave a MapReduce container its size, if that is not the usual one.
    pub memory_setting: Option<&'static str>,
}

#[derive(Clone, Debug, Default)]
pub struct Usage {
    /// The resident memory of all processes in the container. It is None if only a part was measured.
    pub container_peak_mb: Option<i64>,
    /// It includes garbage, so it is an upper bound on what the samples needed.
    pub heap_peak_mb: Option<i64>,
    /// What the heap is sized for: its peak, or for MapReduce an upper bound that follows from the JVM's size.
    pub heap_used_mb: Option<i64>,
    /// The part of the peak that must fit into the overhead. Without `container_peak_mb` it is only a lower bound.
    pub overhead_used_mb: i64,
    pub managed: Option<ManagedMemory>,
    /// The peak of virtual memory, without the heap.
    pub virtual_overhead_mb: Option<i64>,
    pub samples: u64,
    /// How many samples the role needs, over all runs, before it may shrink.
    pub required_samples: u64,
    /// True if the samples may have been taken only in a part of each task.
    pub has_irregular_samples: bool,
    /// True if a MapReduce task runs a script whose share of the container is not known.
    pub has_script: bool,
    /// Set if the figures do not justify a smaller container.
    pub unmeasured: Option<Unmeasured>,
    pub has_spilled: bool,
    /// The share of the tasks' time that went to garbage collection.
    pub gc_share: f64,
    pub kills: Vec<Kill>,
}

/// The part of the heap in which Spark keeps cached data, and the buffers for sorts and joins.
#[derive(Clone, Copy, Debug)]
pub struct ManagedMemory {
    pub peak_mb: i64,
    /// `spark.memory.fraction`.
    pub fraction: f64,
}

/// Why a role's figures do not show how much it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unmeasured {
    /// Nothing records the use of this container.
    NotRecorded,
    TooFewSamples,
    /// Python or other processes ran beside the JVM, and Spark did not sample them.
    ExternalProcesses,
    Spark2,
    /// MapReduce before Hadoop 3 has only the last sample of each task.
    NoMaximumCounter,
    ShortTasks,
    /// MapReduce's interval of progress reports is 0, so a task was sampled only at its end.
    NoReports,
    /// A streaming script did not report progress, so its task was not sampled while the script ran.
    SilentScript,
}

/// How busy the workers were.
#[derive(Clone, Copy, Debug, Default)]
pub struct Activity {
    /// The share of the cores' time in which a task ran on them. Only Spark has it.
    pub busy_share: Option<f64>,
    /// The share of the tasks' cores that was used as CPU time. It is None if other processes did part of the work.
    pub cpu_share: Option<f64>,
    pub executors: u64,
    /// The executors that never ran a task.
    pub idle_executors: u64,
    pub is_dynamic: bool,
}

/// Converts bytes to MiB, and rounds up.
pub fn to_mb(bytes: i64) -> i64 {
    (bytes.max(0) as u64).div_ceil(1 << 20) as i64
}

/// Returns `part` as a share of `whole`, between 0 and 1. It is None if there is no whole.
pub fn share(part: f64, whole: f64) -> Option<f64> {
    (whole > 0.0).then(|| (part / whole).clamp(0.0, 1.0))
}
