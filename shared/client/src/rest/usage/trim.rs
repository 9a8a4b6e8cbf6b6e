//! Cuts a reply down to what is read from it, before it goes into a bundle.
//!
//! The whole replies have a job's settings, queries, paths and errors, in which secrets and names are hard to find.

use serde_json::{Value, json};
use yarn_error::Result;
use yarn_sizing::Kill;
use yarn_sizing::sources::spark;

use super::container_metrics::BeansReply;
use super::mapreduce::{
    ConfReply, CountersReply, JobReply, TasksReply, WireGroup, WireProperty, WireTask as MapReduceTask,
};
use super::reply::parse;
use super::spark_replies::{WireApplication, WireEnvironment, WireExecutor, WireStage, WireTask};
use crate::usage::{MapReduceReply, SparkReply, UsageRequest};
use crate::{Request, Source};

/// Returns a reply of the same shape, with fewer fields and elements.
pub fn without_unused_parts(source: &dyn Source, usage_request: &UsageRequest, body: &[u8]) -> Result<Vec<u8>> {
    let request = Request::Usage(usage_request.clone());
    let trimmed = match usage_request {
        UsageRequest::TrackingUrl(..) => Value::Null,
        UsageRequest::SparkApplication(..) => json!(parse::<WireApplication>(source, &request, body)?),
        UsageRequest::Spark(_, reply) => trim_spark(source, &request, *reply, body)?,
        UsageRequest::MapReduce(_, _, reply) => trim_mapreduce(source, &request, *reply, body)?,
        UsageRequest::ContainerMetrics(_) => json!(parse::<BeansReply>(source, &request, body)?),
    };
    Ok(trimmed.to_string().into_bytes())
}

fn trim_spark(source: &dyn Source, request: &Request, reply: SparkReply, body: &[u8]) -> Result<Value> {
    Ok(match reply {
        SparkReply::Environment => {
            let mut environment: WireEnvironment = parse(source, request, body)?;
            for settings in [&mut environment.spark_properties, &mut environment.hadoop_properties] {
                *settings = settings.iter().filter_map(|(name, value)| spark::used_setting(name, value)).collect();
            }
            json!(environment)
        }
        SparkReply::Executors => {
            let mut executors: Vec<WireExecutor> = parse(source, request, body)?;
            for executor in &mut executors {
                clear_unless_kill(&mut executor.remove_reason);
            }
            json!(executors)
        }
        SparkReply::Stages => json!(parse::<Vec<WireStage>>(source, request, body)?),
        SparkReply::FailedTasks { .. } => {
            let mut tasks: Vec<WireTask> = parse(source, request, body)?;
            tasks.retain(WireTask::counts_as_failed);
            for task in &mut tasks {
                clear_unless_kill(&mut task.error_message);
            }
            json!(tasks)
        }
    })
}

fn clear_unless_kill(message: &mut Option<String>) {
    if let Some(message) = message
        && Kill::find(message).is_none()
    {
        message.clear();
    }
}

fn trim_mapreduce(source: &dyn Source, request: &Request, reply: MapReduceReply, body: &[u8]) -> Result<Value> {
    Ok(match reply {
        MapReduceReply::Job => json!(parse::<JobReply>(source, request, body)?),
        MapReduceReply::Counters => {
            let mut counters: CountersReply = parse(source, request, body)?;
            counters.job_counters.counter_group.0.retain(WireGroup::is_used);
            json!(counters)
        }
        MapReduceReply::Conf => {
            let used = parse::<ConfReply>(source, request, body)?.conf.used_settings();
            let properties: Vec<_> = used.into_iter().map(|(name, value)| WireProperty { name, value }).collect();
            json!({"conf": {"property": properties}})
        }
        MapReduceReply::Tasks => {
            let mut tasks = parse::<TasksReply>(source, request, body)?.tasks.0;
            tasks.retain(MapReduceTask::may_have_failed_attempts);
            json!({"tasks": {"task": tasks}})
        }
    })
}
