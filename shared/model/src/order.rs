//! A stable sort whose code is in a binary only once.
//!
//! The standard library's sort is compiled again for each call. Together those copies would be a tenth of the code.

use std::cmp::Ordering;
use std::collections::BTreeMap;

pub trait Order<T> {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering);

    fn order_by_key<K: Ord>(&mut self, key: impl Fn(&T) -> K) {
        self.order_by(|a, b| key(a).cmp(&key(b)));
    }

    fn order(&mut self)
    where
        T: Ord,
    {
        self.order_by(T::cmp);
    }
}

impl<T> Order<T> for [T] {
    fn order_by(&mut self, compare: impl Fn(&T, &T) -> Ordering) {
        for (a, b) in sorting_swaps(self.len(), &|a, b| compare(&self[a], &self[b])) {
            self.swap(a, b);
        }
    }
}

/// Returns the pairs of positions to exchange, one after the other.
#[inline(never)]
fn sorting_swaps(length: usize, compare: &dyn Fn(usize, usize) -> Ordering) -> Vec<(usize, usize)> {
    let mut sources = Vec::from_iter(0..length);
    sources.sort_by(|&a, &b| compare(a, b));
    let mut swaps = Vec::new();
    for start in 0..length {
        let mut position = start;
        loop {
            let source = std::mem::replace(&mut sources[position], position);
            if source == start {
                break;
            }
            swaps.push((position, source));
            position = source;
        }
    }
    swaps
}

pub trait CollectMap<K: Ord, V>: Iterator<Item = (K, V)> + Sized {
    /// Gives the same map as `collect`, which has its own copy of the sort for each call.
    fn collect_map(self) -> BTreeMap<K, V> {
        let mut map = BTreeMap::new();
        map.extend(self);
        map
    }
}

impl<K: Ord, V, Pairs: Iterator<Item = (K, V)>> CollectMap<K, V> for Pairs {}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn it_sorts_as_the_standard_library_does(mut pairs in prop::collection::vec((0..6_u8, 0..99_u8), 0..60)) {
            let mut wanted = pairs.clone();
            wanted.sort_by_key(|pair| pair.0);
            pairs.order_by_key(|pair| pair.0);
            prop_assert_eq!(pairs, wanted);
        }
    }
}
