//! Checks the capacities of each parent's children together: their forms and their sums.

use std::collections::BTreeSet;

use yarn_model::format::{decimal, either};
use yarn_model::{Calculator, MEMORY, NO_LABEL, Order, Resources, VCORES};

use super::amounts::Amount;
use super::capacities::describe;
use super::file::{DeclaredQueue, QueueFile, for_label, in_partition};
use crate::check::catalogue::{BEYOND_CLUSTER, CAPACITY_SUM, MIXED_MODES};
use crate::check::problem::Consequence::{self, Doubtful, FailsRefresh, Harmful, MayFailRefresh, Refused};
use crate::check::problem::{Check, Problem};

/// How far a sum may be from 1, which stands for 100%.
const PRECISION: f32 = 0.0005;
const MAX_LISTED: usize = 6;
const ALLOW_ZERO_SUM: &str = "allow-zero-capacity-sum";

#[derive(Clone, Copy, PartialEq)]
enum Mode {
    Percent,
    Weight,
    Absolute,
}

impl Mode {
    /// A capacity of zero has no mode.
    fn of(amount: Amount) -> Option<Self> {
        match amount {
            Amount::Percent(percent) if percent > 0.0 => Some(Self::Percent),
            Amount::Weight(weight) if weight >= 0.0 => Some(Self::Weight),
            Amount::Absolute(_) => Some(Self::Absolute),
            _ => None,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Percent => "a percentage",
            Self::Weight => "a weight",
            Self::Absolute => "an amount",
        }
    }
}

pub fn check(file: &QueueFile, problems: &mut Vec<Problem>) {
    for parent in file.queues.iter().filter(|queue| !queue.children.is_empty()) {
        let children = parent.children.iter().map(|&child| &file.queues[child]).collect();
        let family = Family { file, parent, children };
        if !family.is_readable() {
            continue;
        }
        if parent.parent.is_none() {
            problems.extend(parent.partitions.iter().filter_map(|partition| family.beyond_cluster(partition)));
        }
        if !file.is_legacy_mode() {
            continue;
        }
        if let Some(problem) = family.mixed_siblings().or_else(|| family.differs_from_parent()) {
            problems.push(problem);
            continue;
        }
        if file.rules.file.sums_only_existing_labels {
            problems.extend(family.percent_sum(NO_LABEL));
            problems.extend(family.sums_of_existing_labels());
            continue;
        }
        for partition in &parent.partitions {
            problems.extend(family.percent_sum(partition));
            problems.extend(family.absolute_sum(partition));
        }
    }
}

struct Family<'a> {
    file: &'a QueueFile<'a>,
    parent: &'a DeclaredQueue,
    children: Vec<&'a DeclaredQueue>,
}

