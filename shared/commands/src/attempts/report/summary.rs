//! The sentence that gives the evidence for a pattern, or says why there is no pattern.

use yarn_failure::{AttemptPattern, PatternKind};
use yarn_logs::container_logs::AttemptHistory;
use yarn_output::units::counted;

use super::application::Application;

pub fn evidence_for(pattern: &AttemptPattern) -> String {
    let attempts = counted(pattern.failures, "attempt");
    let causes = join_with_and(&pattern.causes);
    let job = &pattern.job_name;
    match &pattern.kind {
        PatternKind::JobFailsOnOneNode { host, other_hosts } => {
            let other_hosts = join_with_and(other_hosts);
            format!("{attempts} of {job} failed on {host} ({causes}), and the job succeeded on {other_hosts}.")
        }
        PatternKind::ManyJobsFailOnOneNode { host, jobs, successes_elsewhere } => {
            let successes = counted(*successes_elsewhere, "attempt");
            format!(
                "{attempts} of {jobs} different jobs failed on {host} ({causes}), and {successes} succeeded on other nodes."
            )
        }
        PatternKind::JobFailsOnManyNodes { hosts } => {
            format!("{attempts} of {job} failed in the same way ({causes}) on {}.", join_with_and(hosts))
        }
    }
}

/// Returns a list such as "a, b and c".
fn join_with_and(names: impl IntoIterator<Item = impl ToString>) -> String {
    let mut names: Vec<String> = names.into_iter().map(|name| name.to_string()).collect();
    let last = names.pop().unwrap_or_default();
    if names.is_empty() { last } else { format!("{} and {last}", names.join(", ")) }
}

pub fn why_there_is_no_pattern(histories: &[AttemptHistory], applications: &[Application]) -> &'static str {
    let attempts = || applications.iter().flat_map(|app| &app.attempts);
    match attempts().filter(|attempt| attempt.has_failed()).count() {
        0 | 1 if histories.iter().any(|history| history.app.was_lost()) => {
            "An application has no recorded end. Most likely it was lost when the ResourceManager restarted."
        }
        0 if applications.iter().any(|app| app.may_have_unlisted_attempts) => "Not every attempt could be read.",
        0 if histories.iter().any(|history| history.without_attempt.is_some()) => {
            "No attempt failed, but an application was rejected before its first attempt."
        }
        0 => "No attempt failed.",
        1 => "One failure is not enough to decide whether the job or a node is at fault.",
        _ if attempts().all(|attempt| attempt.node.is_none()) => {
            "No attempt shows its node, so it is not known whether the job or a node is at fault."
        }
        _ => "The failures do not point clearly to the job or to one node.",
    }
}
