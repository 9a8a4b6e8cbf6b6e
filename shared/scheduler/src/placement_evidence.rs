//! Corrects and confirms the result of placement rules that cannot be read, from where earlier applications went.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use yarn_model::{Cluster, Submission};

use super::destination::{Destination, Placement, PlacementEvidence};
use super::job::{DEFAULT_QUEUE, Job};
use super::queue_lookup::{NameSource, QueueLookup};
use super::trial_rejection::rejection;

const DEFAULT_PATH: &str = "root.default";

/// `by_rules` is the result of the rules as far as they are known.
pub fn apply(lookup: &dyn QueueLookup, cluster: &Cluster, job: &Job, by_rules: Placement) -> Placement {
    let evidence = Evidence { lookup, cluster, job };
    if let Some(placement) = evidence.by_trial(&by_rules) {
        return placement;
    }
    let depends_on_unknown_groups = by_rules.route.uses_groups && !cluster.knows_groups_of(&job.owner);
    if (cluster.placement.known && !depends_on_unknown_groups) || lookup.has_only_one_leaf(cluster) {
        return Placement { is_confirmed: true, ..by_rules };
    }
    match job.queue.as_deref() {
        None | Some(DEFAULT_QUEUE) => evidence.without_queue(by_rules),
        Some(_) => evidence.with_queue(by_rules),
    }
}

struct Evidence<'a> {
    lookup: &'a dyn QueueLookup,
    cluster: &'a Cluster,
    job: &'a Job,
}

impl<'a> Evidence<'a> {
    fn accepted(&self) -> impl DoubleEndedIterator<Item = &'a Submission> + Clone + use<'a> {
        self.cluster.submissions().accepted(&self.job.owner.user)
    }

    /// Returns `None` if the queue is gone and would not be created again.
    fn queue_at(&self, path: &str) -> Option<Destination> {
        match self.lookup.find(self.cluster, path, NameSource::PlacementRule) {
            Destination::Rejected(_) => None,
            found => Some(found),
        }
    }

    fn by_trial(&self, by_rules: &Placement) -> Option<Placement> {
        let trial = self.cluster.submissions().trial_of(&self.job.owner.user)?;
        if trial.requested != self.job.queue {
            return None;
        }
        let likely = match (trial.queue(), rejection(self.cluster, trial), &by_rules.likely) {
            (Some(path), ..) => self.queue_at(path)?,
            // Our own wording also suggests other queues.
            (None, Some(real), Destination::Rejected(own)) if own.id == real.id => by_rules.likely.clone(),
            (None, real, _) => Destination::Rejected(real?),
        };
        Some(by_rules.corrected(likely, PlacementEvidence::Trial(trial.app)).confirmed())
    }

    /// A rule that overrides the named queue sends all of a user's applications to the same queue.
    fn with_queue(&self, by_rules: Placement) -> Placement {
        let Some(path) = by_rules.likely.path(self.cluster) else { return by_rules };
        // The earlier applications may have come there by a mapping, which a job that names the queue does not get.
        let is_rejection = |destination: &Destination| matches!(destination, Destination::Rejected(_));
        if by_rules.alternatives.iter().any(is_rejection) && !self.cluster.rules.maps_named_leaf {
            return by_rules;
        }
        if let Some(earlier) = self.accepted().rfind(|earlier| earlier.queue == path) {
            return by_rules.corrected(by_rules.likely.clone(), PlacementEvidence::Earlier(earlier.id)).confirmed();
        }
        let queues: BTreeSet<_> = self.accepted().map(|earlier| &earlier.queue).collect();
        if queues.len() > 1 && matches!(by_rules.likely, Destination::Queue(_)) {
            return by_rules.confirmed();
        }
        let mut placement = by_rules;
        if let Some(in_user_queue) = self.in_user_queue() {
            placement.alternatives.extend(self.queue_at(&in_user_queue.queue));
        }
        placement
    }

