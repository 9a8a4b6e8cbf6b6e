//! Divides a parent queue among its children when `legacy-queue-mode.enabled` is false.
//!
//! Each resource is divided on its own. Absolute amounts are served first. Percentages then refer to what is left, and
//! weights share the rest.

use yarn_model::{CapacityEntry, MEMORY, PartitionSettings, Resources};

pub struct Parent {
    pub guarantee: Resources,
    pub maximum: Resources,
    pub partition_total: Resources,
    pub is_managed: bool,
}

#[derive(Clone, Copy, Default)]
pub struct Amounts {
    pub guarantee: Resources,
    pub maximum: Resources,
}

pub fn divide(parent: &Parent, children: &[&PartitionSettings], resource_types: usize) -> Vec<Amounts> {
    let mut amounts = vec![Amounts::default(); children.len()];
    for resource in 0..resource_types {
        for (child, amounts) in children.iter().zip(&mut amounts) {
            amounts.maximum[resource] = maximum(parent, child, resource);
        }
        divide_guarantee(parent, children, resource, &mut amounts);
    }
    amounts
}

fn maximum(parent: &Parent, child: &PartitionSettings, resource: usize) -> i64 {
    let total = parent.partition_total[resource] as f64;
    let of_parent = parent.maximum[resource];
    let own = match child.maximum.value().map_or(CapacityEntry::Percent(100.0), |maximum| maximum.entry(resource)) {
        CapacityEntry::Absolute(amount) => amount,
        CapacityEntry::Percent(percent) => (total * (of_parent as f64 / total * as_parsed(percent) / 100.0)) as i64,
        CapacityEntry::Weight(_) => 0,
    };
    if own == 0 { of_parent } else { own.min(of_parent) }
}

fn divide_guarantee(parent: &Parent, children: &[&PartitionSettings], resource: usize, amounts: &mut [Amounts]) {
    let entry_of = |child: &&PartitionSettings| child.capacity.value().map(|capacity| capacity.entry(resource));
    let entries: Vec<_> = children.iter().map(entry_of).collect();
    let mut absolute_sum = 0_i64;
    let mut weight_sum = 0.0;
    for entry in entries.iter().flatten() {
        match *entry {
            CapacityEntry::Absolute(amount) => absolute_sum = absolute_sum.saturating_add(amount),
            CapacityEntry::Weight(weight) => weight_sum += as_parsed(weight),
            CapacityEntry::Percent(_) => {}
        }
    }
    let whole = parent.guarantee[resource];
    let total = parent.partition_total[resource] as f64;
    let mut scale_down = 1.0;
    if whole < absolute_sum && !parent.is_managed {
        scale_down = f64::from(whole as f32 / absolute_sum as f32);
    }

    let mut remaining = whole;
    for round in [Round::Absolute, Round::Percent, Round::Weight] {
        let available = remaining;
        let available_fraction = whole as f64 / total * (available as f64 / whole as f64);
        for (entry, amounts) in entries.iter().zip(amounts.iter_mut()) {
            let wanted = match (round, *entry) {
                (Round::Absolute, Some(CapacityEntry::Absolute(amount))) => scale_down * amount as f64,
                (Round::Percent, Some(CapacityEntry::Percent(percent))) => {
                    total * (available_fraction * as_parsed(percent) / 100.0)
                }
                (Round::Weight, Some(CapacityEntry::Weight(weight))) => {
                    (total * (available_fraction * (as_parsed(weight) / weight_sum))).round()
                }
                _ => continue,
            };
            // A division by zero above gives NaN, which becomes 0 here, as it does in Java.
            let mut guarantee = (wanted as i64).min(amounts.maximum[resource]);
            if resource != MEMORY && amounts.guarantee[MEMORY] == 0 {
                guarantee = 0;
            }
            if guarantee > remaining {
                guarantee = if parent.is_managed { 0 } else { remaining };
            }
            amounts.guarantee[resource] = guarantee;
            remaining -= guarantee;
        }
    }
}

#[derive(Clone, Copy)]
enum Round {
    Absolute,
    Percent,
    Weight,
}

/// The scheduler parses percentages and weights in single precision.
fn as_parsed(number: f64) -> f64 {
    f64::from(number as f32)
}
