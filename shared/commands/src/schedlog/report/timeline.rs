//! The timeline of an application or a node as it is shown, in JSON and on screen.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{AppId, NodeState};
use yarn_output::screen::{Column, Screen, Tone};
use yarn_output::units::Size;
use yarn_rmlog::{Event, EventKind, LogTime, Row, Selection, Timeline, Totals, Wait};

use super::events;
use super::format::{
    TimeFormat, counted, duration, how_often, join_with_and, limit_text, name_or_count, prefixed, to_size, to_strings,
    truncated, with_commas,
};

#[derive(Serialize, JsonSchema)]
pub struct TimelineReport {
    rows: Vec<TimelineRow>,
    /// The number of rows that were left out of the middle.
    omitted: u64,
    /// What the application is waiting for at the end of the log.
    waiting: Option<WaitReport>,
    #[serde(skip)]
    pub headline: String,
}

/// One event, or several of the same kind.
#[derive(Serialize, JsonSchema)]
struct TimelineRow {
    event: &'static str,
    first: String,
    last: String,
    count: u64,
    text: String,
    detail: Option<String>,
    container: Option<String>,
    size: Option<Size>,
    nodes: Vec<String>,
    applications: Vec<String>,
    /// The wait that this event ended.
    waited: Option<WaitReport>,
    #[serde(skip)]
    tone: Tone,
    #[serde(skip)]
    short_time: String,
}

#[derive(Serialize, JsonSchema)]
struct WaitReport {
    /// One of `acceptance`, `activation`, `am-container`, `am-start` and `first-worker`.
    #[serde(rename = "for")]
    id: &'static str,
    seconds: f64,
    #[serde(skip)]
    duration: String,
    #[serde(skip)]
    reason: String,
}

impl WaitReport {
    fn new(wait: Wait, milliseconds: i64) -> Self {
        let (id, reason) = match wait {
            Wait::Acceptance => ("acceptance", "to be accepted".to_owned()),
            Wait::Activation(limit) => ("activation", format!("because of {}", limit_text(limit))),
            Wait::AmContainer => ("am-container", "for its AM container".to_owned()),
            Wait::AmStart => ("am-start", "for its AM to start".to_owned()),
            Wait::FirstContainer => ("first-worker", "for its first worker container".to_owned()),
        };
        Self { id, seconds: milliseconds as f64 / 1000.0, duration: duration(milliseconds), reason }
    }

    fn text(&self) -> String {
        format!("{} {}", self.duration, self.reason)
    }
}

impl TimelineRow {
    fn new(row: &Row, selection: &Selection, times: &TimeFormat) -> Self {
        Self {
            event: events::name(row.event.kind),
            first: times.exact(row.event.time),
            last: times.exact(row.last),
            count: row.count,
            text: row_text(row, selection, times),
            detail: events::detail(&row.event),
            container: row.event.container.map(|id| id.to_string()),
            size: row.event.size.map(to_size),
            nodes: row.nodes.as_ref().map(to_strings).unwrap_or_default(),
            applications: to_strings(&row.apps),
            waited: row.waited.map(|ended| WaitReport::new(ended.wait, ended.milliseconds)),
            tone: tone(&row.event),
            short_time: times.short(row.event.time),
        }
    }
}

fn tone(event: &Event) -> Tone {
    let is_outage = matches!(event.node_state(), Some(NodeState::Lost | NodeState::Unhealthy));
    match event.kind {
        _ if is_outage || event.state() == "FAILED" => Tone::Bad,
        EventKind::Preempted | EventKind::RemovedNode | EventKind::FinishedApp => Tone::Bad,
        EventKind::Held(_) | EventKind::StillReserved => Tone::Doubt,
        _ => Tone::Plain,
    }
}

impl TimelineReport {
    pub fn new(timeline: &Timeline, selection: &Selection, totals: &Totals, end: LogTime, times: &TimeFormat) -> Self {
        let waiting = match timeline.waiting {
            // With --node, the event that ends a wait may be on another node. And an AM may never ask for a container.
            Some(open) if selection.node.is_none() && open.wait != Wait::FirstContainer => {
                Some(WaitReport::new(open.wait, end - open.since))
            }
            _ => None,
        };
        let headline = match selection.app {
            Some(app) if selection.node.is_none() => app_headline(app, timeline, totals, waiting.as_ref()),
            _ => node_headline(timeline, selection, totals),
        };
        let rows = timeline.rows.iter().map(|row| TimelineRow::new(row, selection, times)).collect();
        Self { rows, omitted: timeline.omitted, waiting, headline }
    }

    pub fn draw(&self, screen: &mut Screen) {
        let has_waits = self.rows.iter().any(|row| row.waited.is_some());
        let mut columns = vec![Column::word("TIME")];
        if has_waits {
            columns.push(Column::number("WAITED"));
        }
        columns.push(Column::text("EVENT"));
        let mut rows = Vec::new();
        for row in &self.rows {
            let mut cells = vec![row.short_time.clone()];
            if has_waits {
                cells.push(row.waited.as_ref().map(|waited| waited.duration.clone()).unwrap_or_default());
            }
            cells.push(row.text.clone());
            rows.push((row.tone, cells));
        }
        screen.table(&columns, rows);
        if self.omitted > 0 {
            let omitted = counted(self.omitted, "row");
            screen.paragraph(Tone::Dim, &format!("{omitted} in the middle are left out; -o tsv lists all."));
        }
    }
}

fn first_events(timeline: &Timeline) -> impl DoubleEndedIterator<Item = &Event> {
    timeline.rows.iter().map(|row| &row.event)
}

fn last_event(timeline: &Timeline, kind: EventKind) -> Option<&Event> {
    first_events(timeline).rfind(|event| event.kind == kind)
}

