//! Combines the simulations of several scenarios into a range of containers and a verdict.

use std::borrow::Cow;
use std::collections::BTreeSet;

use yarn_model::{Calculator, Case, Cluster, Order, QueueId};

use super::access::access;
use super::assumptions::{Assumptions, Unknown};
use super::destination::{Destination, Placement, Route};
use super::job::Job;
use super::limit::{Limit, LimitId};
use super::limits::queue_acl_denied::Access;
use super::new_queue;
use super::pending_requests::PendingRequests;
use super::registry::scheduler_of;
use super::scenarios::Scenarios;
use super::simulation::{JobOutcome, Simulation};
use super::unconfirmed::{self, Doubt};

/// If a job could be placed in more queues than this, its range is from nothing to all free space.
const MAX_ALTERNATIVE_QUEUES: usize = 16;

/// Whether the job gets the containers that it asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Fits,
    Maybe,
    Partial,
    Waits,
    Refused,
}

/// A number of containers, with the lowest and highest number that the hidden settings allow.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
pub struct Range {
    pub expected: u64,
    pub low: u64,
    pub high: u64,
}

#[derive(Clone, Debug)]
pub struct Prediction {
    pub verdict: Verdict,
    pub workers: Range,
    /// The range if the job passes the rules in `doubts`.
    pub room: Range,
    /// Whether the job is sure to fit if it passes those rules.
    pub has_room: bool,
    /// The rules that cannot be checked, and could stop the job.
    pub doubts: Vec<Doubt>,
    /// The simulation in which every unknown has its likely value.
    pub likely: Simulation,
    /// The simulation in which every unknown has its worst value.
    pub worst: Simulation,
    pub calculator: Calculator,
    /// The full path of the likely queue.
    pub queue: Option<String>,
    pub creates_queue: bool,
    pub route: Route,
    /// What the ACLs of the likely queue say, if there is such a queue.
    pub access: Option<Access>,
    /// The unknowns that widen the range.
    pub unknowns: BTreeSet<Unknown>,
}

impl Prediction {
    /// Returns the rules in doubt, if nothing else keeps the job from fitting.
    pub fn unconfirmed(&self) -> Vec<LimitId> {
        if self.has_room && self.verdict != Verdict::Fits { self.doubted_limits() } else { Vec::new() }
    }

    pub fn doubted_limits(&self) -> Vec<LimitId> {
        self.doubts.iter().map(|doubt| doubt.limit()).collect()
    }
}

/// How much a prediction finds out.
#[derive(Clone, Copy, PartialEq)]
enum Depth {
    /// The room in one queue. A hidden rule counts only if something suggests that it applies.
    QueueOnly,
    Submission,
    /// Also every unknown that widens the range.
    Explained,
}

pub fn predict(cluster: &Cluster, job: &Job) -> Prediction {
    Predictor::new(cluster).predict(job)
}

/// Makes predictions for many jobs on one cluster.
pub struct Predictor<'a> {
    pub cluster: &'a Cluster,
    scenarios: Scenarios<'a>,
    pending: PendingRequests,
}

impl<'a> Predictor<'a> {
    pub fn new(cluster: &'a Cluster) -> Self {
        Self { cluster, scenarios: Scenarios::of(cluster), pending: PendingRequests::new(cluster, |_| true) }
    }

    pub fn predict(&self, job: &Job) -> Prediction {
        self.predict_placed(job, self.place(job), Depth::Submission)
    }

    /// Also finds every unknown that widens the range, which takes many times longer.
    pub fn predict_with_unknowns(&self, job: &Job) -> Prediction {
        self.predict_placed(job, self.place(job), Depth::Explained)
    }

    /// Predicts the job in `leaf`, ignoring the placement rules.
    pub fn predict_in(&self, leaf: QueueId, job: &Job) -> Prediction {
        self.predict_placed(job, Placement::in_queue(leaf), Depth::QueueOnly)
    }

    /// Simulates only the likely scenario in `leaf`, which is much faster than a prediction.
    pub fn simulate_in(&self, leaf: QueueId, job: &Job) -> Simulation {
        self.submit(job, &Destination::Queue(leaf)).simulate(Assumptions::all(self.cluster.calculator(), Case::Likely))
    }

    /// Returns the cluster with the job's likely queue, which the job may create, and that queue.
    pub fn likely_queue(&self, job: &Job) -> (Scenarios<'_>, Option<QueueId>) {
        let (scenarios, leaf) = with_destination(&self.scenarios, &self.place(job).likely);
        (scenarios, leaf.ok())
    }

    fn place(&self, job: &Job) -> Placement {
        scheduler_of(self.cluster.scheduler).place(self.cluster, job)
    }

    fn submit<'b>(&'b self, job: &'b Job, destination: &Destination) -> SubmittedJob<'b> {
        let (current, leaf) = with_destination(&self.scenarios, destination);
        let after_pending = |case| {
            let (scenarios, _) = with_destination(self.pending.served(case)?, destination);
            Some(scenarios)
        };
        SubmittedJob { job, leaf, current, worst: after_pending(Case::Worst), likely: after_pending(Case::Likely) }
    }

