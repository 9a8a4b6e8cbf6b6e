//! Compares what a job asked for with what it used, and computes what it should ask for.
//!
//! 1. `sources` turns the figures of Spark, MapReduce and the NodeManagers into a [`Run`].
//! 2. `evidence` merges the runs of one job for each role, such as its executors.
//! 3. `advice` decides whether the role shrinks or grows, and `layout` computes its heap and overhead.
//! 4. `flags` writes the result in the job's own terms.
//!
//! `docs/yarn-size.md` states the rules.

mod advice;
mod evidence;
mod flags;
mod job;
mod kill;
mod layout;
mod rounding;
mod run;
pub mod sources;
#[cfg(test)]
mod tests;
mod waste;

pub use advice::{Action, Policy, Reason, RoleAdvice};
pub use flags::{measuring_flags, sizing_flags};
pub use job::{JobAdvice, JobKey, advise};
pub use kill::Kill;
pub use rounding::Rounding;
pub use run::{Activity, Coverage, Framework, Request, Role, Run, Unmeasured};
pub use waste::{ForgottenPeriod, Totals, forgotten_period};
