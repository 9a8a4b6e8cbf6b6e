//! The parts of Spark's REST replies that are used. A bundle stores what these types serialize to.

use serde::{Deserialize, Serialize};

use super::executor_metrics::ExecutorMetrics;

#[derive(Deserialize, Serialize)]
pub struct WireApplication {
    /// A bundle has the name and the user in the ResourceManager's reply, where `--anonymize` finds them.
    #[serde(default, skip_serializing)]
    pub name: String,
    /// The latest attempt is first.
    pub attempts: Vec<WireAttempt>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WireAttempt {
    pub attempt_id: Option<String>,
    #[serde(skip_serializing)]
    pub spark_user: String,
    pub completed: bool,
    pub app_spark_version: Option<String>,
    pub start_time_epoch: i64,
    pub end_time_epoch: i64,
    pub last_updated_epoch: i64,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WireEnvironment {
    pub spark_properties: Vec<(String, String)>,
    #[serde(default)]
    pub hadoop_properties: Vec<(String, String)>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WireExecutor {
    pub id: String,
    pub total_tasks: u64,
    pub completed_tasks: i64,
    pub total_duration: i64,
    pub add_time: Option<String>,
    pub remove_time: Option<String>,
    pub remove_reason: Option<String>,
    pub resource_profile_id: i64,
    pub peak_memory_metrics: Option<ExecutorMetrics>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WireStage {
    pub status: String,
    pub stage_id: u64,
    pub attempt_id: u64,
    pub num_complete_tasks: i64,
    pub num_failed_tasks: i64,
    pub executor_run_time: i64,
    /// In nanoseconds.
    pub executor_cpu_time: i64,
    pub jvm_gc_time: i64,
    pub memory_bytes_spilled: i64,
    pub disk_bytes_spilled: i64,
    /// The sum over the stage's tasks.
    pub peak_execution_memory: i64,
    pub peak_executor_metrics: Option<ExecutorMetrics>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WireTask {
    pub executor_id: String,
    status: String,
    pub error_message: Option<String>,
}

impl WireTask {
    /// Spark 3.0 lists tasks of any status. A stage counts a task whose commit was denied as killed.
    pub fn counts_as_failed(&self) -> bool {
        self.status != "KILLED" && self.error_message.as_ref().is_some_and(|text| !text.starts_with("TaskCommitDenied"))
    }
}
