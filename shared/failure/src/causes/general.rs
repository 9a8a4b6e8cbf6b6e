//! The two answers that name no failure.

use super::prelude::*;

pub const UNKNOWN: Cause = Cause {
    id: "unknown",
    headline: "of a cause that the evidence does not show",
    meaning: "The available text shows that the job failed, but not why.",
    blame: Blame::Unknown,
    retry: Retry::Maybe,
    fault_domain: FaultDomain::JobOrNode,
    user_can: "Read the end of stderr and stdout of the container that failed first.",
    admin_can: "Search the NodeManager's log for the container's ID.",
    exit_codes: &[possible_exit_code(1)],
    examples: &[
        "AM Container for appattempt_1798200023682_0029_000001 exited with  exitCode: 1",
        "User application exited with status 1\nFinal app status: FAILED, exitCode: 13",
    ],
    ..Cause::DEFAULTS
};

pub const NONE: Cause = Cause {
    id: "none",
    headline: "nothing failed",
    meaning: "The application succeeded or has not ended yet, or nothing shows that it failed.",
    blame: Blame::None,
    fault_domain: FaultDomain::External,
    user_can: "Nothing needs to be done.",
    examples: &["INFO ApplicationMaster: Final app status: SUCCEEDED, exitCode: 0"],
    ..Cause::DEFAULTS
};
