//! The Capacity Scheduler's reply.

mod queue_info;
mod queues;
mod reader;

pub use queue_info::CapacityQueueInfo;
pub use reader::CapacityReader;
