//! Turns messages into events. Several messages often report the same event, and each adds some of its fields.

use std::collections::VecDeque;

use yarn_model::{AppId, ContainerId, NodeState};

use super::bounded::{NameInterner, RecentMap};
use super::event::{
    ActivationLimit, ContainerSize, Event, EventKind, KILLED_BY_PREEMPTION, Name, RmState, first_word, sample,
};
use super::messages::{Message, MessageKind};
use super::reservations::Reservations;
use super::time::{LogTime, SECOND};

/// An event is complete after this many later events. Other threads write between the lines of one event.
const MAX_PENDING: usize = 48;

#[derive(Default)]
struct App {
    user: Option<Name>,
    queue: Option<Name>,
    is_active: bool,
    is_finished: bool,
    held_by: Option<ActivationLimit>,
    reservation_size: Option<ContainerSize>,
}

#[derive(Default)]
struct Container {
    node: Option<Name>,
    size: Option<ContainerSize>,
    is_marked_for_preemption: bool,
    is_preempted: bool,
}

#[derive(Default)]
pub struct EventBuilder {
    /// The events that a later line can still add to.
    pending: VecDeque<Event>,
    names: NameInterner,
    apps: RecentMap<AppId, App, 14_000>,
    running: RecentMap<ContainerId, Container, 57_000>,
    released: RecentMap<ContainerId, (), 7000>,
    node_states: RecentMap<Name, NodeState, 14_000>,
    reservations: Reservations,
    /// The last limit that was logged without the name of the application that reached it.
    last_limit: Option<(LogTime, ActivationLimit)>,
    /// Whether an INFO line has reported a proposal that a DEBUG line may report again.
    is_proposal_counted: bool,
    last_time: LogTime,
}

impl EventBuilder {
    pub fn has_running_containers(&self) -> bool {
        !self.running.is_empty()
    }

    pub fn add(&mut self, time: LogTime, message: &Message, line: &[u8]) {
        self.update_app(message);
        match message.kind {
            MessageKind::Event(kind) => {
                if self.track(time, kind, message) {
                    self.push_event(time, kind, message, line);
                }
            }
            MessageKind::DebugProposalResult(kind) => {
                if !self.is_proposal_counted {
                    self.push_event(time, kind, message, line);
                }
                self.is_proposal_counted = false;
            }
            MessageKind::AddedToQueue | MessageKind::NotRunnable => {
                if let Some(limit) = self.infer_limit(time, message) {
                    self.push_event(time, EventKind::Held(limit), message, line);
                }
            }
            MessageKind::MaxRunningReached(limit) => self.last_limit = Some((time, limit)),
            MessageKind::NodeReserved(wording) if !message.node.is_empty() => {
                match self.reservations.add_line(time, wording, message, line) {
                    Some(retry) => self.pending.push_back(retry),
                    None if message.container.is_some() => self.fill_in_pending(EventKind::Reserved, message),
                    None => {}
                }
            }
            MessageKind::AppSummary => self.set_final_status(message),
            MessageKind::NodeReserved(_) | MessageKind::ReservationSize => {}
        }
        self.last_time = time;
    }

    /// Returns the next complete event. With `flush`, it also returns events that a later line could add to.
    pub fn next_event(&mut self, flush: bool) -> Option<Event> {
        if !flush && self.pending.len() <= MAX_PENDING {
            return None;
        }
        let mut event = self.pending.pop_front()?;
        if let Some(app) = self.app_of(&event) {
            event.user.clone_from(&app.user);
            if event.kind != EventKind::Moved {
                event.queue.clone_from(&app.queue);
            }
            if event.kind.is_about_reservation() {
                event.size = event.size.or(app.reservation_size);
            }
        }
        Some(event)
    }

    /// Adds an event for each reservation that is left at the end of the log.
    pub fn end_log(&mut self, time: LogTime) {
        self.end_reservations(time, EventKind::StillReserved);
    }

    #[inline]
    fn app_of(&self, event: &Event) -> Option<&App> {
        self.apps.get(&event.app?)
    }

    fn end_reservations(&mut self, time: LogTime, kind: EventKind) {
        let mut events = self.reservations.end_all(time, kind);
        events.retain(|event| self.app_of(event).is_none_or(|app| !app.is_finished));
        self.pending.extend(events);
    }

