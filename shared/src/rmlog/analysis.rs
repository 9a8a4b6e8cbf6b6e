//! One pass over a log, in memory that does not grow with it.

use super::event::{Event, Kind, Name};
use super::findings::{Finding, Flood, Silences, Watch};
use super::layout::{Header, Level};
use super::ledger::Ledger;
use super::lines::{Entries, Line, Splitter};
use super::loggers::is_resource_manager;
use super::selection::Selection;
use super::summary::Summary;
use super::text::Text;
use super::timeline::Timeline;
use super::wall::{MINUTE, Wall};
use super::wording;
use crate::model::Scheduler;

#[derive(Default)]
pub struct Analysis {
    splitter: Splitter,
    pass: Pass,
}

#[derive(Default)]
struct Pass {
    selection: Selection,
    entries: Entries,
    /// The last entry is outside the interval.
    is_outside: bool,
    has_own_line: bool,
    /// The latest entry of the files before this one.
    read_until: Option<Wall>,
    ledger: Ledger,
    watch: Watch,
    flood: Flood,
    silences: Silences,
    kept: Option<Vec<Event>>,
    outcome: Outcome,
}

#[derive(Default)]
pub struct Outcome {
    /// The earliest and latest entry.
    pub span: Option<(Wall, Wall)>,
    /// Some files tell of the same time, as those of two ResourceManagers or two copies of one do.
    pub overlaps: bool,
    pub release: Option<Name>,
    pub scheduler: Option<Scheduler>,
    pub summary: Summary,
    pub timeline: Option<Timeline>,
    /// Its start and length.
    pub longest_silence: Option<(Wall, i64)>,
    /// The most severe first.
    pub findings: Vec<Finding>,
}

impl Analysis {
    /// With `keeps_events`, they pile up until they are taken.
    pub fn new(selection: Selection, keeps_events: bool) -> Self {
        let timeline =
            (selection.app.is_some() || selection.node.is_some()).then(|| Timeline::new(selection.app.is_some()));
        let outcome = Outcome { timeline, ..Outcome::default() };
        let pass = Pass { selection, kept: keeps_events.then(Vec::new), outcome, ..Pass::default() };
        Self { splitter: Splitter::default(), pass }
    }

    pub fn feed(&mut self, chunk: &[u8]) {
        self.splitter.feed(chunk, |line, length| self.pass.line(line, length));
    }

    /// Says whether the file had a line of a ResourceManager's.
    pub fn end_file(&mut self) -> bool {
        self.splitter.finish(|line, length| self.pass.line(line, length));
        self.pass.entries = Entries::default();
        self.pass.silences.interrupt();
        self.pass.read_until = self.pass.outcome.span.map(|(_, last)| last);
        std::mem::take(&mut self.pass.has_own_line)
    }

    pub fn take_events(&mut self) -> Vec<Event> {
        self.pass.kept.as_mut().map(std::mem::take).unwrap_or_default()
    }

    /// Also gives the events that were not taken yet.
    pub fn finish(self) -> (Outcome, Vec<Event>) {
        let mut pass = self.pass;
        let end = pass.outcome.span.map_or(Wall::default(), |(_, last)| last);
        pass.ledger.close(end);
        pass.deliver(true);
        let mut outcome = pass.outcome;
        outcome.summary.merge_queue_names();
        outcome.findings = pass.watch.finish(end);
        if !pass.selection.is_narrow() {
            outcome.longest_silence = pass.silences.longest;
            outcome
                .findings
                .extend(pass.silences.finish().into_iter().chain(pass.flood.finish(&outcome.summary.totals)));
        }
        outcome.findings.sort_by_key(|finding| (std::cmp::Reverse(finding.severity), finding.id));
        (outcome, pass.kept.unwrap_or_default())
    }
}

impl Pass {
    fn line(&mut self, line: &[u8], length: u64) {
        match self.entries.classify(line) {
            Line::Entry(header) => {
                self.has_own_line = self.has_own_line || is_resource_manager(header.logger);
                self.is_outside = !self.selection.covers(header.time);
                if self.is_outside {
                    return;
                }
                self.entry(&header, line, length);
            }
            Line::Continued if self.is_outside => return,
            Line::Continued => {
                self.flood.extend(length);
                if let Some(release) = Text(line).skip("STARTUP_MSG:   version = ") {
                    self.outcome.release = Some(release.word().into());
                }
            }
            Line::Unknown if self.selection.since.is_some() => return,
            Line::Unknown => self.outcome.summary.totals.unknown_lines += 1,
        }
        let totals = &mut self.outcome.summary.totals;
        (totals.lines, totals.bytes) = (totals.lines + 1, totals.bytes + length);
    }

    fn entry(&mut self, header: &Header, line: &[u8], length: u64) {
        self.outcome.overlaps |= self.is_retold(header.time);
        let (outcome, time) = (&mut self.outcome, header.time);
        outcome.span = Some(outcome.span.map_or((time, time), |(first, last)| (first.min(time), last.max(time))));
        outcome.scheduler = outcome.scheduler.or_else(|| scheduler_of(header.logger));
        outcome.summary.entries.add(time);
        outcome.summary.totals.entries += 1;
        outcome.summary.totals.debug_entries += u64::from(header.level < Level::Info);
        self.flood.add(header, line, length);
        self.silences.add(header, line, self.ledger.has_containers());
        match &wording::read(header.message) {
            Some(told) => {
                self.has_own_line |= told.container.is_some();
                self.ledger.tell(time, told, line);
                self.deliver(false);
            }
            None => outcome.summary.totals.other_entries += 1,
        }
    }

    fn is_retold(&self, time: Wall) -> bool {
        self.read_until.is_some_and(|until| time + MINUTE < until)
    }

    fn deliver(&mut self, all: bool) {
        while let Some(event) = self.ledger.next(all) {
            let is_picked = self.selection.picks(&event);
            // The ResourceManager's state is part of every story. That its peer stood by meanwhile ends no wait.
            if event.kind == Kind::RmState || is_picked {
                if event.kind != Kind::RmState || !self.is_retold(event.time) {
                    self.watch.add(&event);
                }
                self.outcome.timeline.iter_mut().for_each(|timeline| timeline.add(&event));
            }
            if is_picked {
                self.outcome.summary.add(&event);
                if let Some(kept) = self.kept.as_mut().filter(|_| event.kind != Kind::StillReserved) {
                    kept.push(event);
                }
            }
        }
    }
}

fn scheduler_of(logger: &[u8]) -> Option<Scheduler> {
    let known = [("Capacity", Scheduler::Capacity), ("Fair", Scheduler::Fair), ("Fifo", Scheduler::Fifo)];
    let start = logger.strip_suffix(b"Scheduler")?;
    known.into_iter().find(|(name, _)| start.ends_with(name.as_bytes())).map(|(_, scheduler)| scheduler)
}
