//! Collections that stay small however long the log is.

use std::borrow::Borrow;
use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::event::Name;
use crate::model::{AppId, ContainerId};

pub type AppKey = (u64, u64);
pub type ContainerKey = (AppKey, u32, u32, u64);

pub fn app_key(app: AppId) -> AppKey {
    (app.cluster, app.number)
}

pub fn container_key(id: ContainerId) -> ContainerKey {
    (app_key(id.attempt.app), id.attempt.number, id.epoch, id.number)
}

/// Remembers at least the `MOST` keys that were last written, and at most twice as many.
pub struct Recent<K, V, const MOST: usize> {
    young: FxHashMap<K, V>,
    old: FxHashMap<K, V>,
}

impl<K, V, const MOST: usize> Default for Recent<K, V, MOST> {
    fn default() -> Self {
        Self { young: FxHashMap::default(), old: FxHashMap::default() }
    }
}

impl<K: Hash + Eq, V, const MOST: usize> Recent<K, V, MOST> {
    pub fn get<Q: Hash + Eq + ?Sized>(&self, key: &Q) -> Option<&V>
    where
        K: Borrow<Q>,
    {
        self.young.get(key).or_else(|| self.old.get(key))
    }

    pub fn get_mut<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<&mut V>
    where
        K: Borrow<Q>,
    {
        self.young.get_mut(key).or_else(|| self.old.get_mut(key))
    }

    pub fn remove<Q: Hash + Eq + ?Sized>(&mut self, key: &Q) -> Option<V>
    where
        K: Borrow<Q>,
    {
        self.young.remove(key).or_else(|| self.old.remove(key))
    }

    pub fn entry(&mut self, key: K, new: impl FnOnce() -> V) -> &mut V {
        if self.young.len() >= MOST && !self.young.contains_key(&key) {
            let kept = self.old.remove(&key);
            std::mem::swap(&mut self.young, &mut self.old);
            self.young.clear();
            return self.young.entry(key).or_insert(kept.unwrap_or_else(new));
        }
        self.young.entry(key).or_insert_with_key(|key| self.old.remove(key).unwrap_or_else(new))
    }

    pub fn insert(&mut self, key: K, value: V) {
        self.remove(&key);
        self.entry(key, || value);
    }

    pub fn is_empty(&self) -> bool {
        self.young.is_empty() && self.old.is_empty()
    }

    pub fn values_mut(&mut self) -> impl Iterator<Item = &mut V> {
        self.old.values_mut().chain(self.young.values_mut())
    }

    pub fn drain(&mut self) -> impl Iterator<Item = (K, V)> {
        self.old.drain().chain(self.young.drain())
    }
}

pub trait Weighed {
    fn weight(&self) -> u64;
}

/// Keeps the heaviest. One that was dropped and comes back starts anew.
pub struct Heaviest<K, V, const MOST: usize> {
    pub all: FxHashMap<K, V>,
    pub has_dropped: bool,
}

impl<K, V, const MOST: usize> Default for Heaviest<K, V, MOST> {
    fn default() -> Self {
        Self { all: FxHashMap::default(), has_dropped: false }
    }
}

impl<K: Hash + Eq, V: Weighed, const MOST: usize> Heaviest<K, V, MOST> {
    pub fn entry(&mut self, key: K, new: impl FnOnce() -> V) -> &mut V {
        if self.all.len() >= MOST && !self.all.contains_key(&key) {
            let mut all: Vec<_> = self.all.drain().collect();
            all.select_nth_unstable_by_key(MOST / 2, |(_, value)| std::cmp::Reverse(value.weight()));
            self.all.extend(all.into_iter().take(MOST / 2));
            self.has_dropped = true;
        }
        self.all.entry(key).or_insert_with(new)
    }
}

/// One copy of each name that is in use.
#[derive(Default)]
pub struct Names(FxHashSet<Name>);

impl Names {
    /// None for an empty text.
    pub fn of(&mut self, text: &str) -> Option<Name> {
        const MOST: usize = 28_000;
        if text.is_empty() {
            return None;
        }
        if let Some(name) = self.0.get(text) {
            return Some(name.clone());
        }
        if self.0.len() >= MOST {
            self.0.clear();
        }
        let name = Name::from(text);
        self.0.insert(name.clone());
        Some(name)
    }
}

/// The first few distinct ones.
#[derive(Clone, Debug)]
pub struct Few<T> {
    pub first: Vec<T>,
    pub has_more: bool,
}

impl<T> Default for Few<T> {
    fn default() -> Self {
        Self { first: Vec::new(), has_more: false }
    }
}

impl<T: Clone + PartialEq> Few<T> {
    const MOST: usize = 50;

    pub fn one(item: T) -> Self {
        Self { first: vec![item], has_more: false }
    }

    pub fn joined(mut self, other: &Self) -> Self {
        self.add(&other.first);
        self.has_more |= other.has_more;
        self
    }

    pub fn add<'a>(&mut self, items: impl IntoIterator<Item = &'a T>)
    where
        T: 'a,
    {
        for item in items {
            if !self.has_more && !self.first.contains(item) {
                self.has_more = self.first.len() == Self::MOST;
                self.first.extend((!self.has_more).then(|| item.clone()));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded(128))]

        #[test]
        fn the_latest_and_the_heaviest_survive_within_the_bound(keys in prop::collection::vec(1..60_u8, 1..300)) {
            let (mut recent, mut heaviest) = (Recent::<u8, usize, 8>::default(), Heaviest::<u8, u64, 8>::default());
            *heaviest.entry(0, || 0) += 1000;
            for (position, &key) in keys.iter().enumerate() {
                *recent.entry(key, || 0) = position;
                *heaviest.entry(key, || 0) += 1;
            }
            for key in keys.iter().rev().take(8) {
                prop_assert_eq!(recent.get(key).copied(), keys.iter().rposition(|other| other == key));
            }
            prop_assert!(recent.drain().count() <= 16 && heaviest.all.len() <= 8 && heaviest.all[&0] == 1000);
        }
    }
}
