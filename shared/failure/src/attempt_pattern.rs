//! Decides whether the failures of many attempts are caused by a job or by a node.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use super::attempt_result::{AttemptResult, Job, Signature, group_by};
use super::cause::{FaultDomain, Retry};
use super::causes::UNKNOWN;

#[derive(Clone, Debug, PartialEq)]
pub enum PatternKind {
    /// One job fails on `host` and succeeds on `other_hosts`.
    JobFailsOnOneNode { host: String, other_hosts: BTreeSet<String> },
    /// Several jobs fail on `host` in a way that they fail on no other node.
    ManyJobsFailOnOneNode { host: String, jobs: usize, successes_elsewhere: usize },
    /// One job fails in the same way on all of `hosts`.
    JobFailsOnManyNodes { hosts: BTreeSet<String> },
}

#[derive(Clone, Debug)]
pub struct AttemptPattern {
    pub kind: PatternKind,
    pub is_certain: bool,
    /// The number of failed attempts that the pattern explains.
    pub failures: usize,
    /// The IDs of their causes.
    pub causes: BTreeSet<&'static str>,
    /// The name of the job of the first of them.
    pub job_name: String,
}

impl AttemptPattern {
    fn new(kind: PatternKind, is_certain: bool, failures: &[&AttemptResult]) -> Self {
        Self {
            kind,
            is_certain,
            failures: failures.len(),
            causes: failures.iter().map(|attempt| attempt.cause.id).collect(),
            job_name: failures.first().map(|attempt| attempt.job.name.clone()).unwrap_or_default(),
        }
    }

    /// Returns None if the job is at fault.
    pub fn bad_node(&self) -> Option<&str> {
        match &self.kind {
            PatternKind::JobFailsOnOneNode { host, .. } | PatternKind::ManyJobsFailOnOneNode { host, .. } => Some(host),
            PatternKind::JobFailsOnManyNodes { .. } => None,
        }
    }
}

/// Returns the pattern that explains the most failures. `attempts` must be in order of time.
pub fn find_pattern(attempts: &[AttemptResult]) -> Option<AttemptPattern> {
    let all = AllAttempts::new(attempts);
    let mut candidates = all.nodes_that_fail_many_jobs();
    for attempts_of_job in all.by_job.values() {
        candidates.extend(job_fails_on_one_node(attempts_of_job));
        candidates.extend(job_fails_on_many_nodes(attempts_of_job));
    }
    select_best(candidates)
}

/// Like [`find_pattern`], but looks only for a node on which several jobs fail.
pub fn find_node_pattern(attempts: &[AttemptResult]) -> Option<AttemptPattern> {
    select_best(AllAttempts::new(attempts).nodes_that_fail_many_jobs())
}

/// Returns None if two candidates explain equally many failures and blame different things.
fn select_best(candidates: Vec<AttemptPattern>) -> Option<AttemptPattern> {
    // Among equals this is the first, so a pattern of many jobs wins over a pattern of one job.
    let best = candidates.iter().min_by_key(|pattern| Reverse(pattern.failures))?;
    let is_tied = candidates.iter().any(|other| other.failures == best.failures && other.bad_node() != best.bad_node());
    if is_tied { None } else { Some(best.clone()) }
}

fn hosts_of(attempts: &[&AttemptResult]) -> BTreeSet<String> {
    attempts.iter().map(|attempt| attempt.host.clone()).collect()
}

fn all_are_node_faults(failures: &[&AttemptResult]) -> bool {
    failures.iter().all(|attempt| attempt.cause.fault_domain == FaultDomain::Node)
}

fn job_fails_on_one_node(attempts: &[&AttemptResult]) -> Option<AttemptPattern> {
    let first_failure = attempts.iter().position(|attempt| attempt.failed())?;
    let host = &attempts[first_failure].host;
    let failures: Vec<_> = attempts.iter().copied().filter(|attempt| attempt.failed()).collect();
    let all_successes: Vec<_> = attempts.iter().copied().filter(|attempt| attempt.succeeded()).collect();
    let later_successes: Vec<_> =
        attempts[first_failure..].iter().copied().filter(|attempt| attempt.succeeded()).collect();
    let failed_elsewhere = failures.iter().any(|attempt| attempt.host != *host);
    let succeeded_there_later = later_successes.iter().any(|attempt| attempt.host == *host);
    if failed_elsewhere || succeeded_there_later {
        return None;
    }

    // The code and the data may change between applications, so an earlier success counts only for some causes.
    let may_be_node_fault =
        failures.iter().all(|attempt| attempt.cause.fault_domain != FaultDomain::Job && *attempt.cause != UNKNOWN);
    let never_succeeded_there = all_successes.iter().all(|attempt| attempt.host != *host);
    let earlier_successes_count = all_are_node_faults(&failures) || (may_be_node_fault && never_succeeded_there);
    let mut other_hosts = hosts_of(if earlier_successes_count { &all_successes } else { &later_successes });
    other_hosts.remove(host);

    let same_application_succeeded =
        later_successes.iter().any(|success| failures.iter().any(|failure| failure.app == success.app));
    let points_to_node = same_application_succeeded || may_be_node_fault || failures.len() > 1;
    if other_hosts.is_empty() || !points_to_node {
        return None;
    }
    Some(AttemptPattern::new(PatternKind::JobFailsOnOneNode { host: host.clone(), other_hosts }, false, &failures))
}

