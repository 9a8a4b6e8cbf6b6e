//! What a fix consists of.

use crate::limit::LimitId;
use crate::predict::Range;

/// Either changes to the job, or settings for an administrator to change.
#[derive(Clone, Debug)]
pub struct Fix {
    pub changes: Vec<Change>,
    pub settings: Vec<Property>,
    /// The number of workers that fit afterwards. For an application that waits for its AM, it counts that container.
    pub containers: Range,
    /// The rules that cannot be checked. `containers` holds only if the job passes them.
    pub unconfirmed: Vec<LimitId>,
}

/// A change that the job's owner can make.
#[derive(Clone, Debug, PartialEq)]
pub enum Change {
    Count(u64),
    Memory(i64),
    Vcores(i64),
    AmMemory(i64),
    AmVcores(i64),
    Queue(String),
    Label(Option<String>),
}

/// A setting and its new value, as they are written in a file.
#[derive(Clone, Debug)]
pub struct Property {
    pub file: &'static str,
    /// For the allocation file it is `queue[PATH].ELEMENT` or `user[NAME].ELEMENT`.
    pub property: String,
    pub value: String,
}
