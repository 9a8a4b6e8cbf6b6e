//! The advice on one job.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_error::Error;
use yarn_model::Order;
use yarn_output::units::memory;
use yarn_sizing::{Action, Framework, JobAdvice, Policy, Role, RoleAdvice, measuring_flags, sizing_flags};

use super::{next, sentences};
use crate::size::scheduling::FitComparison;

#[derive(Serialize, JsonSchema)]
pub struct JobReport {
    /// The application whose sizes count as the job's current ones.
    pub id: String,
    pub name: String,
    pub user: String,
    pub queue: Option<String>,
    pub framework: Framework,
    /// The answer in a sentence or two.
    pub summary: String,
    /// The number of applications whose figures stand behind the advice.
    pub runs: usize,
    /// Their IDs.
    pub applications: Vec<String>,
    /// Where the figures came from.
    pub sources: Vec<&'static str>,
    /// The share of the peak that was added to it.
    pub headroom: f64,
    /// The arguments to add to the job's command: first the new sizes, and then what measures the next run.
    pub args: Vec<String>,
    pub roles: Vec<RoleReport>,
    /// What the new sizes save in one run. It is negative if they need more.
    pub saved_gib_hours: f64,
    /// It is null if no size changes, without a cluster, and in a ranking.
    pub fit: Option<FitComparison>,
    /// It is null if the tasks' times are not known.
    pub cores: Option<CoresReport>,
    /// What could not be read.
    pub gaps: Vec<String>,
    /// The command to run next. It is null if there is none, and without a cluster.
    pub next: Option<String>,
    #[serde(skip)]
    pub sizing_flags: Vec<Vec<String>>,
    #[serde(skip)]
    pub measuring_flags: Vec<Vec<String>>,
}

#[derive(Serialize, JsonSchema)]
pub struct RoleReport {
    pub role: Role,
    /// The most containers at one time. For MapReduce it is the number of tasks.
    pub count: u64,
    /// Today's container, rounded as the scheduler does.
    pub container_mb: i64,
    /// It is null if the framework is not known.
    pub heap_mb: Option<i64>,
    /// The peak of the whole container. It is null where only a part was measured.
    pub peak_mb: Option<i64>,
    pub heap_peak_mb: Option<i64>,
    /// An estimate from the sampling interval and the time that the containers worked.
    pub samples: u64,
    /// The container to ask for. It is `container_mb` if nothing changes.
    pub suggested_mb: i64,
    pub suggested_heap_mb: Option<i64>,
    pub action: Action,
    /// Why, as one of the names in the manual.
    pub reason: &'static str,
    pub explanation: String,
}

/// How busy the workers of the current run were.
#[derive(Serialize, JsonSchema)]
pub struct CoresReport {
    /// The share of the time for which executors were held in which their cores ran a task.
    busy_share: Option<f64>,
    /// The share of the running tasks' cores that was used as CPU time.
    cpu_share: Option<f64>,
    /// The executors that never ran a task.
    idle_executors: u64,
    pub remarks: Vec<String>,
}

/// Converts MiB-seconds, and keeps four decimals.
pub fn gib_hours(mb_seconds: f64) -> f64 {
    rounded(mb_seconds / 1024.0 / 3600.0)
}

pub fn rounded(number: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (number * 1e4).round() / 1e4 + 0.0
}

/// Returns an error as a sentence, with its next step.
pub fn error_sentence(error: &Error) -> String {
    let help = error.help.as_ref().map(|help| format!("; {help}")).unwrap_or_default();
    format!("{}{help}.", error.message)
}

impl JobReport {
    /// `failures` are the job's applications that had no figures. `caller` is None without a cluster.
    pub fn new(
        advice: &JobAdvice,
        failures: &[(String, Error)],
        fit: Option<FitComparison>,
        policy: &Policy,
        caller: Option<&str>,
    ) -> Self {
        let current = advice.current();
        let framework = current.framework;
        let sizing_flags: Vec<_> = advice.roles.iter().flat_map(|role| sizing_flags(framework, role)).collect();
        let measuring_flags = measuring_flags(current, &advice.roles);
        let mut sources: Vec<_> = advice.runs.iter().flat_map(|run| run.sources.clone()).collect();
        sources.order();
        sources.dedup();
        let vcores = advice.roles.first().map_or(1, |role| role.request.vcores);
        let cores = current.activity.map(|activity| CoresReport {
            busy_share: activity.busy_share.map(rounded),
            cpu_share: activity.cpu_share.map(rounded),
            idle_executors: activity.idle_executors,
            remarks: sentences::activity(&activity, vcores),
        });
        let applications: Vec<_> = advice.run_ids().into_iter().map(str::to_owned).collect();
        let name = if current.name.is_empty() { &current.id } else { &current.name };
        Self {
            id: current.id.clone(),
            name: current.name.clone(),
            user: current.user.clone(),
            queue: current.queue.clone(),
            framework,
            summary: sentences::summary(name, advice),
            runs: applications.len(),
            applications,
            sources,
            headroom: policy.headroom,
            args: sizing_flags.iter().chain(&measuring_flags).flatten().cloned().collect(),
            roles: advice.roles.iter().map(|role| RoleReport::new(role, framework)).collect(),
            saved_gib_hours: gib_hours(advice.roles.iter().map(RoleAdvice::saving).sum()),
            fit,
            cores,
            gaps: gaps(advice, failures),
            next: caller.and_then(|caller| next::for_job(advice, caller)),
            sizing_flags,
            measuring_flags,
        }
    }

    pub fn has_changes(&self) -> bool {
        self.roles.iter().any(|role| matches!(role.action, Action::Shrink | Action::Grow))
    }
}

fn gaps(advice: &JobAdvice, failures: &[(String, Error)]) -> Vec<String> {
    let mut gaps = Vec::new();
    for run in &advice.runs {
        let prefix = if advice.runs.len() > 1 { format!("{}: ", run.id) } else { String::new() };
        gaps.extend(run.gaps.iter().map(|gap| format!("{prefix}{gap}")));
    }
    if let [(id, error), others @ ..] = failures {
        let more = if others.is_empty() { String::new() } else { format!(" and {} more", others.len()) };
        gaps.push(format!("No measurements of {id}{more}: {}", error_sentence(error)));
    }
    gaps
}

impl RoleReport {
    fn new(advice: &RoleAdvice, framework: Framework) -> Self {
        let heap_mb = advice.request.heap_mb;
        Self {
            role: advice.role,
            count: advice.count,
            container_mb: advice.current.total_mb(),
            heap_mb,
            peak_mb: advice.peak_mb,
            heap_peak_mb: advice.heap_peak_mb,
            samples: advice.samples,
            suggested_mb: advice.suggested.total_mb(),
            suggested_heap_mb: heap_mb.map(|_| advice.suggested.heap_mb),
            action: advice.action,
            reason: sentences::reason_id(advice.reason),
            explanation: sentences::explanation(advice, framework),
        }
    }

    /// Returns the advice as a cell of a table.
    pub fn advice_cell(&self) -> String {
        let size = memory(self.suggested_mb);
        match self.action {
            Action::Shrink => format!("shrink to {size}"),
            Action::Grow => format!("grow to {size}"),
            Action::Keep => "keep".to_owned(),
            Action::Measure => "too little data".to_owned(),
        }
    }
}
