//! Maximum capacity of the leaf and each queue above it.

use super::demand::{Waiting, waiting_requests};
use super::descent::Descent;
use crate::model::{QueueId, ROOT};
use crate::schedule::limit::{Basis, Limit, LimitId};
use crate::schedule::math::{count_grants, first_true};
use crate::schedule::view::{Claim, View};

/// From the root down, so that of queues that inherit one maximum the one that sets it comes first.
/// Also the requests that may get in the way.
pub fn limits<'a>(view: &View<'a>, claim: &Claim) -> (Vec<Limit>, Vec<Waiting<'a>>) {
    if claim.borrowed {
        // A borrower may use the whole partition, whatever its queue's share of it.
        return (vec![level(view, claim, ROOT)], Vec::new());
    }
    let admits = |granted, waiting: &[Waiting]| Descent { view, claim, added: claim.after(granted), waiting }.admits();
    let unhindered = count_grants(claim.wanted, |granted| admits(granted, &[]));
    let waiting =
        if view.rough || unhindered == 0 { Vec::new() } else { waiting_requests(view, claim, claim.after(unhindered)) };
    // Others get in the way only near the end, so the search goes back from there.
    let lost = if waiting.is_empty() {
        Some(0)
    } else {
        first_true(0, unhindered - 1, |lost| admits(unhindered - 1 - lost, &waiting))
    };
    let allows = unhindered - lost.unwrap_or(unhindered);

    let mut levels: Vec<_> = view.cluster.lineage(claim.queue).map(|queue| level(view, claim, queue)).collect();
    levels.reverse();
    // The descent has the last word. Its count goes to the tightest level.
    if let Some(tightest) = levels.iter_mut().min_by_key(|limit| limit.allows) {
        tightest.allows = allows;
        if let Basis::Maximum { withheld, .. } = &mut tightest.basis {
            *withheld = allows < unhindered;
        }
    }
    levels.iter_mut().for_each(|limit| limit.allows = limit.allows.max(allows));
    (levels, waiting)
}

/// False for the maximum of a queue that is only as large as its parent may be.
pub fn is_own(view: &View, claim: &Claim, limit: &Limit) -> bool {
    let is_named = |&queue: &QueueId| limit.queue.as_ref() == Some(&view.cluster.queues[queue].path);
    let queue = view.cluster.lineage(claim.queue).find(is_named);
    let Some(queue) = queue.filter(|_| limit.id == LimitId::QueueMaxCapacity) else { return true };
    view.cluster.queues[queue].parent.is_some_and(|parent| {
        let above = view.math.round_down(view.maximum(parent, &limit.partition));
        !view.math.fits(above, view.maximum(queue, &limit.partition))
    })
}

/// One queue's maximum, taken alone.
fn level(view: &View, claim: &Claim, queue: QueueId) -> Limit {
    let exact = queue == claim.queue && view.cluster.rules.exact_leaf_maximum;
    let maximum = view.maximum(queue, claim.partition);
    let maximum = if exact { maximum } else { view.math.round_down(maximum) };
    let used = view.used(queue, claim.partition) + claim.held;
    let (kind, allows, limit) = if view.cluster.rules.queue_limit_per_resource {
        let kind = view.math.scarcest(claim.size, maximum - used);
        (kind, view.math.how_many(claim.size, maximum - used), maximum[kind])
    } else {
        let (_, part) = view.math.dominant(maximum, view.grand_total);
        let maximum = maximum.each_max(view.grand_total.scale(part));
        let kind = view.math.scarcest(claim.size, maximum - used);
        (kind, view.math.how_many(claim.size, maximum - used), maximum[kind])
    };
    Limit {
        id: LimitId::QueueMaxCapacity,
        queue: Some(view.cluster.queues[queue].path.clone()),
        partition: claim.partition.to_owned(),
        allows,
        basis: Basis::Maximum {
            kind,
            used: used[kind],
            needed: claim.size[kind],
            limit,
            overshoots: false,
            withheld: false,
        },
    }
}
