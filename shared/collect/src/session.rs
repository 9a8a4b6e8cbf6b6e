//! The state that the steps of one collection share.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use yarn_client::Changes;
use yarn_client::{Source, lock};
use yarn_error::Result;

use super::cleanup::Cleanup;
use super::plan::Plan;
use super::progress::ProgressReporter;
use super::staging::StagingFile;
use super::write::parent_directory;

const WAIT_TICK: Duration = Duration::from_millis(200);

pub struct Session<'a> {
    pub plan: &'a Plan,
    pub source: &'a dyn Source,
    pub progress: &'a dyn ProgressReporter,
    /// The collected items, with their secrets still in them.
    pub staging: Arc<StagingFile>,
    pub cleanup: Changes<Cleanup>,
    /// What is left of `--max-size`.
    log_bytes_left: Mutex<u64>,
    notes: Mutex<Vec<String>>,
}

impl<'a> Session<'a> {
    pub fn new(plan: &'a Plan, source: &'a dyn Source, progress: &'a dyn ProgressReporter) -> Result<Self> {
        Ok(Self {
            plan,
            source,
            progress,
            staging: Arc::new(StagingFile::new(parent_directory(&plan.file))?),
            cleanup: Changes::default(),
            log_bytes_left: Mutex::new(plan.limits.total_log_bytes),
            notes: Mutex::default(),
        })
    }

    /// Adds a sentence to the manifest's notes.
    pub fn add_note(&self, text: String) {
        lock(&self.notes).push(text);
    }

    pub fn notes(&self) -> Vec<String> {
        lock(&self.notes).clone()
    }

    pub fn log_bytes_left(&self) -> u64 {
        *lock(&self.log_bytes_left)
    }

    /// Takes up to `wanted` bytes from what is left of `--max-size`, and returns how many it took.
    pub fn reserve_log_bytes(&self, wanted: u64) -> u64 {
        let mut left = lock(&self.log_bytes_left);
        let reserved = wanted.min(*left);
        *left -= reserved;
        reserved
    }

    pub fn wait(&self, duration: Duration) {
        self.wait_with_progress(duration, |_| {});
    }

    /// Waits, calls `on_tick` regularly with the elapsed time, and then resets the source's timeout.
    pub fn wait_with_progress(&self, duration: Duration, on_tick: impl Fn(Duration)) {
        let start = Instant::now();
        let source_time = self.source.now();
        while let Some(left) = duration.checked_sub(start.elapsed()) {
            on_tick(start.elapsed());
            std::thread::sleep(left.min(WAIT_TICK));
            // If the source is a bundle, its clock does not move and there is nothing to wait for.
            if self.source.now() == source_time {
                break;
            }
        }
        self.source.reset_timeout();
    }
}
