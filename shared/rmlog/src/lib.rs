//! Reads the ResourceManager's log into entries, events and findings.
//!
//! 1. `lines` and `layout` split the log into entries, and `clock` converts their times to UTC.
//! 2. `messages` parses the messages that Hadoop is known to write.
//! 3. `event_builder` makes one event from all the messages that report the same thing.
//! 4. `summary`, `timeline` and `findings` consume the events.
//!
//! `analysis` runs these steps in one pass.

mod activity;
mod analysis;
mod bounded;
mod clock;
mod content;
mod cursor;
mod event;
mod event_builder;
mod findings;
mod layout;
mod lines;
mod loggers;
mod message_start;
mod messages;
mod offset;
mod overlap;
mod reservations;
mod schedulers;
mod selection;
mod summary;
mod time;
mod timeline;

pub use analysis::{Analysis, Outcome};
pub use bounded::{CappedList, Weighted};
pub use clock::{start_in_utc, to_local, to_utc};
pub use content::{Content, detect_content};
pub use event::{ActivationLimit, ContainerSize, Event, EventKind, SkipReason};
pub use findings::{Evidence, Finding, FindingId, RepeatedMessage};
pub use layout::{Header, Level, time_of_line};
pub use loggers::full_logger;
pub use offset::utc_offset;
pub use selection::{Bound, Selection};
pub use summary::{ContainerCounts, Summary, Totals};
pub use time::{HOUR, Interval, LogTime, MINUTE, SECOND};
pub use timeline::{Row, Timeline, Wait};
