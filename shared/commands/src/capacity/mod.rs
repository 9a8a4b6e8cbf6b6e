//! `yarn-capacity`: how full are the queues and nodes?

mod config_findings;
pub mod flags;
pub mod report;
mod usage;

use std::process::ExitCode;
use std::time::Duration;

use flags::{CapacityFlags, GroupBy};
use report::{CapacityOptions, CapacityReport};
use yarn_client::{Demo, Source, rest};
use yarn_config::check::Problem;
use yarn_error::{Error, Result};
use yarn_model::{App, NO_LABEL, QueueId, ROOT, Snapshot};
use yarn_output::console::Console;
use yarn_scheduler::{Diagnosis, LimitId};

use super::definition::{Completion, Definition, generated_files};
use super::report_parts::{catalogue, plan_findings};
use super::run::{Status, run};
use super::steps::diagnoses::{Blacklists, diagnose_all};
use super::steps::snapshot::{queue_named, require_apps, with_inferred_settings};

const MIN_WATCH_INTERVAL: Duration = Duration::from_secs(1);
const MAX_BACKOFF: Duration = Duration::from_secs(60);

pub const DEFINITION: Definition = Definition {
    name: "yarn-capacity",
    summary: "how full are the queues and nodes?",
    flags: <CapacityFlags as clap::CommandFactory>::command,
    arguments: Some(Completion::Queues),
    queues: Completion::Queues,
    takes_files: false,
    demo: Demo::WITHOUT_LOGS,
    demo_arguments: "",
    files: generated_files!("yarn-capacity"),
};

/// Runs `yarn-capacity`: prints the answer or the error, and returns the exit status.
pub fn yarn_capacity(flags: &CapacityFlags) -> ExitCode {
    run(&DEFINITION, &flags.common, |console| {
        if let Some(warning) = flags.mem.as_ref().and_then(|size| size.warning("--mem")) {
            console.warn(&warning);
        }
        // A wrong ID is reported before the cluster is contacted.
        ignored_findings(flags)?;
        if flags.prints_metrics() && flags.watch.is_some() {
            return Err(Error::new("--watch cannot be used with -o prometheus, because a file has each metric once")
                .help("run the command from cron or a systemd timer"));
        }
        let source = yarn_client::open(&flags.common.source(), DEFINITION.demo, console.tracer())?;
        if flags.prints_metrics() {
            return print_metrics(flags, console, source.as_ref());
        }
        if let Some(interval) = flags.watch {
            return watch(flags, console, source.as_ref(), interval.max(MIN_WATCH_INTERVAL));
        }
        let (report, status) = report(flags, source.as_ref())?;
        console.answer(&report)?;
        Ok(status)
    })
}

/// Prints a new report at each interval, until the output is closed. If a refresh fails, as during a failover, the
/// error is printed and the refresh is retried later.
fn watch(flags: &CapacityFlags, console: &Console, source: &dyn Source, interval: Duration) -> Result<Status> {
    let (mut current, mut status) = report(flags, source)?;
    while console.frame(&current)? {
        let mut pause = interval;
        (current, status) = loop {
            std::thread::sleep(pause);
            source.reset_timeout();
            match report(flags, source) {
                Ok(next) => break next,
                Err(error) => console.error(&error),
            }
            pause = (pause * 2).min(MAX_BACKOFF).max(interval);
        };
    }
    Ok(status)
}

fn ignored_findings(flags: &CapacityFlags) -> Result<Vec<LimitId>> {
    let of_limits = flags.checks.ignore.iter().filter(|id| plan_findings::all().all(|check| check.id != *id));
    of_limits.map(|id| catalogue::find(id)).collect()
}

/// Fetches a snapshot, and returns the report for it.
pub(super) fn report(flags: &CapacityFlags, source: &dyn Source) -> Result<(CapacityReport, Status)> {
    let analysis = Analysis::fetch(flags, source)?;
    Ok(analysis.report(flags.label.as_deref().unwrap_or(NO_LABEL), flags.by))
}

/// Prints the metrics of the partition of `--label`, or else of every partition.
fn print_metrics(flags: &CapacityFlags, console: &Console, source: &dyn Source) -> Result<Status> {
    let analysis = Analysis::fetch(flags, source)?;
    let labels = analysis.snapshot.cluster.labels.iter().map(|label| label.name.as_str());
    let partitions: Vec<&str> = match &flags.label {
        Some(label) => vec![label],
        None => [NO_LABEL].into_iter().chain(labels).collect(),
    };
    let (reports, statuses): (Vec<_>, Vec<_>) =
        partitions.iter().map(|partition| analysis.report(partition, Some(GroupBy::User))).unzip();
    console.metrics(&report::to_metrics(&reports))?;
    Ok(statuses.into_iter().max().unwrap_or(Status::Fine))
}

