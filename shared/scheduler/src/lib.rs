//! The model of YARN's schedulers: pure functions from a [`Cluster`](yarn_model::Cluster) to limits.
//!
//! - `interface.rs` has the `Scheduler` trait, which `capacity/`, `fair/` and `fifo/` implement.
//! - Each file in `limits/` defines one limit. Limits that only one scheduler has are in that scheduler's folder.
//! - A `Scenario` is a cluster with one assumed value for everything that the ResourceManager hides.
//! - `simulation.rs` checks one job in one scenario, and `predict.rs` combines several scenarios into a range.
//! - `placement_evidence.rs`, `trial.rs` and `unconfirmed.rs` decide which hidden rules the job is known to pass.
//! - `diagnose/` checks existing applications, `summary/` checks all queues, and `fixes/` searches for changes.
//! - `plan/` compares the cluster with what it would be under another configuration or with other nodes.
//!
//! `docs/prediction.md` describes the rules.

mod access;
mod app_index;
mod assumptions;
mod cache;
mod calculator;
mod capacity;
mod catalogue;
mod changes;
mod checks;
mod config_change;
mod configuration_rules;
mod container_request;
mod destination;
mod diagnose;
mod fair;
mod fifo;
mod fixes;
mod growth;
mod hidden_running_limit;
mod infer;
mod interface;
mod job;
mod limit;
mod limits;
mod new_queue;
mod node_space;
mod outlook;
mod packing;
mod pending_requests;
mod placement;
mod placement_evidence;
pub mod plan;
mod predict;
mod preemption;
mod queue_lookup;
mod registry;
mod resolve;
mod running_apps;
mod scenario;
mod scenarios;
mod search;
mod setting_text;
mod simulation;
mod summary;
mod trial;
mod trial_rejection;
mod unconfirmed;
mod usage;

pub mod test_access;
#[cfg(test)]
mod test_cluster;
#[cfg(test)]
mod tests;

pub use assumptions::Unknown;
pub use calculator::compare_amounts;
pub use catalogue::all_limits;
pub use destination::PlacementEvidence;
pub use diagnose::{Blocker, Diagnosis, Holder, UserHolding, diagnose, diagnose_each};
pub use fixes::{Change, Fix, for_app as fixes_for};
pub use infer::infer;
pub use job::{DEFAULT_QUEUE, Job};
pub use limit::{Limit, LimitId};
pub use limits::queue_acl_denied::{Access, AclUncertainty};
pub use limits::request_invalid_label::unknown_label;
pub use outlook::{Fit, Outlook, fit};
pub use predict::{Prediction, Range, Verdict, predict};
pub use queue_lookup::queue_named;
pub use registry::scheduler_of;
pub use resolve::{resolve, resolve_running, resolve_with_knowledge};
pub use running_apps::running_apps_of;
pub use simulation::{Check, Stage};
pub use summary::{
    Evidence, Finding, PartitionSummary, QueueState, default_container_memory, findings, summarize_partition,
};
pub use trial::{add_trial, gives_every_app_a_share};
pub use unconfirmed::{Doubt, SMALLEST_USER_WEIGHT, hides_max_allocation, hides_user_weight};
