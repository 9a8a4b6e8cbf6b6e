//! Requests that are open already, and that the scheduler is about to grant.

use super::guess::{Guess, Unknown};
use super::math::Math;
use super::nodes::Room;
use super::view::{Claim, View};
use crate::model::{Ask, Calculator, Cluster, Lean, Pool, Scheduler, Wait};

/// The cluster as the job would find it under each lean: open requests go first at worst and most
/// likely too, those of unseen applications only at worst.
pub struct Rivals {
    worst: Option<Cluster>,
    likely: Option<Cluster>,
}

impl Rivals {
    pub fn new(cluster: &Cluster, calculator: Calculator) -> Self {
        let any_unseen = cluster.apps.iter().any(|app| app.unseen);
        Self {
            worst: any_unseen.then(|| served(cluster, calculator, true)).flatten(),
            likely: served(cluster, calculator, false),
        }
    }

    /// None when they would get nothing.
    pub fn served(&self, lean: Lean) -> Option<&Cluster> {
        match lean {
            Lean::Worst => self.worst.as_ref().or(self.likely.as_ref()),
            Lean::Likely => self.likely.as_ref(),
            Lean::Best => None,
        }
    }
}

/// The cluster once every open request has got what its limits allow, in order of submission.
/// None when that changes nothing, as on a cluster that has come to rest.
fn served(cluster: &Cluster, calculator: Calculator, with_unseen: bool) -> Option<Cluster> {
    // A request that is still open is more likely to be held by a hidden limit than to be free.
    let guess = Guess::only(calculator, Unknown::ReservedNodes, Lean::Worst);
    let mut changed: Option<Cluster> = None;
    for (position, app) in
        cluster.apps.iter().enumerate().filter(|(_, app)| app.is_served() && (with_unseen || !app.unseen))
    {
        for (number, ask) in app.asks.iter().enumerate() {
            let view = View::new(changed.as_ref().unwrap_or(cluster), guess);
            let (math, claim) = (view.math, Claim::of(position, app, ask));
            let untested =
                app.wait.is_some() && (cluster.scheduler == Scheduler::Fair || app.wait == Some(Wait::Unexplained));
            let nodes = Room::new(&view, &ask.partition, ask.size);
            let room = nodes.containers().min(ask.count);
            if room == 0 || (untested && view.am_gates(&claim).iter().any(|gate| gate.allows == 0)) {
                continue;
            }
            let granted = view.queue_limits(&claim, &nodes).iter().map(|limit| limit.allows).fold(room, u64::min);
            if granted > 0 {
                grant(changed.get_or_insert_with(|| cluster.clone()), &math, position, number, granted, untested);
            }
        }
    }
    if let Some(cluster) = &mut changed {
        cluster.apps.iter_mut().for_each(|app| app.asks.retain(|ask| ask.count > 0));
    }
    changed
}

fn grant(cluster: &mut Cluster, math: &Math, position: usize, number: usize, count: u64, charge_am: bool) {
    let app = &mut cluster.apps[position];
    app.asks[number].count -= count;
    let ask = Ask { count, ..app.asks[number].clone() };
    let (amount, leaf, user) = (ask.size.times(count), app.queue, app.user.clone());
    app.used += amount;
    app.wait = None;
    for queue in cluster.lineage(leaf).collect::<Vec<_>>() {
        cluster.queues[queue].share_mut(&ask.partition).used += amount;
    }
    if charge_am {
        cluster.queues[leaf].share_mut(&ask.partition).am_used += amount;
    }
    if let Some(user) = cluster.queues[leaf].users.iter_mut().find(|known| known.name == user) {
        *user.used.entry(ask.partition.clone()).or_default() += amount;
    }
    spread(&mut cluster.pools, math, &ask);
}

/// Heartbeats hand containers out in turn, so they spread over the nodes that have room.
fn spread(pools: &mut Vec<Pool>, math: &Math, ask: &Ask) {
    let mut left = ask.count;
    while left > 0 {
        let has_room = |pool: &Pool| pool.partition == ask.partition && math.fits(ask.size, pool.free);
        let hosts: u64 = pools.iter().filter(|pool| has_room(pool)).map(|pool| pool.nodes).sum();
        let Some(round) = left.checked_div(hosts) else { return };
        for position in 0..pools.len() {
            let pool = &mut pools[position];
            if left == 0 || !has_room(pool) {
                continue;
            }
            let each = round.max(1).min(math.how_many(ask.size, pool.free));
            let nodes = pool.nodes.min(left / each);
            let passed_over = Pool { nodes: pool.nodes - nodes, ..pool.clone() };
            (pool.nodes, pool.free) = (nodes, pool.free - ask.size.times(each));
            left -= nodes * each;
            if passed_over.nodes > 0 {
                pools.push(passed_over);
            }
        }
    }
}
