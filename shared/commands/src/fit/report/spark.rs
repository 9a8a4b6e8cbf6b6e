//! What the report adds for a `spark-submit` command: how the container sizes were derived, and what may differ.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_config::spark::{Caveat, Memory, Mode, Request};
use yarn_output::escape;
use yarn_output::units::{counted, either};

use super::sentences::Paragraph;
use crate::report_parts::Assumption;

/// What Spark would request from YARN.
#[derive(Serialize, JsonSchema)]
pub struct SparkReport {
    deploy_mode: Mode,
    executor: SparkContainer,
    am: Option<SparkContainer>,
    dynamic_allocation: bool,
    initial_executors: u64,
    max_executors: Option<u64>,
    /// The files of settings that were read.
    files: Vec<String>,
}

/// A container as Spark requests it, before the scheduler rounds it.
#[derive(Serialize, JsonSchema)]
struct SparkContainer {
    memory_mb: i64,
    vcores: i64,
    heap_mb: i64,
    overhead_mb: i64,
    off_heap_mb: i64,
    pyspark_mb: i64,
}

impl SparkContainer {
    fn new(memory: &Memory, vcores: i64) -> Self {
        Self {
            memory_mb: memory.total(),
            vcores,
            heap_mb: memory.heap,
            overhead_mb: memory.overhead(),
            off_heap_mb: memory.off_heap,
            pyspark_mb: memory.pyspark,
        }
    }
}

impl SparkReport {
    pub fn new(request: &Request) -> Self {
        Self {
            deploy_mode: request.mode,
            executor: SparkContainer::new(&request.executor.memory, request.executor.cores),
            am: request.am.as_ref().map(|am| SparkContainer::new(&am.memory, am.cores)),
            dynamic_allocation: request.is_dynamic,
            initial_executors: request.initial_executors,
            max_executors: request.max_executors,
            files: request.files.clone(),
        }
    }
}

pub fn paragraphs(request: &Request) -> Vec<Paragraph> {
    let mut paragraphs = vec![
        Paragraph { label: "Spark", text: overview(request) },
        Paragraph { label: "Executor", text: memory_sum(&request.executor.memory) },
    ];
    if let Some(am) = &request.am {
        let label = if request.mode == Mode::Cluster { "Driver (AM)" } else { "AM" };
        paragraphs.push(Paragraph { label, text: memory_sum(&am.memory) });
    }
    paragraphs
}

/// Adds a note or an assumption for each way in which the real submission may differ from what was predicted.
pub fn add_caveats(request: &Request, notes: &mut Vec<String>, assumptions: &mut Vec<Assumption>) {
    for caveat in &request.caveats {
        let mut assume = |id, text: &str, settled_by: &str| {
            assumptions.push(Assumption::assumed(id, text).settled_by(settled_by.to_owned()));
        };
        match caveat {
            Caveat::NoMaster => notes.push(
                "No master is set, so Spark would run on this host alone. The answer is for --master yarn.".into(),
            ),
            Caveat::OptionsAfterFile { options, file } => notes.push(format!(
                "Spark does not read {} after {file}. Everything after that file is passed to the application.",
                either(options)
            )),
            Caveat::OtherResourceManager => notes
                .push("Spark's settings name a ResourceManager. If it is not the one below, pass it with --rm.".into()),
            Caveat::OtherConfDir(dir) => notes.push(format!(
                "Spark reads Hadoop's settings in {dir}. If they are not for the cluster below, add --conf {}.",
                escape::shell(dir)
            )),
            Caveat::ExcludedNodes(hosts) => {
                notes.push(format!("The nodes in spark.yarn.exclude.nodes are treated as full: {}.", hosts.join(", ")))
            }
            Caveat::Principal(user) => assume(
                "spark-principal",
                &format!("The cluster uses Kerberos, and maps the principal to {user}."),
                "--user",
            ),
            Caveat::SourcesOtherFiles => assume(
                "spark-env",
                "The files that spark-env.sh sources do not affect the job. They were not read.",
                "the same settings on the spark-submit line",
            ),
            Caveat::NoInstallation => assume(
                "spark-defaults",
                "No spark-defaults.conf applies: Spark was not found on this host.",
                "SPARK_HOME or SPARK_CONF_DIR",
            ),
            Caveat::ComputedVariable(name) => assume(
                "spark-env",
                &format!("spark-env.sh does not change {name}. The script was not run."),
                "the same setting on the spark-submit line",
            ),
            Caveat::NeedsRelease { property, since: (major, minor) } => assume(
                "spark-release",
                &format!("Spark is {major}.{minor} or later, so {property} applies."),
                "SPARK_HOME",
            ),
        }
    }
    if let Some(am) = &request.am {
        for (name, amount) in &am.resources {
            let text = format!("The AM gets its {amount} {name} without taking any that an executor needs.");
            assumptions.push(Assumption::assumed("spark-am-resources", text));
        }
    }
    assumptions.push(Assumption::assumed("spark-code", "The application's code does not change these settings."));
}

fn overview(request: &Request) -> String {
    let mut text = match request.mode {
        Mode::Client => "Client mode: the driver runs on this host.".to_owned(),
        Mode::Cluster => "Cluster mode: the driver runs in the AM.".to_owned(),
    };
    let initial = counted(request.initial_executors, "executor");
    if request.is_dynamic {
        let limit = request.max_executors.map_or("without limit".to_owned(), |max| format!("to {max}"));
        text += &format!(" Dynamic allocation starts with {initial} and may grow {limit}.");
        if request.initial_executors == 0 {
            text += " The first task needs 1.";
        }
    } else {
        text += &format!(" The job asks for {initial}.");
    }
    if !request.files.is_empty() {
        text += &format!(" Settings were read from {}.", request.files.join(", "));
    }
    text
}

/// Shows how a container's memory adds up. It is in whole MiB, so that it matches Spark's log.
fn memory_sum(memory: &Memory) -> String {
    let heap_origin = memory.heap_origin.as_deref().unwrap_or("Spark's default");
    let overhead_origin = match &memory.fixed_overhead {
        Some((_, origin)) => origin.clone(),
        None if memory.overhead() == memory.min_overhead => "the minimum".to_owned(),
        None => format!("heap x {}", memory.factor),
    };
    let mut text = format!("{} MiB heap ({heap_origin})", memory.heap);
    text += &format!(" + {} MiB overhead ({overhead_origin})", memory.overhead());
    if memory.off_heap > 0 {
        text += &format!(" + {} MiB off-heap", memory.off_heap);
    }
    if memory.pyspark > 0 {
        text += &format!(" + {} MiB for PySpark", memory.pyspark);
    }
    format!("{text} = {} MiB.", memory.total())
}
