//! Finds the applications that start, grow or lose containers because of a change.

use std::collections::BTreeMap;

use yarn_model::{App, AppId, Cluster, MEMORY, Order, Resources};

use super::drain::Loss;
use super::serve::Settled;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeKind {
    LosesAm,
    LosesContainers,
    Preempted,
    Starts,
    Grows,
}

pub struct AppChange {
    /// A position in the running cluster's applications.
    pub position: usize,
    pub kind: ChangeKind,
    /// How many containers it gains or loses, and their sum.
    pub containers: u64,
    pub amount: Resources,
    /// How many of the lost containers it gets again on other nodes.
    pub replaced: Option<u64>,
}

pub fn compare(
    running: &Cluster,
    without_change: &Settled,
    with_change: &Settled,
    losses: Vec<Loss>,
) -> Vec<AppChange> {
    let losses: BTreeMap<_, _> = losses.into_iter().map(|loss| (loss.app, loss)).collect();
    let [old_apps, new_apps] = [without_change, with_change].map(by_id);
    let mut changes = Vec::new();
    for (position, app) in running.apps.iter().enumerate().filter(|(_, app)| !app.is_placeholder) {
        let change = |kind, containers, amount| AppChange { position, kind, containers, amount, replaced: None };
        if let Some(loss) = losses.get(&app.id) {
            let kind = if loss.loses_am { ChangeKind::LosesAm } else { ChangeKind::LosesContainers };
            changes.push(AppChange { replaced: Some(loss.replaced), ..change(kind, loss.containers, loss.amount) });
            continue;
        }
        let (Some(old), Some(new)) = (old_apps.get(&app.id), new_apps.get(&app.id)) else { continue };
        let (old_count, old_amount) = preempted(without_change, app.id);
        let (new_count, new_amount) = preempted(with_change, app.id);
        let gain = new.used - old.used;
        let open_requests = |app: &App| app.asks.iter().map(|ask| ask.count).sum::<u64>();
        if new_count > old_count {
            changes.push(change(ChangeKind::Preempted, new_count - old_count, new_amount - old_amount));
        } else if old.wait.is_some() && new.wait.is_none() {
            changes.push(change(ChangeKind::Starts, 1, gain));
        } else if app.wait.is_none() && gain[MEMORY] > 0 && open_requests(new) < open_requests(old) {
            changes.push(change(ChangeKind::Grows, open_requests(old) - open_requests(new), gain));
        }
    }
    changes.order_by_key(|change| change.kind);
    changes
}

fn by_id(settled: &Settled) -> BTreeMap<AppId, &App> {
    settled.cluster.apps.iter().map(|app| (app.id, app)).collect()
}

fn preempted(settled: &Settled, app: AppId) -> (u64, Resources) {
    let own = || settled.preempted.iter().filter(|victim| victim.app == app);
    (own().map(|victim| victim.containers).sum(), own().map(|victim| victim.size.times(victim.containers)).sum())
}
