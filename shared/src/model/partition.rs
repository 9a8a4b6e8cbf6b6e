//! A partition is known by its label's name, and the usual one by the empty name.
//!
//! Rust compares empty strings by a `memcmp` of dangling pointers, which on AVX-512 takes a slow fault inside the
//! processor. That was over half of the time on a busy cluster, so the hot paths compare with these.

use std::collections::BTreeMap;

/// The partition of the nodes that carry no label.
pub const NO_LABEL: &str = "";

#[inline]
pub fn is_same_partition(one: &str, other: &str) -> bool {
    one.len() == other.len() && (one.is_empty() || one == other)
}

#[inline]
pub fn of_partition<'a, T>(by_partition: &'a BTreeMap<String, T>, partition: &str) -> Option<&'a T> {
    let is_it = |(name, _): &(&String, &T)| is_same_partition(name, partition);
    let first = || by_partition.first_key_value().filter(is_it);
    if partition.is_empty() { first() } else { by_partition.iter().find(is_it) }.map(|(_, value)| value)
}
