//! Plans a change to a running cluster, or to the one in a bundle.

use yarn_client::Source;
use yarn_client::rest::running_containers::running_apps;
use yarn_config::check::catalogue::STORE_IN_USE;
use yarn_config::check::{Consequence, Problem};
use yarn_error::Result;
use yarn_model::FileUse;
use yarn_output::units::either;
use yarn_scheduler::plan::{self, Drain, Proposal};

use super::baseline::{self, Baseline};
use super::flags::PlanFlags;
use super::new_file::NewFile;
use super::nodes::{self, Place};
use super::recent_jobs;
use super::report::{ClusterResult, FileResult, PlanReport};
use crate::report_parts::{Assumption, cluster_assumptions};
use crate::steps::snapshot::require_apps;

const MAX_ATTEMPTS: &str = "yarn.resourcemanager.am.max-attempts";
const DEFAULT_MAX_ATTEMPTS: u32 = 2;

pub fn plan(flags: &PlanFlags, connect: impl FnOnce() -> Result<Box<dyn Source>>) -> Result<PlanReport> {
    // Faults in the local files are reported before the cluster is contacted.
    baseline::require_two_files(flags)?;
    let is_example = flags.has_no_change();
    let file =
        if is_example { Some(NewFile::example()) } else { flags.file.as_deref().map(NewFile::read) }.transpose()?;
    let places = nodes::places(&flags.drain)?;
    let source = connect().map_err(|error| match &error.help {
        Some(help) if file.is_some() && flags.common.source().from.is_none() => {
            let help = format!("{help}; --offline checks the file without a cluster");
            error.help(help)
        }
        _ => error,
    })?;
    let baseline = baseline::fetch(flags, source.as_ref())?;
    let snapshot = &baseline.snapshot;
    let mut assumptions = cluster_assumptions::for_cluster(snapshot);

    if is_example {
        let text = "No change was given, so this plans an example: docs/examples/capacity-scheduler.xml.";
        assumptions.push(Assumption::assumed("example", text));
    }

    let mut proposal = Proposal::default();
    let mut file_result = None;
    if let Some(file) = &file {
        let result = check_file(file, &baseline, &flags.ignore, &mut assumptions)?;
        if !result.cannot_be_loaded() {
            proposal.configuration = file.configuration(&snapshot.cluster, &baseline.settings.site)?;
        }
        file_result = Some(result);
    }
    if !places.is_empty() {
        proposal.drain = Some(drain(&places, source.as_ref(), &baseline, &mut assumptions)?);
    }
    proposal.added_nodes =
        flags.add_nodes.as_ref().map(|request| nodes::added(request, &snapshot.nodes)).transpose()?;

    let drained = proposal.drain.as_ref().map(|drain| drain.nodes.clone()).unwrap_or_default();
    let added = proposal.added_nodes.clone();
    let effect = plan::effect(&snapshot.cluster, &snapshot.nodes, proposal);
    let mut result = ClusterResult {
        snapshot,
        effect,
        drained,
        added,
        access: Vec::new(),
        moved: Vec::new(),
        is_bundle: source.is_bundle(),
    };
    if let Some(refreshed) = &result.effect.refreshed {
        result.access = plan::access_losses(&snapshot.cluster, refreshed);
        result.moved = recent_jobs::moved(source.as_ref(), &baseline, refreshed, &mut assumptions);
    }
    Ok(PlanReport::on_cluster(file_result, &result, assumptions, flags.expand))
}

fn check_file<'a>(
    file: &NewFile<'a>,
    baseline: &Baseline,
    ignored: &[String],
    assumptions: &mut Vec<Assumption>,
) -> Result<FileResult<'a>> {
    let snapshot = &baseline.snapshot;
    let cluster = &snapshot.cluster;
    let site = &baseline.settings.site;
    file.require_scheduler(cluster.scheduler, "the cluster runs")?;
    let mut result = file.check(cluster.configuration.rules, site, Some(cluster), baseline.written.as_ref(), ignored);
    if snapshot.has_scheduler_store || snapshot.file == FileUse::Store {
        let message =
            "the scheduler keeps its configuration in a store, so the plan treats the file as the store's new content";
        result.problems.insert(0, Problem::new(&STORE_IN_USE, Consequence::FailsRefresh, message.to_owned()));
    }
    if baseline.written.is_none() && file.document.root().is_some() {
        let text = "The file was compared only with what the ResourceManager shows, which leaves out the placement rules and some limits.";
        assumptions.push(Assumption::unknown("baseline", text).settled_by("--before with the running file".to_owned()));
    }
    Ok(result)
}

fn drain(
    places: &[Place],
    source: &dyn Source,
    baseline: &Baseline,
    assumptions: &mut Vec<Assumption>,
) -> Result<Drain> {
    let snapshot = &baseline.snapshot;
    require_apps(snapshot)?;
    let (positions, unknown) = nodes::drained(places, &snapshot.nodes)?;
    if !unknown.is_empty() {
        let text =
            format!("The exclude file also lists hosts that have left. The cluster has no {}.", either(&unknown));
        assumptions.push(Assumption::assumed("unknown-hosts", text));
    }
    let has_containers = positions.iter().any(|&position| snapshot.nodes[position].containers > 0);
    let apps =
        if has_containers { running_apps(source, &snapshot.cluster, &snapshot.nodes, usize::MAX)? } else { Vec::new() };
    let max_attempts = baseline.settings.site.properties.parsed(MAX_ATTEMPTS).unwrap_or(DEFAULT_MAX_ATTEMPTS);
    Ok(Drain { nodes: positions, apps, max_attempts })
}
