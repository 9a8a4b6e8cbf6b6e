//! The fields of the report. Their names are the documented JSON keys.

use std::collections::BTreeSet;
use std::path::Path;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_config::check::{Consequence, Problem};
use yarn_model::{SchedulerKind, Severity};
use yarn_output::units::Size;
use yarn_scheduler::plan::ChangeKind;
use yarn_scheduler::scheduler_of;

use super::cluster_result::ClusterResult;
use super::drain::{self, DrainRow};
use super::finding::FindingRow;
use super::rows::{AccessRow, AppRow, Edit, PlacementRow, QueueRow};
use crate::envelope::Envelope;
use crate::report_parts::{Assumption, ClusterInfo, label};

#[derive(Serialize, JsonSchema)]
pub struct NextStep {
    /// What to do first, and what the command is for.
    pub text: String,
    pub command: String,
}

/// What the checks have found in the planned file.
pub struct FileResult<'a> {
    pub path: &'a Path,
    /// `None` if the file is broken, and there is no cluster to tell.
    pub scheduler: Option<SchedulerKind>,
    pub problems: Vec<Problem>,
    /// `None` if the running file is not known.
    pub edits: Option<Vec<Edit>>,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Refresh {
    Accepted,
    Refused,
    Unknown,
}

#[derive(Clone, Copy, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Restart {
    Starts,
    Fails,
}

#[derive(Serialize, JsonSchema)]
pub struct PlanReport {
    #[serde(flatten)]
    pub(super) envelope: Envelope<Option<ClusterInfo>>,
    /// The planned file. It is null if only nodes change, and so are the three verdicts.
    pub(super) file: Option<String>,
    /// The Hadoop release that the answer is for.
    pub(super) release: String,
    /// Whether `refreshQueues` would load the file. It is `unknown` if that depends on what could not be read.
    pub(super) refresh: Option<Refresh>,
    /// Whether a ResourceManager would start with the file.
    pub(super) restart: Option<Restart>,
    /// Whether Hadoop would take every setting as it is written.
    pub(super) as_written: Option<bool>,
    pub(super) findings: Vec<FindingRow>,
    /// The settings whose text differs from the running file. It is null if that file is not known.
    pub(super) edits: Option<Vec<Edit>>,
    /// Every queue, in the order of the tree. A file that cannot be loaded changes none.
    pub(super) queues: Vec<QueueRow>,
    /// The applications that the change affects.
    pub(super) applications: Vec<AppRow>,
    pub(super) access: Vec<AccessRow>,
    pub(super) placements: Vec<PlacementRow>,
    pub(super) drain: Option<DrainRow>,
    pub(super) added_nodes: Option<AddedNodesRow>,
    /// What to run next. It is null if there is nothing to do.
    pub(super) next: Option<NextStep>,
    #[serde(skip)]
    pub(super) is_fair: bool,
    #[serde(skip)]
    pub(super) has_waiting_apps: bool,
    /// The scheduler's term for what a queue gets if all queues are busy.
    #[serde(skip)]
    pub(super) share_name: &'static str,
    #[serde(skip)]
    pub(super) expand: bool,
}

#[derive(Serialize, JsonSchema)]
pub struct AddedNodesRow {
    pub count: u64,
    /// The size of each.
    pub size: Size,
    pub label: Option<String>,
}

impl FileResult<'_> {
    /// Returns whether the file has no effect to plan. One that only a refresh refuses takes effect with a restart.
    pub fn cannot_be_loaded(&self) -> bool {
        self.any(Consequence::fails_refresh) && self.any(Consequence::fails_restart)
    }

    fn any(&self, test: fn(Consequence) -> bool) -> bool {
        self.problems.iter().any(|problem| test(problem.consequence))
    }
}

