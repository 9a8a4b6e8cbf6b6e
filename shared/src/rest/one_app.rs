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
        Err(error) if error.is_absent => Err(unknown(source, snapshot.cluster_id, id)),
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

/// `own` is the ResourceManager's timestamp.
pub fn unknown(source: &dyn Source, own: u64, id: AppId) -> Error {
    let reason = if id.cluster == own {
        "it was never submitted, or has been dropped from memory (yarn.resourcemanager.max-completed-applications)"
            .to_owned()
    } else {
        format!(
            "its timestamp is not this ResourceManager's ({own}), so it is from another cluster or from before a restart"
        )
    };
    Error::absent(format!("{id} is unknown to {}: {reason}", source.origin())).help(format!(
        "check the ID and --rm; if its logs were aggregated, try: yarn logs -applicationId {id} | yarn-exit -"
    ))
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
