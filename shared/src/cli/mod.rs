//! Flag definitions, and their translation into the library's own settings.

mod common;
mod fit;
mod values;

pub use common::CommonFlags;
pub use fit::FitFlags;
