//! Checks each queue's own `capacity` and `maximum-capacity`, in each of its partitions.

use yarn_model::format::{counted, decimal, memory};
use yarn_model::{MEMORY, NO_LABEL, Resources, VCORES};

use super::amounts::Amount;
use super::file::{DeclaredQueue, Kind, QueueFile, QueueSetting, for_label, in_partition};
use crate::check::catalogue::{
    BAD_VALUE, MAXIMUM_BELOW_CAPACITY, MIXED_MODES, NO_CAPACITY, NO_EFFECT, OUT_OF_RANGE, TEMPLATE, UNSUPPORTED,
};
use crate::check::problem::Consequence::{Doubtful, Harmful, Refused};
use crate::check::problem::Problem;

const MAX_WEIGHT: f32 = 10_000.0;

pub fn check(file: &QueueFile, problems: &mut Vec<Problem>) {
    for queue in &file.queues {
        for partition in &queue.partitions {
            let share = Share::new(file, queue, &queue.path, partition);
            let of_values: Vec<_> = [share.capacity_value(), share.maximum_value()].into_iter().flatten().collect();
            // A value that is refused makes the comparisons meaningless.
            if of_values.iter().all(|problem| problem.consequence == Doubtful) && queue.parent.is_some() {
                problems.extend(share.percent_maximum());
                problems.extend(share.absolute_maximum());
                problems.extend(share.missing_in_parent());
            }
            problems.extend(of_values);
        }
        problems.extend(mixed_partitions(file, queue));
        if queue.kind == Kind::Managed {
            template(file, queue, problems);
        }
    }
}

pub fn describe(amount: Resources) -> String {
    format!("{} and {}", memory(amount[MEMORY]), counted(amount[VCORES], "vcore"))
}

/// The two settings of a queue, or of its template, for one partition.
struct Share<'a> {
    file: &'a QueueFile<'a>,
    queue: &'a DeclaredQueue,
    path: &'a str,
    partition: &'a str,
    capacity: Amount,
    maximum: Amount,
}

impl<'a> Share<'a> {
    fn new(file: &'a QueueFile, queue: &'a DeclaredQueue, path: &'a str, partition: &'a str) -> Self {
        let capacity = file.amount(path, partition, "capacity");
        let maximum = file.amount(path, partition, "maximum-capacity");
        Self { file, queue, path, partition, capacity, maximum }
    }

    fn setting(&self, name: &str) -> QueueSetting {
        self.file.setting(self.path, &in_partition(self.partition, name))
    }

    fn form(&self, name: &str, amount: Amount) -> Option<Problem> {
        let text = self.file.value(self.path, &in_partition(self.partition, name))?;
        let setting = self.setting(name);
        let problem = |check, consequence, reason: &str| {
            setting.problem(check, consequence, format!("{} is '{text}', {reason}", setting.key))
        };
        let example = "Write a percentage like 40, without the sign, or an amount like [memory=8192,vcores=4].";
        match amount {
            // `keys.rs` reports the variable.
            _ if text.contains("${") => None,
            Amount::Invalid => Some(problem(&BAD_VALUE, Refused, "which Hadoop cannot parse").corrected_by(example)),
            Amount::Unsupported => Some(
                problem(&UNSUPPORTED, Refused, "a form that this release does not have")
                    .corrected_by("Write a percentage like 40, without the sign."),
            ),
            Amount::Ignored if !text.contains("=0") => Some(
                problem(&BAD_VALUE, Harmful, "in which Hadoop finds no memory")
                    .corrected_by("Write memory in MiB without a unit, or with the unit Gi."),
            ),
            Amount::Vector if self.file.is_legacy_mode() => Some(
                problem(&MIXED_MODES, Harmful, "which is ignored in the legacy queue mode")
                    .corrected_by("Set yarn.scheduler.capacity.legacy-queue-mode.enabled to false."),
            ),
            _ => None,
        }
    }

