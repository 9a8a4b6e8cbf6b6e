//! The live tier: secure.
