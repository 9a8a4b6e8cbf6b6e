//! `/scheduler`. The shape of the reply shows which scheduler runs, and this is the only place that checks it.

use serde::Deserialize;
use yarn_config::site::SourcedProperties;
use yarn_error::Result;
use yarn_model::Parsed;

use super::capacity::{CapacityQueueInfo, CapacityReader};
use super::fair::FairReader;
use super::fifo::FifoReader;
use super::reply::{self, malformed};
use super::scheduler_reader::SchedulerReader;
use crate::{Request, Source};

#[derive(Deserialize)]
struct Reply {
    scheduler: Body,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Body {
    /// Under the Capacity Scheduler this object is the root queue itself.
    scheduler_info: CapacityQueueInfo,
}

pub fn read(source: &dyn Source) -> Result<Parsed<Box<dyn SchedulerReader>>> {
    let Parsed { value, mut skipped } = reply::read::<Reply>(source, Request::Scheduler)?;
    let mut info = value.scheduler.scheduler_info;
    let fair_root = info.root_queue.take().filter(|root| !root.queue_name.is_empty());
    let reader: Box<dyn SchedulerReader> = if let Some(root) = fair_root {
        Box::new(FairReader { root: *root })
    } else if info.min_queue_memory_capacity.is_some() {
        Box::new(FifoReader { minimum_memory: info.min_queue_memory_capacity })
    } else if info.name().is_some() {
        Box::new(CapacityReader { root: info })
    } else {
        return Err(malformed(
            source,
            Request::Scheduler,
            "it describes none of the Capacity, Fair and FIFO schedulers",
        ));
    };
    let missing = reader.parents_without_children().iter().map(|name| format!("the child queues of {name}")).collect();
    skipped.extend(reply::skipped(source, &Request::Scheduler, missing));
    Ok(Parsed { value: reader, skipped })
}

/// Returns a reader that needs no reply, if `/conf` names the FIFO Scheduler. Its `/scheduler` page fails while any
/// node is unhealthy, and shows nothing that `/conf` does not.
pub fn from_conf(site: &SourcedProperties) -> Option<Box<dyn SchedulerReader>> {
    let class = site.properties.get("yarn.resourcemanager.scheduler.class")?;
    if site.is_complete && class.ends_with(".FifoScheduler") {
        return Some(Box::new(FifoReader { minimum_memory: None }));
    }
    None
}
