//! Parses the messages that report an event, in the wording of every Hadoop release.
//!
//! Messages are recognized by their text, because loggers are renamed too often.

use yarn_model::{AppId, ContainerId};

use super::cursor::Cursor;
use super::event::{ActivationLimit, ContainerSize, EventKind, RmState, SkipReason};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum MessageKind {
    Event(EventKind),
    /// An attempt was added to its leaf queue. `amount` is the number of pending applications in that queue.
    AddedToQueue,
    /// A limit on running applications was reached. The next line names the application.
    MaxRunningReached(ActivationLimit),
    NotRunnable,
    /// The summary of a finished application. `detail` is its final status.
    AppSummary,
    /// A node is reserved. The scheduler writes such lines again at every retry.
    NodeReserved(ReservationLine),
    /// The size of the application's reservations.
    ReservationSize,
    /// The DEBUG line with the result of a proposal. Some releases write it in addition to the INFO line.
    DebugProposalResult(EventKind),
}

/// The wordings of a line about a reserved node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ReservationLine {
    TryingToFulfill,
    SkippingNode,
    /// This is written when the reservation is made, and at every retry.
    Reserved,
    Updated,
    /// This is written only when the reservation is made.
    Created,
}

/// The fields of one message. A text that the message does not have is empty.
#[derive(Clone, Copy, Debug)]
pub struct Message<'a> {
    pub kind: MessageKind,
    pub app: Option<AppId>,
    pub container: Option<ContainerId>,
    pub node: &'a str,
    pub queue: &'a str,
    pub user: &'a str,
    pub size: Option<ContainerSize>,
    pub detail: &'a str,
    pub amount: i64,
}

impl From<EventKind> for MessageKind {
    fn from(kind: EventKind) -> Self {
        Self::Event(kind)
    }
}

impl Message<'static> {
    fn new(kind: impl Into<MessageKind>) -> Self {
        let kind = kind.into();
        Self { kind, app: None, container: None, node: "", queue: "", user: "", size: None, detail: "", amount: 0 }
    }

    /// Returns a message about the application whose ID starts the text.
    fn for_app(kind: impl Into<MessageKind>, text: Cursor) -> Option<Self> {
        Some(Self { app: Some(text.app()?), ..Self::new(kind) })
    }

    /// Returns a message about the container whose ID starts the text.
    fn for_container(kind: impl Into<MessageKind>, text: Cursor) -> Option<Self> {
        let container = text.container()?;
        Some(Self { app: Some(container.attempt.app), container: Some(container), ..Self::new(kind) })
    }
}

/// Returns the word after `label`, or an empty text.
#[inline]
fn field<'a>(text: Cursor<'a>, label: &str) -> &'a str {
    text.after(label).map_or("", Cursor::word)
}

fn size_field(text: Cursor, label: &str) -> Option<ContainerSize> {
    text.after(label)?.size()
}

/// Returns the value of the first arm whose prefix starts `$text`. In the arm, `$rest` is the text after the prefix.
macro_rules! match_prefix {
    ($text:ident as $rest:ident { $($prefix:literal => $message:expr,)* }) => {
        $(if let Some($rest) = $text.skip($prefix) {
            let _ = $rest;
            return $message;
        })*
    };
}

/// Returns the fields of a message, or `None` if it reports no event.
pub fn parse(message: &[u8]) -> Option<Message<'_>> {
    let text = Cursor(message);
    if text.starts_with("container_") {
        return container_transition(text);
    }
    if text.starts_with("application_") || text.starts_with("appattempt_") {
        return app_transition(text);
    }
    scheduling_message(text)
        .or_else(|| container_message(text))
        .or_else(|| app_message(text))
        .or_else(|| daemon_message(text))
}

/// Parses `OLD to NEW` into the two states.
fn transition(text: Cursor<'_>) -> Option<(&str, &str)> {
    Some((text.word(), text.after_word().skip(" to ")?.state()))
}

