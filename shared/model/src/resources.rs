//! An amount of every resource that the cluster counts.

use std::iter::Sum;
use std::ops::{Add, AddAssign, Index, IndexMut, Sub};

pub const MEMORY: usize = 0;
pub const VCORES: usize = 1;

pub const DEFAULT_MAX_ALLOCATION_MB: i64 = 8192;
pub const DEFAULT_MAX_ALLOCATION_VCORES: i64 = 4;
/// Stands for "no limit". It is larger than any cluster, and an `f64` still represents it exactly.
pub const UNLIMITED: i64 = 1 << 52;
const MAX_TYPES: usize = 10;

/// Memory in MiB, vcores, then the other [`ResourceTypes`] in their order. Arithmetic saturates.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resources([i64; MAX_TYPES]);

impl Resources {
    pub const NONE: Self = Self([0; MAX_TYPES]);
    pub const UNLIMITED: Self = Self([UNLIMITED; MAX_TYPES]);

    pub fn new(memory_mb: i64, vcores: i64) -> Self {
        Self::NONE.with(MEMORY, memory_mb).with(VCORES, vcores)
    }

    #[inline]
    pub fn with(mut self, resource: usize, value: i64) -> Self {
        self.0[resource] = value.clamp(-UNLIMITED, UNLIMITED);
        self
    }

    #[inline]
    pub fn from_fn(mut value: impl FnMut(usize) -> i64) -> Self {
        let mut amount = Self::NONE;
        for resource in 0..MAX_TYPES {
            amount.0[resource] = value(resource).clamp(-UNLIMITED, UNLIMITED);
        }
        amount
    }

    #[inline]
    pub fn map(self, change: impl Fn(i64) -> i64) -> Self {
        Self::from_fn(|resource| change(self[resource]))
    }

    #[inline]
    pub fn zip(self, other: Self, combine: impl Fn(i64, i64) -> i64) -> Self {
        Self::from_fn(|resource| combine(self[resource], other[resource]))
    }

    pub fn times(self, count: u64) -> Self {
        let count = i64::try_from(count).unwrap_or(i64::MAX);
        self.map(|value| value.saturating_mul(count))
    }

    /// Multiplies and drops the fraction.
    pub fn scale(self, by: f64) -> Self {
        self.map(|value| (value as f64 * by) as i64)
    }

    /// Returns the smaller value of each resource.
    pub fn each_min(self, other: Self) -> Self {
        self.zip(other, i64::min)
    }

    /// Returns the larger value of each resource.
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
    #[inline]
    fn index(&self, resource: usize) -> &i64 {
        &self.0[resource]
    }
}

impl IndexMut<usize> for Resources {
    #[inline]
    fn index_mut(&mut self, resource: usize) -> &mut i64 {
        &mut self.0[resource]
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

/// Formats memory as an argument for our flags and Spark's, such as `4g` or `1536m`.
pub fn size_argument(mb: i64) -> String {
    if mb % 1024 == 0 { format!("{}g", mb / 1024) } else { format!("{mb}m") }
}

/// The names of the positions in a [`Resources`].
#[derive(Clone, Debug)]
pub struct ResourceTypes(Vec<String>);

impl Default for ResourceTypes {
    fn default() -> Self {
        Self(vec!["memory".into(), "vcores".into()])
    }
}

impl ResourceTypes {
    /// The largest number of resource types.
    pub const MOST: usize = MAX_TYPES;

    /// Adds a type if it is new. Returns false if there is no position left for it.
    pub fn register(&mut self, name: &str) -> bool {
        if self.position(name).is_none() && self.0.len() < MAX_TYPES {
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
