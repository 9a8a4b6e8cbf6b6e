//! Collects the logs of the ResourceManager and the NodeManagers.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use yarn_client::bundle::{Item, key};
use yarn_client::rest::in_parallel;
use yarn_client::{Daemon, Request};
use yarn_error::{Error, Result};
use yarn_logs::daemon_logs::{DaemonLog, Excerpt, ZoneBasis};
use yarn_model::history::AppReport;

use super::chunks::line_chunks;
use super::plan::Plan;
use super::session::Session;

/// How far back the logs go if no application sets their start.
const DEFAULT_INTERVAL: Duration = Duration::from_secs(15 * 60);
/// The margins around an application's lifetime. Clocks differ, and nodes clean up after an application has ended.
const MARGIN_BEFORE: Duration = Duration::from_secs(10);
const MARGIN_AFTER: Duration = Duration::from_secs(60);

/// A daemon's log, and the part of it to collect.
pub struct SelectedLog<'a> {
    pub log: DaemonLog<'a>,
    pub excerpt: Excerpt,
}

/// Searches all logs for the interval in parallel, and then downloads them one after another.
pub fn collect(session: &Session, daemons: &[Daemon], apps: &[AppReport], now: SystemTime) -> Result<()> {
    let since = interval_start(session.plan, apps, now);
    let until = interval_end(session.plan, apps);
    session.source.reset_timeout();
    let selections = in_parallel(daemons, |daemon| {
        let log = DaemonLog::open(session.source, daemon)?;
        let excerpt = log.excerpt(Some(since), until)?;
        Ok(SelectedLog { log, excerpt })
    });
    for (daemon, selected) in daemons.iter().zip(selections) {
        if let Ok(selected) = &selected {
            add_notes(session, daemon, selected);
        }
        store_log(session, key::daemon_log(daemon), daemon, selected)?;
    }
    Ok(())
}

fn interval_start(plan: &Plan, apps: &[AppReport], now: SystemTime) -> SystemTime {
    if let Some(since) = plan.since {
        return since;
    }
    let start = match apps.iter().filter_map(|app| app.started).min() {
        Some(started_ms) => UNIX_EPOCH + Duration::from_millis(started_ms) - MARGIN_BEFORE,
        None => now - DEFAULT_INTERVAL,
    };
    match plan.until {
        Some(until) if until < start => until - DEFAULT_INTERVAL,
        _ => start,
    }
}

/// Returns None if the logs are collected up to their end, as they are while an application is still running.
fn interval_end(plan: &Plan, apps: &[AppReport]) -> Option<SystemTime> {
    if plan.until.is_some() || plan.since.is_some() {
        return plan.until;
    }
    let finish_times: Vec<u64> = apps.iter().map(|app| app.finished).collect::<Option<_>>()?;
    let last_finished_ms = finish_times.into_iter().max()?;
    Some(UNIX_EPOCH + Duration::from_millis(last_finished_ms) + MARGIN_AFTER)
}

fn add_notes(session: &Session, daemon: &Daemon, SelectedLog { log, excerpt }: &SelectedLog) {
    let name = key::daemon_name(daemon);
    if excerpt.starts_late && !log.compressed.is_empty() {
        session.add_note(format!("The log of {name} starts late: the earlier part is in compressed files."));
    }
    if log.zone.basis == ZoneBasis::Host {
        session.add_note(format!("The times in the log of {name} are assumed to be {}.", log.zone.name()));
    }
}

/// Downloads the selected part of a log within the size limits, or records why it could not be selected.
pub fn store_log(session: &Session, key: String, daemon: &Daemon, selected: Result<SelectedLog>) -> Result<()> {
    let directory_url = session.source.describe(&Request::LogIndex(daemon.clone()));
    let limited = selected.and_then(|mut selected| {
        let wanted_bytes = selected.excerpt.bytes().min(session.plan.limits.daemon_log_bytes);
        let dropped_bytes = selected.log.keep_last(&mut selected.excerpt, session.reserve_log_bytes(wanted_bytes))?;
        Ok((selected, dropped_bytes))
    });
    let (SelectedLog { log, excerpt }, dropped_bytes) = match limited {
        Ok(limited) => limited,
        Err(error) => {
            session.staging.add_without_file(Item::new(key, directory_url).failed(&error));
            return Ok(());
        }
    };

    let ranges: Vec<_> =
        excerpt.ranges.iter().map(|range| format!("{} bytes {}-{}", range.file, range.start, range.end)).collect();
    let mut item = Item::new(key, directory_url + &ranges.join(", ")).with_dropped_bytes(dropped_bytes);
    if log.zone.basis != ZoneBasis::Host {
        item.zone = Some(log.zone.name());
    }
    if !excerpt.unreadable.is_empty() {
        item = item.failed(&unreadable_files_error(&excerpt.unreadable));
    }
    let mut downloaded = 0;
    let chunks = line_chunks(log.reader(&excerpt)).inspect(|chunk| {
        downloaded += chunk.as_ref().map_or(0, |chunk| chunk.len() as u64);
        session.progress.set_progress(downloaded, excerpt.bytes());
    });
    session.staging.add_chunks(item, chunks)
}

/// Returns the error for log files in which the interval cannot be found, because no line has a readable date.
fn unreadable_files_error(files: &[String]) -> Error {
    Error::new(format!("not collected, because no line has a log level and a readable date: {}", files.join(", ")))
        .help("copy the log from the daemon's host; Hadoop's default log4j layout is %d{ISO8601} %p %c: %m%n")
}
