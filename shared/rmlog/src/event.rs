//! An event: one thing that happened in the ResourceManager, however many lines report it.

use std::rc::Rc;

use yarn_model::{AppId, ContainerId, NodeState};

use super::time::LogTime;

/// A shared string, such as the name of a node, a queue or a user.
pub type Name = Rc<str>;

/// The `detail` of a [`EventKind::Released`] event for a preempted container.
pub const KILLED_BY_PREEMPTION: &str = "KILLED by preemption";

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ContainerSize {
    pub memory_mb: u32,
    pub vcores: u32,
}

/// The limit that keeps an accepted application from starting its ApplicationMaster (AM).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActivationLimit {
    QueueAmLimit,
    UserAmLimit,
    /// The queue's or the user's AM limit. From Hadoop 2.8, only the DEBUG log says which.
    EitherAmLimit,
    QueueMaxRunning,
    UserMaxRunning,
    NoNodes,
}

impl ActivationLimit {
    /// Returns whether this limits the number of running applications.
    pub fn is_max_running(self) -> bool {
        matches!(self, Self::QueueMaxRunning | Self::UserMaxRunning)
    }
}

/// Why the Capacity Scheduler skipped a queue for a partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SkipReason {
    NoAccess,
    NoDemand,
}

/// A state that the ResourceManager has entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RmState {
    Started,
    Active,
    Standby,
    Stopped,
}

impl RmState {
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Started => "STARTED",
            Self::Active => "ACTIVE",
            Self::Standby => "STANDBY",
            Self::Stopped => "STOPPED",
        }
    }
}

/// What happened. The comments say what [`Event::detail`] and [`Event::amount`] mean for each kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventKind {
    Submitted,
    Accepted,
    /// `amount` is the attempt's number.
    AttemptStarted,
    /// A limit keeps the application from being activated.
    Held(ActivationLimit),
    Activated,
    AmAllocated,
    AmRegistered,
    /// `detail` is the attempt's final state, and `amount` is its exit status.
    AttemptEnded,
    Moved,
    /// `detail` is the application's final status, or its state if the status is not logged.
    Finished,
    Allocated,
    /// `detail` is the container's last state.
    Released,
    PreemptionWarned,
    /// `detail` is "AM" for the container of an ApplicationMaster.
    Preempted,
    Reserved,
    ReservationRetried,
    /// `amount` is how long the reservation lasted, in milliseconds.
    Unreserved,
    /// A reservation still exists at the end of the log. `amount` is its age in milliseconds.
    StillReserved,
    ProposalAccepted,
    ProposalFailed,
    /// A queue was skipped. `detail` is the partition.
    Skipped(SkipReason),
    /// The scheduler tried to schedule on a node that was removed.
    RemovedNode,
    /// The scheduler tried to schedule for an application that has finished.
    FinishedApp,
    /// `detail` is the node's new state, followed by the health report of an unhealthy node.
    NodeState,
    /// `detail` is the state's name. After a start, `amount` is the longest possible downtime in milliseconds.
    RmState(RmState),
    /// `amount` is the length of the pause in milliseconds.
    JvmPause,
    /// `detail` names an event queue, and `amount` is its length.
    Backlog,
}

impl EventKind {
    /// Returns whether the ResourceManager has dropped its scheduler's state, as it does whenever it is not active.
    pub fn resets_scheduler(self) -> bool {
        matches!(self, Self::RmState(state) if state != RmState::Active)
    }

    pub fn is_about_reservation(self) -> bool {
        matches!(self, Self::Reserved | Self::ReservationRetried | Self::Unreserved | Self::StillReserved)
    }
}

#[derive(Clone, Debug)]
pub struct Event {
    pub time: LogTime,
    pub kind: EventKind,
    pub app: Option<AppId>,
    pub container: Option<ContainerId>,
    pub node: Option<Name>,
    pub queue: Option<Name>,
    pub user: Option<Name>,
    pub size: Option<ContainerSize>,
    pub detail: Option<Name>,
    pub amount: i64,
    /// The number of logged retries of a reservation.
    pub retries: u64,
    /// The log line. It is kept only for the kinds of event that findings quote.
    pub line: Option<Name>,
}

impl Event {
    pub fn new(time: LogTime, kind: EventKind) -> Self {
        Self {
            time,
            kind,
            app: None,
            container: None,
            node: None,
            queue: None,
            user: None,
            size: None,
            detail: None,
            amount: 0,
            retries: 0,
            line: None,
        }
    }

    /// Returns the first word of `detail`, which is a state's name for most kinds of event.
    pub fn state(&self) -> &str {
        first_word(self.detail.as_deref().unwrap_or_default())
    }

    /// Returns the node's new state, if this event is a change of it.
    pub fn node_state(&self) -> Option<NodeState> {
        (self.kind == EventKind::NodeState).then(|| NodeState::from(self.state().to_owned()))
    }
}

pub fn first_word(text: &str) -> &str {
    text.split(' ').next().unwrap_or_default()
}

/// Returns the start of a line, to be quoted in a report.
pub fn sample(line: &[u8]) -> Name {
    const MAX_LENGTH: usize = 600;
    String::from_utf8_lossy(&line[..line.len().min(MAX_LENGTH)]).into()
}
