//! What the unit tests of all crates share.

use proptest::test_runner::{Config, RngSeed};

/// Property tests repeat exactly, and leave no files behind.
pub fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(8088), failure_persistence: None, ..Config::default() }
}
