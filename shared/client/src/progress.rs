//! Requests that show whether a running application is making progress.

use yarn_model::{AppId, ContainerId};

use super::route::{Daemon, Route, percent_encode};

/// How many running tasks of one stage are listed.
pub const MAX_RUNNING_TASKS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProgressRequest {
    /// A reply of the ApplicationMaster or the driver, through this web proxy.
    Proxied(Daemon, AppId, ProxiedReply),
    /// A NodeManager's list of a container's log files, which says when each was last written.
    LogTimes(Daemon, ContainerId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProxiedReply {
    SparkJobs,
    SparkActiveStages,
    SparkExecutors,
    SparkRunningTasks {
        stage: u64,
        attempt: u64,
    },
    SparkTaskDurations {
        stage: u64,
        attempt: u64,
    },
    /// Structured Streaming has a web page from Spark 3.0 on, and no REST route.
    SparkStreamingPage,
    MapReduceTasks,
    MapReduceTaskAttempts(String),
}

impl ProgressRequest {
    pub fn route(&self) -> Route {
        match self {
            Self::Proxied(proxy, app, reply) => {
                let path = reply.path(*app);
                let separator = if path.contains('?') { '&' } else { '?' };
                let path = format!("/proxy/{app}/{path}{separator}proxyapproved=true");
                let is_page = *reply == ProxiedReply::SparkStreamingPage;
                if is_page { Route::text(proxy.clone(), path) } else { Route::json(proxy.clone(), path) }
            }
            Self::LogTimes(node, id) => Route::json(node.clone(), format!("/ws/v1/node/containers/{id}/logs")),
        }
    }

    /// Returns the key of the reply in a bundle.
    pub fn key(&self) -> String {
        match self {
            Self::Proxied(_, app, reply) => format!("progress/{app}/{}", reply.name()),
            Self::LogTimes(_, id) => format!("progress/{id}/log-times"),
        }
    }
}

impl ProxiedReply {
    fn path(&self, app: AppId) -> String {
        let spark = format!("api/v1/applications/{app}");
        let job = format!("ws/v1/mapreduce/jobs/{}", app.to_string().replace("application", "job"));
        match self {
            Self::SparkJobs => format!("{spark}/jobs"),
            Self::SparkActiveStages => format!("{spark}/stages?status=active"),
            Self::SparkExecutors => format!("{spark}/executors"),
            // Older releases of Spark ignore the status. A running task has no run time yet, so it is sorted first.
            Self::SparkRunningTasks { stage, attempt } => {
                format!(
                    "{spark}/stages/{stage}/{attempt}/taskList?status=running&sortBy=runtime&length={MAX_RUNNING_TASKS}"
                )
            }
            Self::SparkTaskDurations { stage, attempt } => {
                format!("{spark}/stages/{stage}/{attempt}/taskSummary?quantiles=0.5,1.0")
            }
            Self::SparkStreamingPage => "StreamingQuery/".to_owned(),
            Self::MapReduceTasks => format!("{job}/tasks"),
            Self::MapReduceTaskAttempts(task) => format!("{job}/tasks/{}/attempts", percent_encode(task)),
        }
    }

    fn name(&self) -> String {
        match self {
            Self::SparkJobs => "jobs".into(),
            Self::SparkActiveStages => "active-stages".into(),
            Self::SparkExecutors => "executors".into(),
            Self::SparkRunningTasks { stage, attempt } => format!("running-tasks/{stage}/{attempt}"),
            Self::SparkTaskDurations { stage, attempt } => format!("task-durations/{stage}/{attempt}"),
            Self::SparkStreamingPage => "streaming-queries".into(),
            Self::MapReduceTasks => "tasks".into(),
            Self::MapReduceTaskAttempts(task) => format!("task-attempts/{task}"),
        }
    }
}
