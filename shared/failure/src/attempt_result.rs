//! The result of one attempt, as it is compared with other attempts.

use std::collections::BTreeMap;

use yarn_model::AppId;

use super::cause::{Cause, FaultDomain};
use super::causes::{NONE, UNKNOWN};

/// Identifies the applications that are runs of the same job.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Job {
    pub user: String,
    pub name: String,
}

/// An attempt that has ended on a known host.
#[derive(Clone, Debug)]
pub struct AttemptResult {
    pub app: AppId,
    pub job: Job,
    pub host: String,
    pub cause: &'static Cause,
    pub exit_code: Option<i32>,
}

/// Attempts with equal signatures failed in the same way.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Signature {
    cause: &'static str,
    /// Set only if the cause is unknown.
    exit_code: Option<i32>,
}

impl AttemptResult {
    pub(super) fn succeeded(&self) -> bool {
        *self.cause == NONE
    }

    /// Returns false for a kill, a preemption or a fault of another service, which say nothing about job or node.
    pub(super) fn failed(&self) -> bool {
        self.cause.fault_domain != FaultDomain::External
    }

    pub(super) fn signature(&self) -> Signature {
        let exit_code = if *self.cause == UNKNOWN { self.exit_code } else { None };
        Signature { cause: self.cause.id, exit_code }
    }
}

/// Groups attempts by a key. Each group keeps the order of the attempts.
pub fn group_by<'a, Key: Ord>(
    attempts: impl IntoIterator<Item = &'a AttemptResult>,
    key: impl Fn(&'a AttemptResult) -> Key,
) -> BTreeMap<Key, Vec<&'a AttemptResult>> {
    let mut groups = BTreeMap::<Key, Vec<_>>::new();
    for attempt in attempts {
        groups.entry(key(attempt)).or_default().push(attempt);
    }
    groups
}
