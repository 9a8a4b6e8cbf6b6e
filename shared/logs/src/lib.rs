//! Finds and reads the logs of containers and daemons, and Spark's event logs.

pub mod activity;
pub mod container_logs;
pub mod daemon_logs;
pub mod event_logs;
pub mod streaming;
