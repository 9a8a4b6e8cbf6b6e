//! One offer of a node going down the queue tree.
//!
//! Each parent hands a child its own limit less what the other children use. A request that does not
//! fit what is left also stops those behind it: later applications of its leaf get nothing, and its
//! headroom is withheld from the sibling queues that are served after it.

use super::demand::Waiting;
use super::user_limit::Standing;
use crate::model::{Lean, MEMORY, NO_LABEL, Policy, QueueId, ROOT, Resources};
use crate::schedule::guess::Unknown;
use crate::schedule::view::{Claim, View};

/// The most that the queue could hold, given what the other queues use now.
pub fn current_limit(view: &View, queue: QueueId, partition: &str) -> Resources {
    let claim = Claim::new(queue, "", partition, Resources::NONE);
    let descent = Descent { view, claim: &claim, added: Resources::NONE, waiting: &[] };
    view.math.round_down(descent.limit(queue))
}

/// The tree after the claim has added `added` to the books.
pub struct Descent<'a> {
    pub view: &'a View<'a>,
    pub claim: &'a Claim<'a>,
    pub added: Resources,
    pub waiting: &'a [Waiting<'a>],
}

impl Descent<'_> {
    pub fn admits(&self) -> bool {
        let (math, size) = (&self.view.math, self.claim.size);
        let mut limit = Resources::NONE;
        for queue in self.view.cluster.lineage(self.claim.queue).collect::<Vec<_>>().into_iter().rev() {
            limit = self.limit_within(queue, limit);
            let within = if self.view.cluster.rules.queue_limit_per_resource {
                math.compare(self.used(queue), limit, self.view.grand_total).is_lt()
                    && math.fits(self.used(queue) + size, self.view.maximum(queue, self.claim.partition))
            } else {
                // A parent knows no request's size, and tests for the smallest container.
                queue == ROOT || math.compare(self.used(queue) + math.step, limit, self.view.grand_total).is_le()
            };
            if !within {
                return false;
            }
        }
        self.has_headroom(self.claim.queue, size, limit) && !self.is_behind_stuck(limit)
    }

    /// With the books full, whether the claim may still swap a reservation for a container elsewhere.
    /// The scheduler offers that only when the leaf itself sees a shortage that one reservation mends.
    pub fn allows_trade(&self) -> bool {
        let (view, claim) = (self.view, self.claim);
        let (math, cluster) = (&view.math, view.cluster);
        let limit = |queue| if claim.borrowed { view.total(claim.partition) } else { self.limit(queue) };
        let is_full = |queue| math.compare(self.used(queue), limit(queue), view.grand_total).is_ge();
        let offered =
            !cluster.settings.keeps_reservations && (claim.partition == NO_LABEL || cluster.rules.trades_on_labels);
        if !offered || self.is_behind_stuck(limit(claim.queue)) {
            return false;
        }
        let standing = Standing::new(view, claim, claim.user, claim.size, self.added);
        if !cluster.rules.queue_limit_per_resource {
            // The oldest rules subtract resource by resource, and one reservation must cover each difference.
            let over = |queue, size| {
                let after = self.used(queue) + size;
                math.compare(after, limit(queue), view.grand_total).is_gt().then(|| after - limit(queue))
            };
            let parents = cluster.lineage(claim.queue).skip(1).filter_map(|parent| over(parent, math.step)).next();
            let mut shortages = over(claim.queue, claim.size).or(parents).into_iter().chain([standing.excess()]);
            return shortages.all(|short| math.compare(short, claim.size, view.grand_total).is_le());
        }
        // A parent knows only the reservations of the default partition, and a leaf those of its first application.
        let parent_refuses = claim.partition != NO_LABEL && cluster.lineage(claim.queue).skip(1).any(is_full);
        let has_elders = cluster.queues[claim.queue].active_apps > u64::from(claim.app.is_some());
        if parent_refuses || (has_elders && is_full(claim.queue)) || standing.is_barred_from_trading() {
            return false;
        }
        let over_user_limit = standing.excess();
        let short =
            math.greater(claim.size - (limit(claim.queue) - self.used(claim.queue)), over_user_limit, view.grand_total);
        !math.fits(short, Resources::NONE) && math.fits(short, claim.size)
    }

    /// The oldest rules trade the last reservation only if the leaf then stays strictly below its limit.
    pub fn keeps_last_reservation(&self) -> bool {
        let at_limit =
            self.view.math.compare(self.used(self.claim.queue), self.limit(self.claim.queue), self.view.grand_total);
        !self.view.cluster.rules.queue_limit_per_resource && at_limit.is_ge()
    }

    fn is_behind_stuck(&self, limit: Resources) -> bool {
        let mut ahead = self.waiting_in(self.claim.queue).iter().filter(|other| self.is_ahead(other));
        ahead.any(|other| self.is_stuck(other, limit) || self.jams(other, limit))
    }

    fn waiting_in(&self, leaf: QueueId) -> &[Waiting<'_>] {
        let end_before = |queue| self.waiting.partition_point(|other| other.claim.queue < queue);
        &self.waiting[end_before(leaf)..end_before(leaf + 1)]
    }

    fn used(&self, queue: QueueId) -> Resources {
        let booked = self.view.used(queue, self.claim.partition);
        if self.view.cluster.is_within(self.claim.queue, queue) { booked + self.added } else { booked }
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
            Policy::Fair | Policy::Drf => other.app.used[MEMORY] <= own[MEMORY],
        }
    }

    /// Whether the request would be served but for its leaf's headroom.
    fn is_stuck(&self, other: &Waiting, limit: Resources) -> bool {
        let Claim { queue, size, .. } = other.claim;
        let (rules, limit) = (self.view.cluster.rules, limit + other.app.reserved);
        let passes = if rules.queue_limit_per_resource && !rules.blocks_per_resource {
            self.view.math.compare(limit - self.used(queue), size, self.view.grand_total).is_ge()
        } else {
            self.has_headroom(queue, size, limit)
        };
        if passes {
            return false;
        }
        // The oldest rules test the headroom first, so a user who is over their limit blocks too.
        !rules.user_limit_by_usage || self.is_within_user_limit(other)
    }

    /// Whether the request wins each offer and is then turned down by a maximum further up, so that
    /// the offer is lost. The dominant calculator can hide that maximum from the leaf.
    fn jams(&self, other: &Waiting, limit: Resources) -> bool {
        let (view, Claim { queue, size, partition, .. }) = (self.view, other.claim);
        let overflows = |above| !view.math.fits(self.used(above) + size, view.maximum(above, partition));
        view.cluster.rules.queue_limit_per_resource
            && view.guess.lean(Unknown::Rivals) != Lean::Best
            && self.has_headroom(queue, size, limit)
            && view.cluster.lineage(queue).any(overflows)
            && self.is_within_user_limit(other)
    }

    fn is_within_user_limit(&self, other: &Waiting) -> bool {
        let (claim, added) = if other.claim.queue == self.claim.queue {
            (self.claim, self.added)
        } else {
            (&other.claim, Resources::NONE)
        };
        Standing::new(self.view, claim, other.claim.user, other.claim.size, added).may_take_more()
    }

    /// The headroom that stuck children of `parent` keep back: those served before `child`, or all.
    fn withheld(&self, parent: QueueId, child: Option<QueueId>, limit: Resources) -> Resources {
        let (view, mut withheld) = (self.view, Resources::NONE);
        if self.waiting.is_empty() || !view.cluster.rules.queue_limit_per_resource {
            return withheld;
        }
        let is_child = |&queue: &QueueId| view.cluster.queues[queue].parent == Some(parent);
        let mut earlier: Vec<_> =
            self.waiting.iter().filter_map(|ask| view.cluster.lineage(ask.claim.queue).find(is_child)).collect();
        earlier.sort_unstable();
        earlier.dedup();
        earlier.retain(|&other| child.is_none_or(|child| self.is_served_before(other, child)));
        // Fullness is never negative, so its bits sort as it does.
        earlier.sort_by_cached_key(|&other| self.fullness(other).to_bits());
        for other in earlier {
            if view.math.fits(limit - withheld, self.used(parent)) {
                break;
            }
            let own_limit = self.handed_down(other, limit - withheld);
            if view.math.compare(self.used(other), own_limit, view.grand_total).is_ge() {
                continue;
            }
            if !view.cluster.queues[other].is_leaf {
                withheld += self.withheld(other, None, own_limit);
            } else if self.waiting_in(other).iter().any(|ask| self.jams(ask, own_limit)) {
                return view.grand_total;
            } else if self.waiting_in(other).iter().any(|ask| self.is_stuck(ask, own_limit)) {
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
    pub fn fullness(&self, queue: QueueId) -> f64 {
        let (math, total) = (&self.view.math, self.view.total(self.claim.partition));
        let guarantee = math.dominant(self.view.guarantee(queue, self.claim.partition), total).1;
        if guarantee > 0.0 { math.dominant(self.used(queue), total).1 / guarantee } else { f64::INFINITY }
    }
}
