//! What cannot be known from outside the ResourceManager, and what would settle it.

use serde::Serialize;

use crate::model::{FileUse, Gap, Scheduler, Snapshot};
use crate::report::units::counted;
use crate::schedule::{Fit, Job, Unknown, Verdict};

#[derive(Serialize)]
pub struct Assumption {
    id: &'static str,
    pub text: String,
    /// The flag that settles it, if one does.
    pub settled_by: Option<String>,
    /// Whether it is why `low` and `high` differ.
    pub widens_range: bool,
}

pub fn list(snapshot: &Snapshot, job: &Job, fit: &Fit) -> Vec<Assumption> {
    let mut all: Vec<_> = fit.now.doubts.iter().map(|&unknown| doubt(unknown, snapshot, job, fit)).collect();
    for (id, text, settled_by) in standing(snapshot, job, fit) {
        if all.iter().all(|listed| listed.id != id) {
            all.push(Assumption { id, text, settled_by, widens_range: false });
        }
    }
    all
}

fn conf_flag(snapshot: &Snapshot) -> Option<String> {
    let file =
        if snapshot.cluster.scheduler == Scheduler::Fair { "fair-scheduler.xml" } else { "capacity-scheduler.xml" };
    (!snapshot.cluster.settings.file_read).then(|| format!("--conf DIR with {file}"))
}

fn doubt(unknown: Unknown, snapshot: &Snapshot, job: &Job, fit: &Fit) -> Assumption {
    let (conf, flag) = (conf_flag(snapshot), |flag: &str| Some(flag.to_owned()));
    let (id, text, settled_by) = match unknown {
        Unknown::Placement if fit.now.route.needs_name => {
            ("placement", "A placement rule looks at the application's name.", flag("--app-name"))
        }
        Unknown::Placement if fit.now.route.uses_groups && job.owner.groups.is_none() => (
            "placement",
            "A placement rule looks at the user's groups, and this host does not know the user.",
            flag("--queue"),
        ),
        Unknown::Placement => {
            let settled_by = [job.queue.is_none().then(|| "--queue".to_owned()), conf]
                .into_iter()
                .flatten()
                .collect::<Vec<_>>()
                .join(", or ");
            (
                "placement",
                "The placement rules cannot be read, so the job may land in another queue.",
                Some(settled_by).filter(|flags| !flags.is_empty()),
            )
        }
        Unknown::Calculator => (
            "calculator",
            "Nothing shows whether vcores count; memory alone is Hadoop's default.",
            flag("--calculator"),
        ),
        Unknown::Allocation => (
            "allocation",
            "The smallest and largest container sizes are hidden.",
            flag("--conf DIR with yarn-site.xml"),
        ),
        Unknown::AmNode => {
            ("am-node", "Which node takes the AM is chance, and on some it displaces a container.", None)
        }
        Unknown::ReservedNodes => ("reserved-nodes", "Other apps have reserved nodes, and which ones is hidden.", None),
        Unknown::OwnReservations => (
            "own-reservations",
            "A job that asks for much may reserve full nodes, and stall on that before it has taken the free ones.",
            None,
        ),
        Unknown::Rivals => ("open-requests", "Other apps have open requests that may take the room first.", None),
        Unknown::AmLimit => {
            ("am-limit", "The queue's AM limit is recomputed on submission, from a figure that is not shown.", None)
        }
        Unknown::AmShare => {
            ("am-share", "The queue's maxAMShare and the weights behind its fair share are not shown.", conf)
        }
        Unknown::RunningLimit => {
            ("running-limit", "A hidden running-app limit holds another app, and may hold this one.", conf)
        }
        Unknown::LabelShare => {
            ("label-share", "This release does not show a queue's share of a labelled partition.", None)
        }
        Unknown::Exclusivity => {
            ("exclusivity", "The list of labels is closed, so it is unknown whether they lend their nodes.", None)
        }
        Unknown::NewQueue => ("new-queue", "The settings of the queue that would be created are not shown.", conf),
    };
    Assumption { id, text: text.to_owned(), settled_by, widens_range: true }
}

/// Those that nothing on the cluster hints at, and that leave the range as it is.
fn standing(snapshot: &Snapshot, job: &Job, fit: &Fit) -> Vec<(&'static str, String, Option<String>)> {
    let (cluster, user, conf) = (&snapshot.cluster, &job.owner.user, conf_flag(snapshot));
    let mut all = Vec::new();
    if let FileUse::Used { path } = &snapshot.file {
        all.push((
            "scheduler-file",
            format!("{path} is current; it gave what the ResourceManager does not show."),
            None,
        ));
    }
    if !cluster.placement.known {
        all.push((
            "placement",
            format!("No placement rule {} the queue.", if job.queue.is_some() { "overrides" } else { "changes" }),
            conf.clone(),
        ));
    } else if fit.now.route.uses_groups && !job.owner.groups_from_cluster && job.owner.groups.is_some() {
        all.push(("groups", format!("The ResourceManager sees {user} in the same groups as this host does."), None));
    }
    let could_start = fit.now.verdict != Verdict::Refused && fit.now.verdict != Verdict::Waits;
    if could_start && !cluster.settings.file_read && cluster.rules.limits_running_apps {
        if fit.running_apps > 0 {
            all.push((
                "running-limit",
                format!("No hidden limit stops {user} at {}.", counted(fit.running_apps, "running app")),
                conf.clone(),
            ));
        } else if !cluster.rules.shows_running_limits && cluster.queues.iter().any(|queue| queue.apps() > 0) {
            all.push(("running-limit", "No hidden max-parallel-apps is reached.".into(), conf.clone()));
        }
    }
    if could_start && cluster.scheduler == Scheduler::Fair && fit.now.creates_queue && !cluster.settings.file_read {
        all.push(("new-queue", "Undeclared queues have no default maximum.".into(), conf));
    }
    if cluster.settings.acls_enabled {
        all.push(("acls", format!("{user} may submit to the queue: ACLs are on, and were not checked."), None));
    }
    all.extend(snapshot.gaps.iter().map(|gap| match gap {
        Gap::Configuration { reason } => (
            "configuration",
            format!("The ResourceManager's settings are this host's or Hadoop's defaults, since {reason}."),
            None,
        ),
        Gap::Apps => {
            ("hidden-apps", format!("Apps that {user} cannot see ask for no more than their queues show."), None)
        }
        Gap::UntestedRelease => (
            "release",
            format!("Hadoop {} schedules like the nearest release that was tested.", snapshot.release),
            None,
        ),
        Gap::ResourceTypes { dropped } => {
            ("resource-types", format!("These resources do not matter: {}.", dropped.join(", ")), None)
        }
    }));
    all
}
