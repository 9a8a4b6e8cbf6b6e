//! Checks a file without a cluster.

use std::path::Path;
use std::sync::Arc;

use yarn_client::ConfDir;
use yarn_client::rest::Release;
use yarn_config::check;
use yarn_config::from_file::{self, Installation};
use yarn_config::properties::Properties;
use yarn_config::site::SourcedProperties;
use yarn_config::xml::Element;
use yarn_error::{Error, Result};
use yarn_model::{
    Cluster, Estimate, Load, NodeSet, ReleaseRules, ResourceTypes, Resources, SchedulerKind, Setting, SettingSource,
};
use yarn_scheduler::resolve;

use super::baseline::require_two_files;
use super::flags::PlanFlags;
use super::new_file::{NewFile, read_before};
use super::report::PlanReport;
use crate::report_parts::Assumption;

const DEFAULT_RELEASE: &str = "3.4";

pub fn plan(flags: &PlanFlags, path: &Path) -> Result<PlanReport> {
    require_two_files(flags)?;
    let file = NewFile::read(path)?;
    let release = flags.release.as_deref().unwrap_or(DEFAULT_RELEASE);
    // A version with only two numbers would be taken for a vendor's.
    let rules =
        Release::rules_of(&if release.split('.').count() == 2 { format!("{release}.0") } else { release.to_owned() });
    let site = read_site(flags)?;

    let mut running = None;
    let mut written = None;
    if let Some(before) = &flags.before {
        let root = read_before(before)?;
        let cluster = without_nodes(&root, before, &site, rules)?;
        file.require_scheduler(cluster.scheduler, "--before is for")?;
        written = Some(check::settings_by_name(&root, &site.properties));
        running = Some(cluster);
    }
    let result = file.check(rules, &site, running.as_ref(), written.as_ref(), &flags.ignore);
    let assumptions = assumptions(flags, release, file.document.root().and(result.scheduler), &site);
    Ok(PlanReport::offline(result, release, assumptions, flags.expand))
}

/// Only `--conf` is read, so that the answer does not depend on the host.
fn read_site(flags: &PlanFlags) -> Result<SourcedProperties> {
    let Some(directory) = flags.common.source().conf else {
        return Ok(SourcedProperties {
            properties: Properties::default(),
            source: SettingSource::File,
            is_complete: false,
        });
    };
    let found = ConfDir::find(Some(&directory))?.map(|directory| directory.read_site("yarn")).transpose()?.flatten();
    let properties = found.ok_or_else(|| {
        Error::new(format!("{} has no yarn-site.xml", directory.display()))
            .help("with --offline, --conf is only needed for that file")
    })?;
    Ok(SourcedProperties { properties, source: SettingSource::File, is_complete: true })
}

/// Returns the cluster that has just started with this file.
fn without_nodes(root: &Element, path: &Path, site: &SourcedProperties, rules: ReleaseRules) -> Result<Cluster> {
    let installation = Installation { rules, types: ResourceTypes::default(), labels: Vec::new() };
    let mut configuration =
        from_file::configuration(root, &path.display().to_string(), site, installation, |_| Ok(None))?;
    if !site.is_complete {
        // Without yarn-site.xml, a queue's own maximum allocation is the only one that is known.
        configuration.settings.maximum_allocation = Setting::inferred(Estimate::exact(Resources::UNLIMITED));
    }
    Ok(resolve(Arc::new(configuration), NodeSet::default(), Load::default()))
}

fn assumptions(
    flags: &PlanFlags,
    release: &str,
    scheduler: Option<SchedulerKind>,
    site: &SourcedProperties,
) -> Vec<Assumption> {
    let mut text = format!("The cluster runs Apache Hadoop {release}.");
    if flags.release.is_none() {
        text += " For another release, pass --release.";
    }
    let mut all = vec![Assumption::assumed("release", text)];
    let left_out = match scheduler {
        None => return all,
        Some(SchedulerKind::Fair) => {
            "whether a busy queue would become a parent or a leaf, and whether each resource type exists"
        }
        Some(_) if flags.before.is_some() => {
            "whether stopped queues are empty, whether node labels and resource types exist, and whether absolute capacities fit the nodes"
        }
        Some(_) => {
            "whether a running queue would be removed, converted or given smaller containers, whether node labels \
             and resource types exist, and whether absolute capacities fit the nodes"
        }
    };
    let text = format!("These checks need the running cluster, and were left out: {left_out}.");
    all.push(Assumption::unknown("offline", text).settled_by("--rm or --from BUNDLE in place of --offline".to_owned()));
    if scheduler == Some(SchedulerKind::Capacity) && !site.is_complete {
        let text = "The queues' largest containers were not compared with the cluster's.";
        all.push(Assumption::unknown("allocation", text).settled_by("--conf DIR with yarn-site.xml".to_owned()));
    }
    all
}