    fn predict_placed(&self, job: &Job, placement: Placement, depth: Depth) -> Prediction {
        let calculator = self.cluster.calculator();
        let submitted = self.submit(job, &placement.likely);
        let likely = submitted.simulate(Assumptions::all(calculator, Case::Likely));
        let worst = submitted.simulate(Assumptions::all(calculator, Case::Worst));
        let best = submitted.simulate(Assumptions::all(calculator, Case::Best));

        let base = Bounds::of(&likely).join(Bounds::of(&worst)).join(Bounds::of(&best));
        let mut unknowns = BTreeSet::new();
        if depth == Depth::Explained {
            unknowns = submitted.unknowns_that_matter(calculator, Bounds::of(&likely), base);
        }
        let mut if_allowed = base;
        for (unknown, other) in self.bounds_of_other_unknowns(&submitted, &likely) {
            if base.join(other) != base {
                unknowns.insert(unknown);
            }
            if_allowed = if_allowed.join(other);
        }

        let mut bounds = if_allowed;
        let mut doubts = Vec::new();
        if !job.assumes_allowed {
            doubts = submitted.doubts(&likely, depth);
            if !placement.is_confirmed && likely.outcome != JobOutcome::Rejected {
                doubts.insert(0, Doubt::Placement);
            }
            if !doubts.is_empty() {
                bounds.worst = JobResult::REJECTED;
            }
            let with_alternatives = self.join_alternatives(if_allowed, job, &likely, &placement.alternatives);
            if with_alternatives != if_allowed {
                unknowns.insert(Unknown::Placement);
            }
            if with_alternatives.worst < if_allowed.worst && !doubts.contains(&Doubt::Placement) {
                doubts.insert(0, Doubt::Placement);
            }
            bounds = bounds.join(with_alternatives);
        }

        let cluster = submitted.current.cluster();
        let leaf = submitted.leaf.as_ref().ok().copied();
        Prediction {
            verdict: bounds.verdict(likely.outcome, job.count),
            workers: bounds.range(&likely),
            room: if_allowed.range(&likely),
            has_room: if_allowed.verdict(likely.outcome, job.count) == Verdict::Fits,
            doubts,
            queue: leaf.map(|leaf| cluster.queues[leaf].path.clone()),
            creates_queue: matches!(placement.likely, Destination::New { .. }),
            route: placement.route,
            access: leaf.map(|leaf| access(cluster, leaf, &job.owner)),
            likely,
            worst,
            calculator,
            unknowns,
        }
    }

    /// Returns the results that are possible because of the unknowns that have no worst and best case.
    fn bounds_of_other_unknowns(&self, submitted: &SubmittedJob, likely: &Simulation) -> Vec<(Unknown, Bounds)> {
        let cluster = self.cluster;
        let job = submitted.job;
        let all_workers = JobResult::starts(job.count);
        let mut found = Vec::new();

        if cluster.settings.calculator.is_none() {
            found.push((Unknown::Calculator, submitted.bounds(|case| Assumptions::all(Calculator::Dominant, case))));
        }
        let more_nodes_may_help = likely.outcome != JobOutcome::Rejected
            || likely.checks.iter().all(|check| check.limit.exceeds_largest_node());
        if cluster.hides_nodes && more_nodes_may_help {
            found.push((Unknown::Nodes, Bounds { best: all_workers, ..Bounds::of(likely) }));
        }
        if cluster.has_skipped_values {
            // The value that could not be read may be any limit or any size.
            found.push((Unknown::Skipped, Bounds { worst: JobResult::WAITS, best: all_workers }));
        }
        found
    }

    /// Widens `bounds` by what the job gets in the other queues in which it may be placed.
    fn join_alternatives(
        &self,
        mut bounds: Bounds,
        job: &Job,
        likely: &Simulation,
        alternatives: &[Destination],
    ) -> Bounds {
        let cluster = self.cluster;
        if alternatives.len() > MAX_ALTERNATIVE_QUEUES {
            let scenario = self.scenarios.under(Assumptions::all(cluster.calculator(), Case::Best));
            let mut fitting = 0_u64;
            for group in &cluster.node_groups {
                let per_node = scenario.calculator.how_many(likely.worker, group.free);
                fitting = fitting.saturating_add(per_node.saturating_mul(group.nodes));
            }
            return bounds.join(Bounds { worst: JobResult::WAITS, best: JobResult::starts(fitting) });
        }
        let mut calculators = vec![cluster.calculator()];
        if cluster.settings.calculator.is_none() {
            calculators.push(Calculator::Dominant);
        }
        for destination in alternatives {
            let elsewhere = self.submit(job, destination);
            for &calculator in &calculators {
                bounds = bounds.join(elsewhere.bounds(|case| Assumptions::all(calculator, case)));
            }
        }
        bounds
    }
}

