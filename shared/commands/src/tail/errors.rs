//! `--errors`: counts the errors of all logs by their signature.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Mutex;

use yarn_client::lock;
use yarn_failure::LoggedError;
use yarn_logs::daemon_logs::Zone;
use yarn_logs::streaming::{ContainerLogs, EntryBuffer, LineSink, Lines, Part, SinceFilter};
use yarn_model::{AppId, ContainerId, Order};
use yarn_output::console::{Console, Display};
use yarn_redact::KnownSecrets;
use yarn_rmlog::{LogTime, time_of_line};

use super::filter::TimeFilter;
use super::record::{ErrorRecord, LogName};
use super::secrets::Secrets;

pub const MAX_DISTINCT: usize = 1000;
/// This much of the first occurrence of an error is kept.
const MAX_TEXT_BYTES: usize = 8 << 10;
/// The name that identifies a secret may be this many bytes before an entry.
const SECRET_NAME_DISTANCE: usize = 1 << 10;

pub struct ErrorCounter {
    display: Display,
    since: Option<SinceFilter>,
    secrets: Secrets,
    counts: Mutex<Counts>,
}

#[derive(Default)]
struct Counts {
    by_signature: HashMap<(AppId, String), DistinctError>,
    /// The errors that came after `MAX_DISTINCT` others.
    dropped: u64,
}

struct DistinctError {
    count: u64,
    containers: BTreeSet<ContainerId>,
    first: Occurrence,
}

struct Occurrence {
    place: Place,
    log: LogName,
    exception: Option<String>,
    message: String,
    text: String,
}

/// The earliest is the least. An entry without a time comes after all others.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    has_no_time: bool,
    time: Option<LogTime>,
    container: ContainerId,
    file: String,
    line: Option<u64>,
}

/// The errors of one file.
pub struct FileErrors<'a> {
    counter: &'a ErrorCounter,
    file: String,
    filter: TimeFilter,
    buffer: EntryBuffer,
    bytes_seen: usize,
}

impl ErrorCounter {
    pub fn new(display: Display, since: Option<SinceFilter>) -> Self {
        Self { display, since, secrets: Secrets::new(display), counts: Mutex::default() }
    }

    pub fn open(&self, logs: &ContainerLogs, file: &str) -> FileErrors<'_> {
        let filter = TimeFilter::new(self.since.as_ref(), logs, file, Console::new(self.display));
        FileErrors { counter: self, file: file.to_owned(), filter, buffer: EntryBuffer::default(), bytes_seen: 0 }
    }

    /// Returns the errors, the earliest first, and the number of those that were not kept.
    pub fn finish(&self, zone: &Zone) -> (Vec<ErrorRecord>, u64) {
        let Counts { by_signature, dropped } = std::mem::take(&mut *lock(&self.counts));
        let mut errors: Vec<_> = by_signature.into_values().collect();
        errors.order_by(|one, other| one.first.place.cmp(&other.first.place));
        (errors.into_iter().map(|error| self.to_record(error, zone)).collect(), dropped)
    }

    fn to_record(&self, error: DistinctError, zone: &Zone) -> ErrorRecord {
        let Occurrence { place, log, exception, message, text } = error.first;
        // A secret may have been learned only after its copy was stored.
        let redact = |text: &str| self.secrets.redaction.of(text.as_bytes()).line(0..text.len()).into_owned();
        ErrorRecord {
            log: log.redacted(&self.display.redaction(&KnownSecrets::default())),
            line: place.line,
            count: error.count,
            first_time: place.time.map(|time| format!("{:.0}{}", time.civil(), rfc_3339_offset(zone, time))),
            exception,
            message: redact(&message),
            text: redact(&text),
            containers: error.containers.into_iter().collect(),
        }
    }
}

fn rfc_3339_offset(zone: &Zone, time: LogTime) -> String {
    match (time - zone.to_utc(time)) / yarn_rmlog::MINUTE {
        0 => "Z".to_owned(),
        minutes => {
            format!("{}{:02}:{:02}", if minutes < 0 { '-' } else { '+' }, minutes.abs() / 60, minutes.abs() % 60)
        }
    }
}

impl LineSink for FileErrors<'_> {
    fn accept(&mut self, logs: &ContainerLogs, lines: Lines) {
        self.counter.secrets.learn_head(lines, &mut self.bytes_seen);
        if let Some(part) = self.buffer.push(self.filter.apply(lines)) {
            self.count(logs, part);
        }
    }
}

impl FileErrors<'_> {
    pub fn finish(mut self, logs: &ContainerLogs) {
        let part = self.buffer.finish();
        self.count(logs, part);
    }

    fn count(&self, logs: &ContainerLogs, part: Part) {
        if !yarn_failure::may_contain_error(&part.text) {
            return;
        }
        let id = logs.container.id;
        let text = String::from_utf8_lossy(&part.text);
        let mut line = part.first_number;
        let mut counted_to = 0;
        for error in yarn_failure::find_errors(&text) {
            line = line.map(|number| number + text[counted_to..error.range.start].matches('\n').count() as u64);
            counted_to = error.range.start;
            let time = time_of_line(text[line_around(&text, error.range.start)].as_bytes());
            let place = Place { has_no_time: time.is_none(), time, container: id, file: self.file.clone(), line };
            let key = (id.attempt.app, error.signature.clone());

            let mut counts = lock(&self.counter.counts);
            let is_full = counts.by_signature.len() >= MAX_DISTINCT;
            match counts.by_signature.get_mut(&key) {
                Some(known) if known.first.place <= place => known.add(id),
                None if is_full => counts.dropped += 1,
                _ => {
                    // Reading the launch script must not hold up the other threads.
                    drop(counts);
                    let first = self.occurrence(logs, &text, error, place);
                    self.counter.store(key, id, first);
                }
            }
        }
    }

    fn occurrence(&self, logs: &ContainerLogs, text: &str, error: LoggedError, place: Place) -> Occurrence {
        let secrets = &self.counter.secrets;
        secrets.learn_launch_script(logs);
        let entry = line_around(text, error.range.start).start..line_around(text, error.range.end).end;
        let start = entry.start.saturating_sub(SECRET_NAME_DISTANCE);
        let redacted = secrets.redaction.of(&text.as_bytes()[start..entry.end]);
        // The text is shortened after it is redacted, so that no secret is cut in half.
        let keep = |range: Range<usize>| {
            let kept = redacted.line(range.start - start..range.end - start);
            kept[..kept.floor_char_boundary(MAX_TEXT_BYTES)].to_owned()
        };
        Occurrence {
            place,
            log: LogName::new(logs.container, &self.file),
            exception: error.exception,
            message: keep(line_around(text, error.message_position)).trim().to_owned(),
            text: keep(entry.clone()),
        }
    }
}

impl ErrorCounter {
    fn store(&self, key: (AppId, String), container: ContainerId, first: Occurrence) {
        let mut counts = lock(&self.counts);
        match counts.by_signature.get_mut(&key) {
            Some(known) => {
                known.add(container);
                if first.place < known.first.place {
                    known.first = first;
                }
            }
            None => {
                drop(counts.by_signature.insert(key, DistinctError { count: 1, containers: [container].into(), first }))
            }
        }
    }
}

impl DistinctError {
    fn add(&mut self, container: ContainerId) {
        self.count += 1;
        self.containers.insert(container);
    }
}

fn line_around(text: &str, position: usize) -> Range<usize> {
    let start = text[..position].rfind('\n').map_or(0, |line_break| line_break + 1);
    start..text[position..].find('\n').map_or(text.len(), |length| position + length)
}
