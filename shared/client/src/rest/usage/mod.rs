//! Reads what applications used, from the replies of Spark, the JobHistory server and the NodeManagers.

mod container_metrics;
mod executor_metrics;
mod mapreduce;
pub(super) mod reply;
pub(super) mod spark;
mod spark_replies;
mod trim;

pub use container_metrics::container_metrics;
pub use executor_metrics::ExecutorMetrics;
pub use mapreduce::mapreduce_job;
pub use spark::spark_attempts;
pub use trim::without_unused_parts;
