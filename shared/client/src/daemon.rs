//! Requests for a daemon's own state, and requests that change it.

use std::fmt;

use yarn_model::{AppId, ContainerId};

use super::route::{Body, Daemon, Route};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum DaemonRequest {
    /// A thread dump from the daemon's `/stacks` page.
    Stacks(Daemon),
    /// The JVM's system properties, which include its time zone. A bundle returns only the name of the zone.
    TimeZone(Daemon),
    /// A NodeManager's thread dump from jstack. Only some builds of Hadoop have this endpoint.
    Jstack(Daemon),
    /// This many thread dumps of each JVM that an application runs on a node. Only some builds have this endpoint.
    AppJstack(Daemon, AppId, usize),
    /// The user whom the ResourceManager authenticated.
    Identity,
    /// The scheduler's configuration, when it is kept in a store and not in a file.
    SchedulerConf,
    BulkActivities,
    /// Writes the scheduler's DEBUG log to a file of its own for this many seconds.
    DumpSchedulerLog(u64),
    /// Reads a logger's level, or sets it.
    LogLevel {
        daemon: Daemon,
        logger: &'static str,
        set: Option<LogLevel>,
    },
    /// Sends SIGQUIT to the container's processes.
    SignalThreadDump(ContainerId),
}

/// A log4j level. The most verbose level comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum LogLevel {
    All,
    Trace,
    Debug,
    Info,
    Warn,
    Error,
    Fatal,
    Off,
}

impl LogLevel {
    pub const LEVELS: [Self; 8] =
        [Self::All, Self::Trace, Self::Debug, Self::Info, Self::Warn, Self::Error, Self::Fatal, Self::Off];
}

impl fmt::Display for LogLevel {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::All => "ALL",
            Self::Trace => "TRACE",
            Self::Debug => "DEBUG",
            Self::Info => "INFO",
            Self::Warn => "WARN",
            Self::Error => "ERROR",
            Self::Fatal => "FATAL",
            Self::Off => "OFF",
        })
    }
}

impl DaemonRequest {
    pub fn route(&self) -> Route {
        let post = |path: &str, body| Route { body: Some(body), mutates: true, ..Route::cluster(path) };
        match self {
            Self::Stacks(daemon) => Route::text(daemon.clone(), "/stacks"),
            Self::TimeZone(daemon) => Route::json(daemon.clone(), "/jmx?get=java.lang:type=Runtime::SystemProperties"),
            Self::Jstack(node) => Route::text(node.clone(), "/ws/v1/node/jstack/1"),
            Self::AppJstack(node, app, count) => {
                Route::text(node.clone(), format!("/ws/v1/node/apps/{app}/jstack/{count}"))
            }
            Self::Identity => Route::cluster("userinfo"),
            Self::SchedulerConf => Route::cluster("scheduler-conf"),
            Self::BulkActivities => Route::cluster("scheduler/bulk-activities"),
            Self::DumpSchedulerLog(seconds) => post("scheduler/logs", Body::PostForm(format!("time={seconds}"))),
            Self::LogLevel { daemon, logger, set } => {
                let level = set.map(|level| format!("&level={level}")).unwrap_or_default();
                Route {
                    mutates: set.is_some(),
                    ..Route::text(daemon.clone(), format!("/logLevel?log={logger}{level}"))
                }
            }
            // Hadoop 3.5 accepts a POST without a form only as JSON.
            Self::SignalThreadDump(id) => {
                post(&format!("containers/{id}/signal/OUTPUT_THREAD_DUMP"), Body::PostJson(String::new()))
            }
        }
    }

    /// Returns the key of the reply in a bundle, or None if a bundle does not store the reply as it is.
    pub fn key(&self) -> Option<String> {
        match self {
            Self::SchedulerConf => Some("scheduler-conf".into()),
            Self::BulkActivities => Some("bulk-activities".into()),
            _ => None,
        }
    }
}
