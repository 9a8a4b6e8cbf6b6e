//! Adds up what applications were allocated and what they wasted, and finds the time that the list does not cover.

use yarn_model::history::AppReport;

/// What a group of applications held. Memory is in MiB-seconds.
#[derive(Clone, Copy, Debug, Default)]
pub struct Totals {
    pub runs: u64,
    pub allocated: f64,
    pub vcore_seconds: f64,
    pub wasted: f64,
    /// The runs of jobs that have no measurement. They add nothing to `wasted`.
    pub unmeasured_runs: u64,
    pub unmeasured: f64,
}

impl Totals {
    /// `wasted_share` is that of the application's job, or None if the job was not measured.
    pub fn add(&mut self, app: &AppReport, wasted_share: Option<f64>) {
        let allocated = app.memory_mb_seconds as f64;
        self.runs += 1;
        self.allocated += allocated;
        self.vcore_seconds += app.vcore_seconds as f64;
        match wasted_share {
            Some(share) => self.wasted += share * allocated,
            None => {
                self.unmeasured_runs += 1;
                self.unmeasured += allocated;
            }
        }
    }
}

/// The start of an interval, for which the ResourceManager no longer lists applications.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ForgottenPeriod {
    /// It keeps a limited number of finished applications. The time is the end of the oldest one, if that is shown.
    Evicted { before_ms: Option<u64> },
    /// It started at this time, and has no application from before that.
    Restarted { before_ms: u64 },
}

/// `apps` are those of all users. `kept` is how many finished ones the ResourceManager keeps.
pub fn forgotten_period(apps: &[AppReport], since_ms: u64, kept: u64, rm_started_ms: u64) -> Option<ForgottenPeriod> {
    let finished = || apps.iter().filter(|app| app.has_ended());
    let oldest_ms = finished().filter_map(|app| app.finished).min();
    if oldest_ms.is_some_and(|oldest_ms| oldest_ms < since_ms) {
        return None;
    }
    if finished().count() as u64 >= kept {
        return Some(ForgottenPeriod::Evicted { before_ms: oldest_ms });
    }
    let has_recovered = apps.iter().any(|app| app.id.cluster < rm_started_ms);
    (rm_started_ms > since_ms && !has_recovered).then_some(ForgottenPeriod::Restarted { before_ms: rm_started_ms })
}
