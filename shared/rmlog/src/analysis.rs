//! One pass over a log, in memory that does not grow with the log.

use std::cmp::Reverse;

use jiff::tz::TimeZone;
use yarn_model::Order;

use super::clock::Clock;
use super::cursor::Cursor;
use super::event::{Event, EventKind, Name, sample};
use super::event_builder::EventBuilder;
use super::findings::{EventRules, FailedStarts, Finding, Flood, Silences};
use super::layout::{Header, Level};
use super::lines::{Line, LineClassifier, LineSplitter};
use super::loggers::is_resource_manager;
use super::message_start::MessageFinder;
use super::overlap::Overlap;
use super::schedulers::{SchedulerLogging, scheduler_of};
use super::selection::Selection;
use super::summary::Summary;
use super::time::{Interval, LogTime, MINUTE};
use super::timeline::Timeline;

/// Takes the bytes of one or more log files, and produces an [`Outcome`].
#[derive(Default)]
pub struct Analysis {
    splitter: LineSplitter,
    state: State,
}

#[derive(Default)]
struct State {
    selection: Selection,
    classifier: LineClassifier,
    clock: Clock,
    /// Whether the last entry is outside the selected interval, or was counted in an earlier file.
    is_entry_skipped: bool,
    is_past_until: bool,
    file: FileCounts,
    message_finder: MessageFinder,
    overlap: Overlap,
    /// The time of the latest entry in the files before this one.
    earlier_files_end: Option<LogTime>,
    event_builder: EventBuilder,
    event_rules: EventRules,
    flood: Flood,
    silences: Silences,
    failed_starts: FailedStarts,
    /// The events for [`Analysis::take_events`], if the caller wants them.
    kept_events: Option<Vec<Event>>,
    outcome: Outcome,
}

/// How much of one file was understood.
#[derive(Default)]
pub struct FileCounts {
    /// Whether any line was written by a ResourceManager.
    pub has_rm_line: bool,
    pub entries: u64,
    /// Lines that look like entries, in a layout that cannot be read.
    pub unreadable: u64,
    pub first_unreadable: Option<Name>,
}

/// Everything that was learned from the log.
#[derive(Default)]
pub struct Outcome {
    /// The times of the earliest and the latest entry.
    pub span: Option<Interval>,
    /// Whether some files have different entries for the same time, as the logs of two ResourceManagers do.
    pub overlaps: bool,
    /// The number of entries that were left out because an earlier file has them too.
    pub repeated_entries: u64,
    /// Where the times jump by an hour although the time zone has no such change.
    pub clock_jump: Option<LogTime>,
    pub release: Option<Name>,
    pub scheduler: Option<&'static SchedulerLogging>,
    pub summary: Summary,
    pub timeline: Option<Timeline>,
    /// The longest time without an entry.
    pub longest_silence: Option<Interval>,
    /// The findings, with the most severe first.
    pub findings: Vec<Finding>,
}

impl Outcome {
    /// Returns whether this log's scheduler allocates through proposals, so that the report says if none is logged.
    pub fn scheduler_makes_proposals(&self) -> bool {
        self.scheduler.is_some_and(|scheduler| scheduler.makes_proposals)
    }

    /// Returns whether the log leaves out limits and the nodes of containers, as the Fair Scheduler does at INFO.
    pub fn omits_limits_and_nodes(&self) -> bool {
        let needs_debug = self.scheduler.is_some_and(|scheduler| !scheduler.logs_limits_and_nodes_at_info);
        needs_debug && self.summary.totals.debug_entries == 0
    }
}

impl Analysis {
    /// If `keeps_events` is set, events are stored until [`Self::take_events`] is called.
    pub fn new(selection: Selection, zone: TimeZone, keeps_events: bool) -> Self {
        let mut outcome = Outcome::default();
        if selection.app.is_some() || selection.node.is_some() {
            outcome.timeline = Some(Timeline::new(selection.app.is_some()));
        }
        let clock = Clock::new(zone);
        let state = State { selection, clock, kept_events: keeps_events.then(Vec::new), outcome, ..State::default() };
        Self { splitter: LineSplitter::default(), state }
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        self.splitter.feed(chunk, |line, length| self.state.add_line(line, length));
    }

    /// Takes the UTC time of the first entry of this file and of the next file. Files must come in that order.
    pub fn start_file(&mut self, first: Option<LogTime>, next_first: Option<LogTime>) {
        self.state.clock.start_file(first);
        self.state.overlap.start_file(first, next_first);
    }

    /// Returns the zone in which the UTC times so far are the log's own.
    pub fn zone(&self) -> &TimeZone {
        self.state.clock.zone()
    }

