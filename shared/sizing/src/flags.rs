//! Writes the advice as options of `spark-submit`, or as `-D` options of a MapReduce job.

use yarn_model::size_argument;

use super::advice::RoleAdvice;
use super::run::{Framework, Role, Run, Unmeasured};
use super::sources::mapreduce::RoleSettings;

const SPARK_MEASURING_SETTINGS: [&str; 3] = [
    "spark.executor.processTreeMetrics.enabled=true",
    "spark.executor.metrics.pollingInterval=1s",
    "spark.eventLog.logStageExecutorMetrics=true",
];

/// Returns the options that give a role its suggested size. Each option is a list of its arguments.
///
/// Both the heap and the overhead are set, because each has a default that follows the other.
pub fn sizing_flags(framework: Framework, advice: &RoleAdvice) -> Vec<Vec<String>> {
    let layout = advice.suggested;
    if layout == advice.current || advice.request.heap_mb.is_none() {
        return Vec::new();
    }
    if framework == Framework::MapReduce {
        let settings = RoleSettings::of(advice.role);
        let java_options = with_heap(&advice.request.java_options, layout.heap_mb);
        return vec![
            vec![format!("-D{}={}", advice.request.memory_setting.unwrap_or(settings.memory), layout.total_mb())],
            vec![format!("-D{}={java_options}", settings.java_options)],
        ];
    }
    let heap = size_argument(layout.heap_mb);
    let (heap_flag, prefix) = match advice.role {
        Role::Driver => (vec!["--driver-memory".to_owned(), heap], "spark.driver"),
        Role::Am => (conf(&format!("spark.yarn.am.memory={heap}")), "spark.yarn.am"),
        _ => (vec!["--executor-memory".to_owned(), heap], "spark.executor"),
    };
    vec![heap_flag, conf(&format!("{prefix}.memoryOverhead={}", size_argument(layout.overhead_mb)))]
}

/// Returns the options with which the next run records what this one did not.
pub fn measuring_flags(run: &Run, roles: &[RoleAdvice]) -> Vec<Vec<String>> {
    let has_workers = roles.iter().any(|role| !role.role.is_master());
    // A short job's driver has few samples whatever is set, so a driver alone is no reason to change the settings.
    let deciding = roles.iter().filter(|role| !has_workers || !role.role.is_master());
    let has_any = |reasons: &[Unmeasured]| {
        deciding.clone().filter_map(|role| role.unmeasured).any(|found| reasons.contains(&found))
    };
    match run.framework {
        _ if run.has_measuring_settings => Vec::new(),
        Framework::Spark if has_any(&[Unmeasured::ExternalProcesses, Unmeasured::TooFewSamples]) => {
            SPARK_MEASURING_SETTINGS.map(conf).into()
        }
        Framework::MapReduce if has_any(&[Unmeasured::ShortTasks, Unmeasured::NoReports, Unmeasured::SilentScript]) => {
            vec![vec!["-Dmapreduce.task.progress-report.interval=1000".to_owned()]]
        }
        _ => Vec::new(),
    }
}

fn conf(setting: &str) -> Vec<String> {
    vec!["--conf".to_owned(), setting.to_owned()]
}

/// Replaces `-Xmx` in a JVM's options, or adds it. The other options keep their spaces and quotes.
fn with_heap(java_options: &str, heap_mb: i64) -> String {
    let others: String =
        java_options.split_inclusive(char::is_whitespace).filter(|word| !word.starts_with("-Xmx")).collect();
    format!("{} -Xmx{heap_mb}m", others.trim_end()).trim_start().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_heap_changes_in_the_java_options() {
        assert_eq!(super::with_heap("", 512), "-Xmx512m");
        assert_eq!(super::with_heap("-Xmx3g -Da='b  c' -Xmx4g", 512), "-Da='b  c' -Xmx512m");
    }
}
