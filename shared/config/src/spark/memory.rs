//! Computes the memory of a container from the JVM's heap, as Spark does.

use yarn_error::{Error, Result};

use super::settings::Settings;

const MIB: i64 = 1 << 20;
const DEFAULT_HEAP_MB: i64 = 1024;
const DEFAULT_AM_HEAP_MB: i64 = 512;
const DEFAULT_OVERHEAD_FACTOR: f64 = 0.1;
const DEFAULT_MIN_OVERHEAD_MB: i64 = 384;
/// Spark reserves 300 MiB of the heap, and does not start with less than 1.5 times that.
const MIN_EXECUTOR_HEAP_MB: i64 = 450;
/// A fix suggests at least this heap, and only sizes that are multiples of the step.
const MIN_SUGGESTED_HEAP_MB: i64 = 512;
const SUGGESTION_STEP_MB: i64 = 128;

/// The parts of a container's memory. All sizes are in MiB.
#[derive(Clone, Debug)]
pub struct Memory {
    pub heap: i64,
    /// The option or property that set the heap. It is None for Spark's default.
    pub heap_origin: Option<String>,
    /// The value of `-Xms`, or 0.
    initial_heap: i64,
    /// An overhead that was set explicitly, and the property that set it.
    pub fixed_overhead: Option<(i64, String)>,
    /// The overhead as a fraction of the heap, if it is not set explicitly.
    pub factor: f64,
    pub min_overhead: i64,
    pub off_heap: i64,
    pub pyspark: i64,
}

impl Memory {
    pub(super) fn of_executor(settings: &Settings, is_python: bool) -> Result<Self> {
        let mut memory = Self::with_configured_overhead(settings, "spark.executor")?;
        // For a number without a unit, Spark requests that many MiB from YARN, but the driver reads it as bytes.
        if let Some(heap) = settings.get("spark.executor.memory")
            && parse_bytes(&heap.value, 1).is_some_and(|bytes| bytes < MIN_EXECUTOR_HEAP_MB * MIB)
        {
            return Err(heap.rejected(format!("give a unit and at least {MIN_EXECUTOR_HEAP_MB}m, as in 2g")));
        }
        if settings.is_true("spark.memory.offHeap.enabled")? {
            memory.off_heap = size_mb(settings, "spark.memory.offHeap.size", 1)?.unwrap_or(0);
            if memory.off_heap == 0
                && let Some(enabled) = settings.get("spark.memory.offHeap.enabled")
            {
                return Err(enabled.rejected("set spark.memory.offHeap.size too, with a unit, as in 2g"));
            }
        }
        if is_python {
            memory.pyspark = size_mb(settings, "spark.executor.pyspark.memory", MIB)?.unwrap_or(0);
        }
        Ok(memory)
    }

    pub(super) fn of_driver(settings: &Settings) -> Result<Self> {
        Self::with_configured_overhead(settings, "spark.driver")
    }

    /// Returns the memory of the ApplicationMaster in client mode, whose overhead factor cannot be set.
    pub(super) fn of_am(settings: &Settings) -> Result<Self> {
        Self::with_default_factor(settings, "spark.yarn.am", DEFAULT_AM_HEAP_MB)
    }

    fn with_configured_overhead(settings: &Settings, prefix: &str) -> Result<Self> {
        let parse_factor = |text: &str| text.parse().ok().filter(|factor: &f64| *factor > 0.0 && factor.is_finite());
        let read_factor =
            |prefix: &str| settings.parse(&format!("{prefix}.memoryOverheadFactor"), "write it like 0.2", parse_factor);
        // EMR's Spark has a property of its own. If both are set, the larger one is the safe choice.
        let of_emr = read_factor(&prefix.replace("spark.", "spark.yarn."))?;
        let factor = read_factor(prefix)?.into_iter().chain(of_emr).reduce(f64::max);
        let min_overhead = size_mb(settings, &format!("{prefix}.minMemoryOverhead"), MIB)?;
        Ok(Self {
            factor: factor.unwrap_or(DEFAULT_OVERHEAD_FACTOR),
            min_overhead: min_overhead.unwrap_or(DEFAULT_MIN_OVERHEAD_MB),
            ..Self::with_default_factor(settings, prefix, DEFAULT_HEAP_MB)?
        })
    }

    fn with_default_factor(settings: &Settings, prefix: &str, default_heap: i64) -> Result<Self> {
        let heap_key = format!("{prefix}.memory");
        let overhead_key = format!("{prefix}.memoryOverhead");
        let origin = |key| settings.get(key).map(|setting| setting.origin.clone());
        let heap = size_mb(settings, &heap_key, MIB)?.unwrap_or(default_heap);
        if heap == 0
            && let Some(setting) = settings.get(&heap_key)
        {
            return Err(setting.rejected("the heap cannot be zero; try 1g"));
        }
        Ok(Self {
            heap,
            initial_heap: initial_heap_mb(settings, prefix, heap)?,
            heap_origin: origin(&heap_key),
            fixed_overhead: size_mb(settings, &overhead_key, MIB)?.zip(origin(&overhead_key)),
            factor: DEFAULT_OVERHEAD_FACTOR,
            min_overhead: DEFAULT_MIN_OVERHEAD_MB,
            off_heap: 0,
            pyspark: 0,
        })
    }

