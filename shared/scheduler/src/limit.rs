//! The result of checking one limit: its ID, how many containers it allows, and the numbers behind that.

use std::any::Any;
use std::fmt::Debug;
use std::sync::Arc;

use yarn_model::{NO_LABEL, Snapshot, format};

use super::calculator::UNBOUNDED;

/// The documented ID of a limit or a finding, such as `queue.am-limit`. Each limit's file declares its own constant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct LimitId(pub(super) &'static str);

impl LimitId {
    pub fn as_str(self) -> &'static str {
        self.0
    }
}

/// One limit, checked for one request.
#[derive(Clone, Debug)]
pub struct Limit {
    pub id: LimitId,
    /// The full path of the queue that sets the limit.
    pub queue: Option<String>,
    pub partition: String,
    /// How many containers the limit allows. A check that only passes or fails allows [`UNBOUNDED`] or 0.
    pub allows: u64,
    pub details: Arc<dyn Details>,
}

impl Limit {
    /// Returns a limit that allows no container, and that belongs to no queue and to the default partition.
    pub fn new(id: LimitId, details: impl Details) -> Self {
        Self { id, queue: None, partition: NO_LABEL.to_owned(), allows: 0, details: Arc::new(details) }
    }

    pub fn in_queue(self, path: &str) -> Self {
        Self { queue: Some(path.to_owned()), ..self }
    }

    pub fn in_partition(self, partition: &str) -> Self {
        Self { partition: partition.to_owned(), ..self }
    }

    pub fn allowing(self, containers: u64) -> Self {
        Self { allows: containers, ..self }
    }

    /// Sets the result of a check that only passes or fails.
    pub fn passing_if(self, passes: bool) -> Self {
        self.allowing(if passes { UNBOUNDED } else { 0 })
    }

    /// Returns whether the limit allows no container at all.
    pub fn blocks(&self) -> bool {
        self.allows == 0
    }

    /// Returns how many containers the limit allows, or `None` if it does not restrict their number.
    pub fn bound(&self) -> Option<u64> {
        (self.allows < UNBOUNDED).then_some(self.allows)
    }

    /// Returns whether both are the same limit of the same queue and partition, whatever their numbers.
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.id == other.id && self.queue == other.queue && self.partition == other.partition
    }

    pub fn figures(&self) -> Figures {
        self.details.figures()
    }

    /// Returns the details if they are of type `T`.
    pub fn details_as<T: Details>(&self) -> Option<&T> {
        let details: &dyn Any = &*self.details;
        details.downcast_ref()
    }

    /// Returns the full path of the limit's queue, for use in a sentence.
    pub fn queue_path(&self) -> &str {
        self.queue.as_deref().unwrap_or("the cluster")
    }

    /// Returns the last part of [`Self::queue_path`].
    pub fn queue_name(&self) -> &str {
        let path = self.queue_path();
        path.rsplit_once('.').map_or(path, |(_, name)| name)
    }
}

impl PartialEq for Limit {
    fn eq(&self, other: &Self) -> bool {
        self.is_same_as(other) && self.allows == other.allows && self.details.equals(&*other.details)
    }
}

/// Returns the number of containers that the tightest limit allows, or 0 if there is no limit.
pub fn allowed_by_all(limits: &[Limit]) -> u64 {
    limits.iter().map(|limit| limit.allows).min().unwrap_or(0)
}

/// A limit that blocks or restricts an existing application.
pub struct PossibleCause {
    pub limit: Limit,
    /// Whether it does so for every value that the hidden settings could have.
    pub certain: bool,
}

impl PossibleCause {
    pub fn uncertain(limit: Limit) -> Self {
        Self { limit, certain: false }
    }
}

/// The numbers behind a limit, and their wording. They are formatted only for the limits that a report shows.
pub trait Details: AnyEq + Debug + Send + Sync {
    /// Returns the arithmetic in words.
    fn explain(&self, context: &ExplainContext) -> String;

    /// Returns the numbers that JSON and TSV output show.
    fn figures(&self) -> Figures {
        Figures::default()
    }
}

/// Amounts are in the unit of `resource`. Without a resource they are numbers of applications.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Figures {
    /// The resource that runs out first.
    pub resource: Option<usize>,
    /// What one more container or application needs.
    pub needed: Option<i64>,
    pub used: Option<i64>,
    pub limit: Option<i64>,
}

/// What [`Details::explain`] may refer to.
pub struct ExplainContext<'a> {
    pub limit: &'a Limit,
    pub snapshot: &'a Snapshot,
    /// Returns whether the ACLs may allow the caller to submit to the queue at a path.
    pub may_submit_to: &'a dyn Fn(&str) -> bool,
}

impl ExplainContext<'_> {
    /// Formats an amount of one resource with its unit.
    pub fn amount(&self, resource: usize, value: i64) -> String {
        format::amount(&self.snapshot.cluster.types, resource, value)
    }

    /// Advises the caller to choose one of those `leaves` to which they may submit.
    pub fn suggest_queues(&self, leaves: &[String]) -> String {
        let usable: Vec<_> = leaves.iter().filter(|path| (self.may_submit_to)(path)).cloned().collect();
        if usable.is_empty() {
            format!("{} may not submit to any of the leaf queues", self.snapshot.caller.user)
        } else {
            format!("choose {}", format::either(&usable))
        }
    }
}

/// Equality between trait objects. Every type that is `PartialEq` has it.
pub trait AnyEq: Any {
    fn equals(&self, other: &dyn Any) -> bool;
}

impl<T: Any + PartialEq> AnyEq for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }
}
