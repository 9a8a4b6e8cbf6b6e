//! The Capacity Scheduler's activities, in which it records why it skipped an application on a node.

use std::time::Duration;

use serde_json::Value;
use yarn_error::Result;
use yarn_model::{AppId, MEMORY, Order, Snapshot, Trace};

use super::parallel::in_parallel;
use super::reply::read;
use crate::{Request, Source};

/// Nodes send a heartbeat every second, unless configured otherwise.
const RECORDING_TIME: Duration = Duration::from_millis(2500);
const MAX_NODES: usize = 32;

/// Returns one trace for each application. The first round of requests turns recording on, and the second reads it.
pub fn trace(source: &dyn Source, snapshot: &Snapshot, apps: &[AppId]) -> Vec<Trace> {
    // A reservation blocks the most resources on the emptiest nodes.
    let mut nodes: Vec<_> = snapshot.nodes.iter().filter(|node| node.is_usable()).collect();
    nodes.order_by_key(|node| -node.free[MEMORY]);
    nodes.truncate(MAX_NODES);

    // Each release answers only one of the two forms of the request for an application.
    let app_requests = apps.iter().flat_map(|&id| [Request::AppActivities(id), Request::AppActivitiesByQuery(id)]);
    let node_requests = nodes.iter().map(|node| Request::NodeActivities(node.id.to_string()));
    let requests: Vec<_> = app_requests.chain(node_requests).collect();
    let fetch_all =
        || in_parallel(&requests, |request| read::<Value>(source, request.clone()).map(|reply| reply.value));
    if fetch_all().iter().any(Result::is_ok) {
        source.pause(RECORDING_TIME);
    }
    let replies = fetch_all();
    let (app_replies, node_replies) = replies.split_at(2 * apps.len());

    let mut traces = Vec::new();
    for (&id, own_replies) in apps.iter().zip(app_replies.chunks(2)) {
        let trace = search_replies(snapshot, id, &replies);
        traces.push(Trace { nodes_asked: nodes.len(), gaps: gaps(own_replies, node_replies), ..trace });
    }
    traces
}

fn search_replies(snapshot: &Snapshot, id: AppId, replies: &[Result<Value>]) -> Trace {
    let cluster = &snapshot.cluster;
    let app = cluster.apps.iter().find(|app| app.id == id);
    let queues = app.into_iter().flat_map(|app| cluster.path_to_root(app.queue)).map(|queue| &cluster.queues[queue]);
    let mut search = Search {
        app: id.to_string(),
        queues: queues.flat_map(|queue| [queue.path.as_str(), queue.name()]).collect(),
        trace: Trace::default(),
    };
    for reply in replies.iter().flatten() {
        search.visit(reply, "", None);
    }
    let Some(app) = app else { return search.trace };

    // Diagnostics for the nodes of a partition that the application does not request are not relevant.
    let is_in_other_partition = |node_id: &String| {
        let node = snapshot.nodes.iter().find(|node| node.id.as_str() == node_id);
        node.is_some_and(|node| app.asks.iter().all(|ask| ask.partition != node.partition))
    };
    search.trace.remarks.retain(|_, nodes| {
        nodes.retain(|node| !is_in_other_partition(node));
        !nodes.is_empty()
    });
    search.trace
}

fn gaps(app_replies: &[Result<Value>], node_replies: &[Result<Value>]) -> Vec<String> {
    let mut gaps = Vec::new();
    if let [Err(error), Err(_)] = app_replies {
        gaps.push(format!("The application's activities could not be read: {}.", error.message));
    }
    let errors: Vec<_> = node_replies.iter().filter_map(|reply| reply.as_ref().err()).collect();
    if let Some(error) = errors.first() {
        let failed = errors.len();
        let requested = node_replies.len();
        gaps.push(format!("The activities of {failed} of {requested} nodes could not be read: {}.", error.message));
    }
    gaps
}

/// The replies are trees whose levels differ between releases, so they are searched and not parsed into types.
struct Search<'a> {
    app: String,
    /// The paths and names of the application's queue and its ancestors.
    queues: Vec<&'a str>,
    trace: Trace,
}

impl Search<'_> {
    /// `subject` is the queue or application that the enclosing entry is about.
    fn visit<'v>(&mut self, value: &'v Value, node: &'v str, subject: Option<&'v str>) {
        if let Value::Array(items) = value {
            for item in items {
                self.visit(item, node, subject);
            }
        }
        let Value::Object(fields) = value else { return };
        let text = |key: &str| fields.get(key).and_then(Value::as_str);
        let is_app = |name: &&str| name.starts_with("application_");
        let node = text("nodeId").unwrap_or(node);
        let subject = subject.filter(is_app).or(text("applicationId")).or(text("name")).or(subject);
        let state = text("allocationState");
        if matches!(state, Some("RESERVED" | "RE_RESERVED"))
            && let Some(app) = subject.filter(is_app)
        {
            self.trace.reserved.insert(node.to_owned(), app.to_owned());
        }
        // An entry without a state is the endpoint's own status, such as "waiting for display".
        let concerns_app = subject.is_some_and(|subject| subject == self.app || self.queues.contains(&subject));
        if state.is_some()
            && concerns_app
            && let Some(diagnostic) = text("diagnostic")
        {
            let first_line = diagnostic.lines().next().unwrap_or_default();
            let remark = first_line.trim_end_matches(&format!(" from {}", self.app));
            self.trace.remarks.entry(remark.to_owned()).or_default().insert(node.to_owned());
        }
        for child in fields.values() {
            self.visit(child, node, subject);
        }
    }
}
