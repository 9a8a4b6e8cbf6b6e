//! The interface between shared code and the schedulers: the [`Scheduler`] trait, the [`LimitDefinition`] that each
//! limit provides, and the [`Scenario`] that both are given. The three refer to each other, and to no implementation.

use std::rc::Rc;

use yarn_model::{App, Caller, Cluster, Estimate, Queue, QueueId, Resources};

use super::assumptions::{Assumptions, Unknown};
use super::cache::{Cache, ClusterSize};
use super::calculator::ResourceCalculator;
use super::container_request::ContainerRequest;
use super::destination::Placement;
use super::job::Job;
use super::limit::{Limit, LimitId, PossibleCause};
use super::node_space::{NodeSpace, NodeTotals};

/// What differs between the Capacity, Fair and FIFO schedulers. Shared code calls these methods, and never tests
/// which scheduler it has.
pub trait Scheduler: Sync {
    /// Returns the limits that this scheduler checks after the shared ones, in the order in which it checks them.
    fn limits(&self) -> &'static [LimitDefinition];

    /// Returns the queue in which a job is placed.
    fn place(&self, cluster: &Cluster, job: &Job) -> Placement;

    /// Returns a queue's usage, guarantee and maximum as reports show them.
    fn queue_usage(&self, scenario: &Scenario, queue: QueueId, partition: &str) -> QueueUsage;

    /// Returns the name of the file that configures the queues. The FIFO Scheduler has none.
    fn config_file(&self) -> Option<&'static str>;

    /// Returns the name of the file that the ResourceManager writes when it is asked to dump the scheduler's log.
    fn debug_log_file(&self) -> &'static str;

    /// Returns the term for the resources that a queue is entitled to.
    fn share_name(&self) -> &'static str {
        "guarantee"
    }

    /// Returns a sentence that compares what a queue uses with its guarantee or its maximum.
    fn describe_queue_usage(&self, _used_mb: i64, _guarantee_mb: i64, _maximum_mb: i64) -> Option<String> {
        None
    }

    /// Returns a leaf queue's main settings under their property names. A value is `None` if it is unset or unknown.
    fn queue_settings(&self, _queue: &Queue, _partition: &str) -> Vec<(&'static str, Option<String>)> {
        Vec::new()
    }

    /// Returns whether the ResourceManager's activities API works with this scheduler.
    fn records_activities(&self) -> bool {
        false
    }

    /// Returns whether node labels divide the cluster into partitions.
    fn supports_partitions(&self) -> bool {
        false
    }

    /// Returns whether a submission may name its queue by the full path.
    fn accepts_full_queue_paths(&self, cluster: &Cluster) -> bool {
        cluster.rules.takes_full_paths
    }

    /// Returns whether a queue may have a maximum that the REST API does not show as it was configured.
    fn may_hide_queue_maximums(&self, _cluster: &Cluster) -> bool {
        false
    }

    /// Returns whether a queue may have a maximum allocation of its own that the REST API does not show.
    fn may_hide_max_allocation(&self, _cluster: &Cluster) -> bool {
        false
    }

    /// Returns whether an AM counts against the AM limit from the application's activation, before it has a
    /// container. Otherwise the limit is checked each time a node is offered to the AM.
    fn charges_am_at_activation(&self) -> bool {
        false
    }

    /// Returns whether the REST API lists each queue's users, with their applications and usage.
    fn shows_queue_users(&self) -> bool {
        false
    }

    /// Returns whether a reserved container counts as used by its queue and its user.
    fn counts_reservations_as_used(&self) -> bool {
        false
    }

    /// Returns the step to which the size of a request is rounded up.
    fn allocation_increment(&self, cluster: &Cluster) -> Estimate<Resources> {
        cluster.settings.minimum
    }

    /// Returns whether the scheduler skips a node that has less than the minimum allocation free, and so never
    /// reserves it.
    fn skips_full_nodes(&self) -> bool {
        false
    }

    /// Returns whether the root queue can have a maximum of its own. Otherwise its maximum is the partition.
    fn root_can_have_maximum(&self) -> bool {
        false
    }

    /// Returns whether a queue that is created on first use can get ACLs from a template.
    fn has_acl_templates(&self) -> bool {
        false
    }

    /// Returns whether the REST API shows how much each queue's applications are asking for.
    fn shows_pending_resources(&self, cluster: &Cluster) -> bool {
        cluster.rules.shows_partitions
    }

    /// Returns whether a queue's number of pending applications includes those over a running-app limit.
    fn counts_non_runnable_apps_as_pending(&self) -> bool {
        false
    }

    /// Returns whether this scenario should assume that the user has reached a running-app limit that is not shown.
    fn suspects_user_running_limit(&self, _scenario: &Scenario, _am: &ContainerRequest) -> bool {
        false
    }

    /// Returns the unknown that makes this scheduler's AM limit uncertain.
    fn am_limit_unknown(&self) -> Unknown {
        Unknown::AmLimit
    }

    /// Returns the possible reasons why an AM waits, the most likely first, in a release that shows neither a
    /// diagnostic nor the queue's AM usage. Returns `None` if the release shows them.
    fn guess_why_am_waits(
        &self,
        _scenario: &Scenario,
        _app: &App,
        _am: &ContainerRequest,
        _has_other_cause: bool,
    ) -> Option<Vec<PossibleCause>> {
        None
    }

    /// Returns the most memory that preemption may take from the leaf `victim` for a job in `leaf`.
    fn preemptable_mb(&self, _scenario: &Scenario, _victim: QueueId, _leaf: QueueId, _partition: &str) -> i64 {
        0
    }

    /// Returns whether a queue preempts only if the scheduler's file gives it a preemption timeout.
    fn preemption_needs_timeout(&self) -> bool {
        false
    }
}

