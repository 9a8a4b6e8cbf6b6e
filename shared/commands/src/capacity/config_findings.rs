//! Checks the running configuration as `yarn-plan` checks a new one.

use yarn_client::rest::RawSettings;
use yarn_client::{LocalFile, Source};
use yarn_config::check::{Context, Problem, check_file, check_store, settings_by_name, store_settings_by_name};
use yarn_model::Snapshot;

use crate::steps::running_file::running_file;

/// There are none unless the scheduler's store can be read, or its file is known to be the running one.
pub fn problems(source: &dyn Source, snapshot: &Snapshot, settings: &RawSettings) -> Vec<Problem> {
    let read_file = |name: &str| match source.local_file(name) {
        Ok(LocalFile::Text(text)) => Some(text),
        _ => None,
    };
    let cluster = &snapshot.cluster;
    let file = running_file(source, snapshot, settings);
    let written = match (&settings.store, &file) {
        (Some(store), _) => store_settings_by_name(store),
        (None, Some(root)) => settings_by_name(root, &settings.site.properties),
        (None, None) => return Vec::new(),
    };
    let context = Context {
        rules: cluster.configuration.rules,
        site: &settings.site,
        running: Some(cluster),
        running_settings: Some(&written),
        read_file: &read_file,
    };
    let of_store = settings.store.as_ref().map(|store| check_store(store, &context));
    let mut problems = of_store.or_else(|| Some(check_file(&file?, &context))).unwrap_or_default();
    // The scheduler runs this configuration, which settles any doubt about whether it can.
    problems.retain(|problem| problem.is_certain);
    problems
}

/// Returns whether a problem is about the queue at `path`, or about one below it.
pub fn is_within(problem: &Problem, path: &str) -> bool {
    let rest = problem.queue.as_deref().unwrap_or("root").strip_prefix(path);
    rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
}
