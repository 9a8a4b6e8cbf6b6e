//! A finding as it is shown, in JSON and on screen.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_config::check::Problem;
use yarn_model::{MEMORY, Node, Snapshot};
use yarn_output::screen::Screen;
use yarn_output::units::{certainty, counted, either, memory};
use yarn_scheduler::{Evidence, Finding, Limit, LimitId, PartitionSummary};

use crate::report_parts::columns::optional_cell;
use crate::report_parts::{catalogue, finding, json_word};

pub type FindingRow = finding::Finding<Details>;

#[derive(Serialize, JsonSchema)]
pub struct Details {
    /// The queue that it affects. It is null for the whole cluster.
    queue: Option<String>,
}

impl FindingRow {
    pub const TSV: &str = "severity id certainty queue message";

    pub fn new(finding: &Finding, snapshot: &Snapshot, summary: &PartitionSummary) -> Self {
        let advice = match finding.evidence {
            Evidence::Hidden { .. } => "Run this as a user who may view the queue's applications.",
            _ if finding.is_node_restricted => {
                "Ask the application's owner to relax its locality or clear its blacklist."
            }
            _ => catalogue::advice(finding.id).1,
        };
        Self {
            id: finding.id.as_str(),
            severity: finding.severity,
            certainty: certainty(finding.certain),
            details: Details { queue: finding.queue.clone() },
            message: message(finding, snapshot, summary),
            advice,
            applications: finding.apps.iter().map(|&position| snapshot.cluster.apps[position].id.to_string()).collect(),
            nodes: nodes_of(finding, snapshot).iter().map(|node| node.id.to_string()).collect(),
        }
    }

    pub fn of_config(problem: &Problem) -> Self {
        let place = problem.location.as_ref().map(|location| format!(" (line {} of {})", location.line, location.file));
        Self {
            id: problem.check.id,
            severity: problem.consequence.severity(),
            certainty: certainty(problem.is_certain),
            details: Details { queue: problem.queue.clone() },
            message: format!("{}{}", problem.message, place.unwrap_or_default()),
            advice: problem.check.advice,
            applications: Vec::new(),
            nodes: Vec::new(),
        }
    }

    pub fn queue(&self) -> Option<&str> {
        self.details.queue.as_deref()
    }

    pub fn draw(&self, screen: &mut Screen) {
        self.draw_heading(screen, "");
        self.draw_line(screen, self.advice);
        if let Some(id) = self.applications.first() {
            self.draw_line(screen, &format!("For fixes: yarn-why {id}"));
        }
    }

    pub fn tsv(&self) -> Vec<String> {
        vec![
            json_word(self.severity),
            self.id.to_owned(),
            self.certainty.to_owned(),
            optional_cell(self.details.queue.as_ref()),
            self.message.clone(),
        ]
    }
}

fn nodes_of<'a>(finding: &Finding, snapshot: &'a Snapshot) -> Vec<&'a Node> {
    match &finding.evidence {
        Evidence::Nodes(positions) => positions.iter().map(|&position| &snapshot.nodes[position]).collect(),
        _ => Vec::new(),
    }
}

fn queue_of(finding: &Finding) -> &str {
    finding.queue.as_deref().unwrap_or("the cluster")
}

/// Returns the message without its final full stop.
fn message(finding: &Finding, snapshot: &Snapshot, summary: &PartitionSummary) -> String {
    let queue = queue_of(finding);
    match &finding.evidence {
        Evidence::Limit(limit) => limit_message(finding, limit, snapshot, summary),
        Evidence::Nodes(_) => nodes_message(finding.id, &nodes_of(finding, snapshot)),
        &Evidence::Starved { used_mb, guarantee_mb } => format!(
            "{queue} uses only {} of its {} guarantee, and {} cannot get more",
            memory(used_mb),
            memory(guarantee_mb),
            counted(finding.apps.len(), "application")
        ),
        &Evidence::Stranded { memory_mb, nodes } => {
            let reason = if finding.id == LimitId::NODES_STRANDED {
                " with no free vcore"
            } else {
                ", in pieces too small for any pending request"
            };
            format!("{} is free on {}{reason}", memory(memory_mb), counted(nodes, "node"))
        }
        Evidence::Stopped { apps } => format!("{queue} is stopped and still has {}", counted(apps, "application")),
        &Evidence::Hidden { waiting_apps, pending_mb } => format!(
            "{queue} has {} waiting and {} pending, and {} may not view those applications",
            counted(waiting_apps, "application"),
            memory(pending_mb),
            snapshot.caller.user
        ),
    }
}

fn limit_message(finding: &Finding, limit: &Limit, snapshot: &Snapshot, summary: &PartitionSummary) -> String {
    let queue = queue_of(finding);
    let apps = counted(finding.apps.len(), "application");
    let user = finding.apps.first().map_or("", |&position| &snapshot.cluster.apps[position].user);
    let title = limit.title(user);
    let details = limit.explain(snapshot);
    let free_mb = summary.free[MEMORY];
    if finding.id == LimitId::QUEUE_DEADLOCK {
        format!("AMs fill {queue}, and {apps} cannot get a container: {title}, {details}")
    } else if finding.id == LimitId::UNEXPLAINED {
        format!("{apps} got no AM for several minutes, and no visible limit explains that")
    } else if finding.is_node_restricted {
        format!("{apps} cannot get a container on the nodes that locality or a blacklist allows")
    } else if finding.apps.is_empty() {
        format!("{title} has no room for another AM: {details}")
    } else if limit.id == LimitId::USER_LIMIT && limit.partition == summary.partition && free_mb > 0 {
        format!("{title} blocks {apps} in {queue} while {} is free: {details}", memory(free_mb))
    } else {
        format!("{title} blocks {apps}: {details}")
    }
}

fn nodes_message(id: LimitId, nodes: &[&Node]) -> String {
    let verb = if nodes.len() == 1 { "is" } else { "are" };
    let subject = format!("{} {verb}", counted(nodes.len(), "node"));
    if id == LimitId::QUEUE_NO_NODES {
        return format!("no node is usable; {subject} out of service");
    }
    let state = if id == LimitId::NODE_LOST { "lost" } else { "unhealthy" };
    let ids: Vec<_> = nodes.iter().map(|node| node.id.to_string()).collect();
    let mut text = format!("{subject} {state}: {}", either(&ids).replace(" or ", " and "));
    if let Some(node) = nodes.iter().find(|node| !node.health.is_empty()) {
        text += &format!(" ({})", node.health);
    }
    text
}
