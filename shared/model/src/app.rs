//! Unfinished applications and their open requests.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use super::app_id::AppId;
use super::app_state::{AppState, FinalStatus};
use super::partition::is_same_partition;
use super::queue::QueueId;
use super::resources::Resources;
use super::skipped::Skipped;

/// An application in the state ACCEPTED or RUNNING.
#[derive(Clone, Debug, Default)]
pub struct App {
    pub id: AppId,
    pub name: String,
    pub user: String,
    pub queue: QueueId,
    /// A queue with the FIFO ordering policy serves a higher priority first.
    pub priority: i64,
    /// The time since submission, by the ResourceManager's clock. `None` if it is hidden.
    pub age: Option<Duration>,
    /// Whether its AM has registered with the ResourceManager.
    pub registered: bool,
    /// The ResourceManager's diagnostics, which may be out of date.
    pub diagnostics: String,
    /// The number of running containers, including the AM.
    pub containers: u64,
    pub used: Resources,
    /// The usage by partition, if the ResourceManager shows it.
    pub used_in: BTreeMap<String, Resources>,
    pub reserved: Resources,
    /// The AM's size, if the ResourceManager shows it. It is zero for an unmanaged AM.
    pub am: Option<Resources>,
    pub am_partition: String,
    /// `None` once the AM has its container.
    pub wait: Option<Wait>,
    /// The open resource requests.
    pub asks: Vec<ResourceRequest>,
    /// The hosts and racks that it has blacklisted. Empty until its attempts have been read.
    pub blacklist: Vec<String>,
    /// Whether the caller may not view it. The ResourceManager then sends zero for its sizes, and no requests.
    pub details_hidden: bool,
    /// Whether it is no real application, and represents the demand of applications that the caller cannot list.
    pub is_placeholder: bool,
}

/// An application that is not in the scheduler, because it has ended or has not been accepted yet.
#[derive(Clone, Debug)]
pub struct Outcome {
    pub id: AppId,
    pub name: String,
    pub user: String,
    pub queue: String,
    pub state: AppState,
    pub final_status: FinalStatus,
    pub diagnostics: String,
    /// `None` if it is hidden.
    pub age: Option<Duration>,
    /// What was left out of the reply.
    pub skipped: Vec<Skipped>,
}

impl Outcome {
    pub fn has_ended(&self) -> bool {
        self.state.is_final()
    }

    /// Returns whether it is stuck before ACCEPTED. A healthy ResourceManager passes those states within seconds.
    pub fn is_stalled(&self) -> bool {
        !self.has_ended() && self.age.is_some_and(|age| age > Duration::from_secs(60))
    }
}

/// The Capacity Scheduler's activities for one application over a few node heartbeats.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    /// Each diagnostic of the scheduler, with the nodes that it was given for.
    pub remarks: BTreeMap<String, BTreeSet<String>>,
    /// The reserved nodes, each with the application that has reserved it.
    pub reserved: BTreeMap<String, String>,
    /// The number of nodes whose activities were requested.
    pub nodes_asked: usize,
    /// Sentences that say what could not be read.
    pub gaps: Vec<String>,
}

/// Why an application has no AM container yet.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// A limit on running applications is reached. `by_user_limit` is true if the diagnostics name the user's limit.
    Held { by_user_limit: bool },
    /// The queue's or the user's AM limit is reached.
    AmShare { by_user_limit: bool },
    /// It has passed both limits, and waits for free resources.
    Room,
    /// The ResourceManager gives no reason.
    Unexplained,
}

/// An open request for containers.
#[derive(Clone, Debug, Default)]
pub struct ResourceRequest {
    pub partition: String,
    pub size: Resources,
    pub count: u64,
    /// The only hosts and racks that it accepts. Empty if it accepts any node of the partition.
    pub places: Vec<String>,
    /// Whether it is a SchedulingRequest, whose placement constraint may exclude nodes that have free resources.
    pub is_constrained: bool,
}

impl App {
    /// Returns whether it waits because of a limit on running applications.
    pub fn is_held(&self) -> bool {
        matches!(self.wait, Some(Wait::Held { .. }))
    }

    /// Returns whether it waits for its AM to register, or for containers that it has requested.
    pub fn needs_containers(&self) -> bool {
        !self.is_placeholder && (!self.registered || !self.asks.is_empty())
    }

    /// Returns whether it is so new that no node may have sent a heartbeat since it was submitted.
    pub fn is_just_submitted(&self) -> bool {
        self.age.is_some_and(|age| age < Duration::from_secs(3))
    }

    /// Returns whether the size of its containers, or the set of nodes that they may use, is a guess.
    pub fn has_hidden_sizes(&self) -> bool {
        self.is_placeholder || (self.details_hidden && self.registered) || self.has_constraint()
    }

    pub fn has_constraint(&self) -> bool {
        self.asks.iter().any(|ask| ask.is_constrained)
    }

    /// Returns whether `used`, `reserved` and the sum of `asks` are known. For an application that the caller may not
    /// view, only the Capacity Scheduler shows them, and not on Hadoop 2.7.
    pub fn shows_sizes(&self) -> bool {
        !self.details_hidden || !self.used_in.is_empty()
    }

    /// Returns whether it is known to run no container besides its AM.
    pub fn has_no_worker(&self) -> bool {
        if self.details_hidden { !self.registered || self.am == Some(self.used) } else { self.workers() == 0 }
    }

    /// Returns the number of running containers besides the AM. It has no meaning if `details_hidden` is true.
    pub fn workers(&self) -> u64 {
        let has_am_container = self.am != Some(Resources::NONE);
        self.containers.saturating_sub(u64::from(has_am_container))
    }

    /// Returns its usage of a partition. If usage is not shown by partition, all of it is assumed to be in the
    /// partition of its first request, or else in that of its AM.
    pub fn used_in(&self, partition: &str) -> Resources {
        if !self.used_in.is_empty() {
            return self.used_in.get(partition).copied().unwrap_or_default();
        }
        let assumed = self.asks.first().map_or(&self.am_partition, |ask| &ask.partition);
        if is_same_partition(assumed, partition) { self.used } else { Resources::NONE }
    }

    /// Returns the sum of its open requests in a partition.
    pub fn asked_in(&self, partition: &str) -> Resources {
        let asks = self.asks.iter().filter(|ask| is_same_partition(&ask.partition, partition));
        asks.map(|ask| ask.size.times(ask.count)).sum()
    }

    /// Returns whether the scheduler offers nodes to this application.
    pub fn is_activated(&self) -> bool {
        !matches!(self.wait, Some(Wait::Held { .. } | Wait::AmShare { .. }))
    }
}
