//! The share of a leaf queue that application masters may hold, in all and per user.

use super::descent::current_limit;
use crate::model::{Lean, NO_LABEL, Resources};
use crate::schedule::guess::Unknown;
use crate::schedule::limit::{Basis, Limit, LimitId};
use crate::schedule::view::{Claim, View};

const DEFAULT_AM_FRACTION: f32 = 0.1;

pub fn am_limits(view: &View, am: &Claim) -> Vec<Limit> {
    let (math, rules) = (&view.math, view.cluster.rules);
    let queue = &view.cluster.queues[am.queue];
    let share = queue.share(am.partition);
    // An AM outside the cluster is still charged for the smallest container.
    let size = if am.size.is_none() { math.step } else { am.size };
    let waived = queue.active_apps == 0 || (rules.shows_partitions && share.am_used.is_none());

    let gate = |id, used: Resources, limit: Resources| {
        let (fits, kind) = if rules.am_limit_per_resource {
            (math.fits(used + size, limit), math.deciding(size, limit - used))
        } else {
            (math.compare(used + size, limit, view.grand_total).is_le(), math.dominant(used + size, view.grand_total).0)
        };
        let limit = if rules.am_limit_per_resource {
            limit[kind]
        } else {
            limit[kind].max((math.dominant(limit, view.grand_total).1 * view.grand_total[kind] as f64) as i64)
        };
        let (used, needed, waived) = (used[kind], size[kind], waived && !fits);
        let basis = Basis::AmShare { kind, used, needed, limit: Some(limit), share_of: None, waived };
        Limit::gate(id, Some(&queue.path), am.partition, fits || waived, basis)
    };
    let queue_limit = queue_limit(view, am);
    let user_used = queue.user(am.user).map_or(Resources::NONE, |user| user.am_used(am.partition));
    vec![
        gate(LimitId::QueueAmLimit, share.am_used, queue_limit),
        gate(LimitId::UserAmLimit, user_used, user_limit(view, am, queue_limit)),
    ]
}

fn am_fraction(view: &View, am: &Claim) -> f32 {
    view.cluster.queues[am.queue].share(am.partition).am_fraction.unwrap_or(DEFAULT_AM_FRACTION)
}

/// On the default partition the base is what the queue could reach when the scheduler last served
/// it. That lies between the figure behind the reported limit and what the queue can reach now.
fn queue_limit(view: &View, am: &Claim) -> Resources {
    let (math, share) = (&view.math, view.cluster.queues[am.queue].share(am.partition));
    let guarantee = view.guarantee(am.queue, am.partition);
    if am.partition != NO_LABEL {
        return math.scale_up(guarantee, am_fraction(view, am));
    }
    let reach = current_limit(view, am.queue, am.partition);
    let fresh = math.scale_up(if math.fits(guarantee, reach) { reach } else { guarantee }, am_fraction(view, am));
    let Some(reported) = share.am_limit else { return fresh };
    if !view.cluster.rules.shows_partitions {
        return reported; // computed for the reply, so never stale
    }
    match view.guess.lean(Unknown::AmLimit) {
        Lean::Worst => math.lesser(reported, fresh, view.grand_total),
        Lean::Likely => reported,
        Lean::Best => math.greater(reported, fresh, view.grand_total),
    }
}

fn user_limit(view: &View, am: &Claim, queue_limit: Resources) -> Resources {
    let (rules, queue) = (view.cluster.rules, &view.cluster.queues[am.queue]);
    if let Some(shown) = queue.share(am.partition).user_am_limit {
        return shown;
    }
    let only_waiting = |active_apps, pending_apps| rules.user_limit_by_usage && active_apps == 0 && pending_apps > 0;
    let users = queue.users.iter().filter(|user| user.asking || only_waiting(user.active_apps, user.pending_apps));
    let part = (queue.user_limit_percent / 100.0).max(1.0 / users.count().max(1) as f32);
    let part = (part * queue.user_weight(am.user)).min(1.0);
    let by = queue.user_limit_factor.map_or(am_fraction(view, am), |factor| am_fraction(view, am) * part * factor);
    let limit = view.math.scale_up(view.guarantee(am.queue, am.partition), by);
    if rules.user_limit_by_usage { view.math.lesser(limit, queue_limit, view.grand_total) } else { limit }
}