    /// Remembers the application's user, queue and reservation size, if the message has them.
    fn update_app(&mut self, message: &Message) {
        let has_reservation_size = message.kind == MessageKind::ReservationSize;
        if message.user.is_empty() && message.queue.is_empty() && !has_reservation_size {
            return;
        }
        let Some(id) = message.app else { return };
        let app = self.apps.entry(id, App::default);
        if app.user.is_none() {
            app.user = self.names.intern(message.user);
        }
        // Some lines have a queue's full path, and others only its leaf name.
        let is_longer_path = |known: &Name| message.queue.len() > known.len() && message.queue.ends_with(&**known);
        if app.queue.as_ref().is_none_or(is_longer_path) || message.kind == MessageKind::Event(EventKind::Moved) {
            app.queue = self.names.intern(message.queue);
        }
        if has_reservation_size {
            app.reservation_size = message.size;
        }
    }

    /// Replaces the state of the application's `Finished` event with the final status from its summary.
    fn set_final_status(&mut self, summary: &Message) {
        if ["", "UNDEFINED"].contains(&summary.detail) {
            return;
        }
        let is_its_end = |event: &&mut Event| event.kind == EventKind::Finished && event.app == summary.app;
        if let Some(event) = self.pending.iter_mut().rfind(is_its_end) {
            event.detail = self.names.intern(summary.detail);
        }
    }

    /// Returns the limit that blocks an application which is not runnable, or was added to its queue but not activated.
    fn infer_limit(&mut self, time: LogTime, message: &Message) -> Option<ActivationLimit> {
        let app = self.apps.entry(message.app?, App::default);
        let just_logged = match self.last_limit.take() {
            Some((logged_at, limit)) if time - logged_at <= SECOND => Some(limit),
            _ => None,
        };
        let limit = if message.kind == MessageKind::NotRunnable {
            just_logged.filter(|limit| limit.is_max_running()).unwrap_or(ActivationLimit::QueueMaxRunning)
        } else {
            let has_am_limit_already = app.held_by.is_some_and(|limit| !limit.is_max_running());
            if app.is_active || message.amount == 0 || has_am_limit_already {
                return None;
            }
            just_logged.filter(|limit| !limit.is_max_running()).unwrap_or(ActivationLimit::EitherAmLimit)
        };
        app.held_by = Some(limit);
        Some(limit)
    }

    /// Updates the known state of the cluster. Returns false if an earlier line has reported the same event.
    fn track(&mut self, time: LogTime, kind: EventKind, message: &Message) -> bool {
        use EventKind::{Activated, Allocated, AttemptStarted, Finished, Held, Preempted, PreemptionWarned, Released};
        match (kind, message.app, message.container) {
            (Allocated | Released | Preempted | PreemptionWarned, _, Some(id)) => {
                let is_new = self.track_container(kind, id, message);
                if !is_new {
                    self.fill_in_pending(kind, message);
                }
                return is_new;
            }
            (EventKind::AmAllocated, _, Some(id)) => {
                // At INFO, the Fair Scheduler logs a container's node only for AMs.
                if let Some(container) = self.running.get_mut(&id) {
                    container.node = self.names.intern(message.node);
                    container.size = message.size;
                }
                self.fill_in_pending(Allocated, message);
            }
            (Held(limit), None, _) => self.last_limit = Some((time, limit)),
            (Held(_) | Activated | AttemptStarted | Finished, Some(id), _) => return self.track_app(kind, id),
            (EventKind::ProposalAccepted | EventKind::ProposalFailed, ..) => self.is_proposal_counted = true,
            (EventKind::NodeState, ..) => return self.track_node(message),
            // The ResourceManager may have stopped long before it starts again.
            (EventKind::RmState(RmState::Started), ..) => self.reset_scheduler(self.last_time),
            (EventKind::RmState(RmState::Standby | RmState::Stopped), ..) => self.reset_scheduler(time),
            _ => {}
        }
        true
    }

