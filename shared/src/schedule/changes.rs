//! The same cluster under other circumstances.

use crate::model::{Cluster, Pool, QueueId, Resources, Scheduler, UNLIMITED};

/// Every application has ended. Nodes and configuration stay as they are.
pub fn idle(cluster: &Cluster) -> Cluster {
    let mut idle = Cluster { apps: Vec::new(), apps_complete: true, reservations: Vec::new(), ..cluster.clone() };
    for pool in &mut idle.pools {
        pool.free = pool.total;
    }
    for queue in &mut idle.queues {
        (queue.active_apps, queue.pending_apps, queue.held_apps) = (0, 0, 0);
        queue.user_weights.extend(queue.users.drain(..).map(|user| (user.name, user.weight)));
        queue.fair.share = None;
        for share in queue.shares.values_mut() {
            [share.used, share.reserved, share.pending, share.am_used] = [Resources::NONE; 4];
            (share.am_limit, share.user_am_limit) = (None, None);
        }
    }
    idle
}

/// One more application waits in `leaf`.
pub fn joined(cluster: &Cluster, leaf: QueueId) -> Cluster {
    let mut joined = cluster.clone();
    joined.queues[leaf].pending_apps += 1;
    joined.queues.iter_mut().for_each(|queue| queue.fair.share = None);
    joined
}

/// Empty nodes have joined, and each share that is a fraction of their partition has grown.
pub fn grown(cluster: &Cluster, added: Pool) -> Cluster {
    let mut grown = cluster.clone();
    let partition = added.partition.clone();
    grown.pools.push(added);
    let total = grown.total(&partition);
    for queue in &mut grown.queues {
        queue.fair.share = None;
        let share = queue.share_mut(&partition);
        (share.am_limit, share.user_am_limit) = (None, None);
        let of_total = |fraction: f32| total.scale(f64::from(fraction));
        // A resource that a fixed amount leaves out is still a fraction.
        let fixed_or = |fixed: Option<Resources>, scaled: Resources| match fixed {
            Some(fixed) => {
                fixed.zip(scaled, |fixed, scaled| if fixed < UNLIMITED { fixed } else { scaled }).each_min(total)
            }
            None => scaled,
        };
        if cluster.scheduler == Scheduler::Capacity {
            share.guarantee =
                share.guarantee.map(|_| fixed_or(share.fixed_guarantee, of_total(share.guarantee_fraction)));
        }
        share.maximum = share.maximum.map(|_| fixed_or(share.fixed_maximum, of_total(share.maximum_fraction)));
    }
    grown
}
