//! The rows of the report: queues, applications, lost access and moved jobs.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{Cluster, ResourceTypes, Resources};
use yarn_output::units::Size;
use yarn_scheduler::plan::{
    AccessLoss, AppChange, ChangeKind, Limits, LossReason, MovedJobs, QueueChange, SettingChange, Submitted,
};

use crate::report_parts::label;

/// A setting whose value changes. A value is null where the setting is not set.
#[derive(Serialize, JsonSchema)]
pub struct Edit {
    pub setting: String,
    pub before: Option<String>,
    pub after: Option<String>,
}

#[derive(Serialize, JsonSchema)]
pub struct QueueRow {
    pub path: String,
    pub leaf: bool,
    /// Whether a limit in any partition, or a setting, changes.
    pub changed: bool,
    /// The default partition.
    #[serde(flatten)]
    pub default_partition: PartitionRow,
    /// The partitions with a label.
    pub partitions: Vec<PartitionRow>,
    /// The queue's settings whose values in effect change, also through a default or a parent.
    pub settings: Vec<Edit>,
}

#[derive(Serialize, JsonSchema)]
pub struct PartitionRow {
    /// It is null for the default partition.
    pub label: Option<String>,
    /// It is null for a queue that is added.
    pub before: Option<LimitsRow>,
    /// It is null for a queue that is removed.
    pub after: Option<LimitsRow>,
    pub used: Size,
    /// What preemption would take because of the change.
    pub preempted: Size,
    #[serde(skip)]
    pub has_changed: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct LimitsRow {
    /// The capacity, or under the Fair Scheduler `minResources`.
    pub guarantee: Size,
    /// What the queue gets if all queues are busy: the guarantee, or under the Fair Scheduler the steady fair share.
    pub share: Size,
    pub maximum: Size,
    /// What all its AMs may use. It is null for a parent, and if it is not known.
    pub am_limit: Option<Size>,
    /// What one user alone may use. It is null for a parent, and under the Fair Scheduler.
    pub user_limit: Option<Size>,
    #[serde(skip)]
    pub limits: Limits,
}

#[derive(Serialize, JsonSchema)]
pub struct AppRow {
    pub id: String,
    pub name: String,
    pub user: String,
    pub queue: String,
    pub change: ChangeKind,
    /// How many containers it gains or loses. With its AM, it loses those on the other nodes too.
    pub containers: u64,
    /// The sum of those containers.
    pub size: Size,
    /// After a drain, how many of the lost containers it gets again at once.
    pub replaced: Option<u64>,
    /// Whether it loses its AM in its last attempt.
    pub last_attempt: bool,
}

/// Who can no longer submit to a leaf queue.
#[derive(Serialize, JsonSchema)]
pub struct AccessRow {
    pub queue: String,
    pub reason: LossReason,
    /// Whether everyone loses access who is not in `allowed_users` or `allowed_groups`.
    pub everyone: bool,
    /// The users and groups that the ACLs no longer name.
    pub users: Vec<String>,
    pub groups: Vec<String>,
    pub allowed_users: Vec<String>,
    pub allowed_groups: Vec<String>,
}

/// Recent jobs of one user that the new placement rules would send elsewhere.
#[derive(Serialize, JsonSchema)]
pub struct PlacementRow {
    pub user: String,
    pub from: String,
    /// It is null if they would be rejected.
    pub to: Option<String>,
    /// YARN does not record whether a job named its queue. This says in which case the jobs move.
    pub submitted: Submitted,
    pub applications: Vec<String>,
}

impl QueueRow {
    pub fn new(change: &QueueChange, types: &ResourceTypes) -> Self {
        let size = |amount: Resources| Size::new(types, amount);
        let limits = |limits: Limits| LimitsRow {
            guarantee: size(limits.guarantee),
            share: size(limits.share),
            maximum: size(limits.maximum),
            am_limit: limits.am_limit.map(size),
            user_limit: limits.user_limit.map(size),
            limits,
        };
        let rows = change.partitions.iter().map(|partition| PartitionRow {
            label: label(&partition.partition),
            before: partition.before.map(limits),
            after: partition.after.map(limits),
            used: size(partition.used),
            preempted: size(partition.preempted),
            has_changed: partition.has_changed() || !partition.preempted.is_none(),
        });
        let mut partitions: Vec<_> = rows.collect();
        let edit = |setting: &SettingChange| Edit {
            setting: setting.name.clone(),
            before: Some(setting.before.clone()),
            after: Some(setting.after.clone()),
        };
        Self {
            path: change.path.clone(),
            leaf: change.is_leaf,
            changed: !change.settings.is_empty() || partitions.iter().any(|partition| partition.has_changed),
            default_partition: partitions.remove(0),
            partitions,
            settings: change.settings.iter().map(edit).collect(),
        }
    }

    pub fn all_partitions(&self) -> impl Iterator<Item = &PartitionRow> {
        std::iter::once(&self.default_partition).chain(&self.partitions)
    }
}

impl AppRow {
    pub fn new(change: &AppChange, cluster: &Cluster, last_attempt: bool) -> Self {
        let app = &cluster.apps[change.position];
        Self {
            id: app.id.to_string(),
            name: app.name.clone(),
            user: app.user.clone(),
            queue: cluster.queues[app.queue].path.clone(),
            change: change.kind,
            containers: change.containers,
            size: Size::new(&cluster.types, change.amount),
            replaced: change.replaced,
            last_attempt,
        }
    }
}

impl AccessRow {
    pub fn new(loss: &AccessLoss) -> Self {
        Self {
            queue: loss.queue.clone(),
            reason: loss.reason,
            everyone: loss.everyone,
            users: loss.lost.users.iter().cloned().collect(),
            groups: loss.lost.groups.iter().cloned().collect(),
            allowed_users: loss.kept.users.iter().cloned().collect(),
            allowed_groups: loss.kept.groups.iter().cloned().collect(),
        }
    }
}

impl PlacementRow {
    pub fn new(moved: &MovedJobs) -> Self {
        Self {
            user: moved.user.clone(),
            from: moved.from.clone(),
            to: moved.to.clone(),
            submitted: moved.submitted,
            applications: moved.apps.iter().map(ToString::to_string).collect(),
        }
    }
}
