//! Checks the queues of an allocation file: their names, their places in the tree, and settings that must agree.

use std::collections::BTreeMap;

use yarn_model::format::counted;
use yarn_model::{MEMORY, Policy, UNLIMITED, VCORES};

use super::elements;
use crate::acl;
use crate::check::acls;
use crate::check::catalogue::{
    DUPLICATE, LEAF_ONLY, MAXIMUM_BELOW_CAPACITY, NO_EFFECT, POLICY_CONFLICT, QUEUE_CONVERTED, QUEUE_TREE,
};
use crate::check::context::Context;
use crate::check::problem::Consequence::{self, Doubtful, Harmful, Refused};
use crate::check::problem::{Check, Problem};
use crate::fair::scheduling_policy;
use crate::values::max_allocation;
use crate::xml::Element;

pub struct DeclaredQueue<'a> {
    pub path: String,
    pub element: &'a Element,
    /// The elements around it, the nearest first. There is none for a root that the file does not declare.
    ancestors: Vec<&'a Element>,
}

pub fn is_queue(element: &Element) -> bool {
    element.name == "queue" || element.name == "pool"
}

fn name_of(queue: &Element) -> &str {
    queue.attribute("name").unwrap_or_default()
}

/// Returns the queues in the order of the file.
pub fn declared(allocations: &Element) -> Vec<DeclaredQueue<'_>> {
    fn add<'a>(queue: DeclaredQueue<'a>, all: &mut Vec<DeclaredQueue<'a>>) {
        let ancestors = [&[queue.element], &queue.ancestors[..]].concat();
        let (path, element) = (queue.path.clone(), queue.element);
        all.push(queue);
        for child in element.children.iter().filter(|child| is_queue(child)) {
            let path = format!("{path}.{}", name_of(child).trim());
            add(DeclaredQueue { path, element: child, ancestors: ancestors.clone() }, all);
        }
    }
    let mut all = Vec::new();
    for element in allocations.children.iter().filter(|child| is_queue(child)) {
        let name = name_of(element);
        let path = if name.eq_ignore_ascii_case("root") { "root".to_owned() } else { format!("root.{}", name.trim()) };
        add(DeclaredQueue { path, element, ancestors: Vec::new() }, &mut all);
    }
    all
}

pub fn check(allocations: &Element, context: &Context, problems: &mut Vec<Problem>) {
    let queues = declared(allocations);
    let mut earlier = BTreeMap::new();
    for queue in &queues {
        let mut found = Vec::new();
        elements::check(queue.element, &queue.path, elements::OF_QUEUES, context, &mut found);
        problems.extend(found.into_iter().map(|problem| problem.in_queue(&queue.path)));
        if let Some(line) = earlier.insert(&queue.path, queue.element.location.line) {
            let message = format!("{} is also declared on line {line}", queue.path);
            problems.push(queue.problem(&DUPLICATE, Doubtful, message));
        }
        problems.extend(queue.name(allocations));
        problems.extend(queue.leaf_only_elements(context));
        problems.extend(queue.policy_conflict(allocations, context));
        problems.extend(queue.minimum_above_maximum());
        problems.extend(queue.busy_conversion(context));
    }
    problems.extend(acls_not_enforced(&queues));
}

