//! The figures that each source records, and what they say about a run.

pub mod containers;
pub mod diagnostics;
pub mod mapreduce;
pub mod spark;

use std::collections::BTreeMap;

/// A job's settings by name.
pub type Settings = BTreeMap<String, String>;

pub const VIRTUAL_CHECK: &str = "yarn.nodemanager.vmem-check-enabled";
pub const VIRTUAL_RATIO: &str = "yarn.nodemanager.vmem-pmem-ratio";
/// The sampling interval that the advice suggests for measuring a run.
const MEASURING_INTERVAL_MS: f64 = 1000.0;
const DEFAULT_VIRTUAL_RATIO: f64 = 2.1;

/// Returns the limit on virtual memory from the values of its two settings. Hadoop checks it by default.
pub fn virtual_ratio(check: Option<&str>, ratio: Option<&str>) -> Option<f64> {
    if check.is_some_and(|check| check.trim().eq_ignore_ascii_case("false")) {
        return None;
    }
    Some(ratio.and_then(java_float).unwrap_or(DEFAULT_VIRTUAL_RATIO))
}

fn virtual_ratio_in(settings: &Settings) -> Option<f64> {
    virtual_ratio(settings.get(VIRTUAL_CHECK).map(String::as_str), settings.get(VIRTUAL_RATIO).map(String::as_str))
}

/// Parses a positive number that may end in `f`, as Java allows.
fn java_float(text: &str) -> Option<f64> {
    text.trim().trim_end_matches(['f', 'F']).parse().ok().filter(|number: &f64| number.is_finite() && *number > 0.0)
}

/// Returns the last value of a flag such as `-Xmx` in a JVM's options, in MiB.
pub fn jvm_size_mb(java_options: &str, flag: &str) -> Option<i64> {
    let size = java_options.split_whitespace().rev().find_map(|word| word.strip_prefix(flag))?.to_ascii_lowercase();
    let (number, shift) = match "kmgt".find(size.chars().last()?) {
        Some(position) => (&size[..size.len() - 1], 10 * (position + 1)),
        None => (size.as_str(), 0),
    };
    let mb = number.parse::<i64>().ok()?.checked_mul(1 << shift)? >> 20;
    (1..=i32::MAX.into()).contains(&mb).then_some(mb)
}
