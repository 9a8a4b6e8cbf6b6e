//! Restores the log level and removes partial files, however a collection ends: by an error, a panic or a signal.

use std::path::PathBuf;
use std::time::Duration;

use yarn_client::{Changes, Daemon, LogLevel, Source};
use yarn_error::Result;

use super::log_level;
use super::progress::ProgressReporter;

/// The wait before each attempt to restore the log level.
const RESTORE_DELAYS: [Duration; 3] = [Duration::ZERO, Duration::from_secs(1), Duration::from_secs(2)];

#[derive(Default)]
pub struct Cleanup {
    pub log_level: Option<LevelToRestore>,
    /// The temporary files that are still being written.
    pub partial_files: Vec<PathBuf>,
}

pub struct LevelToRestore {
    pub daemon: Daemon,
    pub level: LogLevel,
    /// The command with which the user can restore the level manually.
    pub command: String,
}

impl LevelToRestore {
    /// Restores the log level, and tells the user whether that worked.
    pub fn restore(self, source: &dyn Source, progress: &dyn ProgressReporter) -> Result<()> {
        let Self { daemon, level, command } = self;
        let mut result = Ok(());
        for delay in RESTORE_DELAYS {
            std::thread::sleep(delay);
            source.reset_timeout();
            result = log_level::set(source, &daemon, level);
            if result.is_ok() {
                break;
            }
        }
        match &result {
            Ok(()) => progress.notify(&format!("The scheduler's log level is back at {level}."), None),
            Err(error) => {
                let text = format!("The scheduler's log level may STILL be DEBUG: {}. Restore it with:", error.message);
                progress.notify(&text, Some(&command));
            }
        }
        result
    }
}

impl Cleanup {
    fn run(self, source: &dyn Source, progress: &dyn ProgressReporter) {
        if let Some(level) = self.log_level {
            // The user has already been told of a failure, and nothing more can be done about it.
            let _ = level.restore(source, progress);
        }
        for path in self.partial_files {
            let _ = std::fs::remove_file(path);
        }
        progress.finish();
    }
}

/// Runs `work` and then the cleanup. If a signal arrives first, the cleanup runs and the signal then ends the process.
pub fn run_with_cleanup<T>(
    cleanup: &Changes<Cleanup>,
    source: &dyn Source,
    progress: &dyn ProgressReporter,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    yarn_client::run_with_cleanup(cleanup, |cleanup| cleanup.run(source, progress), work)
}
