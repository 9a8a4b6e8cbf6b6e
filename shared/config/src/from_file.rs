//! Builds a configuration from files alone, without any reply from a ResourceManager.

use yarn_error::Result;
use yarn_model::{Configuration, Label, ReleaseRules, ResourceTypes, SchedulerKind};

use super::capacity::CapacityFile;
use super::fair::{AllocationFile, merge_site_settings};
use super::site::{self, AllocationEvidence, SourcedProperties};
use super::xml::Element;

/// What a configuration needs that is in neither the scheduler's file nor `yarn-site.xml`.
pub struct Installation {
    pub rules: ReleaseRules,
    pub types: ResourceTypes,
    pub labels: Vec<Label>,
}

/// Returns the configuration that a ResourceManager would start with. `root` is the content of the scheduler's file,
/// which is either `capacity-scheduler.xml` or an allocation file. `read_file` returns the text of another file in the
/// configuration directory.
pub fn configuration(
    root: &Element,
    path: &str,
    site: &SourcedProperties,
    installation: Installation,
    read_file: impl FnOnce(&str) -> Result<Option<String>>,
) -> Result<Configuration> {
    let Installation { rules, types, labels } = installation;
    let mut configuration = Configuration { rules, types, labels, ..Configuration::default() };
    site::merge_into(&mut configuration, site, &AllocationEvidence::default());
    if root.name == "allocations" {
        let file = AllocationFile::parse(root, path)?;
        configuration.scheduler = SchedulerKind::Fair;
        configuration.queues = file.declared_queues(rules);
        merge_site_settings(&mut configuration, site);
        file.merge_into(&mut configuration, site);
    } else {
        let file = CapacityFile::parse(root, path, site)?;
        configuration.scheduler = SchedulerKind::Capacity;
        configuration.queues = file.declared_queues();
        file.merge_into(&mut configuration, read_file)?;
    }
    Ok(configuration)
}
