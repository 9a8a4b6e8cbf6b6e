//! Detects the framework that a job runs on.

use schemars::JsonSchema;
use serde::Serialize;

use super::text::Text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Framework {
    Spark,
    MapReduce,
    Tez,
    Flink,
    #[serde(rename = "distributed-shell")]
    DistributedShell,
    /// OpenPAI 0.13 or later, whose runtime has its own exit codes.
    OpenPai,
    /// The application has a type, but it is none of these.
    Other,
    Unknown,
}

/// Phrases that identify each framework. The order matters, because Tez and Spark also log MapReduce's classes.
const PHRASES: [(Framework, &[&str]); 6] = [
    (Framework::OpenPai, &["LAUNCHER_AM_DIAGNOSTICS_START", "PAI_RUNTIME_ERROR_START"]),
    (Framework::Flink, &["org.apache.flink", "TaskManager", "taskmanager.memory"]),
    (Framework::Tez, &["org.apache.tez", "Vertex failed", "TezSession"]),
    (
        Framework::Spark,
        &[
            "org.apache.spark",
            "SparkContext",
            "spark.executor",
            "spark.yarn",
            "pyspark",
            "Final app status",
            "ExecutorLostFailure",
            "YarnAllocator",
            "User application exited",
            "killed by YARN",
            "Lost executor",
            ".sparkStaging",
        ],
    ),
    (Framework::DistributedShell, &["distributedshell", "Application Failure: desired", "Diagnostics., total="]),
    (
        Framework::MapReduce,
        &["mapreduce.Job", "MRAppMaster", "YarnChild", "_m_0", "_r_0", "PipeMapRed", "hadoop.mapred"],
    ),
];

impl Framework {
    /// Returns the framework that the ResourceManager's application type identifies.
    pub fn from_application_type(application_type: &str) -> Option<Self> {
        match application_type.to_ascii_uppercase().as_str() {
            "SPARK" => Some(Self::Spark),
            "MAPREDUCE" => Some(Self::MapReduce),
            "TEZ" => Some(Self::Tez),
            "APACHE FLINK" => Some(Self::Flink),
            _ => None,
        }
    }

    /// Detects the framework from the application type if possible, and otherwise from the texts.
    pub fn detect(application_type: Option<&str>, texts: &[&Text]) -> Self {
        if let Some(framework) = application_type.and_then(Self::from_application_type) {
            return framework;
        }
        for (framework, phrases) in PHRASES {
            if texts.iter().any(|text| phrases.iter().any(|phrase| text.contains(phrase))) {
                return framework;
            }
        }
        if application_type.is_some() { Self::Other } else { Self::Unknown }
    }

    /// Returns whether a container's exit code may come directly from the user's own program.
    pub fn can_run_any_program(self) -> bool {
        !matches!(self, Self::Spark | Self::MapReduce | Self::Tez | Self::Flink)
    }
}
