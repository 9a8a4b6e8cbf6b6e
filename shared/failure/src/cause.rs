//! One entry in the catalogue of causes.

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use super::advice::Advice;
use super::context::FailureContext;
use super::pattern::{ExitCodeRule, Pattern};

/// Who has to fix the problem.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Blame {
    User,
    Operator,
    Platform,
    None,
    Unknown,
}

/// Whether running the same job again helps.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Retry {
    Yes,
    No,
    Maybe,
}

/// Where the fault lies. This decides whether a failure counts against the job or against its node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FaultDomain {
    /// The job would fail in the same way on any node.
    Job,
    /// The fault may be in the job, or in something that is different on this node.
    JobOrNode,
    Node,
    /// Neither the job nor the node: someone stopped the job, or another service failed.
    External,
}

#[derive(Debug)]
pub struct Cause {
    pub id: &'static str,
    /// Completes the sentence "It failed because ...".
    pub headline: &'static str,
    pub meaning: &'static str,
    pub blame: Blame,
    pub retry: Retry,
    pub fault_domain: FaultDomain,
    /// General advice for the user.
    pub user_can: &'static str,
    /// General advice for an admin. It is empty if an admin has nothing to do.
    pub admin_can: &'static str,
    pub patterns: &'static [Pattern],
    pub exit_codes: &'static [ExitCodeRule],
    /// The IDs of more general causes. This cause wins if there is evidence for both.
    pub refines: &'static [&'static str],
    /// A failed first attempt often makes the next attempt fail with this cause.
    pub can_follow_failed_attempt: bool,
    /// The job has not failed, but it cannot start.
    pub is_waiting: bool,
    /// `specific_advice` needs the container's command line.
    pub advice_needs_jvm_flags: bool,
    /// Builds advice from the names and numbers in one failure.
    pub specific_advice: fn(&FailureContext) -> Option<Advice>,
    /// Messages that must be recognised as this cause. The manual shows the first one.
    pub examples: &'static [&'static str],
}

impl Cause {
    /// The values of the fields that an entry does not set.
    pub const DEFAULTS: Self = Self {
        id: "",
        headline: "",
        meaning: "",
        blame: Blame::User,
        retry: Retry::No,
        fault_domain: FaultDomain::Job,
        user_can: "",
        admin_can: "",
        patterns: &[],
        exit_codes: &[],
        refines: &[],
        can_follow_failed_attempt: false,
        is_waiting: false,
        advice_needs_jvm_flags: false,
        specific_advice: |_| None,
        examples: &[],
    };

    /// Returns whether this cause is a more specific form of `other`.
    pub fn refines(&self, other: &Self) -> bool {
        self.refines.contains(&other.id)
    }
}

impl PartialEq for Cause {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

/// In JSON, a cause is its ID.
impl Serialize for Cause {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.id)
    }
}