    pub fn overhead(&self) -> i64 {
        self.overhead_with_heap(self.heap)
    }

    pub fn total(&self) -> i64 {
        self.total_with_heap(self.heap)
    }

    fn overhead_with_heap(&self, heap: i64) -> i64 {
        match self.fixed_overhead {
            Some((overhead, _)) => overhead,
            // Spark truncates the product to a 32-bit integer.
            None => i64::from((self.factor * heap as f64) as i32).max(self.min_overhead),
        }
    }

    fn total_with_heap(&self, heap: i64) -> i64 {
        heap + self.overhead_with_heap(heap) + self.off_heap + self.pyspark
    }

    /// Returns the largest smaller heap with which the container has at most `max_mb`. It is never below `-Xms`.
    pub(super) fn largest_heap_within(&self, max_mb: i64) -> Option<i64> {
        (MIN_SUGGESTED_HEAP_MB..self.heap)
            .step_by(SUGGESTION_STEP_MB as usize)
            .take_while(|&heap| self.total_with_heap(heap) <= max_mb)
            .last()
            .filter(|&heap| heap >= self.initial_heap)
    }

    /// Returns the largest overhead with which the container has at most `max_mb`, if the overhead is set explicitly.
    pub(super) fn largest_overhead_within(&self, max_mb: i64) -> Option<i64> {
        let (current_overhead, _) = self.fixed_overhead.as_ref()?;
        let available = max_mb - (self.total() - current_overhead);
        let overhead = available / SUGGESTION_STEP_MB * SUGGESTION_STEP_MB;
        (overhead >= self.min_overhead).then_some(overhead)
    }
}

/// Returns the last `-Xms` in the JVM's options, or 0. It fails if that is above the heap.
fn initial_heap_mb(settings: &Settings, prefix: &str, heap_mb: i64) -> Result<i64> {
    // The extra options come after the default options on the JVM's command line, so they take precedence.
    for key in [format!("{prefix}.extraJavaOptions"), format!("{prefix}.defaultJavaOptions")] {
        let Some(options) = settings.get(&key) else { continue };
        let mut words = options.value.split_whitespace().rev();
        let Some(bytes) = words.find_map(|word| parse_bytes(word.strip_prefix("-Xms")?, 1)) else { continue };
        if bytes / MIB > heap_mb {
            let origin = &options.origin;
            let message = format!("-Xms in {origin} is above the heap of {heap_mb} MiB, so the JVM would not start");
            return Err(Error::new(message).help(format!("lower it, or raise {prefix}.memory")));
        }
        return Ok(bytes / MIB);
    }
    Ok(0)
}

/// Returns a size property in MiB. A number without a unit is multiplied by `default_unit` bytes.
fn size_mb(settings: &Settings, key: &str, default_unit: i64) -> Result<Option<i64>> {
    let parse = |text: &str| {
        let mb = parse_bytes(text, default_unit)? / MIB;
        (mb <= i32::MAX.into()).then_some(mb)
    };
    settings.parse(key, "Spark accepts a whole number with k, m, g or t, like 8g or 1536m", parse)
}

fn parse_bytes(text: &str, default_unit: i64) -> Option<i64> {
    let text = text.trim().to_ascii_lowercase();
    let (number, unit) = text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let unit = match unit {
        "" => default_unit,
        "b" => 1,
        "k" | "kb" => 1 << 10,
        "m" | "mb" => MIB,
        "g" | "gb" => 1 << 30,
        "t" | "tb" => 1 << 40,
        "p" | "pb" => 1 << 50,
        _ => return None,
    };
    number.parse::<i64>().ok()?.checked_mul(unit)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(yarn_test_support::seeded(256))]

        #[test]
        fn a_smaller_heap_is_the_largest_that_fits(heap in 512..70_000_i64, factor in 0.01..2.0, fraction in 0.1..1.0) {
            let memory = Memory {
                heap, factor, initial_heap: 0, heap_origin: None, fixed_overhead: None, min_overhead: 384, off_heap: 100, pyspark: 50,
            };
            let mb = (memory.total() as f64 * fraction) as i64;
            let found = memory.largest_heap_within(mb);
            prop_assert!(found.is_none_or(|heap| memory.total_with_heap(heap) <= mb));
            prop_assert!(memory.total_with_heap(found.map_or(MIN_SUGGESTED_HEAP_MB, |heap| heap + SUGGESTION_STEP_MB)) > mb);
        }
    }
}
