//! What the cluster's scheduler means for the advice: how it rounds sizes, and how many containers would start.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{Caller, MEMORY, Snapshot};
use yarn_scheduler::{Job, Range};
use yarn_sizing::{JobAdvice, Role, RoleAdvice, Rounding};

/// How many workers would start in the job's queue at this moment, as `yarn-fit --assume-allowed` counts them.
#[derive(Serialize, JsonSchema)]
pub struct FitComparison {
    pub queue: String,
    pub role: Role,
    /// With today's sizes.
    pub before: Range,
    /// With the suggested sizes.
    pub after: Range,
}

/// Returns None if the ResourceManager hides the sizes to which it rounds.
pub fn rounding(snapshot: &Snapshot) -> Option<Rounding> {
    let cluster = &snapshot.cluster;
    let minimum = cluster.settings.minimum;
    let step = yarn_scheduler::scheduler_of(cluster.scheduler).allocation_increment(cluster);
    let is_known = [minimum, step].iter().all(|size| size.worst[MEMORY] == size.best[MEMORY]);
    is_known.then(|| Rounding {
        minimum_mb: minimum.likely[MEMORY],
        step_mb: step.likely[MEMORY],
        maximum_mb: cluster.settings.maximum.best[MEMORY],
    })
}

/// Returns None if no size changes, or if this cluster does not have the job's queue.
pub fn compare(snapshot: &Snapshot, advice: &JobAdvice) -> Option<FitComparison> {
    let changes = |role: &&RoleAdvice| role.suggested != role.current;
    let run = advice.current();
    let workers = || advice.roles.iter().filter(|role| !role.role.is_master());
    let master = advice.roles.iter().find(|role| role.role.is_master());
    let worker = workers().find(changes).or(master.filter(changes).and(workers().next()))?;
    let owner = if snapshot.caller.user == run.user {
        snapshot.caller.clone()
    } else {
        Caller { user: run.user.clone(), ..Caller::default() }
    };
    let predict = |size: fn(&RoleAdvice) -> i64| {
        let job = Job {
            owner: owner.clone(),
            queue: run.queue.clone(),
            name: Some(run.name.clone()),
            count: 1,
            memory_mb: size(worker),
            vcores: worker.request.vcores.max(1),
            label: worker.request.label.clone(),
            am_memory_mb: master.map_or(0, size),
            am_vcores: master.map_or(1, |master| master.request.vcores.max(1)),
            am_label: master.and_then(|master| master.request.label.clone()),
            ..Job::default()
        };
        yarn_scheduler::fit(&snapshot.cluster, &snapshot.nodes, &job, false).now
    };
    let before = predict(|role| role.current.total_mb());
    let after = predict(|role| role.suggested.total_mb());
    Some(FitComparison { queue: after.queue?, role: worker.role, before: before.room, after: after.room })
}
