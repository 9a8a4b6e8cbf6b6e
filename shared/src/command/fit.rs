//! `yarn-fit`.

use std::process::ExitCode;

use super::look::inferred;
use super::{Status, run};
use crate::cli::FitFlags;
use crate::report::FitReport;
use crate::schedule::{self, Verdict};
use crate::{rest, source};

/// Runs `yarn-fit`: prints the answer or the error, and returns the exit status.
pub fn yarn_fit(flags: &FitFlags) -> ExitCode {
    run(&flags.common, |console| {
        flags.size_warnings().iter().for_each(|warning| console.warn(warning));
        let source = source::open(&flags.common.source(), console.tracer())?;
        let snapshot = inferred(&flags.common, rest::look_for_job(source.as_ref(), &flags.resource_names())?);
        let job = flags.job(snapshot.caller.clone())?;
        let fit = schedule::fit(&snapshot.cluster, &snapshot.nodes, &job, flags.elastic);
        console.answer(&FitReport::new(&snapshot, &job, &fit, flags.view()))?;
        Ok(Status::found_if(fit.now.verdict != Verdict::Fits))
    })
}
