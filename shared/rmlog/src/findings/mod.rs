//! The rules that find problems in a log. Some read the events, and some read the entries.

mod event_rules;
mod failed_start;
mod finding;
mod flood;
mod held_apps;
mod repeated_message;
mod silence;

pub use event_rules::EventRules;
pub use failed_start::FailedStarts;
pub use finding::{Evidence, Finding, FindingId};
pub use flood::Flood;
pub use repeated_message::RepeatedMessage;
pub use silence::Silences;
