//! Flag definitions, and their translation into the library's own settings.

mod attempts;
mod capacity;
mod check;
mod collect;
mod common;
mod exit;
mod fit;
mod past;
mod schedlog;
mod values;
mod why;

pub use attempts::AttemptsFlags;
pub use capacity::CapacityFlags;
pub use collect::{Action, AppFlags, CollectFlags};
pub use common::{CommonFlags, Generated};
pub use exit::ExitFlags;
pub use fit::FitFlags;
pub use past::Selection;
pub use schedlog::SchedlogFlags;
pub use values::{Moment, check_interval};
pub use why::WhyFlags;
