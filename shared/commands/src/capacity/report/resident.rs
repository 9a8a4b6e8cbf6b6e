//! How much of their allocated memory the containers really use.

use schemars::JsonSchema;
use serde::Serialize;
use yarn_model::{MEMORY, Node};
use yarn_output::screen::{Screen, Tone};
use yarn_output::units::{counted, memory};

/// A partition counts as full from this percentage of its memory.
const FULL_PERCENT: i64 = 80;
/// Below this percentage of the allocated memory, smaller containers would help a full partition.
const WASTEFUL_PERCENT: i64 = 60;

/// The sums over the nodes that report the resident memory of their containers.
#[derive(Default, Serialize, JsonSchema)]
pub struct Resident {
    /// The resident memory of the containers at this moment.
    pub memory_mb: i64,
    /// The memory that is allocated on the same nodes.
    pub allocated_mb: i64,
    pub nodes: usize,
}

impl Resident {
    /// Returns `None` if no node with containers reports it.
    pub fn sum<'a>(nodes: impl Iterator<Item = &'a Node>) -> Option<Self> {
        let mut sum = Self::default();
        for node in nodes.filter(|node| node.is_usable()) {
            let allocated_mb = (node.total - node.free)[MEMORY];
            if let Some(resident_mb) = node.resident_mb.filter(|_| allocated_mb > 0) {
                sum.memory_mb = sum.memory_mb.saturating_add(resident_mb);
                sum.allocated_mb = sum.allocated_mb.saturating_add(allocated_mb);
                sum.nodes += 1;
            }
        }
        (sum.nodes > 0).then_some(sum)
    }

    /// `used_mb` and `total_mb` are the allocated and the total memory of the whole partition.
    pub fn draw(&self, screen: &mut Screen, used_mb: i64, total_mb: i64) {
        let percent = self.memory_mb.saturating_mul(100) / self.allocated_mb;
        let mut amounts = format!("{} of {}", memory(self.memory_mb), memory(self.allocated_mb));
        if self.allocated_mb < used_mb {
            amounts += &format!(" on the {} with this figure", counted(self.nodes, "node"));
        }
        let is_full = used_mb.saturating_mul(100) >= total_mb.saturating_mul(FULL_PERCENT);
        if is_full && percent < WASTEFUL_PERCENT {
            let text = format!(
                "The nodes are {}% full, but only {percent}% of the allocated memory is resident ({amounts}). \
                 To find the jobs that ask for too much, run yarn-size --since 24h --all.",
                used_mb.saturating_mul(100) / total_mb.max(1)
            );
            screen.paragraph(Tone::Doubt, &text);
        } else {
            screen.paragraph(Tone::Plain, &format!("{percent}% of the allocated memory is resident ({amounts})."));
        }
    }
}
