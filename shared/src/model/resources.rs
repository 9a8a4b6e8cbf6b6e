//! An amount of every resource that the cluster counts.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Index, IndexMut, Sub};

pub const MEMORY: usize = 0;
pub const VCORES: usize = 1;
/// Stands for "no limit": beyond any cluster, yet exact as a float.
pub const UNLIMITED: i64 = 1 << 52;
const KINDS: usize = 10;

/// Memory in MiB, vcores, then the other [`ResourceTypes`] in their order. Arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resources([i64; KINDS]);

impl Resources {
    pub const NONE: Self = Self([0; KINDS]);
    pub const UNLIMITED: Self = Self([UNLIMITED; KINDS]);

    pub fn new(memory_mb: i64, vcores: i64) -> Self {
        Self::NONE.with(MEMORY, memory_mb).with(VCORES, vcores)
    }

    pub fn with(mut self, kind: usize, value: i64) -> Self {
        self.0[kind] = value.clamp(-UNLIMITED, UNLIMITED);
        self
    }

    #[inline]
    pub fn from_fn(mut value: impl FnMut(usize) -> i64) -> Self {
        let mut amount = Self::NONE;
        for kind in 0..KINDS {
            amount.0[kind] = value(kind).clamp(-UNLIMITED, UNLIMITED);
        }
        amount
    }

    pub fn map(self, change: impl Fn(i64) -> i64) -> Self {
        Self::from_fn(|kind| change(self[kind]))
    }

    pub fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self::from_fn(|kind| combine(self[kind], other[kind]))
    }

    pub fn times(self, count: u64) -> Self {
        let count = i64::try_from(count).unwrap_or(i64::MAX);
        self.map(|value| value.saturating_mul(count))
    }

    /// Multiplies and drops the fraction.
    pub fn scale(self, by: f64) -> Self {
        self.map(|value| (value as f64 * by) as i64)
    }

    pub fn each_min(self, other: Self) -> Self {
        self.zip(other, i64::min)
    }

    pub fn each_max(self, other: Self) -> Self {
        self.zip(other, i64::max)
    }

    pub fn non_negative(self) -> Self {
        self.each_max(Self::NONE)
    }

    pub fn is_none(self) -> bool {
        self == Self::NONE
    }

    pub fn values(&self) -> &[i64] {
        &self.0
    }
}

impl Index<usize> for Resources {
    type Output = i64;
    fn index(&self, kind: usize) -> &i64 {
        &self.0[kind]
    }
}

impl IndexMut<usize> for Resources {
    fn index_mut(&mut self, kind: usize) -> &mut i64 {
        &mut self.0[kind]
    }
}

impl Add for Resources {
    type Output = Self;
    fn add(self, other: Self) -> Self {
        self.zip(other, i64::saturating_add)
    }
}

impl AddAssign for Resources {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Sub for Resources {
    type Output = Self;
    fn sub(self, other: Self) -> Self {
        self.zip(other, i64::saturating_sub)
    }
}

impl Sum for Resources {
    fn sum<I: Iterator<Item = Self>>(amounts: I) -> Self {
        amounts.fold(Self::NONE, Add::add)
    }
}

/// Memory as our flags and Spark's take it.
pub fn size_argument(mb: i64) -> String {
    if mb % 1024 == 0 { format!("{}g", mb / 1024) } else { format!("{mb}m") }
}

/// Names the positions of a [`Resources`].
#[derive(Clone, Debug)]
pub struct ResourceTypes(Vec<String>);

impl Default for ResourceTypes {
    fn default() -> Self {
        Self(vec!["memory".into(), "vcores".into()])
    }
}

impl ResourceTypes {
    pub const MOST: usize = KINDS;

    /// Adds a type unless it is known. False when there is no position left for it.
    pub fn register(&mut self, name: &str) -> bool {
        if self.position(name).is_none() && self.0.len() < KINDS {
            self.0.push(name.to_owned());
        }
        self.position(name).is_some()
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        let name = if name == "memory-mb" { "memory" } else { name };
        self.0.iter().position(|known| known == name)
    }

    pub fn names(&self) -> &[String] {
        &self.0
    }

    pub fn count(&self) -> usize {
        self.0.len()
    }
}
