//! The values that a cluster offers for completion.

use serde::{Deserialize, Serialize};
use yarn_client::{Source, rest};
use yarn_error::Result;
use yarn_model::Cluster;

use crate::definition::Completion;

const MAX_APPS: usize = 40;

#[derive(Clone, Debug, Deserialize, Serialize)]
pub struct Candidate {
    pub value: String,
    pub description: String,
}

impl Candidate {
    /// A value goes onto the command line as it is, so it must need no quoting in any shell.
    pub fn needs_no_quotes(&self) -> bool {
        !self.value.starts_with('-')
            && self.value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-".contains(&byte))
    }
}

pub fn from_cluster(source: &dyn Source, wanted: Completion) -> Result<Vec<Candidate>> {
    let cluster = || rest::fetch_queues(source).map(|snapshot| snapshot.cluster);
    let user = source.caller().user;
    let app = |id: String, name: &str, state: &str, owner: &str| {
        (owner == user, Candidate { value: id, description: format!("{name}, {state}, {owner}") })
    };
    Ok(match wanted {
        Completion::Queues | Completion::LeafQueues => queues(&cluster()?, wanted == Completion::LeafQueues),
        Completion::Labels => cluster()?
            .labels
            .into_iter()
            .map(|label| Candidate { value: label.name, description: String::new() })
            .collect(),
        Completion::WaitingApps => {
            let waiting =
                rest::fetch_snapshot(source, &[])?.cluster.apps.into_iter().filter(|app| app.needs_containers());
            latest(waiting.map(|one| {
                app(one.id.to_string(), &one.name, if one.registered { "RUNNING" } else { "ACCEPTED" }, &one.user)
            }))
        }
        Completion::FailedApps | Completion::RecentApps => {
            let apps_of = |user| -> Result<_> {
                let reports = rest::history::app_reports(source, None, user)?.value.into_iter();
                let reports = reports.filter(|report| wanted == Completion::RecentApps || report.has_failed());
                Ok(latest(
                    reports.map(|report| app(report.id.to_string(), &report.name, report.outcome(), &report.user)),
                ))
            };
            // The list for all users can be many megabytes, so it is requested only if the caller has none.
            let own = apps_of(Some(&user))?;
            if own.is_empty() { apps_of(None)? } else { own }
        }
        Completion::CatalogueIds => Vec::new(),
    })
}

/// Returns the caller's latest applications, or everyone's if the caller has none.
fn latest(apps: impl Iterator<Item = (bool, Candidate)>) -> Vec<Candidate> {
    let mut apps: Vec<_> = apps.collect();
    let has_own = apps.iter().any(|(is_own, _)| *is_own);
    apps.retain(|(is_own, _)| *is_own || !has_own);
    apps.into_iter().rev().take(MAX_APPS).map(|(_, candidate)| candidate).collect()
}

/// Returns each queue by its path, and also by its name where that is unique.
fn queues(cluster: &Cluster, leaves_only: bool) -> Vec<Candidate> {
    let mut candidates = Vec::new();
    for queue in cluster.queues.iter().filter(|queue| queue.is_leaf || !leaves_only) {
        let is_unique = queue.name() != queue.path
            && cluster.queues.iter().filter(|other| other.name() == queue.name()).count() == 1;
        if is_unique {
            candidates.push(Candidate { value: queue.name().to_owned(), description: queue.path.clone() });
        }
        candidates.push(Candidate { value: queue.path.clone(), description: String::new() });
    }
    candidates
}
