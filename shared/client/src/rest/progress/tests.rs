//! Replies that Spark's and Hadoop's sources allow, and that the recorded jobs do not reach.

use std::time::{Duration, SystemTime};

use serde_json::{Value, json};
use yarn_config::properties::Properties;
use yarn_error::{Error, Result};
use yarn_model::progress::{TaskGroup, Work};
use yarn_model::{AppId, Caller};

use super::{Proxied, mapreduce_work, spark_work};
use crate::progress::{ProgressRequest, ProxiedReply};
use crate::{ByteRange, Daemon, FilePart, LocalFile, Request, Source};

/// It answers 404 where its function returns None.
struct Application<F>(F);

impl<F: Fn(&ProxiedReply) -> Option<Value> + Sync> Source for Application<F> {
    fn origin(&self) -> String {
        String::new()
    }

    fn describe(&self, request: &Request) -> String {
        request.route().path
    }

    fn fetch(&self, request: &Request) -> Result<Vec<u8>> {
        let Request::Progress(ProgressRequest::Proxied(_, _, reply)) = request else { unreachable!() };
        self.0(reply).map(|reply| reply.to_string().into_bytes()).ok_or_else(|| Error::absent("404"))
    }

    fn read_log(&self, _: &Daemon, _: &str, _: ByteRange) -> Result<FilePart> {
        unreachable!()
    }

    fn caller(&self) -> Caller {
        Caller::default()
    }

    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(600)
    }

    fn pause(&self, _: Duration) {}

    fn site(&self) -> Properties {
        Properties::default()
    }

    fn local_file(&self, _: &str) -> Result<LocalFile> {
        unreachable!()
    }
}

fn group(read: fn(&Proxied) -> Result<Work>, replies: impl Fn(&ProxiedReply) -> Option<Value> + Sync) -> TaskGroup {
    let app = Proxied { source: &Application(replies), proxy: Daemon::ResourceManager, app: AppId::default() };
    read(&app).unwrap().groups.remove(0)
}

/// A stage that counts 40 running tasks, and has no summary. Its page lists this many tasks of each status.
fn stage(page: [(&str, usize); 2]) -> TaskGroup {
    let task = |status| {
        let launched = "1970-01-01T00:00:00.000GMT";
        json!({"index": 0, "attempt": 0, "launchTime": launched, "executorId": "1", "host": "a", "status": status})
    };
    group(spark_work, |reply| match reply {
        ProxiedReply::SparkActiveStages => {
            Some(json!([{"stageId": 0, "attemptId": 0, "numActiveTasks": 40, "numCompleteTasks": 500}]))
        }
        ProxiedReply::SparkRunningTasks { .. } => {
            Some(page.iter().flat_map(|&(status, count)| vec![task(status); count]).collect())
        }
        ProxiedReply::SparkTaskDurations { .. } => None,
        _ => Some(json!([])),
    })
}

#[test]
fn a_page_that_may_have_cut_off_running_tasks_does_not_give_their_number() {
    assert_eq!(stage([("FAILED", 99), ("RUNNING", 1)]).running_count, 40);
    assert_eq!(stage([("RUNNING", 1), ("SUCCESS", 99)]).running_count, 1);
    assert_eq!(stage([("RUNNING", 1), ("SUCCESS", 0)]).running_count, 1);
}

#[test]
fn a_stage_without_a_summary_keeps_its_tasks() {
    let stage = stage([("RUNNING", 40), ("SUCCESS", 0)]);
    assert_eq!((stage.running.len(), stage.durations), (40, None));
}

#[test]
fn a_map_that_was_allowed_to_fail_does_not_hold_up_the_reduce_phase() {
    let task =
        |kind, state| json!({"id": "t", "type": kind, "state": state, "progress": 0, "startTime": 1, "finishTime": 2});
    let tasks =
        json!({"tasks": {"task": [task("MAP", "SUCCEEDED"), task("MAP", "FAILED"), task("REDUCE", "RUNNING")]}});
    let phase = group(mapreduce_work, |reply| {
        Some(if *reply == ProxiedReply::MapReduceTasks { tasks.clone() } else { json!({"taskAttempts": null}) })
    });
    assert_eq!((phase.name.as_str(), phase.running_count), ("the reduce phase", 1));
}
