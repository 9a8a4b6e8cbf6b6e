//! The search for the fewest and smallest settings.

use super::Fix;
use super::knob::{Knob, Subject};
use crate::model::Cluster;
use crate::schedule::changes;
use crate::schedule::limit::Limit;
use crate::schedule::math::first_true;
use crate::schedule::predict::Range;

const MOST_KNOBS: usize = 8;

/// The model's answer on a changed cluster.
pub struct Attempt {
    /// Higher is better, and 0 is no help.
    pub score: u64,
    pub containers: Range,
    pub obstacles: Vec<Limit>,
}

/// Opens one obstacle after another as far as it goes, until `goal` is reached or no setting is left.
/// Then turns each back as far as the score allows.
pub fn fix(cluster: &Cluster, subject: &Subject, goal: u64, attempt: impl Fn(&Cluster) -> Attempt) -> Option<Fix> {
    let try_with = |turned: &[(Knob, u64)]| attempt(&reconfigured(cluster, subject, turned));
    let mut turned: Vec<(Knob, u64)> = Vec::new();
    let mut best = attempt(cluster);
    let before = best.score;
    while best.score < goal && turned.len() < MOST_KNOBS {
        let unturned =
            |knob: &Knob| turned.iter().all(|(other, _)| other != knob) && knob.notches(cluster, subject).is_some();
        let Some(knob) = best.obstacles.iter().flat_map(|limit| Knob::against(cluster, subject, limit)).find(unturned)
        else {
            break;
        };
        turned.push((knob.clone(), *knob.notches(cluster, subject)?.end()));
        best = try_with(&turned);
    }
    if best.score <= before || turned.is_empty() {
        return None;
    }

    let goal = goal.min(best.score);
    for knob in turned.iter().map(|(knob, _)| knob.clone()).collect::<Vec<_>>() {
        let others: Vec<_> = turned.iter().filter(|(other, _)| *other != knob).cloned().collect();
        if !others.is_empty() && try_with(&others).score >= goal {
            turned = others;
            continue;
        }
        let with = |notch| [&others[..], &[(knob.clone(), notch)]].concat();
        let notches = knob.notches(cluster, subject)?;
        turned = with(first_true(*notches.start(), *notches.end(), |notch| try_with(&with(notch)).score >= goal)?);
    }
    let result = try_with(&turned);
    let settings = turned.iter().map(|(knob, notch)| knob.setting(cluster, subject, *notch)).collect();
    (result.score >= goal).then_some(Fix { changes: Vec::new(), settings, containers: result.containers })
}

/// The cluster after the edit and the refresh, which also lets others who were waiting through.
fn reconfigured(cluster: &Cluster, subject: &Subject, turned: &[(Knob, u64)]) -> Cluster {
    let mut changed = cluster.clone();
    for (knob, notch) in turned {
        knob.turn(&mut changed, subject, *notch);
    }
    if cluster.scheduler == crate::model::Scheduler::Capacity && cluster.rules.shows_partitions {
        changed.queues.iter_mut().flat_map(|queue| queue.shares.values_mut()).for_each(|share| share.am_limit = None);
    }
    changes::readmit(&mut changed, |app| {
        turned.iter().any(|(knob, _)| match knob {
            Knob::MaxRunning(queue) => cluster.is_within(app.queue, *queue),
            Knob::UserMaxRunning => app.user == subject.user,
            _ => false,
        })
    });
    changed
}
