//! Flag definitions, and their translation into the library's own settings.

mod capacity;
mod collect;
mod common;
mod fit;
mod schedlog;
mod values;
mod why;

pub use capacity::CapacityFlags;
pub use collect::CollectFlags;
pub use common::CommonFlags;
pub use fit::FitFlags;
pub use schedlog::SchedlogFlags;
pub use why::WhyFlags;