    pub fn end_file(&mut self) -> FileCounts {
        let state = &mut self.state;
        self.splitter.finish(|line, length| state.add_line(line, length));
        state.classifier = LineClassifier::default();
        state.message_finder = MessageFinder::default();
        state.is_entry_skipped = false;
        state.is_past_until = false;
        state.silences.interrupt();
        state.earlier_files_end = state.outcome.span.map(|span| span.last);
        std::mem::take(&mut state.file)
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.state.kept_events.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Returns the outcome, and the events that were not taken yet.
    pub fn finish(self) -> (Outcome, Vec<Event>) {
        let mut state = self.state;
        let end = state.outcome.span.unwrap_or_default().last;
        state.event_builder.end_log(end);
        state.dispatch_events(true);

        let mut outcome = state.outcome;
        outcome.summary.merge_queue_names();
        outcome.findings = state.event_rules.finish(end);
        if !state.selection.is_filtered() {
            outcome.longest_silence = state.silences.longest;
            outcome.findings.extend(state.failed_starts.finish());
            outcome.findings.extend(state.silences.finish());
            outcome.findings.extend(state.flood.finish(&outcome.summary.totals));
        }
        outcome.findings.order_by_key(|finding| (Reverse(finding.severity), finding.id));
        (outcome, state.kept_events.unwrap_or_default())
    }
}

impl State {
    fn add_line(&mut self, line: &[u8], length: u64) {
        match self.classifier.classify(line) {
            Line::Entry(mut header) => {
                self.is_entry_skipped = !self.admit_entry(&mut header);
                if self.is_entry_skipped {
                    return;
                }
                self.add_entry(&mut header, line, length);
            }
            Line::Continued if self.is_entry_skipped => return,
            Line::Continued => {
                self.flood.add_continuation(length);
                self.failed_starts.add_continuation(line);
                if line.starts_with(b"STARTUP_MSG: Starting") {
                    self.message_finder.restart();
                }
                if let Some(release) = Cursor(line).skip("STARTUP_MSG:   version = ") {
                    self.outcome.release = Some(release.word().into());
                }
            }
            Line::Unreadable if self.is_past_until => return,
            Line::Unreadable => {
                self.file.unreadable += 1;
                self.file.first_unreadable.get_or_insert_with(|| sample(line));
                self.outcome.summary.totals.unknown_lines += 1;
            }
            Line::Unknown if self.selection.since.is_some() => return,
            Line::Unknown => self.outcome.summary.totals.unknown_lines += 1,
        }
        self.outcome.summary.totals.lines += 1;
        self.outcome.summary.totals.bytes += length;
    }

    /// Counts the entry for its file, and converts its time to UTC. Returns whether it is in the selected interval and
    /// in no earlier file.
    #[inline]
    fn admit_entry(&mut self, header: &mut Header) -> bool {
        self.file.has_rm_line = self.file.has_rm_line || is_resource_manager(header.logger);
        let local = header.time;
        header.time = self.clock.next_entry(local);
        let jump = self.clock.jump.take();
        self.is_past_until = self.selection.until.is_some_and(|until| until.compare(local, header.time).is_gt());
        if self.is_past_until || self.selection.since.is_some_and(|since| since.compare(local, header.time).is_lt()) {
            if !self.is_past_until && self.file.entries == 0 {
                // The unreadable lines so far are older than the interval.
                self.file.unreadable = 0;
            }
            return false;
        }
        if self.file.entries > 0 && jump.is_some() {
            self.outcome.clock_jump = jump;
        }
        self.file.entries += 1;
        if self.overlap.is_repeated(header) {
            self.outcome.repeated_entries += 1;
            self.silences.interrupt();
            return false;
        }
        true
    }

    fn add_entry<'a>(&mut self, header: &mut Header<'a>, line: &'a [u8], length: u64) {
        let message = self.message_finder.parse(header, line);
        let time = header.time;
        self.outcome.overlaps |= self.is_covered_by_earlier_files(time);

        let outcome = &mut self.outcome;
        outcome.span.get_or_insert(Interval::at(time)).include(time);
        if outcome.scheduler.is_none() {
            outcome.scheduler = scheduler_of(header.logger);
        }
        outcome.summary.entries.add(time);
        outcome.summary.totals.entries += 1;
        outcome.summary.totals.debug_entries += u64::from(header.level < Level::Info);

        self.flood.add(header, line, length);
        self.silences.add(header, line, self.event_builder.has_running_containers());
        self.failed_starts.add(header, line);
        match &message {
            Some(message) => {
                self.file.has_rm_line |= message.container.is_some();
                self.event_builder.add(time, message, line);
                self.dispatch_events(false);
            }
            None => outcome.summary.totals.other_entries += 1,
        }
    }

    fn is_covered_by_earlier_files(&self, time: LogTime) -> bool {
        self.earlier_files_end.is_some_and(|end| time + MINUTE < end)
    }

    /// Passes the completed events to their consumers. `flush` also passes those that a later line could add to.
    fn dispatch_events(&mut self, flush: bool) {
        while let Some(event) = self.event_builder.next_event(flush) {
            let is_selected = self.selection.matches(&event);
            // A change of the ResourceManager's state affects every application and node.
            let is_rm_state = matches!(event.kind, EventKind::RmState(_));
            if is_selected || is_rm_state {
                // That the other ResourceManager of an HA pair was in standby at that time does not end a wait.
                let is_from_other_rm = is_rm_state && self.is_covered_by_earlier_files(event.time);
                if !is_from_other_rm {
                    self.event_rules.add(&event);
                }
                if let Some(timeline) = &mut self.outcome.timeline {
                    timeline.add(&event);
                }
            }
            if is_selected {
                self.outcome.summary.add(&event);
                if let Some(kept) = &mut self.kept_events
                    && event.kind != EventKind::StillReserved
                {
                    kept.push(event);
                }
            }
        }
    }
}
