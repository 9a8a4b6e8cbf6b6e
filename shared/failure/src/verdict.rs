//! The answer for one attempt: its cause, how certain that is, and the evidence.

use serde_json::{Map, Value};
use yarn_model::ContainerId;
use yarn_redact::KnownSecrets;

use super::advice::Advice;
use super::cause::{Cause, Retry};
use super::causes::{NONE, RM_RESTART, UNKNOWN};
use super::chain::ChainLink;
use super::follow::{Outcome, Survived};
use super::framework::Framework;
use super::text::Quote;

/// What a verdict rests on, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Basis {
    Nothing,
    /// An exit code, or a message that only shows that something else failed.
    Symptom,
    ErrorMessage,
    /// An error message that the end of the job leads to.
    Conclusive,
}

#[derive(Clone, Debug)]
pub struct Verdict {
    pub outcome: Outcome,
    pub cause: &'static Cause,
    pub is_certain: bool,
    pub(super) retry_if_certain: Retry,
    /// The exit code of the innermost process.
    pub exit_code: Option<i32>,
    pub framework: Framework,
    pub chain: Vec<ChainLink>,
    pub evidence: Vec<Quote>,
    /// The words of the first quote that tell why, without its time and its logger.
    pub key_line: Option<String>,
    pub advice: Option<Advice>,
    /// The remedy that the error message itself names.
    pub remedy: Option<String>,
    pub survived: Vec<Survived>,
    /// Other errors in the texts, or other possible meanings of the exit code.
    pub other_causes: Vec<&'static Cause>,
    /// The container that failed, if the evidence names it.
    pub container: Option<ContainerId>,
    /// The host of the container or task that failed.
    pub host: Option<String>,
    /// The evidence is the message with which the program itself exited.
    pub has_last_words: bool,
    /// The evidence has a traceback that the program may have caught, and the message that followed it.
    pub has_later_message: bool,
    /// The failure happened in a worker and not in the ApplicationMaster.
    pub is_in_worker: bool,
    /// The workers that the end of the job points at. It is empty if their containers are not known yet.
    pub failed_workers: Option<Vec<ContainerId>>,
    /// Whether Spark's driver ran outside YARN. It is None if the logs do not show that.
    pub is_client_mode: Option<bool>,
    /// The fields that OpenPAI's launcher added to the diagnostics.
    pub launcher: Option<Map<String, Value>>,
    /// The ApplicationMaster exited with 0 without unregistering from the ResourceManager.
    pub am_did_not_unregister: bool,
    /// The secrets in all texts. A quote may contain one without the name that identifies it as a secret.
    pub secrets: KnownSecrets,
    pub(super) basis: Basis,
}

impl Verdict {
    /// Returns a verdict without evidence.
    pub fn new(cause: &'static Cause) -> Self {
        Self {
            outcome: if *cause == NONE { Outcome::Succeeded } else { Outcome::Failed },
            cause,
            is_certain: *cause == NONE,
            retry_if_certain: cause.retry,
            exit_code: None,
            framework: Framework::Unknown,
            chain: Vec::new(),
            evidence: Vec::new(),
            key_line: None,
            advice: None,
            remedy: None,
            survived: Vec::new(),
            other_causes: Vec::new(),
            container: None,
            host: None,
            has_last_words: false,
            has_later_message: false,
            is_in_worker: false,
            failed_workers: None,
            is_client_mode: None,
            launcher: None,
            am_did_not_unregister: false,
            secrets: KnownSecrets::default(),
            basis: Basis::Nothing,
        }
    }

    /// Returns whether a retry helps. Only a certain cause can rule that out.
    pub fn retry(&self) -> Retry {
        if self.retry_if_certain == Retry::No && self.is_failure() && !self.is_certain {
            Retry::Maybe
        } else {
            self.retry_if_certain
        }
    }

    /// Returns the verdict for an application that was running when the ResourceManager lost it.
    pub fn lost_in_restart(self) -> Self {
        Self { outcome: Outcome::Unknown, survived: self.survived, secrets: self.secrets, ..Self::new(&RM_RESTART) }
    }

    pub fn is_failure(&self) -> bool {
        *self.cause != NONE
    }

    pub fn is_unknown(&self) -> bool {
        *self.cause == UNKNOWN
    }

    /// Returns whether it is a failure whose cause was found.
    pub fn is_explained_failure(&self) -> bool {
        self.is_failure() && !self.is_unknown()
    }

    /// Returns whether more logs are unlikely to change the cause.
    pub fn is_conclusive(&self) -> bool {
        self.basis == Basis::Conclusive
    }

    /// Returns whether the evidence is an error message, and not only a wrapper or a symptom.
    pub fn has_root_cause(&self) -> bool {
        self.basis >= Basis::ErrorMessage
    }

    /// Returns whether this is a failure, and `other` has weaker evidence for one or cannot know the outcome.
    pub fn is_better_than(&self, other: &Self) -> bool {
        if other.is_failure() {
            self.basis > other.basis
        } else {
            self.is_failure() && other.outcome == Outcome::Unknown
        }
    }

    /// Returns whether the container's launch script would improve the advice.
    pub fn needs_jvm_flags(&self) -> bool {
        self.cause.advice_needs_jvm_flags && self.advice.as_ref().is_none_or(|advice| advice.numbers.is_empty())
    }

    /// Returns whether the first attempt may explain the application's failure better than this last attempt.
    pub fn may_depend_on_first_attempt(&self) -> bool {
        self.cause.can_follow_failed_attempt || self.is_unknown()
    }

    /// Returns the verdict of the first attempt as that of the application, if it adds to the verdict of the last.
    pub fn instead_of_last_attempt(mut self, last: &Self) -> Option<Self> {
        if !self.is_explained_failure() || self.cause == last.cause {
            return None;
        }
        if last.is_unknown() {
            self.is_certain = false;
        }
        if last.cause.can_follow_failed_attempt {
            self.other_causes.push(last.cause);
        }
        Some(self)
    }
}