    fn capacity_value(&self) -> Option<Problem> {
        let setting = self.setting("capacity");
        let key = &setting.key;
        if self.path == "root" {
            // The scheduler does not read the root's capacity.
            let Amount::Percent(percent) = self.capacity else { return None };
            let problem = setting.problem(&NO_EFFECT, Doubtful, format!("{key} is {percent}, and root always has 100"));
            return (percent != 100.0).then(|| problem.corrected_by("Write 100."));
        }
        match self.capacity {
            Amount::Percent(percent) if !(0.0..=100.0).contains(&percent) => {
                Some(setting.problem(&OUT_OF_RANGE, Refused, format!("{key} is {percent}, and must be from 0 to 100")))
            }
            Amount::Weight(weight) if !(0.0..=MAX_WEIGHT).contains(&weight) && weight != -1.0 => {
                let message = format!("{key} is the weight {weight}, and must be from 0 to {MAX_WEIGHT}");
                Some(setting.problem(&OUT_OF_RANGE, Refused, message))
            }
            Amount::Unset if self.partition == NO_LABEL && self.path == self.queue.path => {
                let consequence = if self.file.rules.keeps_effective_resources { Doubtful } else { Refused };
                Some(setting.problem(
                    &NO_CAPACITY,
                    consequence,
                    format!("{} is listed, and has no capacity", self.path),
                ))
            }
            amount => self.form("capacity", amount),
        }
    }

    fn maximum_value(&self) -> Option<Problem> {
        let setting = self.setting("maximum-capacity");
        let key = &setting.key;
        let is_labelled = self.partition != NO_LABEL;
        match self.maximum {
            _ if is_labelled && self.path == "root" => None,
            Amount::Weight(_) if !is_labelled => Some(
                setting
                    .problem(&BAD_VALUE, Refused, format!("{key} is a weight, which a maximum cannot be"))
                    .corrected_by("Write a percentage of the parent's maximum."),
            ),
            Amount::Percent(percent) if is_labelled && !(0.0..=100.0).contains(&percent) => {
                Some(setting.problem(&OUT_OF_RANGE, Refused, format!("{key} is {percent}, and must be from 0 to 100")))
            }
            Amount::Percent(percent) if percent > 100.0 => {
                let message = format!("{key} is {percent}; Hadoop shows that as 100, and computes with {percent}");
                Some(setting.problem(&OUT_OF_RANGE, Doubtful, message).corrected_by("Write at most 100."))
            }
            Amount::Percent(percent)
                if percent != -1.0
                    && percent != 100.0
                    && self.capacity.absolute().is_some()
                    && self.file.is_legacy_mode() =>
            {
                let message = format!("{key} is a percentage, which is ignored because the capacity is an amount");
                Some(
                    setting
                        .problem(&MIXED_MODES, Doubtful, message)
                        .corrected_by("Write the maximum as an amount too."),
                )
            }
            Amount::Absolute(_)
                if matches!(self.capacity, Amount::Percent(_) | Amount::Weight(_)) && self.file.is_legacy_mode() =>
            {
                let message = format!("{key} is an amount, which is ignored because the capacity is not one");
                Some(
                    setting.problem(&MIXED_MODES, Doubtful, message).corrected_by("Write the maximum as a percentage."),
                )
            }
            amount => self.form("maximum-capacity", amount),
        }
    }

    /// Returns the guarantee and the maximum as fractions of the partition, in the scheduler's precision.
    fn fractions(&self) -> (f32, f32) {
        let mut paths: Vec<_> = self.file.path_to_root(self.queue).map(|queue| queue.path.as_str()).collect();
        if self.path != self.queue.path {
            paths.insert(0, self.path);
        }
        let mut guarantee = 1.0;
        let mut maximum = 1.0;
        for path in paths.into_iter().rev() {
            if path != "root" {
                guarantee *= self.file.amount(path, self.partition, "capacity").fraction_or(0.0);
            }
            match self.file.amount(path, self.partition, "maximum-capacity") {
                Amount::Percent(-1.0) => {}
                amount => maximum *= amount.fraction_or(1.0),
            }
        }
        (guarantee, maximum)
    }

    fn percent_maximum(&self) -> Option<Problem> {
        let Amount::Percent(percent) = self.maximum else { return None };
        let (guarantee, maximum) = self.fractions();
        let is_tiny = percent != -1.0 && percent < 1.0 && self.capacity.fraction_or(1.0) * 100.0 > percent;
        // If the queue's own values agree, the fault is in a parent and is reported there.
        let is_own_fault = percent != -1.0 && self.capacity.fraction_or(0.0) > percent / 100.0;
        let is_refused = guarantee > maximum && !self.file.rules.has_mapping_rules;
        if !(is_tiny || (guarantee > maximum && is_own_fault)) || self.capacity.absolute().is_some() {
            return None;
        }
        let setting = self.setting("maximum-capacity");
        let in_percent = |fraction: f32| decimal(f64::from(fraction) * 100.0);
        let mut message =
            format!("{} is {percent}, which is {}% of the cluster", setting.key, in_percent(maximum.max(0.0)));
        if guarantee > 0.0 {
            message += &format!(" and less than the guarantee of {}%", in_percent(guarantee));
        }
        let problem = setting.problem(&MAXIMUM_BELOW_CAPACITY, if is_refused { Refused } else { Harmful }, message);
        Some(if percent <= 0.0 {
            problem.corrected_by("For no limit, write 100 or -1.")
        } else if percent <= 1.0 {
            problem.corrected_by(format!("It is a percentage. For {0}%, write {0}.", in_percent(percent)))
        } else {
            problem
        })
    }

