//! `yarn-collect`.

use std::process::ExitCode;

use super::run;
use crate::cli::CollectFlags;
use crate::error::Error;

/// Runs `yarn-collect`: prints the answer or the error, and returns the exit status.
pub fn yarn_collect(flags: &CollectFlags) -> ExitCode {
    run(&flags.common, |_| Err(Error::new("yarn-collect is not written yet")))
}
