//! Infers the settings that the Capacity Scheduler does not show.

use yarn_model::{Calculator, Cluster, MEMORY, NO_LABEL, Node, QueueId, Share, VCORES};

/// Returns the calculator, if the evidence shows it. The default calculator writes 1 vcore into every container and
/// every limit that it computes.
pub fn calculator(cluster: &Cluster, nodes: &[Node]) -> Option<Calculator> {
    let shares = || cluster.leaves().map(|leaf| cluster.queues[leaf].share(NO_LABEL));
    let in_all_partitions = cluster.leaves().flat_map(|leaf| cluster.queues[leaf].shares.values());
    let mut am_limits = in_all_partitions.flat_map(|share| [share.am_limit, share.user_am_limit]).flatten();
    if cluster.types.count() > 2 || am_limits.any(|limit| limit[VCORES] > 1) {
        return Some(Calculator::Dominant);
    }

    let usable_nodes = || nodes.iter().filter(|node| node.is_usable());
    let total = cluster.total(NO_LABEL);
    let step = cluster.settings.minimum.worst[MEMORY];
    // A limit of 1 vcore proves nothing if the dominant calculator would also have computed 1.
    let vcores_if_dominant = |share: &Share| match (share.user_am_limit, share.am_limit) {
        (Some(limit), _) => (limit[MEMORY] - 2 * step) as f32 / total[MEMORY].max(1) as f32 * total[VCORES] as f32,
        (None, Some(limit)) if limit[VCORES] == 1 => {
            let guaranteed = match share.guarantee {
                Some(guarantee) => guarantee[VCORES] as f32,
                None => (total[VCORES] as f32 * share.guarantee_fraction).floor(),
            };
            guaranteed * share.am_fraction.unwrap_or(0.0)
        }
        _ => 0.0,
    };
    let overcommits_vcores = usable_nodes().any(|node| node.free[VCORES] < 0);
    if overcommits_vcores || shares().any(|share| vcores_if_dominant(share) > 1.01) {
        return Some(Calculator::Memory);
    }

    // This is the weakest evidence, because a node's vcores and containers are not read at the same instant.
    let has_multi_core_container = |node: &Node| node.total[VCORES] - node.free[VCORES] > node.containers as i64;
    if cluster.settings.calculator.is_none() && usable_nodes().any(has_multi_core_container) {
        return Some(Calculator::Dominant);
    }
    None
}

/// Returns the smallest `maximum-am-resource-percent` that gives the AM limit per user which Hadoop 2.7 reports.
pub fn smallest_am_fraction(cluster: &Cluster, leaf: QueueId) -> Option<f32> {
    let queue = &cluster.queues[leaf];
    let share = queue.share(NO_LABEL);
    let reported = share.user_am_limit?;
    let active_users = queue.users.iter().filter(|user| user.asking).count().max(1);
    let user_part = (queue.user_limit_percent / 100.0).max(1.0 / active_users as f32) * queue.user_limit_factor?;

    let total = cluster.total(NO_LABEL);
    let step = cluster.settings.minimum.likely;
    let mut fraction = 0.0_f32;
    for resource in [MEMORY, VCORES] {
        // Both the guarantee and the limit were rounded up to the minimum allocation.
        let step = step[resource].max(1) as f32;
        let guarantee = (total[resource] as f32 * share.guarantee_fraction / step).ceil() * step;
        let before_rounding = reported[resource] as f32 - step + if resource == MEMORY { 1.0 } else { 0.001 };
        if guarantee * user_part > 0.0 {
            fraction = fraction.max(before_rounding / (guarantee * user_part));
        }
    }
    Some(fraction)
}
