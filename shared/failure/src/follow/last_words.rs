//! Finds the last thing that a program said before it exited: the error after which it did no more work.

use crate::event::{Event, Role};
use crate::parse::Level;
use crate::parse::marker::Scope;
use crate::pattern::Strength;
use crate::wording::Topic;

/// After this many lines of ordinary output, a program has gone on from an error that it caught.
const MIN_REMARKS_TO_GO_ON: usize = 3;
/// A wrapper script may write one line such as "finished" after its program has died.
const MIN_PROGRESS_AFTER_FINAL_ERROR: usize = 2;
const MIN_WORDS_OF_REASON: usize = 5;
const STATUS_WORDS: [&str; 10] =
    ["exit", "return", "status", "rc=", "elapsed", "took", "duration", "ended", "see ", "contact"];

/// How well an entry accounts for an exit, from least to most.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Grade {
    /// Ordinary output, after which the program exited without a word.
    Routine,
    /// An error that only says that something else failed.
    Consequence,
    /// A line that is neither an error nor a report of progress.
    Remark,
    /// A stack trace that the program caught and printed without a message.
    PrintedTrace,
    Error,
    /// An error with which the program says that it stops.
    FinalError,
    Uncaught,
}

pub struct LastWords<'a> {
    pub event: &'a Event<'a>,
    pub grade: Grade,
    /// The program wrote nothing after it, except to clean up.
    pub is_last: bool,
    /// The error directly before it, which may be the same failure.
    pub previous_error: Option<&'a Event<'a>>,
    /// A message after a Python traceback. If the program caught the exception, this is its reason to exit.
    pub later_message: Option<&'a Event<'a>>,
}

/// What is known about the process whose file is read.
#[derive(Clone, Copy)]
pub struct Writer {
    pub exit_code: Option<i32>,
    /// No wrapper script writes to the file, so any output after an exception shows that the exception was caught.
    pub is_one_program: bool,
}

pub fn find<'a>(events: &'a [Event<'a>], writer: Writer) -> Option<LastWords<'a>> {
    let mut reader =
        Reader { writer, error: None, previous_error: None, since: Since::default(), retried: None, last_line: None };
    for event in events {
        reader.read(event);
    }
    reader.finish()
}

struct Reader<'a> {
    writer: Writer,
    /// The error that explains an exit at this point of the file.
    error: Option<(&'a Event<'a>, Grade)>,
    previous_error: Option<&'a Event<'a>>,
    since: Since,
    /// An error that the program said it would retry. It is the reason if the program then gives up.
    retried: Option<&'a Event<'a>>,
    last_line: Option<&'a Event<'a>>,
}

/// What the program has written since the error.
#[derive(Default)]
struct Since {
    progress: usize,
    remarks: usize,
    errors: usize,
    has_begun_shutdown: bool,
}

impl<'a> Reader<'a> {
    fn read(&mut self, event: &'a Event<'a>) {
        match event.role {
            Role::Uncaught | Role::Error => self.read_error(event),
            // A process inside a worker, such as a Spark driver that a script has started, has stated its own end.
            Role::JobFailure if event.has_known_error() => self.read_error(event),
            Role::Progress | Role::JobSuccess => {
                self.since.progress += 1;
                self.retried = None;
                self.forget_error_if(|grade, since| {
                    let is_still_working =
                        since.progress >= MIN_PROGRESS_AFTER_FINAL_ERROR && !since.has_begun_shutdown;
                    grade < Grade::FinalError || is_still_working
                });
            }
            Role::Remark if !self.since.has_begun_shutdown && !event.wording.has(Topic::AfterFailure) => {
                self.since.remarks += 1;
                // A tool that rejects its arguments goes on to print its usage.
                let has_trace = self.error.is_some_and(|(error, _)| error.entry.has_trace());
                if has_trace || event.entry.level.is_some() {
                    self.forget_error_if(|grade, since| {
                        grade < Grade::FinalError && since.remarks >= MIN_REMARKS_TO_GO_ON
                    });
                }
            }
            Role::Shutdown => self.since.has_begun_shutdown = self.error.is_some(),
            Role::Warning if event.wording.has(Topic::Retry) && event.has_known_error() => self.retried = Some(event),
            _ => {}
        }
        let is_output = matches!(event.role, Role::Progress | Role::Remark | Role::Warning);
        if is_output && !event.entry.is_from_framework && !event.entry.has_trace() && event.finding.is_none() {
            self.last_line = Some(event);
        }
    }

    fn forget_error_if(&mut self, has_gone_on: impl Fn(Grade, &Since) -> bool) {
        let Some((error, grade)) = self.error else { return };
        // A JVM's other threads go on after its main thread has died.
        let is_jvm_exit = grade == Grade::Uncaught && error.entry.traceback.is_none();
        if !is_jvm_exit && has_gone_on(grade, &self.since) {
            self.error = None;
            self.previous_error = None;
        }
    }

