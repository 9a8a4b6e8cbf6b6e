//! A daemon's log that is read over HTTP or from a bundle.

use std::io::{self, Read};
use std::time::SystemTime;

use yarn_client::{ByteRange, Daemon, Request, Source};
use yarn_error::{Error, Result};
use yarn_rmlog::LogTime;

use super::index::{self, RotatedLog};
use super::seek::{self, Seeker};
use super::zone::Zone;

/// This many bytes at the end of the log are searched for its time zone.
const ZONE_SAMPLE: u64 = 256 << 10;

pub struct DaemonLog<'a> {
    source: &'a dyn Source,
    daemon: Daemon,
    /// The uncompressed files, oldest first.
    pub files: Vec<String>,
    /// The compressed files. They are not read, because a time cannot be found in them by bisection.
    pub compressed: Vec<String>,
    pub zone: Zone,
}

/// A part of a log: byte ranges of whole entries, in time order.
#[derive(Clone, Debug, Default)]
pub struct Excerpt {
    pub ranges: Vec<FileRange>,
    /// Whether the files begin after the time that was asked for.
    pub starts_late: bool,
    /// The files that are not empty, but have no entry that could be read.
    pub unreadable: Vec<String>,
}

#[derive(Clone, Debug)]
pub struct FileRange {
    pub file: String,
    pub start: u64,
    pub end: u64,
}

impl Excerpt {
    pub fn bytes(&self) -> u64 {
        self.ranges.iter().map(|range| range.end - range.start).sum()
    }
}

/// Returns the names of the files in a daemon's log directory.
pub fn list_log_directory(source: &dyn Source, daemon: &Daemon) -> Result<Vec<String>> {
    let page = source.fetch(&Request::LogIndex(daemon.clone()))?;
    Ok(index::names(&String::from_utf8_lossy(&page)))
}

impl<'a> DaemonLog<'a> {
    /// Finds the daemon's log in its log directory. Any daemon other than the ResourceManager must be a NodeManager.
    pub fn open(source: &'a dyn Source, daemon: &Daemon) -> Result<Self> {
        let names = list_log_directory(source, daemon)?;
        let role = if *daemon == Daemon::ResourceManager { "resourcemanager" } else { "nodemanager" };
        let mut logs = index::rotated_logs(&names, role);
        logs.retain(|log| !log.plain.is_empty());
        let newest =
            if logs.len() > 1 { logs.into_iter().max_by_key(|log| last_time(source, daemon, log)) } else { logs.pop() };
        let Some(log) = newest else {
            let directory = source.describe(&Request::LogIndex(daemon.clone()));
            return Err(Error::absent(format!("no file of {directory} is a {role} log"))
                .help("the daemon may log to its console or to another directory; fetch the log from its host"));
        };
        Self::new(source, daemon, log)
    }

    /// Opens one file of the daemon's log directory.
    pub fn open_file(source: &'a dyn Source, daemon: &Daemon, file: &str) -> Result<Self> {
        Self::new(source, daemon, RotatedLog { plain: vec![file.to_owned()], compressed: Vec::new() })
    }

    fn new(source: &'a dyn Source, daemon: &Daemon, log: RotatedLog) -> Result<Self> {
        let zone = match (Zone::of_daemon(source, daemon), log.plain.last()) {
            (Some(zone), _) => zone,
            (None, Some(file)) => {
                Zone::from_log_text(&source.read_log(daemon, file, ByteRange::Last(ZONE_SAMPLE))?.bytes)
            }
            (None, None) => Zone::of_this_host(),
        };
        Ok(Self { source, daemon: daemon.clone(), files: log.plain, compressed: log.compressed, zone })
    }

    /// Finds the entries from `since` to `until`, both included.
    pub fn excerpt(&self, since: Option<SystemTime>, until: Option<SystemTime>) -> Result<Excerpt> {
        let since = since.map(|time| self.zone.before_repeated_hour(self.zone.log_time(time)));
        let until = until.map(|time| self.zone.after_repeated_hour(self.zone.log_time(time)));
        self.excerpt_by_log_time(since, until)
    }

