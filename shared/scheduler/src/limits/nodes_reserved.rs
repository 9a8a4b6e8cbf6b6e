//! `nodes.reserved`: nodes that have space are reserved for another application.

use crate::interface::{Counts, LimitDefinition, Rule};
use crate::limit::{Limit, LimitId};

impl LimitId {
    pub const NODES_RESERVED: Self = Self("nodes.reserved");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::NODES_RESERVED,
    rule: Rule::Nodes(|nodes| nodes.containers_on_reserved_nodes > 0),
    title,
    counts: Counts::ReservedResources,
    meaning: "A node has free space, but it is reserved until a larger container of another application fits on \
        it.",
    user_can: "Wait for that application to get its container.",
    admin_can: "Add nodes, or ask the owner of that application to use smaller containers.",
    ..LimitDefinition::DEFAULT
};

/// The Capacity Scheduler also reports the root queue's maximum under this ID, if reservations count against it.
fn title(limit: &Limit, _user: &str) -> String {
    let title = if limit.queue.is_some() { "cluster size, with reservations" } else { "space on nodes" };
    title.to_owned()
}

#[cfg(test)]
mod tests {
    use yarn_model::Reservation;

    use super::*;
    use crate::test_cluster::{TestCluster, gib, job};

    #[test]
    fn a_reserved_node_takes_no_other_container() {
        let mut test = TestCluster::fair();
        test.cluster.node_groups[0].free = gib(4);
        test.cluster.reserve(Reservation { partition: String::new(), size: gib(6), nodes: 1 });
        let limit = test.limit(&job(1), DEFINITION.id);
        assert_eq!(limit.allows, 5);
        assert_eq!(test.explain(&limit), "15 GiB free; the container fits on 3 of 4 nodes; 1 node is reserved");
    }
}
