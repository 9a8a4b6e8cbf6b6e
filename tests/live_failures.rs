//! The live tier: failures.