impl DeclaredQueue<'_> {
    fn problem(&self, check: &'static Check, consequence: Consequence, message: String) -> Problem {
        Problem::new(check, consequence, message).at(&self.element.location).in_queue(&self.path)
    }

    fn has_children(&self) -> bool {
        self.element.children.iter().any(is_queue)
    }

    fn is_marked_as_parent(&self) -> bool {
        self.element.attribute("type") == Some("parent")
    }

    fn is_parent(&self) -> bool {
        self.has_children() || self.is_marked_as_parent()
    }

    fn name(&self, allocations: &Element) -> Option<Problem> {
        let name = name_of(self.element).trim();
        let (message, correction) = if name.is_empty() {
            ("a queue has no name".to_owned(), "Give it the attribute name.")
        } else if name.contains('.') {
            (format!("the queue name '{name}' has a dot"), "Nest one <queue> in another, or rename the queue.")
        } else if self.path == "root" && allocations.children.iter().filter(|child| is_queue(child)).count() > 1 {
            ("other queues stand beside root".to_owned(), "Move them inside the <queue> of root.")
        } else {
            return None;
        };
        Some(self.problem(&QUEUE_TREE, Refused, message).corrected_by(correction))
    }

    fn leaf_only_elements(&self, context: &Context) -> Vec<Problem> {
        let rules = context.rules.file;
        let mut problems = Vec::new();
        if rules.fair_refuses_marked_parent && self.has_children() && self.is_marked_as_parent() {
            let message =
                format!("{} has both child queues and type=\"parent\", which this release refuses", self.path);
            problems.push(self.problem(&QUEUE_TREE, Refused, message).corrected_by("Remove the attribute type."));
        }
        for element in self.element.children.iter().filter(|_| self.is_parent()) {
            let is_refused = match element.name.as_str() {
                "reservation" => !rules.fair_refuses_marked_parent || self.is_marked_as_parent(),
                "maxAMShare" => rules.fair_refuses_parent_am_share,
                _ => continue,
            };
            let message = format!("{} is a parent, and <{}> is only for leaves", self.path, element.name);
            let (check, consequence) = if is_refused { (&LEAF_ONLY, Refused) } else { (&NO_EFFECT, Doubtful) };
            problems.push(self.problem(check, consequence, message).at(&element.location));
        }
        problems
    }

    fn policy_conflict(&self, allocations: &Element, context: &Context) -> Option<Problem> {
        let default =
            allocations.text_of("defaultQueueSchedulingPolicy").or(allocations.text_of("defaultQueueSchedulingMode"));
        let written = |queue: &'_ Element| {
            queue.text_of("schedulingPolicy").or(queue.text_of("schedulingMode")).map(scheduling_policy)
        };
        let policy_of = |queue: Option<&Element>| {
            queue.and_then(written).or(default.map(scheduling_policy)).unwrap_or(Policy::Fair)
        };
        let path = &self.path;
        let own = policy_of(Some(self.element));
        let problem = if written(self.element) == Some(Policy::Fifo) && self.is_parent() {
            let consequence = if context.rules.file.fair_checks_policies { Harmful } else { Doubtful };
            self.problem(
                &POLICY_CONFLICT,
                consequence,
                format!("the parent {path} has the policy fifo, which is only for leaves"),
            )
            .corrected_by("Write fair or drf.")
        } else if own == Policy::Drf
            && path != "root"
            && policy_of(self.ancestors.first().copied()) == Policy::Fair
            && context.rules.file.fair_checks_policies
        {
            let message =
                format!("{path} has the policy drf below a parent with fair, so a restart does not create it");
            self.problem(&POLICY_CONFLICT, Harmful, message)
        } else {
            return None;
        };
        Some(problem.at(&self.element.children_named("schedulingPolicy").last().unwrap_or(self.element).location))
    }

    fn minimum_above_maximum(&self) -> Option<Problem> {
        let [minimum, maximum] = ["minResources", "maxResources"].map(|name| self.element.children_named(name).last());
        let (minimum, maximum) = minimum.zip(maximum)?;
        let low = max_allocation(&minimum.text, &Default::default())?;
        let high = max_allocation(&maximum.text, &Default::default())?;
        if [MEMORY, VCORES].into_iter().all(|resource| low[resource] <= high[resource] || low[resource] == UNLIMITED) {
            return None;
        }
        let message = format!(
            "<maxResources> in {} is '{}', and Hadoop raises it to the minimum of '{}'",
            self.path, maximum.text, minimum.text
        );
        Some(self.problem(&MAXIMUM_BELOW_CAPACITY, Doubtful, message).at(&maximum.location))
    }

    fn busy_conversion(&self, context: &Context) -> Option<Problem> {
        let running = context.running?;
        let id = running.queue_at(&self.path)?;
        let is_leaf = !self.is_parent() && self.element.text_of("reservation").is_none() && self.path != "root";
        if running.queues[id].is_leaf == is_leaf {
            return None;
        }
        let apps: u64 =
            running.leaves().filter(|&leaf| running.is_within(leaf, id)).map(|leaf| running.queues[leaf].apps()).sum();
        let kind = if is_leaf { "leaf" } else { "parent" };
        let message = format!("{} cannot become a {kind} while it has {}", self.path, counted(apps, "application"));
        (apps > 0)
            .then(|| self.problem(&QUEUE_CONVERTED, Doubtful, message).corrected_by("Wait until the queue is empty."))
    }

    /// Returns the highest queue on the way to the root whose ACLs admit everyone.
    fn highest_open_queue(&self) -> Option<&str> {
        let elements = std::iter::once(self.element).chain(self.ancestors.iter().copied()).map(Some).chain([None]);
        let paths = std::iter::successors(Some(self.path.as_str()), |path| Some(path.rsplit_once('.')?.0));
        let is_open = |(path, element): &(&str, Option<&Element>)| {
            let list = |name| element.and_then(|element| element.text_of(name));
            acl::of_queue(list("aclSubmitApps"), list("aclAdministerApps"), *path == "root").everyone
        };
        Some(paths.zip(elements).filter(is_open).last()?.0)
    }
}

fn acls_not_enforced(queues: &[DeclaredQueue]) -> Option<Problem> {
    let is_restricted = |queue: &&DeclaredQueue| {
        queue.path != "root" && queue.element.text_of("aclSubmitApps").is_some_and(acls::restricts)
    };
    let found: Vec<_> =
        queues.iter().filter(is_restricted).filter_map(|queue| Some((queue, queue.highest_open_queue()?))).collect();
    let (first, open) = found.first()?;
    let paths: Vec<_> = found.iter().map(|(queue, _)| queue.path.as_str()).collect();
    let problem = acls::not_enforced(&paths, open, "aclSubmitApps and aclAdministerApps");
    Some(problem.at(&first.element.children_named("aclSubmitApps").last()?.location))
}