    /// An earlier application may have named its queue, so most of them only suggest where the rules send a job.
    fn without_queue(&self, by_rules: Placement) -> Placement {
        let like = |earlier: &Submission| {
            Some(by_rules.corrected(self.queue_at(&earlier.queue)?, PlacementEvidence::Earlier(earlier.id)))
        };
        let same_job = self.accepted().rfind(|earlier| Some(&earlier.name) == self.job.name.as_ref());
        if let Some(placement) = self.in_user_queue().or(same_job).and_then(like) {
            return placement.confirmed();
        }
        if self.cluster.placement.known {
            let is_seen = |path| self.accepted().any(|earlier| earlier.queue == path);
            let is_confirmed = by_rules.likely.path(self.cluster).is_some_and(is_seen);
            return if is_confirmed { by_rules.confirmed() } else { by_rules };
        }
        if self.lookup.maps_each_user_separately()
            && let Some(placement) = self.accepted().rfind(|earlier| earlier.queue == DEFAULT_PATH).and_then(like)
        {
            let mut placement = placement.confirmed();
            // That application may have bypassed the mappings by naming the full path.
            if self.cluster.rules.takes_full_paths {
                let queues: BTreeSet<_> = self.accepted().map(|earlier| &earlier.queue).collect();
                placement.alternatives.extend(queues.into_iter().filter_map(|path| self.queue_at(path)));
            }
            return placement;
        }
        // A user who names `default` most likely knows that it works, and has named the earlier queues too.
        let names_default = self.job.queue.is_some() && by_rules.likely.path(self.cluster) == Some(DEFAULT_PATH);
        let as_before = self.in_most_used_queue().filter(|_| !names_default).and_then(like);
        let like_other_users = self.queue_like_other_users();
        let like_other_users = like_other_users.map(|queue| by_rules.corrected(queue, PlacementEvidence::UserQueues));
        let guess = if self.lookup.maps_each_user_separately() {
            as_before.or(like_other_users)
        } else {
            like_other_users.or(as_before)
        };
        guess.unwrap_or(by_rules)
    }

    fn in_user_queue(&self) -> Option<&'a Submission> {
        self.accepted().rfind(|earlier| self.parent_of_user_queue(&self.job.owner.user, &earlier.queue).is_some())
    }

    /// Returns the parent's path if the queue is named after the user.
    fn parent_of_user_queue<'b>(&self, user: &str, path: &'b str) -> Option<&'b str> {
        let (parent, name) = path.rsplit_once('.')?;
        (name == self.cluster.placement.queue_name_for(user)).then_some(parent)
    }

    /// Of two queues with as many applications, the one in which more have succeeded counts, and then the later one.
    fn in_most_used_queue(&self) -> Option<&'a Submission> {
        let mut counts = BTreeMap::<&str, (usize, usize)>::new();
        for earlier in self.accepted() {
            let (all, succeeded) = counts.entry(&earlier.queue).or_default();
            *all += 1;
            *succeeded += usize::from(earlier.has_succeeded);
        }
        self.accepted().rev().min_by_key(|earlier| Reverse(counts[earlier.queue.as_str()]))
    }

    /// Returns the user's own queue, if other users have theirs, or if one parent seems to be meant for them.
    fn queue_like_other_users(&self) -> Option<Destination> {
        let mut others = self.cluster.submissions().by_user.iter();
        let seen = others.find_map(|(user, own)| {
            own.list.iter().find_map(|submission| self.parent_of_user_queue(user, &submission.queue))
        });
        let mut parents = self.cluster.queues.iter().filter(|queue| self.lookup.is_meant_for_created_queues(queue));
        let parent = seen.or_else(|| parents.next().map(|queue| queue.path.as_str()))?;
        self.queue_at(&format!("{parent}.{}", self.cluster.placement.queue_name_for(&self.job.owner.user)))
    }
}

#[cfg(test)]
mod tests {
    use crate::predict::{Verdict, predict};
    use crate::test_cluster::{TestCluster, job, job_in};
    use crate::{Job, LimitId};

    fn with_hidden_rules(earlier_queues: &[&str]) -> TestCluster {
        let mut test = TestCluster::capacity();
        test.add_queue("root.default", 0.0, true);
        test.cluster.placement.known = false;
        for queue in earlier_queues {
            test.add_finished_app(queue, "alice");
        }
        test
    }

    #[test]
    fn a_named_queue_is_confirmed_by_a_job_in_it_or_by_jobs_in_two_queues() {
        for (earlier_queues, verdict) in [
            (&[][..], Verdict::Maybe),
            (&["root.team.reports"], Verdict::Maybe),
            (&["root.etl"], Verdict::Fits),
            (&["root.team.reports", "root.default"], Verdict::Fits),
        ] {
            let prediction = predict(&with_hidden_rules(earlier_queues).cluster, &job_in("etl"));
            assert_eq!(prediction.verdict, verdict, "{earlier_queues:?}");
        }
    }

    #[test]
    fn a_job_without_a_queue_likely_goes_where_the_others_went() {
        let test = with_hidden_rules(&["root.team.reports", "root.etl", "root.team.reports"]);
        let prediction = predict(&test.cluster, &Job { queue: None, ..job(1) });
        assert_eq!(prediction.queue.as_deref(), Some("root.team.reports"));
        assert_eq!(prediction.unconfirmed(), [LimitId::QUEUE_PLACEMENT_REJECTED]);
        assert_eq!(predict(&test.cluster, &job_in("default")).queue.as_deref(), Some("root.default"));
    }
}
