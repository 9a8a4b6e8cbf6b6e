//! The shape of a queue in the Capacity Scheduler's reply.

use serde::Deserialize;

use crate::rest::fair::FairQueueInfo;
use crate::rest::wire::{self, Amount, Lenient, List, Usage, Wrapped, not_null};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CapacityQueueInfo {
    // The other schedulers' replies have these in place of the root queue's fields.
    pub root_queue: Option<Box<FairQueueInfo>>,
    pub min_queue_memory_capacity: Option<i64>,

    #[serde(deserialize_with = "not_null")]
    pub queue_name: Option<String>,
    #[serde(deserialize_with = "not_null")]
    pub queue_path: Option<String>,
    pub queues: Wrapped<CapacityQueueInfo>,
    #[serde(deserialize_with = "not_null")]
    pub state: Option<String>,
    pub node_labels: List<String>,
    #[serde(deserialize_with = "not_null")]
    pub default_node_label_expression: Option<String>,
    #[serde(deserialize_with = "not_null")]
    pub maximum_allocation: Option<Amount>,
    #[serde(deserialize_with = "not_null")]
    pub max_parallel_apps: Option<i64>,
    #[serde(deserialize_with = "not_null")]
    pub queue_priority: Option<i64>,
    #[serde(deserialize_with = "not_null")]
    pub default_priority: Option<i64>,
    pub is_absolute_resource: bool,
    pub queue_acls: Wrapped<QueueAcl>,
    #[serde(deserialize_with = "not_null")]
    pub ordering_policy_info: Option<String>,
    pub preemption_disabled: bool,
    pub capacities: Wrapped<Capacities>,
    pub resources: Wrapped<Usage>,

    // These cover the default partition only, which is all that Hadoop 2.7 shows.
    pub capacity: Lenient,
    pub max_capacity: Lenient,
    #[serde(deserialize_with = "not_null")]
    pub absolute_capacity: Option<Lenient>,
    #[serde(deserialize_with = "not_null")]
    pub absolute_max_capacity: Option<Lenient>,
    pub resources_used: Amount,
    #[serde(rename = "AMResourceLimit", deserialize_with = "not_null")]
    pub am_resource_limit: Option<Amount>,
    #[serde(rename = "usedAMResource")]
    pub used_am_resource: Amount,
    #[serde(rename = "userAMResourceLimit", deserialize_with = "not_null")]
    pub user_am_resource_limit: Option<Amount>,

    pub num_applications: i64,
    /// Only a leaf has this field.
    #[serde(deserialize_with = "not_null")]
    pub num_active_applications: Option<i64>,
    pub num_pending_applications: i64,
    #[serde(deserialize_with = "not_null")]
    pub max_applications: Option<i64>,
    #[serde(deserialize_with = "not_null")]
    pub max_applications_per_user: Option<i64>,
    pub user_limit: Lenient,
    pub user_limit_factor: Lenient,
    pub users: Wrapped<UserInfo>,

    #[serde(deserialize_with = "not_null")]
    pub creation_method: Option<String>,
    pub is_auto_created_leaf_queue: bool,
    #[serde(deserialize_with = "not_null")]
    pub auto_create_child_queue_enabled: Option<bool>,
    pub hide_reservation_queues: bool,
    #[serde(deserialize_with = "not_null")]
    pub auto_creation_eligibility: Option<String>,
    pub leaf_queue_template: Option<Wrapped<TemplateProperty>>,
    pub auto_queue_template_properties: Wrapped<TemplateProperty>,
    pub auto_queue_leaf_template_properties: Wrapped<TemplateProperty>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Capacities {
    pub partition_name: String,
    pub capacity: Lenient,
    pub max_capacity: Lenient,
    pub absolute_capacity: Lenient,
    pub absolute_max_capacity: Lenient,
    #[serde(rename = "maxAMLimitPercentage", deserialize_with = "not_null")]
    pub am_percent: Option<Lenient>,
    #[serde(deserialize_with = "not_null")]
    pub weight: Option<Lenient>,
    #[serde(deserialize_with = "not_null")]
    pub queue_capacity_vector_info: Option<CapacityVectorInfo>,
    pub configured_min_resource: Amount,
    pub configured_max_resource: Amount,
    #[serde(deserialize_with = "not_null")]
    pub effective_min_resource: Option<Amount>,
    #[serde(deserialize_with = "not_null")]
    pub effective_max_resource: Option<Amount>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct UserInfo {
    pub username: String,
    #[serde(deserialize_with = "not_null")]
    pub user_weight: Option<Lenient>,
    pub is_active: bool,
    pub num_active_applications: i64,
    pub num_pending_applications: i64,
    pub resources: Wrapped<Usage>,
    pub resources_used: Amount,
    #[serde(rename = "AMResourceUsed")]
    pub am_resource_used: Amount,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct QueueAcl {
    pub access_type: String,
    #[serde(deserialize_with = "not_null")]
    pub access_control_list: Option<String>,
}

#[derive(Deserialize)]
pub struct TemplateProperty {
    #[serde(alias = "key")]
    pub name: String,
    pub value: String,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CapacityVectorInfo {
    pub configured_capacity_vector: String,
}

impl CapacityQueueInfo {
    /// Returns the last part of its path, or `None` if that could not be read.
    pub fn name(&self) -> Option<&str> {
        self.queue_name.as_ref().or(self.queue_path.as_ref())?.rsplit('.').next()
    }

    pub fn is_leaf(&self) -> bool {
        self.num_active_applications.is_some()
    }

    /// 3.1 and 3.2 do not say so. But the only other parent that may have no child is a reservable queue.
    pub fn is_managed_parent(&self) -> bool {
        let is_empty_parent = !self.is_leaf() && self.queues.0.is_empty() && self.num_applications == 0;
        // 2.x has no managed parents, and shows no maximum allocation.
        let may_be_managed = self.maximum_allocation.is_some() && !self.hide_reservation_queues;
        self.auto_create_child_queue_enabled.unwrap_or(is_empty_parent && may_be_managed)
    }

    /// Returns the parents that count applications and list no child. `null` also stands for an empty list, so nothing
    /// else shows that a list of children is missing.
    pub fn parents_without_children(&self) -> Vec<&str> {
        if self.queues.0.is_empty() && !self.is_leaf() && self.num_applications > 0 {
            return self.name().into_iter().collect();
        }
        self.queues.0.iter().flat_map(Self::parents_without_children).collect()
    }

    /// Returns the number of applications in a leaf, unless all of them are active and have their containers.
    pub fn apps_if_in_demand(&self) -> Option<u64> {
        let has_waiting_apps = self.num_applications > self.num_active_applications?;
        let has_requests = self.resources.0.iter().any(|usage| usage.pending.memory > 0 || usage.reserved.memory > 0);
        (has_waiting_apps || has_requests).then(|| wire::count(self.num_applications))
    }
}
