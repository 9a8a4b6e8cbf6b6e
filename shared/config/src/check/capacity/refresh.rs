//! Checks the changes that only a refresh refuses or mishandles, by comparing the file with the running queues.

use yarn_model::format::{amount, counted, decimal};
use yarn_model::{Cluster, MEMORY, NO_LABEL, Origin, Queue, QueueId, UNLIMITED, VCORES};

use super::file::{DeclaredQueue, Kind, QueueFile};
use super::scheduler::{allocation_name, default_maximum_allocation};
use crate::check::catalogue::{ALLOCATION_SHRINKS, QUEUE_CONVERTED, QUEUE_REMOVED, QUEUE_STATE, TEMPLATE};
use crate::check::java;
use crate::check::problem::Consequence::{Doubtful, FailsRefresh, Harmful, MayFailRefresh};
use crate::check::problem::Problem;

pub fn check(file: &QueueFile, running: &Cluster, problems: &mut Vec<Problem>) {
    for (id, old) in running.queues.iter().enumerate() {
        let change = Change { file, running, id, old };
        let Some(new) = file.queue_at(&old.path) else {
            problems.extend(change.removal());
            continue;
        };
        problems.extend(change.conversion(new));
        problems.extend(change.stays_stopped(new));
        problems.extend(change.exceeded_guarantee(new));
        problems.extend([MEMORY, VCORES].into_iter().filter_map(|resource| change.smaller_containers(new, resource)));
    }
    problems
        .extend([MEMORY, VCORES].into_iter().filter_map(|resource| smaller_cluster_maximum(file, running, resource)));
}

/// The scheduler reads the cluster's maximum allocation from its own file too, and a leaf without another has that.
fn smaller_cluster_maximum(file: &QueueFile, running: &Cluster, resource: usize) -> Option<Problem> {
    let name = allocation_name("maximum", resource);
    let written = file.context.running_settings;
    let of_running_file = written.and_then(|settings| java::long(settings.get(&name)?));
    let of_site = file.context.site.properties.parsed(&name);
    let of_site = of_site.or(file.context.site.is_complete.then_some(default_maximum_allocation(resource)));
    let before = of_running_file.or(of_site)?;
    let after = file.all.parsed(&name).or(of_site).filter(|&after| after < before)?;
    let follows_cluster = |leaf: QueueId| {
        let old = &running.queues[leaf];
        let new = file.queue_at(&old.path).filter(|new| new.kind == Kind::Leaf);
        new.is_some_and(|new| file.max_allocation(new, resource).is_none())
            && old.max_allocation.is_none_or(|own| own[resource] > after)
    };
    running.leaves().find(|&leaf| follows_cluster(leaf))?;
    let [before, after] = [before, after].map(|value| amount(&running.types, resource, value));
    let message = format!("{name} would shrink the largest container from {before} to {after}");
    let problem = Problem::new(&ALLOCATION_SHRINKS, FailsRefresh, message).at(file.location(&name));
    Some(if written.is_some() { problem } else { problem.uncertain() })
}

/// One running queue.
struct Change<'a> {
    file: &'a QueueFile<'a>,
    running: &'a Cluster,
    id: QueueId,
    old: &'a Queue,
}

