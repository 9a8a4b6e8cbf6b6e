//! Arithmetic on resources as Hadoop's `DefaultResourceCalculator` and `DominantResourceCalculator` do it.
//!
//! The choice of `f32` or `f64` follows Hadoop, because it decides which way a result is rounded.

use std::cmp::Ordering;
use std::ops::Range;

use yarn_model::{Calculator, Cluster, MEMORY, ResourceTypes, Resources, VCORES};

/// More containers than any cluster can run.
pub const UNBOUNDED: u64 = 1 << 40;

#[derive(Clone, Copy, Debug)]
pub struct ResourceCalculator {
    pub kind: Calculator,
    /// Most limits are rounded to a multiple of this.
    pub minimum_allocation: Resources,
    /// How many resource types the cluster has.
    pub resource_types: usize,
}

/// The resource of which an amount uses the largest share, and that share.
pub struct DominantShare {
    pub resource: usize,
    pub share: f64,
}

impl ResourceCalculator {
    /// Returns the resources that this calculator considers.
    pub fn resources(&self) -> Range<usize> {
        match self.kind {
            Calculator::Memory => MEMORY..MEMORY + 1,
            Calculator::Dominant => 0..self.resource_types,
        }
    }

    #[inline]
    pub fn fits(&self, amount: Resources, available: Resources) -> bool {
        self.resources().all(|resource| amount[resource] <= available[resource])
    }

    /// Returns how many containers of `size` fit in `available`.
    #[inline]
    pub fn how_many(&self, size: Resources, available: Resources) -> u64 {
        let requested = self.resources().filter(|&resource| size[resource] > 0);
        let fewest = requested.map(|resource| available[resource].max(0) / size[resource]).min();
        fewest.map_or(UNBOUNDED, |count| (count as u64).min(UNBOUNDED))
    }

    /// Returns the resource that runs out first when `available` is filled with containers of `size`.
    pub fn scarcest(&self, size: Resources, available: Resources) -> usize {
        let requested = self.resources().filter(|&resource| size[resource] > 0);
        requested.min_by_key(|&resource| available[resource].max(0) / size[resource]).unwrap_or(MEMORY)
    }

    /// Returns the first resource in which `size` exceeds `available`, or memory if it fits.
    pub fn first_insufficient(&self, size: Resources, available: Resources) -> usize {
        self.resources().find(|&resource| size[resource] > available[resource]).unwrap_or(MEMORY)
    }

    pub fn dominant(&self, amount: Resources, total: Resources) -> DominantShare {
        self.resources()
            .filter(|&resource| total[resource] > 0)
            .map(|resource| DominantShare { resource, share: amount[resource] as f64 / total[resource] as f64 })
            .reduce(|largest, next| if next.share > largest.share { next } else { largest })
            .unwrap_or(DominantShare { resource: MEMORY, share: 0.0 })
    }

    /// Compares two amounts by their largest share of `total`, then by the next largest.
    pub fn compare(&self, left: Resources, right: Resources, total: Resources) -> Ordering {
        if self.kind == Calculator::Memory || total[MEMORY] == 0 {
            return left[MEMORY].cmp(&right[MEMORY]);
        }
        if self.resource_types == 2 && total[VCORES] > 0 {
            // Most clusters count only memory and vcores, which need no sorting.
            let sorted_shares = |amount: Resources| {
                let memory = amount[MEMORY] as f64 / total[MEMORY] as f64;
                let vcores = amount[VCORES] as f64 / total[VCORES] as f64;
                if memory >= vcores { (memory, vcores) } else { (vcores, memory) }
            };
            return sorted_shares(left).partial_cmp(&sorted_shares(right)).unwrap_or(Ordering::Equal);
        }
        let sorted_shares = |amount: Resources| {
            let mut shares = [f64::NEG_INFINITY; ResourceTypes::MOST];
            for resource in self.resources().filter(|&resource| total[resource] > 0) {
                shares[resource] = amount[resource] as f64 / total[resource] as f64;
            }
            shares[..self.resource_types].sort_unstable_by(|a, b| b.total_cmp(a));
            shares
        };
        sorted_shares(left).partial_cmp(&sorted_shares(right)).unwrap_or(Ordering::Equal)
    }

    /// Returns the smaller amount as a whole, never a mix of the two.
    pub fn min(&self, left: Resources, right: Resources, total: Resources) -> Resources {
        if self.compare(left, right, total).is_le() { left } else { right }
    }

    /// Returns the larger amount as a whole, never a mix of the two.
    pub fn max(&self, left: Resources, right: Resources, total: Resources) -> Resources {
        if self.compare(left, right, total).is_ge() { left } else { right }
    }

    pub fn round_up(&self, amount: Resources) -> Resources {
        round_up_to(amount, self.minimum_allocation)
    }

    pub fn round_down(&self, amount: Resources) -> Resources {
        amount.zip(self.minimum_allocation, |value, step| if step > 1 { value / step * step } else { value })
    }

    /// Multiplies and rounds up, like Hadoop's `multiplyAndNormalizeUp`.
    pub fn scale_up(&self, amount: Resources, factor: f32) -> Resources {
        let scaled = amount.map(|value| {
            let product = value as f64 * f64::from(factor);
            match self.kind {
                Calculator::Memory => (product + 0.5) as i64,
                Calculator::Dominant => (product as f32).ceil() as i64,
            }
        });
        self.round_up(scaled)
    }

    /// Multiplies and rounds down, like Hadoop's `multiplyAndNormalizeDown`.
    pub fn scale_down(&self, amount: Resources, factor: f32) -> Resources {
        self.round_down(amount.scale(f64::from(factor)))
    }

    /// Rounds a request up to `increment`, but not beyond `maximum`. The memory-only calculator gives it one vcore.
    pub fn normalize(&self, requested: Resources, increment: Resources, maximum: Resources) -> Resources {
        let rounded = round_up_to(requested.each_max(self.minimum_allocation), increment);
        let size = rounded.each_min(maximum.each_max(requested));
        match self.kind {
            Calculator::Memory => Resources::new(size[MEMORY], 1),
            Calculator::Dominant => size,
        }
    }
}

/// Compares two amounts of a partition with the cluster's own calculator.
pub fn compare_amounts(cluster: &Cluster, partition: &str, left: Resources, right: Resources) -> Ordering {
    let calculator = ResourceCalculator {
        kind: cluster.calculator(),
        minimum_allocation: cluster.settings.minimum.likely,
        resource_types: cluster.types.count(),
    };
    calculator.compare(left, right, cluster.total(partition))
}

fn round_up_to(amount: Resources, increment: Resources) -> Resources {
    amount.zip(increment, |value, step| if step > 1 { (value + step - 1) / step * step } else { value })
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(200))]

        #[test]
        fn rounding_up_gives_the_next_multiple(value in 0..1_000_000_i64, step in 1..5000_i64) {
            let rounded = round_up_to(Resources::new(value, 0), Resources::new(step, 0))[MEMORY];
            prop_assert!(rounded % step == 0 && (value..value + step).contains(&rounded));
        }
    }
}
