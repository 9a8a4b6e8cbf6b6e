//! Replays the lines of an event log, and keeps track of what could not be read.

use std::io::{ErrorKind, Read};

use yarn_error::{Error, Result};
use yarn_sizing::Coverage;
use yarn_sizing::sources::spark::Application;

use super::codecs;
use super::events::{self, LOG_START, Replay};
use super::lines::Lines;

pub const WHERE_LOGS_ARE: &str = "Spark writes event logs to spark.eventLog.dir if spark.eventLog.enabled is true";
/// Input whose first lines have no event is not read any further.
const MAX_LINES_BEFORE_FIRST_EVENT: u64 = 20;
const MAX_EXECUTORS: usize = 200_000;
const OVER_A_LIMIT: &str = "Copy it again, or give the application's ID instead.";

/// Reads the files of one log in order. A pipe may also carry several logs, one after the other.
pub struct Reader<'a> {
    name: &'a str,
    finished: Vec<Application>,
    current: Option<Replay>,
    /// The first thing that was lost of the current application's log, as a sentence.
    loss: Option<String>,
}

impl<'a> Reader<'a> {
    pub fn new(name: &'a str) -> Self {
        Self { name, finished: Vec::new(), current: None, loss: None }
    }

    pub fn has_events(&self) -> bool {
        self.current.is_some()
    }

    pub fn note_loss(&mut self, sentence: String) {
        self.loss.get_or_insert(sentence);
    }

    /// Fails only if no event has been read yet. After that, a fault is noted, and what was read is still used.
    pub fn read(&mut self, stream: impl Read, file: &str) -> Result<()> {
        let mut lines = Lines::new(codecs::decode(stream, file)?);
        for number in 1_u64.. {
            let line = match lines.next() {
                Ok(Some(line)) => line,
                Ok(None) => break,
                Err(cause) if cause.kind() == ErrorKind::FileTooLarge => {
                    let message = format!("{file} cannot be read from line {number} on: {cause}");
                    if !self.has_events() {
                        return Err(Error::new(message).help("check that it is a Spark event log, and copy it again"));
                    }
                    self.note_loss(format!("{message}. {OVER_A_LIMIT}"));
                    break;
                }
                Err(cause) if !self.has_events() => {
                    return Err(Error::new(format!("{file} is cut short or damaged before its first event: {cause}"))
                        .help("copy it again; if the application has only just started, try later"));
                }
                Err(cause) if cause.kind() == ErrorKind::UnexpectedEof => {
                    self.note_loss(cut_short(file));
                    break;
                }
                Err(cause) => {
                    self.note_loss(format!("{file} is damaged from line {number} on ({cause}). Copy it again."));
                    break;
                }
            };
            let Some(event_name) = events::event_name(line.bytes) else {
                if !self.has_events() && (line.is_too_long || number >= MAX_LINES_BEFORE_FIRST_EVENT) {
                    break;
                }
                // Text before the first event, such as a warning of `hdfs dfs -cat`, has not replaced an event.
                if self.has_events() && !line.bytes.is_empty() {
                    self.note_loss(unreadable_line(file, number));
                }
                continue;
            };
            if event_name == LOG_START {
                self.finish_application()?;
            }
            let replay = self.current.get_or_insert_default();
            let is_read = match events::handler(event_name) {
                Some(apply) => {
                    if let Some(limit) = line.exceeded_limit() {
                        self.note_loss(format!("Line {number} of {file} was left out: it {limit}. {OVER_A_LIMIT}"));
                        continue;
                    }
                    apply(replay, line.bytes).is_some()
                }
                None => line.is_too_long || line.bytes.ends_with(b"}"),
            };
            if replay.application.executors.len() > MAX_EXECUTORS {
                return Err(Error::new(format!("{file} has more than 200,000 executors")).help("give a shorter run"));
            }
            if !is_read {
                self.note_loss(unreadable_line(file, number));
            }
        }
        Ok(())
    }

    fn finish_application(&mut self) -> Result<()> {
        let Some(replay) = self.current.take() else { return Ok(()) };
        if !replay.has_environment {
            return Err(Error::new(format!(
                "{} lacks the start of the event log, which has the job's settings",
                self.name
            ))
            .help("give a rolling log as its whole eventlog_v2 directory, not in a pipe; otherwise copy it again"));
        }
        let loss = self.loss.take().or_else(|| (!replay.has_ended).then(|| cut_short(self.name)));
        let loss = loss.or_else(|| replay.lacks_tasks().then(|| dropped_events(self.name)));
        let coverage = if loss.is_some() { Coverage::Partial } else { replay.coverage() };
        self.finished.push(Application { coverage, gaps: Vec::from_iter(loss), ..replay.application });
        Ok(())
    }

    pub fn finish(mut self) -> Result<Vec<Application>> {
        self.finish_application()?;
        if self.finished.is_empty() {
            return Err(
                Error::new(format!("{} is not a Spark event log: it has no events", self.name)).help(WHERE_LOGS_ARE)
            );
        }
        Ok(self.finished)
    }
}

fn cut_short(file: &str) -> String {
    format!(
        "{file} stops before the application's end. Copy it again after the application has ended; if its driver was \
         killed, run yarn-size with its ID."
    )
}

fn dropped_events(file: &str) -> String {
    format!(
        "{file} lacks the events of some tasks. If it was copied whole, Spark dropped them; raise \
         spark.scheduler.listenerbus.eventqueue.capacity for the next run."
    )
}

fn unreadable_line(file: &str, number: u64) -> String {
    format!("Line {number} of {file} is cut short or damaged. Copy the file again after the application has ended.")
}
