//! Searches for the fewest and smallest changes to the configuration that help a job.

use yarn_model::{App, Cluster, Configuration};

use super::fix::Fix;
use super::values;
use crate::changes;
use crate::config_change::{ConfigChange, Subject};
use crate::limit::{Limit, LimitId};
use crate::predict::Range;
use crate::registry::rules_of;
use crate::search::first_true;

const MAX_CHANGES: usize = 8;

/// The model's answer on a cluster.
pub struct Evaluation {
    /// Higher is better.
    pub score: u64,
    pub containers: Range,
    pub unconfirmed: Vec<LimitId>,
    /// The limits that prevent a higher score.
    pub blocking_limits: Vec<Limit>,
}

#[derive(Clone)]
struct Edit {
    change: ConfigChange,
    value: u64,
}

/// Raises one blocking limit after another as far as possible, until the score reaches `goal` or no setting is left.
/// Then lowers each setting again as far as the score allows.
pub fn fix(cluster: &Cluster, subject: &Subject, goal: u64, evaluate: impl Fn(&Cluster) -> Evaluation) -> Option<Fix> {
    let evaluate_with = |edits: &[Edit]| evaluate(&reconfigured(cluster, subject, edits));
    let mut edits: Vec<Edit> = Vec::new();
    let mut best = evaluate(cluster);
    let original_score = best.score;
    while best.score < goal && edits.len() < MAX_CHANGES {
        let Some(edit) = next_edit(cluster, subject, &best.blocking_limits, &edits) else { break };
        edits.push(edit);
        best = evaluate_with(&edits);
    }
    if best.score <= original_score {
        return None;
    }

    let goal = goal.min(best.score);
    for Edit { change, .. } in edits.clone() {
        edits.retain(|edit| edit.change != change);
        if !edits.is_empty() && evaluate_with(&edits).score >= goal {
            continue;
        }
        let with_value = |value| [&edits[..], &[Edit { change: change.clone(), value }]].concat();
        let candidates = values::candidates(&change, cluster, subject)?;
        let is_enough = |value| evaluate_with(&with_value(value)).score >= goal;
        edits = with_value(first_true(*candidates.start(), *candidates.end(), is_enough)?);
    }

    let result = evaluate_with(&edits);
    if result.score < goal {
        return None;
    }
    let properties = edits.iter().map(|edit| values::property(&edit.change, edit.value, cluster, subject));
    Some(Fix {
        changes: Vec::new(),
        settings: properties.collect::<Option<_>>()?,
        containers: result.containers,
        unconfirmed: result.unconfirmed,
    })
}

/// Returns the first setting that may lift one of the limits and has not been edited yet, with its largest value.
fn next_edit(cluster: &Cluster, subject: &Subject, limits: &[Limit], edits: &[Edit]) -> Option<Edit> {
    let rules = rules_of(cluster.scheduler);
    let changes = limits.iter().flat_map(|limit| rules.changes_for(cluster, subject, limit));
    changes.filter(|change| edits.iter().all(|edit| edit.change != *change)).find_map(|change| {
        let value = *values::candidates(&change, cluster, subject)?.end();
        Some(Edit { change, value })
    })
}

/// Returns the cluster after the edits and `refreshQueues`, which also activates other applications that were waiting.
fn reconfigured(cluster: &Cluster, subject: &Subject, edits: &[Edit]) -> Cluster {
    let mut configuration = Configuration::clone(&cluster.configuration);
    for edit in edits {
        edit.change.set_in(&mut configuration, cluster, subject, edit.value);
    }
    let mut changed = changes::refreshed(cluster, configuration);
    let raises_running_limit = |edit: &Edit, app: &App| match edit.change {
        ConfigChange::MaxRunning(queue) => cluster.is_within(app.queue, queue),
        ConfigChange::UserMaxRunning => app.user == subject.user,
        _ => false,
    };
    changes::activate_waiting_apps(&mut changed, |app| edits.iter().any(|edit| raises_running_limit(edit, app)));
    changed
}
