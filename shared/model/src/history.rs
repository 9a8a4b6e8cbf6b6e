//! Reports on applications in any state, and on their attempts, containers and nodes.
//!
//! All times are milliseconds since 1970.

use super::app_id::AppId;
use super::app_state::{AppState, FinalStatus, LogAggregationStatus};
use super::container_id::{AttemptId, ContainerId};
use super::node::NodeState;
use super::node_id::{NodeId, host_of};
use super::skipped::Gaps;

#[derive(Clone, Debug, Default)]
pub struct AppReport {
    pub id: AppId,
    pub name: String,
    pub user: String,
    pub queue: String,
    pub application_type: String,
    pub state: AppState,
    pub final_status: FinalStatus,
    pub diagnostics: String,
    pub started: Option<u64>,
    /// When its first ApplicationMaster was launched. Releases before 2.9 do not report this.
    pub launched: Option<u64>,
    pub finished: Option<u64>,
    pub memory_mb_seconds: u64,
    pub vcore_seconds: u64,
    pub log_aggregation: LogAggregationStatus,
    /// The ApplicationMaster of its last attempt.
    pub am_container: Option<Container>,
    /// The port that its ApplicationMaster registered. Releases before 2.9 do not report this.
    pub am_port: Option<u16>,
    /// The ResourceManager shows the caller all details of the application.
    pub is_viewable: bool,
    /// The ResourceManager no longer knows the application. The report comes from the timeline server or from logs.
    pub is_unknown_to_rm: bool,
    /// Set if the report comes from the timeline server.
    pub timeline: Option<TimelineDetails>,
    /// The parts of the report that could not be read.
    pub gaps: Gaps,
}

#[derive(Clone, Debug, Default)]
pub struct TimelineDetails {
    /// The state that the server still shows, if it never received the application's end.
    pub unfinished_state: Option<AppState>,
    /// Empty if the attempts could not be listed.
    pub attempts: Vec<TimelineAttempt>,
    /// The application's ACL does not let the caller view it.
    pub is_access_denied: bool,
}

#[derive(Clone, Debug)]
pub struct TimelineAttempt {
    pub attempt: Attempt,
    pub diagnostics: String,
}

impl AppReport {
    pub fn is_known_only_from_logs(&self) -> bool {
        self.is_unknown_to_rm && self.timeline.is_none()
    }

    /// Returns the last known state, if the ResourceManager lost the application before it ended.
    pub fn state_when_lost(&self) -> Option<&AppState> {
        self.timeline.as_ref()?.unfinished_state.as_ref()
    }

    pub fn was_lost(&self) -> bool {
        self.state_when_lost().is_some()
    }

    pub fn timeline_attempts(&self) -> &[TimelineAttempt] {
        self.timeline.as_ref().map_or(&[], |timeline| &timeline.attempts)
    }

    /// Returns whether a server has said that the caller may not view the application.
    pub fn is_access_denied(&self) -> bool {
        match &self.timeline {
            Some(timeline) => timeline.is_access_denied,
            None => !self.is_viewable && !self.is_unknown_to_rm,
        }
    }

    pub fn has_ended(&self) -> bool {
        self.is_unknown_to_rm || self.state.is_final() || (self.state == AppState::Unknown && self.finished.is_some())
    }

    pub fn has_succeeded(&self) -> bool {
        self.state == AppState::Finished && self.final_status == FinalStatus::Succeeded
    }

    /// Returns whether it failed or was killed. If its ApplicationMaster reported the failure, the state is FINISHED.
    pub fn has_failed(&self) -> bool {
        matches!(self.state, AppState::Failed | AppState::Killed)
            || matches!(self.final_status, FinalStatus::Failed | FinalStatus::Killed)
    }

    /// Returns whether it is a Tez session in which a DAG failed. YARN calls such a session SUCCEEDED.
    pub fn has_failed_dag(&self) -> bool {
        self.diagnostics.contains("failedDAGs=") && !self.diagnostics.contains("failedDAGs=0")
    }

    pub fn was_killed(&self) -> bool {
        self.state == AppState::Killed || (self.state == AppState::Finished && self.final_status == FinalStatus::Killed)
    }

    /// Returns whether no server says if it succeeded.
    pub fn has_unknown_outcome(&self) -> bool {
        match self.state {
            AppState::Unknown => !self.has_failed(),
            AppState::Finished => self.final_status == FinalStatus::Unknown,
            _ => false,
        }
    }

