//! Tracks the open reservations. A node has at most one, but most Hadoop releases log its node only later, or never.

use std::collections::VecDeque;

use yarn_model::{AppId, Order};

use super::bounded::RecentMap;
use super::event::{Event, EventKind, Name, sample};
use super::messages::{Message, ReservationLine};
use super::time::LogTime;

/// No cluster has this many nodes.
const MAX_NODES: usize = 14_000;

struct Reservation {
    /// The event that created the reservation, or that first showed it.
    start: Event,
    /// How often each [`ReservationLine`] was written. One retry writes several of them.
    line_counts: [u64; 5],
}

#[derive(Default)]
pub struct Reservations {
    by_node: RecentMap<Name, Reservation, MAX_NODES>,
    /// Each application's reservations whose node is not known yet, oldest first.
    without_node: RecentMap<AppId, VecDeque<Event>, 1700>,
    without_node_count: usize,
}

impl Reservations {
    /// Adds a new reservation, whose node is not known yet.
    pub fn start(&mut self, event: Event) {
        let Some(app) = event.app else { return };
        if self.without_node_count >= 2 * MAX_NODES {
            // So many cannot be open. The lines that end them must have been filtered out of the log.
            self.without_node = RecentMap::default();
            self.without_node_count = 0;
        }
        self.without_node_count += 1;
        self.without_node.entry(app, VecDeque::new).push_back(event);
    }

    /// Takes a line about a reserved node. Returns an event if the line shows a retry that no other line has shown.
    pub fn add_line(
        &mut self,
        time: LogTime,
        wording: ReservationLine,
        message: &Message,
        line: &[u8],
    ) -> Option<Event> {
        let is_same = |start: &Event| {
            start.app == message.app
                && (start.container.is_none() || message.container.is_none() || start.container == message.container)
        };
        let reservation = match self.by_node.get_mut(message.node) {
            Some(known) if is_same(&known.start) => known,
            _ => {
                let mut start = self.take_without_node(message).unwrap_or_else(|| Event {
                    app: message.app,
                    line: Some(sample(line)),
                    ..Event::new(time, EventKind::Reserved)
                });
                start.node = Some(message.node.into());
                start.container = None;
                self.by_node.insert(message.node.into(), Reservation { start, line_counts: [0; 5] });
                self.by_node.get_mut(message.node)?
            }
        };
        let start = &mut reservation.start;
        start.container = start.container.or(message.container);
        start.size = start.size.or(message.size);

        reservation.line_counts[wording as usize] += 1;
        let is_written_at_start = matches!(wording, ReservationLine::Reserved | ReservationLine::Created);
        let retries = reservation.line_counts[wording as usize] - u64::from(is_written_at_start);
        if retries <= start.retries {
            return None;
        }
        if start.retries == 0 {
            start.line = Some(sample(line));
        }
        start.retries = retries;
        Some(Event {
            app: start.app,
            container: start.container,
            size: start.size,
            node: start.node.clone(),
            ..Event::new(time, EventKind::ReservationRetried)
        })
    }

    /// Removes and returns the reservation that the message is about. If the message names no container, this takes
    /// the oldest one, so the age of the others is never overstated.
    fn take_without_node(&mut self, message: &Message) -> Option<Event> {
        let app = message.app?;
        let starts = self.without_node.get_mut(&app)?;
        let position = match message.container {
            Some(id) => starts.iter().rposition(|start| start.container == Some(id))?,
            None => 0,
        };
        let start = starts.remove(position)?;
        if starts.is_empty() {
            self.without_node.remove(&app);
        }
        self.without_node_count -= 1;
        Some(start)
    }

    /// Ends the reservation that the message is about, and returns the event for that.
    pub fn end(&mut self, time: LogTime, message: &Message) -> Event {
        let is_node_known = self.by_node.get(message.node).is_some_and(|known| known.start.app == message.app);
        let start = if is_node_known {
            self.by_node.remove(message.node).map(|known| known.start)
        } else {
            self.take_without_node(message).map(|start| Event { container: None, ..start })
        };
        let mut start = start.unwrap_or_else(|| Event { app: message.app, ..Event::new(time, EventKind::Reserved) });
        start.node = Some(message.node.into());
        end_event(start, time, EventKind::Unreserved)
    }

    /// Drops the reservations of a finished application for which the log has no end.
    pub fn forget(&mut self, app: AppId) {
        if let Some(starts) = self.without_node.remove(&app) {
            self.without_node_count -= starts.len();
        }
    }

    /// Ends every reservation, and returns an event of the given kind for each.
    pub fn end_all(&mut self, time: LogTime, kind: EventKind) -> Vec<Event> {
        let mut open = std::mem::take(self);
        let mut starts: Vec<_> = open.by_node.drain().map(|(_, known)| known.start).collect();
        starts.extend(open.without_node.drain().flat_map(|(_, starts)| starts));
        starts.order_by(|a, b| (a.time, a.container, &a.node).cmp(&(b.time, b.container, &b.node)));
        starts.into_iter().map(|start| end_event(start, time, kind)).collect()
    }
}

fn end_event(start: Event, time: LogTime, kind: EventKind) -> Event {
    Event { time, kind, amount: (time - start.time).max(0), ..start }
}