fn container_transition(text: Cursor<'_>) -> Option<Message<'_>> {
    let (from, to) = transition(text.after_word().skip(" Container Transitioned from ")?)?;
    let kind = match (from, to) {
        // An opportunistic container skips ALLOCATED. A container that goes straight to RUNNING is being recovered.
        ("NEW" | "RESERVED", "ALLOCATED") | ("NEW", "ACQUIRED") => EventKind::Allocated,
        ("NEW", "RESERVED") => EventKind::Reserved,
        ("ALLOCATED" | "ACQUIRED" | "RUNNING", "COMPLETED" | "KILLED" | "RELEASED" | "EXPIRED") => EventKind::Released,
        _ => return None,
    };
    let detail = if kind == EventKind::Released { to } else { "" };
    Some(Message { detail, ..Message::for_container(kind, text)? })
}

fn app_transition(text: Cursor<'_>) -> Option<Message<'_>> {
    let (from, to) = transition(text.after_word().skip(" State change from ")?)?;
    match (text.attempt(), from, to) {
        (Some(attempt), "NEW", "SUBMITTED") => {
            Some(Message { amount: attempt.number.into(), ..Message::for_app(EventKind::AttemptStarted, text)? })
        }
        (None, "NEW", "NEW_SAVING") => Message::for_app(EventKind::Submitted, text),
        // An application that finishes straight from NEW is an old one, which is being recovered after a restart.
        (None, from, "FINISHED" | "FAILED" | "KILLED") if from != "NEW" => {
            Some(Message { detail: to, ..Message::for_app(EventKind::Finished, text)? })
        }
        _ => None,
    }
}

/// Parses the messages about reservations, proposals, and nodes and queues that were skipped.
fn scheduling_message(text: Cursor<'_>) -> Option<Message<'_>> {
    use MessageKind::{DebugProposalResult, NodeReserved};
    let reserved_container = |wording, rest| {
        Some(Message { node: field(rest, "host: "), ..Message::for_container(NodeReserved(wording), rest)? })
    };
    match_prefix!(text as rest {
        "Trying to fulfill reservation for application " => {
            let node = rest.after_word().skip(" on node: ")?.word();
            Some(Message { node, ..Message::for_app(NodeReserved(ReservationLine::TryingToFulfill), rest)? })
        },
        "Skipping scheduling since node " => {
            let app = rest.after_word().skip(" is reserved by application ")?;
            Some(Message { node: rest.word(), ..Message::for_app(NodeReserved(ReservationLine::SkippingNode), app)? })
        },
        "Reserved container  application=" => {
            let size = rest.after_word().skip(" resource=")?.size();
            Some(Message { size, ..Message::for_app(MessageKind::ReservationSize, rest)? })
        },
        "Reserved container=" => {
            let size = size_field(rest, "with resource=");
            Some(Message { size, ..reserved_container(ReservationLine::Reserved, rest)? })
        },
        "Reserved container " => reserved_container(ReservationLine::Created, rest),
        "Updated reserved container " => reserved_container(ReservationLine::Updated, rest),
        "Allocation proposal accepted=true" => Some(Message::new(DebugProposalResult(EventKind::ProposalAccepted))),
        "Allocation proposal accepted=false" => Some(Message::new(DebugProposalResult(EventKind::ProposalFailed))),
        "Allocation proposal accepted=" => None,
        "Allocation proposal accepted" => Some(Message::new(EventKind::ProposalAccepted)),
        "Failed to accept allocation proposal" => Some(Message::new(EventKind::ProposalFailed)),
        "Trying to schedule on a removed node" => {
            Some(Message { node: field(rest, "nodeId="), ..Message::new(EventKind::RemovedNode) })
        },
        "Skipping scheduling as the node " => {
            Some(Message { node: rest.word(), ..Message::new(EventKind::RemovedNode) })
        },
        "Trying to schedule for a finished app" => {
            let kind = EventKind::FinishedApp;
            let with_container = rest.after("container=").and_then(|id| Message::for_container(kind, id));
            Some(Message { node: field(rest, "nodeId="), ..with_container.unwrap_or(Message::new(kind)) })
        },
        "Skip this queue=" => {
            let reason = if rest.after_word().starts_with(", because it is not able to access") {
                SkipReason::NoAccess
            } else if rest.after("need more").is_some() {
                SkipReason::NoDemand
            } else {
                return None;
            };
            let detail = field(rest, "partition=");
            Some(Message { queue: rest.word(), detail, ..Message::new(EventKind::Skipped(reason)) })
        },
    });
    None
}

fn container_message<'a>(text: Cursor<'a>) -> Option<Message<'a>> {
    let on_host = |kind: EventKind, rest: Cursor<'a>| {
        let size = rest.after_word().skip(" of capacity ")?.size();
        Some(Message { size, node: field(rest, "host "), ..Message::for_container(kind, rest)? })
    };
    let preempted = |detail, rest: Cursor<'a>| {
        let message = Message::for_container(EventKind::Preempted, rest.after("containerId=")?)?;
        Some(Message { detail, size: size_field(rest, "resource="), ..message })
    };
    match_prefix!(text as rest {
        "Assigned container " => on_host(EventKind::Allocated, rest),
        "Released container " => on_host(EventKind::Released, rest),
        // The audit log.
        "USER=" => {
            let operation = rest.after("OPERATION=AM ")?;
            let kind = if operation.starts_with("Allocated") {
                EventKind::Allocated
            } else if operation.starts_with("Released") {
                EventKind::Released
            } else {
                return None;
            };
            let id = operation.after("CONTAINERID=")?;
            let message = Message::for_container(kind, id)?;
            let size = size_field(id, "RESOURCE=");
            Some(Message { user: rest.word(), queue: field(id, "QUEUENAME="), size, ..message })
        },
        "AM container preempted" => preempted("AM", rest),
        "Non-AM container preempted" => preempted("", rest),
        "Preempting container " => Message::for_container(EventKind::PreemptionWarned, rest),
        "PREEMPT_CONTAINER: " => Message::for_container(EventKind::PreemptionWarned, rest.after("container: ")?),
        "Storing attempt: " => {
            let id = rest.after("ContainerId: ")?;
            let message = Message::for_container(EventKind::AmAllocated, id)?;
            Some(Message { node: field(id, "NodeId: "), size: size_field(id, "Resource: "), ..message })
        },
    });
    None
}

