//! Records the scheduler's DEBUG log for the duration of `--debug-log`.

use std::time::Duration;

use yarn_client::bundle::{Item, key};
use yarn_client::{ByteRange, Daemon, DaemonRequest, LogLevel, Request, percent_encode};
use yarn_error::{Error, Result};
use yarn_logs::daemon_logs::{DaemonLog, Excerpt, FileRange, list_log_directory};
use yarn_model::SchedulerKind;
use yarn_scheduler::scheduler_of;

use super::cleanup::LevelToRestore;
use super::daemon_logs::{SelectedLog, store_log};
use super::log_level;
use super::session::Session;

/// An extra wait, because the ResourceManager starts the timer of its dump shortly after it replies.
const DUMP_MARGIN: Duration = Duration::from_secs(1);
/// The name of every scheduler's dump ends with this.
const DUMP_FILE_SUFFIX: &str = "scheduler-debug.log";
/// How many bytes at the end of the log are compared to detect that the file was rotated.
const ROTATION_CHECK_BYTES: u64 = 256;

pub fn collect(session: &Session, duration: Duration, scheduler: Option<SchedulerKind>) -> Result<()> {
    let source = session.source;
    source.reset_timeout();
    let request = Request::Daemon(DaemonRequest::DumpSchedulerLog(duration.as_secs_f64().ceil() as u64));
    let selected = match source.fetch(&request) {
        Ok(_) => wait_for_dump(session, duration, scheduler),
        // The level is raised only if the endpoint does not exist. If access was denied, that must not be bypassed.
        Err(error) if matches!(error.http_status(), Some(404 | 405)) => record_from_main_log(session, duration),
        Err(mut error) => {
            if error.response.as_ref().is_some_and(|response| response.text.contains("already dumping")) {
                error = Error::new("another dump of the scheduler's log is in progress");
            }
            session.staging.add_without_file(Item::new(key::DEBUG_LOG, source.describe(&request)).failed(&error));
            return Ok(());
        }
    };
    store_log(session, key::DEBUG_LOG.to_owned(), &Daemon::ResourceManager, selected)
}

fn wait(session: &Session, duration: Duration) {
    session.wait_with_progress(duration, |elapsed| {
        session.progress.set_progress(elapsed.as_millis() as u64, duration.as_millis() as u64);
    });
}

fn file_range(file: String, start: u64, end: u64) -> Excerpt {
    Excerpt { ranges: vec![FileRange { file, start, end }], ..Excerpt::default() }
}

/// Waits while the ResourceManager writes its dump to a separate file. The dump stops by itself.
fn wait_for_dump<'a>(
    session: &Session<'a>,
    duration: Duration,
    scheduler: Option<SchedulerKind>,
) -> Result<SelectedLog<'a>> {
    wait(session, duration + DUMP_MARGIN);
    let file = match scheduler {
        Some(kind) => scheduler_of(kind).debug_log_file().to_owned(),
        None => find_dump_file(session)?,
    };
    let size = session.source.read_log(&Daemon::ResourceManager, &file, ByteRange::Last(1))?.size;
    let log = DaemonLog::open_file(session.source, &Daemon::ResourceManager, &file)?;
    Ok(SelectedLog { log, excerpt: file_range(file, 0, size) })
}

/// Finds the dump in the log directory. This is needed if `/scheduler` could not be read.
fn find_dump_file(session: &Session) -> Result<String> {
    let mut files = list_log_directory(session.source, &Daemon::ResourceManager)?;
    files.retain(|file| file.ends_with(DUMP_FILE_SUFFIX));
    match files.as_slice() {
        [only] => Ok(only.clone()),
        [] => Err(Error::new(format!("the ResourceManager's log directory has no file named *{DUMP_FILE_SUFFIX}"))),
        _ => Err(Error::new(format!("the scheduler is not known, so the new dump may be {}", files.join(" or ")))),
    }
}

/// Selects what the ResourceManager adds to its main log while the level is DEBUG. Hadoop 2.7 has no other way.
fn record_from_main_log<'a>(session: &Session<'a>, duration: Duration) -> Result<SelectedLog<'a>> {
    let source = session.source;
    // The log is opened first, so that the level is not changed if the log cannot be read.
    let log = DaemonLog::open(source, &Daemon::ResourceManager)?;
    let file = log.files.last().cloned().unwrap_or_default();
    let read = |range| source.read_log(&Daemon::ResourceManager, &file, range);
    // The level must be restored on this same ResourceManager, even after a failover.
    let daemon = Daemon::Other(source.origin());
    let old_level = log_level::get(source, &daemon)?;

    let since = source.now();
    let end_before = read(ByteRange::Last(ROTATION_CHECK_BYTES))?;
    if old_level <= LogLevel::Debug {
        wait(session, duration);
    } else {
        wait_at_debug_level(session, &daemon, old_level, duration)?;
    }
    let until = source.now();
    let size_after = read(ByteRange::Last(ROTATION_CHECK_BYTES))?.size;

    // Byte offsets do not depend on any clock, so they are used unless the file was rotated.
    let same_range = ByteRange::From { start: end_before.start, length: end_before.bytes.len() as u64 };
    if size_after >= end_before.size && read(same_range)?.bytes.starts_with(&end_before.bytes) {
        return Ok(SelectedLog { log, excerpt: file_range(file, end_before.size, size_after) });
    }
    let log = DaemonLog::open(source, &Daemon::ResourceManager)?;
    let excerpt = log.excerpt(Some(since), Some(until))?;
    Ok(SelectedLog { log, excerpt })
}

/// Raises the level to DEBUG, waits, and restores the old level.
fn wait_at_debug_level(session: &Session, daemon: &Daemon, old_level: LogLevel, duration: Duration) -> Result<()> {
    let source = session.source;
    let restore_url = source.describe(&log_level::request(daemon, Some(old_level)));
    let command = format!("curl --negotiate -u : '{restore_url}&user.name={}'", percent_encode(&source.caller().user));
    let notice = format!(
        "Raising the scheduler's log level from {old_level} to DEBUG. If this command is killed, restore it with:"
    );
    session.progress.notify(&notice, Some(&command));
    let raised = {
        // A signal must not restore the level before the level is raised.
        let _guard = session.cleanup.delay_cleanup();
        let to_restore = LevelToRestore { daemon: daemon.clone(), level: old_level, command };
        session.cleanup.record(|cleanup| cleanup.log_level = Some(to_restore));
        log_level::set(source, daemon, LogLevel::Debug)
    };
    if raised.is_ok() {
        wait(session, duration);
    }
    let _guard = session.cleanup.delay_cleanup();
    if let Some(level) = session.cleanup.record(|cleanup| cleanup.log_level.take())
        && let Err(error) = level.restore(source, session.progress)
    {
        session.staging.add_without_file(Item::new(key::LOG_LEVEL, restore_url).failed(&error));
    }
    raised
}
