//! Unfinished applications and what they still ask for.

use super::{QueueId, Resources};

#[derive(Clone, Debug, Default)]
pub struct App {
    pub user: String,
    pub queue: QueueId,
    pub used: Resources,
    pub reserved: Resources,
    /// The AM's size, where the ResourceManager shows it.
    pub am: Option<Resources>,
    /// None once the AM has its container.
    pub wait: Option<Wait>,
    pub asks: Vec<Ask>,
    /// It stands in for the demand of applications that the caller may not see.
    pub unseen: bool,
}

/// How far an application without an AM has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Wait {
    /// A running-app limit holds it; the user's, if the ResourceManager says so.
    Held { by_user_limit: bool },
    /// The AM share holds it.
    AmShare,
    /// It has passed both and needs room.
    Room,
    /// The ResourceManager does not say.
    Unexplained,
}

/// An open request for containers anywhere in a partition.
#[derive(Clone, Debug)]
pub struct Ask {
    pub partition: String,
    pub size: Resources,
    pub count: u64,
}

impl App {
    /// Whether the scheduler offers nodes to this application.
    pub fn is_served(&self) -> bool {
        !matches!(self.wait, Some(Wait::Held { .. } | Wait::AmShare))
    }
}
