//! The Capacity Scheduler's limits.

mod am_limit;
mod demand;
mod descent;
mod maximum;
mod stall;
mod user_limit;

use super::limit::{Limit, LimitId};
use super::room::Room;
use super::view::{Claim, View};
use crate::model::ROOT;

pub use am_limit::am_limits;
pub use demand::Demand;

pub fn limits(view: &View, claim: &Claim, room: &Room) -> Vec<Limit> {
    let (maximums, waiting) = maximum::limits(view, claim);
    let mut limits = [vec![user_limit::limit(view, claim)], maximums].concat();
    let stall = stall::limit(view, claim, &waiting, room, &limits);

    // A maximum that is only its parent's says nothing new, unless it is what stops the job.
    let (least, room) = (limits.iter().map(|limit| limit.allows).min(), room.containers);
    let mut stopper_shown = false;
    limits.sort_by_key(|limit| !maximum::is_own(view, claim, limit));
    limits.retain(|limit| {
        let stops = Some(limit.allows) == least && limit.allows < room && !stopper_shown;
        stopper_shown |= stops;
        stops || maximum::is_own(view, claim, limit)
    });
    limits.extend(stall);
    // The root's maximum is the partition, and reservations are why it is reached before the nodes are full.
    let root = &view.cluster.queues[ROOT];
    if view.cluster.reservations.iter().any(|reservation| reservation.partition == claim.partition) {
        limits
            .iter_mut()
            .filter(|limit| limit.queue.as_ref() == Some(&root.path))
            .for_each(|limit| limit.id = LimitId::NodesReserved);
    }
    limits
}
