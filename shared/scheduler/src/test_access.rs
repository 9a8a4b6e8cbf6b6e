//! What the comparison with recorded clusters needs from the scheduler model, beyond its public functions.

use yarn_model::{Case, Cluster, QueueId, Resources};

use super::assumptions::Assumptions;
use super::capacity::queue_am_limit;
use super::container_request::ContainerRequest;
use super::interface::Scenario;
pub use super::new_queue::create as create_queue;
use super::registry::scheduler_of;
pub use super::resolve::{current_value, derived_values};

/// Returns the AM limit of a leaf queue of the Capacity Scheduler.
pub fn capacity_am_limit(cluster: &Cluster, leaf: QueueId, partition: &str) -> Resources {
    let assumptions = Assumptions::all(cluster.calculator(), Case::Likely);
    let scenario = Scenario::new(scheduler_of(cluster.scheduler), cluster, assumptions);
    queue_am_limit(&scenario, &ContainerRequest::new(leaf, "", partition, Resources::NONE))
}
