//! Reads and sets the scheduler's log level through a daemon's `/logLevel` page.

use yarn_client::{Daemon, DaemonRequest, LogLevel, Request, Source};
use yarn_error::{Error, Result};

const SCHEDULER_LOGGER: &str = "org.apache.hadoop.yarn.server.resourcemanager.scheduler";

/// Returns the request that reads the level, or that sets it to `new_level`.
pub fn request(daemon: &Daemon, new_level: Option<LogLevel>) -> Request {
    Request::Daemon(DaemonRequest::LogLevel { daemon: daemon.clone(), logger: SCHEDULER_LOGGER, set: new_level })
}

pub fn get(source: &dyn Source, daemon: &Daemon) -> Result<LogLevel> {
    let request = request(daemon, None);
    let level = effective_level(&source.fetch(&request)?);
    level.ok_or_else(|| Error::new(format!("{} does not show a log level", source.describe(&request))))
}

pub fn set(source: &dyn Source, daemon: &Daemon, level: LogLevel) -> Result<()> {
    let request = request(daemon, Some(level));
    // The daemon answers HTTP 200 even if it rejects the level, so the page must be checked.
    if effective_level(&source.fetch(&request)?) != Some(level) {
        return Err(Error::new(format!("{} does not show the level {level}", source.describe(&request))));
    }
    Ok(())
}

fn effective_level(page: &[u8]) -> Option<LogLevel> {
    let page = String::from_utf8_lossy(page).to_ascii_uppercase();
    LogLevel::LEVELS.into_iter().find(|level| page.contains(&format!("EFFECTIVE LEVEL: <B>{level}<")))
}
