//! What OpenPAI's framework launcher adds around a failure, in its text form and in its JSON form from 0.13 on.

use serde_json::{Map, Value};

use super::text::Text;

/// A field's name, the words before its value, and those that may end it besides the end of the line.
#[rustfmt::skip]
const FIELDS: [(&str, &[&str], &[&str]); 17] = [
    ("exit_status", &["[ExitStatus]:", "\"applicationExitDescription\""], &[" ["]),
    ("exit_code", &["[ExitCode]:", "\"applicationExitCode\""], &[" "]),
    ("exit_type", &["[ExitType]:", "\"applicationExitType\""], &[" "]),
    ("exception_message", &["Exception message:"], &[" Stack trace:", " Shell output:", " Shell error output:"]),
    ("shell_output", &["Shell output:"], &[" Container exited with", " [20", " ____"]),
    ("container_log_url", &["ContainerLogHttpAddress:", "\"containerLogHttpAddress\""], &[" "]),
    ("app_cache_path", &["AppCacheNetworkPath:"], &[" "]),
    ("container_log_path", &["ContainerLogNetworkPath:"], &[" "]),
    ("completion_reason", &["[ApplicationCompletionReason]:", "\"applicationExitTriggerMessage\""], &[". "]),
    ("task_role", &["\"taskRoleName\"", "\"applicationExitTriggerTaskRoleName\""], &[" "]),
    ("task_index", &["\"taskIndex\"", "\"applicationExitTriggerTaskIndex\""], &[" "]),
    ("host", &["\"containerHost\""], &[" "]),
    ("container", &["\"containerId\"", "Container id:"], &[" "]),
    ("container_exit_code", &["\"containerExitCode\"", "<Raw>[ExitCode]:", "Exit code:"], &[" "]),
    ("container_exit_type", &["\"containerExitType\""], &[" "]),
    ("max_retries", &["\"maxRetryCount\""], &[" "]),
    ("retries", &["\"retriedCount\""], &[" "]),
];
const COUNTERS: [(&str, &str); 5] = [
    ("succeeded", "\"succeededRetriedCount\""),
    ("transient_normal", "\"transientNormalRetriedCount\""),
    ("transient_conflict", "\"transientConflictRetriedCount\""),
    ("non_transient", "\"nonTransientRetriedCount\""),
    ("unknown", "\"unKnownRetriedCount\""),
];

pub fn fields(texts: &[&Text]) -> Option<Map<String, Value>> {
    let is_launchers = |text: &&&Text| {
        ["[ExitStatus]:", "[ExitCustomizedDiagnostics]", "\"applicationExit"]
            .iter()
            .any(|words| text.flat.contains(words))
    };
    let flat = &texts.iter().find(is_launchers)?.flat;
    let field = |&(name, leads, ends): &(&str, &[&str], &[&str])| {
        Some((name.to_owned(), leads.iter().find_map(|lead| value(flat, lead, ends))?))
    };
    let mut fields: Map<_, _> = FIELDS.iter().filter_map(field).collect();
    let counters: Map<_, _> = COUNTERS.iter().filter_map(|&(name, lead)| field(&(name, &[lead], &[" "]))).collect();
    if !counters.is_empty() {
        // The launcher's own total leaves the transient retries out.
        fields.insert("retries".into(), counters.values().filter_map(Value::as_i64).sum::<i64>().into());
        fields.insert("retries_by_kind".into(), counters.into());
    }
    Some(fields)
}

fn value(flat: &str, lead: &str, ends: &[&str]) -> Option<Value> {
    let rest = flat.split_once(lead)?.1.trim_start_matches([' ', ':']);
    let rest = &rest[..rest.floor_char_boundary(600)];
    let text = match rest.strip_prefix('"') {
        Some(quoted) => quoted.split('"').next()?,
        None => rest[..ends.iter().filter_map(|end| rest.find(end)).min().unwrap_or(rest.len())]
            .trim_end_matches([',', '}', ' ']),
    };
    let number = text.split(',').next()?.parse::<i32>().ok().filter(|_| !rest.starts_with('"'));
    number.map(Value::from).or_else(|| (!text.is_empty() && !text.starts_with("null")).then(|| text.into()))
}
