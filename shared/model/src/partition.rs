//! Partitions and node labels. A partition has the name of its label, and the default partition has the empty name.
//!
//! Rust compares empty strings with a `memcmp` of dangling pointers, which is very slow on AVX-512 processors. It can
//! take over half of the time on a busy cluster, so code that runs often compares partitions with these functions.

use std::collections::BTreeMap;

/// The partition of the nodes that have no label.
pub const NO_LABEL: &str = "";

#[derive(Clone, Debug)]
pub struct Label {
    pub name: String,
    /// `None` if the list of labels cannot be read.
    pub exclusive: Option<bool>,
}

#[inline]
pub fn is_same_partition(one: &str, other: &str) -> bool {
    one.len() == other.len() && (one.is_empty() || one == other)
}

/// Returns a partition's entry in a map.
#[inline]
pub fn of_partition<'a, T>(by_partition: &'a BTreeMap<String, T>, partition: &str) -> Option<&'a T> {
    let entry = if partition.is_empty() {
        by_partition.first_key_value().filter(|(name, _)| name.is_empty())
    } else {
        by_partition.iter().find(|(name, _)| is_same_partition(name, partition))
    };
    entry.map(|(_, value)| value)
}
