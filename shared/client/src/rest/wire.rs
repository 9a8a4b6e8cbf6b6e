//! JSON shapes that several replies share.

use std::borrow::Cow;
use std::fmt;
use std::marker::PhantomData;

use serde::de::value::{MapAccessDeserializer, StrDeserializer};
use serde::de::{self, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};
use yarn_model::{MEMORY, ResourceTypes, Resources, VCORES};

pub const MAX_ELEMENTS: usize = 500_000;
pub const TOO_LONG: &str = "a list in it has more than";

/// A list. Jersey writes one element without the brackets, and none as `null` or `""`.
#[derive(Debug, PartialEq, serde::Serialize)]
pub struct List<T>(pub Vec<T>);

impl<T> Default for List<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<'de, T: Deserialize<'de>> Deserialize<'de> for List<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Elements<T>(PhantomData<T>);

        impl<'de, T: Deserialize<'de>> Visitor<'de> for Elements<T> {
            type Value = Vec<T>;

            fn expecting(&self, out: &mut fmt::Formatter) -> fmt::Result {
                out.write_str("a list")
            }

            fn visit_unit<E>(self) -> Result<Vec<T>, E> {
                Ok(Vec::new())
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Vec<T>, E> {
                if text.is_empty() {
                    Ok(Vec::new())
                } else {
                    T::deserialize(StrDeserializer::new(text)).map(|one| vec![one])
                }
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Vec<T>, A::Error> {
                T::deserialize(MapAccessDeserializer::new(map)).map(|one| vec![one])
            }

            fn visit_seq<A: SeqAccess<'de>>(self, mut seq: A) -> Result<Vec<T>, A::Error> {
                let mut elements = Vec::new();
                while let Some(element) = seq.next_element()? {
                    push_bounded(&mut elements, element)?;
                }
                Ok(elements)
            }
        }

        deserializer.deserialize_any(Elements(PhantomData)).map(Self)
    }
}

/// Adds an element unless the list is too long. An element of three bytes may take hundreds of bytes in memory, so
/// limiting the size of the reply is not enough.
pub fn push_bounded<T, E: de::Error>(elements: &mut Vec<T>, element: T) -> Result<(), E> {
    if elements.len() == MAX_ELEMENTS {
        return Err(E::custom(format!("{TOO_LONG} {MAX_ELEMENTS} elements")));
    }
    elements.push(element);
    Ok(())
}

/// A list inside an object whose only key names the elements, as in `{"node": [...]}`.
/// The object itself may be `{}`, `null` or `""`.
#[derive(Debug, Deserialize)]
#[serde(from = "List<Wrapper<T>>")]
pub struct Wrapped<T>(pub Vec<T>);

#[derive(Deserialize)]
struct Wrapper<T> {
    #[serde(
        default = "List::default",
        alias = "node",
        alias = "app",
        alias = "queue",
        alias = "user",
        alias = "property"
    )]
    #[serde(
        alias = "queueAcl",
        alias = "resourceInformation",
        alias = "queueCapacitiesByPartition",
        alias = "resourceUsagesByPartition"
    )]
    #[serde(alias = "appAttempt", alias = "container", alias = "task", alias = "taskAttempt")]
    elements: List<T>,
}

impl<T> From<List<Wrapper<T>>> for Wrapped<T> {
    fn from(wrappers: List<Wrapper<T>>) -> Self {
        Self(wrappers.0.into_iter().next().map(|wrapper| wrapper.elements.0).unwrap_or_default())
    }
}

impl<T> Default for Wrapped<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// A number or a boolean, which some replies put in quotes. `"INF"` and `"NaN"` read as 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Lenient(pub f64);

impl Lenient {
    pub fn is_true(self) -> bool {
        self.0 != 0.0
    }
}

impl<'de> Deserialize<'de> for Lenient {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        #[derive(Deserialize)]
        #[serde(untagged)]
        enum Any {
            Number(f64),
            Flag(bool),
            Text(String),
        }
        Ok(Self(match Any::deserialize(deserializer)? {
            Any::Number(number) => number,
            Any::Flag(flag) => f64::from(u8::from(flag)),
            Any::Text(text) if text == "true" => 1.0,
            Any::Text(text) if text == "false" => 0.0,
            Any::Text(text) => match text.parse::<f64>().map_err(de::Error::custom)? {
                number if number.is_finite() => number,
                _ => 0.0,
            },
        }))
    }
}

/// Reads a text. Hadoop 3.5's JobHistory server drops the quotes from one that looks like a number or other JSON.
pub fn text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    Ok(match serde_json::Value::deserialize(deserializer)? {
        serde_json::Value::String(text) => text,
        other => other.to_string(),
    })
}

/// Reads a field that only some releases send. Hadoop omits such a field and never writes null, so null is rejected.
pub fn not_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(deserializer: D) -> Result<Option<T>, D::Error> {
    T::deserialize(deserializer).map(Some)
}

/// Converts a count. Hadoop writes -1 for "does not apply", which becomes 0.
pub fn count(value: i64) -> u64 {
    value.clamp(0, i64::from(i32::MAX)) as u64
}

/// Hadoop's `ResourceInfo`.
#[derive(Debug, Default, Deserialize, PartialEq)]
pub struct Amount {
    pub memory: i64,
    #[serde(rename = "vCores", alias = "virtualCores")]
    pub vcores: i64,
    #[serde(default, rename = "resourceInformations", deserialize_with = "other_resources")]
    pub others: Vec<(String, i64)>,
}

fn other_resources<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<(String, i64)>, D::Error> {
    #[derive(Deserialize)]
    struct Entry<'a> {
        #[serde(borrow)]
        name: Cow<'a, str>,
        value: i64,
    }
    let entries = Wrapped::<Entry>::deserialize(deserializer)?.0;
    let others = entries.iter().filter(|entry| is_other_resource(&entry.name));
    Ok(others.map(|entry| (entry.name.to_string(), entry.value)).collect())
}

/// Memory and vcores have fields of their own, and are in the list of resources too.
pub fn is_other_resource(name: &str) -> bool {
    name != "memory-mb" && name != "vcores"
}

impl Amount {
    pub fn to_model(&self, types: &ResourceTypes) -> Resources {
        self.with_default(Resources::NONE, types)
    }

    /// Converts an upper bound. A resource that it does not name is not limited.
    pub fn to_bound(&self, types: &ResourceTypes) -> Resources {
        self.with_default(Resources::UNLIMITED, types)
    }

    fn with_default(&self, default: Resources, types: &ResourceTypes) -> Resources {
        let mut amount = default.with(MEMORY, self.memory).with(VCORES, self.vcores);
        for (name, value) in &self.others {
            if let Some(resource) = types.position(name) {
                amount = amount.with(resource, *value);
            }
        }
        amount
    }
}

/// A queue's, user's or application's usage of one partition.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Usage {
    pub partition_name: String,
    pub used: Amount,
    pub reserved: Amount,
    pub pending: Amount,
    pub am_used: Amount,
    #[serde(deserialize_with = "not_null")]
    pub am_limit: Option<Amount>,
}