fn app_message(text: Cursor<'_>) -> Option<Message<'_>> {
    use ActivationLimit::{NoNodes, QueueAmLimit, QueueMaxRunning, UserAmLimit, UserMaxRunning};
    let in_queue = |kind: MessageKind, rest| {
        Some(Message { user: field(rest, "user: "), queue: field(rest, "queue: "), ..Message::for_app(kind, rest)? })
    };
    match_prefix!(text as rest {
        "Accepted application " => in_queue(EventKind::Accepted.into(), rest),
        "Application added - appId: " => {
            let amount = rest.after("#queue-pending-applications: ")?.number()? as i64;
            // Hadoop 2.7 writes a Java object's address in place of the user.
            Some(Message { amount, user: "", ..in_queue(MessageKind::AddedToQueue, rest)? })
        },
        "Application attempt " => {
            rest.after_word().skip(" is not runnable")?;
            Message::for_app(MessageKind::NotRunnable, rest)
        },
        "Application " => {
            let after_id = rest.after_word();
            if after_id.starts_with(" unreserved ") {
                Some(Message { node: field(after_id, "host: "), ..Message::for_app(EventKind::Unreserved, rest)? })
            } else {
                after_id.skip(" from user: ")?.after("activated in")?;
                in_queue(EventKind::Activated.into(), rest)
            }
        },
        "Not activating application " => {
            let limit = if rest.after_word().starts_with(" for user") { UserAmLimit } else { QueueAmLimit };
            Message::for_app(EventKind::Held(limit), rest)
        },
        "not starting application as amIfStarted exceeds " => {
            let limit = if rest.starts_with("user") { UserAmLimit } else { QueueAmLimit };
            Some(Message::new(EventKind::Held(limit)))
        },
        "AM resource request: " => {
            let queue = field(rest.after("exceeds maximum AM resource allowed")?, "Name: ");
            Some(Message { queue, ..Message::new(EventKind::Held(QueueAmLimit)) })
        },
        "Skipping activateApplications for " => Message::for_app(EventKind::Held(NoNodes), rest),
        "Maximum runnable apps exceeded for " => {
            let limit = if rest.starts_with("user") { UserMaxRunning } else { QueueMaxRunning };
            Some(Message::new(MessageKind::MaxRunningReached(limit)))
        },
        "AM registration " => Message::for_app(EventKind::AmRegistered, rest),
        "Updating application attempt " => {
            let state = field(rest, "final state: ");
            // FINISHING means that the AM has unregistered normally. The end of the application is logged next.
            if state == "FINISHING" {
                return None;
            }
            let amount = field(rest, "exit status: ").parse().ok()?;
            Some(Message { detail: state, amount, ..Message::for_app(EventKind::AttemptEnded, rest)? })
        },
        "App: " => {
            let queue = rest.after("moved from ")?.after(" to: ")?.word();
            Some(Message { queue, ..Message::for_app(EventKind::Moved, rest)? })
        },
        "appId=" => Some(Message {
            user: field(rest, ",user="),
            queue: field(rest, ",queue="),
            detail: field(rest, ",finalStatus="),
            ..Message::for_app(MessageKind::AppSummary, rest)?
        }),
    });
    None
}

/// Parses the messages about the ResourceManager itself and about the state of nodes.
fn daemon_message(text: Cursor<'_>) -> Option<Message<'_>> {
    let rm_state = |state: RmState| Some(Message { detail: state.as_str(), ..Message::new(EventKind::RmState(state)) });
    let node_state = |node, detail| Some(Message { node, detail, ..Message::new(EventKind::NodeState) });
    match_prefix!(text as rest {
        "STARTUP_MSG:" => rm_state(RmState::Started),
        "SHUTDOWN_MSG:" => rm_state(RmState::Stopped),
        "Transitioned to active state" => rm_state(RmState::Active),
        "Transitioned to standby state" => rm_state(RmState::Standby),
        "Detected pause in JVM or host machine" => {
            let amount = rest.after("approximately ")?.number()? as i64;
            Some(Message { amount, ..Message::new(EventKind::JvmPause) })
        },
        "Size of " => {
            let amount = rest.after("event-queue is ")?.number()? as i64;
            let detail = if rest.starts_with("event-queue") { "dispatcher" } else { "scheduler" };
            Some(Message { amount, detail, ..Message::new(EventKind::Backlog) })
        },
        "Node " => {
            let state_and_report = rest.after_word().skip(" reported ")?;
            if !state_and_report.starts_with("UNHEALTHY") {
                return None;
            }
            node_state(rest.word(), state_and_report.rest())
        },
        "Deactivating Node " => node_state(rest.word(), rest.after("is now ")?.word()),
    });
    let (_, new_state) = transition(text.after_word().skip(" Node Transitioned from ")?)?;
    node_state(text.word(), new_state)
}