fn job_fails_on_many_nodes(attempts: &[&AttemptResult]) -> Vec<AttemptPattern> {
    let may_be_job_fault = |attempt: &&AttemptResult| match attempt.cause.fault_domain {
        FaultDomain::Job | FaultDomain::JobOrNode => true,
        FaultDomain::Node => false,
        // A missing input or a denied directory is the job's problem on every node.
        FaultDomain::External => attempt.cause.retry == Retry::No && !attempt.succeeded(),
    };
    let never_succeeded = !attempts.iter().any(|attempt| attempt.succeeded());
    let by_signature = group_by(attempts.iter().copied().filter(may_be_job_fault), AttemptResult::signature);
    let mut patterns = Vec::new();
    for failures in by_signature.values() {
        let hosts = hosts_of(failures);
        if hosts.len() > 1 {
            let is_certain = never_succeeded && failures[0].cause.fault_domain == FaultDomain::Job;
            patterns.push(AttemptPattern::new(PatternKind::JobFailsOnManyNodes { hosts }, is_certain, failures));
        }
    }
    patterns
}

/// The attempts of all jobs, with the totals against which one node is compared.
struct AllAttempts<'a> {
    attempts: &'a [AttemptResult],
    by_job: BTreeMap<&'a Job, Vec<&'a AttemptResult>>,
    /// Where each kind of failure occurs.
    spread: BTreeMap<Signature, Spread>,
    failures: usize,
    successes: usize,
}

/// The number of different hosts and jobs that have one kind of failure.
struct Spread {
    hosts: usize,
    jobs: usize,
}

impl<'a> AllAttempts<'a> {
    fn new(attempts: &'a [AttemptResult]) -> Self {
        let failures = || attempts.iter().filter(|attempt| attempt.failed());
        let mut spread = BTreeMap::new();
        for (signature, similar) in group_by(failures(), AttemptResult::signature) {
            let hosts = hosts_of(&similar).len();
            let jobs = group_by(similar, |attempt| &attempt.job).len();
            spread.insert(signature, Spread { hosts, jobs });
        }
        Self {
            attempts,
            by_job: group_by(attempts, |attempt| &attempt.job),
            spread,
            failures: failures().count(),
            successes: attempts.iter().filter(|attempt| attempt.succeeded()).count(),
        }
    }

    fn nodes_that_fail_many_jobs(&self) -> Vec<AttemptPattern> {
        let by_host = group_by(self.attempts, |attempt| &attempt.host);
        by_host.iter().filter_map(|(host, on_host)| self.check_node(host, on_host)).collect()
    }

    fn check_node(&self, host: &str, on_host: &[&AttemptResult]) -> Option<AttemptPattern> {
        // Where many jobs fail, some node has several failures by chance. So its rate must be twice that of the rest.
        let failures_here = on_host.iter().filter(|attempt| attempt.failed()).count();
        let failures_elsewhere = self.failures - failures_here;
        let attempts_elsewhere = self.attempts.len() - on_host.len();
        if failures_here * attempts_elsewhere < 2 * failures_elsewhere * on_host.len() {
            return None;
        }

        let mut failures = Vec::new();
        let mut successes_since_first_failure = 0;
        for &attempt in on_host {
            if attempt.failed() && self.is_specific_to_node(attempt, failures_elsewhere) {
                failures.push(attempt);
            } else if attempt.succeeded() && !failures.is_empty() {
                successes_since_first_failure += 1;
            }
        }
        let jobs = group_by(failures.iter().copied(), |attempt| &attempt.job).len();
        let successes_elsewhere = self.successes - on_host.iter().filter(|attempt| attempt.succeeded()).count();
        // If nothing succeeded on other nodes, only the causes themselves can point to this node.
        let differs_from_other_nodes = successes_elsewhere > 0 || all_are_node_faults(&failures);
        if jobs < 2 || successes_since_first_failure >= failures.len() || !differs_from_other_nodes {
            return None;
        }

        let is_certain = jobs > 2
            && successes_since_first_failure == 0
            && successes_elsewhere > 1
            && failures.iter().all(|attempt| attempt.cause.fault_domain != FaultDomain::Job);
        let kind = PatternKind::ManyJobsFailOnOneNode { host: host.to_owned(), jobs, successes_elsewhere };
        Some(AttemptPattern::new(kind, is_certain, &failures))
    }

