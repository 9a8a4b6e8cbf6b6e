//! Requests that are open already, and that the scheduler is about to grant.

use std::borrow::Cow;
use std::collections::BTreeSet;

use super::changes;
use super::guess::{Guess, Unknown};
use super::math::Math;
use super::memo::Views;
use super::packing::Packing;
use super::room::Room;
use super::view::{CROWD, Claim, View};
use crate::model::{Ask, Cluster, Lean, Pool, Reservation, Scheduler, Wait, is_same_partition};

/// The cluster as the job would find it under each lean. Most likely, open requests go first. At
/// worst, so do those of unseen applications, and those that do not fit reserve more nodes.
pub struct Rivals {
    worst: Option<Views<'static>>,
    likely: Option<Views<'static>>,
}

impl Rivals {
    /// `goes_first` picks the applications, by position, that are served before the one in question.
    pub fn new(cluster: &Cluster, goes_first: impl Fn(usize) -> bool) -> Self {
        let views = |at_worst| served(cluster, &goes_first, at_worst).map(|served| Views::new(Cow::Owned(served)));
        Self { worst: views(true), likely: views(false) }
    }

    /// None when they would get nothing.
    pub fn served(&self, lean: Lean) -> Option<&Views<'static>> {
        match lean {
            Lean::Worst => self.worst.as_ref(),
            Lean::Likely => self.likely.as_ref(),
            Lean::Best => None,
        }
    }
}

/// The cluster once every open request has got what its limits allow, in order of submission.
/// None when that changes nothing, as on a cluster that has come to rest.
fn served(cluster: &Cluster, goes_first: &dyn Fn(usize) -> bool, at_worst: bool) -> Option<Cluster> {
    // A request that is still open is more likely to be held by a reservation than to be free.
    let guess = Guess::only(cluster.calculator(), Unknown::ReservedNodes, Lean::Worst);
    let is_crowded = cluster.apps.iter().filter(|app| !app.asks.is_empty()).count() > CROWD;
    let unchanged = View::new(cluster, guess).roughly(is_crowded);
    let mut changed: Option<Cluster> = None;
    // Room only shrinks, so a size that found none will find none again.
    let mut without_room = BTreeSet::new();
    let apps = cluster.apps.iter().enumerate();
    for (position, app) in
        apps.filter(|&(position, app)| goes_first(position) && app.is_served() && (at_worst || !app.is_vague()))
    {
        let asks = app.asks.iter().enumerate();
        for (number, ask) in asks.filter(|(_, ask)| at_worst || (ask.places.is_empty() && app.blacklist.is_empty())) {
            let view = unchanged.of(changed.as_ref().unwrap_or(cluster));
            let (math, claim) = (view.math, Claim::of(position, app, ask));
            // Most open requests are held by their queue, which is far quicker to see than the nodes.
            let is_held = || {
                view.queue_limits(&Claim { wanted: 0, ..claim }, &Room::default()).iter().any(|limit| limit.allows == 0)
            };
            if without_room.contains(&(&ask.partition, ask.size)) || is_held() {
                continue;
            }
            let packing = Packing::new(&view, &ask.partition, ask.size);
            let room = packing.room();
            let fitting = room.containers.min(ask.count);
            let reserves = at_worst && cluster.scheduler == Scheduler::Capacity && fitting < ask.count;
            let reservable = if reserves { packing.reservable() } else { 0 };
            if fitting + reservable == 0 {
                without_room.insert((&ask.partition, ask.size));
            }
            let untested =
                app.wait.is_some() && (cluster.scheduler == Scheduler::Fair || app.wait == Some(Wait::Unexplained));
            if fitting + reservable == 0 || (untested && view.am_gates(&claim).iter().any(|gate| gate.allows == 0)) {
                continue;
            }
            let allowed =
                view.queue_limits(&claim, &room).iter().map(|limit| limit.allows).fold(fitting + reservable, u64::min);
            if allowed == 0 {
                continue;
            }
            let (cluster, granted) = (changed.get_or_insert_with(|| cluster.clone()), allowed.min(fitting));
            changes::book(cluster, &claim, ask.size.times(allowed));
            spread(&mut cluster.pools, &math, &Ask { count: granted, ..ask.clone() });
            if allowed > granted {
                cluster.reserve(Reservation {
                    partition: ask.partition.clone(),
                    size: ask.size,
                    nodes: allowed - granted,
                });
            }
            if untested && granted > 0 {
                cluster.queues[app.queue].share_mut(&ask.partition).am_used += ask.size;
            }
            let app = &mut cluster.apps[position];
            app.asks[number].count -= granted;
            app.used += ask.size.times(granted);
            app.reserved += ask.size.times(allowed - granted);
            app.wait = app.wait.filter(|_| granted == 0);
        }
    }
    if let Some(cluster) = &mut changed {
        cluster.apps.iter_mut().for_each(|app| app.asks.retain(|ask| ask.count > 0));
    }
    changed
}

/// Heartbeats hand containers out in turn, so they spread over the nodes that have room.
fn spread(pools: &mut Vec<Pool>, math: &Math, ask: &Ask) {
    let mut left = ask.count;
    while left > 0 {
        let has_room =
            |pool: &Pool| is_same_partition(&pool.partition, &ask.partition) && math.fits(ask.size, pool.free);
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