    /// Returns the absolute maximum that a queue sets, or inherits because it has an absolute capacity.
    fn absolute_maximum_of(&self, queue: &DeclaredQueue) -> Option<Resources> {
        for queue in self.file.path_to_root(queue) {
            if let Some(own) = self.file.amount(&queue.path, self.partition, "maximum-capacity").absolute() {
                return Some(own);
            }
            self.file.amount(&queue.path, self.partition, "capacity").absolute()?;
        }
        None
    }

    fn absolute_maximum(&self) -> Option<Problem> {
        let setting = self.setting("maximum-capacity");
        let parent = self.file.parent_of(self.queue)?;
        if let Some(own) = self.maximum.absolute()
            && let Some(of_parent) = self.absolute_maximum_of(parent)
            && let Some(consequence) = self.file.if_greater(own, of_parent, self.partition)
        {
            let message = format!("{} is {}, above the parent's {}", setting.key, describe(own), describe(of_parent));
            let problem = setting.problem(&MAXIMUM_BELOW_CAPACITY, consequence, message);
            return Some(problem.corrected_by(format!("Lower it, or raise the maximum of {}.", parent.path)));
        }
        let capacity = self.capacity.absolute()?;
        let maximum = if self.file.rules.has_mapping_rules {
            self.absolute_maximum_of(self.queue)?
        } else {
            self.maximum.absolute()?
        };
        let consequence = self.file.if_greater(capacity, maximum, self.partition)?;
        let setting = self.setting("capacity");
        let message = format!("{} is {}, above the maximum of {}", setting.key, describe(capacity), describe(maximum));
        Some(setting.problem(&MAXIMUM_BELOW_CAPACITY, consequence, message))
    }

    fn missing_in_parent(&self) -> Option<Problem> {
        let parent = self.file.parent_of(self.queue)?;
        if self.capacity.fraction_or(0.0) == 0.0 || parent.partitions.contains(self.partition) {
            return None;
        }
        let label = for_label(self.partition);
        let message = format!("{} gets no guarantee{label}, because {} has no capacity for it", self.path, parent.path);
        let correction = format!("Set {}.{}.", parent.path, in_partition(self.partition, "capacity"));
        Some(self.setting("capacity").problem(&NO_CAPACITY, Harmful, message).corrected_by(correction))
    }
}

fn mixed_partitions(file: &QueueFile, queue: &DeclaredQueue) -> Option<Problem> {
    let is_absolute = |partition: &str| file.amount(&queue.path, partition, "capacity").absolute().is_some();
    let other = queue.partitions.iter().find(|partition| is_absolute(partition) != is_absolute(NO_LABEL))?;
    if queue.parent.is_none() || !file.is_legacy_mode() {
        return None;
    }
    let message =
        format!("{} has an amount in only one of the default partition and the partition {other}", queue.path);
    Some(file.setting(&queue.path, &in_partition(other, "capacity")).problem(&MIXED_MODES, Refused, message))
}

/// The scheduler reads the capacities of a managed parent's template when it loads the file.
fn template(file: &QueueFile, queue: &DeclaredQueue, problems: &mut Vec<Problem>) {
    let path = format!("{}.leaf-queue-template", queue.path);
    let is_parent_absolute = file.amount(&queue.path, NO_LABEL, "capacity").absolute().is_some();
    for partition in file.partitions_of(&path) {
        let share = Share::new(file, queue, &path, &partition);
        let mut found: Vec<_> = [share.capacity_value(), share.maximum_value()].into_iter().flatten().collect();
        if found.is_empty() {
            found.extend(share.percent_maximum());
        }
        if share.capacity.absolute().is_some() && !is_parent_absolute {
            let setting = share.setting("capacity");
            let message = format!("{} is an amount, and the capacity of {} is not", setting.key, queue.path);
            let consequence = if file.rules.has_absolute_templates { Refused } else { Harmful };
            found.push(setting.problem(&TEMPLATE, consequence, message));
        }
        problems.extend(found.into_iter().map(|problem| problem.in_queue(&queue.path)));
    }
}
