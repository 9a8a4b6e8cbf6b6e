//! The file as the Capacity Scheduler sees it: its values, its queues, and the line of each setting.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet};

use yarn_model::{Calculator, MEMORY, NO_LABEL, ReleaseRules, Resources, UNLIMITED, VCORES};
use yarn_scheduler::compare_amounts;

use super::amounts::Amount;
use crate::capacity::PREFIX;
use crate::check::context::Context;
use crate::check::java;
use crate::check::problem::{Check, Consequence, Problem};
use crate::properties::{Definition, Properties};
use crate::xml::Location;

pub const LABEL_PREFIX: &str = "accessible-node-labels.";
/// Each search for a similar name compares it with all known ones.
const MAX_SUGGESTIONS: usize = 200;

pub struct QueueFile<'a> {
    pub context: &'a Context<'a>,
    pub rules: ReleaseRules,
    /// The ResourceManager's settings with the file on top.
    pub all: Properties,
    /// The scheduler's settings, without their prefix.
    pub settings: Properties,
    locations: BTreeMap<&'a str, &'a Location>,
    /// The root is first, and every parent comes before its children.
    pub queues: Vec<DeclaredQueue>,
    ids: BTreeMap<String, usize>,
    suggestions: Cell<usize>,
}

pub struct DeclaredQueue {
    pub path: String,
    pub parent: Option<usize>,
    /// A child that is listed twice is here twice.
    pub children: Vec<usize>,
    pub kind: Kind,
    /// The default partition, and each label for which the queue has a setting.
    pub partitions: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Leaf,
    Parent,
    /// `auto-create-child-queue.enabled`.
    Managed,
    /// `auto-queue-creation-v2.enabled`.
    Flexible,
    /// Its children are reservations.
    Reservable,
}

impl DeclaredQueue {
    pub fn name(&self) -> &str {
        self.path.rsplit('.').next().unwrap_or_default()
    }

    pub fn creates_queues(&self) -> bool {
        matches!(self.kind, Kind::Managed | Kind::Flexible)
    }
}

/// Returns the name of a queue's setting for one partition.
pub fn in_partition(partition: &str, name: &str) -> String {
    if partition.is_empty() { name.to_owned() } else { format!("{LABEL_PREFIX}{partition}.{name}") }
}

/// Returns words to add to a sentence about a partition. There are none for the default partition.
pub fn for_label(partition: &str) -> String {
    if partition.is_empty() { String::new() } else { format!(" for the label {partition}") }
}

impl<'a> QueueFile<'a> {
    pub fn new(definitions: &[Definition<'a>], context: &'a Context<'a>) -> Self {
        let mut all = context.site.properties.clone();
        let mut locations = BTreeMap::new();
        for definition in definitions {
            if all.define(definition)
                && let Some(location) = definition.location
            {
                locations.insert(definition.name.trim_start_matches(PREFIX), location);
            }
        }
        all.expand(|_| None);
        let settings = all.below(PREFIX);
        let rules = context.rules;
        let mut file = Self {
            context,
            rules,
            all,
            settings,
            locations,
            queues: Vec::new(),
            ids: BTreeMap::new(),
            suggestions: Cell::new(0),
        };
        file.add_queues();
        file
    }

    fn add_queues(&mut self) {
        self.add_queue("root".to_owned(), None);
        let mut next = 0;
        while let Some(path) = self.queues.get(next).map(|queue| queue.path.clone()) {
            let children: Vec<_> =
                self.settings.list(&format!("{path}.queues")).map(|name| format!("{path}.{name}")).collect();
            for child in children {
                let id = self.id_of(&child).unwrap_or_else(|| self.add_queue(child, Some(next)));
                self.queues[next].children.push(id);
            }
            next += 1;
        }
        // The newest releases give the root every label that any queue has a setting for.
        if self.rules.has_mapping_rules {
            let names = self.settings.iter().filter_map(|(name, _)| name.split_once(LABEL_PREFIX)?.1.split_once('.'));
            self.queues[0].partitions.extend(names.map(|(label, _)| label.to_owned()));
        }
    }

    fn add_queue(&mut self, path: String, parent: Option<usize>) -> usize {
        let is_on = |name| self.settings.flag(&format!("{path}.{name}")) == Some(true);
        let kind = if self.rules.keeps_effective_resources && is_on("auto-create-child-queue.enabled") {
            Kind::Managed
        } else if self.rules.has_mapping_rules && is_on("auto-queue-creation-v2.enabled") {
            Kind::Flexible
        } else if self.settings.list(&format!("{path}.queues")).next().is_some() {
            Kind::Parent
        } else if is_on("reservable") {
            Kind::Reservable
        } else {
            Kind::Leaf
        };
        let partitions = self.partitions_of(&path);
        self.ids.insert(path.clone(), self.queues.len());
        self.queues.push(DeclaredQueue { path, parent, children: Vec::new(), kind, partitions });
        self.queues.len() - 1
    }

    /// `path` may also be that of a template.
    pub fn partitions_of(&self, path: &str) -> BTreeSet<String> {
        let labelled = self.settings.below(&format!("{path}.{LABEL_PREFIX}"));
        let labels = labelled.iter().filter_map(|(name, _)| Some(name.split_once('.')?.0));
        labels.chain([NO_LABEL]).map(str::to_owned).collect()
    }

    /// Counts one search for a similar name, and returns whether it may be made.
    pub fn may_suggest(&self) -> bool {
        self.suggestions.replace(self.suggestions.get() + 1) < MAX_SUGGESTIONS
    }

    pub fn id_of(&self, path: &str) -> Option<usize> {
        self.ids.get(path).copied()
    }

    pub fn queue_at(&self, path: &str) -> Option<&DeclaredQueue> {
        Some(&self.queues[self.id_of(path)?])
    }

    pub fn parent_of(&self, queue: &DeclaredQueue) -> Option<&DeclaredQueue> {
        Some(&self.queues[queue.parent?])
    }

    /// Returns the queue and its ancestors, from the queue up to the root.
    pub fn path_to_root<'b>(&'b self, queue: &'b DeclaredQueue) -> impl Iterator<Item = &'b DeclaredQueue> {
        std::iter::successors(Some(queue), |queue| self.parent_of(queue))
    }

    /// Returns a queue's setting with its spaces, which Hadoop does not always trim.
    pub fn value(&self, path: &str, name: &str) -> Option<&str> {
        self.settings.untrimmed(&format!("{path}.{name}"))
    }

    pub fn is_on(&self, path: &str, name: &str) -> bool {
        self.settings.flag(&format!("{path}.{name}")) == Some(true)
    }

    pub fn amount(&self, path: &str, partition: &str, name: &str) -> Amount {
        Amount::parse(self.value(path, &in_partition(partition, name)), self.rules)
    }

    pub fn is_legacy_mode(&self) -> bool {
        !self.rules.has_capacity_vectors || self.settings.flag("legacy-queue-mode.enabled") != Some(false)
    }

    /// Returns whether a queue is stopped after a start with this file.
    pub fn is_stopped(&self, queue: &DeclaredQueue) -> bool {
        let state = self.path_to_root(queue).find_map(|queue| self.value(&queue.path, "state"));
        state.is_some_and(|state| state.eq_ignore_ascii_case("STOPPED"))
    }

    /// Returns the memory or vcores of a queue's largest container, with the setting that gives it.
    pub fn own_max_allocation(&self, path: &str, resource: usize) -> Option<(&'static str, i64)> {
        if self.rules.inherits_max_allocation
            && let Some(list) = self.value(path, "maximum-allocation")
        {
            let amount = crate::values::max_allocation(list, &Default::default())?[resource];
            return (amount < UNLIMITED).then_some(("maximum-allocation", amount));
        }
        let name = if resource == MEMORY { "maximum-allocation-mb" } else { "maximum-allocation-vcores" };
        let amount = java::long(self.value(path, name)?).filter(|&amount| amount != -1)?;
        Some((name, amount))
    }

    /// Returns `own_max_allocation` of the queue or of the ancestor that it inherits from, together with that queue.
    pub fn max_allocation<'b>(
        &'b self,
        queue: &'b DeclaredQueue,
        resource: usize,
    ) -> Option<(&'b DeclaredQueue, &'static str, i64)> {
        let levels = if self.rules.inherits_max_allocation { usize::MAX } else { 1 };
        self.path_to_root(queue).take(levels).find_map(|owner| {
            let (name, size) = self.own_max_allocation(&owner.path, resource)?;
            Some((owner, name, size))
        })
    }

