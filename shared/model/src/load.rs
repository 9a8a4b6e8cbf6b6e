//! What runs on a cluster and what waits, apart from its configuration.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::app::App;
use super::node::Reservation;
use super::queue::QueueUser;
use super::resources::Resources;

/// The third argument of `resolve`. Its queues are known by their paths, so it can be combined with another
/// configuration than the one that it was read under.
#[derive(Clone, Debug, Default)]
pub struct Load {
    pub queues: Vec<QueueLoad>,
    /// In order of submission. `App::queue` is a position in `queues`.
    pub apps: Vec<App>,
    /// Whether the caller cannot see every application and its requests.
    pub hides_apps: bool,
    pub reservations: Vec<Reservation>,
    /// Whether a value that could change an answer was left out of a reply.
    pub has_skipped_values: bool,
    pub corrections: Arc<[Correction]>,
}

#[derive(Clone, Debug, Default)]
pub struct QueueLoad {
    pub path: String,
    pub active_apps: u64,
    pub pending_apps: u64,
    pub held_apps: u64,
    pub users: Vec<QueueUser>,
    pub partitions: BTreeMap<String, PartitionLoad>,
    /// The instantaneous fair share that the Fair Scheduler last computed.
    pub fair_share: Option<Resources>,
}

/// A queue's usage of one partition. `Share` describes the fields.
#[derive(Clone, Debug, Default)]
pub struct PartitionLoad {
    pub used: Resources,
    pub reserved: Resources,
    pub pending: Resources,
    pub am_used: Resources,
    pub am_limit: Option<Resources>,
    pub user_am_limit: Option<Resources>,
}

impl Load {
    /// Drops the AM limits that the scheduler last computed, so that they are computed from the configuration.
    pub fn forget_am_limits(&mut self) {
        for queue in &mut self.queues {
            queue.forget_am_limits();
        }
    }

    /// Drops the fair shares that the scheduler last computed, so that they are computed from the configuration.
    pub fn forget_fair_shares(&mut self) {
        for queue in &mut self.queues {
            queue.fair_share = None;
        }
    }
}

impl QueueLoad {
    pub fn forget_am_limits(&mut self) {
        for partition in self.partitions.values_mut() {
            partition.forget_am_limits();
        }
    }
}

impl PartitionLoad {
    pub fn forget_am_limits(&mut self) {
        self.am_limit = None;
        self.user_am_limit = None;
    }
}

/// A number that the scheduler derives from the configuration, and that its REST API also shows.
#[derive(Clone, Debug, PartialEq)]
pub enum DerivedValue {
    Guarantee { partition: String, size: DerivedSize },
    Maximum { partition: String, size: DerivedSize },
    MaxAppsPerUser(Option<u64>),
    SteadyFairShare(Resources),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DerivedSize {
    Amount(Resources),
    /// A percentage of the partition, on releases that do not keep amounts.
    Percent(f32),
}

/// A number that the running scheduler reports differently from what `resolve` derives. That happens if a setting is
/// hidden, if a node joins between two requests, or if a vendor has changed the arithmetic.
///
/// The reported number is used as long as `resolve` still derives the same number. Once other settings or nodes change
/// the derived number, the report no longer applies.
#[derive(Clone, Debug)]
pub struct Correction {
    pub queue: String,
    pub derived: DerivedValue,
    pub reported: DerivedValue,
}

impl DerivedSize {
    /// Returns the amount if there is one, and otherwise the percentage.
    pub fn new(amount: Option<Resources>, percent: f32) -> Self {
        amount.map_or(Self::Percent(percent), Self::Amount)
    }
}
