//! Finds out for how long each log file of a container has not been written.

use std::sync::OnceLock;
use std::time::{Duration, UNIX_EPOCH};

use yarn_client::Daemon;
use yarn_client::rest::logs::{LogFile, list_files_with_times};
use yarn_model::MissingLog;
use yarn_model::history::Container;
use yarn_rmlog::{MINUTE, time_of_line};

use crate::daemon_logs::Zone;
use crate::streaming::{AppLogs, ContainerLogs, is_main_log};

const LAST_LINE_BYTES: usize = 16 << 10;

#[derive(Clone, Debug)]
pub struct FileActivity {
    pub name: String,
    /// `None` if it is not known when the file was written.
    pub quiet: Option<Duration>,
}

pub struct QuietReader<'a> {
    logs: AppLogs<'a>,
    zone: OnceLock<Option<Zone>>,
}

impl<'a> QuietReader<'a> {
    pub fn new(logs: AppLogs<'a>) -> Self {
        Self { logs, zone: OnceLock::new() }
    }

    /// Returns the files that the container's program has written.
    pub fn read(&self, container: &Container) -> Result<Vec<FileActivity>, MissingLog> {
        if let Some(files) = self.read_modification_times(container) {
            return Ok(files);
        }
        // Before Hadoop 2.9, a NodeManager does not say when a file was written.
        let logs = self.logs.open(container)?;
        let mut files = Vec::new();
        for file in logs.files().iter().filter(|file| file.size > 0 && is_main_log(&file.name)) {
            files.push(FileActivity { name: file.name.clone(), quiet: self.age_of_last_line(&logs, file)? });
        }
        Ok(files)
    }

    fn read_modification_times(&self, container: &Container) -> Option<Vec<FileActivity>> {
        let AppLogs { source, history, .. } = self.logs;
        source.reset_timeout();
        let files = list_files_with_times(source, &history.node_manager_of(container)?, container.id).ok()?;
        let now = source.now().duration_since(UNIX_EPOCH).unwrap_or_default();
        // A garbage collector also writes its log while the program does nothing.
        let is_from_program = |file: &LogFile| !yarn_failure::is_setup_file(&file.name) && !file.name.starts_with("gc");
        let activity = |file: LogFile| {
            let quiet = now.saturating_sub(Duration::from_millis(file.modified?));
            Some(FileActivity { name: file.name, quiet: Some(quiet) })
        };
        files.into_iter().filter(is_from_program).map(activity).collect()
    }

    /// A time in a log has no zone. Containers normally have the zone of the ResourceManager.
    fn age_of_last_line(&self, logs: &ContainerLogs, file: &LogFile) -> Result<Option<Duration>, MissingLog> {
        let AppLogs { source, app, .. } = self.logs;
        let Some(zone) = self.zone.get_or_init(|| Zone::of_daemon(source, &Daemon::ResourceManager)) else {
            return Ok(None);
        };
        let end = logs.read_end(file, LAST_LINE_BYTES)?;
        let last_line = end.trim_ascii_end().rsplit(|&byte| byte == b'\n').next().unwrap_or_default();
        let Some(written) = time_of_line(last_line) else { return Ok(None) };
        let now = zone.log_time(source.now());
        let started = zone.log_time(UNIX_EPOCH + Duration::from_millis(app.started.unwrap_or(0)));
        // A time outside the application's life shows that the log has another zone.
        let is_plausible = (started - MINUTE..now + 10 * MINUTE).contains(&written);
        Ok(is_plausible.then(|| Duration::from_millis((now - written).max(0) as u64)))
    }
}
