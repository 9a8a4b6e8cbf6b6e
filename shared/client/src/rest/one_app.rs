//! Requests about single applications.

use serde::Deserialize;
use yarn_error::{Error, Result};
use yarn_model::{AppId, AppState, Gap, Outcome, Snapshot};

use super::app_info::AppInfo;
use super::parallel::in_parallel;
use super::reply::read;
use super::wire::Wrapped;
use crate::{Request, Source};

/// Returns the state of each application that is not in the scheduler, or an error that says why it is unknown.
pub fn absent_app(source: &dyn Source, snapshot: &Snapshot, ids: &[AppId]) -> Vec<Result<Outcome>> {
    #[derive(Deserialize)]
    struct Reply {
        app: AppInfo,
    }
    in_parallel(ids, |&id| match read::<Reply>(source, Request::App(id)) {
        Ok(reply) => {
            let outcome = reply.value.app.into_outcome();
            if outcome.state == AppState::Unknown {
                let message = format!("the state of {id} cannot be read in {}", source.describe(&Request::App(id)));
                return Err(Error::new(message).help(format!("try: yarn application -status {id}")));
            }
            reject_if_active(Outcome { id, skipped: reply.skipped, ..outcome })
        }
        Err(error) if error.is_absent => Err(unknown(source, snapshot.cluster_id, id)),
        Err(error) => Err(error),
    })
}

/// An application that is ACCEPTED or RUNNING should have been in the list of applications.
fn reject_if_active(outcome: Outcome) -> Result<Outcome> {
    if !matches!(outcome.state, AppState::Accepted | AppState::Running) {
        return Ok(outcome);
    }
    let message = format!(
        "{} is {} but was not in the list: it is hidden from this user, was submitted a moment ago, or its entry could not be read",
        outcome.id, outcome.state
    );
    Err(Error::new(message).help(format!("try again, or run the command as its owner with --user {}", outcome.user)))
}

/// Returns the error for an ID that the ResourceManager does not know. `cluster_id` is its start time.
pub fn unknown(source: &dyn Source, cluster_id: u64, id: AppId) -> Error {
    let reason = if id.cluster == cluster_id {
        "it was never submitted, or has been dropped from memory (yarn.resourcemanager.max-completed-applications)"
            .to_owned()
    } else {
        format!(
            "its timestamp is not this ResourceManager's ({cluster_id}), so it is from another cluster or from before a restart"
        )
    };
    Error::absent(format!("{id} is unknown to {}: {reason}", source.origin())).help(format!(
        "check the ID and --rm; if its logs were aggregated, try: yarn logs -applicationId {id} | yarn-exit -"
    ))
}

/// Fills in the blacklists of the applications at these positions. A failure becomes a gap in the snapshot.
pub fn read_blacklists(source: &dyn Source, snapshot: &mut Snapshot, positions: &[usize]) {
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Reply {
        app_attempts: Wrapped<Attempt>,
    }
    #[derive(Deserialize)]
    #[serde(rename_all = "camelCase")]
    struct Attempt {
        id: u64,
        #[serde(default)]
        blacklisted_nodes: String,
    }

    let apps = &mut snapshot.cluster.apps;
    let replies = in_parallel(positions, |&position| read::<Reply>(source, Request::Attempts(apps[position].id)));
    let mut reasons = Vec::new();
    for (&position, reply) in positions.iter().zip(replies) {
        let reply = match reply {
            Ok(reply) => reply,
            Err(error) => {
                reasons.push(error.message);
                continue;
            }
        };
        if let Some(skipped) = reply.skipped.first() {
            reasons.push(format!("{skipped} could not be read"));
        }
        if let Some(latest) = reply.value.app_attempts.0.into_iter().max_by_key(|attempt| attempt.id) {
            let places = latest.blacklisted_nodes.split(',').map(str::trim).filter(|place| !place.is_empty());
            apps[position].blacklist = places.map(str::to_owned).collect();
        }
    }
    if let Some(reason) = reasons.first() {
        snapshot.gaps.push(Gap::Blacklists { apps: reasons.len(), reason: reason.clone() });
    }
}