    fn track_app(&mut self, kind: EventKind, id: AppId) -> bool {
        let app = self.apps.entry(id, App::default);
        app.is_active = kind == EventKind::Activated;
        app.is_finished = kind == EventKind::Finished;
        if app.is_finished {
            self.reservations.forget(id);
        }
        let previous_limit = app.held_by.take();
        let EventKind::Held(limit) = kind else { return true };
        app.held_by = Some(limit);
        previous_limit != Some(limit)
    }

    fn track_node(&mut self, message: &Message) -> bool {
        let Some(node) = self.names.intern(message.node) else { return false };
        let state = first_word(message.detail);
        if state.is_empty() {
            return false;
        }
        let state = NodeState::from(state.to_owned());
        let is_new = self.node_states.get(&node) != Some(&state);
        self.node_states.insert(node, state);
        is_new
    }

    fn track_container(&mut self, kind: EventKind, id: ContainerId, message: &Message) -> bool {
        if self.released.get(&id).is_some() {
            return false;
        }
        let mut is_new = false;
        let container = self.running.entry(id, || {
            is_new = true;
            Container::default()
        });
        container.size = container.size.or(message.size);
        if container.node.is_none() {
            container.node = self.names.intern(message.node);
        }
        match kind {
            EventKind::Allocated => is_new,
            EventKind::Preempted => !std::mem::replace(&mut container.is_preempted, true),
            EventKind::PreemptionWarned => !std::mem::replace(&mut container.is_marked_for_preemption, true),
            _ => true,
        }
    }

    /// Forgets what a ResourceManager does not keep across a restart or a failover.
    fn reset_scheduler(&mut self, time: LogTime) {
        self.end_reservations(time, EventKind::Unreserved);
        self.node_states = RecentMap::default();
        for app in self.apps.values_mut() {
            app.is_active = false;
            app.held_by = None;
        }
    }

    /// Copies the message's fields into the pending event of this kind for the same container, where they are missing.
    fn fill_in_pending(&mut self, kind: EventKind, message: &Message) {
        let is_same = |event: &&mut Event| event.kind == kind && event.container == message.container;
        let Some(event) = self.pending.iter_mut().rfind(is_same) else { return };
        event.size = event.size.or(message.size);
        if event.node.is_none() {
            event.node = self.names.intern(message.node);
        }
        if event.detail.is_none() {
            event.detail = self.names.intern(message.detail);
        }
    }

    fn push_event(&mut self, time: LogTime, kind: EventKind, message: &Message, line: &[u8]) {
        if kind == EventKind::Unreserved {
            self.pending.push_back(self.reservations.end(time, message));
            return;
        }
        let mut event = Event {
            app: message.app,
            container: message.container,
            size: message.size,
            amount: message.amount,
            node: self.names.intern(message.node),
            queue: self.names.intern(message.queue),
            detail: self.names.intern(message.detail),
            line: is_quoted_by_findings(kind).then(|| sample(line)),
            ..Event::new(time, kind)
        };
        if let Some(id) = message.container {
            if let Some(container) = self.running.get(&id) {
                event.node = event.node.or_else(|| container.node.clone());
                event.size = event.size.or(container.size);
            }
            if kind == EventKind::Released {
                self.release(id, &mut event);
            }
        }
        if kind == EventKind::RmState(RmState::Started) {
            event.amount = (time - self.last_time).max(0);
        }
        if kind == EventKind::Reserved {
            self.reservations.start(event.clone());
        }
        self.pending.push_back(event);
    }

    /// Marks the container as released. If preemption or its node's state killed it, adds that to the event's detail.
    fn release(&mut self, id: ContainerId, event: &mut Event) {
        self.released.insert(id, ());
        let container = self.running.remove(&id);
        if container.is_some_and(|container| container.is_preempted) {
            event.detail = self.names.intern(KILLED_BY_PREEMPTION);
        } else if event.state() == "KILLED"
            && let Some(node) = &event.node
            && let Some(state) = self.node_states.get(node)
            && !matches!(state, NodeState::Running | NodeState::Decommissioning)
        {
            event.detail = self.names.intern(&format!("KILLED as its node is {state}"));
        }
    }
}

fn is_quoted_by_findings(kind: EventKind) -> bool {
    use EventKind::*;
    matches!(
        kind,
        Held(_) | Preempted | Reserved | ProposalFailed | RemovedNode | FinishedApp | NodeState | JvmPause | Backlog
    )
}
