//! Finds the times that the ResourceManager failed to start.

use memchr::memmem;
use yarn_model::Severity;

use super::finding::{Evidence, Finding, FindingId};
use crate::event::{Event, EventKind, Name, RmState, sample};
use crate::layout::{Header, Level};

/// `ResourceManager.main` logs it before it exits: at FATAL, or at ERROR where it logs through SLF4J.
const FAILURE: &[u8] = b"Error starting ResourceManager";
const ACTIVE: &[u8] = b"Transitioned to active state";

#[derive(Default)]
pub struct FailedStarts {
    finding: Option<Finding>,
    /// Whether the last entry is the failure, so that the lines after it are its stack trace.
    is_in_trace: bool,
    cause: Option<Name>,
    became_active_later: bool,
}

impl FailedStarts {
    #[inline]
    pub fn add(&mut self, header: &Header, line: &[u8]) {
        self.is_in_trace = header.level >= Level::Error && is_failure(header.message);
        if self.is_in_trace {
            self.count(header, line);
        } else if self.finding.is_some() && header.message.starts_with(ACTIVE) {
            self.became_active_later = true;
        }
    }

    fn count(&mut self, header: &Header, line: &[u8]) {
        let event = Event { line: Some(sample(line)), ..Event::new(header.time, EventKind::RmState(RmState::Stopped)) };
        let finding = self.finding.get_or_insert_with(|| Finding::new(FindingId::FailedStart, &event));
        finding.add(header.time, &event);
        finding.worst = event;
        self.cause = None;
        self.became_active_later = false;
    }

    /// Takes a further line of the last entry.
    pub fn add_continuation(&mut self, line: &[u8]) {
        const CAUSED_BY: &[u8] = b"Caused by: ";
        if !self.is_in_trace {
            return;
        }
        if let Some(start) = memmem::find(line, CAUSED_BY) {
            self.cause = Some(sample(line[start + CAUSED_BY.len()..].trim_ascii()));
        } else if self.cause.is_none() && !line.trim_ascii().is_empty() {
            self.cause = Some(sample(line.trim_ascii()));
        }
    }

    pub fn finish(self) -> Option<Finding> {
        let evidence = Evidence::FailedStart { cause: self.cause, became_active_later: self.became_active_later };
        Some(Finding { severity: Severity::Error, evidence, ..self.finding? })
    }
}

/// Returns whether the message reports a failed start. A field such as the thread's name may come before the text.
/// Later in a message, the same text is part of an application's diagnostics.
fn is_failure(message: &[u8]) -> bool {
    const MAX_MESSAGE_OFFSET: usize = 40;
    memmem::find(&message[..message.len().min(MAX_MESSAGE_OFFSET + FAILURE.len())], FAILURE).is_some()
}
