//! Collections that stay small however long the log is.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::event::Name;

/// A map that keeps at least the `MAX` most recently written keys, and at most twice as many.
pub struct RecentMap<K, V, const MAX: usize> {
    newer: FxHashMap<K, V>,
    older: FxHashMap<K, V>,
}

impl<K, V, const MAX: usize> Default for RecentMap<K, V, MAX> {
    fn default() -> Self {
        Self { newer: FxHashMap::default(), older: FxHashMap::default() }
    }
}

impl<K: Hash + Eq, V, const MAX: usize> RecentMap<K, V, MAX> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.newer.get(key).or_else(|| self.older.get(key))
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.newer.get_mut(key).or_else(|| self.older.get_mut(key))
    }

    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.newer.remove(key).or_else(|| self.older.remove(key))
    }

    pub fn entry(&mut self, key: K, new: impl FnOnce() -> V) -> &mut V {
        if self.newer.len() >= MAX && !self.newer.contains_key(&key) {
            let kept = self.older.remove(&key);
            std::mem::swap(&mut self.newer, &mut self.older);
            self.newer.clear();
            return self.newer.entry(key).or_insert(kept.unwrap_or_else(new));
        }
        self.newer.entry(key).or_insert_with_key(|key| self.older.remove(key).unwrap_or_else(new))
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.remove(&key);
        self.entry(key, || value);
    }

    pub fn is_empty(&self) -> bool {
        self.newer.is_empty() && self.older.is_empty()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.older.values_mut().chain(self.newer.values_mut())
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (K, V)> {
        self.older.drain().chain(self.newer.drain())
    }
}

/// A value that [`TopMap`] can rank.
pub trait Weighted {
    fn weight(&self) -> u64;
}

/// A map that drops the half with the smallest weights when it has `MAX` keys. A dropped key starts again from zero.
pub struct TopMap<K, V, const MAX: usize> {
    pub all: FxHashMap<K, V>,
    pub has_dropped: bool,
}

impl<K, V, const MAX: usize> Default for TopMap<K, V, MAX> {
    fn default() -> Self {
        Self { all: FxHashMap::default(), has_dropped: false }
    }
}

impl<K: Hash + Eq, V: Weighted, const MAX: usize> TopMap<K, V, MAX> {
    pub fn entry(&mut self, key: K, new: impl FnOnce() -> V) -> &mut V {
        if self.all.len() >= MAX && !self.all.contains_key(&key) {
            let mut all: Vec<_> = self.all.drain().collect();
            all.select_nth_unstable_by_key(MAX / 2, |(_, value)| std::cmp::Reverse(value.weight()));
            self.all.extend(all.into_iter().take(MAX / 2));
            self.has_dropped = true;
        }
        self.all.entry(key).or_insert_with(new)
    }
}

/// Shares one allocation among all uses of a name.
#[derive(Default)]
pub struct NameInterner(FxHashSet<Name>);

impl NameInterner {
    /// Returns the shared copy of `text`, or `None` if it is empty.
    pub fn intern(&mut self, text: &str) -> Option<Name> {
        const MAX: usize = 28_000;
        if text.is_empty() {
            return None;
        }
        if let Some(name) = self.0.get(text) {
            return Some(name.clone());
        }
        if self.0.len() >= MAX {
            self.0.clear();
        }
        let name = Name::from(text);
        self.0.insert(name.clone());
        Some(name)
    }
}

/// A list of distinct items that stops growing at 50.
#[derive(Clone, Debug)]
pub struct CappedList<T> {
    pub items: Vec<T>,
    /// Whether items were left out because the list was full.
    pub has_more: bool,
}

impl<T> Default for CappedList<T> {
    fn default() -> Self {
        Self { items: Vec::new(), has_more: false }
    }
}

impl<T: Clone + PartialEq> CappedList<T> {
    const MAX: usize = 50;

    pub fn one(item: T) -> Self {
        Self { items: vec![item], has_more: false }
    }

    pub fn merge(&mut self, other: &Self) {
        self.add(&other.items);
        self.has_more |= other.has_more;
    }

    pub fn add<'a>(&mut self, items: impl IntoIterator<Item = &'a T>)
    where
        T: 'a,
    {
        for item in items {
            if self.has_more || self.items.contains(item) {
                continue;
            }
            if self.items.len() < Self::MAX {
                self.items.push(item.clone());
            } else {
                self.has_more = true;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(128))]

        #[test]
        fn the_latest_keys_and_the_largest_weights_are_kept_within_the_limit(keys in prop::collection::vec(1..60_u8, 1..300)) {
            let mut recent = RecentMap::<u8, usize, 8>::default();
            let mut largest = TopMap::<u8, u64, 8>::default();
            *largest.entry(0, || 0) += 1000;
            for (position, &key) in keys.iter().enumerate() {
                *recent.entry(key, || 0) = position;
                *largest.entry(key, || 0) += 1;
            }
            for key in keys.iter().rev().take(8) {
                prop_assert_eq!(recent.get(key).copied(), keys.iter().rposition(|other| other == key));
            }
            prop_assert!(recent.drain().count() <= 16);
            prop_assert!(largest.all.len() <= 8);
            prop_assert_eq!(largest.all[&0], 1000);
        }
    }
}