/// Returns the cluster with the destination's queue, which is created if necessary, and that queue or the rejection.
fn with_destination<'a>(
    scenarios: &'a Scenarios,
    destination: &Destination,
) -> (Scenarios<'a>, Result<QueueId, Limit>) {
    match destination {
        Destination::Queue(leaf) => (scenarios.borrowed(), Ok(*leaf)),
        Destination::Rejected(rejection) => (scenarios.borrowed(), Err(rejection.clone())),
        Destination::New { under, path } => {
            let (changed, leaf) = new_queue::create(scenarios.cluster(), *under, path);
            (Scenarios::new(Cow::Owned(changed)), Ok(leaf))
        }
    }
}

/// A job in one queue, and the states in which it may find the cluster.
struct SubmittedJob<'a> {
    job: &'a Job,
    leaf: Result<QueueId, Limit>,
    current: Scenarios<'a>,
    /// The cluster after the pending requests are served in the worst case, if that changes it.
    worst: Option<Scenarios<'a>>,
    /// The same in the likely case.
    likely: Option<Scenarios<'a>>,
}

impl SubmittedJob<'_> {
    fn simulate(&self, assumptions: Assumptions) -> Simulation {
        let after_pending = match assumptions.case(Unknown::PendingRequests) {
            Case::Worst => self.worst.as_ref(),
            Case::Likely => self.likely.as_ref(),
            Case::Best => None,
        };
        // The worst case of the rules is covered by `doubts`.
        let rules = if self.job.assumes_allowed { Case::Best } else { Case::Likely };
        let scenario = after_pending.unwrap_or(&self.current).under(assumptions.with_rules_at_least(rules));
        match &self.leaf {
            Ok(leaf) => Simulation::run(&scenario, *leaf, self.job),
            Err(rejection) => Simulation::rejected(&scenario, self.job, rejection.clone()),
        }
    }

    fn doubts(&self, likely: &Simulation, depth: Depth) -> Vec<Doubt> {
        let Ok(leaf) = self.leaf else { return Vec::new() };
        if likely.outcome == JobOutcome::Rejected {
            return Vec::new();
        }
        let worst = self.current.under(Assumptions::all(self.current.cluster().calculator(), Case::Worst));
        let mut doubts = unconfirmed::suspected(&worst, leaf, self.job, likely);
        if depth != Depth::QueueOnly {
            doubts.extend(unconfirmed::unchecked(&worst, leaf, self.job, likely));
        }
        doubts.order();
        doubts.dedup();
        doubts
    }

    /// Simulates the worst and the best case of `assumptions`.
    fn bounds(&self, assumptions: impl Fn(Case) -> Assumptions) -> Bounds {
        let worst = self.simulate(assumptions(Case::Worst));
        let best = self.simulate(assumptions(Case::Best));
        Bounds::of(&worst).join(Bounds::of(&best))
    }

    /// Returns the unknowns that widen the result from `likely` to `all_together`.
    fn unknowns_that_matter(&self, calculator: Calculator, likely: Bounds, all_together: Bounds) -> BTreeSet<Unknown> {
        if all_together == likely {
            return BTreeSet::new();
        }
        let matters = |&unknown: &Unknown| {
            let alone = self.bounds(|case| Assumptions::only(calculator, unknown, case));
            // Some unknowns matter only in combination, so the result without each one is compared too.
            let without = self.bounds(|case| Assumptions::except(calculator, unknown, case));
            alone != likely || without.join(likely) != all_together
        };
        Unknown::WITH_BOUNDS.into_iter().filter(matters).collect()
    }
}

/// What a job gets in one simulation. Results are ordered from worst to best.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct JobResult {
    outcome: JobOutcome,
    workers: u64,
}

impl JobResult {
    const REJECTED: Self = Self { outcome: JobOutcome::Rejected, workers: 0 };
    const WAITS: Self = Self { outcome: JobOutcome::Waits, workers: 0 };

    fn starts(workers: u64) -> Self {
        Self { outcome: JobOutcome::Starts, workers }
    }
}

/// The worst and the best result of several simulations.
#[derive(Clone, Copy, PartialEq)]
struct Bounds {
    worst: JobResult,
    best: JobResult,
}

impl Bounds {
    fn of(simulation: &Simulation) -> Self {
        let result = JobResult { outcome: simulation.outcome, workers: simulation.workers };
        Self { worst: result, best: result }
    }

    fn join(self, other: Self) -> Self {
        Self { worst: self.worst.min(other.worst), best: self.best.max(other.best) }
    }

    fn range(self, likely: &Simulation) -> Range {
        Range { low: self.worst.workers, expected: likely.workers, high: self.best.workers }
    }

    fn verdict(self, likely: JobOutcome, wanted: u64) -> Verdict {
        let enough = JobResult::starts(wanted);
        if self.worst >= enough {
            return Verdict::Fits;
        }
        if self.best >= enough {
            return Verdict::Maybe;
        }
        match likely {
            JobOutcome::Starts => Verdict::Partial,
            JobOutcome::Waits => Verdict::Waits,
            JobOutcome::Rejected => Verdict::Refused,
        }
    }
}
