//! The daemons' logs and threads, and the log level, on a mock. tests/live/collect.rs has the real ones.

use std::os::unix::process::ExitStatusExt;
use std::process::Stdio;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex};

use crate::support::bundles::{collect, collecting, names_in, signal, spawn_for_signals, wait_until};
use crate::support::replay::{Mock, Request, intercept, recording};
use crate::support::replies::real_reply;
use crate::support::{Run, yarn_schedlog};

const INDEX: &str = include_str!("../../logs/index-3.4.2.html");
const LEVEL_PAGE: &str = include_str!("../../bundles/log-level-2.7.3.html");
const LOG: &str = "/logs/hadoop-yarn-resourcemanager-rm1.example.com.log?";
const LINE: u64 = 200;
/// This is one gigabyte, written in one day.
const LINES: u64 = 5_400_000;
const LINE_MS: u64 = 16;

fn line(number: u64) -> String {
    let ms = number * LINE_MS;
    let time =
        format!("2026-03-01 {:02}:{:02}:{:02},{:03}", ms / 3_600_000, ms / 60_000 % 60, ms / 1000 % 60, ms % 1000);
    let logger = "org.apache.hadoop.yarn.server.resourcemanager.scheduler.capacity.CapacityScheduler";
    format!("{:1$}\n", format!("{time} INFO {logger}: Allocation proposal accepted"), LINE as usize - 1)
}

/// Serves a range of a generated log, and counts the bytes. The rotated files are empty.
fn serve_log(request: Request, sent: &AtomicU64) -> Option<Request> {
    if request.url.starts_with("/logs/?") {
        return intercept(request, 200, &[], INDEX);
    } else if !request.url.starts_with(LOG) {
        let is_copy = request.url.starts_with("/logs/");
        return if is_copy { intercept(request, 416, &[("Content-Range", "bytes */0")], "") } else { Some(request) };
    }
    let size = LINES * LINE;
    let range = request.header("Range").unwrap();
    let (start, end) = match range.trim_start_matches("bytes=").split_once('-').unwrap() {
        ("", last) => (size - last.parse::<u64>().unwrap(), size),
        (first, last) => (first.parse().unwrap(), size.min(last.parse::<u64>().unwrap() + 1)),
    };
    let text: String = (start / LINE..end.div_ceil(LINE)).map(line).collect();
    sent.fetch_add(end - start, Ordering::Relaxed);
    let body = &text[(start % LINE) as usize..][..(end - start) as usize];
    intercept(request, 206, &[("Content-Range", &format!("bytes {start}-{}/{size}", end - 1))], body)
}

fn rm(front: impl Fn(Request) -> Option<Request> + Send + Sync + 'static) -> (Mock, Arc<AtomicU64>) {
    let sent = Arc::<AtomicU64>::default();
    let recorded = recording("3.4.2-capacity-bare_call");
    let count = sent.clone();
    (recorded.serve_behind(move |request| serve_log(front(request)?, &count)), sent)
}

