//! The ResourceManager's log as entries, events and findings.

mod layout;
mod offset;
mod wall;

pub use layout::Header;
pub use offset::utc_offset;
pub use wall::{HOUR, SECOND, Wall};
