//! The ways to write a queue's guarantee or maximum.

use super::resources::Resources;

/// A queue's configured guarantee or maximum.
#[derive(Clone, Debug, PartialEq)]
pub enum Capacity {
    /// A percentage of the parent queue. Under the Fair Scheduler it is a percentage of the cluster.
    Percent(f64),
    Weight(f64),
    Absolute(Resources),
    /// One entry for each resource type, in the order of `ResourceTypes`.
    Vector(Vec<CapacityEntry>),
}

/// A queue's configured guarantee or maximum of one resource type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CapacityEntry {
    Percent(f64),
    Weight(f64),
    Absolute(i64),
}

impl Capacity {
    /// Returns `Absolute` if every entry is an amount, and otherwise `Vector`.
    pub fn from_entries(entries: Vec<CapacityEntry>) -> Self {
        let mut amounts = Resources::NONE;
        for (resource, entry) in entries.iter().enumerate() {
            match entry {
                CapacityEntry::Absolute(amount) => amounts = amounts.with(resource, *amount),
                CapacityEntry::Percent(_) | CapacityEntry::Weight(_) => return Self::Vector(entries),
            }
        }
        Self::Absolute(amounts)
    }

    pub fn entry(&self, resource: usize) -> CapacityEntry {
        match self {
            Self::Percent(percent) => CapacityEntry::Percent(*percent),
            Self::Weight(weight) => CapacityEntry::Weight(*weight),
            Self::Absolute(amounts) => CapacityEntry::Absolute(amounts[resource]),
            Self::Vector(entries) => entries.get(resource).copied().unwrap_or(CapacityEntry::Absolute(0)),
        }
    }

    pub fn absolute(&self) -> Option<Resources> {
        match self {
            Self::Absolute(amounts) => Some(*amounts),
            Self::Percent(_) | Self::Weight(_) | Self::Vector(_) => None,
        }
    }
}

impl CapacityEntry {
    /// Returns the amount that the entry stands for, if a percentage refers to `whole`. A weight alone is no amount.
    pub fn amount_of(self, whole: i64) -> i64 {
        match self {
            Self::Percent(percent) => (whole as f64 * (percent / 100.0)) as i64,
            Self::Weight(_) => 0,
            Self::Absolute(amount) => amount,
        }
    }
}
