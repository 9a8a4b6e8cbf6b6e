//! Lets a cluster run until nothing more happens: applications are activated, requests are served, and preemption acts.

use yarn_model::{App, Case, Cluster, MEMORY};

use super::preemption::{self, Preempted};
use crate::assumptions::Assumptions;
use crate::changes::activate_waiting_apps;
use crate::interface::Scenario;
use crate::pending_requests::serve_all;
use crate::registry::scheduler_of;

pub struct Settled {
    pub cluster: Cluster,
    pub preempted: Vec<Preempted>,
}

pub fn likely_scenario(cluster: &Cluster) -> Scenario<'_> {
    Scenario::new(scheduler_of(cluster.scheduler), cluster, Assumptions::all(cluster.calculator(), Case::Likely))
}

pub fn settle(mut cluster: Cluster) -> Settled {
    activate(&mut cluster);
    cluster = serve_by_need(cluster, |_| true);
    let preempted = preemption::preempt(&mut cluster);
    if !preempted.is_empty() {
        cluster = serve_by_need(cluster, |app| preempted.iter().all(|victim| victim.queue != app.queue));
    }
    Settled { cluster, preempted }
}

/// Without the scheduler's file, a limit on running applications may be hidden, and is assumed to stay.
pub fn activate(cluster: &mut Cluster) {
    let knows_running_limits = cluster.settings.file_read;
    activate_waiting_apps(cluster, |_| knows_running_limits);
}

/// Serves the requests of the selected applications, in order of submission.
pub fn serve(cluster: Cluster, is_selected: impl Fn(&App) -> bool) -> Cluster {
    serve_all(&cluster, &|position| is_selected(&cluster.apps[position]), Case::Likely).unwrap_or(cluster)
}

/// The scheduler hands out one container at a time, to the queue that is furthest below its share. So an AM, which is
/// one container, gets its turn before a large request is filled, and queues below their share come before the rest.
fn serve_by_need(mut cluster: Cluster, is_selected: impl Fn(&App) -> bool) -> Cluster {
    let scenario = likely_scenario(&cluster);
    let is_below_share = |app: &App| {
        let Some(ask) = app.asks.first() else { return false };
        let usage = scenario.scheduler.queue_usage(&scenario, app.queue, &ask.partition);
        usage.used[MEMORY] < usage.guarantee[MEMORY]
    };
    let turn = |app: &App| match app.wait {
        Some(_) => 0,
        None if is_below_share(app) => 1,
        None => 2,
    };
    let turns: Vec<_> = cluster.apps.iter().map(|app| is_selected(app).then(|| turn(app))).collect();
    for turn in 0..=2 {
        cluster = serve_all(&cluster, &|position| turns[position] == Some(turn), Case::Likely).unwrap_or(cluster);
    }
    cluster
}
