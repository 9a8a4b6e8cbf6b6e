//! The three TSV tables of `yarn-attempts`.

use yarn_failure::NodeStats;

use super::application::Application;
use super::cells::or_empty;
use super::nodes::list_causes;
use crate::report_parts::header;

pub fn attempts(applications: &[Application]) -> Vec<Vec<String>> {
    let mut rows = vec![header("application name attempt node started finished exit_code cause logs")];
    for app in applications {
        for attempt in &app.attempts {
            rows.push(vec![
                app.id.to_string(),
                app.name.clone(),
                attempt.number.to_string(),
                or_empty(&attempt.node),
                or_empty(&attempt.started),
                or_empty(&attempt.finished),
                or_empty(&attempt.exit_code),
                attempt.cause.id.to_owned(),
                or_empty(&attempt.logs),
            ]);
        }
    }
    rows
}

pub fn containers(applications: &[Application]) -> Vec<Vec<String>> {
    let mut rows = vec![header("application attempt container node exit_code logs")];
    for app in applications {
        for attempt in &app.attempts {
            for container in attempt.containers.iter().flatten() {
                rows.push(vec![
                    app.id.to_string(),
                    attempt.number.to_string(),
                    container.id.to_string(),
                    or_empty(&container.node),
                    or_empty(&container.exit_code),
                    or_empty(&container.logs),
                ]);
            }
        }
    }
    rows
}

pub fn nodes(nodes: &[NodeStats]) -> Vec<Vec<String>> {
    let mut rows = vec![header("node attempts failed failed_jobs causes")];
    for node in nodes {
        rows.push(vec![
            node.node.clone(),
            node.attempts.to_string(),
            node.failed.to_string(),
            node.failed_jobs.to_string(),
            list_causes(node),
        ]);
    }
    rows
}
