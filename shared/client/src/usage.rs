//! Requests for what applications used: to Spark, to the JobHistory server and to the NodeManagers.

use yarn_model::AppId;

use super::bundle::key::daemon_name;
use super::history::Server;
use super::route::{Daemon, Route, percent_encode};

/// How many failed tasks of one stage are listed.
const MAX_FAILED_TASKS: usize = 50;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum UsageRequest {
    /// The application's page on the web proxy. Once the application has ended, it redirects to its tracking URL.
    TrackingUrl(Daemon, AppId),
    /// The list of an application's attempts. The server is the History Server, or the driver behind the web proxy.
    SparkApplication(Server, AppId),
    Spark(SparkAttempt, SparkReply),
    MapReduce(Server, AppId, MapReduceReply),
    /// The metrics of all containers that a NodeManager still has.
    ContainerMetrics(Daemon),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SparkAttempt {
    pub server: Server,
    pub app: AppId,
    /// An application in client mode has no attempt ID.
    pub id: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SparkReply {
    Environment,
    Executors,
    Stages,
    FailedTasks { stage: u64, attempt: u64 },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MapReduceReply {
    Job,
    Counters,
    Conf,
    Tasks,
}

impl UsageRequest {
    pub fn route(&self) -> Route {
        match self {
            Self::TrackingUrl(proxy, app) => Route::text(proxy.clone(), format!("/proxy/{app}/?proxyapproved=true")),
            Self::SparkApplication(server, app) => spark_route(server, app.to_string()),
            Self::Spark(SparkAttempt { server, app, id }, reply) => {
                let attempt = id.as_ref().map(|id| format!("/{}", percent_encode(id))).unwrap_or_default();
                let path = match reply {
                    SparkReply::Environment => "environment".to_owned(),
                    SparkReply::Executors => "allexecutors".to_owned(),
                    SparkReply::Stages => "stages".to_owned(),
                    SparkReply::FailedTasks { stage, attempt } => {
                        format!("stages/{stage}/{attempt}/taskList?status=failed&length={MAX_FAILED_TASKS}")
                    }
                };
                spark_route(server, format!("{app}{attempt}/{path}"))
            }
            Self::MapReduce(server, app, reply) => {
                let job = app.to_string().replace("application", "job");
                let path = if *reply == MapReduceReply::Job { String::new() } else { format!("/{}", reply.name()) };
                Route::json(server.daemon.clone(), format!("{}/mapreduce/jobs/{job}{path}", server.root))
            }
            Self::ContainerMetrics(node) => {
                Route::json(node.clone(), "/jmx?qry=Hadoop:service=NodeManager,name=ContainerResource_*")
            }
        }
    }

    /// Returns the key of the reply in a bundle. A bundle needs no tracking URL, because its keys name no server.
    pub fn key(&self) -> Option<String> {
        Some(match self {
            Self::TrackingUrl(..) => return None,
            Self::SparkApplication(_, app) => format!("spark-application/{app}"),
            Self::Spark(SparkAttempt { app, id, .. }, reply) => {
                let attempt = format!("{app}/{}", id.as_deref().unwrap_or("0"));
                match reply {
                    SparkReply::Environment => format!("spark-environment/{attempt}"),
                    SparkReply::Executors => format!("spark-executors/{attempt}"),
                    SparkReply::Stages => format!("spark-stages/{attempt}"),
                    SparkReply::FailedTasks { stage, attempt: stage_attempt } => {
                        format!("spark-failed-tasks/{attempt}/{stage}/{stage_attempt}")
                    }
                }
            }
            Self::MapReduce(_, app, reply) => format!("mapreduce-{}/{app}", reply.name()),
            Self::ContainerMetrics(node) => format!("container-metrics/{}", daemon_name(node)),
        })
    }
}

impl MapReduceReply {
    fn name(self) -> &'static str {
        match self {
            Self::Job => "job",
            Self::Counters => "counters",
            Self::Conf => "conf",
            Self::Tasks => "tasks",
        }
    }
}

fn spark_route(server: &Server, path: String) -> Route {
    // With Kerberos, the web proxy shows a warning page before it forwards to another user's application.
    let approval = match (server.root.starts_with("/proxy/"), path.contains('?')) {
        (false, _) => "",
        (true, false) => "?proxyapproved=true",
        (true, true) => "&proxyapproved=true",
    };
    Route::json(server.daemon.clone(), format!("{}/api/v1/applications/{path}{approval}", server.root))
}
