//! A job that has not been submitted.

use yarn_model::{Caller, Resources};

/// The queue name that clients send when the user names no queue.
pub const DEFAULT_QUEUE: &str = "default";

#[derive(Clone, Debug, Default)]
pub struct Job {
    pub owner: Caller,
    /// `None` submits to `default`, as every client does.
    pub queue: Option<String>,
    /// Whether the submission will name the queue exactly so. Otherwise the user only means that queue.
    pub is_queue_literal: bool,
    /// Whether the rules that cannot be checked are taken as passed.
    pub assumes_allowed: bool,
    /// `None` takes the queue's default.
    pub priority: Option<i64>,
    /// The application's name, which placement rules may use.
    pub name: Option<String>,
    /// The number of worker containers, without the AM.
    pub count: u64,
    /// Whether the job asks for only `count` workers. Otherwise it takes as many as it can get.
    pub stops_at_count: bool,
    pub memory_mb: i64,
    pub vcores: i64,
    /// The other resources of each worker, by name.
    pub others: Vec<(String, i64)>,
    pub label: Option<String>,
    /// Zero for an unmanaged AM, which runs outside the cluster.
    pub am_memory_mb: i64,
    pub am_vcores: i64,
    pub am_label: Option<String>,
    /// The hosts that the job never uses.
    pub excluded_hosts: Vec<String>,
}

impl Job {
    /// Returns whether the AM needs a container.
    pub fn has_am(&self) -> bool {
        self.am_memory_mb > 0
    }

    /// Returns the AM's size as requested, before rounding.
    pub fn am_size(&self) -> Resources {
        Resources::new(self.am_memory_mb, self.am_vcores)
    }
}