    /// Like [`Self::excerpt`], but takes times as the log writes them.
    pub fn excerpt_by_log_time(&self, since: Option<LogTime>, mut until: Option<LogTime>) -> Result<Excerpt> {
        let mut excerpt = Excerpt { starts_late: since.is_some(), ..Excerpt::default() };
        for file in self.files.iter().rev() {
            let seeker = seeker(self.source, &self.daemon, file)?;
            let Some(first) = seeker.next_entry(0)? else {
                if seeker.size > 0 {
                    excerpt.unreadable.push(file.clone());
                }
                continue;
            };
            if until.is_some_and(|until| first.time > until) {
                continue;
            }
            let start_in_file = since.filter(|&since| first.time < since);
            // Only the newest file that begins before `until` can extend beyond it.
            let range = seeker.between(start_in_file, until.take())?;
            if !range.is_empty() {
                excerpt.ranges.insert(0, FileRange { file: file.clone(), start: range.start, end: range.end });
            }
            if since.is_some_and(|since| first.time <= since) {
                excerpt.starts_late = false;
            }
            if start_in_file.is_some() {
                break;
            }
        }
        Ok(excerpt)
    }

    /// Drops the oldest entries until at most `max_bytes` are left. Returns the number of bytes that were dropped.
    pub fn keep_last(&self, excerpt: &mut Excerpt, max_bytes: u64) -> Result<u64> {
        let bytes_before = excerpt.bytes();
        while excerpt.bytes() > max_bytes {
            let excess = excerpt.bytes() - max_bytes;
            let oldest = &mut excerpt.ranges[0];
            if oldest.start + excess < oldest.end {
                let seeker = seeker(self.source, &self.daemon, &oldest.file)?;
                if let Some(entry) = seeker.next_entry(oldest.start + excess)?
                    && entry.offset < oldest.end
                {
                    oldest.start = entry.offset;
                    break;
                }
            }
            excerpt.ranges.remove(0);
        }
        Ok(bytes_before - excerpt.bytes())
    }

    /// Returns a reader that downloads the excerpt one chunk at a time.
    pub fn reader(&self, excerpt: &Excerpt) -> impl Read + use<'_, 'a> {
        let remaining = excerpt.ranges.iter().rev().cloned().collect();
        Download { log: self, remaining, chunk: io::Cursor::default() }
    }
}

/// Returns the time at the end of the log's current file, if it can be read.
fn last_time(source: &dyn Source, daemon: &Daemon, log: &RotatedLog) -> Option<LogTime> {
    let seeker = seeker(source, daemon, log.plain.last()?).ok()?;
    seeker.time_near(u64::MAX).ok()?
}

fn seeker<'a>(source: &'a dyn Source, daemon: &'a Daemon, file: &'a str) -> Result<Seeker<'a>> {
    let size = source.read_log(daemon, file, ByteRange::From { start: 0, length: 1 })?.size;
    Ok(Seeker { size, read: Box::new(move |start, length| read(source, daemon, file, start, length, size)) })
}

/// Reads a range of a file. A log only grows, so a file smaller than `min_size` is a new file with the same name.
fn read(source: &dyn Source, daemon: &Daemon, file: &str, start: u64, length: u64, min_size: u64) -> Result<Vec<u8>> {
    let mut part = source.read_log(daemon, file, ByteRange::From { start, length })?;
    if part.size < min_size || part.start != start || part.bytes.is_empty() {
        return Err(Error::new(format!("{file} was rotated while it was read")).help("run the command again"));
    }
    part.bytes.truncate(length as usize);
    Ok(part.bytes)
}

struct Download<'l, 'a> {
    log: &'l DaemonLog<'a>,
    /// The ranges that are still to be fetched, in reverse order.
    remaining: Vec<FileRange>,
    chunk: io::Cursor<Vec<u8>>,
}

impl Read for Download<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.chunk.position() == self.chunk.get_ref().len() as u64 {
            self.remaining.retain(|range| range.start < range.end);
            let Some(range) = self.remaining.last_mut() else { break };
            let length = seek::CHUNK.min(range.end - range.start);
            let bytes = read(self.log.source, &self.log.daemon, &range.file, range.start, length, range.end)
                .map_err(|error| io::Error::other(error.message))?;
            range.start += bytes.len() as u64;
            self.chunk = io::Cursor::new(bytes);
        }
        self.chunk.read(buffer)
    }
}