/// What the reports of all partitions have in common.
struct Analysis<'a> {
    flags: &'a CapacityFlags,
    snapshot: Snapshot,
    queue: Option<QueueId>,
    diagnoses: Vec<Diagnosis>,
    ignored: Vec<LimitId>,
    config_problems: Vec<Problem>,
}

impl<'a> Analysis<'a> {
    fn fetch(flags: &'a CapacityFlags, source: &dyn Source) -> Result<Self> {
        let ignored = ignored_findings(flags)?;
        let (snapshot, settings) = rest::fetch_snapshot_and_settings(source)?;
        let mut snapshot = with_inferred_settings(&flags.common, snapshot);
        let mut config_problems = Vec::new();
        // Without the applications, a check would pass and the metrics would show no findings.
        if flags.fails_on().is_some() || flags.prints_metrics() {
            require_apps(&snapshot)?;
            config_problems = config_findings::problems(source, &snapshot, &settings);
        }
        let queue = flags.queue().map(|name| queue_named(&snapshot, name)).transpose()?;
        if let Some(label) = &flags.label {
            require_label(&snapshot, label)?;
        }
        let waiting = waiting_apps(&snapshot, queue.unwrap_or(ROOT), flags.label.as_deref());
        let diagnoses = diagnose_all(source, &mut snapshot, &waiting, Blacklists::IfUncertain);
        config_problems.retain(|problem| {
            !flags.checks.ignore.iter().any(|id| id == problem.check.id)
                && queue.is_none_or(|top| config_findings::is_within(problem, &snapshot.cluster.queues[top].path))
        });
        Ok(Self { flags, snapshot, queue, diagnoses, ignored, config_problems })
    }

    fn report(&self, partition: &str, by: Option<GroupBy>) -> (CapacityReport, Status) {
        let Self { flags, snapshot, queue, .. } = self;
        let job = flags.job(snapshot, partition);
        let summary =
            yarn_scheduler::summarize_partition(&snapshot.cluster, &snapshot.nodes, queue.unwrap_or(ROOT), &job);
        let mut findings = yarn_scheduler::findings(&snapshot.cluster, &snapshot.nodes, &summary, &self.diagnoses);
        findings.retain(|finding| !self.ignored.contains(&finding.id));
        // A label that no node has is a problem only if someone asks about it, or if an application waits for it.
        let is_unused_label = partition != NO_LABEL && snapshot.nodes.iter().all(|node| node.partition != partition);
        if is_unused_label && flags.label.is_none() {
            findings.retain(|finding| !finding.apps.is_empty());
        }

        let fails_on = flags.fails_on();
        let options = CapacityOptions {
            queue: *queue,
            has_container_size: flags.mem.is_some(),
            nodes: flags.nodes,
            by,
            check: fails_on.is_some(),
            expand: flags.expand,
        };
        let mut report = CapacityReport::new(snapshot, &job, &summary, &findings, options);
        report.add_config_findings(&self.config_problems);
        let fails = fails_on.is_some_and(|lowest| report.has_finding_of(lowest));
        (report, Status::found_if(fails))
    }
}

fn require_label(snapshot: &Snapshot, label: &str) -> Result<()> {
    let known: Vec<_> = snapshot.cluster.labels.iter().map(|label| label.name.clone()).collect();
    if known.iter().any(|name| name == label) {
        return Ok(());
    }
    let message = yarn_scheduler::unknown_label(label.to_owned(), known).explain(snapshot);
    Err(Error::new(message).help("leave out --label to see the default partition"))
}

/// Returns the positions of the applications below `top` that need containers. Without a label, all partitions count.
fn waiting_apps(snapshot: &Snapshot, top: QueueId, label: Option<&str>) -> Vec<usize> {
    let cluster = &snapshot.cluster;
    let is_waiting = |app: &App| {
        app.needs_containers()
            && cluster.is_within(app.queue, top)
            && label.is_none_or(|label| app.asks.iter().any(|ask| ask.partition == label))
    };
    (0..cluster.apps.len()).filter(|&position| is_waiting(&cluster.apps[position])).collect()
}
