//! Completes the word under the cursor with values from the cluster.

pub mod cache;
pub mod complete;
pub mod line;
pub mod values;
