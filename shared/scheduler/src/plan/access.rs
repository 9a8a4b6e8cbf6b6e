//! Finds who could submit to a leaf queue before a refresh, and cannot afterwards.

use std::collections::{BTreeMap, BTreeSet};

use yarn_model::{Cluster, Enforcement, QueueId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum LossReason {
    Removed,
    Stopped,
    Acl,
}

pub struct AccessLoss {
    pub queue: String,
    pub reason: LossReason,
    /// Whether everyone loses access, except those in `kept`.
    pub everyone: bool,
    pub lost: Members,
    pub kept: Members,
}

#[derive(Clone, Default)]
pub struct Members {
    pub users: BTreeSet<String>,
    pub groups: BTreeSet<String>,
}

/// Who may submit to a queue.
enum Admitted {
    Everyone,
    Only(Members),
    Unknown,
}

pub fn access_losses(before: &Cluster, after: &Cluster) -> Vec<AccessLoss> {
    let new_ids: BTreeMap<_, _> = after.leaves().map(|leaf| (&after.queues[leaf].path, leaf)).collect();
    let loss = |old: QueueId| {
        let queue = before.queues[old].path.clone();
        let nobody = Members::default;
        let of_everyone =
            |reason, kept| AccessLoss { queue: queue.clone(), reason, everyone: true, lost: nobody(), kept };
        let Some(&new) = new_ids.get(&queue) else { return Some(of_everyone(LossReason::Removed, nobody())) };
        if after.queues[new].stopped {
            return Some(of_everyone(LossReason::Stopped, nobody()));
        }
        let Admitted::Only(kept) = admitted(after, new) else { return None };
        let had = match admitted(before, old) {
            Admitted::Everyone => return Some(of_everyone(LossReason::Acl, kept)),
            Admitted::Only(had) => had,
            Admitted::Unknown => return None,
        };
        let lost = Members { users: &had.users - &kept.users, groups: &had.groups - &kept.groups };
        let has_loss = !lost.users.is_empty() || !lost.groups.is_empty();
        has_loss.then_some(AccessLoss { queue, reason: LossReason::Acl, everyone: false, lost, kept })
    };
    before.leaves().filter(|&leaf| !before.queues[leaf].stopped).filter_map(loss).collect()
}

fn admitted(cluster: &Cluster, leaf: QueueId) -> Admitted {
    match cluster.settings.acls {
        Enforcement::Off => return Admitted::Everyone,
        Enforcement::External => return Admitted::Unknown,
        Enforcement::On | Enforcement::Unknown => {}
    }
    let acls: Vec<_> = cluster.path_to_root(leaf).map(|id| cluster.queues[id].acl.as_ref()).collect();
    if acls.iter().flatten().any(|acl| acl.everyone) {
        return Admitted::Everyone;
    }
    let mut members = Members::default();
    for acl in acls {
        let Some(acl) = acl else { return Admitted::Unknown };
        members.users.extend(acl.users.iter().cloned());
        members.groups.extend(acl.groups.iter().cloned());
    }
    Admitted::Only(members)
}