    /// Returns the calculator that a restart would use.
    pub fn calculator(&self) -> Calculator {
        let is_dominant = self.settings.get("resource-calculator").is_some_and(|class| class.contains("Dominant"));
        if is_dominant { Calculator::Dominant } else { Calculator::Memory }
    }

    /// Returns what fails if the scheduler requires `amount` to be at most `limit`.
    ///
    /// A refresh compares shares of the partition. At a start there are no nodes yet, so the dominant calculator
    /// objects only if no resource is smaller.
    pub fn if_greater(&self, amount: Resources, limit: Resources, partition: &str) -> Option<Consequence> {
        let at_start = |calculator| match calculator {
            Calculator::Memory => amount[MEMORY] > limit[MEMORY],
            Calculator::Dominant => amount != limit && [MEMORY, VCORES].iter().all(|&one| amount[one] >= limit[one]),
        };
        let fails_refresh = match self.context.running {
            Some(running) if !running.total(partition).is_none() => {
                compare_amounts(running, partition, amount, limit).is_gt()
            }
            Some(running) => at_start(running.calculator()),
            None => at_start(self.calculator()),
        };
        Consequence::of_failures(fails_refresh, at_start(self.calculator()))
    }

    /// `name` is without the scheduler's prefix.
    pub fn location(&self, name: &str) -> Option<&Location> {
        self.locations.get(name).copied()
    }

    /// Returns where a queue's setting is or, if it is not set, where the queue or its nearest ancestor is listed.
    pub fn location_in(&self, path: &str, name: &str) -> Option<&Location> {
        let own = self.location(&format!("{path}.{name}"));
        own.or_else(|| path.rmatch_indices('.').find_map(|(dot, _)| self.location(&format!("{}.queues", &path[..dot]))))
    }

    /// Returns a way to report problems with one setting of a queue.
    pub fn setting(&self, path: &str, name: &str) -> QueueSetting {
        QueueSetting {
            key: format!("{path}.{name}"),
            path: path.to_owned(),
            location: self.location_in(path, name).cloned(),
        }
    }
}

pub struct QueueSetting {
    /// The queue's path and the setting's name.
    pub key: String,
    path: String,
    location: Option<Location>,
}

impl QueueSetting {
    pub fn problem(&self, check: &'static Check, consequence: Consequence, message: String) -> Problem {
        self.locate(Problem::new(check, consequence, message))
    }

    pub fn locate(&self, problem: Problem) -> Problem {
        problem.at(self.location.as_ref()).in_queue(&self.path)
    }
}
