//! The Fair Scheduler's queue tree.

use std::fmt;

use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::wire::{self, Amount, List};
use crate::model::{Cluster, FairQueue, NO_LABEL, Policy, Queue, QueueId, Share, UNLIMITED};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct FairQueueInfo {
    queue_name: String,
    scheduling_policy: String,
    max_apps: Option<i64>,
    /// Only a leaf has these two.
    num_active_apps: Option<i64>,
    num_pending_apps: Option<i64>,
    preemptable: Option<bool>,
    min_resources: Amount,
    /// Clipped to the cluster.
    max_resources: Amount,
    used_resources: Amount,
    cluster_resources: Amount,
    steady_fair_resources: Amount,
    fair_resources: Amount,
    am_used_resources: Option<Amount>,
    am_max_resources: Option<Amount>,
    demand_resources: Option<Amount>,
    reserved_resources: Option<Amount>,
    max_container_allocation: Option<Amount>,
    #[serde(flatten)]
    children: Children,
}

/// Every `childQueues` of one queue. Below the first level 2.7 repeats that key once per child,
/// which a derived parser rejects and a map would cut down to the last one.
struct Children(Vec<FairQueueInfo>);

impl<'de> Deserialize<'de> for Children {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Shape {
            Bare(List<FairQueueInfo>),
            Wrapped { queue: List<FairQueueInfo> },
            Empty(Nothing),
        }

        #[derive(Deserialize)]
        #[serde(deny_unknown_fields)]
        struct Nothing {}

        struct Entries;

        impl<'de> Visitor<'de> for Entries {
            type Value = Children;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a queue")
            }

            fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Children, A::Error> {
                let mut children = Vec::new();
                while let Some(key) = map.next_key::<String>()? {
                    if key != "childQueues" {
                        map.next_value::<IgnoredAny>()?;
                    } else if let Shape::Bare(queue) | Shape::Wrapped { queue } = map.next_value()? {
                        children.extend(queue.0);
                    }
                }
                Ok(Children(children))
            }
        }

        deserializer.deserialize_map(Entries)
    }
}

pub fn policy(name: &str) -> Policy {
    match name.to_ascii_lowercase().as_str() {
        "fifo" => Policy::Fifo,
        name if name == "drf" || name.contains("dominant") => Policy::Drf,
        _ => Policy::Fair,
    }
}

pub fn add(cluster: &mut Cluster, wire: FairQueueInfo, parent: Option<QueueId>) {
    let types = &cluster.types;
    let shown = |amount: &Option<Amount>| amount.as_ref().map(|amount| amount.to_model(types));
    let (maximum, used) = (wire.max_resources.to_model(types), wire.used_resources.to_model(types));
    let whole = wire.cluster_resources.to_model(types);
    let share = Share {
        maximum_fraction: 1.0,
        guarantee: Some(wire.min_resources.to_model(types)),
        maximum: Some(maximum),
        fixed_maximum: Some(maximum.zip(whole, |maximum, whole| if maximum < whole { maximum } else { UNLIMITED })),
        used,
        reserved: shown(&wire.reserved_resources).unwrap_or_default(),
        pending: shown(&wire.demand_resources).map(|demand| (demand - used).non_negative()).unwrap_or_default(),
        am_used: shown(&wire.am_used_resources).unwrap_or_default(),
        am_limit: shown(&wire.am_max_resources),
        ..Share::default()
    };
    let queue = Queue {
        path: wire.queue_name,
        parent,
        is_leaf: wire.num_active_apps.is_some(),
        shares: [(NO_LABEL.to_owned(), share)].into(),
        max_allocation: wire.max_container_allocation.map(|largest| largest.to_bound(types)),
        preemptable: wire.preemptable.unwrap_or(true),
        policy: policy(&wire.scheduling_policy),
        active_apps: wire::count(wire.num_active_apps.unwrap_or(0)),
        pending_apps: wire::count(wire.num_pending_apps.unwrap_or(0)),
        max_running: wire::limit(wire.max_apps),
        fair: FairQueue {
            steady_share: wire.steady_fair_resources.to_model(types),
            share: Some(wire.fair_resources.to_model(types)),
            ..FairQueue::default()
        },
        ..Queue::default()
    };
    let id = cluster.add_queue(queue);
    wire.children.0.into_iter().for_each(|child| add(cluster, child, Some(id)));
}
