//! Gathers what a running application is working on, and when its logs were last written.

use std::time::Duration;

use yarn_client::rest::progress::{Proxied, mapreduce_work, spark_work};
use yarn_client::rest::{history, in_parallel};
use yarn_client::{Source, web_proxy};
use yarn_logs::activity::{DriverLog, FileActivity, QuietReader};
use yarn_logs::container_logs::AppHistory;
use yarn_logs::streaming::AppLogs;
use yarn_model::history::{AppReport, Container};
use yarn_model::progress::Work;
use yarn_model::{App, MissingLog};

const SPARK: &str = "SPARK";
const MAPREDUCE: &str = "MAPREDUCE";
const DRIVER_LOG: &str = "stderr";
const DRIVER_LOG_BYTES: usize = 1 << 20;
/// Containers are read in batches of this size, until a log is found that was written lately.
const BATCH_SIZE: usize = 32;
const MAX_BATCHES: usize = 16;
const LATELY: Duration = Duration::from_secs(60);

#[derive(Default)]
pub struct Evidence {
    pub work: Option<Work>,
    /// Whether `work` comes from the driver's log, and not from the application's REST API.
    pub is_from_log: bool,
    /// Whether it is a streaming job, which may have nothing to do for a long time.
    pub is_streaming: bool,
    /// The time since the last write to any log that was read.
    pub quiet: Option<Duration>,
    /// Whether `quiet` covers every log of every running container.
    pub covers_all_logs: bool,
    /// The time since the Spark driver logged anything but housekeeping.
    pub driver_quiet: Option<Duration>,
    /// What could not be read, in sentences.
    pub gaps: Vec<String>,
}

/// `min_age` is the age below which the application cannot count as stalled.
pub fn gather(source: &dyn Source, history: &AppHistory, app: &App, min_age: Duration) -> Evidence {
    let mut evidence = Evidence::default();
    if source.bundled_logs(app.id).is_some_and(|logs| logs.files.is_empty()) {
        return evidence;
    }
    source.reset_timeout();
    let report = match history::app_report(source, app.id) {
        Ok(report) => report,
        Err(error) => {
            evidence.gaps.push(format!("The application's report could not be read ({}).", error.message));
            return evidence;
        }
    };
    let logs = AppLogs { source, history, app: &report };
    evidence.is_streaming = report.application_type.to_lowercase().contains("flink");
    evidence.read_rest_api(logs);

    let containers = running_containers(logs, app.age.is_some_and(|age| age >= min_age));
    let am_files = evidence.read_logs(logs, &containers);
    evidence.covers_all_logs &= containers.len() as u64 >= app.containers;
    let needs_driver_log = evidence.work.as_ref().is_none_or(|work| work.idle.is_some());
    if let Some(am) = containers.first().filter(|_| report.application_type == SPARK && needs_driver_log) {
        evidence.read_driver_log(logs, am, &am_files);
    }
    if let Some(work) = &mut evidence.work {
        work.executors = work.executors.or(Some(app.workers()));
        evidence.is_streaming |= work.is_streaming;
    }
    evidence
}

/// Returns the ApplicationMaster first.
///
/// Hadoop 2.7 does not list running containers. The search for them costs many requests, so it needs `may_search`.
fn running_containers(logs: AppLogs, may_search: bool) -> Vec<Container> {
    let AppReport { am_container: Some(am), .. } = logs.app else { return Vec::new() };
    logs.source.reset_timeout();
    let mut containers = match history::running_containers(logs.source, am.id.attempt) {
        Ok(listed) => listed.value,
        Err(_) if may_search => logs.history.containers(logs.app).0,
        Err(_) => return Vec::new(),
    };
    containers.retain(|container| container.id != am.id && container.id.attempt == am.id.attempt);
    containers.insert(0, am.clone());
    containers
}

impl Evidence {
    fn read_rest_api(&mut self, logs: AppLogs) {
        let (framework, read): (_, fn(&Proxied) -> _) = match logs.app.application_type.as_str() {
            SPARK => ("Spark's web UI", spark_work),
            MAPREDUCE => ("MapReduce's ApplicationMaster", mapreduce_work),
            _ => return,
        };
        match read(&Proxied { source: logs.source, proxy: web_proxy(logs.history.conf()), app: logs.app.id }) {
            Ok(work) => self.work = Some(work),
            Err(error) => self.gaps.push(format!("{framework} could not be read ({}).", error.message)),
        }
    }

    /// Returns the files of the first container.
    fn read_logs(&mut self, logs: AppLogs, containers: &[Container]) -> Vec<FileActivity> {
        let reader = QuietReader::new(logs);
        let mut results: Vec<Result<Vec<FileActivity>, MissingLog>> = Vec::new();
        for batch in containers.chunks(BATCH_SIZE).take(MAX_BATCHES) {
            results.extend(in_parallel(batch, |container| reader.read(container)));
            self.quiet = results.iter().flatten().flatten().filter_map(|file| file.quiet).min();
            if self.quiet.is_none_or(|quiet| quiet < LATELY) {
                break;
            }
        }
        self.gaps.extend(results.iter().find_map(|result| Some(result.as_ref().err()?.message.clone())));
        let without_time = results.iter().flatten().flatten().find(|file| file.quiet.is_none());
        self.gaps.extend(without_time.map(|file| format!("It is not known when {} was last written.", file.name)));
        self.covers_all_logs =
            results.len() == containers.len() && without_time.is_none() && results.iter().all(Result::is_ok);
        results.into_iter().next().and_then(Result::ok).unwrap_or_default()
    }

    fn read_driver_log(&mut self, logs: AppLogs, am: &Container, am_files: &[FileActivity]) {
        let Some(quiet) = am_files.iter().find(|file| file.name == DRIVER_LOG).and_then(|file| file.quiet) else {
            return;
        };
        let text = logs.open(am).and_then(|logs| match logs.file(DRIVER_LOG) {
            Some(file) => logs.read_end(file, DRIVER_LOG_BYTES),
            None => Ok(Vec::new()),
        });
        let log = match text {
            Ok(text) => DriverLog::parse(&String::from_utf8_lossy(&text)),
            Err(missing) => return self.gaps.push(missing.message),
        };
        let of_other_files = am_files.iter().filter(|file| file.name != DRIVER_LOG).filter_map(|file| file.quiet);
        self.driver_quiet = of_other_files.chain([quiet + log.housekeeping_time()]).min();
        if self.work.is_none() {
            self.work = log.work(quiet);
            self.is_from_log = self.work.is_some();
            self.is_streaming |= log.is_streaming;
        }
    }
}
