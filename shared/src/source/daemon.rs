//! Requests about a daemon itself.

use super::route::{Daemon, Route};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DaemonRequest {
    Stacks(Daemon),
}

impl DaemonRequest {
    pub fn route(&self) -> Route {
        match self {
            Self::Stacks(daemon) => Route::text(daemon.clone(), "/stacks"),
        }
    }

    pub fn key(&self) -> Option<String> {
        None
    }
}
