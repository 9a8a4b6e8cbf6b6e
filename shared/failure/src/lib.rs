//! Finds out why an application failed, by matching its diagnostics and logs against a catalogue of causes.
//!
//! 1. `input` turns bytes into [`Text`]s, by application, container and file.
//! 2. `parse` splits each text into entries, and reads their stack traces.
//! 3. `event` gives each entry its role, and the cause from `causes` that it shows. `attempt_logs` holds the result.
//! 4. `follow` settles the outcome, and follows the end of a failed attempt backwards to one entry.
//! 5. `explain` builds a [`Verdict`] from that entry.
//!
//! `attempt_pattern` then compares the verdicts of many attempts, to tell a bad job from a bad node.

mod advice;
mod am_log;
mod attempt_logs;
mod attempt_pattern;
mod attempt_result;
mod cause;
pub mod causes;
mod chain;
mod context;
mod event;
mod exit_code;
mod explain;
mod finding;
mod follow;
mod framework;
mod input;
mod logged_errors;
mod memory_size;
mod node_stats;
mod openpai;
mod parse;
mod pattern;
mod pattern_search;
mod quotes;
mod remedy;
mod settings;
#[cfg(test)]
mod tests;
mod text;
mod unescape;
mod verdict;
mod wording;
mod worker_failures;

pub use am_log::{failed_task, worker_hosts};
pub use attempt_logs::tez_dag_number;
pub use attempt_pattern::{AttemptPattern, PatternKind, find_node_pattern, find_pattern};
pub use attempt_result::{AttemptResult, Job};
pub use cause::{Blame, Cause, Retry};
pub use chain::ChainLink;
pub use exit_code::{counts_towards_max_attempts, is_worker_failure};
pub use explain::{KnownFacts, explain_attempt, explain_exit_code, explain_texts};
pub use follow::{Outcome, Survived};
pub use framework::Framework;
pub use input::{is_setup_file, read_container_log, read_input};
pub use logged_errors::{LoggedError, find_errors, may_contain_error};
pub use node_stats::{NodeStats, node_stats};
pub use text::{Origin, Quote, Text, TextKind};
pub use verdict::Verdict;
pub use worker_failures::WorkerFailures;
