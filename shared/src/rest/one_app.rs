//! Requests about single applications.

use serde::Deserialize;

use super::apps::WireApp;
use super::wire::List;
use super::{in_parallel, read};
use crate::error::{Error, Result};
use crate::model::{AppId, Cluster, Outcome, Snapshot};
use crate::source::{Request, Source};

/// What became of an application that the scheduler does not hold, or why it is unknown.
pub fn absent_app(source: &dyn Source, snapshot: &Snapshot, ids: &[AppId]) -> Vec<Result<Outcome>> {
    #[derive(Deserialize)]
    struct Reply {
        app: WireApp,
    }
    in_parallel(ids, |&id| match read::<Reply>(source, Request::App(id)) {
        Ok(reply) => unless_unlisted(reply.app.into_outcome()),
        Err(error) if error.is_absent => Err(unknown(snapshot, id)),
        Err(error) => Err(error),
    })
}

fn unless_unlisted(outcome: Outcome) -> Result<Outcome> {
    if outcome.state != "ACCEPTED" && outcome.state != "RUNNING" {
        return Ok(outcome);
    }
    let message = format!(
        "{} is {} but was not in the list: it is hidden from this user, or began a moment ago",
        outcome.id, outcome.state
    );
    Err(Error::new(message).help(format!("ask again, or as its owner with --user {}", outcome.user)))
}

fn unknown(snapshot: &Snapshot, id: AppId) -> Error {
    let (origin, own) = (&snapshot.origin, snapshot.cluster_id);
    let error = |reason: String| Error::new(format!("{id} is unknown to {origin}: {reason}"));
    let history = "look for it on the history or timeline server";
    if id.cluster != own {
        let reason = format!(
            "its timestamp is not this ResourceManager's ({own}), so it is from another cluster or from before a restart"
        );
        error(reason).help(format!("pass the other cluster with --rm, or {history}"))
    } else if snapshot.cluster.apps.iter().any(|app| app.id > id) {
        error(
            "it has most likely ended and been dropped from memory (yarn.resourcemanager.max-completed-applications)"
                .into(),
        )
        .help(history)
    } else {
        error("it has not been submitted, or has ended and been dropped from memory".into())
            .help(format!("check the number, or {history}"))
    }
}

/// Fills in the blacklists of the applications at these positions. One that cannot be read stays empty.
pub fn read_blacklists(source: &dyn Source, cluster: &mut Cluster, positions: &[usize]) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Reply {
        app_attempts: Attempts,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Attempts {
        app_attempt: List<Attempt>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Attempt {
        id: u64,
        #[serde(default)]
        blacklisted_nodes: String,
    }

    let lists = in_parallel(positions, |&position| {
        let attempts =
            read::<Reply>(source, Request::Attempts(cluster.apps[position].id)).ok()?.app_attempts.app_attempt;
        attempts.0.into_iter().max_by_key(|attempt| attempt.id).map(|latest| latest.blacklisted_nodes)
    });
    for (&position, list) in positions.iter().zip(lists) {
        let places = list.iter().flat_map(|list| list.split(',')).map(str::trim).filter(|place| !place.is_empty());
        cluster.apps[position].blacklist = places.map(str::to_owned).collect();
    }
}
