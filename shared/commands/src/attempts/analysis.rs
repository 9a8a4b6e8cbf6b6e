//! Reads the attempts of the applications, and compares them.

use yarn_client::Source;
use yarn_client::rest::in_parallel;
use yarn_error::{Error, Result};
use yarn_failure::{AttemptPattern, AttemptResult, Job, NodeStats};
use yarn_logs::container_logs::{AppHistory, AttemptHistory, Depth, HistoryOptions};
use yarn_model::history::AppReport;
use yarn_model::{AppId, Order};

use super::flags::AttemptsFlags;
use crate::report_parts::past::SelectionInfo;
use crate::steps::ids;
use crate::steps::selection::select;

/// In a selection, logs are read for this many of the latest failures. The others are explained from diagnostics.
const MAX_APPS_WITH_LOGS: usize = 24;

pub struct Analysis {
    pub histories: Vec<AttemptHistory>,
    pub pattern: Option<AttemptPattern>,
    /// Set with `--nodes`.
    pub nodes: Option<Vec<NodeStats>>,
    /// Set if filters selected the applications.
    pub selection: Option<SelectionInfo>,
}

/// Analyses the applications with these IDs, or else the selected ones. An unknown ID is added to `errors`.
pub fn analyze(
    flags: &AttemptsFlags,
    source: &dyn Source,
    ids: Option<Vec<AppId>>,
    errors: &mut Vec<(String, Error)>,
) -> Result<Analysis> {
    let app_history = AppHistory::new(source, flags.past.log_server.as_deref());
    let (apps, selection) = match ids {
        Some(ids) => (fetch_apps(&app_history, &ids, errors), None),
        None => {
            let (apps, selection) = select(&flags.past.selection, &flags.common, flags.nodes, source, &app_history)?;
            (apps, Some(selection))
        }
    };
    ids::fail_if_only_error(!apps.is_empty(), errors)?;

    let is_selection = selection.is_some();
    let histories = fetch_histories(flags, &app_history, &apps, is_selection);
    let results = attempt_results(flags, &histories);
    let mut pattern = find_pattern(flags, &results, is_selection);
    if let Some(pattern) = &mut pattern
        && histories.iter().any(|history| history.gaps.casts_doubt)
    {
        pattern.is_certain = false;
    }
    let nodes = flags.nodes.then(|| yarn_failure::node_stats(&results));
    Ok(Analysis { histories, pattern, nodes, selection })
}

fn fetch_apps(app_history: &AppHistory, ids: &[AppId], errors: &mut Vec<(String, Error)>) -> Vec<AppReport> {
    let mut apps = Vec::new();
    for (id, result) in ids.iter().zip(in_parallel(ids, |&id| app_history.app_report(id))) {
        match result {
            Ok(app) => apps.push(app),
            Err(error) => errors.push((id.to_string(), error)),
        }
    }
    apps
}

fn fetch_histories(
    flags: &AttemptsFlags,
    app_history: &AppHistory,
    apps: &[AppReport],
    is_selection: bool,
) -> Vec<AttemptHistory> {
    let with_failures = apps.iter().filter(|app| app.has_failed() || app.may_have_retried());
    let latest_failures: Vec<AppId> = with_failures.rev().take(MAX_APPS_WITH_LOGS).map(|app| app.id).collect();
    in_parallel(apps, |app| {
        let reads_logs = !is_selection || (!flags.nodes && latest_failures.contains(&app.id));
        let options = HistoryOptions {
            depth: if reads_logs { Depth::Logs } else { Depth::Diagnostics },
            always_list_attempts: !is_selection,
            list_containers: flags.containers,
        };
        app_history.attempt_history(app, options)
    })
}

/// Returns the results of all attempts, in order of submission.
fn attempt_results(flags: &AttemptsFlags, histories: &[AttemptHistory]) -> Vec<AttemptResult> {
    let mut results = Vec::new();
    for history in histories {
        let app = &history.app;
        // With --name, names that differ only in their digits belong to one job.
        let name = if flags.past.selection.name.is_some() { app.name_without_digits() } else { app.name.clone() };
        results.extend(history.results(&Job { user: app.user.clone(), name }, flags.nodes));
    }
    results.order_by_key(|result| result.app);
    results
}

fn find_pattern(flags: &AttemptsFlags, results: &[AttemptResult], is_selection: bool) -> Option<AttemptPattern> {
    if flags.nodes {
        return yarn_failure::find_node_pattern(results);
    }
    // Among many different jobs, a node on which several of them fail matters more than any one job.
    let has_many_jobs = is_selection && flags.past.selection.name.is_none();
    if has_many_jobs && let Some(pattern) = yarn_failure::find_node_pattern(results) {
        return Some(pattern);
    }
    yarn_failure::find_pattern(results)
}
