//! The request that limits are checked for.

use yarn_model::{App, QueueId, ResourceRequest, Resources};

use super::calculator::UNBOUNDED;

/// With more pending requests than this, only a sample is used to model how they block each other.
pub const MAX_MODELLED_REQUESTS: usize = 32;

/// One application's request for containers of one size in one partition.
#[derive(Clone, Copy, Debug)]
pub struct ContainerRequest<'a> {
    pub queue: QueueId,
    pub user: &'a str,
    pub partition: &'a str,
    pub size: Resources,
    /// How many containers it asks for.
    pub wanted: u64,
    /// The size of a new job's AM, if it runs in this partition. The cluster's usage does not include it yet.
    pub new_am: Resources,
    /// The application's index in `Cluster::apps`. A job that is not submitted yet has none.
    pub app: Option<usize>,
    /// The application's priority.
    pub priority: i64,
    /// Whether the request has no label, and borrows idle nodes of a non-exclusive partition.
    pub is_borrowing: bool,
}

impl<'a> ContainerRequest<'a> {
    /// Returns the request of a new job that asks for as many containers as it can get.
    pub fn new(queue: QueueId, user: &'a str, partition: &'a str, size: Resources) -> Self {
        Self {
            queue,
            user,
            partition,
            size,
            wanted: UNBOUNDED,
            new_am: Resources::NONE,
            app: None,
            priority: 0,
            is_borrowing: false,
        }
    }

    /// Returns a pending request of the application at `index`.
    pub fn of(index: usize, app: &'a App, ask: &'a ResourceRequest) -> Self {
        Self {
            wanted: ask.count,
            app: Some(index),
            priority: app.priority,
            ..Self::new(app.queue, &app.user, &ask.partition, ask.size)
        }
    }

    /// Returns the same request on the idle nodes of a non-exclusive partition.
    pub fn borrowing(self, partition: &'a str) -> Self {
        Self { partition, is_borrowing: true, ..self }
    }

    /// Returns what the request adds to its queue's usage once `containers` of it are allocated.
    pub fn added_usage(&self, containers: u64) -> Resources {
        self.new_am + self.size.times(containers)
    }
}
