//! The catalogue of causes. To add a cause, add one entry to one of these files.

mod access;
mod code;
mod data;
mod descriptions;
mod flink;
mod general;
mod killed;
mod launch;
mod memory;
mod memory_advice;
mod node;
mod prelude;
mod queue;
mod services;
mod spark;
mod storage;

pub use code::{APP_EXCEPTION, EXIT_NONZERO, PYTHON_EXCEPTION};
pub use descriptions::{DESCRIPTIONS, Description};
pub use general::{NONE, UNKNOWN};
pub use node::LOST_NODE;
pub use services::RM_RESTART;

use super::cause::Cause;
use super::framework::Framework;
use super::pattern::Strength;

const GROUPS: [&[Cause]; 13] = [
    memory::CAUSES,
    node::CAUSES,
    launch::CAUSES,
    code::CAUSES,
    spark::CAUSES,
    flink::CAUSES,
    data::CAUSES,
    services::CAUSES,
    access::CAUSES,
    queue::CAUSES,
    killed::CAUSES,
    storage::CAUSES,
    &[UNKNOWN, NONE],
];

/// Returns all causes, in the order of the manual.
pub fn all() -> impl Iterator<Item = &'static Cause> {
    GROUPS.into_iter().flatten()
}

/// Returns the cause for which this exit code is evidence, and how strong that evidence is.
pub(super) fn of_exit_code(code: i32, framework: Framework) -> Option<(&'static Cause, Strength)> {
    // Only Spark's exit codes are common enough to assume when the framework is unknown.
    let framework = if framework == Framework::Unknown { Framework::Spark } else { framework };
    for cause in all() {
        for rule in cause.exit_codes {
            let applies = rule.code == code && rule.framework.is_none_or(|required| required == framework);
            if applies && let Some(strength) = rule.strength {
                return Some((cause, strength));
            }
        }
    }
    None
}

/// Returns every cause that can have this exit code.
pub(super) fn with_exit_code(code: i32) -> Vec<&'static Cause> {
    let has_code = |cause: &Cause| cause.exit_codes.iter().any(|rule| rule.code == code);
    all().filter(|cause| **cause != UNKNOWN && has_code(cause)).collect()
}