    /// Returns whether a failure points to its node. `failures_elsewhere` counts all failures on other nodes.
    fn is_specific_to_node(&self, failure: &AttemptResult, failures_elsewhere: usize) -> bool {
        let signature = failure.signature();
        let job_fails_elsewhere_too =
            self.by_job[&failure.job].iter().any(|other| other.host != failure.host && other.signature() == signature);
        if job_fails_elsewhere_too {
            return false;
        }
        let spread = &self.spread[&signature];
        match failure.cause.fault_domain {
            FaultDomain::Node => true,
            FaultDomain::JobOrNode => spread.hosts == 1 && (spread.jobs > 1 || failures_elsewhere == 0),
            FaultDomain::Job | FaultDomain::External => spread.hosts == 1 && spread.jobs > 1,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use yarn_model::AppId;

    use super::*;
    use crate::causes;
    use crate::node_stats::node_stats;

    /// Parses a comma-separated list of "APP JOB HOST CAUSE".
    fn attempts(list: &str) -> Vec<AttemptResult> {
        let parse = |entry: &str| {
            let words: Vec<&str> = entry.split_whitespace().collect();
            let [app, job, host, cause_id] = words[..] else { panic!("{entry}") };
            AttemptResult {
                app: AppId { cluster: 1, number: app.parse().unwrap() },
                job: Job { user: "alice".into(), name: job.into() },
                host: host.into(),
                cause: causes::all().find(|cause| cause.id == cause_id).unwrap(),
                exit_code: None,
            }
        };
        list.split(',').map(parse).collect()
    }

    /// Returns the bad node, or "job".
    fn blamed(list: &str) -> Option<String> {
        find_pattern(&attempts(list)).map(|pattern| pattern.bad_node().unwrap_or("job").to_owned())
    }

    #[test]
    fn each_sequence_of_attempts_blames_the_job_or_a_node_or_nothing() {
        for (list, expected) in [
            ("1 j a python.exception", None),
            ("1 j a python.exception, 1 j a python.exception", None),
            ("1 j a python.exception, 1 j b python.exception", Some("job")),
            ("1 j a hdfs.input-missing, 1 j b hdfs.input-missing", Some("job")),
            ("1 j a python.exception, 1 j b memory.java-heap", None),
            ("1 j a node.lost, 1 j b node.lost", None),
            ("1 j a killed.preempted, 1 j b none", None),
            ("1 j a killed.by-user, 2 j b killed.by-user", None),
            ("1 j a node.no-space, 1 j b none", Some("a")),
            ("1 j b none, 2 j a memory.physical-limit", None),
            ("1 j a python.exception, 2 j b none", None),
            ("1 j b none, 2 j a launch.command-not-found", Some("a")),
            ("1 j a node.no-space, 2 j b none, 3 j a none", None),
            ("1 j a launch.java-not-found, 2 k a launch.java-not-found, 3 l b none", Some("a")),
            ("1 j a python.exception, 2 k a memory.java-heap, 3 l b none", None),
            ("1 j a launch.java-not-found, 2 k a launch.java-not-found, 3 l b launch.java-not-found, 4 m c none", None),
        ] {
            assert_eq!(blamed(list).as_deref(), expected, "{list}");
        }
    }

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn a_blamed_node_has_failures_and_every_attempt_is_counted(
            entries in prop::collection::vec("[1-3] [jk] [abc] (none|node\\.lost|unknown|python\\.exception|killed\\.by-user)", 1..8),
        ) {
            let list = entries.join(",");
            let nodes = node_stats(&attempts(&list));
            prop_assert_eq!(nodes.iter().map(|node| node.attempts).sum::<usize>(), entries.len());
            if let Some(host) = blamed(&list).filter(|blamed| blamed != "job") {
                prop_assert!(nodes.iter().any(|node| node.node == host && node.failed > 0));
            }
        }
    }
}
