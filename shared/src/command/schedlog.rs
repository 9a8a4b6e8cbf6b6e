//! `yarn-schedlog`.

use std::process::ExitCode;

use super::run;
use crate::cli::SchedlogFlags;
use crate::error::Error;

/// Runs `yarn-schedlog`: prints the answer or the error, and returns the exit status.
pub fn yarn_schedlog(flags: &SchedlogFlags) -> ExitCode {
    run(&flags.common, |_| Err(Error::new("yarn-schedlog is not written yet")))
}