fn container_clauses(totals: &Totals) -> Vec<String> {
    let mut clauses = match totals.allocated {
        0 => vec!["got no container".to_owned()],
        allocated => vec![format!("got {}", counted(allocated, "container"))],
    };
    if totals.preempted > 0 {
        clauses.push(format!("lost {} to preemption", with_commas(totals.preempted)));
    }
    clauses
}

fn node_headline(timeline: &Timeline, selection: &Selection, totals: &Totals) -> String {
    let mut clauses = container_clauses(totals);
    let states = first_events(timeline).filter_map(Event::node_state);
    let outages = states.filter(|state| *state != NodeState::Running).count();
    if outages > 0 {
        clauses.push(format!("went out of service {}", how_often(outages as u64)));
    }
    if let Some(event) = last_event(timeline, EventKind::NodeState) {
        clauses.push(format!("was last {}", event.state()));
    }
    let node = selection.node.as_deref().unwrap_or_default();
    format!("{node} {}{}.", join_with_and(&clauses), prefixed(" for ", selection.app))
}

fn app_headline(app: AppId, timeline: &Timeline, totals: &Totals, waiting: Option<&WaitReport>) -> String {
    let mut clauses = Vec::new();
    let longest_wait = timeline.rows.iter().filter_map(|row| row.waited).max_by_key(|ended| ended.milliseconds);
    if let Some(longest) = longest_wait
        && waiting.is_none()
    {
        clauses.push(format!("waited {}", WaitReport::new(longest.wait, longest.milliseconds).text()));
    }
    clauses.extend(container_clauses(totals));
    if let Some(end) = last_event(timeline, EventKind::Finished) {
        let runtime = last_event(timeline, EventKind::Submitted).map(|start| duration(end.time - start.time));
        clauses.push(format!("finished as {}{}", end.state(), prefixed(" after ", runtime)));
    } else if let Some(waiting) = waiting {
        clauses.push(format!("is still waiting at the end of the log, so far {}", waiting.text()));
    } else {
        clauses.push("has not finished at the end of the log".to_owned());
    }
    let user = prefixed(" of ", first_events(timeline).find_map(|event| event.user.as_ref()));
    let queue = prefixed(" in ", first_events(timeline).rev().find_map(|event| event.queue.as_ref()));
    format!("{app}{user}{queue} {}.", join_with_and(&clauses))
}

fn row_text(row: &Row, selection: &Selection, times: &TimeFormat) -> String {
    let event = &row.event;
    // The node or application that the timeline is about is not repeated in each row.
    let on_node = match &row.nodes {
        Some(nodes) if selection.node.is_none() => prefixed(" on ", name_or_count(nodes, "node")),
        _ => String::new(),
    };
    let for_app = match selection.app {
        Some(_) => String::new(),
        None => prefixed(" for ", name_or_count(&row.apps, "application")),
    };
    let size = event.size.map(|size| format!(" ({})", to_size(size))).unwrap_or_default();
    let containers = counted(row.count, "container");
    let reservations = counted(row.count, "reservation");
    let detail = event.detail.as_deref().unwrap_or_default();
    let mut text = match event.kind {
        EventKind::Submitted => format!("submitted{}", prefixed(" by ", event.user.as_ref())),
        EventKind::Accepted => format!("accepted{}", prefixed(" in ", event.queue.as_ref())),
        EventKind::AttemptStarted => format!("attempt {} started", event.amount),
        EventKind::Held(limit) => format!("blocked by {}", limit_text(limit)),
        EventKind::AmAllocated => format!("AM allocated{size}{on_node}"),
        EventKind::AmRegistered => "AM registered".into(),
        EventKind::AttemptEnded => format!("attempt {detail} with exit status {}", event.amount),
        EventKind::Moved => format!("moved{}", prefixed(" to ", event.queue.as_ref())),
        EventKind::Finished => format!("finished as {detail}"),
        EventKind::Allocated => format!("{containers} allocated{size}{on_node}{for_app}"),
        EventKind::Released => {
            let (state, reason) = detail.split_at(event.state().len());
            let verb = if state.is_empty() { "released".into() } else { state.to_lowercase() };
            format!("{containers} {verb}{on_node}{for_app}{reason}")
        }
        EventKind::PreemptionWarned => format!("{containers} marked for preemption{on_node}{for_app}"),
        EventKind::Preempted if detail.is_empty() => format!("{containers} preempted{on_node}{for_app}"),
        EventKind::Preempted => format!("{} preempted{on_node}{for_app}", counted(row.count, "AM")),
        EventKind::Reserved => format!("{reservations} made{size}{on_node}{for_app}"),
        EventKind::ReservationRetried => format!("reservations retried {}{on_node}{for_app}", how_often(row.count)),
        EventKind::Unreserved | EventKind::StillReserved => {
            let verb = if event.kind == EventKind::Unreserved { "ended" } else { "still open" };
            let up_to = if row.count > 1 { "up to " } else { "" };
            format!("{reservations} {verb}{on_node}{for_app} after {up_to}{}", duration(event.amount))
        }
        EventKind::RemovedNode => format!("the scheduler tried the node {} after its removal", how_often(row.count)),
        EventKind::FinishedApp => {
            format!("reservation of a finished application found {}{on_node}", how_often(row.count))
        }
        EventKind::NodeState => truncated(&detail.replacen(" with details", "", 1), 160),
        EventKind::RmState(state) => format!("ResourceManager {}", state.as_str()),
        kind => events::name(kind).into(),
    };
    let last = times.short(row.last);
    if last != times.short(event.time) {
        text += &format!(", until {last}");
    }
    text
}
