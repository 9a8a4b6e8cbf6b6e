//! The Capacity Scheduler's `SchedulerReader`.

use std::collections::BTreeMap;

use yarn_config::capacity::CapacityFile;
use yarn_error::Result;
use yarn_model::{Cluster, Configuration, FileUse, MEMORY, NO_LABEL, QueueId, Wait};

use super::queue_info::CapacityQueueInfo;
use super::queues;
use crate::LocalFile;
use crate::rest::scheduler_reader::{
    ConfigurationSources, LeafWithDemand, SchedulerFile, SchedulerReader, Shown, open_file,
};

pub struct CapacityReader {
    pub root: CapacityQueueInfo,
}

impl SchedulerReader for CapacityReader {
    fn parents_without_children(&self) -> Vec<&str> {
        self.root.parents_without_children()
    }

    fn leaves_with_demand(&self) -> Option<Vec<LeafWithDemand>> {
        let mut leaves = Vec::new();
        let mut unvisited = vec![&self.root];
        while let Some(queue) = unvisited.pop() {
            let path = queue.queue_path.as_ref()?;
            if let Some(apps) = queue.apps_if_in_demand() {
                leaves.push(LeafWithDemand { path: path.clone(), apps });
            }
            unvisited.extend(&queue.queues.0);
        }
        Some(leaves)
    }

    fn read_into(&self, shown: &mut Shown) {
        queues::add_tree(shown, &self.root);
    }

    fn merge_file(
        &self,
        running: &Cluster,
        configuration: &mut Configuration,
        sources: &ConfigurationSources,
    ) -> Result<FileUse> {
        let (file, file_use) = choose_file(running, sources)?;
        file.merge_into(configuration, |name| match sources.files.local_file(name)? {
            LocalFile::Text(text) => Ok(Some(text)),
            _ => Ok(None),
        })?;
        Ok(file_use)
    }

    fn reconcile_apps(&self, cluster: &mut Cluster) {
        if cluster.rules.shows_partitions {
            mark_held_apps(cluster);
        } else {
            infer_wait_reasons(cluster);
            infer_reservations(cluster);
        }
    }
}

fn choose_file<'a>(running: &Cluster, sources: &ConfigurationSources<'a>) -> Result<(CapacityFile<'a>, FileUse)> {
    let site = sources.site;
    if let Some(store) = sources.store {
        return Ok((CapacityFile::from_store(store, site), FileUse::Store));
    }
    Ok(match open_file(sources.files, "capacity-scheduler.xml")? {
        SchedulerFile::NotUsable(file_use) => (CapacityFile::absent(site), file_use),
        SchedulerFile::Found { path, root } => {
            let file = CapacityFile::parse(&root, &path, site)?;
            match file.mismatch(running) {
                Some(reason) => (CapacityFile::absent(site), FileUse::Ignored { path, reason }),
                None => (file, FileUse::Used { path }),
            }
        }
    })
}

/// The scheduler writes no diagnostics for an application that waits because of a limit on running applications.
fn mark_held_apps(cluster: &mut Cluster) {
    let mut unmarked: Vec<_> = cluster.queues.iter().map(|queue| queue.held_apps).collect();
    for app in cluster.apps.iter_mut().rev().filter(|app| app.wait == Some(Wait::Unexplained)) {
        if unmarked[app.queue] > 0 {
            unmarked[app.queue] -= 1;
            app.wait = Some(Wait::Held { by_user_limit: false });
        }
    }
}

/// Hadoop 2.7 has no diagnostics, and does not show which users are active. A user's pending applications are that
/// user's latest ones.
fn infer_wait_reasons(cluster: &mut Cluster) {
    let mut waiting = BTreeMap::<(QueueId, String), u64>::new();
    for app in cluster.apps.iter_mut().rev() {
        let users = &mut cluster.queues[app.queue].users;
        let Some(user) = users.iter_mut().find(|user| user.name == app.user) else { continue };
        user.asking |= !app.asks.is_empty();
        if app.wait.is_some() {
            let count = waiting.entry((app.queue, app.user.clone())).or_default();
            *count += 1;
            let is_pending = *count <= user.pending_apps;
            app.wait = Some(if is_pending { Wait::AmShare { by_user_limit: false } } else { Wait::Room });
        }
    }
}

/// Hadoop 2.7 does not show an application's reservations. They are the part of the user's usage that running
/// containers do not explain.
fn infer_reservations(cluster: &mut Cluster) {
    if !cluster.apps_complete {
        return;
    }
    let mut explained_mb = BTreeMap::<(QueueId, String), i64>::new();
    for app in &cluster.apps {
        *explained_mb.entry((app.queue, app.user.clone())).or_default() += app.used[MEMORY];
    }
    for app in cluster.apps.iter_mut().filter(|app| app.is_activated()) {
        let Some(ask) = app.asks.first() else { continue };
        let Some(user) = cluster.queues[app.queue].user(&app.user) else { continue };
        let explained = explained_mb.entry((app.queue, app.user.clone())).or_default();
        let containers = (user.used(NO_LABEL)[MEMORY] - *explained) / ask.size[MEMORY];
        app.reserved = ask.size.times(containers.max(0) as u64);
        *explained += app.reserved[MEMORY];
    }
}
