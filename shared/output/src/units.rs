//! Amounts, in words and in JSON.

use std::collections::BTreeMap;
use std::time::Duration;

use schemars::JsonSchema;
use serde::Serialize;
pub use yarn_model::format::{counted, decimal, either, memory};
use yarn_model::{CollectMap, MEMORY, ResourceTypes, Resources, VCORES};
use yarn_scheduler::Range;

pub fn certainty(certain: bool) -> &'static str {
    if certain { "certain" } else { "likely" }
}

/// "7", or "7 (6 to 8)".
pub fn ranged(range: Range) -> String {
    if range.low == range.high {
        range.expected.to_string()
    } else {
        format!("{} ({} to {})", range.expected, range.low, range.high)
    }
}

/// The two largest units, as in "2h 5m".
pub fn age(age: Duration) -> String {
    humantime::format_duration(Duration::from_secs(age.as_secs()))
        .to_string()
        .split(' ')
        .take(2)
        .collect::<Vec<_>>()
        .join(" ")
}

/// A size that may be hidden from the caller. Its amounts are then null in JSON, and "?" on screen.
pub struct SizeIfShown(pub Option<Size>);

impl Serialize for SizeIfShown {
    fn serialize<S: serde::Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.0 {
            Some(size) => size.serialize(out),
            None => out.collect_map([("memory_mb", ()), ("vcores", ())]),
        }
    }
}

impl JsonSchema for SizeIfShown {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "SizeIfShown".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let hidden = schemars::json_schema!({
            "description": "The ResourceManager hides this size from the caller.",
            "type": "object",
            "properties": {"memory_mb": {"type": "null"}, "vcores": {"type": "null"}},
            "required": ["memory_mb", "vcores"],
        });
        schemars::json_schema!({"anyOf": [generator.subschema_for::<Size>(), hidden]})
    }
}

impl std::fmt::Display for SizeIfShown {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        match &self.0 {
            Some(size) => size.fmt(out),
            None => out.write_str("?"),
        }
    }
}

/// For a narrow column: GiB, or TiB with a "T".
pub fn brief(mb: i64) -> String {
    match mb as f64 / 1024.0 {
        gib if gib < 10.0 => decimal((gib * 10.0).round() / 10.0),
        gib if gib < 1000.0 => format!("{gib:.0}"),
        gib if gib < 10_000.0 => format!("{:.1}T", gib / 1024.0),
        gib => format!("{:.0}T", gib / 1024.0),
    }
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub struct Size {
    pub memory_mb: i64,
    pub vcores: i64,
    /// Other resources, by name.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub resources: BTreeMap<String, i64>,
}

impl Size {
    pub fn new(types: &ResourceTypes, amount: Resources) -> Self {
        let others = types.names().iter().zip(amount.values()).skip(VCORES + 1).filter(|(_, value)| **value != 0);
        Self {
            memory_mb: amount[MEMORY],
            vcores: amount[VCORES],
            resources: others.map(|(name, value)| (name.clone(), *value)).collect_map(),
        }
    }
}

impl std::fmt::Display for Size {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{}, {}", memory(self.memory_mb), counted(self.vcores, "vcore"))?;
        self.resources.iter().try_for_each(|(name, value)| write!(out, ", {value} {name}"))
    }
}
