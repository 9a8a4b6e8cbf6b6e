//! The Fair Scheduler's `SchedulerReader`.

use yarn_config::fair::{AllocationFile, allocation_file_name, merge_site_settings};
use yarn_error::Result;
use yarn_model::{Cluster, Configuration, FileUse, NO_LABEL, SchedulerKind};

use super::queues::FairQueueInfo;
use crate::rest::scheduler_reader::{ConfigurationSources, SchedulerFile, SchedulerReader, Shown, open_file};

pub struct FairReader {
    pub root: FairQueueInfo,
}

impl SchedulerReader for FairReader {
    fn parents_without_children(&self) -> Vec<&str> {
        self.root.parents_without_children()
    }

    fn read_into(&self, shown: &mut Shown) {
        shown.configuration.scheduler = SchedulerKind::Fair;
        self.root.add_to(shown, None);
    }

    fn merge_file(
        &self,
        running: &Cluster,
        configuration: &mut Configuration,
        sources: &ConfigurationSources,
    ) -> Result<FileUse> {
        let site = sources.site;
        merge_site_settings(configuration, site);
        let (path, root) = match open_file(sources.files, allocation_file_name(site))? {
            SchedulerFile::Found { path, root } => (path, root),
            SchedulerFile::NotUsable(file_use) => return Ok(file_use),
        };
        let file = AllocationFile::parse(&root, &path)?;
        if let Some(reason) = file.mismatch(running, site) {
            return Ok(FileUse::Ignored { path, reason });
        }
        file.merge_into(configuration, site);
        file.refine_maximums(configuration, running);
        Ok(FileUse::Used { path })
    }

    fn reconcile_apps(&self, cluster: &mut Cluster) {
        let minimum_allocation = cluster.settings.minimum.likely;
        for app in &cluster.apps {
            let queue = &mut cluster.queues[app.queue];
            // The reply counts applications that are not runnable as pending.
            if app.is_held() && queue.pending_apps > 0 {
                queue.pending_apps -= 1;
                queue.held_apps += 1;
            }
            // Hadoop 2.7 shows no AM usage, so it is the sum of the running AMs.
            let share = queue.share_mut(NO_LABEL);
            if share.am_limit.is_none() && app.wait.is_none() {
                share.am_used += app.am.unwrap_or(minimum_allocation);
            }
        }
    }
}
