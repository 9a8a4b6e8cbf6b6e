//! The fields of the report. Their names are the documented JSON keys.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_config::spark::Request;
use yarn_error::Error;
use yarn_model::{MEMORY, Snapshot, Trial, TrialResult};
use yarn_output::escape;
use yarn_output::units::Size;
use yarn_scheduler::{Fit, Job, Outlook, Range, Verdict};

use super::sentences::{FitOptions, Paragraph, Sentences, binding_checks};
use super::spark::{self, SparkReport};
use super::wait::WaitReport;
use super::{assumptions, doubts};
use crate::envelope::Envelope;
use crate::report_parts::{CheckRow, ClusterInfo, FixRow, NodeRow, label};

#[derive(Serialize, JsonSchema)]
pub struct FitReport {
    #[serde(flatten)]
    pub(super) envelope: Envelope,
    pub(super) verdict: Verdict,
    /// If there is room and the verdict is still `maybe`: the IDs of the rules that could not be checked.
    unconfirmed: Vec<&'static str>,
    /// The first sentence of the screen.
    pub(super) summary: String,
    user: String,
    /// The full path of the queue that YARN would place the job in. It is null if there is none.
    pub(super) queue: Option<String>,
    /// Whether the submission would create the queue.
    queue_created: bool,
    /// The node label of the containers. It is null for the default partition.
    label: Option<String>,
    am_label: Option<String>,
    /// The number of containers that the job asks for.
    pub(super) requested: u64,
    /// The value of `--min`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) min: Option<u64>,
    /// The size of a container, after the scheduler has rounded it.
    container: Size,
    /// The size of the AM, after the scheduler has rounded it.
    am: Size,
    /// How many containers of this size the scheduler would allocate now.
    pub(super) max_containers: Range,
    /// The range if the job passes the rules that cannot be checked.
    #[serde(skip)]
    pub(super) room: Range,
    pub(super) limits: Vec<CheckRow>,
    pub(super) outlook: Outlook,
    idle: Idle,
    elastic: Option<Elastic>,
    preemption: Option<Preemption>,
    totals: Option<Totals>,
    pub(super) fixes: Vec<FixRow>,
    /// Facts that the user might not expect.
    pub(super) notes: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) nodes: Option<Vec<NodeRow>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) spark: Option<SparkReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    wait: Option<WaitReport>,
    #[serde(skip_serializing_if = "Option::is_none")]
    trial: Option<TrialReport>,
    /// How to settle the unconfirmed rules.
    #[serde(skip)]
    pub(super) how_to_settle: Option<String>,
    /// The screen's sentences about the values that JSON has as numbers.
    #[serde(skip)]
    pub(super) paragraphs: Vec<Paragraph>,
    /// Whether a container has more memory than the cluster grants.
    #[serde(skip)]
    pub(super) is_too_large: bool,
    /// The command that says how much memory the job needs.
    #[serde(skip)]
    pub(super) size_command: String,
}

/// What the ResourceManager did with the application of `--trial`.
#[derive(Serialize, JsonSchema)]
struct TrialReport {
    id: String,
    /// The full path of the queue that accepted it. It is null if it was rejected.
    queue: Option<String>,
    /// The ResourceManager's message, if it was rejected.
    rejection: Option<String>,
    /// Whether it passed the limits on running applications. It is null if that could not be seen.
    runnable: Option<bool>,
}

/// The answer if no other application were running.
#[derive(Serialize, JsonSchema)]
struct Idle {
    verdict: Verdict,
    max_containers: Range,
    /// The IDs of the limits that decide the answer.
    binding: Vec<&'static str>,
}

/// The nodes that must be added for the job to fit.
#[derive(Serialize, JsonSchema)]
struct Elastic {
    more_nodes: u64,
    more_am_nodes: u64,
    /// The size of one node.
    node: Size,
}

/// The most that preemption could take from other applications, and the most containers that the job could gain.
#[derive(Serialize, JsonSchema)]
struct Preemption {
    memory_mb: i64,
    containers: u64,
}

/// Sums for the containers' partition, regardless of how containers fit on single nodes.
#[derive(Serialize, JsonSchema)]
struct Totals {
    job: Size,
    cluster: Size,
    cluster_free: Size,
    queue_used: Size,
    queue_guarantee: Size,
    queue_maximum: Size,
}

