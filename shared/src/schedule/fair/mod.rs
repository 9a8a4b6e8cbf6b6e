//! The Fair Scheduler's limits.

mod hidden;
mod shares;

use super::guess::Unknown;
use super::limit::{Basis, Limit, LimitId};
use super::math::Math;
use super::view::{Claim, View};
use crate::model::{Calculator, Estimate, Lean, NO_LABEL, Policy, QueueId, Resources};

pub use hidden::{infer, unseen_am_share, waiting_beside_room};
pub use shares::fair_share;

pub const DEFAULT_AM_SHARE: f32 = 0.5;

/// `maxResources` of the leaf and each ancestor.
pub fn maximums(view: &View, claim: &Claim, room: u64) -> Vec<Limit> {
    let overshoots = !view.cluster.rules.fair_tests_ahead;
    let level = |queue: QueueId| {
        let (maximum, used) = (view.maximum(queue, NO_LABEL), view.used(queue, NO_LABEL) + claim.held);
        let kind = view.math.scarcest(claim.size, maximum - used);
        let within = view.math.how_many(claim.size, maximum - used);
        let allows = if view.math.fits(used, maximum) { within + u64::from(overshoots) } else { 0 };
        let (used, needed, limit) = (used[kind], claim.size[kind], maximum[kind]);
        (allows < room || !view.math.fits(view.grand_total, maximum)).then(|| Limit {
            id: LimitId::QueueMaxCapacity,
            queue: Some(view.cluster.queues[queue].path.clone()),
            partition: NO_LABEL.to_owned(),
            allows,
            basis: Basis::Maximum { kind, used, needed, limit, overshoots, withheld: false },
        })
    };
    view.cluster.lineage(claim.queue).filter_map(level).collect()
}

/// `maxAMShare`. Unlike the Capacity Scheduler's limit, it makes no exception for the first AM.
pub fn am_limit(view: &View, am: &Claim) -> Limit {
    let share = view.cluster.queues[am.queue].fair.am_share.unwrap_or(Estimate::exact(DEFAULT_AM_SHARE));
    am_limit_at(view, am, share.pick(view.guess.lean(Unknown::AmShare)))
}

pub fn am_limit_at(view: &View, am: &Claim, share: f32) -> Limit {
    let (queue, lean) = (&view.cluster.queues[am.queue], view.guess.lean(Unknown::AmShare));
    let (base, used) = (am_base(view, am.queue, lean), queue.share(NO_LABEL).am_used);
    let tests_ahead = view.cluster.rules.fair_tests_ahead;
    let limit = base.map(|value| {
        let product = value as f64 * f64::from(share);
        (if tests_ahead { product.ceil() } else { product }) as i64
    });
    let math = am_math(view, am.queue);
    let kind = math.deciding(am.size, limit - used);
    let basis = Basis::AmShare {
        kind,
        used: used[kind],
        needed: am.size[kind],
        limit: share.is_finite().then_some(limit[kind]),
        share_of: share.is_finite().then_some((share, base[kind])),
        waived: false,
    };
    let open = share.is_infinite() || math.fits(used + am.size, limit);
    Limit::gate(LimitId::QueueAmLimit, Some(&queue.path), NO_LABEL, open, basis)
}

/// The oldest rules count vcores against the AM share only under the dominant-resource policy.
fn am_math(view: &View, queue: QueueId) -> Math {
    let every_resource = view.cluster.rules.fair_tests_ahead || view.cluster.queues[queue].policy == Policy::Drf;
    Math { calculator: if every_resource { Calculator::Dominant } else { Calculator::Memory }, ..view.math }
}

/// What the AM share is a share of: the fair share, and where that is zero, what is free.
fn am_base(view: &View, queue: QueueId, lean: Lean) -> Resources {
    let share = fair_share(view, queue, lean);
    if !view.cluster.rules.fair_tests_ahead {
        return share;
    }
    let free = view.cluster.free(NO_LABEL).each_min(view.maximum(queue, NO_LABEL));
    share.zip(free, |share, free| if share == 0 { free } else { share })
}
