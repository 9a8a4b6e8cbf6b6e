//! The ways in for `cargo fuzz`. No other build has them.
