//! Reads the fields that OpenPAI's framework launcher adds to diagnostics: as text, or from 0.13 as JSON.

use serde_json::{Map, Value};

use super::text::Text;

/// Any of these shows that the launcher wrote the text.
const LAUNCHER_PHRASES: [&str; 3] = ["[ExitStatus]:", "[ExitCustomizedDiagnostics]", "\"applicationExit"];
const MAX_VALUE_LENGTH: usize = 600;

struct Field {
    /// The key in our JSON.
    key: &'static str,
    /// The phrases that come before the value.
    labels: &'static [&'static str],
    /// The phrases that end a value without quotes.
    ends: &'static [&'static str],
}

const FIELDS: [Field; 17] = [
    Field { key: "exit_status", labels: &["[ExitStatus]:", "\"applicationExitDescription\""], ends: &[" ["] },
    Field { key: "exit_code", labels: &["[ExitCode]:", "\"applicationExitCode\""], ends: &[" "] },
    Field { key: "exit_type", labels: &["[ExitType]:", "\"applicationExitType\""], ends: &[" "] },
    Field {
        key: "exception_message",
        labels: &["Exception message:"],
        ends: &[" Stack trace:", " Shell output:", " Shell error output:"],
    },
    Field { key: "shell_output", labels: &["Shell output:"], ends: &[" Container exited with", " [20", " ____"] },
    Field {
        key: "container_log_url",
        labels: &["ContainerLogHttpAddress:", "\"containerLogHttpAddress\""],
        ends: &[" "],
    },
    Field { key: "app_cache_path", labels: &["AppCacheNetworkPath:"], ends: &[" "] },
    Field { key: "container_log_path", labels: &["ContainerLogNetworkPath:"], ends: &[" "] },
    Field {
        key: "completion_reason",
        labels: &["[ApplicationCompletionReason]:", "\"applicationExitTriggerMessage\""],
        ends: &[". "],
    },
    Field { key: "task_role", labels: &["\"taskRoleName\"", "\"applicationExitTriggerTaskRoleName\""], ends: &[" "] },
    Field { key: "task_index", labels: &["\"taskIndex\"", "\"applicationExitTriggerTaskIndex\""], ends: &[" "] },
    Field { key: "host", labels: &["\"containerHost\""], ends: &[" "] },
    Field { key: "container", labels: &["\"containerId\"", "Container id:"], ends: &[" "] },
    Field {
        key: "container_exit_code",
        labels: &["\"containerExitCode\"", "<Raw>[ExitCode]:", "Exit code:"],
        ends: &[" "],
    },
    Field { key: "container_exit_type", labels: &["\"containerExitType\""], ends: &[" "] },
    Field { key: "max_retries", labels: &["\"maxRetryCount\""], ends: &[" "] },
    Field { key: "retries", labels: &["\"retriedCount\""], ends: &[" "] },
];
/// The key and the label of each kind of retry.
const RETRY_COUNTERS: [(&str, &str); 5] = [
    ("succeeded", "\"succeededRetriedCount\""),
    ("transient_normal", "\"transientNormalRetriedCount\""),
    ("transient_conflict", "\"transientConflictRetriedCount\""),
    ("non_transient", "\"nonTransientRetriedCount\""),
    ("unknown", "\"unKnownRetriedCount\""),
];

/// Returns the launcher's fields, or None if the launcher wrote none of the texts.
pub fn launcher_fields(texts: &[&Text]) -> Option<Map<String, Value>> {
    let text = texts.iter().find(|text| LAUNCHER_PHRASES.iter().any(|phrase| text.flat.contains(phrase)))?;
    let mut fields = Map::new();
    for field in FIELDS {
        if let Some(value) = field.labels.iter().find_map(|label| value_after(&text.flat, label, field.ends)) {
            fields.insert(field.key.to_owned(), value);
        }
    }
    let mut retries = Map::new();
    for (key, label) in RETRY_COUNTERS {
        if let Some(count) = value_after(&text.flat, label, &[" "]) {
            retries.insert(key.to_owned(), count);
        }
    }
    if !retries.is_empty() {
        // The launcher's own total does not include transient retries.
        let total: i64 = retries.values().filter_map(Value::as_i64).sum();
        fields.insert("retries".into(), total.into());
        fields.insert("retries_by_kind".into(), retries.into());
    }
    Some(fields)
}

fn value_after(text: &str, label: &str, ends: &[&str]) -> Option<Value> {
    let (_, rest) = text.split_once(label)?;
    let rest = rest.trim_start_matches([' ', ':']);
    let rest = &rest[..rest.floor_char_boundary(MAX_VALUE_LENGTH)];
    if let Some(quoted) = rest.strip_prefix('"') {
        return text_value(quoted.split('"').next()?);
    }
    let end = ends.iter().filter_map(|end| rest.find(end)).min().unwrap_or(rest.len());
    let value = rest[..end].trim_end_matches([',', '}', ' ']);
    match value.split(',').next()?.parse::<i32>() {
        Ok(number) => Some(number.into()),
        Err(_) => text_value(value),
    }
}

fn text_value(text: &str) -> Option<Value> {
    if text.is_empty() || text.starts_with("null") { None } else { Some(text.into()) }
}
