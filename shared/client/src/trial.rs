//! The requests with which `yarn-fit --trial` submits an application and kills it.

use serde_json::json;
use yarn_model::{AppId, TRIAL_TYPE};

use super::route::{Body, Daemon, Route};

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum TrialRequest {
    NewId,
    /// Submits an application with an unmanaged AM, which takes no container.
    Submit {
        id: AppId,
        name: String,
        queue: String,
    },
    Kill(AppId),
    /// The Fair Scheduler's web page, with the accepted applications and their fair shares.
    FairSchedulerPage,
}

impl TrialRequest {
    pub fn route(&self) -> Route {
        let with_body = |path: &str, body| Route { body: Some(body), mutates: true, ..Route::cluster(path) };
        match self {
            Self::NewId => with_body("apps/new-application", Body::PostJson(String::new())),
            Self::Submit { id, name, queue } => {
                let context = json!({
                    "application-id": id.to_string(),
                    "application-name": name,
                    "application-type": TRIAL_TYPE,
                    "application-tags": {"tag": [TRIAL_TYPE]},
                    "queue": queue,
                    "unmanaged-AM": true,
                    "max-app-attempts": 1,
                    "resource": {"memory": 0, "vCores": 0},
                    "am-container-spec": {},
                });
                with_body("apps", Body::PostJson(context.to_string()))
            }
            Self::Kill(id) => {
                with_body(&format!("apps/{id}/state"), Body::PutJson(json!({"state": "KILLED"}).to_string()))
            }
            Self::FairSchedulerPage => Route::text(Daemon::ResourceManager, "/cluster/scheduler?app.state=ACCEPTED"),
        }
    }
}
