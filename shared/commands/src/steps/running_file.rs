//! Reads the scheduler's file in the configuration directory.

use yarn_client::rest::RawSettings;
use yarn_client::{LocalFile, Source};
use yarn_config::fair::allocation_file_name;
use yarn_config::xml::Element;
use yarn_model::{FileUse, SchedulerKind, Snapshot};
use yarn_scheduler::scheduler_of;

/// Returns the content of the file, if the snapshot has found that the cluster runs it.
pub fn running_file(source: &dyn Source, snapshot: &Snapshot, settings: &RawSettings) -> Option<Element> {
    let FileUse::Used { .. } = snapshot.file else { return None };
    let name = match snapshot.cluster.scheduler {
        SchedulerKind::Fair => allocation_file_name(&settings.site),
        other => scheduler_of(other).config_file()?,
    };
    match source.local_file(name) {
        Ok(LocalFile::Xml { root, .. }) => Some(root),
        _ => None,
    }
}
