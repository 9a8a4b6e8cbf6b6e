//! The state of every queue in one partition, and the problems found in it.

mod findings;
mod queues;

pub use findings::{Evidence, Finding, findings};
pub use queues::{PartitionSummary, QueueState, default_container_memory, summarize_partition};
