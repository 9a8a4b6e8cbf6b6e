//! Tests of excerpts. The logs are generated on demand, so that they can be as long as real ones.

use std::io;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use proptest::prelude::*;
use yarn_client::{ByteRange, Daemon, Request, Source};
use yarn_client::{FilePart, LocalFile, index_page};
use yarn_config::properties::Properties;
use yarn_error::Result;
use yarn_model::Caller;
use yarn_rmlog::{HOUR, LogTime};

use super::remote::{DaemonLog, Excerpt};

const ENTRY: u64 = 256;
const START_MS: u64 = 1_798_200_000_000;
const STEP_MS: u64 = 20;

/// A daemon two hours east of UTC. Each file holds a range of the entries.
struct GeneratedLog {
    files: Vec<(String, Range<u64>)>,
    sent: AtomicU64,
}

/// Every entry quotes a container's older line, as the diagnostics of a failed application do.
fn entry(number: u64) -> String {
    let time = LogTime((START_MS + number * STEP_MS) as i64) + 2 * HOUR;
    let stamp = time.civil().strftime("%F %T,%3f");
    format!("{:<255}\n", format!("{stamp} INFO a.B: entry {number}\n2020-01-01 00:00:00,000 WARN c.D: quoted"))
}

fn moment(number: u64) -> Option<SystemTime> {
    Some(UNIX_EPOCH + Duration::from_millis(START_MS + number * STEP_MS))
}

impl GeneratedLog {
    fn new(files: u64, entries: u64) -> Self {
        let name = |age| format!("yarn-resourcemanager-rm.log.{age}").replace(".0", "");
        let files = (0..files).map(|file| (name(files - 1 - file), file * entries..(file + 1) * entries));
        Self { files: files.collect(), sent: AtomicU64::new(0) }
    }
}

impl Source for GeneratedLog {
    fn fetch(&self, request: &Request) -> Result<Vec<u8>> {
        let names: Vec<_> = self.files.iter().map(|file| &file.0).collect();
        Ok(if matches!(request, Request::LogIndex(_)) { index_page(&names) } else { b"GMT+02:00".to_vec() })
    }

    fn read_log(&self, _: &Daemon, file: &str, span: ByteRange) -> Result<FilePart> {
        let ByteRange::From { start, length } = span else { unreachable!("the zone is known") };
        let entries = &self.files.iter().find(|known| known.0 == file).unwrap().1;
        let size = (entries.end - entries.start) * ENTRY;
        let end = size.min(start + length);
        let text: String = (start / ENTRY..end.div_ceil(ENTRY)).map(|number| entry(entries.start + number)).collect();
        self.sent.fetch_add(end - start, Relaxed);
        Ok(FilePart {
            bytes: text.as_bytes()[(start % ENTRY) as usize..][..(end - start) as usize].to_vec(),
            start,
            size,
        })
    }

    fn origin(&self) -> String {
        "numbered".into()
    }

    fn describe(&self, _: &Request) -> String {
        self.origin()
    }

    fn caller(&self) -> Caller {
        unreachable!()
    }

    fn now(&self) -> SystemTime {
        unreachable!()
    }

    fn pause(&self, _: Duration) {}

    fn site(&self) -> Properties {
        unreachable!()
    }

    fn local_file(&self, _: &str) -> Result<LocalFile> {
        unreachable!()
    }
}

fn text(log: &DaemonLog, excerpt: &Excerpt) -> String {
    io::read_to_string(log.reader(excerpt)).unwrap()
}

#[test]
fn reading_ten_minutes_of_a_gigabyte_fetches_little_else() {
    let source = GeneratedLog::new(1, (1 << 30) / ENTRY);
    let log = DaemonLog::open(&source, &Daemon::ResourceManager).unwrap();
    let excerpt = log.excerpt(moment(2_000_000), moment(2_030_000)).unwrap();
    assert!(text(&log, &excerpt) == (2_000_000..=2_030_000).map(entry).collect::<String>());
    let beyond = source.sent.load(Relaxed) - excerpt.bytes();
    assert!(beyond < 1 << 20, "{beyond}");
}

#[test]
fn a_file_that_shrinks_is_reported_as_rotated() {
    let before = GeneratedLog::new(1, 500);
    let after = GeneratedLog::new(1, 400);
    let open = |source| DaemonLog::open(source, &Daemon::ResourceManager).unwrap();
    let excerpt = open(&before).excerpt(None, None).unwrap();
    assert!(io::read_to_string(open(&after).reader(&excerpt)).unwrap_err().to_string().contains("was rotated"));
}

proptest! {
    #![proptest_config(yarn_test_support::seeded(48))]

    #[test]
    fn an_excerpt_is_exactly_the_interval(files in 1..4_u64, each in 1..400_u64, from in 0..900_u64, count in 0..600_u64, cap in 0..90_000_u64) {
        let source = GeneratedLog::new(files, each);
        let log = DaemonLog::open(&source, &Daemon::ResourceManager).unwrap();
        let mut excerpt = log.excerpt(moment(from), moment(from + count)).unwrap();
        let whole: String = (from..(from + count + 1).min(files * each)).map(entry).collect();
        prop_assert!(text(&log, &excerpt) == whole && !excerpt.starts_late);
        prop_assert!(log.excerpt(Some(UNIX_EPOCH), moment(0)).unwrap().starts_late);

        let dropped = log.keep_last(&mut excerpt, cap).unwrap();
        prop_assert!(text(&log, &excerpt) == whole[dropped as usize..]);
        prop_assert!(excerpt.bytes() <= cap && (dropped == 0 || excerpt.bytes() + ENTRY > cap));
    }
}