impl FitReport {
    pub fn new(snapshot: &Snapshot, job: &Job, fit: &Fit, options: FitOptions) -> Self {
        let types = &snapshot.cluster.types;
        let now = &fit.now;
        let size = |amount| Size::new(types, amount);
        let sentences = Sentences { snapshot, job, fit, options };
        let node_rows = || {
            let nodes = snapshot.nodes.iter().zip(&fit.containers_per_node);
            nodes.map(|(node, &fits)| NodeRow::new(node, Some(fits), types)).collect()
        };
        Self {
            envelope: Envelope::new(
                ClusterInfo::new(snapshot),
                assumptions::for_job(snapshot, job, fit, !options.made_trial),
            ),
            verdict: now.verdict,
            unconfirmed: now.unconfirmed().into_iter().map(|id| id.as_str()).collect(),
            summary: sentences.summary(),
            user: job.owner.user.clone(),
            queue: now.queue.clone(),
            queue_created: now.creates_queue,
            label: label(&now.likely.partition),
            am_label: label(&now.likely.am_partition),
            requested: options.requested.unwrap_or(job.count),
            min: options.requested.map(|_| job.count),
            container: size(now.likely.worker),
            am: size(now.likely.am),
            max_containers: now.workers,
            room: now.room,
            limits: now.likely.checks.iter().map(|check| CheckRow::new(check, snapshot)).collect(),
            outlook: fit.outlook,
            idle: Idle {
                verdict: fit.idle.verdict,
                max_containers: fit.idle.workers,
                binding: binding_checks(&fit.idle).map(|check| check.limit.id.as_str()).collect(),
            },
            elastic: fit.growth.as_ref().map(|growth| Elastic {
                more_nodes: growth.nodes,
                more_am_nodes: growth.am_nodes,
                node: size(growth.node),
            }),
            preemption: fit
                .preemption
                .map(|gain| Preemption { memory_mb: gain.memory_mb, containers: gain.containers }),
            totals: fit.totals.map(|totals| Totals {
                job: size(totals.job),
                cluster: size(totals.partition),
                cluster_free: size(totals.free),
                queue_used: size(totals.used),
                queue_guarantee: size(totals.guarantee),
                queue_maximum: size(totals.maximum),
            }),
            fixes: fit.fixes.iter().map(FixRow::new).collect(),
            notes: sentences.notes(),
            nodes: options.nodes.then(node_rows),
            spark: None,
            wait: None,
            trial: None,
            how_to_settle: doubts::how_to_settle(snapshot, job, now, !options.made_trial && !options.is_from_bundle),
            paragraphs: sentences.paragraphs(),
            is_too_large: job.memory_mb.max(job.am_memory_mb) > snapshot.cluster.settings.maximum.best[MEMORY],
            size_command: format!("yarn-size --name {}", job.name.as_deref().map_or("JOB".to_owned(), escape::shell)),
        }
    }

    /// Adds how Spark's sizes were derived, and the user's fixes as options of `spark-submit`.
    pub fn add_spark(&mut self, request: &Request, user_fixes: Vec<FixRow>) {
        // The paragraph about the job stays last.
        let before_last = self.paragraphs.len().saturating_sub(1);
        self.paragraphs.splice(before_last..before_last, spark::paragraphs(request));
        spark::add_caveats(request, &mut self.notes, &mut self.envelope.assumptions);
        self.fixes.splice(0..0, user_fixes);
        self.spark = Some(SparkReport::new(request));
    }

    pub fn add_trial(&mut self, trial: &Trial) {
        let id = trial.app;
        let (text, rejection) = match &trial.result {
            TrialResult::Rejected(message) => (format!("{id} was rejected."), Some(message.clone())),
            TrialResult::Accepted { queue, is_runnable: Some(false) } => {
                (format!("{id} was held in {queue} by a limit on running applications, and has been killed."), None)
            }
            TrialResult::Accepted { queue, .. } => {
                (format!("{id} was accepted in {queue}, and has been killed."), None)
            }
        };
        self.paragraphs.push(Paragraph { label: "Trial", text });
        let queue = trial.queue().map(str::to_owned);
        self.trial = Some(TrialReport { id: id.to_string(), queue, rejection, runnable: trial.is_runnable() });
    }

    pub fn note_failed_trial(&mut self, error: &Error) {
        self.notes.push(format!("The trial showed nothing: {}.", error.message));
    }

    pub fn add_wait(&mut self, wait: WaitReport) {
        self.notes.extend(wait.notes());
        self.wait = Some(wait);
    }

    /// Adds a note if the user signed in as someone else. With Kerberos, Hadoop ignores `HADOOP_USER_NAME`.
    pub fn note_if_other_user(&mut self, identity: &str) {
        if identity != self.user {
            self.notes.push(format!(
                "HADOOP_USER_NAME is {}, but you signed in as {identity}, and the job would run as that user. Add --user {}.",
                self.user,
                escape::shell(identity)
            ));
        }
    }
}
