//! A request to a known address, and its timeouts.

use std::time::Duration;

use crate::address::Address;
use crate::route::{Accept, Daemon, Route};
use crate::source::ByteRange;

/// The longest wait for a NodeManager to start its reply. One that is up answers immediately.
const NODE_MANAGER_TIMEOUT: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct HttpRequest {
    pub address: Address,
    pub route: Route,
    pub range: Option<ByteRange>,
    /// True if the address comes from the user or the cluster. Only a trusted address is sent credentials.
    pub trusted: bool,
}

#[derive(Clone, Copy)]
pub struct Timeouts {
    /// The limit for the whole request.
    pub total: Duration,
    /// The limit for each step before the response headers arrive.
    pub first_byte: Duration,
    /// Set for a download, which may take longer than `total` if it never stalls for this long.
    pub idle: Option<Duration>,
    /// The value of `--timeout`, for messages.
    pub configured: Duration,
}

impl HttpRequest {
    pub fn url(&self) -> String {
        self.address.url(&self.route.path)
    }

    pub fn changes_state(&self) -> bool {
        self.route.mutates || self.route.body.is_some()
    }

    pub fn is_to_resource_manager(&self) -> bool {
        self.route.daemon == Daemon::ResourceManager
    }

    /// Returns the timeouts for this request, given `--timeout` and how much of it is left.
    pub fn timeouts(&self, configured: Duration, time_left: Duration) -> Timeouts {
        // Restoring a log level and reading a long log must still work after earlier requests have used up the time.
        let total = if self.changes_state() || self.range.is_some() { configured } else { time_left };
        let path = &self.route.path;
        let is_to_log_server = path.contains("history") || path.starts_with("/ws/v2/") || path.contains("/api/v1/");
        let first_byte = if self.is_to_resource_manager() || self.changes_state() {
            total
        } else if is_to_log_server {
            // A log server reads from HDFS before it answers.
            configured / 2
        } else {
            NODE_MANAGER_TIMEOUT.min(configured / 3)
        };
        let is_download = self.range.is_some() || (self.route.accept == Accept::Any && !self.is_to_resource_manager());
        Timeouts { total, first_byte: first_byte.min(total), idle: is_download.then_some(configured), configured }
    }
}