fn scheduler<'a>(rm: &'a Mock, more: &[&'a str]) -> Vec<&'a str> {
    [&["scheduler", "--rm", &rm.address, "--dump-interval=1ms"], more].concat()
}

#[test]
fn little_more_than_the_interval_is_downloaded_from_a_large_log() {
    let (rm, sent) = rm(Some);
    let bundle = collect(&scheduler(&rm, &["--since", "2026-03-01 13:00", "--until", "2026-03-01 13:10"]));
    let wanted: String = (13 * 3_600_000 / LINE_MS..=(13 * 60 + 10) * 60_000 / LINE_MS).map(line).collect();
    assert!(bundle.text("daemon-log/") == wanted);
    let beyond = sent.load(Ordering::Relaxed) - wanted.len() as u64;
    assert!(beyond < LINES * LINE / 200, "{beyond}");
    assert_eq!(yarn_schedlog(["--from", &bundle.file]).json()["totals"]["proposals_accepted"], wanted.lines().count());
}

#[test]
fn a_size_limit_keeps_the_newest_whole_lines_and_is_recorded() {
    let (rm, _) = rm(Some);
    let bundle = collect(&scheduler(&rm, &["--since", "2026-03-01 23:00", "--max-daemon-log", "64k"]));
    let kept = (64 << 10) / LINE;
    let item = bundle.items("daemon-log/").remove(0);
    assert_eq!(bundle.text("daemon-log/"), (LINES - kept..LINES).map(line).collect::<String>());
    assert_eq!((&item["outcome"], &item["dropped_bytes"]), (&"cut".into(), &((LINES / 24 - kept) * LINE).into()));
    assert!(bundle.done.stdout.contains("--max-daemon-log 64 KiB"), "{}", bundle.done.stdout);
}

/// Starts a ResourceManager whose log directory has these files. Each is the named log from `tests/logs`.
fn rm_with_log_files(files: &[(&str, &str)]) -> Mock {
    let index: String = files.iter().map(|(name, _)| format!("<a href=\"/logs/{name}\">{name}</a>\n")).collect();
    let texts: Vec<_> = files.iter().map(|(name, log)| (format!("/logs/{name}?"), recorded_log(log))).collect();
    recording("3.4.2-capacity-bare_call").serve_behind(move |request| {
        if request.url.starts_with("/logs/?") {
            return intercept(request, 200, &[], &index);
        }
        match texts.iter().find(|(path, _)| request.url.starts_with(path)) {
            Some((_, text)) => intercept(request, 200, &[], text),
            None => Some(request),
        }
    })
}

fn recorded_log(name: &str) -> String {
    let compressed = std::fs::read(format!("{}/tests/logs/{name}.log.xz", env!("CARGO_MANIFEST_DIR"))).unwrap();
    let mut text = Vec::new();
    lzma_rs::xz_decompress(&mut compressed.as_slice(), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

#[test]
fn a_log_file_without_dates_is_named_and_makes_the_bundle_incomplete() {
    const CURRENT: &str = "hadoop-yarn-resourcemanager-rm1.log";
    const ROTATED: &str = "hadoop-yarn-resourcemanager-rm1.log.1";
    const WITH_DATES: &str = "rm-3.4.2-capacity-calm-apache";
    let collect_log = |files: &[(&str, &str)]| {
        let rm = rm_with_log_files(files);
        collect(&scheduler(&rm, &["--since", "2020-01-01"]))
    };
    let readable = collect_log(&[(CURRENT, WITH_DATES)]);
    assert_eq!(readable.outcomes("daemon-log/"), ["ok"]);
    assert!(readable.text("daemon-log/").contains("CapacityScheduler"));

    for without_dates in ["rm-3.4.2-capacity-calm-absolute", "rm-3.4.2-capacity-calm-ttcc"] {
        let bundle = collect_log(&[(CURRENT, without_dates)]).ending(1);
        assert_eq!(bundle.outcomes("daemon-log/"), ["failed"], "{without_dates}");
        assert_eq!(bundle.manifest()["complete"], false);
        assert!(bundle.done.stdout.contains(&format!("readable date: {CURRENT}")), "{}", bundle.done.stdout);
        let replayed = yarn_schedlog(["--from", &bundle.file]).done();
        assert!(replayed.status == 2 && replayed.stderr.contains(CURRENT), "{}", replayed.stderr);

        let partial = collect_log(&[(CURRENT, WITH_DATES), (ROTATED, without_dates)]).ending(1);
        assert_eq!(partial.outcomes("daemon-log/"), ["failed"], "{without_dates}");
        assert_eq!(partial.text("daemon-log/"), readable.text("daemon-log/"));
        assert!(partial.done.stdout.contains(&format!("readable date: {ROTATED}")), "{}", partial.done.stdout);
    }
}

#[test]
fn a_forbidden_log_is_recorded_and_the_collection_continues() {
    let (rm, _) =
        rm(
            |request| {
                if request.url.starts_with("/logs") {
                    real_reply("refusals", "logs").send(request)
                } else {
                    Some(request)
                }
            },
        );
    let bundle = collect(&scheduler(&rm, &[])).ending(1);
    assert_eq!(
        [bundle.outcomes("daemon-log/"), bundle.outcomes("threads/"), bundle.outcomes("nodes")],
        [["forbidden"], ["failed"], ["ok"]]
    );
    assert!(yarn_schedlog(["--from", &bundle.file]).done().stderr.contains("HTTP 403"));
}

/// Starts a ResourceManager at level WARN that has only `/logLevel`. It answers a request for the level `refused` with
/// an error, and sets that level anyway if `applies_it` is true.
fn old_rm(refused: &'static str, applies_it: bool) -> (Mock, Arc<Mutex<String>>) {
    let level = Arc::new(Mutex::new("WARN".to_owned()));
    let own = level.clone();
    let front = move |request: Request| {
        if !request.url.starts_with("/logLevel") {
            return Some(request);
        }
        let mut level = own.lock().unwrap();
        let asked = request.url.split('&').find_map(|part| part.strip_prefix("level="));
        let is_refused = asked == Some(refused);
        *level = asked.filter(|_| applies_it || !is_refused).unwrap_or(&level).to_owned();
        intercept(request, if is_refused { 500 } else { 200 }, &[], &LEVEL_PAGE.replace("INFO", &level))
    };
    (rm(front).0, level)
}

#[test]
fn the_level_is_restored_after_any_signal() {
    for sent in [libc::SIGINT, libc::SIGTERM, libc::SIGHUP] {
        let (rm, level) = old_rm("", false);
        let folder = tempfile::tempdir().unwrap();
        let mut command = collecting(folder.path(), &scheduler(&rm, &["--debug-log", "5m", "--quiet"]));
        let child = spawn_for_signals(command.stderr(Stdio::piped()));
        wait_until(|| *level.lock().unwrap() == "DEBUG");
        signal(&child, sent);
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.signal(), level.lock().unwrap().as_str()), (Some(sent), "WARN"));
        assert!(String::from_utf8(output.stderr).unwrap().contains("scheduler&level=WARN"));
        assert_eq!(names_in(folder.path()), [""; 0]);
    }
}

#[test]
fn the_level_is_restored_after_an_error_and_a_failure_to_do_so_is_reported() {
    let (rm, level) = old_rm("DEBUG", true);
    let bundle = collect(&scheduler(&rm, &["--debug-log", "5m"])).ending(1);
    assert_eq!((level.lock().unwrap().as_str(), bundle.outcomes("debug-log")), ("WARN", vec!["failed".to_owned()]));

    let (rm, _) = old_rm("WARN", false);
    let bundle = collect(&scheduler(&rm, &["--debug-log", "10ms", "--quiet"])).ending(1);
    assert!(bundle.done.stderr.contains("may STILL be DEBUG"), "{}", bundle.done.stderr);
    assert_eq!((rm.count("level=WARN"), bundle.outcomes("log-level")), (3, vec!["failed".to_owned()]));
}

#[test]
fn without_the_scheduler_the_dump_is_found_in_the_log_directory_unless_there_are_several() {
    const FAIR: &str = "yarn-fair-scheduler-debug.log";
    for (files, outcome) in [(&[FAIR][..], "ok"), (&[FAIR, "yarn-capacity-scheduler-debug.log"], "failed")] {
        let index: String = files.iter().map(|name| format!("<a href=\"/logs/{name}\">{name}</a>\n")).collect();
        let dump = recorded_log("rm-3.4.2-fair-held-debug");
        let (rm, _) = rm(move |request| match request.url.split('?').next().unwrap() {
            "/ws/v1/cluster/scheduler" => intercept(request, 403, &[], ""),
            "/ws/v1/cluster/scheduler/logs" => intercept(request, 200, &[], ""),
            "/logs/" => intercept(request, 200, &[], &index),
            path if path.ends_with(FAIR) => intercept(request, 200, &[], &dump),
            _ => Some(request),
        });
        let bundle = collect(&scheduler(&rm, &["--debug-log", "10ms"]));
        assert_eq!(bundle.outcomes("debug-log"), [outcome]);
        assert_eq!(bundle.text("debug-log").contains("FairScheduler"), outcome == "ok");
    }
}

#[test]
fn a_denied_dump_is_not_bypassed_and_nothing_changes_without_the_flag() {
    let (rm, _) = rm(|request| {
        if request.url.contains("scheduler/logs") {
            real_reply("refusals", "scheduler logs").send(request)
        } else {
            Some(request)
        }
    });
    collect(&scheduler(&rm, &[]));
    assert_eq!(["scheduler/logs", "activities"].map(|route| rm.count(route)), [0, 0]);
    assert_eq!(collect(&scheduler(&rm, &["--debug-log", "5m"])).ending(1).outcomes("debug-log"), ["forbidden"]);
    assert_eq!(["scheduler/logs", "logLevel"].map(|route| rm.count(route)), [1, 0]);
}
