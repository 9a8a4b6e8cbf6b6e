//! Finds the recent jobs that other placement rules would send to another queue.
//!
//! YARN does not record which queue a job named. So a job is tried both with the name of the queue in which it ran and
//! without a name, and each way counts if the running rules lead to that queue.

use std::collections::BTreeMap;

use yarn_model::{AppId, Caller, Cluster};

use crate::job::Job;
use crate::registry::scheduler_of;

pub struct RecentJob {
    pub id: AppId,
    pub name: String,
    pub user: String,
    /// The full path of the queue in which it ran.
    pub queue: String,
}

/// How a job must have been submitted for the change to affect it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Submitted {
    AnyWay,
    WithoutQueue,
    WithQueue,
}

pub struct MovedJobs {
    pub user: String,
    pub from: String,
    /// `None` if the jobs would be rejected.
    pub to: Option<String>,
    pub submitted: Submitted,
    pub apps: Vec<AppId>,
}

/// Returns false if both clusters are known to place every job alike.
pub fn rules_may_differ(before: &Cluster, after: &Cluster) -> bool {
    let [old, new] = [&before.placement, &after.placement];
    new.known && (old.rules != new.rules || old.overrides != new.overrides)
}

/// Also returns the users whose jobs could not be judged, because the rules need their groups.
pub fn moved_jobs(
    before: &Cluster,
    after: &Cluster,
    jobs: &[RecentJob],
    look_up: impl Fn(&str) -> Caller,
) -> (Vec<MovedJobs>, Vec<String>) {
    let uses_names = before.placement.uses_app_names() || after.placement.uses_app_names();
    let mut alike = BTreeMap::<(&str, &str, &str), Vec<AppId>>::new();
    for job in jobs {
        alike.entry((&job.user, &job.queue, if uses_names { &job.name } else { "" })).or_default().push(job.id);
    }
    let mut owners = BTreeMap::new();
    let mut moves = BTreeMap::<_, Vec<AppId>>::new();
    let mut unjudged = Vec::new();
    for ((user, from, name), apps) in alike {
        let owner = owners.entry(user).or_insert_with(|| look_up(user)).clone();
        let unnamed = Job { owner, name: Some(name.to_owned()), ..Job::default() };
        let Some(destinations) = destinations(before, after, &unnamed, from) else {
            unjudged.push(user.to_owned());
            continue;
        };
        for (submitted, to) in destinations.into_iter().filter(|(_, to)| to.as_deref() != Some(from)) {
            moves.entry((user, from, to, submitted)).or_default().extend(&apps);
        }
    }
    unjudged.dedup();
    let row = |((user, from, to, submitted), apps): ((&str, &str, _, _), _)| MovedJobs {
        user: user.to_owned(),
        from: from.to_owned(),
        to,
        submitted,
        apps,
    };
    (moves.into_iter().map(row).collect(), unjudged)
}

/// Returns the new queue for each way in which the job may have reached `from`, or `None` if that is not known.
fn destinations(
    before: &Cluster,
    after: &Cluster,
    unnamed: &Job,
    from: &str,
) -> Option<Vec<(Submitted, Option<String>)>> {
    let named = Job { queue: Some(from.to_owned()), ..unnamed.clone() };
    let mut ways = Vec::new();
    for (submitted, job) in [(Submitted::WithoutQueue, unnamed), (Submitted::WithQueue, &named)] {
        let is_possible = if before.placement.known {
            queue_of(before, job)?.as_deref() == Some(from)
        } else if submitted == Submitted::WithoutQueue {
            from == "root.default" || queue_of(after, job)?.as_deref() == Some(from)
        } else {
            // Hidden rules may have created the queue for this user.
            !from.ends_with(&format!(".{}", job.owner.user))
        };
        if is_possible {
            ways.push((submitted, queue_of(after, job)?));
        }
    }
    if ways.iter().all(|(_, to)| *to == ways[0].1) {
        ways.truncate(1);
        ways.iter_mut().for_each(|way| way.0 = Submitted::AnyWay);
    }
    Some(ways)
}

/// The outer `None` is an unknown queue, and the inner one a rejection.
fn queue_of(cluster: &Cluster, job: &Job) -> Option<Option<String>> {
    let placement = scheduler_of(cluster.scheduler).place(cluster, job);
    if placement.route.uses_groups && job.owner.groups.is_none() {
        return None;
    }
    Some(placement.likely.path(cluster).map(str::to_owned))
}