impl Family<'_> {
    fn capacity(&self, queue: &DeclaredQueue, partition: &str) -> Amount {
        self.file.amount(&queue.path, partition, "capacity")
    }

    fn is_readable(&self) -> bool {
        let is_readable =
            |queue| self.parent.partitions.iter().all(|partition| self.capacity(queue, partition).is_readable());
        self.children.iter().all(|child| is_readable(child))
            && (self.parent.parent.is_none() || is_readable(self.parent))
    }

    fn modes_of<'b>(&'b self, queue: &'b DeclaredQueue) -> impl Iterator<Item = Mode> {
        self.parent.partitions.iter().filter_map(|partition| Mode::of(self.capacity(queue, partition)))
    }

    fn child_with(&self, mode: Mode) -> Option<&DeclaredQueue> {
        self.children.iter().copied().find(|child| self.modes_of(child).any(|own| own == mode))
    }

    fn problem(&self, check: &'static Check, consequence: Consequence, message: String) -> Problem {
        self.file.setting(&self.parent.path, "queues").problem(check, consequence, message)
    }

    fn mixed_siblings(&self) -> Option<Problem> {
        let modes = [Mode::Percent, Mode::Weight, Mode::Absolute];
        let found: Vec<_> = modes.into_iter().filter_map(|mode| Some((mode, self.child_with(mode)?))).collect();
        let [(one_mode, one), (other_mode, other), ..] = found[..] else { return None };
        let consequence = if self.child_with(Mode::Weight).is_some() {
            Refused
        } else if self.file.rules.has_mapping_rules {
            let at_start = self.ends_with_percentage(&self.children);
            let at_refresh = at_start || self.ends_with_percentage(&in_hash_map_order(&self.children));
            Consequence::of_failures(at_refresh, at_start).unwrap_or(Harmful)
        } else if self.parent.parent.is_some() {
            Refused
        } else {
            Harmful
        };
        let count = |mode| self.children.iter().filter(|child| self.modes_of(child).any(|own| own == mode)).count();
        let rarer = if count(one_mode) <= count(other_mode) { one } else { other };
        let message = format!(
            "{} has {} as its capacity, and its sibling {} has {}",
            one.path,
            one_mode.name(),
            other.path,
            other_mode.name()
        );
        Some(self.file.setting(&rarer.path, "capacity").problem(&MIXED_MODES, consequence, message))
    }

    /// The scheduler overlooks a percentage if an amount comes after it.
    fn ends_with_percentage(&self, children: &[&DeclaredQueue]) -> bool {
        children.iter().flat_map(|child| self.modes_of(child)).last() == Some(Mode::Percent)
    }

    fn differs_from_parent(&self) -> Option<Problem> {
        self.parent.parent?;
        let is_absolute = |queue: &DeclaredQueue| self.modes_of(queue).any(|mode| mode == Mode::Absolute);
        let of_parent = is_absolute(self.parent);
        // The newest releases judge the children as a whole, so one without a capacity passes.
        if self.file.rules.has_mapping_rules && of_parent == self.child_with(Mode::Absolute).is_some() {
            return None;
        }
        let child = self.children.iter().find(|child| is_absolute(child) != of_parent)?;
        let (with, without) = if of_parent { (self.parent, *child) } else { (*child, self.parent) };
        let message = format!("the capacity of {} is an amount, and that of {} is not", with.path, without.path);
        Some(self.file.setting(&child.path, "capacity").problem(&MIXED_MODES, Refused, message))
    }

    fn percent_sum(&self, partition: &str) -> Option<Problem> {
        if self.child_with(Mode::Weight).or(self.child_with(Mode::Absolute)).is_some() {
            return None;
        }
        let fraction = |queue| self.capacity(queue, partition).fraction_or(0.0);
        let sum: f32 = self.children.iter().map(|child| fraction(child)).sum();
        let is_whole = self.parent.parent.is_none() && self.parent.partitions.contains(partition);
        let of_parent = if is_whole { 1.0 } else { fraction(self.parent) };
        let is_full = (1.0 - sum).abs() <= PRECISION;
        let is_valid = if self.file.rules.has_mapping_rules {
            let has_weight = self.modes_of(self.parent).any(|mode| mode == Mode::Weight);
            let is_empty = sum <= PRECISION;
            let is_plain =
                (is_full && (has_weight || of_parent > 0.0)) || (is_empty && (has_weight || of_parent <= PRECISION));
            if !is_plain && (is_full || is_empty) && self.file.is_on(&self.parent.path, ALLOW_ZERO_SUM) {
                return self.zero_sum_allowed_too_late(partition);
            }
            is_plain
        } else if of_parent > 0.0 {
            is_full
        } else {
            sum == 0.0
        };
        if is_valid {
            return None;
        }
        let percent = |fraction: f32| decimal(f64::from(fraction) * 100.0);
        let path = &self.parent.path;
        let mut message = format!("the capacities below {path} add up to {}{}", percent(sum), for_label(partition));
        if self.children.len() <= MAX_LISTED {
            let parts: Vec<_> =
                self.children.iter().map(|child| format!("{} {}", child.name(), percent(fraction(child)))).collect();
            message += &format!(" ({})", parts.join(", "));
        }
        let is_unset = |child: &&&DeclaredQueue| self.capacity(child, partition) == Amount::Unset;
        let unset: Vec<_> = self.children.iter().filter(is_unset).map(|child| child.name().to_owned()).collect();
        if partition == NO_LABEL && !unset.is_empty() {
            message += &format!("; no capacity is set for {}", either(&unset));
        }
        let correction = if of_parent == 0.0 && is_full {
            message += &format!(", and {path} itself has 0");
            format!("Set {path}.{}, or give its children 0.", in_partition(partition, "capacity"))
        } else if sum < 1.0 {
            format!("They must add up to 100, so give out {} more.", percent(1.0 - sum))
        } else {
            format!("They must add up to 100, so take {} away.", percent(sum - 1.0))
        };
        Some(self.problem(&CAPACITY_SUM, Refused, message).corrected_by(correction))
    }

    /// At a start, the scheduler loads its queues before the labels. Without a cluster, the file's labels are assumed.
    fn sums_of_existing_labels(&self) -> Vec<Problem> {
        let labels: BTreeSet<_> = match self.file.context.running.filter(|running| !running.node_groups.is_empty()) {
            Some(running) => running.labels.iter().map(|label| &label.name).collect(),
            None => self.children.iter().chain([&self.parent]).flat_map(|queue| &queue.partitions).collect(),
        };
        let problems =
            labels.into_iter().filter(|label| *label != NO_LABEL).filter_map(|label| self.percent_sum(label));
        problems.map(|problem| Problem { consequence: FailsRefresh, ..problem }).collect()
    }

    /// A running parent keeps the value of `allow-zero-capacity-sum` that it was created with.
    fn zero_sum_allowed_too_late(&self, partition: &str) -> Option<Problem> {
        let running = self.file.context.running?;
        let path = &self.parent.path;
        let id = running.queues.iter().position(|queue| queue.path == *path && !queue.is_leaf)?;
        let has_capacity = |id: usize| running.queues[id].share(partition).guarantee_fraction > 0.0;
        let needs_it_already = has_capacity(id) != running.queues[id].children.iter().copied().any(has_capacity);
        if needs_it_already || running.configuration.queues[id].settings.allows_zero_sum.is_on() {
            return None;
        }
        let consequence = if running.settings.file_read { FailsRefresh } else { MayFailRefresh };
        let message = format!("the capacities below {path} need {ALLOW_ZERO_SUM}, which a refresh cannot turn on");
        let problem = self.file.setting(path, ALLOW_ZERO_SUM).problem(&CAPACITY_SUM, consequence, message);
        Some(problem.corrected_by("Unless it was on at the last start, apply the file with a restart."))
    }

    fn sum_of_amounts(&self, partition: &str) -> Resources {
        self.children.iter().filter_map(|child| self.capacity(child, partition).absolute()).sum()
    }

    fn absolute_sum(&self, partition: &str) -> Option<Problem> {
        let own = self.capacity(self.parent, partition).absolute()?;
        let sum = self.sum_of_amounts(partition);
        let consequence = self.file.if_greater(sum, own, partition)?;
        let message = format!(
            "the capacities below {} add up to {}{}, and it has only {}",
            self.parent.path,
            describe(sum),
            for_label(partition),
            describe(own)
        );
        let problem = self.problem(&CAPACITY_SUM, consequence, message);
        Some(problem.corrected_by("Lower those capacities, or raise the parent's."))
    }

    fn beyond_cluster(&self, partition: &str) -> Option<Problem> {
        let running = self.file.context.running?;
        let total = running.total(partition);
        let sum = self.sum_of_amounts(partition);
        let counts_vcores = running.calculator() == Calculator::Dominant;
        let exceeds = sum[MEMORY] > total[MEMORY] || (counts_vcores && sum[VCORES] > total[VCORES]);
        if !exceeds || (total.is_none() && partition == NO_LABEL) {
            return None;
        }
        let label = for_label(partition);
        let message = format!(
            "the capacities below root add up to {}{label}, and the nodes have {}",
            describe(sum),
            describe(total)
        );
        Some(self.problem(&BEYOND_CLUSTER, Doubtful, message))
    }
}

/// A refresh checks the children a second time, in the order in which a Java `HashMap` keeps their paths.
fn in_hash_map_order<'a>(children: &[&'a DeclaredQueue]) -> Vec<&'a DeclaredQueue> {
    let buckets = (children.len() * 4).div_ceil(3).next_power_of_two().max(16) as u32;
    let mut ordered = children.to_vec();
    ordered.order_by_key(|child| {
        let hash = child.path.encode_utf16().fold(0_u32, |hash, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
        (hash ^ (hash >> 16)) % buckets
    });
    ordered
}
