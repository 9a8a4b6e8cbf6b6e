//! One application in the ResourceManager's replies.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Deserialize;
use yarn_model::{
    App, AppId, AppState, Cluster, CollectMap, FinalStatus, MEMORY, Outcome, QueueId, ResourceRequest, Resources, Wait,
};
use yarn_scheduler::scheduler_of;

use super::wire::{self, Amount, List, Usage, Wrapped, not_null};

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct AppInfo {
    pub id: String,
    name: String,
    final_status: FinalStatus,
    #[serde(deserialize_with = "not_null")]
    elapsed_time: Option<i64>,
    running_containers: i64,
    priority: i64,
    am_node_label_expression: Option<String>,
    /// This is correct even if the caller may not view the application.
    resource_info: Wrapped<Usage>,
    user: String,
    pub queue: String,
    pub state: AppState,
    diagnostics: String,
    /// Zero when the caller may not view the application. Its other times and its sizes are then zero too, and its
    /// requests are left out. Only `resource_info` still shows.
    #[serde(deserialize_with = "not_null")]
    started_time: Option<i64>,
    unmanaged_application: bool,
    #[serde(rename = "allocatedMB")]
    allocated_mb: i64,
    #[serde(rename = "allocatedVCores")]
    allocated_vcores: i64,
    #[serde(rename = "reservedMB")]
    reserved_mb: i64,
    #[serde(rename = "reservedVCores")]
    reserved_vcores: i64,
    resource_requests: List<RequestInfo>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct RequestInfo {
    /// `None` for a SchedulingRequest, which has a placement constraint instead.
    #[serde(default, deserialize_with = "not_null")]
    resource_name: Option<String>,
    capability: Amount,
    num_containers: i64,
    node_label_expression: Option<String>,
    priority: Priority,
    relax_locality: bool,
}

#[derive(Deserialize, PartialEq)]
#[serde(untagged)]
enum Priority {
    Number(i64),
    Object { priority: i64 },
}

impl AppInfo {
    pub fn app_id(&self) -> AppId {
        AppId::find_all(&self.id).next().unwrap_or_default()
    }

    pub fn into_outcome(self) -> Outcome {
        let id = self.app_id();
        let age = self.age();
        let Self { name, user, queue, state, final_status, diagnostics, .. } = self;
        Outcome { id, name, user, queue, state, final_status, diagnostics, age, skipped: Vec::new() }
    }

    /// Returns whether the caller may not view the application.
    pub fn is_hidden(&self) -> bool {
        self.started_time == Some(0)
    }

    fn age(&self) -> Option<Duration> {
        if self.is_hidden() {
            return None;
        }
        Some(Duration::from_millis(self.elapsed_time?.max(0) as u64))
    }

    pub fn to_model(&self, cluster: &Cluster, queue: QueueId) -> App {
        let types = &cluster.types;
        let usages = self.usages(cluster);
        let mut asks = self.open_requests(cluster);
        if self.is_hidden() {
            asks.extend(self.requests_from_pending(cluster));
        }
        let reserved = match &asks[..] {
            _ if self.is_hidden() => usages.iter().map(|usage| usage.reserved.to_model(types)).sum(),
            // Only memory and vcores are shown as reserved. The other resources follow from the request.
            [only] => only.size.times(wire::count(self.reserved_mb / only.size[MEMORY])),
            _ => Resources::new(self.reserved_mb, self.reserved_vcores).non_negative(),
        };
        let used_in: BTreeMap<_, _> =
            usages.iter().map(|usage| (usage.partition_name.clone(), usage.used.to_model(types))).collect_map();
        let allocated = Resources::new(self.allocated_mb, self.allocated_vcores).non_negative();
        let used = used_in.values().copied().sum::<Resources>().each_max(allocated);
        let waits_for_am = self.state == AppState::Accepted
            && used.is_none()
            && !self.diagnostics.contains("AM container")
            && !self.unmanaged_application;
        App {
            id: self.app_id(),
            name: self.name.clone(),
            user: self.user.clone(),
            queue,
            priority: self.priority,
            age: self.age(),
            registered: self.state == AppState::Running,
            diagnostics: self.diagnostics.trim().to_owned(),
            containers: wire::count(self.running_containers),
            used,
            used_in,
            reserved,
            am: self.am_size(cluster, waits_for_am, used),
            am_partition: partition(cluster, &self.am_node_label_expression),
            wait: waits_for_am.then(|| wait_reason(&self.diagnostics)),
            asks,
            blacklist: Vec::new(),
            details_hidden: self.is_hidden(),
            is_placeholder: false,
        }
    }

    /// Returns the usage by partition. Only a scheduler with partitions keeps it up to date.
    fn usages(&self, cluster: &Cluster) -> &[Usage] {
        if scheduler_of(cluster.scheduler).supports_partitions() { &self.resource_info.0 } else { &[] }
    }

    fn am_size(&self, cluster: &Cluster, waits_for_am: bool, used: Resources) -> Option<Resources> {
        if self.unmanaged_application {
            return Some(Resources::NONE);
        }
        let mut am_usages = self.usages(cluster).iter().map(|usage| usage.am_used.to_model(&cluster.types));
        if let Some(am_used) = am_usages.find(|am_used| !am_used.is_none()) {
            return Some(am_used);
        }
        // The AM's request has priority 0. Hadoop 2.7 still lists it after the AM has started.
        let is_for_am = |request: &&RequestInfo| {
            request.resource_name.is_some()
                && matches!(request.priority, Priority::Number(0) | Priority::Object { priority: 0 })
        };
        if let Some(request) = self.any_node_requests().find(is_for_am)
            && (waits_for_am || request.num_containers == 0)
        {
            return Some(request.capability.to_model(&cluster.types));
        }
        (self.running_containers == 1).then_some(used)
    }

    /// Returns the requests for `*`, which have the counts. A request for a host or a rack only states a preference.
    fn any_node_requests(&self) -> impl Iterator<Item = &RequestInfo> {
        let requests = self.resource_requests.0.iter();
        requests.filter(|request| request.resource_name.as_deref().is_none_or(|name| name == "*"))
    }

    fn open_requests(&self, cluster: &Cluster) -> Vec<ResourceRequest> {
        let convert = |request: &RequestInfo| {
            let is_constrained = request.resource_name.is_none();
            let is_strict = !request.relax_locality && !is_constrained;
            ResourceRequest {
                partition: if is_constrained {
                    self.partition_with_most_pending()
                } else {
                    partition(cluster, &request.node_label_expression)
                },
                size: request.capability.to_model(&cluster.types),
                count: wire::count(request.num_containers),
                places: if is_strict { self.requested_places(&request.priority) } else { Vec::new() },
                is_constrained,
            }
        };
        self.any_node_requests().map(convert).filter(|ask| ask.count > 0 && ask.size[MEMORY] > 0).collect()
    }

    /// Returns the hosts and racks that the open requests of one priority name.
    fn requested_places(&self, priority: &Priority) -> Vec<String> {
        let mut places = Vec::new();
        for request in &self.resource_requests.0 {
            let Some(name) = &request.resource_name else { continue };
            // A rack that does not relax locality is listed only because one of its hosts is requested.
            let is_only_path_to_host = name.starts_with('/') && !request.relax_locality;
            if request.priority == *priority && request.num_containers > 0 && name != "*" && !is_only_path_to_host {
                places.push(name.clone());
            }
        }
        places
    }

    /// A SchedulingRequest does not show its partition, so this is the best guess.
    fn partition_with_most_pending(&self) -> String {
        let with_pending = self.resource_info.0.iter().filter(|usage| usage.pending.memory > 0);
        let largest = with_pending.max_by_key(|usage| usage.pending.memory);
        largest.map(|usage| usage.partition_name.clone()).unwrap_or_default()
    }

    /// For a hidden application, the sum of its requests is shown but not their size. An AM is one container.
    fn requests_from_pending(&self, cluster: &Cluster) -> Vec<ResourceRequest> {
        let request = |usage: &Usage| {
            let size = if self.state == AppState::Accepted {
                usage.pending.to_model(&cluster.types)
            } else {
                cluster.settings.minimum.likely.each_max(Resources::new(1, 1))
            };
            let count = wire::count(usage.pending.memory / size[MEMORY]).max(1);
            ResourceRequest { partition: usage.partition_name.clone(), size, count, ..ResourceRequest::default() }
        };
        self.usages(cluster).iter().filter(|usage| usage.pending.memory > 0).map(request).collect()
    }
}

fn partition(cluster: &Cluster, label: &Option<String>) -> String {
    match label {
        Some(label) if scheduler_of(cluster.scheduler).supports_partitions() => label.clone(),
        _ => String::new(),
    }
}

fn wait_reason(diagnostics: &str) -> Wait {
    let has = |text| diagnostics.contains(text);
    if has("limit of runnable applications") {
        Wait::Held { by_user_limit: has("The user") }
    } else if has("AM resource limit exceeded") || has("maximum AM resource") || has("cluster resource is empty") {
        Wait::AmShare { by_user_limit: has("User's AM") }
    } else if has("is Activated") || has("Resource request") {
        Wait::Room
    } else {
        Wait::Unexplained
    }
}
