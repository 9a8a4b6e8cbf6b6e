//! Flag definitions, and their translation into the library's own settings.

mod capacity;
mod common;
mod fit;
mod values;
mod why;

pub use capacity::CapacityFlags;
pub use common::CommonFlags;
pub use fit::FitFlags;
pub use why::WhyFlags;
