//! The assumptions in an answer about a cluster's queues, in words.

use yarn_model::{FileUse, Gap, Skipped, Snapshot};
use yarn_output::units::counted;
use yarn_scheduler::{Unknown, scheduler_of};

use super::assumption::Assumption;

/// The ID of the assumption that lists the values in a reply that could not be read.
pub const UNREADABLE: &str = "unreadable";

/// Returns the assumptions that apply to every question about this cluster.
pub fn for_cluster(snapshot: &Snapshot) -> Vec<Assumption> {
    let mut all = Vec::new();
    match &snapshot.file {
        FileUse::Absent | FileUse::Store => {}
        FileUse::Used { path } => {
            let text = format!(
                "{path} is current. It agrees with what the ResourceManager shows, and supplied the other settings."
            );
            all.push(Assumption::assumed("scheduler-file", text));
        }
        FileUse::Ignored { path, reason } => {
            all.push(Assumption::assumed("scheduler-file", format!("{path} was not used. It {reason}.")));
        }
    }
    all.extend(snapshot.gaps.iter().map(|gap| for_gap(gap, snapshot)));
    all
}

fn for_gap(gap: &Gap, snapshot: &Snapshot) -> Assumption {
    let (id, text) = match gap {
        Gap::Configuration { reason } => (
            "configuration",
            format!(
                "The ResourceManager has this host's settings, or Hadoop's defaults. Its own could not be read: {reason}."
            ),
        ),
        Gap::Apps { reason: Some(reason) } => (
            "hidden-apps",
            format!("Applications request no more than their queues show. They could not be listed: {reason}."),
        ),
        Gap::Apps { reason: None } => (
            "hidden-apps",
            format!("Applications that {} cannot see request no more than their queues show.", snapshot.caller.user),
        ),
        Gap::Reservations { reason } => {
            ("reservations", format!("No node is reserved. Reservations could not be counted: {reason}."))
        }
        Gap::Metrics { reason } => {
            ("metrics", format!("Every node is listed. The cluster's metrics could not confirm that: {reason}."))
        }
        Gap::Labels { reason } => (
            "labels",
            format!("The only node labels are those that nodes or queues name. Labels could not be listed: {reason}."),
        ),
        Gap::Overview { reason } => (
            "overview",
            format!("The scheduler's overview has no other container size limits. It could not be read: {reason}."),
        ),
        Gap::Blacklists { apps, reason } => (
            "blacklists",
            format!(
                "No node is blacklisted. The blacklist could not be read for {}: {reason}.",
                counted(apps, "application")
            ),
        ),
        Gap::Skipped(skipped) if snapshot.cluster.has_skipped_values => {
            return Assumption::unknown(UNREADABLE, Skipped::sentence(skipped));
        }
        Gap::Skipped(skipped) => (UNREADABLE, Skipped::sentence(skipped)),
        Gap::Nodes { listed, counted } => (
            "nodes",
            format!(
                "The ResourceManager lists {listed} of the {counted} nodes that it counts. Run the command again to be sure."
            ),
        ),
        Gap::Failover => (
            "failover",
            "All nodes and applications have reconnected after the recent failover. Run the command again to be sure."
                .into(),
        ),
        Gap::UntestedRelease => (
            "release",
            format!("Hadoop {} schedules like the nearest Apache release that was tested.", snapshot.release),
        ),
        Gap::ResourceTypes { dropped } => {
            ("resource-types", format!("These resource types do not affect the answer: {}.", dropped.join(", ")))
        }
    };
    Assumption::assumed(id, text)
}

/// Returns the flag that supplies the scheduler's own file, unless that was read already or is not in use.
pub fn conf_flag(snapshot: &Snapshot) -> Option<String> {
    if snapshot.cluster.settings.file_read || snapshot.has_scheduler_store {
        return None;
    }
    let file = scheduler_of(snapshot.cluster.scheduler).config_file()?;
    Some(format!("--conf DIR with {file}"))
}

/// Describes something that the scheduler's model found to affect the answer.
pub fn for_unknown(unknown: Unknown, snapshot: &Snapshot) -> Assumption {
    let conf = conf_flag(snapshot);
    let (id, text, settled_by) = match unknown {
        Unknown::Placement => ("placement", "The placement rules cannot be read.", conf),
        Unknown::Calculator => (
            "calculator",
            "It is not known whether the scheduler counts vcores. By default, Hadoop counts only memory.",
            Some("--calculator".into()),
        ),
        Unknown::Allocation => (
            "allocation",
            "The minimum and maximum container sizes are not shown.",
            Some("--conf DIR with yarn-site.xml".into()),
        ),
        Unknown::AmNode => {
            ("am-node", "The AM may be placed on any node. On some nodes it takes the space of a container.", None)
        }
        Unknown::ReservedNodes => {
            ("reserved-nodes", "Other applications have reserved nodes, and it is not shown which nodes.", None)
        }
        Unknown::OwnReservations => (
            "own-reservations",
            "A large job may reserve busy nodes and stall on those reservations before it has used the free nodes.",
            None,
        ),
        Unknown::PendingRequests => {
            ("open-requests", "Other applications have pending requests, which may get the free resources first.", None)
        }
        Unknown::AmLimit => {
            ("am-limit", "The queue's AM limit is computed again at submission, from a value that is not shown.", None)
        }
        Unknown::AmShare => {
            ("am-share", "The queue's maxAMShare and the weights that set its fair share are not shown.", conf)
        }
        Unknown::RunningLimit => (
            "running-limit",
            "Not every limit on running applications is shown. Such a limit can only be inferred from the applications that it blocks.",
            conf,
        ),
        Unknown::MultiNodeStall => (
            "multi-node",
            "A node is reserved. With multi-node placement, that can keep this release from allocating any container.",
            conf,
        ),
        Unknown::LabelShare => {
            ("label-share", "This Hadoop release does not show a queue's capacity in a labelled partition.", None)
        }
        Unknown::Exclusivity => {
            ("exclusivity", "The list of node labels cannot be read, so it is not known which are exclusive.", None)
        }
        Unknown::NewQueue => ("new-queue", "The settings of the queue that would be created are not shown.", conf),
        Unknown::Nodes => {
            ("nodes", "The ResourceManager may not list every node yet, so more resources may be free.", None)
        }
        Unknown::Skipped => (UNREADABLE, "A value in a reply could not be read.", None),
        Unknown::Acl => ("acls", "It is not known whether the queue's ACLs allow the user to submit.", None),
    };
    Assumption::unknown(id, text).settled_by(settled_by)
}