    /// Returns the state and the final status as one word for display.
    pub fn outcome(&self) -> &str {
        if self.state == AppState::Finished && self.final_status != FinalStatus::Undefined {
            self.final_status.as_str()
        } else {
            self.state.as_str()
        }
    }

    /// Returns false if the report shows that there was at most one attempt.
    pub fn may_have_retried(&self) -> bool {
        match &self.am_container {
            Some(container) => container.id.attempt.number > 1,
            None => !self.is_viewable || !self.has_ended() || self.diagnostics.contains("appattempt_"),
        }
    }

    /// Returns the name without the dates and counters in which the runs of one job differ.
    pub fn name_without_digits(&self) -> String {
        self.name.replace(|c: char| c.is_ascii_digit(), "")
    }

    pub fn duration_ms(&self) -> Option<u64> {
        self.finished?.checked_sub(self.started?)
    }

    /// Returns what this report shows of the last attempt. Its times are those of the whole application.
    pub fn last_attempt(&self) -> Option<Attempt> {
        let am_container = self.am_container.clone()?;
        Some(Attempt { started: self.started, finished: self.finished, ..Attempt::of_am_container(am_container) })
    }
}

#[derive(Clone, Debug)]
pub struct Attempt {
    pub id: AttemptId,
    pub started: Option<u64>,
    pub finished: Option<u64>,
    /// None if it is not allocated yet, or is hidden from the caller.
    pub am_container: Option<Container>,
    pub logs_url: Option<String>,
}

impl Attempt {
    /// Returns an attempt of which only the ApplicationMaster's container is known.
    pub fn of_am_container(container: Container) -> Self {
        Self { id: container.id.attempt, started: None, finished: None, am_container: Some(container), logs_url: None }
    }

    pub fn am_host(&self) -> Option<&str> {
        self.am_container.as_ref()?.host.as_deref()
    }
}

#[derive(Clone, Debug)]
pub struct Container {
    pub id: ContainerId,
    pub host: Option<String>,
    pub node_id: Option<NodeId>,
    /// The web address of its NodeManager.
    pub web_address: Option<String>,
    pub started: Option<u64>,
    pub exit_code: Option<i32>,
    pub diagnostics: String,
}

impl Container {
    /// Returns a container of which only the ID is known.
    pub fn new(id: ContainerId) -> Self {
        Self::on_host(id, None)
    }

    pub fn on_host(id: ContainerId, host: Option<String>) -> Self {
        Self { id, host, node_id: None, web_address: None, started: None, exit_code: None, diagnostics: String::new() }
    }

    /// Takes the addresses as Hadoop reports them, where a missing one may be empty or "N/A".
    pub fn on_node(id: ContainerId, node_id: Option<String>, web_address: Option<String>) -> Self {
        let is_address = |address: &String| !address.is_empty() && address != "N/A";
        let node_id = node_id.filter(is_address);
        let web_address = web_address.filter(is_address);
        let host = node_id.as_ref().or(web_address.as_ref()).map(|address| host_of(address).to_owned());
        Self { node_id: node_id.map(NodeId::from), web_address, ..Self::on_host(id, host) }
    }

    /// Fills the unknown fields from another report on the same container.
    pub fn merge(&mut self, other: Self) {
        self.host = self.host.take().or(other.host);
        self.node_id = self.node_id.take().or(other.node_id);
        self.web_address = self.web_address.take().or(other.web_address);
        self.started = self.started.or(other.started);
        self.exit_code = self.exit_code.or(other.exit_code);
        if self.diagnostics.is_empty() {
            self.diagnostics = other.diagnostics;
        }
    }
}

/// The current state of a node.
#[derive(Clone, Debug)]
pub struct NodeReport {
    pub id: NodeId,
    pub web_address: Option<String>,
    pub state: NodeState,
    pub health_report: String,
    /// Zero if it is not known.
    pub last_health_update: u64,
}

impl NodeReport {
    pub fn host(&self) -> &str {
        self.id.host()
    }

    pub fn has_left_cluster(&self) -> bool {
        matches!(self.state, NodeState::Lost | NodeState::Decommissioned | NodeState::Shutdown | NodeState::Rebooted)
    }
}
