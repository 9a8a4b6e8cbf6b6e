//! The live tier: collect.
