//! `--complete`, which the completion scripts call.

use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;

use yarn_client::Options;
use yarn_output::console::Console;

use super::cache::Cache;
use super::line::Line;
use super::values::{self, Candidate};
use crate::definition::{Completion, Definition};
use crate::explain::explanations;

/// How long the shell waits after Tab.
const TAB_TIMEOUT: Duration = Duration::from_millis(250);
const CLUSTER_TIMEOUT: Duration = Duration::from_secs(10);
/// This variable is set for the child process that fetches the values.
const IS_CHILD: &str = "YARN_TOOLS_COMPLETION_CHILD";

/// Prints the values that match the last word of `text`. After any error it prints nothing.
pub fn complete(command: &Definition, text: &str, console: &Console) {
    let Some(line) = Line::read(command, text) else { return };
    if is_start_of_file_name(&line) {
        return;
    }
    let cache = Cache::of(&line);
    let candidates = if line.wanted == Completion::CatalogueIds {
        Some(catalogue_ids())
    } else if std::env::var_os(IS_CHILD).is_some() {
        match cache {
            Some(cache) => fetch_into_cache(command, &line, &cache, console),
            None => fetch(command, &line, console),
        }
    } else if let Some(cached) = cache.and_then(|cache| cache.read()) {
        Some(cached)
    } else {
        return console.verbatim(&complete_in_child(text).unwrap_or_default());
    };
    let mut matching = candidates.unwrap_or_default();
    matching.retain(|candidate| candidate.needs_no_quotes() && candidate.value.starts_with(&line.typed));
    console.completions(matching.into_iter().map(|one| (line.list_prefix.clone() + &one.value, one.description)));
}

fn catalogue_ids() -> Vec<Candidate> {
    explanations().iter().map(|entry| Candidate { value: entry.id.into(), description: String::new() }).collect()
}

/// `yarn-exit` takes files too, and the shell offers files only when we offer nothing.
fn is_start_of_file_name(line: &Line) -> bool {
    if line.wanted != Completion::FailedApps || line.typed.is_empty() {
        return false;
    }
    let Ok(entries) = std::fs::read_dir(".") else { return false };
    entries.flatten().any(|entry| entry.file_name().as_encoded_bytes().starts_with(line.typed.as_bytes()))
}

/// A slow cluster gets one request, however often Tab is pressed.
fn fetch_into_cache(command: &Definition, line: &Line, cache: &Cache, console: &Console) -> Option<Vec<Candidate>> {
    let lock = cache.lock();
    // Another process may have filled the cache while this one was starting, or was waiting for the lock.
    let cached = cache.read();
    if cached.is_some() || matches!(lock, Ok(None)) {
        return cached;
    }
    let candidates = fetch(command, line, console)?;
    // If the cache cannot be written, the next Tab fetches the values again.
    let _ = cache.write(&candidates);
    Some(candidates)
}

fn fetch(command: &Definition, line: &Line, console: &Console) -> Option<Vec<Candidate>> {
    let options = Options { timeout: CLUSTER_TIMEOUT, ..line.common.source() };
    let source = yarn_client::open(&options, command.demo, console.tracer()).ok()?;
    values::from_cluster(source.as_ref(), line.wanted).ok()
}

/// The child process continues after the shell stops waiting, and caches a slow cluster's values for the next Tab.
fn complete_in_child(text: &str) -> Option<String> {
    let mut command = Command::new(std::env::current_exe().ok()?);
    command.args(["--complete", text]).env(IS_CHILD, "1").stdin(Stdio::null()).stderr(Stdio::null());
    let (sender, receiver) = mpsc::channel();
    std::thread::spawn(move || sender.send(command.output()).is_ok());
    let output = receiver.recv_timeout(TAB_TIMEOUT).ok()?.ok()?;
    String::from_utf8(output.stdout).ok()
}
