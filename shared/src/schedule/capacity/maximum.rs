//! Maximum capacity, from the root down to the leaf.
//!
//! Each parent hands a child its own limit less what the other children use. A request that does not
//! fit what is left also stops those behind it: later applications of its leaf get nothing, and its
//! headroom is withheld from the sibling queues that are served after it.

use super::user_limit::Standing;
use crate::model::{App, Policy, QueueId, ROOT, Resources};
use crate::schedule::limit::{Basis, Limit, LimitId};
use crate::schedule::math::count_grants;
use crate::schedule::view::{Claim, View};

pub fn limits(view: &View, claim: &Claim, room: u64) -> Vec<Limit> {
    let waiting = waiting_requests(view, claim);
    let count = |waiting: &[Waiting]| {
        count_grants(|granted| Descent { view, claim, added: claim.after(granted), waiting }.admits())
    };
    let unhindered = count(&[]);
    let allows = if waiting.is_empty() { unhindered } else { count(&waiting) };

    let total = view.total(claim.partition);
    let mut levels: Vec<_> =
        view.cluster.lineage(claim.queue).map(|queue| (queue, level(view, claim, queue))).collect();
    // Of queues that inherit one maximum, the highest is the one that sets it.
    let tightest = levels.iter().rev().min_by_key(|(_, limit)| limit.allows).map(|&(queue, _)| queue);
    levels.retain_mut(|(queue, limit)| {
        if Some(*queue) == tightest {
            limit.allows = allows;
            if let Basis::Maximum { withheld, .. } = &mut limit.basis {
                *withheld = allows < unhindered;
            }
        }
        limit.allows = limit.allows.max(allows);
        let above = view.cluster.queues[*queue].parent.map_or(total, |parent| view.maximum(parent, claim.partition));
        let own = view.maximum(*queue, claim.partition);
        !view.math.fits(view.math.round_down(above), own) || (Some(*queue) == tightest && allows < room)
    });
    levels.into_iter().map(|(_, limit)| limit).collect()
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

/// The most that the queue could hold, given what the other queues use now.
pub fn current_limit(view: &View, queue: QueueId, partition: &str) -> Resources {
    let claim =
        Claim { queue, user: "", partition, size: Resources::NONE, held: Resources::NONE, app: None, borrowed: false };
    let descent = Descent { view, claim: &claim, added: Resources::NONE, waiting: &[] };
    view.math.round_down(descent.limit(queue))
}

/// Another application's open request in the claim's partition.
struct Waiting<'a> {
    claim: Claim<'a>,
    app: &'a App,
}

fn waiting_requests<'a>(view: &View<'a>, claim: &Claim) -> Vec<Waiting<'a>> {
    let apps = view.cluster.apps.iter().enumerate();
    let apps = apps.filter(|&(position, app)| app.is_served() && !app.unseen && Some(position) != claim.app);
    let asks = apps.flat_map(|(position, app)| {
        app.asks.iter().map(move |ask| Waiting { claim: Claim::of(position, app, ask), app })
    });
    let others_count = view.cluster.rules.queue_limit_per_resource;
    asks.filter(|ask| ask.claim.partition == claim.partition && (others_count || ask.claim.queue == claim.queue))
        .collect()
}

/// One offer of a node going down the tree, after the claim has added `added` to the books.
struct Descent<'a> {
    view: &'a View<'a>,
    claim: &'a Claim<'a>,
    added: Resources,
    waiting: &'a [Waiting<'a>],
}

