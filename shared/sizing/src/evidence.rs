//! What the recent runs of a job show about one of its roles.

use super::kill::Kill;
use super::run::{Coverage, Role, RoleRun, Run, Unmeasured, Usage};

pub struct Evidence<'a> {
    /// The role in the run whose sizes count as the job's current ones.
    pub current: &'a RoleRun,
    pub virtual_ratio: Option<f64>,
    runs: Vec<(Coverage, &'a RoleRun)>,
}

impl<'a> Evidence<'a> {
    pub fn new(current: &'a RoleRun, virtual_ratio: Option<f64>, runs: &'a [Run]) -> Self {
        // The workers of an unknown framework may have several sizes, and only the size tells them apart.
        let is_same_role = |other: &&RoleRun| {
            other.role == current.role
                && (current.role != Role::Worker || other.request.memory_mb == current.request.memory_mb)
        };
        let of_run = |run: &'a Run| run.roles.iter().filter(is_same_role).map(|role| (run.coverage, role));
        Self { current, virtual_ratio, runs: runs.iter().flat_map(of_run).collect() }
    }

    pub fn runs(&self) -> impl Iterator<Item = &'a RoleRun> {
        self.runs.iter().map(|&(_, role)| role)
    }

    /// Returns the largest value of all runs. A run that failed or was only partly read counts too.
    pub fn largest(&self, value: impl Fn(&Usage) -> Option<i64>) -> Option<i64> {
        self.runs().filter_map(|run| value(&run.usage)).max()
    }

    pub fn samples(&self) -> u64 {
        self.runs().fold(0, |sum, run| sum.saturating_add(run.usage.samples))
    }

    /// Returns the runs that can justify a smaller container. One with fewer cores ran fewer tasks at a time.
    pub fn conclusive(&self) -> impl Iterator<Item = &'a RoleRun> {
        let vcores = self.current.request.vcores;
        let complete = self.runs.iter().filter(|(coverage, _)| *coverage == Coverage::Complete).map(|&(_, run)| run);
        complete.filter(move |run| run.usage.unmeasured.is_none() && run.request.vcores >= vcores)
    }

    pub fn conclusive_samples(&self) -> u64 {
        self.conclusive().fold(0, |sum, run| sum.saturating_add(run.usage.samples))
    }

    pub fn is_overhead_measured(&self) -> bool {
        self.conclusive().any(|run| run.usage.container_peak_mb.is_some())
    }

    /// Returns why the figures would not be enough even if the current run were complete.
    pub fn unmeasured(&self) -> Option<Unmeasured> {
        let required = self.runs().map(|run| run.usage.required_samples).max().unwrap_or(0);
        if self.conclusive().next().is_none() {
            return self.current.usage.unmeasured;
        }
        if self.conclusive_samples() >= required {
            return None;
        }
        self.current.usage.unmeasured.or(Some(Unmeasured::TooFewSamples))
    }

    /// Returns the container's peak, without the garbage that only an earlier and larger heap could hold.
    pub fn peak_with_current_heap(&self) -> Option<i64> {
        let heap_mb = self.current.request.heap_mb.unwrap_or(i64::MAX);
        self.largest(|usage| {
            let garbage = usage.heap_used_mb.unwrap_or(0).saturating_sub(heap_mb).max(0);
            Some(usage.container_peak_mb? - garbage)
        })
    }

    /// Returns the kills that could happen again, because the size that was too small has not been raised since.
    pub fn unresolved_kills(&self) -> impl Iterator<Item = Kill> {
        let now = &self.current.request;
        self.runs().flat_map(move |run| {
            run.usage.kills.iter().copied().filter(move |kill| match kill {
                Kill::Suspected => false,
                Kill::Heap | Kill::LikelyHeap => run.request.heap_mb >= now.heap_mb,
                Kill::Virtual { .. } | Kill::Physical { .. } => run.request.memory_mb >= now.memory_mb,
            })
        })
    }

    /// Returns the average time for which a run holds the role's containers. Complete runs are preferred.
    pub fn seconds_per_run(&self) -> f64 {
        let complete = self.runs.iter().filter(|(coverage, _)| *coverage == Coverage::Complete);
        let seconds: Vec<f64> = complete.map(|(_, run)| run.seconds).collect();
        if seconds.is_empty() { self.current.seconds } else { seconds.iter().sum::<f64>() / seconds.len() as f64 }
    }
}
