//! What the Capacity Scheduler's activities API recorded about an application.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::Trace;
use yarn_output::screen::{Screen, Tone};
use yarn_output::units::{counted, either};

const NOTHING_RECORDED: &str = "The scheduler recorded nothing for this application. It records no activities before \
    Hadoop 2.9, or for an application that is never offered a node.";

#[derive(Serialize, JsonSchema)]
pub struct Activities {
    remarks: Vec<Remark>,
    /// For each reserved node, the application that it is reserved for.
    reserved_nodes: BTreeMap<String, String>,
    /// The number of nodes whose activities were requested.
    nodes_asked: usize,
    /// What could not be read.
    gaps: Vec<String>,
}

/// A diagnostic of the scheduler, and the nodes that it was given for.
#[derive(Serialize, JsonSchema)]
struct Remark {
    text: String,
    nodes: Vec<String>,
}

impl Activities {
    pub fn new(trace: &Trace) -> Self {
        let remarks = trace.remarks.iter();
        let remarks =
            remarks.map(|(text, nodes)| Remark { text: text.clone(), nodes: nodes.iter().cloned().collect() });
        Self {
            remarks: remarks.collect(),
            reserved_nodes: trace.reserved.clone(),
            nodes_asked: trace.nodes_asked,
            gaps: trace.gaps.clone(),
        }
    }

    pub fn draw(&self, screen: &mut Screen) {
        let mut lines = Vec::new();
        for remark in &self.remarks {
            match &remark.nodes[..] {
                [only] => lines.push(format!("{} (on {only})", remark.text)),
                nodes => lines.push(format!("{} (on {})", remark.text, counted(nodes.len(), "node"))),
            }
        }
        let mut nodes_by_app = BTreeMap::<_, Vec<_>>::new();
        for (node, app) in &self.reserved_nodes {
            nodes_by_app.entry(app).or_default().push(node.clone());
        }
        for (app, nodes) in nodes_by_app {
            lines.push(format!("Reserved for {app}: {}", either(&nodes).replace(" or ", " and ")));
        }
        lines.extend(self.gaps.iter().cloned());
        if lines.is_empty() {
            lines.push(NOTHING_RECORDED.into());
        }
        for (index, line) in lines.iter().enumerate() {
            let label = if index == 0 { "Activities" } else { "" };
            screen.field(label, Tone::Dim, line);
        }
    }
}
