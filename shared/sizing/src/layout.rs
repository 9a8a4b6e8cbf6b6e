//! Computes the heap and the overhead that a container needs.

use super::evidence::Evidence;
use super::kill::Kill;
use super::rounding::{Rounding, round_up};
use super::run::ManagedMemory;

/// The heap and the overhead are suggested in multiples of this.
const SIZE_STEP_MB: i64 = 64;
/// With fewer samples than this, the peak may well have been missed.
const MANY_SAMPLES: u64 = 10;
const HEADROOM_WITH_FEW_SAMPLES: f64 = 0.5;
/// Spark keeps this much of the heap out of its managed memory.
const SPARK_RESERVED_MB: f64 = 300.0;
/// The Parallel collector reports a ninth of `-Xmx` as unusable, and Spark computes with the rest.
const USABLE_HEAP_SHARE: f64 = 0.88;
/// Above this share of time in garbage collection, a heap that is half full is not made smaller.
const HIGH_GC_SHARE: f64 = 0.1;
/// The address space that a JVM reserves for classes, compiled code, threads and malloc, if it was not measured.
const ASSUMED_VIRTUAL_OVERHEAD_MB: i64 = 2048;
const VIRTUAL_HEADROOM: f64 = 0.1;

/// The parts of a container. If the framework is not known, all of it counts as overhead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Layout {
    pub heap_mb: i64,
    pub overhead_mb: i64,
    reserved_mb: i64,
}

impl Layout {
    /// Returns today's container. What the scheduler adds by rounding is part of its overhead.
    pub fn current(evidence: &Evidence, rounding: &Rounding) -> Self {
        let request = &evidence.current.request;
        let heap_mb = request.heap_mb.unwrap_or(0);
        let overhead_mb = rounding.allocated(request.memory_mb) - heap_mb - request.reserved_mb;
        Self { heap_mb, overhead_mb, reserved_mb: request.reserved_mb }
    }

    pub fn total_mb(self) -> i64 {
        self.heap_mb + self.overhead_mb + self.reserved_mb
    }

    /// Adds overhead until the container has this size. More heap would only fill with more garbage.
    pub fn at_least(self, total_mb: i64) -> Self {
        let missing_mb = (total_mb - self.total_mb()).max(0);
        Self { overhead_mb: self.overhead_mb + round_up(missing_mb, SIZE_STEP_MB), ..self }
    }

    /// Hands out what the scheduler adds by rounding: to the heap up to `max_heap_mb`, and the rest to the overhead.
    pub fn rounded(self, rounding: &Rounding, max_heap_mb: i64) -> Self {
        let spare_mb = rounding.allocated(self.total_mb()) - self.total_mb();
        let for_heap_mb = spare_mb.min(max_heap_mb - self.heap_mb).max(0);
        Self { heap_mb: self.heap_mb + for_heap_mb, overhead_mb: self.overhead_mb + spare_mb - for_heap_mb, ..self }
    }

    /// Scales the increase over `current` down, so that the container is no larger than `maximum_mb`.
    pub fn limited(self, current: Self, maximum_mb: i64) -> Self {
        if self.total_mb() <= maximum_mb {
            return self;
        }
        let available_mb = maximum_mb - current.total_mb();
        if available_mb <= 0 {
            return current;
        }
        let scale = available_mb as f64 / (self.total_mb() - current.total_mb()) as f64;
        let for_heap_mb = (((self.heap_mb - current.heap_mb) as f64 * scale) as i64).clamp(0, available_mb);
        Self {
            heap_mb: current.heap_mb + for_heap_mb,
            overhead_mb: current.overhead_mb + available_mb - for_heap_mb,
            ..self
        }
    }

    /// Returns the container after a kill. What it would have needed is not known, so the part that ran out doubles.
    pub fn after_kill(self, kill: Kill, evidence: &Evidence, headroom: f64) -> Self {
        let request = &evidence.current.request;
        match kill {
            Kill::Suspected => self,
            Kill::Heap | Kill::LikelyHeap if request.heap_mb.is_none() => self.at_least(2 * self.total_mb()),
            Kill::Heap | Kill::LikelyHeap => {
                let heap_mb = 2 * self.heap_mb;
                Self { heap_mb, overhead_mb: self.overhead_mb.max(default_overhead(evidence, heap_mb)), ..self }
            }
            Kill::Virtual { used_mb, limit_mb, physical_mb } => {
                let excess = used_mb.max(limit_mb) as f64 / limit_mb.max(1) as f64;
                let needed_mb = ((self.total_mb() as f64 * excess) as i64).max(physical_mb);
                self.at_least(with_headroom(needed_mb, headroom).max(self.total_mb() + 1))
            }
            Kill::Physical { used_mb, .. } => {
                let increase_mb = match request.heap_mb {
                    // The heap alone may be larger than the container.
                    Some(heap_mb) => self.overhead_mb.max(default_overhead(evidence, heap_mb) - self.overhead_mb),
                    None => self.total_mb() / 2,
                };
                let measured = self.with_measured_overhead(evidence, headroom);
                measured.at_least(self.total_mb() + increase_mb).at_least(with_headroom(used_mb, headroom))
            }
        }
    }

