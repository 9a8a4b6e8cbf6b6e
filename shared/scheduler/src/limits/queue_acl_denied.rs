//! `queue.acl-denied`: the ACLs do not allow the user to submit. An entry on the leaf or on any parent allows it.

use std::collections::BTreeSet;

use yarn_model::format::either;
use yarn_model::{Caller, Case, Cluster, Enforcement, Origin, QueueId};

use super::common::Message;
use crate::assumptions::Unknown;
use crate::interface::{LimitDefinition, Rule, Scenario, Scheduler};
use crate::limit::{Details, ExplainContext, Limit, LimitId};

impl LimitId {
    pub const QUEUE_ACL_DENIED: Self = Self("queue.acl-denied");
}

pub const DEFINITION: LimitDefinition = LimitDefinition {
    id: LimitId::QUEUE_ACL_DENIED,
    rule: Rule::Authorization(check),
    title: |_, _| "queue ACL".to_owned(),
    meaning: "Neither the queue's ACLs nor those of a queue above it name the user or one of the user's groups.",
    user_can: "Use a queue that you may submit to, or ask to be added to the ACL.",
    admin_can: "Add the user or a group to the queue's acl_submit_applications (Capacity) or aclSubmitApps (Fair), \
        and run yarn rmadmin -refreshQueues.",
    ..LimitDefinition::DEFAULT
};

/// What the ACLs say about a submission.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Open,
    /// One of the user's groups is allowed.
    OpenToGroup,
    /// The queue has accepted an application of the user.
    Admitted,
    /// The ACLs are not shown, or a plug-in decides.
    Unchecked,
    /// No entry is known to allow the user, but one may.
    Uncertain(AclUncertainty),
    Closed,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AclUncertainty {
    /// The ACLs name groups, and the user's groups are not known.
    Groups,
    /// ACLs may be turned off.
    Enforcement,
    /// The queue would be created from a template, which may have ACLs.
    Template,
    /// The user has had applications in the queue, so the ResourceManager may know of more groups.
    ExistingApps,
    /// The ACLs denied the user's latest application in the queue, and may have changed since.
    DeniedBefore,
}

fn check(scenario: &Scenario, leaf: QueueId, owner: &Caller) -> Result<(), Limit> {
    let cluster = scenario.cluster;
    let is_denied = match check_acls(scenario.scheduler, cluster, leaf, owner) {
        Access::Open | Access::OpenToGroup | Access::Admitted | Access::Unchecked => false,
        Access::Uncertain(AclUncertainty::DeniedBefore) if scenario.assumptions.case(Unknown::Acl) != Case::Best => {
            let path = &cluster.queues[leaf].path;
            let message = format!("the ACLs of {path} denied the last application that {} submitted there", owner.user);
            return Err(Limit::new(DEFINITION.id, Message(message)).in_queue(path));
        }
        Access::Uncertain(_) => scenario.assumptions.case(Unknown::Acl) == Case::Worst,
        Access::Closed => true,
    };
    if !is_denied {
        return Ok(());
    }
    let acls = cluster.path_to_root(leaf).filter_map(|id| cluster.queues[id].acl.as_ref());
    let groups: BTreeSet<_> = acls.flat_map(|acl| acl.groups.iter().cloned()).collect();
    let details = Denied { user: owner.user.clone(), allowed_groups: groups.into_iter().collect() };
    Err(Limit::new(DEFINITION.id, details).in_queue(&cluster.queues[leaf].path))
}

/// Where the ACLs leave it open, the user's latest submission to the queue decides.
pub fn check_acls(scheduler: &dyn Scheduler, cluster: &Cluster, leaf: QueueId, caller: &Caller) -> Access {
    let path = cluster.queues[leaf].path.as_str();
    let submissions = cluster.submissions();
    if submissions.trial_of(&caller.user).is_some_and(|trial| trial.queue() == Some(path)) {
        return Access::Admitted;
    }
    let by_acls = check_known_acls(scheduler, cluster, leaf, caller);
    let is_decided = match by_acls {
        Access::Open | Access::Closed | Access::Uncertain(AclUncertainty::ExistingApps) => true,
        Access::OpenToGroup => caller.groups_from_cluster,
        _ => false,
    };
    match submissions.latest_in(&caller.user, path) {
        Some(latest) if !is_decided && latest.is_denied => Access::Uncertain(AclUncertainty::DeniedBefore),
        Some(_) if !is_decided => Access::Admitted,
        _ => by_acls,
    }
}

