//! The typed requests that a source answers.

use yarn_model::AppId;

use super::daemon::DaemonRequest;
use super::history::HistoryRequest;
use super::log_stream::LogStreamRequest;
use super::progress::ProgressRequest;
use super::route::{Accept, Daemon, Route, percent_encode};
use super::trial::TrialRequest;
use super::usage::UsageRequest;

/// How many of a user's applications are read as evidence. A service account may have thousands.
const MAX_APPS_OF_USER: usize = 200;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Request {
    Info,
    Conf,
    Metrics,
    Scheduler,
    SchedulerOverview,
    Nodes,
    /// Only for a source that [offers XML](crate::Source::offers_xml).
    NodesAsXml,
    Labels,
    UnfinishedApps,
    /// The unfinished applications of one queue. The filter only saves time, so a source may return all queues.
    AppsOfQueue(String),
    /// Some of one user's applications, in any state. A bundle may return those of other users too.
    AppsOfUser(String),
    App(AppId),
    Attempts(AppId),
    /// Makes the scheduler record its activities for an application, and returns those recorded so far.
    AppActivities(AppId),
    /// The same as `AppActivities`, for releases that take the application as a query parameter.
    AppActivitiesByQuery(AppId),
    /// Makes the scheduler record its activities for a node, and returns those recorded so far.
    NodeActivities(String),
    /// The page that lists a daemon's own log files.
    LogIndex(Daemon),
    LogStream(LogStreamRequest),
    Progress(ProgressRequest),
    History(HistoryRequest),
    Daemon(DaemonRequest),
    Usage(UsageRequest),
    Trial(TrialRequest),
}

impl Request {
    pub fn route(&self) -> Route {
        match self {
            Self::Info => Route::cluster("info"),
            Self::Conf => Route::json(Daemon::ResourceManager, "/conf?format=json"),
            Self::Metrics => Route::cluster("metrics"),
            Self::Scheduler => Route::cluster("scheduler"),
            Self::SchedulerOverview => Route::cluster("scheduler-overview"),
            Self::Nodes => Route::cluster("nodes"),
            Self::NodesAsXml => Route { accept: Accept::Xml, ..Route::cluster("nodes") },
            Self::Labels => Route::cluster("get-node-labels"),
            Self::UnfinishedApps => Route::cluster("apps?states=ACCEPTED,RUNNING"),
            Self::AppsOfQueue(path) => {
                Route::cluster(&format!("apps?states=ACCEPTED,RUNNING&queue={}", percent_encode(path)))
            }
            Self::AppsOfUser(user) => {
                let user = percent_encode(user);
                Route::cluster(&format!("apps?user={user}&limit={MAX_APPS_OF_USER}&deSelects=resourceRequests"))
            }
            Self::App(id) => Route::cluster(&format!("apps/{id}")),
            Self::Attempts(id) => Route::cluster(&format!("apps/{id}/appattempts")),
            Self::AppActivities(id) => Route::cluster(&format!("scheduler/app-activities/{id}?maxTime=3")),
            Self::AppActivitiesByQuery(id) => Route::cluster(&format!("scheduler/app-activities?appId={id}&maxTime=3")),
            Self::NodeActivities(node) => {
                Route::cluster(&format!("scheduler/activities?nodeId={}", percent_encode(node)))
            }
            Self::LogIndex(daemon) => Route::text(daemon.clone(), "/logs/"),
            Self::LogStream(request) => request.route(),
            Self::Progress(request) => request.route(),
            Self::History(request) => request.route(),
            Self::Daemon(request) => request.route(),
            Self::Usage(request) => request.route(),
            Self::Trial(request) => request.route(),
        }
    }

    /// Returns the key of the reply in a bundle, or None if a bundle does not store the reply as it is.
    ///
    /// Keys are part of the bundle format, so they stay the same when a route changes.
    pub fn key(&self) -> Option<String> {
        Some(match self {
            Self::Info => "info".into(),
            Self::Conf => "conf".into(),
            Self::Metrics => "metrics".into(),
            Self::Scheduler => "scheduler".into(),
            Self::SchedulerOverview => "scheduler-overview".into(),
            Self::Nodes => "nodes".into(),
            Self::Labels => "labels".into(),
            Self::UnfinishedApps | Self::AppsOfQueue(_) => "unfinished-apps".into(),
            Self::AppsOfUser(_) => "user-apps".into(),
            Self::App(id) => format!("app/{id}"),
            Self::Attempts(id) => format!("attempts/{id}"),
            Self::AppActivities(id) | Self::AppActivitiesByQuery(id) => format!("app-activities/{id}"),
            Self::NodeActivities(node) => format!("node-activities/{node}"),
            Self::NodesAsXml | Self::LogIndex(_) | Self::LogStream(_) | Self::Trial(_) => return None,
            Self::Progress(request) => request.key(),
            Self::History(request) => return request.key(),
            Self::Daemon(request) => return request.key(),
            Self::Usage(request) => return request.key(),
        })
    }
}
