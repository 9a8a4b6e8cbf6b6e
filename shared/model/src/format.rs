//! Formats amounts and lists for use in sentences.

use super::resources::{MEMORY, ResourceTypes, VCORES};

/// Formats memory as whole MiB below 1 GiB, and with at most two decimals above that.
pub fn memory(mb: i64) -> String {
    match mb.abs() {
        0 => "0 GiB".to_owned(),
        1..1024 => format!("{mb} MiB"),
        1024..10_485_760 => format!("{} GiB", decimal(mb as f64 / 1024.0)),
        _ => format!("{} TiB", decimal(mb as f64 / 1024.0 / 1024.0)),
    }
}

/// Formats a number with at most two decimals and no trailing zeros.
pub fn decimal(number: f64) -> String {
    format!("{number:.2}").trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Formats a number with its noun: "1 node", "2 nodes".
pub fn counted<N: ToString>(number: N, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// Formats an amount of one resource with its unit.
pub fn amount(types: &ResourceTypes, resource: usize, value: i64) -> String {
    match resource {
        MEMORY => memory(value),
        VCORES => counted(value, "vcore"),
        _ => format!("{value} {}", types.names()[resource]),
    }
}

/// Joins alternatives: "a", "a or b", "a, b or c". A long list is shortened.
pub fn either(names: &[String]) -> String {
    const MAX_NAMES: usize = 6;
    match names {
        [] => "none".to_owned(),
        [only] => only.clone(),
        _ if names.len() > MAX_NAMES => {
            let (shown, omitted) = names.split_at(MAX_NAMES - 1);
            format!("{} or {} more", shown.join(", "), omitted.len())
        }
        [first @ .., last] => format!("{} or {last}", first.join(", ")),
    }
}