    /// Returns the larger heap with the larger overhead.
    pub fn each_max(self, other: Self) -> Self {
        Self { heap_mb: self.heap_mb.max(other.heap_mb), overhead_mb: self.overhead_mb.max(other.overhead_mb), ..self }
    }

    /// Raises the overhead to what was measured outside the heap.
    pub fn with_measured_overhead(self, evidence: &Evidence, headroom: f64) -> Self {
        let used_mb = evidence.largest(|usage| Some(usage.overhead_used_mb)).unwrap_or(0);
        Self { overhead_mb: self.overhead_mb.max(round_up(with_headroom(used_mb, headroom), SIZE_STEP_MB)), ..self }
    }

    /// Returns the smallest container that the measurements justify. The heap is never larger than today's.
    pub fn needed(self, evidence: &Evidence, headroom: f64) -> Self {
        let is_irregular = evidence.conclusive().all(|run| run.usage.has_irregular_samples);
        let has_few_samples = is_irregular || evidence.conclusive_samples() < MANY_SAMPLES;
        let headroom = if has_few_samples { headroom.max(HEADROOM_WITH_FEW_SAMPLES) } else { headroom };

        let mut heap_mb = self.needed_heap(evidence, headroom);
        if has_few_samples {
            heap_mb = heap_mb.max(round_up(self.heap_mb / 4, SIZE_STEP_MB)).min(self.heap_mb);
        }
        let overhead_mb = if evidence.is_overhead_measured() {
            default_overhead(evidence, heap_mb).min(self.overhead_mb.max(evidence.current.request.min_overhead_mb))
        } else {
            self.overhead_mb
        };
        let peak_mb = evidence.largest(|usage| usage.container_peak_mb).unwrap_or(0);
        let layout = Self { heap_mb, overhead_mb, ..self }.with_measured_overhead(evidence, headroom);
        layout.at_least(with_headroom(peak_mb, headroom)).at_least(if is_irregular { self.total_mb() / 2 } else { 0 })
    }

    fn needed_heap(self, evidence: &Evidence, headroom: f64) -> i64 {
        let Some(used_mb) = evidence.largest(|usage| usage.heap_used_mb) else { return self.heap_mb };
        if 2 * used_mb > self.heap_mb && evidence.runs().any(|run| run.usage.gc_share > HIGH_GC_SHARE) {
            return self.heap_mb;
        }
        let without_spill_mb = evidence.largest(|usage| Some(heap_without_spill(usage.managed?, headroom)));
        let heap_mb = with_headroom(used_mb, headroom).max(without_spill_mb.unwrap_or(0));
        round_up(heap_mb.max(evidence.current.request.min_heap_mb), SIZE_STEP_MB).min(self.heap_mb)
    }

    /// Returns the smallest container whose limit on virtual memory allows this heap, or 0 if there is no such limit.
    pub fn smallest_for_virtual_limit(self, evidence: &Evidence) -> i64 {
        let Some(ratio) = evidence.virtual_ratio else { return 0 };
        let overhead_mb = evidence.largest(|usage| usage.virtual_overhead_mb).unwrap_or(ASSUMED_VIRTUAL_OVERHEAD_MB);
        ((self.heap_mb + with_headroom(overhead_mb, VIRTUAL_HEADROOM)) as f64 / ratio.max(1.0)).ceil() as i64
    }
}

/// Returns the heap in which Spark's managed memory holds its peak, so that nothing is spilled or evicted.
fn heap_without_spill(managed: ManagedMemory, headroom: f64) -> i64 {
    let pool_mb = with_headroom(managed.peak_mb, headroom) as f64 / managed.fraction.clamp(0.01, 1.0);
    ((pool_mb + SPARK_RESERVED_MB) / USABLE_HEAP_SHARE).ceil() as i64
}

/// A JVM's own structures grow with its heap, so the overhead is at least a tenth of it, as by default in Spark.
fn default_overhead(evidence: &Evidence, heap_mb: i64) -> i64 {
    round_up((heap_mb / 10).max(evidence.current.request.min_overhead_mb), SIZE_STEP_MB)
}

/// The result is limited to what YARN can express, so that a figure from a damaged file cannot overflow a sum.
pub fn with_headroom(mb: i64, headroom: f64) -> i64 {
    ((mb as f64 * (1.0 + headroom)).ceil() as i64).min(i32::MAX.into())
}
