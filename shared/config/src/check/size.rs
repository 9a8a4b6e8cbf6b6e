//! Refuses a file whose variables or queues are beyond what can be checked quickly.

use std::collections::BTreeSet;

use yarn_error::{Error, Result};

use super::fair::declared_queues;
use crate::capacity::PREFIX;
use crate::properties::{MAX_SUBSTITUTIONS, Properties};
use crate::size_limits::{MAX_BYTES, MAX_DEPTH, MAX_QUEUES, exceeded};
use crate::xml::Element;

pub fn require_within_limits(root: &Element, file: &str) -> Result<()> {
    let queues = if root.name == "allocations" { declared_queues(root).len() } else { capacity_queues(root, file)? };
    if queues > MAX_QUEUES {
        return Err(exceeded(file, &format!("has more than {MAX_QUEUES} queues")));
    }
    Ok(())
}

/// Stops counting once there are too many.
fn capacity_queues(root: &Element, file: &str) -> Result<usize> {
    let mut properties = Properties::default();
    properties.load(root, file)?;
    if let Some(name) = properties.expand(|_| None) {
        let message = format!(
            "the variables in {name} of {file} are beyond the limit of {} substitutions in a value and {} MiB in all",
            MAX_SUBSTITUTIONS - 1,
            MAX_BYTES >> 20
        );
        return Err(Error::new(message).help("check whether two variables refer to each other"));
    }
    let mut count = 0;
    let mut level = BTreeSet::from(["root".to_owned()]);
    for _ in 0..=MAX_DEPTH {
        let mut children = BTreeSet::new();
        for path in &level {
            for name in properties.list(&format!("{PREFIX}{path}.queues")) {
                count += 1;
                if count > MAX_QUEUES {
                    return Ok(count);
                }
                children.insert(format!("{path}.{name}"));
            }
        }
        if children.is_empty() {
            return Ok(count);
        }
        level = children;
    }
    Err(exceeded(file, &format!("nests queues more than {MAX_DEPTH} deep")))
}
