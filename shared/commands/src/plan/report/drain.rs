//! The drained nodes, and the findings about them.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_config::check::Consequence::{Doubtful, Harmful};
use yarn_config::check::Problem;
use yarn_model::{AppId, MEMORY, Snapshot};
use yarn_output::units::{Size, counted, memory};
use yarn_scheduler::plan::{ChangeKind, DrainEffect, LastAttempt};

use super::cluster_result::ClusterResult;
use super::finding::FindingRow;
use super::rows::AppRow;
use crate::report_parts::Assumption;
use crate::report_parts::plan_findings::{CONTAINER_TOO_LARGE, EMPTY_PARTITION, LAST_ATTEMPT, NO_ROOM};

#[derive(Serialize, JsonSchema)]
pub struct DrainRow {
    /// The IDs of the nodes.
    pub nodes: Vec<String>,
    /// What the usable ones among them have.
    pub total: Size,
    /// The containers on the nodes, including the AMs.
    pub containers: u64,
    pub ams: u64,
    /// The containers on the nodes whose applications could not be found.
    pub unlisted_containers: u64,
    /// Whether every lost container is replaced at once.
    pub fits: bool,
    #[serde(skip)]
    pub is_from_bundle: bool,
    #[serde(skip)]
    pub can_be_graceful: bool,
}

impl DrainRow {
    pub fn new(result: &ClusterResult, effect: &DrainEffect, apps: &[AppRow]) -> Self {
        let snapshot = result.snapshot;
        let nodes = || result.drained.iter().map(|&position| &snapshot.nodes[position]);
        let total = nodes().filter(|node| node.is_usable()).map(|node| node.total).sum();
        Self {
            nodes: nodes().map(|node| node.id.to_string()).collect(),
            total: Size::new(&snapshot.cluster.types, total),
            containers: nodes().map(|node| node.containers).sum(),
            ams: apps.iter().filter(|app| app.change == ChangeKind::LosesAm).count() as u64,
            unlisted_containers: effect.unlisted_containers,
            fits: effect.unlisted_fit && apps.iter().all(|app| missing_containers(app) == 0),
            is_from_bundle: result.is_bundle,
            can_be_graceful: snapshot.cluster.rules.file.tracks_graceful_decommissioning,
        }
    }

    pub fn assumptions(&self, effect: &DrainEffect) -> Vec<Assumption> {
        let mut all = Vec::new();
        if self.containers > 0 {
            let text = "The nodes stop at once, and each application asks for its lost containers again.";
            all.push(Assumption::assumed("drain", text));
        }
        if self.ams > 0 {
            let text = "Each application has the cluster's default number of attempts. Its own limit is not shown, and one that allows a single attempt would fail with its AM.";
            all.push(Assumption::assumed("max-attempts", text));
        }
        if self.unlisted_containers > 0 {
            let text = format!(
                "The applications of {} with {} on these nodes could not be found. They were compared only with the free memory.",
                counted(self.unlisted_containers, "container"),
                memory(effect.unlisted[MEMORY])
            );
            let source =
                if self.is_from_bundle { "a live cluster or a bundle of yarn-collect scheduler, as " } else { "" };
            all.push(
                Assumption::unknown("containers", text)
                    .settled_by(format!("{source}a user who may view all applications")),
            );
        }
        all
    }
}

fn missing_containers(app: &AppRow) -> u64 {
    app.replaced.map_or(0, |replaced| app.containers - replaced)
}

fn about_apps(problem: Problem, apps: impl IntoIterator<Item = impl ToString>) -> FindingRow {
    FindingRow {
        applications: apps.into_iter().map(|app| app.to_string()).collect(),
        ..FindingRow::from_problem(&problem)
    }
}

pub fn findings(snapshot: &Snapshot, effect: &DrainEffect, apps: &[AppRow]) -> Vec<FindingRow> {
    let mut findings = last_attempts(effect);
    for partition in &effect.emptied_partitions {
        let which =
            if partition.is_empty() { "without a label".to_owned() } else { format!("with the label {partition}") };
        let users = snapshot.cluster.apps.iter().filter(|app| {
            !app.is_placeholder && (!app.used_in(partition).is_none() || !app.asked_in(partition).is_none())
        });
        let problem = Problem::new(&EMPTY_PARTITION, Harmful, format!("no usable node {which} would be left"));
        findings.push(about_apps(problem, users.map(|app| app.id)));
    }
    for (&size, apps) in &effect.unplaceable {
        let size = Size::new(&snapshot.cluster.types, size);
        let message = format!(
            "containers of {size} would fit on no node, and are needed by {}",
            counted(apps.len(), "application")
        );
        findings.push(about_apps(Problem::new(&CONTAINER_TOO_LARGE, Harmful, message), apps));
    }
    for (partition, before, after) in effect.smaller_containers.iter().filter(|_| effect.unplaceable.is_empty()) {
        let place = if partition.is_empty() { String::new() } else { format!(" with the label {partition}") };
        let message = format!(
            "the largest possible container{place} would shrink from {} to {}",
            memory(*before),
            memory(*after)
        );
        findings.push(FindingRow::from_problem(&Problem::new(&CONTAINER_TOO_LARGE, Doubtful, message)));
    }
    findings.extend(no_room(effect, apps));
    findings
}

fn last_attempts(effect: &DrainEffect) -> Vec<FindingRow> {
    let finding = |(kind, result): (LastAttempt, &str)| {
        let apps: Vec<AppId> =
            effect.last_attempts.iter().filter(|(_, own)| *own == kind).map(|(app, _)| *app).collect();
        let message = format!("{} would lose the last attempt, {result}", counted(apps.len(), "application"));
        (!apps.is_empty()).then(|| about_apps(Problem::new(&LAST_ATTEMPT, Harmful, message).uncertain(), apps))
    };
    let kinds = [
        (LastAttempt::Fails, "and YARN starts no other"),
        (LastAttempt::CountedByFramework, "after which YARN starts another but Spark and MapReduce cannot go on"),
    ];
    kinds.into_iter().filter_map(finding).collect()
}

fn no_room(effect: &DrainEffect, apps: &[AppRow]) -> Option<FindingRow> {
    let fails = |app: &AppRow| {
        effect.last_attempts.iter().any(|(id, kind)| *kind == LastAttempt::Fails && id.to_string() == app.id)
    };
    let short: Vec<_> = apps.iter().filter(|app| missing_containers(app) > 0 && !fails(app)).collect();
    let message = if !short.is_empty() {
        let missing: u64 = short.iter().map(|app| missing_containers(app)).sum();
        format!("{} of {} would have to wait", counted(missing, "lost container"), counted(short.len(), "application"))
    } else if !effect.unlisted_fit {
        format!("the other nodes do not have {} free for the lost containers", memory(effect.unlisted[MEMORY]))
    } else {
        return None;
    };
    Some(about_apps(Problem::new(&NO_ROOM, Doubtful, message).uncertain(), short.iter().map(|app| &app.id)))
}