/// A queue's resources in one partition.
pub struct QueueUsage {
    pub used: Resources,
    pub guarantee: Resources,
    pub maximum: Resources,
}

/// A cluster in which every hidden value is assumed to be one particular value.
///
/// `scenario.rs` has the methods that read it, and `checks.rs` those that check limits in it.
pub struct Scenario<'a> {
    pub scheduler: &'static dyn Scheduler,
    pub cluster: &'a Cluster,
    pub assumptions: Assumptions,
    pub calculator: ResourceCalculator,
    /// The resources of all partitions together.
    pub cluster_total: Resources,
    /// Whether to ignore how requests block each other, which takes the most time and changes the least.
    pub is_approximate: bool,
    pub(super) size: Rc<ClusterSize>,
    pub(super) cache: Rc<Cache>,
}

/// Everything about one kind of limit: its ID, its rule and its entry in the catalogue.
pub struct LimitDefinition {
    pub id: LimitId,
    pub rule: Rule,
    /// Returns the name of the limit on screen. The second argument is the user.
    pub title: fn(&Limit, &str) -> String,
    /// Whether each user has this limit separately.
    pub per_user: bool,
    pub counts: Counts,
    pub meaning: &'static str,
    pub user_can: &'static str,
    pub admin_can: &'static str,
}

impl LimitDefinition {
    /// The values of the fields that a definition may leave out.
    pub const DEFAULT: Self = Self {
        id: LimitId(""),
        rule: Rule::CalledDirectly,
        title: |limit, _| limit.id.as_str().to_owned(),
        per_user: false,
        counts: Counts::Nothing,
        meaning: "",
        user_can: "",
        admin_can: "",
    };
}

/// A limit's check, by the step of scheduling at which it runs. The steps are in the order of an application's life.
#[derive(Clone, Copy)]
pub enum Rule {
    /// Rejects a user who may not submit to the leaf queue.
    Authorization(fn(&Scenario, QueueId, &Caller) -> Result<(), Limit>),
    /// Rejects an application that the leaf queue cannot accept. Only the first rejection is reported.
    Admission(fn(&Scenario, QueueId, &Caller) -> Result<(), Limit>),
    /// Rejects the size of a request in the leaf queue. Only the first rejection is reported.
    RequestSize(fn(&Scenario, QueueId, Resources) -> Result<(), Limit>),
    /// Rejects the node label of a request in the leaf queue.
    RequestLabel(fn(&Scenario, QueueId, &str) -> Result<(), Limit>),
    /// Adds limits on how many applications may run at the same time.
    RunningApps(fn(&Scenario, &ContainerRequest, &mut Vec<Limit>)),
    /// Adds limits on the resources of ApplicationMasters.
    AmResources(fn(&Scenario, &ContainerRequest, &mut Vec<Limit>)),
    /// Adds limits on the containers of a queue or a user. The list has the results of the earlier rules.
    Containers(fn(&Scenario, &ContainerRequest, &NodeSpace, &mut Vec<Limit>)),
    /// Returns whether this is why the nodes have no space for one more container. The first match is reported.
    Nodes(fn(&NodeTotals) -> bool),
    /// No step runs it: queue placement, the diagnosis or a scheduler calls a function in the limit's file.
    CalledDirectly,
}

/// What an application uses of a limit. Reports use this to list the applications that fill the limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Counts {
    Nothing,
    AmResources,
    RunningApps,
    UsedResources,
    ReservedResources,
}
