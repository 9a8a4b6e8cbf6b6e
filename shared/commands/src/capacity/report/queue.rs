//! One queue of the tree, in JSON and in TSV.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{MEMORY, QueueId, Snapshot};
use yarn_output::units::Size;
use yarn_scheduler::{Prediction, QueueState, Range, Verdict};

use crate::report_parts::columns::optional_cell;
use crate::report_parts::json_word;

#[derive(Serialize, JsonSchema)]
pub struct QueueRow {
    pub path: String,
    parent: Option<String>,
    pub leaf: bool,
    pub state: RunState,
    pub used: Size,
    pub guarantee: Size,
    pub maximum: Size,
    /// The sum of the pending requests.
    pub pending: Size,
    pub am_used_mb: Option<i64>,
    pub am_limit_mb: Option<i64>,
    pub running_apps: u64,
    pub waiting_apps: u64,
    /// What a new job of the user would get. It is null for a parent queue.
    pub available: Option<Available>,
    /// The number of levels below the top of the tree that is shown.
    #[serde(skip)]
    pub depth: usize,
}

/// Whether a queue accepts new applications.
#[derive(Clone, Copy, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "UPPERCASE")]
pub enum RunState {
    Running,
    Stopped,
}

#[derive(Serialize, JsonSchema)]
pub struct Available {
    /// Whether the job's AM would start now.
    pub starts: bool,
    pub max_containers: Range,
    /// The memory of the expected containers together.
    pub memory_mb: i64,
    /// The ID of the limit that decides the count.
    pub limit: Option<&'static str>,
    #[serde(skip)]
    pub verdict: Verdict,
    #[serde(skip)]
    pub limit_title: String,
}

impl Available {
    fn new(prediction: &Prediction, user: &str) -> Self {
        let binding = prediction.likely.checks.iter().find(|check| check.binding).map(|check| &check.limit);
        Self {
            starts: prediction.likely.starts(),
            max_containers: prediction.room,
            memory_mb: prediction.likely.worker.times(prediction.workers.expected)[MEMORY],
            limit: binding.map(|limit| limit.id.as_str()),
            verdict: prediction.verdict,
            limit_title: binding.map(|limit| limit.title(user)).unwrap_or_default(),
        }
    }
}

impl QueueRow {
    pub const TSV: &str = "path state used_mb guarantee_mb maximum_mb pending_mb used_vcores running_apps \
        waiting_apps am_used_mb am_limit_mb available_mb available_containers";

    pub fn new(snapshot: &Snapshot, state: &QueueState, top: QueueId) -> Self {
        let cluster = &snapshot.cluster;
        let size = |amount| Size::new(&cluster.types, amount);
        let queue = &cluster.queues[state.id];
        Self {
            path: queue.path.clone(),
            parent: queue.parent.map(|parent| cluster.queues[parent].path.clone()),
            leaf: queue.is_leaf,
            state: if queue.stopped { RunState::Stopped } else { RunState::Running },
            used: size(state.used),
            guarantee: size(state.guarantee),
            maximum: size(state.maximum),
            pending: size(state.pending),
            am_used_mb: state.am_share.map(|(used, _)| used),
            am_limit_mb: state.am_share.and_then(|(_, limit)| limit),
            running_apps: state.running_apps,
            waiting_apps: state.waiting_apps,
            available: state.prediction.as_ref().map(|prediction| Available::new(prediction, &snapshot.caller.user)),
            depth: cluster.path_to_root(state.id).take_while(|&ancestor| ancestor != top).count(),
        }
    }

    pub fn has_waiting_work(&self) -> bool {
        self.waiting_apps > 0 || self.pending.memory_mb > 0
    }

    pub fn tsv(&self) -> Vec<String> {
        let available = self.available.as_ref();
        vec![
            self.path.clone(),
            json_word(self.state),
            self.used.memory_mb.to_string(),
            self.guarantee.memory_mb.to_string(),
            self.maximum.memory_mb.to_string(),
            self.pending.memory_mb.to_string(),
            self.used.vcores.to_string(),
            self.running_apps.to_string(),
            self.waiting_apps.to_string(),
            optional_cell(self.am_used_mb),
            optional_cell(self.am_limit_mb),
            optional_cell(available.map(|available| available.memory_mb)),
            optional_cell(available.map(|available| available.max_containers.expected)),
        ]
    }
}
