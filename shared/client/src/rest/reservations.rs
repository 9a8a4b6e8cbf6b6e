//! Infers the reserved nodes from the reserved totals, because no reply lists them.

use yarn_model::{App, Cluster, MEMORY, NO_LABEL, Reservation, Resources};

use super::metrics::{Metrics, Totals};
use super::wire;

pub fn add_to(cluster: &mut Cluster, metrics: Option<Metrics>) {
    let mut reservations = Vec::new();
    let apps_by_queue = cluster.apps_by_queue();
    for leaf in cluster.leaves() {
        for (partition, share) in &cluster.queues[leaf].shares {
            if share.reserved[MEMORY] > 0 {
                reservations.push(from_queue(cluster, &apps_by_queue[leaf], partition, share.reserved));
            }
        }
    }
    // The metrics also cover hidden applications, and Hadoop 2.7, whose queues show no reservations.
    let is_explained = cluster.apps_complete && reservations.iter().any(|reserved| reserved.partition == NO_LABEL);
    if !is_explained && let Some(reservation) = metrics.and_then(|reply| from_metrics(cluster, &reply.cluster_metrics))
    {
        reservations.retain(|reserved| reserved.partition != NO_LABEL);
        reservations.push(reservation);
    }
    for reservation in reservations {
        cluster.reserve(reservation);
    }
}

/// The sizes that the queue's applications request show how many containers make up the reserved total.
fn from_queue(cluster: &Cluster, apps: &[usize], partition: &str, reserved: Resources) -> Reservation {
    let sizes = requested_sizes(cluster.apps_at(apps), partition, reserved);
    let exact_divisor = sizes.iter().copied().filter(|size| reserved[MEMORY] % size[MEMORY] == 0).max();
    let size = exact_divisor.or(sizes.iter().copied().max()).unwrap_or(reserved);
    let nodes = (reserved[MEMORY] as u64).div_ceil(size[MEMORY] as u64);
    Reservation { partition: partition.to_owned(), size, nodes }
}

fn from_metrics(cluster: &Cluster, totals: &Totals) -> Option<Reservation> {
    if totals.containers_reserved <= 0 || totals.reserved_mb <= 0 {
        return None;
    }
    let reserved = Resources::new(totals.reserved_mb, totals.reserved_virtual_cores);
    let average = reserved.map(|value| value / totals.containers_reserved);
    let sizes = requested_sizes(cluster.apps.iter(), NO_LABEL, reserved);
    let is_one_size = sizes.iter().any(|size| size[MEMORY] == average[MEMORY]);
    let size = if is_one_size { average } else { sizes.into_iter().fold(average, Resources::each_max) };
    Some(Reservation { partition: NO_LABEL.to_owned(), size, nodes: wire::count(totals.containers_reserved) })
}

/// Returns the requested container sizes that could be part of `reserved`.
fn requested_sizes<'a>(apps: impl Iterator<Item = &'a App>, partition: &str, reserved: Resources) -> Vec<Resources> {
    let apps = apps.filter(|app| app.is_activated() && !app.has_hidden_sizes());
    let asks = apps.flat_map(|app| &app.asks).filter(|ask| ask.partition == partition);
    asks.map(|ask| ask.size).filter(|size| size[MEMORY] <= reserved[MEMORY]).collect()
}
