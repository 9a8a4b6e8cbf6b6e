//! Applies the Capacity Scheduler's queue mappings or the Fair Scheduler's placement policy to a job.

use yarn_model::{Action, Cluster, Fallback, Matcher, Rule};

use super::destination::{Destination, Placement, Route};
use super::job::{DEFAULT_QUEUE, Job};
use super::limits::{queue_placement_rejected, queue_unknown};
use super::placement_evidence;
use super::queue_lookup::{NameSource, QueueLookup};

/// One pass through the placement rules, and what it has found out so far.
pub struct RuleEvaluator<'a> {
    lookup: &'a dyn QueueLookup,
    cluster: &'a Cluster,
    job: &'a Job,
    /// The queue name in the submission.
    pub requested: &'a str,
    /// The value of `%default`, which a rule can change.
    default_queue: String,
    pub alternatives: Vec<Destination>,
    /// Whether the queue depends on something unknown, so that it may be any queue.
    may_be_any_queue: bool,
    pub route: Route,
}

/// What one rule does.
enum RuleResult {
    Place(Destination),
    NextRule,
    /// No further rule is tried, and the requested queue is used.
    Stop,
}

impl<'a> RuleEvaluator<'a> {
    pub fn new(lookup: &'a dyn QueueLookup, cluster: &'a Cluster, job: &'a Job) -> Self {
        Self {
            lookup,
            cluster,
            job,
            requested: job.queue.as_deref().unwrap_or(DEFAULT_QUEUE),
            default_queue: "root.default".to_owned(),
            alternatives: Vec::new(),
            may_be_any_queue: !cluster.placement.known && job.queue.is_none(),
            route: Route::default(),
        }
    }

    /// Returns where the rules place the job, or `None` if no rule does.
    pub fn apply_rules(&mut self) -> Option<Destination> {
        for rule in &self.cluster.placement.rules {
            let matches = self.matches(&rule.matcher);
            if matches == Some(false) {
                continue;
            }
            let is_certain = matches.is_some();
            match self.apply(rule) {
                RuleResult::NextRule => {}
                RuleResult::Stop if is_certain => return None,
                RuleResult::Stop => self.alternatives.push(self.requested_queue()),
                RuleResult::Place(destination) if is_certain => {
                    self.route.rule = Some(rule.text.clone());
                    return Some(destination);
                }
                RuleResult::Place(destination) => self.alternatives.push(destination),
            }
        }
        None
    }

    /// Returns where the job goes if no rule applies.
    pub fn requested_queue(&self) -> Destination {
        self.lookup.find(self.cluster, self.requested, NameSource::Submission)
    }

    /// Completes the placement of a job that most likely goes to `likely`.
    pub fn finish(mut self, likely: Destination) -> Placement {
        let cluster = self.cluster;
        if self.may_be_any_queue {
            self.alternatives.extend(cluster.leaves().map(Destination::Queue));
            for parent in cluster.queues.iter().filter(|queue| queue.auto_creation.is_some()) {
                let user_queue = format!("{}.{}", parent.path, self.job.owner.user);
                self.alternatives.push(self.find_for_rule(&user_queue));
            }
        }
        self.alternatives.retain(|alternative| *alternative != likely);

        // A name that creates a new queue may be a typing mistake.
        let uses_requested_name = self.route.rule.as_ref().is_none_or(|rule| rule == "specified");
        if matches!(likely, Destination::New { .. })
            && uses_requested_name
            && let Some(name) = &self.job.queue
        {
            self.route.near = queue_unknown::similar_leaves(cluster, name);
        }
        let by_rules = Placement { likely, alternatives: self.alternatives, is_confirmed: false, route: self.route };
        placement_evidence::apply(self.lookup, cluster, self.job, by_rules)
    }

