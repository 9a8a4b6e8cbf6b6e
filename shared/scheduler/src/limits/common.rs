//! Details that several limits use.

use crate::limit::{Details, ExplainContext, Limit};

/// An explanation that has no numbers for JSON output.
#[derive(Debug, PartialEq)]
pub struct Message(pub String);

impl Details for Message {
    fn explain(&self, _: &ExplainContext) -> String {
        self.0.clone()
    }
}

/// A limit whose value the ResourceManager does not show.
#[derive(Debug, PartialEq)]
pub struct Hidden;

impl Details for Hidden {
    fn explain(&self, _: &ExplainContext) -> String {
        "not shown by the ResourceManager".to_owned()
    }
}

impl Limit {
    pub fn is_hidden(&self) -> bool {
        self.details_as::<Hidden>().is_some()
    }
}

/// A limit that the job reaches early, because its own reservations count against it.
#[derive(Debug, PartialEq)]
pub struct OwnReservations {
    pub reserved: u64,
    /// How many containers the limit would allow without the reservations.
    pub allowed: u64,
}

impl OwnReservations {
    pub const TITLE: &str = "its own reservations";
}

impl Details for OwnReservations {
    fn explain(&self, _: &ExplainContext) -> String {
        format!(
            "{} of the {} containers that it may have would be reservations on full nodes",
            self.reserved, self.allowed
        )
    }
}
