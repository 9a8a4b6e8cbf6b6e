//! Placeholder applications for demand that the queues show and no visible application explains.

use yarn_model::{App, Cluster, MEMORY, QueueId, ResourceRequest, Resources};
use yarn_scheduler::scheduler_of;

/// Adds a placeholder to each leaf with hidden demand, because that demand still competes for resources.
pub fn add_placeholders(cluster: &mut Cluster) {
    let apps = cluster.apps_by_queue();
    let placeholders: Vec<_> = cluster.leaves().filter_map(|leaf| placeholder(cluster, leaf, &apps[leaf])).collect();
    cluster.apps.extend(placeholders);
}

fn placeholder(cluster: &Cluster, leaf: QueueId, apps: &[usize]) -> Option<App> {
    let queue = &cluster.queues[leaf];
    let mut user = String::new();
    if scheduler_of(cluster.scheduler).shows_queue_users() {
        user = queue.users.iter().find(|user| user.asking)?.name.clone();
    }
    // The size of the containers is hidden. The minimum allocation fits into any free space.
    let size = cluster.settings.minimum.likely;
    let mut asks = Vec::new();
    for (partition, share) in &queue.shares {
        let visible: Resources = cluster.apps_at(apps).map(|app| app.asked_in(partition)).sum();
        let count = (share.pending - visible)[MEMORY] / size[MEMORY].max(1);
        if count > 0 {
            asks.push(ResourceRequest {
                partition: partition.clone(),
                size,
                count: count as u64,
                ..Default::default()
            });
        }
    }
    if asks.is_empty() {
        return None;
    }
    Some(App { user, queue: leaf, asks, is_placeholder: true, ..App::default() })
}
