//! Decides whether a role should shrink, grow, stay as it is, or be measured first.

use schemars::JsonSchema;
use serde::Serialize;

use super::evidence::Evidence;
use super::kill::Kill;
use super::layout::{Layout, with_headroom};
use super::rounding::Rounding;
use super::run::{Coverage, Request, Role, Run, Unmeasured};

/// A smaller saving is not worth a change to the job.
const MIN_SAVING_SHARE: f64 = 0.1;
const MIN_SAVING_MB: i64 = 128;

#[derive(Clone, Copy, Debug)]
pub struct Policy {
    /// The share of the peak that is added to it.
    pub headroom: f64,
    pub rounding: Rounding,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Action {
    Shrink,
    Grow,
    Keep,
    Measure,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Unused,
    /// The heap is too large. The overhead was not measured, and stays.
    UnusedHeap,
    RightSize,
    /// A smaller container would exceed its limit on virtual memory.
    VirtualLimit,
    /// Less than half of the headroom is left.
    NearLimit,
    Killed(Kill),
    /// A container of the job ran out of memory, but not one of this role and size.
    EarlierKill,
    SuspectedKill,
    Spilled,
    /// No run shows all of the job's work.
    Incomplete(Coverage),
    Unmeasured(Unmeasured),
}

#[derive(Clone, Debug)]
pub struct RoleAdvice {
    pub role: Role,
    pub request: Request,
    pub count: u64,
    pub seconds_per_run: f64,
    pub peak_mb: Option<i64>,
    pub heap_peak_mb: Option<i64>,
    pub samples: u64,
    pub action: Action,
    pub reason: Reason,
    pub current: Layout,
    pub suggested: Layout,
    /// True if it should grow beyond the largest container that the cluster grants.
    pub exceeds_maximum: bool,
    /// Set if part of its use is not known, whatever the action is.
    pub unmeasured: Option<Unmeasured>,
}

impl RoleAdvice {
    /// `runs` are all runs of the job, because a kill or a spill in any role keeps every role from shrinking.
    pub fn new(evidence: &Evidence, runs: &[Run], policy: &Policy) -> Self {
        let current = Layout::current(evidence, &policy.rounding);
        let (action, reason, wanted) = decide(evidence, runs, current, policy);
        let suggested = wanted.limited(current, policy.rounding.maximum_mb.max(current.total_mb()));
        let killed_at = evidence.runs().flat_map(|run| &run.usage.kills).filter_map(|kill| match *kill {
            Kill::Physical { used_mb: mb @ 1.., .. } | Kill::Virtual { physical_mb: mb @ 1.., .. } => Some(mb),
            _ => None,
        });
        Self {
            role: evidence.current.role,
            request: evidence.current.request.clone(),
            count: evidence.current.count,
            seconds_per_run: evidence.seconds_per_run(),
            peak_mb: evidence.largest(|usage| usage.container_peak_mb).max(killed_at.max()),
            heap_peak_mb: evidence.largest(|usage| usage.heap_peak_mb),
            samples: evidence.samples(),
            action,
            reason,
            current,
            suggested,
            exceeds_maximum: suggested != wanted,
            unmeasured: evidence.unmeasured(),
        }
    }

    /// Returns true if the figures show how much of the container is needed.
    pub fn is_measured(&self) -> bool {
        match self.reason {
            Reason::Killed(_) => true,
            Reason::Incomplete(_) => false,
            _ => self.unmeasured.is_none(),
        }
    }

    /// Returns what the advice frees in one run, in MiB-seconds. It is negative if the role grows.
    pub fn saving(&self) -> f64 {
        (self.current.total_mb() - self.suggested.total_mb()) as f64 * self.seconds_per_run
    }
}

fn decide(evidence: &Evidence, runs: &[Run], current: Layout, policy: &Policy) -> (Action, Reason, Layout) {
    let Policy { headroom, rounding } = *policy;
    if let Some(worst) = evidence.unresolved_kills().max() {
        let sizes = evidence.unresolved_kills().map(|kill| current.after_kill(kill, evidence, headroom));
        let grown = sizes.fold(current, Layout::each_max);
        return (Action::Grow, Reason::Killed(worst), grown.rounded(&rounding, 0));
    }

    let obstacle = obstacle_to_shrinking(evidence, runs);
    // Growing only below half of the headroom keeps the advice steady when the peak varies a little.
    if let Some(peak_mb) = evidence.peak_with_current_heap()
        && with_headroom(peak_mb, headroom / 2.0) > current.total_mb()
    {
        let mut start = current;
        if obstacle.is_none() {
            start.heap_mb = current.needed(evidence, headroom).heap_mb;
        }
        let grown = start.with_measured_overhead(evidence, headroom).at_least(with_headroom(peak_mb, headroom));
        return (Action::Grow, Reason::NearLimit, grown.rounded(&rounding, current.heap_mb));
    }
    match obstacle {
        Some(reason @ Reason::Unmeasured(_)) => return (Action::Measure, reason, current),
        Some(reason) => return (Action::Keep, reason, current),
        None => {}
    }

    let is_worth_it = |layout: Layout| {
        let saving_mb = current.total_mb() - layout.total_mb();
        saving_mb >= MIN_SAVING_MB && saving_mb as f64 >= MIN_SAVING_SHARE * current.total_mb() as f64
    };
    let needed = current.needed(evidence, headroom).rounded(&rounding, current.heap_mb);
    let shrunk = needed.at_least(needed.smallest_for_virtual_limit(evidence)).rounded(&rounding, 0);
    if !is_worth_it(needed) {
        (Action::Keep, Reason::RightSize, current)
    } else if !is_worth_it(shrunk) {
        (Action::Keep, Reason::VirtualLimit, current)
    } else if evidence.is_overhead_measured() {
        (Action::Shrink, Reason::Unused, shrunk)
    } else {
        (Action::Shrink, Reason::UnusedHeap, shrunk)
    }
}

fn obstacle_to_shrinking(evidence: &Evidence, runs: &[Run]) -> Option<Reason> {
    let usages = || runs.iter().flat_map(|run| &run.roles).map(|role| &role.usage);
    let has_own_kills = evidence.runs().any(|run| !run.usage.kills.is_empty());
    if let Some(unmeasured) = evidence.unmeasured().filter(|_| !has_own_kills) {
        return Some(Reason::Unmeasured(unmeasured));
    }
    match usages().flat_map(|usage| &usage.kills).max() {
        Some(Kill::Suspected) => return Some(Reason::SuspectedKill),
        Some(_) => return Some(Reason::EarlierKill),
        None => {}
    }
    if usages().any(|usage| usage.has_spilled) {
        return Some(Reason::Spilled);
    }
    let has_run = |coverage: &Coverage| runs.iter().any(|run| run.coverage == *coverage);
    if has_run(&Coverage::Partial) {
        return Some(Reason::Incomplete(Coverage::Partial));
    }
    if evidence.conclusive().next().is_none() {
        let coverage = [Coverage::Running, Coverage::Failed].into_iter().find(has_run);
        return Some(Reason::Incomplete(coverage.unwrap_or(Coverage::Partial)));
    }
    None
}
