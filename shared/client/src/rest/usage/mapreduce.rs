//! Reads a MapReduce job's settings, counters and failed attempts from the JobHistory server.

use serde::{Deserialize, Serialize};
use yarn_config::properties::Properties;
use yarn_error::Result;
use yarn_model::{AppId, Order};
use yarn_sizing::Kill;
use yarn_sizing::sources::Settings;
use yarn_sizing::sources::mapreduce::{Counter, Job, Tasks, used_setting};

use super::reply::read;
use crate::Source;
use crate::history::Server;
use crate::rest::history::failed_task_attempts;
use crate::rest::wire::{List, Wrapped, text};
use crate::usage::{MapReduceReply, UsageRequest};

/// For how many tasks of each type the failed attempts are read.
const MAX_RETRIED_TASKS: usize = 20;

#[derive(Deserialize, Serialize)]
pub struct JobReply {
    job: WireJob,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct WireJob {
    /// A bundle has the name and the user in the ResourceManager's reply, where `--anonymize` finds them.
    #[serde(skip_serializing, deserialize_with = "text")]
    name: String,
    #[serde(skip_serializing, deserialize_with = "text")]
    user: String,
    #[serde(deserialize_with = "text")]
    queue: String,
    state: String,
    uberized: bool,
    start_time: i64,
    finish_time: i64,
    maps_total: u64,
    reduces_total: u64,
    avg_map_time: i64,
    avg_shuffle_time: i64,
    avg_merge_time: i64,
    avg_reduce_time: i64,
    failed_map_attempts: u64,
    failed_reduce_attempts: u64,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct CountersReply {
    pub job_counters: WireCounters,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WireCounters {
    #[serde(default)]
    pub counter_group: List<WireGroup>,
}

#[derive(Deserialize, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct WireGroup {
    #[serde(deserialize_with = "text")]
    counter_group_name: String,
    #[serde(default)]
    counter: List<WireCounter>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
struct WireCounter {
    #[serde(deserialize_with = "text")]
    name: String,
    total_counter_value: i64,
    map_counter_value: i64,
    reduce_counter_value: i64,
}

impl WireGroup {
    /// A job's own counters may have the same names as Hadoop's.
    pub fn is_used(&self) -> bool {
        matches!(
            self.counter_group_name.strip_prefix("org.apache.hadoop.mapreduce."),
            Some("JobCounter" | "TaskCounter")
        )
    }
}

#[derive(Deserialize, Serialize)]
pub struct ConfReply {
    pub conf: WireConf,
}

#[derive(Deserialize, Serialize)]
pub struct WireConf {
    pub property: List<WireProperty>,
}

#[derive(Deserialize, Serialize)]
pub struct WireProperty {
    #[serde(deserialize_with = "text")]
    pub name: String,
    #[serde(default, deserialize_with = "text")]
    pub value: String,
}

impl WireConf {
    /// The server shows the values as they were written, with their `${variables}`.
    pub fn used_settings(self) -> Settings {
        let mut all: Properties = self.property.0.into_iter().map(|property| (property.name, property.value)).collect();
        all.expand(|_| None);
        all.iter().filter_map(|(name, value)| used_setting(name, value)).collect()
    }
}

#[derive(Deserialize)]
pub struct TasksReply {
    pub tasks: Wrapped<WireTask>,
}

#[derive(Default, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct WireTask {
    id: String,
    state: String,
    successful_attempt: String,
}

impl WireTask {
    pub fn may_have_failed_attempts(&self) -> bool {
        !self.successful_attempt.ends_with("_0")
    }
}

pub fn mapreduce_job(source: &dyn Source, server: &Server, app: AppId) -> Result<Job> {
    let request = |reply| UsageRequest::MapReduce(server.clone(), app, reply);
    let wire = read::<JobReply>(source, request(MapReduceReply::Job))?.job;
    let conf = read::<ConfReply>(source, request(MapReduceReply::Conf))?.conf;
    let counters = read::<CountersReply>(source, request(MapReduceReply::Counters))?.job_counters;
    let counters = counters.counter_group.0.into_iter().filter(WireGroup::is_used).flat_map(|group| group.counter.0);
    let named = |wire: WireCounter| {
        let counter =
            Counter { total: wire.total_counter_value, map: wire.map_counter_value, reduce: wire.reduce_counter_value };
        (wire.name, counter)
    };

    let mut retried = Vec::new();
    if wire.failed_map_attempts > 0 || wire.failed_reduce_attempts > 0 {
        // Without the list, the failed attempts stay unexplained, and so count as suspected kills.
        retried =
            read::<TasksReply>(source, request(MapReduceReply::Tasks)).map(|reply| reply.tasks.0).unwrap_or_default();
        retried.retain(WireTask::may_have_failed_attempts);
        // When a job fails, its other tasks are killed, and most of those have no failed attempt.
        retried.order_by_key(|task| task.state == "KILLED");
    }
    let tasks = |type_in_id: &str, count, average_ms: f64, failed_attempts| {
        let of_type: Vec<_> = retried.iter().filter(|task| task.id.contains(type_in_id)).collect();
        Tasks { count, average_ms, kills: read_kills(source, server, app, &of_type, failed_attempts) }
    };
    let reduce_ms = wire.avg_shuffle_time as f64 + wire.avg_merge_time as f64 + wire.avg_reduce_time as f64;
    Ok(Job {
        maps: tasks("_m_", wire.maps_total, wire.avg_map_time as f64, wire.failed_map_attempts),
        reduces: tasks("_r_", wire.reduces_total, reduce_ms, wire.failed_reduce_attempts),
        name: wire.name,
        user: wire.user,
        queue: wire.queue,
        started: u64::try_from(wire.start_time).ok(),
        duration_ms: wire.finish_time.saturating_sub(wire.start_time.max(0)).max(0) as f64,
        has_succeeded: wire.state == "SUCCEEDED",
        is_uber: wire.uberized,
        counters: counters.map(named).collect(),
        settings: conf.used_settings(),
    })
}

/// Returns the memory kills among the failed attempts. An attempt that was not read may have been one too.
fn read_kills(
    source: &dyn Source,
    server: &Server,
    app: AppId,
    tasks: &[&WireTask],
    failed_attempts: u64,
) -> Vec<Kill> {
    let mut unread = failed_attempts;
    let mut kills = Vec::new();
    for task in tasks.iter().take(MAX_RETRIED_TASKS) {
        if unread == 0 {
            break;
        }
        for attempt in failed_task_attempts(source, server, app, &task.id).unwrap_or_default().value {
            unread = unread.saturating_sub(1);
            kills.extend(Kill::find(&attempt.diagnostics));
        }
    }
    if unread > 0 {
        kills.push(Kill::Suspected);
    }
    kills
}
