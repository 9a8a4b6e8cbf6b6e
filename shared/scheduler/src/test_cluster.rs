//! A small cluster and a job for the unit tests of the limits.

use std::sync::Arc;
use std::time::SystemTime;

use yarn_model::{
    Action, App, Calculator, Caller, Capacity, Case, Cluster, Configuration, Estimate, Fallback, FileUse, Label, Load,
    Matcher, NO_LABEL, Node, NodeGroup, NodeSet, NodeState, Placement, Queue, QueueConfiguration, QueueId, QueueUser,
    ROOT, ReleaseRules, Resources, Rule, SchedulerKind, Setting, Share, Snapshot, Submission,
};

use super::assumptions::Assumptions;
use super::interface::{Scenario, Scheduler};
use super::job::Job;
use super::limit::{Limit, LimitId};
use super::predict::predict;
use super::registry::scheduler_of;
use super::resolve::resolve;
use super::simulation::Simulation;
use super::summary::{Evidence, findings, summarize_partition};

pub const GIB: i64 = 1024;

/// Returns so many GiB and as many vcores.
pub fn gib(amount: i64) -> Resources {
    Resources::new(amount * GIB, amount)
}

/// Returns alice's job in `root.etl`, with an AM of 1 GiB and `count` workers of 2 GiB.
pub fn job(count: u64) -> Job {
    Job {
        owner: Caller { user: "alice".into(), ..Caller::default() },
        queue: Some("root.etl".into()),
        count,
        memory_mb: 2 * GIB,
        vcores: 1,
        am_memory_mb: GIB,
        am_vcores: 1,
        ..Job::default()
    }
}

pub fn job_in(queue: &str) -> Job {
    Job { queue: Some(queue.into()), ..job(1) }
}

/// Four idle nodes of 8 GiB and 8 vcores. `root.etl` is guaranteed a quarter of them, and `root.team.reports` the rest.
pub struct TestCluster {
    pub cluster: Cluster,
}

impl TestCluster {
    pub fn capacity() -> Self {
        Self::new(SchedulerKind::Capacity, Calculator::Memory)
    }

    pub fn fair() -> Self {
        let mut test = Self::new(SchedulerKind::Fair, Calculator::Dominant);
        let action = Action::Place { path: "%specified".into(), create: true, create_parent: true };
        let rule = Rule { matcher: Matcher::Anyone, action, fallback: Fallback::NextRule, text: "specified".into() };
        let mut configuration = Configuration::clone(&test.cluster.configuration);
        configuration.placement.rules.push(rule);
        test.cluster = resolve(configuration.into(), test.cluster.nodes(), Load::default());
        test
    }

    pub fn fifo() -> Self {
        Self::new(SchedulerKind::Fifo, Calculator::Memory)
    }

    fn new(scheduler: SchedulerKind, calculator: Calculator) -> Self {
        let rules = ReleaseRules {
            shows_partitions: true,
            user_limit_by_usage: true,
            am_limit_per_resource: true,
            queue_limit_per_resource: true,
            takes_full_paths: true,
            fair_tests_ahead: true,
            acls_have_a_switch: true,
            ..ReleaseRules::default()
        };
        let placement = Placement { known: true, ..Placement::default() };
        let mut configuration = Configuration { scheduler, rules, placement, ..Configuration::default() };
        configuration.add_queue(QueueConfiguration { path: "root".into(), ..QueueConfiguration::default() });
        let settings = &mut configuration.settings;
        settings.minimum_allocation = Setting::changed(Estimate::exact(gib(1)));
        settings.increment_allocation = Setting::changed(Estimate::exact(gib(1)));
        settings.maximum_allocation = Setting::changed(Estimate::exact(Resources::UNLIMITED));
        settings.calculator = Setting::changed(calculator);
        settings.acls_enabled = Setting::Default;
        let groups = vec![NodeGroup { partition: NO_LABEL.into(), total: gib(8), free: gib(8), nodes: 4 }];
        let nodes = NodeSet { groups, ..NodeSet::default() };
        let mut test = Self { cluster: resolve(configuration.into(), nodes, Load::default()) };
        test.add_queue("root.etl", 0.25, true);
        test.add_queue("root.team", 0.75, false);
        test.add_queue("root.team.reports", 0.75, true);
        test
    }

