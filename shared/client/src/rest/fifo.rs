//! The FIFO Scheduler's reply. It has one queue, and no file of its own.

use yarn_error::Result;
use yarn_model::{
    Cluster, Configuration, FileUse, QueueConfiguration, QueueId, QueueLoad, ROOT, Resources, SchedulerKind,
};

use super::scheduler_reader::{ConfigurationSources, SchedulerReader, Shown};

pub struct FifoReader {
    pub minimum_memory: Option<i64>,
}

impl SchedulerReader for FifoReader {
    fn read_into(&self, shown: &mut Shown) {
        shown.configuration.scheduler = SchedulerKind::Fifo;
        shown.configuration.placement.known = true;
        shown.allocations.reported_minimum = self.minimum_memory.filter(|&mb| mb > 0).map(|mb| Resources::new(mb, 1));
        let root = QueueConfiguration { path: "root".into(), ..QueueConfiguration::default() };
        let leaf = QueueConfiguration { path: "default".into(), parent: Some(ROOT), is_leaf: true, ..root.clone() };
        for queue in [root, leaf] {
            shown.add_queue(queue, QueueLoad::default(), Vec::new());
        }
    }

    fn merge_file(&self, _: &Cluster, _: &mut Configuration, _: &ConfigurationSources) -> Result<FileUse> {
        Ok(FileUse::Absent)
    }

    fn only_leaf(&self) -> Option<QueueId> {
        Some(ROOT + 1)
    }
}