impl Descent<'_> {
    fn admits(&self) -> bool {
        let (math, size) = (&self.view.math, self.claim.size);
        let mut limit = Resources::NONE;
        for queue in self.view.cluster.lineage(self.claim.queue).collect::<Vec<_>>().into_iter().rev() {
            limit = self.limit_within(queue, limit);
            let within = if self.view.cluster.rules.queue_limit_per_resource {
                math.compare(self.used(queue), limit, self.view.grand_total).is_lt()
                    && math.fits(self.used(queue) + size, self.view.maximum(queue, self.claim.partition))
            } else {
                queue == ROOT || math.compare(self.used(queue), limit, self.view.grand_total).is_le()
            };
            if !within {
                return false;
            }
        }
        let mut ahead =
            self.waiting.iter().filter(|other| other.claim.queue == self.claim.queue && self.is_ahead(other));
        self.has_headroom(self.claim.queue, size, limit) && !ahead.any(|other| self.is_stuck(other, limit))
    }

    fn used(&self, queue: QueueId) -> Resources {
        let booked = self.view.used(queue, self.claim.partition);
        if self.view.cluster.lineage(self.claim.queue).any(|own| own == queue) { booked + self.added } else { booked }
    }

    fn limit(&self, queue: QueueId) -> Resources {
        let above = self.view.cluster.queues[queue].parent.map_or(Resources::NONE, |parent| self.limit(parent));
        self.limit_within(queue, above)
    }

    /// A queue's limit, given its parent's.
    fn limit_within(&self, queue: QueueId, parent_limit: Resources) -> Resources {
        let Some(parent) = self.view.cluster.queues[queue].parent else { return self.view.total(self.claim.partition) };
        self.handed_down(queue, parent_limit - self.withheld(parent, Some(queue), parent_limit))
    }

    fn handed_down(&self, queue: QueueId, parent_limit: Resources) -> Resources {
        let (view, partition) = (self.view, self.claim.partition);
        let parent = view.cluster.queues[queue].parent.unwrap_or(ROOT);
        let (left, maximum) = (parent_limit - self.used(parent) + self.used(queue), view.maximum(queue, partition));
        if view.cluster.rules.exact_leaf_maximum {
            view.math.lesser(maximum, view.math.round_down(left), view.grand_total)
        } else {
            view.math.round_down(view.math.lesser(left, view.math.round_down(maximum), view.grand_total))
        }
    }

    fn has_headroom(&self, leaf: QueueId, size: Resources, limit: Resources) -> bool {
        if self.view.cluster.rules.queue_limit_per_resource {
            self.view.math.fits(size, limit - self.used(leaf))
        } else {
            self.view.math.compare(self.used(leaf) + size, limit, self.view.grand_total).is_le()
        }
    }

    /// Whether the leaf serves this application before the claim's own.
    fn is_ahead(&self, other: &Waiting) -> bool {
        let own = self.claim.app.map_or(Resources::NONE, |app| self.view.cluster.apps[app].used) + self.added;
        match self.view.cluster.queues[self.claim.queue].policy {
            Policy::Fifo => self.claim.app.is_none_or(|own| other.claim.app < Some(own)),
            Policy::Fair | Policy::Drf => other.app.used[crate::model::MEMORY] <= own[crate::model::MEMORY],
        }
    }

    /// Whether the request would be served but for its leaf's headroom.
    fn is_stuck(&self, other: &Waiting, limit: Resources) -> bool {
        let Claim { queue, user, size, .. } = other.claim;
        if self.has_headroom(queue, size, limit + other.app.reserved) {
            return false;
        }
        let standing = if queue == self.claim.queue {
            Standing::new(self.view, self.claim, user, size, self.added)
        } else {
            Standing::new(self.view, &other.claim, user, size, Resources::NONE)
        };
        // The oldest rules test the headroom first, so a user who is over their limit blocks too.
        !self.view.cluster.rules.user_limit_by_usage || standing.may_take_more()
    }

    /// The headroom that stuck children of `parent` keep back: those served before `child`, or all.
    fn withheld(&self, parent: QueueId, child: Option<QueueId>, limit: Resources) -> Resources {
        let (view, mut withheld) = (self.view, Resources::NONE);
        if self.waiting.is_empty() || !view.cluster.rules.queue_limit_per_resource {
            return withheld;
        }
        let siblings = view.cluster.queues[parent].children.iter().copied();
        let asking =
            siblings.filter(|&other| !view.cluster.queues[other].share(self.claim.partition).pending.is_none());
        let mut earlier: Vec<_> =
            asking.filter(|&other| child.is_none_or(|child| self.is_served_before(other, child))).collect();
        earlier.sort_by(|&a, &b| self.fullness(a).total_cmp(&self.fullness(b)));
        for other in earlier {
            let own_limit = self.handed_down(other, limit - withheld);
            if view.math.compare(self.used(other), own_limit, view.grand_total).is_ge() {
                continue;
            }
            if !view.cluster.queues[other].is_leaf {
                withheld += self.withheld(other, None, own_limit);
            } else if self.waiting.iter().any(|ask| ask.claim.queue == other && self.is_stuck(ask, own_limit)) {
                withheld += view.math.greater(own_limit - self.used(other), Resources::NONE, view.grand_total);
            }
        }
        withheld
    }

    fn is_served_before(&self, other: QueueId, own: QueueId) -> bool {
        let (theirs, ours) = (self.fullness(other), self.fullness(own));
        let priority = |queue: QueueId| self.view.cluster.queues[queue].priority;
        let ranked = priority(other) != priority(own) && (theirs < 1.0) == (ours < 1.0);
        other != own && if ranked { priority(other) > priority(own) } else { theirs < ours }
    }

    /// Use against guarantee. The emptiest queue is served first, and one without a guarantee last.
    fn fullness(&self, queue: QueueId) -> f64 {
        let (math, total) = (&self.view.math, self.view.total(self.claim.partition));
        let guarantee = math.dominant(self.view.guarantee(queue, self.claim.partition), total).1;
        if guarantee > 0.0 { math.dominant(self.used(queue), total).1 / guarantee } else { f64::INFINITY }
    }
}