fn check_known_acls(scheduler: &dyn Scheduler, cluster: &Cluster, leaf: QueueId, caller: &Caller) -> Access {
    let enforcement = cluster.settings.acls;
    match enforcement {
        Enforcement::Off => return Access::Open,
        Enforcement::External => return Access::Unchecked,
        Enforcement::On | Enforcement::Unknown => {}
    }
    let exists = |id: QueueId| !matches!(cluster.queues[id].origin, Origin::Planned { .. });
    let acls = || cluster.path_to_root(leaf).filter(|&id| exists(id)).map(|id| cluster.queues[id].acl.as_ref());
    let acl_groups = || acls().flatten().flat_map(|acl| &acl.groups);
    let groups_unknown = !cluster.knows_groups_of(caller);
    // A name that starts with `@` is a netgroup, which a host does not list among a user's groups.
    let is_undecidable = |group: &String| groups_unknown || group.starts_with('@');
    let may_have_more_groups = !caller.groups_from_cluster && acl_groups().next().is_some();

    if acls().flatten().any(|acl| acl.everyone || acl.users.contains(&caller.user)) {
        Access::Open
    } else if acl_groups().any(|group| caller.groups.as_ref().is_some_and(|own| own.contains(group))) {
        Access::OpenToGroup
    } else if acls().any(|acl| acl.is_none()) {
        Access::Unchecked
    } else if acl_groups().any(is_undecidable) {
        Access::Uncertain(AclUncertainty::Groups)
    } else if enforcement == Enforcement::Unknown {
        Access::Uncertain(AclUncertainty::Enforcement)
    } else if !exists(leaf) && scheduler.has_acl_templates() {
        Access::Uncertain(AclUncertainty::Template)
    } else if may_have_more_groups && was_accepted_in(cluster, leaf, &caller.user) {
        Access::Uncertain(AclUncertainty::ExistingApps)
    } else {
        Access::Closed
    }
}

fn was_accepted_in(cluster: &Cluster, leaf: QueueId, user: &str) -> bool {
    cluster.submissions().latest_in(user, &cluster.queues[leaf].path).is_some_and(|latest| !latest.is_denied)
}

#[derive(Debug, PartialEq)]
struct Denied {
    user: String,
    allowed_groups: Vec<String>,
}

impl Details for Denied {
    fn explain(&self, context: &ExplainContext) -> String {
        let reason = if self.allowed_groups.is_empty() {
            "neither its ACLs nor those of its parents name the user".to_owned()
        } else {
            format!("the user is not named in the ACLs, and is not in the group {}", either(&self.allowed_groups))
        };
        format!("{} may not submit to {}: {reason}", self.user, context.limit.queue_path())
    }
}

impl Limit {
    /// Returns whether ACLs deny the submission, and would allow it for the members of some group.
    pub fn is_denied_by_acl_with_groups(&self) -> bool {
        self.details_as::<Denied>().is_some_and(|denied| !denied.allowed_groups.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use yarn_model::Acl;

    use super::*;
    use crate::test_cluster::{TestCluster, job};

    #[test]
    fn a_group_on_a_parent_queue_allows_its_members() {
        let mut test = TestCluster::capacity();
        test.cluster.settings.acls = Enforcement::On;
        test.queue("root").acl = Some(Acl { groups: vec!["analysts".into()], ..Acl::default() });
        test.queue("root.etl").acl = Some(Acl::default());
        let mut job = job(1);
        job.owner.groups = Some(vec!["staff".into()]);
        assert_eq!(
            test.explain(&test.limit(&job, DEFINITION.id)),
            "alice may not submit to root.etl: the user is not named in the ACLs, and is not in the group analysts"
        );

        job.owner.groups = Some(vec!["staff".into(), "analysts".into()]);
        assert!(test.simulate(&job).starts());
    }
}