    /// Returns whether a rule applies to the job, or `None` if that depends on something unknown.
    fn matches(&mut self, matcher: &Matcher) -> Option<bool> {
        match matcher {
            Matcher::Anyone => Some(true),
            Matcher::User(name) => Some(*name == self.job.owner.user),
            Matcher::Group(name) => {
                self.route.uses_groups = true;
                self.job.owner.groups.as_ref().map(|groups| groups.contains(name))
            }
            Matcher::AppName(name) => {
                self.route.needs_name |= self.job.name.is_none();
                self.job.name.as_ref().map(|job_name| job_name == name)
            }
        }
    }

    fn apply(&mut self, rule: &Rule) -> RuleResult {
        let reject = || RuleResult::Place(Destination::Rejected(queue_placement_rejected::by_rule(&rule.text)));
        let (template, may_create, may_create_parent) = match &rule.action {
            Action::Reject => return reject(),
            Action::SetDefault(template) => {
                self.default_queue = self.expand(template).unwrap_or_default();
                return RuleResult::NextRule;
            }
            Action::Place { path, create, create_parent } => (path, *create, *create_parent),
        };
        let queues = &self.cluster.queues;
        let found = self.expand(template).map(|path| self.find_for_rule(&path));
        let is_usable = match &found {
            Some(Destination::Queue(leaf)) => may_create || self.lookup.is_declared(&queues[*leaf]),
            Some(Destination::New { under, path }) => {
                let ancestor = &queues[*under];
                let parent_exists = path.rsplit_once('.').is_some_and(|(parent, _)| parent == ancestor.path);
                may_create && (may_create_parent || (parent_exists && self.lookup.is_declared(ancestor)))
            }
            Some(Destination::Rejected(rejection)) => self.lookup.rule_passes_on(rejection, template, may_create),
            None => false,
        };
        match (found, rule.fallback) {
            (Some(found), _) if is_usable => RuleResult::Place(found),
            (_, Fallback::NextRule) => RuleResult::NextRule,
            (_, Fallback::NamedQueue) => RuleResult::Stop,
            (_, Fallback::DefaultQueue) => RuleResult::Place(self.find_for_rule(&self.default_queue)),
            (Some(rejected @ Destination::Rejected(_)), Fallback::Reject) => RuleResult::Place(rejected),
            (_, Fallback::Reject) => reject(),
        }
    }

    fn find_for_rule(&self, name: &str) -> Destination {
        self.lookup.find(self.cluster, name, NameSource::PlacementRule)
    }

    /// Replaces the variables in a queue path. Returns `None` if one of them has no value.
    fn expand(&mut self, template: &str) -> Option<String> {
        let job = self.job;
        let mut parts: Vec<String> = Vec::new();
        for part in template.split('.') {
            if part.starts_with('%') && part.ends_with("_group") {
                self.route.uses_groups = true;
                self.may_be_any_queue |= job.owner.groups.is_none();
            }
            let value = match part {
                "%user" => self.cluster.placement.queue_name_for(&job.owner.user),
                "%default" => self.default_queue.clone(),
                "%specified" if self.requested == DEFAULT_QUEUE => return None,
                "%specified" => self.requested.to_owned(),
                "%primary_group" => self.cluster.placement.queue_name_for(job.owner.groups.as_ref()?.first()?),
                "%secondary_group" => self.secondary_group_with_queue(&parts)?,
                "%application" => {
                    self.route.needs_name |= job.name.is_none();
                    self.may_be_any_queue |= job.name.is_none();
                    job.name.clone()?
                }
                literal => literal.to_owned(),
            };
            parts.push(value);
        }
        Some(parts.join("."))
    }

    /// Returns the user's first secondary group for which a queue exists below the path `parent`.
    fn secondary_group_with_queue(&self, parent: &[String]) -> Option<String> {
        let has_queue = |group: &String| {
            let path = [parent, std::slice::from_ref(group)].concat().join(".");
            !self.lookup.queues_named(self.cluster, &path).is_empty()
        };
        let secondary_groups = self.job.owner.groups.as_ref()?.iter().skip(1);
        secondary_groups.map(|group| self.cluster.placement.queue_name_for(group)).find(has_queue)
    }
}