impl PlanReport {
    fn new(envelope: Envelope<Option<ClusterInfo>>, release: &str, file: Option<FileResult>, expand: bool) -> Self {
        let mut report = Self {
            envelope,
            file: None,
            release: release.to_owned(),
            refresh: None,
            restart: None,
            as_written: None,
            findings: Vec::new(),
            edits: None,
            queues: Vec::new(),
            applications: Vec::new(),
            access: Vec::new(),
            placements: Vec::new(),
            drain: None,
            added_nodes: None,
            next: None,
            is_fair: false,
            has_waiting_apps: false,
            share_name: "guarantee",
            expand,
        };
        let Some(file) = file else { return report };
        report.refresh = Some(if file.any(Consequence::fails_refresh) {
            Refresh::Refused
        } else if report.envelope.cluster.is_none() || file.any(|one| one == Consequence::MayFailRefresh) {
            Refresh::Unknown
        } else {
            Refresh::Accepted
        });
        report.restart = Some(if file.any(Consequence::fails_restart) { Restart::Fails } else { Restart::Starts });
        report.as_written =
            Some(!file.any(|one| !matches!(one, Consequence::FailsRefresh | Consequence::MayFailRefresh)));
        report.file = Some(file.path.display().to_string());
        report.findings = file.problems.iter().map(FindingRow::from_problem).collect();
        report.edits = file.edits;
        report.is_fair = file.scheduler == Some(SchedulerKind::Fair);
        report
    }

    pub fn offline(file: FileResult, release: &str, assumptions: Vec<Assumption>, expand: bool) -> Self {
        Self::new(Envelope::new(None, assumptions), release, Some(file), expand)
    }

    pub fn on_cluster(
        file: Option<FileResult>,
        result: &ClusterResult,
        assumptions: Vec<Assumption>,
        expand: bool,
    ) -> Self {
        let ClusterResult { snapshot, effect, .. } = result;
        let cluster = &snapshot.cluster;
        let envelope = Envelope::new(Some(ClusterInfo::new(snapshot)), assumptions);
        let mut report = Self::new(envelope, &snapshot.release, file, expand);
        report.share_name = scheduler_of(cluster.scheduler).share_name();
        report.has_waiting_apps = cluster.apps.iter().any(|app| app.wait.is_some() || !app.asks.is_empty());
        report.queues = effect.queues.iter().map(|queue| QueueRow::new(queue, &cluster.types)).collect();
        let last_attempts: BTreeSet<_> =
            effect.drain.iter().flat_map(|drain| &drain.last_attempts).map(|(app, _)| app).collect();
        for change in &effect.applications {
            let is_last_attempt = last_attempts.contains(&cluster.apps[change.position].id);
            report.applications.push(AppRow::new(change, cluster, is_last_attempt));
        }
        report.access = result.access.iter().map(AccessRow::new).collect();
        report.placements = result.moved.iter().map(PlacementRow::new).collect();
        report.added_nodes = result.added.as_ref().map(|group| AddedNodesRow {
            count: group.nodes,
            size: Size::new(&cluster.types, group.total),
            label: label(&group.partition),
        });
        if let Some(effect) = &effect.drain {
            let row = DrainRow::new(result, effect, &report.applications);
            report.findings.extend(drain::findings(snapshot, effect, &report.applications));
            report.envelope.assumptions.extend(row.assumptions(effect));
            report.drain = Some(row);
        }
        if !effect.is_preemption_confirmed && report.count(ChangeKind::Preempted) > 0 {
            let text = "Queues preempt only if the allocation file gives them a timeout, and that file was not read.";
            report.envelope.assumptions.push(Assumption::unknown("preemption", text).settled_by("--before".to_owned()));
        }
        report
    }

    /// A finding that explains a failed refresh or restart stays.
    pub fn ignore(&mut self, ids: &[String]) {
        let is_ignored = |finding: &FindingRow| ids.iter().any(|id| id == finding.id);
        self.findings
            .retain(|finding| !is_ignored(finding) || finding.details.fails_refresh || finding.details.fails_restart);
    }

    /// Every failed refresh or restart has a finding that is an error.
    pub fn fails(&self, lowest: Severity) -> bool {
        self.findings.iter().any(|finding| finding.severity >= lowest)
    }

    pub(super) fn count(&self, kind: ChangeKind) -> usize {
        self.applications.iter().filter(|app| app.change == kind).count()
    }

    /// Returns whether the change has any effect on queues, applications or users.
    pub(super) fn has_effect(&self) -> bool {
        self.queues.iter().any(|queue| queue.changed)
            || !self.applications.is_empty()
            || !self.access.is_empty()
            || !self.placements.is_empty()
    }
}
