//! The Fair Scheduler's reply.

mod queues;
mod reader;

pub use queues::FairQueueInfo;
pub use reader::FairReader;
