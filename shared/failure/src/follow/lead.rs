//! An entry that may explain the failure, and how it is connected to the end of the job.

use yarn_model::ContainerId;

use crate::causes::EXIT_NONZERO;
use crate::event::Event;
use crate::exit_code::ExitMention;
use crate::finding::Finding;
use crate::pattern::Strength;

#[derive(Clone, Debug)]
pub struct Lead<'a> {
    pub event: &'a Event<'a>,
    /// None if the entry matches no cause.
    pub finding: Option<Finding>,
    /// Each step from the end of the job to this entry is stated in the logs, and none is guessed.
    pub is_unbroken: bool,
    /// The entry is what the program itself gave as its reason to exit.
    pub is_last_words: bool,
    /// The entry is a traceback that the program may have caught, because a message follows it.
    pub has_later_message: bool,
    /// The entries between the end of the job and this one.
    pub path: Vec<&'a Event<'a>>,
    /// Entries that could explain the failure too.
    pub alternatives: Vec<&'a Event<'a>>,
    /// The exit code of the worker that failed.
    pub worker_exit: Option<ExitMention>,
    /// The workers whose logs may say more. It is None if the end does not point at a worker.
    pub workers: Option<Vec<ContainerId>>,
}

/// How much a lead explains, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Weight {
    NoCause,
    Wrapper,
    Hint,
    LastWords,
    Symptom,
    Exception,
    /// An exception such as a refused connection, which says more than the exceptions that wrap it.
    SymptomException,
    Root,
    Fatal,
}

impl<'a> Lead<'a> {
    pub fn of(event: &'a Event<'a>) -> Self {
        Self {
            event,
            finding: event.finding,
            is_unbroken: true,
            is_last_words: false,
            has_later_message: false,
            path: Vec::new(),
            alternatives: Vec::new(),
            worker_exit: None,
            workers: None,
        }
    }

    /// Returns the lead for a program that chose to exit with an error status.
    pub fn exit_status(event: &'a Event<'a>) -> Self {
        let finding = Finding::new(&EXIT_NONZERO, Strength::Hint, event.key_position());
        Self { finding: Some(finding), ..Self::of(event) }
    }

    pub fn uncertain(self) -> Self {
        Self { is_unbroken: false, ..self }
    }

    /// Records that this lead was reached through `outer`.
    pub fn after(mut self, outer: &Self) -> Self {
        self.path.splice(0..0, outer.path.iter().copied().chain([outer.event]));
        self.worker_exit = self.worker_exit.or(outer.worker_exit);
        self.workers = self.workers.or(outer.workers.clone());
        self
    }

    pub fn weight(&self) -> Weight {
        let Some(finding) = self.finding else { return Weight::NoCause };
        let entry = &self.event.entry;
        let is_in_exception = || {
            let exception = entry.exception_at(finding.position);
            !finding.is_exit_code && exception.is_some_and(|exception| !exception.is_wrapper())
        };
        match finding.strength {
            _ if self.is_last_words => Weight::LastWords,
            Strength::Wrapper => Weight::Wrapper,
            Strength::Hint => Weight::Hint,
            Strength::Symptom if is_in_exception() => Weight::SymptomException,
            Strength::Symptom => Weight::Symptom,
            Strength::Generic => Weight::Exception,
            Strength::Root => Weight::Root,
            Strength::Fatal => Weight::Fatal,
        }
    }

    /// Returns whether no other failure lies behind this one.
    pub fn is_root_cause(&self) -> bool {
        matches!(self.weight(), Weight::Exception | Weight::Root | Weight::Fatal)
    }

    pub fn is_exception_or_root_cause(&self) -> bool {
        self.weight() >= Weight::Exception
    }

    /// Returns whether the lead has no error message yet.
    pub fn is_open(&self) -> bool {
        self.weight() < Weight::LastWords
    }

    /// Returns the inner lead if it explains more than the outer one. It keeps what either knows about workers.
    pub fn better(outer: Option<Self>, inner: Option<Self>) -> Option<Self> {
        let (mut outer, inner) = match (outer, inner) {
            (Some(outer), Some(inner)) => (outer, inner),
            (outer, inner) => return outer.or(inner),
        };
        let is_same_cause = inner.finding.map(|inner| inner.cause) == outer.finding.map(|outer| outer.cause);
        let is_more_specific = inner.finding.zip(outer.finding).is_some_and(|(inner, outer)| {
            inner.cause.refines(outer.cause) && (outer.is_exit_code || inner.strength >= outer.strength)
        });
        let has_own_words =
            is_same_cause && inner.weight() == outer.weight() && inner.finding.is_none_or(|it| !it.is_exit_code);
        if inner.weight() > outer.weight() || is_more_specific || has_own_words {
            return Some(inner.after(&outer));
        }
        if inner.weight() < Weight::Symptom {
            outer.alternatives.push(inner.event);
        }
        outer.worker_exit = outer.worker_exit.or(inner.worker_exit);
        outer.workers = outer.workers.or(inner.workers);
        Some(outer)
    }
}