    fn read_error(&mut self, event: &'a Event<'a>) {
        let grade = self.grade_of(event);
        if self.error.is_some_and(|(error, error_grade)| !self.replaces(event, grade, error, error_grade)) {
            self.since.errors += usize::from(grade > Grade::Consequence);
            return;
        }
        self.previous_error = self.error.map(|(error, _)| error).filter(|_| self.since.progress == 0);
        self.error = match self.retried.take() {
            Some(retried) if grade == Grade::Consequence => Some((retried, Grade::Error)),
            _ => Some((event, grade)),
        };
        self.since = Since::default();
        self.last_line = None;
    }

    fn grade_of(&self, event: &Event) -> Grade {
        let entry = &event.entry;
        let wording = event.wording;
        let only_wraps = entry.root_exception().is_none_or(|exception| exception.is_secondary());
        let gives_no_reason = if entry.has_trace() { only_wraps } else { wording.is_summary };
        if gives_no_reason && !event.has_known_error() && entry.scope() != Some(Scope::SparkJob) {
            return Grade::Consequence;
        }
        // Python exits with 1 after an uncaught exception.
        let fits_exit_code = entry.traceback.is_none() || self.writer.exit_code.is_none_or(|code| code == 1);
        if event.role != Role::Error && fits_exit_code {
            Grade::Uncaught
        } else if entry.level == Some(Level::Fatal) || wording.has(Topic::Stop) || wording.says_job_failed {
            Grade::FinalError
        } else if entry.has_trace() && entry.level < Some(Level::Error) {
            Grade::PrintedTrace
        } else {
            Grade::Error
        }
    }

    /// Returns whether a new error is a better reason for the exit than the error before it.
    fn replaces(&self, new: &Event, new_grade: Grade, old: &Event, old_grade: Grade) -> bool {
        let since = &self.since;
        let is_about_cleanup = new.wording.has(Topic::Shutdown) || new.wording.has(Topic::AfterFailure);
        let is_cleanup = is_about_cleanup || (since.has_begun_shutdown && since.progress == 0);
        if new_grade == Grade::Consequence {
            // A program that logs an exception has handled it, so a later uncaught one is a new failure.
            let was_logged = old_grade < Grade::FinalError && old.entry.level.is_some() && old.entry.has_trace();
            return new.role == Role::Uncaught && was_logged;
        }
        if is_cleanup {
            return new_grade >= Grade::FinalError && old_grade < new_grade;
        }
        if since.progress > 0 || old_grade == Grade::Consequence || new_grade == Grade::Uncaught {
            return true;
        }
        match old_grade {
            Grade::Uncaught if old.entry.traceback.is_some() => {
                let is_logged = new.entry.level.is_some() && !new.entry.has_trace();
                let is_new_failure = new_grade == Grade::FinalError && new.entry.has_trace();
                let shows_it_was_caught = since.remarks > 0 || (self.writer.is_one_program && is_logged);
                is_new_failure || shows_it_was_caught
            }
            Grade::Uncaught | Grade::FinalError => false,
            // A tool's error is often followed by more lines about the same failure.
            _ if !old.entry.has_trace()
                && old.strength() >= Some(Strength::Root)
                && since.remarks < MIN_REMARKS_TO_GO_ON =>
            {
                let is_less_specific =
                    old.finding.zip(new.finding).is_some_and(|(old, new)| old.cause.refines(new.cause));
                (new.entry.has_trace() || new.strength() >= old.strength()) && !is_less_specific
            }
            _ => true,
        }
    }

    fn finish(self) -> Option<LastWords<'a>> {
        let remark = self.last_line.filter(|line| line.role != Role::Progress && line.entry.level != Some(Level::Info));
        let Some((error, grade)) = self.error else {
            let grade = if remark.is_some() { Grade::Remark } else { Grade::Routine };
            return Some(LastWords {
                event: self.last_line?,
                grade,
                is_last: true,
                previous_error: None,
                later_message: None,
            });
        };
        // `sys.exit("message")` prints the message without a level.
        let is_logged_trace = grade == Grade::Error && error.entry.level.is_some() && error.entry.has_trace();
        if let Some(remark) = remark
            && (grade == Grade::PrintedTrace || (is_logged_trace && is_exit_message(remark)))
            && self.since.remarks > 0
            && self.writer.exit_code.is_some()
        {
            return Some(LastWords {
                event: remark,
                grade: Grade::Remark,
                is_last: true,
                previous_error: Some(error),
                later_message: None,
            });
        }
        let is_last =
            self.since.progress + self.since.remarks == 0 && (self.since.errors == 0 || grade == Grade::Uncaught);
        let is_after_traceback = grade == Grade::Uncaught && error.entry.traceback.is_some() && self.since.remarks > 0;
        let later_message = remark.filter(|remark| is_after_traceback && is_exit_message(remark));
        Some(LastWords { event: error, grade, is_last, previous_error: self.previous_error, later_message })
    }
}

/// Returns whether a line can be the program's reason to exit, and is not its wrapper's report of that exit.
fn is_exit_message(line: &Event) -> bool {
    let words = line.entry.headline.to_ascii_lowercase();
    let is_status = STATUS_WORDS.iter().any(|word| words.contains(word));
    line.entry.level.is_none() && words.split_whitespace().count() >= MIN_WORDS_OF_REASON && !is_status
}
