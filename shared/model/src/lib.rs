//! A cluster as plain data. Nothing here knows a wire format or a release number.

mod acl;
mod app;
mod app_id;
mod app_state;
mod caller;
mod capacity;
mod cluster;
mod configuration;
mod container_id;
mod estimate;
mod file_rules;
pub mod format;
mod hadoop_enum;
pub mod history;
mod load;
mod missing_log;
mod node;
mod node_id;
mod order;
mod partition;
pub mod periods;
mod placement;
pub mod progress;
mod queue;
mod queue_configuration;
mod release_rules;
mod resources;
mod scheduler_kind;
mod setting;
mod severity;
mod skipped;
mod snapshot;
mod submission;

pub use acl::{Acl, Enforcement};
pub use app::{App, Outcome, ResourceRequest, Trace, Wait};
pub use app_id::AppId;
pub use app_state::{AppState, FinalStatus, LogAggregationStatus};
pub use caller::Caller;
pub use capacity::{Capacity, CapacityEntry};
pub use cluster::{Cluster, Settings};
pub use configuration::{ClusterSettings, Configuration};
pub use container_id::{AttemptId, ContainerId};
pub use estimate::{Case, Estimate};
pub use file_rules::FileRules;
pub use load::{Correction, DerivedSize, DerivedValue, Load, PartitionLoad, QueueLoad};
pub use missing_log::MissingLog;
pub use node::{Node, NodeGroup, NodeSet, NodeState, Reservation};
pub use node_id::{NodeId, host_of};
pub use order::{CollectMap, Order};
pub use partition::{Label, NO_LABEL, is_same_partition, of_partition};
pub use placement::{Action, Fallback, Matcher, Placement, Rule};
pub use queue::{AutoCreation, Origin, Policy, Queue, QueueId, QueueUser, ROOT, Share};
pub use queue_configuration::{AutoCreationSettings, PartitionSettings, QueueConfiguration, QueueSettings};
pub use release_rules::ReleaseRules;
pub use resources::{
    DEFAULT_MAX_ALLOCATION_MB, DEFAULT_MAX_ALLOCATION_VCORES, MEMORY, ResourceTypes, Resources, UNLIMITED, VCORES,
    size_argument,
};
pub use scheduler_kind::{Calculator, CalculatorSource, SchedulerKind};
pub use setting::{Setting, SettingSource};
pub use severity::Severity;
pub use skipped::{Gaps, Parsed, Skipped};
pub use snapshot::{FileUse, Gap, Snapshot};
pub use submission::{AppCounts, Submission, Submissions, TRIAL_TYPE, Trial, TrialResult};
