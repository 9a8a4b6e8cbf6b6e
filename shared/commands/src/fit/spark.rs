//! Turns a `spark-submit` command into the job to predict.

use yarn_client::Options;
use yarn_config::spark::{Caveat, Installation, Request, SubmitCommand, flags_for};
use yarn_error::Result;
use yarn_model::{Caller, Snapshot};
use yarn_scheduler::{Fix, Job, predict};

use super::flags::FitFlags;
use super::installation;
use crate::report_parts::FixRow;

pub struct Submission {
    command: SubmitCommand,
    installation: Installation,
    pub request: Request,
}

impl Submission {
    pub fn read(command: SubmitCommand, flags: &Options) -> Result<Self> {
        let installation = installation::find(&command)?;
        let mut request = Request::read(&command, &installation)?;
        // Drop the caveats that our own flags have answered.
        request.caveats.retain(|caveat| match caveat {
            Caveat::OtherConfDir(_) => flags.conf.is_none() && flags.rm.is_none() && !flags.is_recording(),
            Caveat::Principal(_) => flags.user.is_none(),
            _ => true,
        });
        Ok(Self { command, installation, request })
    }

    pub fn job(&self) -> Job {
        self.request.job(Caller::default())
    }

    /// Returns the fix as options of `spark-submit`, if the job fits with them. Spark derives its container sizes
    /// from those options, so they are not exactly the sizes of the fix, and must be checked again.
    pub fn translate_fix(&self, snapshot: &Snapshot, fix: Fix, own_flags: &FitFlags) -> Option<FixRow> {
        let flags = flags_for(&self.request, &fix.changes)?;
        let request = Request::read(&self.command.with(&flags), &self.installation).ok()?;
        let mut job = request.job(snapshot.caller.clone());
        job.count = own_flags.min.unwrap_or(job.count);
        job.assumes_allowed = own_flags.assume_allowed;
        set_am_label(snapshot, &mut job);
        let prediction = predict(&snapshot.cluster, &job);
        if !prediction.has_room {
            return None;
        }
        Some(FixRow::for_spark(
            &Fix { containers: prediction.room, unconfirmed: prediction.unconfirmed(), ..fix },
            flags,
        ))
    }
}

/// Spark's AM does not use the executors' label. It runs where it would run if they had no label.
pub fn set_am_label(snapshot: &Snapshot, job: &mut Job) {
    if job.has_am() && job.am_label.is_none() && job.label.is_some() {
        let am_only = Job { label: None, count: 0, ..job.clone() };
        job.am_label = Some(predict(&snapshot.cluster, &am_only).likely.am_partition);
    }
}
