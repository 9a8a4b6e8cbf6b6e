//! The trait for reading what differs between the schedulers' replies.

use yarn_config::properties::Properties;
use yarn_config::site::{AllocationEvidence, SourcedProperties};
use yarn_config::xml::Element;
use yarn_error::Result;
use yarn_model::{
    Cluster, Configuration, DerivedValue, FileUse, Load, QueueConfiguration, QueueId, QueueLoad, Resources, Setting,
    UNLIMITED,
};

use crate::{LocalFile, Source};

/// One scheduler's `/scheduler` reply.
pub trait SchedulerReader: Send {
    /// Returns the parent queues that are in use and list no child queue, which means that their list is missing.
    fn parents_without_children(&self) -> Vec<&str> {
        Vec::new()
    }

    /// Returns the leaves in which an application waits, requests or reserves containers. Returns `None` if the reply
    /// does not show that.
    fn leaves_with_demand(&self) -> Option<Vec<LeafWithDemand>> {
        None
    }

    /// Adds what the reply shows. The configuration already has its release rules and resource types.
    fn read_into(&self, shown: &mut Shown);

    /// Merges the scheduler's store into `configuration`, or else its file if that matches the running cluster.
    fn merge_file(
        &self,
        running: &Cluster,
        configuration: &mut Configuration,
        sources: &ConfigurationSources,
    ) -> Result<FileUse>;

    /// Returns the leaf in which every application runs, whichever queue it has named.
    fn only_leaf(&self) -> Option<QueueId> {
        None
    }

    /// Completes the applications from the queues' counts and usage, and the other way round.
    fn reconcile_apps(&self, _cluster: &mut Cluster) {}
}

/// Where the settings are that `/scheduler` does not show.
pub struct ConfigurationSources<'a> {
    pub site: &'a SourcedProperties,
    /// The content of the scheduler's configuration store.
    pub store: Option<&'a Properties>,
    pub files: &'a dyn Source,
}

pub struct LeafWithDemand {
    pub path: String,
    /// The number of applications that the scheduler counts in it.
    pub apps: u64,
}

/// What `/scheduler` shows, split into the arguments of `resolve`.
#[derive(Default)]
pub struct Shown {
    pub configuration: Configuration,
    pub load: Load,
    /// For each queue, the values that the scheduler has derived.
    pub derived: Vec<Vec<DerivedValue>>,
    pub allocations: AllocationEvidence,
}

impl Shown {
    pub fn add_queue(&mut self, queue: QueueConfiguration, load: QueueLoad, derived: Vec<DerivedValue>) -> QueueId {
        self.load.queues.push(QueueLoad { path: queue.path.clone(), ..load });
        self.derived.push(derived);
        self.configuration.add_queue(queue)
    }

    /// The reply shows each queue's maximum allocation after inheritance. This marks the resources that equal the
    /// parent's or the cluster's as inherited, so that they follow a change there.
    pub fn mark_inherited_max_allocations(&mut self) {
        let of_cluster = self.configuration.settings.maximum_allocation.get().unwrap_or_default().likely;
        let queues = &mut self.configuration.queues;
        for id in (0..queues.len()).rev() {
            let of_parent = queues[id].parent.and_then(|parent| queues[parent].settings.max_allocation.get());
            if let Setting::Set(own, _) = &mut queues[id].settings.max_allocation {
                let inherited: Resources = of_parent.unwrap_or(of_cluster);
                *own = own.zip(inherited, |own, inherited| if own == inherited { UNLIMITED } else { own });
                self.configuration.rules.inherits_max_allocation = true;
            }
        }
    }
}

/// The result of looking for a scheduler's file in the configuration directory.
pub enum SchedulerFile {
    Found { path: String, root: Element },
    NotUsable(FileUse),
}

pub fn open_file(source: &dyn Source, name: &str) -> Result<SchedulerFile> {
    Ok(match source.local_file(name)? {
        LocalFile::Xml { path, root } => SchedulerFile::Found { path, root },
        LocalFile::Unusable { path, reason } => SchedulerFile::NotUsable(FileUse::Ignored { path, reason }),
        LocalFile::Absent | LocalFile::Text(_) => SchedulerFile::NotUsable(FileUse::Absent),
    })
}
