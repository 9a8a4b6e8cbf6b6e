//! Requests about what became of applications, and for their containers' logs.

use super::route::{Accept, Daemon, Keep, Route, encoded};
use crate::model::{AppId, AttemptId, ContainerId};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum History {
    /// The filters only save time: any longer list of applications answers too.
    Apps {
        started_or_ended_since_ms: Option<u64>,
        user: Option<String>,
    },
    Attempt(AttemptId, Form),
    Containers(AttemptId),
    Log(LogRequest),
}

/// No one form of an attempt's details works on every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Form {
    Json,
    Xml,
    Page,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum LogRequest {
    Files(Daemon, ContainerId),
    Tail(Daemon, ContainerId, String, u64),
    Containers(Daemon, AppId),
}

impl History {
    pub fn route(&self) -> Route {
        let attempt = |id: &AttemptId| format!("/ws/v1/cluster/apps/{}/appattempts/{id}", id.app);
        let json = |path| Route::json(Daemon::ResourceManager, path);
        match self {
            Self::Apps { .. } => json("/ws/v1/cluster/apps".to_owned()),
            Self::Attempt(id, Form::Json) => json(attempt(id)),
            Self::Attempt(id, Form::Xml) => Route { accept: Accept::Xml, ..json(attempt(id)) },
            Self::Attempt(id, Form::Page) => Route::text(Daemon::ResourceManager, format!("/cluster/appattempt/{id}")),
            Self::Containers(id) => json(attempt(id) + "/containers"),
            Self::Log(LogRequest::Files(node, id)) => {
                Route::json(node.clone(), format!("/ws/v1/node/containers/{id}/logs"))
            }
            Self::Log(LogRequest::Tail(node, id, file, size)) => Route {
                keep: Keep::Last(*size),
                ..Route::text(node.clone(), format!("/ws/v1/node/containerlogs/{id}/{}?size=-{size}", encoded(file)))
            },
            Self::Log(LogRequest::Containers(node, id)) => Route::text(node.clone(), format!("/logs/userlogs/{id}/")),
        }
    }

    /// Container logs have no key: a bundle holds them as files.
    pub fn key(&self) -> Option<String> {
        match self {
            Self::Apps { .. } => Some("apps".into()),
            Self::Attempt(id, Form::Json) => Some(format!("attempt/{id}")),
            Self::Attempt(id, Form::Xml) => Some(format!("attempt-xml/{id}")),
            Self::Attempt(id, Form::Page) => Some(format!("attempt-page/{id}")),
            Self::Containers(id) => Some(format!("containers/{id}")),
            Self::Log(_) => None,
        }
    }
}
