//! The rules that could not be checked, in words: what is in doubt, why, and how to settle it.

use yarn_model::{Enforcement, Snapshot};
use yarn_output::units::counted;
use yarn_scheduler::{Access, AclUncertainty, DEFAULT_QUEUE, Doubt, Job, Prediction, running_apps_of, scheduler_of};

use crate::report_parts::Assumption;
use crate::report_parts::cluster_assumptions::conf_flag;

/// Returns the end of the first sentence, such as "it is not confirmed that YARN will put the job there."
pub fn as_clause(snapshot: &Snapshot, job: &Job, now: &Prediction) -> String {
    let user = &job.owner.user;
    let claim = |doubt: &Doubt| match doubt {
        Doubt::Placement => "YARN will put the job there".to_owned(),
        Doubt::Acl => format!("{user} may submit there"),
        Doubt::UserRunningLimit => format!("{user} may run one more application"),
        Doubt::QueueRunningLimit => "the queue may run one more application".to_owned(),
        Doubt::MaxApplications => "the cluster accepts one more application".to_owned(),
        Doubt::MaxAllocation => "the queue allows containers of that size".to_owned(),
        Doubt::NewQueueMaximum => "the new queue may use that much".to_owned(),
        Doubt::UserWeight => format!("{user} has the whole user limit"),
    };
    let claims: Vec<_> = now.doubts.iter().map(claim).collect();
    let mut text = format!("it is not confirmed that {}.", claims.join(", and that "));
    if let Some(&first) = now.doubts.first() {
        text += &format!(" {}", reason(snapshot, job, now, first));
    }
    text
}

/// Returns `None` unless only such rules keep the job from fitting.
pub fn how_to_settle(snapshot: &Snapshot, job: &Job, now: &Prediction, offers_trial: bool) -> Option<String> {
    if now.unconfirmed().is_empty() {
        return None;
    }
    let mut flags = Vec::new();
    for &doubt in &now.doubts {
        for flag in settling_flags(snapshot, job, now, doubt, offers_trial) {
            if !flags.contains(&flag) {
                flags.push(flag);
            }
        }
    }
    flags.push("--assume-allowed".to_owned());
    Some(format!("add {}", flags.join(", or ")))
}

pub fn as_assumption(snapshot: &Snapshot, job: &Job, now: &Prediction, doubt: Doubt, offers_trial: bool) -> Assumption {
    let id = match doubt {
        Doubt::Placement => "placement",
        Doubt::Acl => "acls",
        Doubt::UserRunningLimit | Doubt::QueueRunningLimit => "running-limit",
        Doubt::MaxApplications => "max-applications",
        Doubt::MaxAllocation => "queue-allocation",
        Doubt::NewQueueMaximum => "new-queue",
        Doubt::UserWeight => "user-weight",
    };
    let flags = settling_flags(snapshot, job, now, doubt, offers_trial);
    let settled_by = if flags.is_empty() { None } else { Some(flags.join(", or ")) };
    Assumption::unknown(id, reason(snapshot, job, now, doubt)).settled_by(settled_by)
}

fn settling_flags(snapshot: &Snapshot, job: &Job, now: &Prediction, doubt: Doubt, offers_trial: bool) -> Vec<String> {
    let mut flags = Vec::new();
    if doubt == Doubt::Placement && now.route.needs_name {
        return vec!["--app-name".to_owned()];
    }
    if offers_trial && doubt.is_settled_by_trial() {
        flags.push("--trial".to_owned());
    }
    let is_in_file = match doubt {
        Doubt::Acl => snapshot.cluster.settings.acls != Enforcement::External && now.access == Some(Access::Unchecked),
        _ => true,
    };
    if is_in_file {
        flags.extend(conf_flag(snapshot));
    }
    if doubt == Doubt::Placement && names_no_queue(job) && snapshot.cluster.placement.known {
        flags.push("--queue".to_owned());
    }
    flags
}

fn names_no_queue(job: &Job) -> bool {
    job.queue.as_deref().is_none_or(|queue| queue == DEFAULT_QUEUE)
}

fn reason(snapshot: &Snapshot, job: &Job, now: &Prediction, doubt: Doubt) -> String {
    let cluster = &snapshot.cluster;
    let user = &job.owner.user;
    match doubt {
        Doubt::Placement => placement_reason(snapshot, job, now),
        Doubt::Acl => acl_reason(snapshot, user, now.access),
        Doubt::UserRunningLimit => {
            let running = running_apps_of(scheduler_of(cluster.scheduler), cluster, user);
            let running = counted(running, "running application");
            format!("A user's limit is not shown. {user} has {running}, and has not been seen with more.")
        }
        Doubt::QueueRunningLimit => {
            "The queue's limit on running applications is not shown, and such a limit holds another application.".into()
        }
        Doubt::MaxApplications => "The cluster's maximum-applications is not shown, and may be reached.".into(),
        Doubt::MaxAllocation => {
            "The queue's maximum allocation is not shown, and no container there is as large.".into()
        }
        Doubt::NewQueueMaximum => "The maximum of the queue that would be created is not shown.".into(),
        Doubt::UserWeight => {
            format!("The weight of {user} in the queue is not shown, and a weight below 1 would lower the user limit.")
        }
    }
}

fn placement_reason(snapshot: &Snapshot, job: &Job, now: &Prediction) -> String {
    let cluster = &snapshot.cluster;
    let user = &job.owner.user;
    if now.route.needs_name {
        return "A placement rule depends on the application's name.".into();
    }
    if cluster.placement.known {
        return format!("A placement rule depends on the groups of {user}, which this host may not know.");
    }
    let mut earlier = cluster.submissions().accepted(user);
    if earlier.any(|submission| Some(&submission.queue) == now.queue.as_ref()) {
        format!("The placement rules cannot be read, and the earlier jobs of {user} may have named their queue.")
    } else {
        format!("The placement rules cannot be read, and {user} has no earlier job in that queue.")
    }
}

fn acl_reason(snapshot: &Snapshot, user: &str, access: Option<Access>) -> String {
    let Some(Access::Uncertain(uncertainty)) = access else {
        let cause = match access {
            Some(Access::OpenToGroup) => "The ACLs name a group, which the ResourceManager looks up in its own way",
            _ if snapshot.cluster.settings.acls == Enforcement::External => "A plug-in such as Ranger decides that",
            _ => "The queue's ACLs are not shown",
        };
        return format!("{cause}, and {user} has no earlier job in that queue.");
    };
    let detail = match uncertainty {
        AclUncertainty::DeniedBefore => return format!("The queue's ACLs may have changed since they denied {user}."),
        AclUncertainty::Groups => "They name groups, and this host does not know who is in those groups.",
        AclUncertainty::Enforcement => "It is not known whether they are enforced.",
        AclUncertainty::Template => "The new queue may get ACLs of its own from a template.",
        AclUncertainty::ExistingApps => {
            "But the user has had applications in the queue, perhaps through a group that this host does not know."
        }
    };
    format!("The queue's ACLs do not name {user}. {detail}")
}