    /// Adds a queue that is guaranteed a fraction of the cluster. This resolves the cluster again, which undoes any
    /// change that a test has made to the resolved settings.
    pub fn add_queue(&mut self, path: &str, guarantee_fraction: f32, is_leaf: bool) {
        let parent = self.id(path.rsplit_once('.').unwrap().0);
        let mut queue = QueueConfiguration { path: path.into(), parent: Some(parent), is_leaf, ..Default::default() };
        let of_parent = guarantee_fraction / self.cluster.queues[parent].share(NO_LABEL).guarantee_fraction;
        if of_parent.is_finite() {
            let capacity = Capacity::Percent(f64::from(of_parent) * 100.0);
            queue.settings.partition_mut(NO_LABEL).capacity = Setting::changed(capacity);
        }
        let mut configuration = Configuration::clone(&self.cluster.configuration);
        configuration.add_queue(queue);
        self.cluster = resolve(configuration.into(), self.cluster.nodes(), self.cluster.load());
    }

    /// Adds an exclusive partition with one node.
    pub fn add_label(&mut self, name: &str, node: Resources) {
        self.cluster.settings.labels_enabled = true;
        self.cluster.labels.push(Label { name: name.into(), exclusive: Some(true) });
        self.cluster.node_groups.push(NodeGroup { partition: name.into(), total: node, free: node, nodes: 1 });
    }

    /// Adds the user's only application in a leaf queue. It has an AM of 1 GiB, which only the AM usage includes.
    pub fn add_running_app(&mut self, path: &str, user: &str) {
        let app = App { user: user.into(), queue: self.id(path), registered: true, am: Some(gib(1)), ..App::default() };
        self.cluster.apps.push(app);
        self.share(path).am_used += gib(1);
        let queue = self.queue(path);
        queue.active_apps += 1;
        let am_used = [(NO_LABEL.to_owned(), gib(1))].into();
        queue.users.push(QueueUser { name: user.into(), weight: 1.0, active_apps: 1, am_used, ..QueueUser::default() });
    }

    /// Records that a queue has accepted an application of the user.
    pub fn add_finished_app(&mut self, path: &str, user: &str) {
        let submissions = Arc::make_mut(&mut Arc::make_mut(&mut self.cluster.configuration).submissions);
        let submission = Submission { queue: path.into(), has_succeeded: true, ..Submission::default() };
        submissions.by_user.entry(user.into()).or_default().list.push(submission);
    }

    pub fn id(&self, path: &str) -> QueueId {
        self.cluster.queue_at(path).unwrap()
    }

    pub fn queue(&mut self, path: &str) -> &mut Queue {
        let id = self.id(path);
        &mut self.cluster.queues[id]
    }

    /// Returns the queue's share of the default partition.
    pub fn share(&mut self, path: &str) -> &mut Share {
        self.queue(path).share_mut(NO_LABEL)
    }

    pub fn scheduler(&self) -> &'static dyn Scheduler {
        scheduler_of(self.cluster.scheduler)
    }

    pub fn scenario(&self) -> Scenario<'_> {
        Scenario::new(self.scheduler(), &self.cluster, Assumptions::all(self.cluster.calculator(), Case::Likely))
    }

    pub fn simulate(&self, job: &Job) -> Simulation {
        predict(&self.cluster, job).likely
    }

    /// Simulates the job, and returns its first limit with this ID. A limit that is in no list is not found.
    pub fn limit(&self, job: &Job, id: LimitId) -> Limit {
        let checks = self.simulate(job).checks;
        let found = checks.iter().find(|check| check.limit.id == id);
        found.unwrap_or_else(|| panic!("no {id:?} in {checks:#?}")).limit.clone()
    }

    pub fn explain(&self, limit: &Limit) -> String {
        limit.explain(&Snapshot {
            origin: String::new(),
            release: String::new(),
            cluster_id: 0,
            taken: SystemTime::UNIX_EPOCH,
            caller: job(0).owner,
            cluster: self.cluster.clone(),
            nodes: Vec::new(),
            unusable: Vec::new(),
            file: FileUse::Absent,
            has_scheduler_store: false,
            gaps: Vec::new(),
        })
    }

    /// Returns which of some nodes, one in each of `states`, the finding with this ID lists.
    pub fn nodes_with_finding(&self, states: &[NodeState], id: LimitId) -> Vec<usize> {
        let node = |state: &NodeState| Node {
            id: serde_json::from_str("\"worker:8041\"").unwrap(),
            rack: String::new(),
            state: state.clone(),
            health: String::new(),
            partition: NO_LABEL.into(),
            containers: 0,
            total: gib(8),
            free: gib(8),
            resident_mb: None,
        };
        let nodes: Vec<_> = states.iter().map(node).collect();
        let summary = summarize_partition(&self.cluster, &nodes, ROOT, &job(1));
        let finding = findings(&self.cluster, &nodes, &summary, &[]).into_iter().find(|finding| finding.id == id);
        match finding.map(|finding| finding.evidence) {
            Some(Evidence::Nodes(listed)) => listed,
            _ => Vec::new(),
        }
    }
}
