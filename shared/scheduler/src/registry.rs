//! The one place that maps a scheduler's kind to its implementation.

use yarn_model::SchedulerKind;

use super::capacity::{CapacityRules, CapacityScheduler};
use super::configuration_rules::ConfigurationRules;
use super::fair::{FairRules, FairScheduler};
use super::fifo::{FifoRules, FifoScheduler};
use super::interface::Scheduler;

pub const SCHEDULERS: [&dyn Scheduler; 3] = [&CapacityScheduler, &FairScheduler, &FifoScheduler];

/// Returns the implementation of a scheduler.
pub fn scheduler_of(kind: SchedulerKind) -> &'static dyn Scheduler {
    match kind {
        SchedulerKind::Capacity => &CapacityScheduler,
        SchedulerKind::Fair => &FairScheduler,
        SchedulerKind::Fifo => &FifoScheduler,
    }
}

/// Returns the configuration rules of a scheduler.
pub fn rules_of(kind: SchedulerKind) -> &'static dyn ConfigurationRules {
    match kind {
        SchedulerKind::Capacity => &CapacityRules,
        SchedulerKind::Fair => &FairRules,
        SchedulerKind::Fifo => &FifoRules,
    }
}
