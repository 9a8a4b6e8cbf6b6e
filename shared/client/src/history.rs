//! Requests for the history of applications, and for their container logs.

use yarn_model::{AppId, AttemptId, ContainerId};

use super::route::{Daemon, Keep, Route, percent_encode};

/// The allowance for the header or the HTML that a daemon puts around a log.
const WRAPPER_BYTES: u64 = 16 << 10;
/// A REST route sends the requested size of the local file, and then of each aggregated file of that name.
const MAX_COPIES: u64 = 8;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum HistoryRequest {
    /// Applications in any state. The filters only save time, so a source may return more applications.
    Apps {
        ended_since_ms: Option<u64>,
        user: Option<String>,
    },
    /// An attempt's diagnostics. Hadoop 2.7 does not have this endpoint, and 3.5 fails to write its JSON.
    Attempt(AttemptId),
    /// The attempt's web page, which shows the diagnostics in every release.
    AttemptPage(AttemptId),
    /// The running containers of an attempt.
    Containers(AttemptId),
    TimelineApp(Server, AppId),
    TimelineAttempts(Server, AppId),
    TimelineContainers(Server, AttemptId),
    /// The attempts of a MapReduce task, from the JobHistory server.
    TaskAttempts(Server, AppId, String),
    Log(LogRequest),
}

/// A service of a history server: the daemon, and the path that its endpoints start with.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Server {
    pub daemon: Daemon,
    pub root: String,
}

/// A place from which a container's logs can be read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogLocation {
    /// The NodeManager's REST API, from Hadoop 2.9 on.
    Node(Daemon),
    /// The NodeManager's web page.
    NodePage { node: Daemon, owner: String },
    /// The NodeManager's `/logs/userlogs/` directory, to which the application's ACL does not apply.
    NodeDirectory(Daemon),
    /// A log server's REST API.
    Server(Server),
    /// A log server's web page. Before 3.2.2, the JobHistory server offers aggregated logs only there.
    ServerPage { server: Server, node: String, owner: String },
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogRequest {
    /// The list of a container's log files.
    Files(LogLocation, ContainerId),
    /// The end of the named file, up to this many bytes.
    Tail(LogLocation, ContainerId, String, u64),
    ContainersOnNode(Daemon, AppId),
    ContainersOnServer(Server, AppId),
}

impl Server {
    fn route(&self, path: &str) -> Route {
        Route::json(self.daemon.clone(), format!("{}/{path}", self.root))
    }
}

impl HistoryRequest {
    pub fn route(&self) -> Route {
        let attempt_path = |id: &AttemptId| format!("apps/{}/appattempts/{id}", id.app);
        match self {
            Self::Apps { ended_since_ms, user } => {
                let since = ended_since_ms.map(|since| format!("&finishedTimeBegin={since}")).unwrap_or_default();
                let user = user.as_ref().map(|user| format!("&user={}", percent_encode(user))).unwrap_or_default();
                Route::cluster(&format!("apps?deSelects=resourceRequests{since}{user}"))
            }
            Self::Attempt(id) => Route::cluster(&attempt_path(id)),
            Self::AttemptPage(id) => Route::text(Daemon::ResourceManager, format!("/cluster/appattempt/{id}")),
            Self::Containers(id) => Route::cluster(&format!("{}/containers", attempt_path(id))),
            Self::TimelineApp(server, id) => server.route(&format!("apps/{id}")),
            Self::TimelineAttempts(server, id) => server.route(&format!("apps/{id}/appattempts")),
            Self::TimelineContainers(server, id) => server.route(&format!("{}/containers", attempt_path(id))),
            Self::TaskAttempts(server, app, task) => {
                let job = app.to_string().replace("application", "job");
                server.route(&format!("mapreduce/jobs/{job}/tasks/{}/attempts", percent_encode(task)))
            }
            Self::Log(request) => request.route(),
        }
    }

    /// Returns the key of the reply in a bundle. Container logs have none, because a bundle stores them as files.
    pub fn key(&self) -> Option<String> {
        Some(match self {
            Self::Apps { .. } => "apps".into(),
            Self::Attempt(id) => format!("attempt/{id}"),
            Self::AttemptPage(id) => format!("attempt-page/{id}"),
            Self::Containers(id) => format!("containers/{id}"),
            Self::TimelineApp(_, id) => format!("timeline-app/{id}"),
            Self::TimelineAttempts(_, id) => format!("timeline-attempts/{id}"),
            Self::TimelineContainers(_, id) => format!("timeline-containers/{id}"),
            Self::TaskAttempts(_, _, task) => format!("task-tries/{task}"),
            Self::Log(_) => return None,
        })
    }
}

impl LogRequest {
    fn route(&self) -> Route {
        match self {
            Self::Files(LogLocation::Node(node), id) => {
                Route::json(node.clone(), format!("/ws/v1/node/containers/{id}/logs"))
            }
            Self::Files(LogLocation::Server(server), id) => server.route(&format!("containers/{id}/logs")),
            Self::Files(location, id) => location.directory(*id),
            Self::Tail(location, id, file, size) => {
                // On a web page, one character can become an HTML entity of six bytes.
                let (parameter, max_bytes) = match location {
                    LogLocation::NodePage { .. } | LogLocation::ServerPage { .. } => ("start", size.saturating_mul(6)),
                    _ => ("size", size.saturating_mul(MAX_COPIES)),
                };
                let directory = location.directory(*id);
                let path =
                    format!("{}/{}?{parameter}=-{size}", directory.path.trim_end_matches('/'), percent_encode(file));
                Route { path, keep: Keep::Last(max_bytes.saturating_add(WRAPPER_BYTES)), ..directory }
            }
            Self::ContainersOnNode(node, app) => Route::text(node.clone(), format!("/logs/userlogs/{app}/")),
            Self::ContainersOnServer(server, app) => server.route(&format!("aggregatedlogs?appid={app}")),
        }
    }
}

impl LogLocation {
    /// Returns the route to the directory of a container's log files.
    pub(super) fn directory(&self, id: ContainerId) -> Route {
        let (daemon, path) = match self {
            Self::Node(node) => (node, format!("/ws/v1/node/containerlogs/{id}")),
            Self::NodePage { node, owner } => (node, format!("/node/containerlogs/{id}/{}", percent_encode(owner))),
            Self::NodeDirectory(node) => (node, format!("/logs/userlogs/{}/{id}/", id.attempt.app)),
            Self::Server(server) => (&server.daemon, format!("{}/containerlogs/{id}", server.root)),
            Self::ServerPage { server, node, owner } => {
                let node = percent_encode(node).replace("%3A", ":");
                (&server.daemon, format!("{}/{node}/{id}/{id}/{}", server.root, percent_encode(owner)))
            }
        };
        Route::text(daemon.clone(), path)
    }
}