impl Change<'_> {
    fn apps(&self) -> u64 {
        let leaves = self.running.leaves().filter(|&leaf| self.running.is_within(leaf, self.id));
        leaves.map(|leaf| self.running.queues[leaf].apps()).sum()
    }

    /// A stopped queue that still has applications is DRAINING, which does not count.
    fn has_stopped(&self) -> bool {
        self.old.stopped && self.apps() == 0
    }

    /// Older releases do not show that a queue was created on first use, so the file's word on its parent is taken.
    fn was_created(&self) -> bool {
        let parent = self.old.parent.and_then(|parent| self.file.queue_at(&self.running.queues[parent].path));
        let is_unmarked = !self.running.rules.has_mapping_rules;
        self.old.origin != Origin::Configured
            || parent
                .is_some_and(|parent| parent.kind == Kind::Reservable || (parent.kind == Kind::Managed && is_unmarked))
            || self.old.parent.is_some_and(|parent| is_managed(&self.running.queues[parent]))
    }

    fn removal(&self) -> Option<Problem> {
        if self.was_created() {
            return None;
        }
        let path = &self.old.path;
        let rules = self.file.rules;
        let setting = self.file.setting(path, "state");
        let refused = |reason: &str| {
            setting.problem(&QUEUE_REMOVED, FailsRefresh, format!("the file no longer has {path}, and {reason}"))
        };
        let is_moved = !rules.takes_full_paths && self.file.queues.iter().any(|queue| queue.name() == self.old.name());
        if !rules.file.removes_queues || is_moved {
            let problem = refused("this release cannot remove or move a queue by a refresh");
            return Some(problem.corrected_by("Keep the queue and stop it, or apply the file with a restart."));
        }
        if self.has_stopped() {
            return None;
        }
        if !rules.file.stops_and_removes_at_once || self.file.value(path, "state") != Some("STOPPED") {
            return Some(refused(if self.old.stopped { "it still has applications" } else { "it is not stopped" }));
        }
        let apps = self.apps();
        let message = format!("{path} would vanish while it still has {}", counted(apps, "application"));
        (apps > 0).then(|| setting.problem(&QUEUE_REMOVED, Harmful, message))
    }

    fn conversion(&self, new: &DeclaredQueue) -> Option<Problem> {
        let path = &self.old.path;
        let rules = self.file.rules.file;
        let becomes_managed = new.kind == Kind::Managed;
        let is_known = self.running.rules.has_mapping_rules || self.running.settings.file_read || is_managed(self.old);
        if !self.old.is_leaf && is_known && is_managed(self.old) != becomes_managed {
            let verb = if becomes_managed { "gain" } else { "lose" };
            let message = format!("the parent {path} would {verb} auto-create-child-queue, which a refresh cannot do");
            let problem = self.file.setting(path, "auto-create-child-queue.enabled").problem(
                &QUEUE_CONVERTED,
                FailsRefresh,
                message,
            );
            return Some(problem.corrected_by("Use a new parent queue, or apply the file with a restart."));
        }
        if self.old.is_leaf == (new.kind == Kind::Leaf) || (!self.old.is_leaf && rules.removes_queues) {
            return None;
        }
        let is_stopped_now = rules.stops_and_splits_at_once && self.file.is_stopped(new);
        let setting = self.file.setting(path, "queues");
        if !rules.removes_queues {
            let message =
                format!("{path} would change between leaf and parent, which this release cannot do by a refresh");
            return Some(
                setting.problem(&QUEUE_CONVERTED, FailsRefresh, message).corrected_by("Apply the file with a restart."),
            );
        }
        if !self.has_stopped() && !is_stopped_now {
            let message = format!("the leaf {path} would become a parent, and it is not stopped and empty");
            return Some(setting.problem(&QUEUE_CONVERTED, FailsRefresh, message));
        }
        let message =
            format!("{path} would become a parent while it still has {}", counted(self.apps(), "application"));
        (self.apps() > 0).then(|| setting.problem(&QUEUE_CONVERTED, Harmful, message))
    }

    fn stays_stopped(&self, new: &DeclaredQueue) -> Option<Problem> {
        if !self.old.stopped || !self.file.rules.inherits_stopped_state || self.file.is_stopped(new) {
            return None;
        }
        let path = &self.old.path;
        let setting = self.file.setting(path, "state");
        if self.file.value(path, "state").is_none() {
            let message = format!("{path} stays stopped until the next restart, because the file gives it no state");
            return Some(
                setting
                    .problem(&QUEUE_STATE, Doubtful, message)
                    .corrected_by(format!("Set {} to RUNNING.", setting.key)),
            );
        }
        let parent = &self.running.queues[self.old.parent?];
        if !parent.stopped || self.file.value(&parent.path, "state").is_some() {
            return None;
        }
        let message = format!("{path} cannot start, because its parent {} stays stopped", parent.path);
        Some(
            setting
                .problem(&QUEUE_STATE, FailsRefresh, message)
                .corrected_by(format!("Set {}.state to RUNNING.", parent.path)),
        )
    }

    /// The scheduler compares the parent's percentage of its own parent with its children's percentages of the parent.
    fn exceeded_guarantee(&self, new: &DeclaredQueue) -> Option<Problem> {
        let name = "auto-create-child-queue.fail-on-exceeding-parent-capacity";
        if new.kind != Kind::Managed || !self.file.is_on(&new.path, name) {
            return None;
        }
        let fraction = |id: QueueId| self.running.queues[id].share(NO_LABEL).guarantee_fraction;
        let own = fraction(self.id) / fraction(self.old.parent?);
        let of_children = self.old.children.iter().map(|&child| fraction(child)).sum::<f32>() / fraction(self.id);
        let percent = |fraction: f32| decimal(f64::from(fraction) * 100.0);
        let message = format!(
            "the queues created below {} have capacities of {} in all, and it has only {}",
            new.path,
            percent(of_children),
            percent(own)
        );
        let problem = self.file.setting(&new.path, name).problem(&TEMPLATE, FailsRefresh, message);
        (of_children > own + 1e-5).then(|| problem.corrected_by("Turn this setting off."))
    }

    fn smaller_containers(&self, new: &DeclaredQueue, resource: usize) -> Option<Problem> {
        if !self.old.is_leaf || new.kind != Kind::Leaf {
            return None;
        }
        let (owner, name, size) = self.file.max_allocation(new, resource)?;
        // The oldest releases do not enforce a queue's own maximum, so the model does not keep it.
        let is_modelled = self.running.rules.enforces_queue_max_allocation;
        let written = self.file.context.running_settings.filter(|_| !is_modelled);
        let own = written.and_then(|settings| java::long(settings.get(&format!("{}.{name}", new.path))?));
        let modelled = self.old.max_allocation.unwrap_or(self.running.settings.maximum.likely)[resource];
        let before = own.filter(|&own| own >= 0).unwrap_or(modelled);
        if size >= before {
            return None;
        }
        let format = |value| amount(&self.running.types, resource, value);
        let setting = self.file.setting(&owner.path, name);
        let setting_before = &self.running.configuration.queues[self.id].settings.max_allocation;
        let is_known = written.is_some() || (is_modelled && !setting_before.is_unknown());
        if is_known && before >= UNLIMITED {
            let message =
                format!("the largest container of {} would shrink from the cluster's to {}", new.path, format(size));
            return Some(setting.problem(&ALLOCATION_SHRINKS, FailsRefresh, message).uncertain());
        }
        if is_known {
            let message = format!(
                "the largest container of {} would shrink from {} to {}",
                new.path,
                format(before),
                format(size)
            );
            return Some(setting.problem(&ALLOCATION_SHRINKS, FailsRefresh, message));
        }
        let message = format!(
            "a refresh fails if the largest container of {} is more than {} now, which is not shown",
            new.path,
            format(size)
        );
        let problem = setting.problem(&ALLOCATION_SHRINKS, MayFailRefresh, message).uncertain();
        Some(problem.corrected_by("To be sure, pass --before with the file that is running."))
    }
}

fn is_managed(queue: &Queue) -> bool {
    queue.auto_creation.as_ref().is_some_and(|creation| creation.managed)
}
